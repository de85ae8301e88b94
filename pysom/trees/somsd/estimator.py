"""The self-organizing map for structured data."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from pysom import _core
from pysom.common.options import AUTO, Rule, check_weights, make_rng, number, one_of, pair_of, whole
from pysom.common.threads import count_threads
from pysom.common.types import Array, Seed
from pysom.maps import start
from pysom.maps.base import LEARNING_RATE, BaseMap, Radius, Shape
from pysom.maps.codebook import CodebookLearner, Data
from pysom.maps.grid import Grid
from pysom.maps.training import WEIGHT, Stage, presentation_order
from pysom.trees.forest.conversion import as_forest
from pysom.trees.somsd.inputs import Census, Encoding, InputData, Placement

AUTOMATIC_MU = {"siblings": 0.4, "positional": 0.1}
# Inputs move with the map, so in one batch epoch all of them can land on one unit. Without a
# little inertia every prototype would then be the same, and the map could never unfold again.
INERTIA = 0.001


class _OnlineLearner(CodebookLearner):
    data: InputData
    rng: np.random.Generator

    def represent(self, stage: Stage) -> None:
        order = presentation_order(self.data.item_weights, self.rng)
        by_feature = self.codebook.T.copy()
        self.data.inputs.train_online(self.data.space, order, stage.online, by_feature)
        self.codebook[:] = by_feature.T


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

    _rules: ClassVar[dict[str, Rule]] = {
        **BaseMap._rules,
        "mu": AUTO | number(0, 1) | pair_of(number(0, 1e6)),
        "encoding": one_of("siblings", "positional"),
        "max_labels": whole(1),
    }

    def __init__(
        self,
        *,
        shape: Shape = (40, 40),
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
        self._store(locals())

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Train on a Forest or on bracketed strings. ``y`` is ignored."""
        self._check_options()
        forest = as_forest(X)
        weights = check_weights(sample_weight, len(forest))
        census = Census.of(forest, weights)
        grid, encoding = self._plan(census)
        data = InputData(forest, weights, encoding, grid, count_threads(self.n_jobs))
        return self._fit_data(data, census, grid, encoding)

    def _automatic_radii(self, grid: Grid) -> tuple[float, float]:
        # Narrower than for vectors: a wide radius piles the winners, and so the inputs, together.
        return max(max(grid.shape) / 10, 1.0), 0.5

    def _plan(self, census: Census) -> tuple[Grid, Encoding]:
        grid = self._make_grid(census.n_subtrees)
        if np.ndim(self.mu) == 1:
            label_weight, slot_weight = np.square(np.asarray(self.mu, dtype=np.float64))
            if not label_weight + slot_weight:
                raise ValueError("mu=(0, 0) makes all inputs equal; give one part some weight.")
        else:
            mu = AUTOMATIC_MU[self.encoding] if isinstance(self.mu, str) else np.float64(self.mu)
            label_weight, slot_weight = mu / census.label_variance, (1 - mu) / max(grid.shape) ** 2
        siblings = self.encoding == "siblings"
        return grid, Encoding(
            vocabulary=census.commonest(self.max_labels),
            label_size=census.reading.label_size,
            siblings=siblings,
            n_slots=2 if siblings else census.max_children,
            label_weight=float(label_weight),
            slot_weight=float(slot_weight),
        )

    def _fit_data(self, data: Data, census: Census, grid: Grid, encoding: Encoding) -> Self:
        rng, threads = make_rng(self.random_state), count_threads(self.n_jobs)
        is_online = self.algorithm == "online"
        dtype = np.float64 if is_online or encoding.label_size else np.float32
        codebook = self._first_codebook(data, census, grid, encoding, rng).astype(dtype, order="C")
        kind = _OnlineLearner if is_online else CodebookLearner
        learner = kind(data, codebook, grid, threads, encoding.metric, INERTIA)
        if isinstance(learner, _OnlineLearner):
            learner.rng = rng
        self._train(learner, grid)
        self.codebook_, self.encoding_, self.reading_ = codebook, encoding, census.reading
        self.labels_, self.hits_ = data.winners()
        return self

    def _first_codebook(
        self, data: Data, census: Census, grid: Grid, encoding: Encoding, rng: np.random.Generator
    ) -> Array:
        if not isinstance(self.init, str):
            return start.given_start(self.init, grid, encoding.n_features, "features")
        codebook = census.random_inputs(encoding, grid, rng)
        if self.init == "pca":
            # Inputs exist only given a map, so the plane is that of a random map's cell means.
            tallies, sums = data.accumulate(codebook)
            units, shares = start.pca_sample(tallies[:, WEIGHT], rng)
            scales = np.sqrt(np.maximum(encoding.metric, 1e-30))
            means = sums[units] / tallies[units, WEIGHT, None]
            codebook = start.principal_plane(means * scales, shares, grid, rng) / scales
        return codebook

    def _prototype_points(self) -> Array:
        points: Array = self.codebook_ * np.sqrt(self.encoding_.metric)
        return points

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
