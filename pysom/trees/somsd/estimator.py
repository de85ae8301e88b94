"""The self-organizing map for structured data."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from pysom import _core
from pysom.common.options import AUTO, Rule, check_weights, make_rng, number, one_of, pair_of, whole
from pysom.common.threads import count_threads
from pysom.common.types import Array, Seed
from pysom.maps.base import BaseMap, Radius, Shape
from pysom.maps.codebook import Data
from pysom.maps.grid import Grid
from pysom.maps.spaces import Points
from pysom.maps.training import LEARNING_RATE
from pysom.trees.forest.conversion import as_forest
from pysom.trees.somsd import training
from pysom.trees.somsd.inputs import Encoding, InputData, NodeStatistics, Placement


class SOMSD(BaseMap):
    """A map on which every node of a tree or DAG has a unit (Hagenbuchner et al. 2003).

    A node's input is its label and the map coordinates of other nodes' winners. An item's unit is
    its root's; the errors are means over all nodes. A batch epoch costs at most five multiply-adds
    for each unit and distinct input. Other options and results are those of
    :class:`~pysom.maps.base.BaseMap`.

    Parameters
    ----------
    mu : float, (mu1, mu2) or "auto"
        One number is the label's weight in the squared distance, with coordinates divided by the
        map's longer side and weighted ``1 - mu``. A pair is the paper's form, on raw coordinates:
        ``mu1^2 |labels|^2 + mu2^2 |coordinates|^2``.
    encoding : "siblings" or "positional"
        The winners of the first child and the next sibling, or, as in the paper, of every child.
    algorithm : "batch" or "online"
        Online is the paper's; it is far slower and uses one thread.
    learning_rate : (first, last)
        For online training.
    max_labels : int
        The commonest labels get a feature each. Rarer and unseen ones share one more.

    Attributes
    ----------
    codebook_ : array (units, features)
        The label's features, then (x + 1, y + 1) for each slot, so that an empty slot is 0.
    encoding_ : Encoding
        Its ``vocabulary`` lists the labels that have a feature.

    Examples
    --------
    >>> import pysom
    >>> trees = ["(S (NP a) (VP b))", "(S (NP a) (VP b))", "(NP (D the) (N cat))"]
    >>> som = pysom.SOMSD(shape=(6, 6), random_state=0).fit(trees)
    >>> first, second, third = som.predict(trees)
    >>> bool(first == second != third)
    True
    """

    _option_rules: ClassVar[dict[str, Rule]] = {
        **BaseMap._option_rules,
        "mu": AUTO | number(0, 1) | pair_of(number(0, 1e6)),
        "encoding": one_of("siblings", "positional"),
        "max_labels": whole(1),
    }

    def __init__(
        self,
        *,
        shape: Shape = (40, 40),
        n_clusters: int | None = None,
        mu: float | tuple[float, float] | str = "auto",
        encoding: str = "siblings",
        algorithm: str = "batch",
        topology: str = "rectangular",
        init: Any = "random",
        n_epochs: int = 12,
        radius: Radius = "auto",
        learning_rate: tuple[float, float] = LEARNING_RATE,
        max_labels: int = 1024,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.shape = shape
        self.n_clusters = n_clusters
        self.mu = mu
        self.encoding = encoding
        self.algorithm = algorithm
        self.topology = topology
        self.init = init
        self.n_epochs = n_epochs
        self.radius = radius
        self.learning_rate = learning_rate
        self.max_labels = max_labels
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Train on a Forest or on bracketed strings. ``y`` is ignored."""
        self._check_options()
        forest = as_forest(X)
        weights = check_weights(sample_weight, len(forest))
        return self._fit_nodes(
            NodeStatistics.of(forest, weights), partial(InputData, forest, weights)
        )

    def _fit_nodes(
        self, nodes: NodeStatistics, data_for: Callable[[Encoding, Grid, int], Data]
    ) -> Self:
        """``data_for`` also takes the threads."""
        grid = self._make_grid(nodes.n_subtrees)
        encoding = training.make_encoding(nodes, grid, self.mu, self.encoding, self.max_labels)
        plan, rng = self._make_plan(grid), make_rng(self.random_state)
        data, is_online = data_for(encoding, grid, plan.threads), self.algorithm == "online"
        self.codebook_, trained = training.fit_codebook(data, nodes, encoding, plan, rng, is_online)
        self.encoding_, self.reading_ = encoding, nodes.reading
        self._store(trained)
        return self

    def _automatic_radii(self, grid: Grid) -> tuple[float, float]:
        # Narrower than for vectors: a wide radius piles the winners, and so the inputs, together.
        return max(max(grid.shape) / 10, 1.0), 0.5

    def _unit_space(self) -> Points:
        return Points(self.codebook_ * np.sqrt(self.encoding_.metric))

    def place(self, X: Any, *, n_jobs: int | None = None) -> Placement:
        """Find the unit of every node of X."""
        check_is_fitted(self)
        forest, threads = as_forest(X, self.reading_), count_threads(n_jobs or self.n_jobs)
        inputs = _core.NodeInputs(forest.core, self.encoding_.siblings)
        space = self.encoding_.space(forest, self.grid_)
        assignment = inputs.assign(space, np.ascontiguousarray(self.codebook_), threads)
        return Placement(inputs, assignment, self.grid_.n_units, threads)

    def predict(self, X: Any) -> Array:
        """The unit of each item's root."""
        return self.place(X).root_units

    def score(self, X: Any, y: Any = None) -> float:
        """The quantization error over the nodes of X, negated so that higher is better."""
        placement = self.place(X)
        weights = placement.inputs.weights(np.ones(len(placement.root_units)))
        return -float(np.average(placement.assignment.distances, weights=weights))
