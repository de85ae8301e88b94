"""The kernel and relational SOMs, whose prototypes are mixtures of the items."""

from typing import Any, ClassVar

import numpy as np

from pysom import _core
from pysom.common.types import Array, Seed
from pysom.maps import repairs
from pysom.maps.base import Radius, Shape
from pysom.maps.matrix_training import MatrixLearner, MatrixSpace, first_mixtures, kernel_factor
from pysom.maps.pairwise import DissimilarityMap, PairwiseMap
from pysom.maps.training import LEARNING_RATE, Plan, Stage, presentation_order


class _MixtureLearner(MatrixLearner):
    """``products`` is ``mixtures @ matrix``, kept up to date without that product."""

    def __init__(
        self,
        matrix: Array,
        weights: Array,
        plan: Plan,
        first: tuple[Array, Array],
        factor: float,
        online: np.random.Generator | None,
    ) -> None:
        super().__init__(matrix, weights, plan.grid, plan.threads)
        self.mixtures, self.products = first
        self.factor, self.online = factor, online
        self.norms = np.zeros(plan.grid.n_units)
        self.selves = factor * self.matrix.diagonal().astype(np.float64)

    def terms(self) -> tuple[Array, float, Array, Array]:
        self.norms = self.factor * _core.row_products(self.mixtures, self.products, self.threads)
        return self.products, -2 * self.factor, self.norms, self.selves

    def seat(self, unit: int, items: Array, shares: Array) -> None:
        self.mixtures[unit] = 0
        self.mixtures[unit, items] = shares
        row = _core.multiply_transposed(self.matrix, self.mixtures[[unit]], self.threads)
        self.products[unit] = row.ravel()

    def represent(self, stage: Stage) -> None:
        if self.online is not None:
            order = presentation_order(self.weights, self.online)
            _core.train_mixtures_online(
                self.grid.core,
                self.matrix,
                order,
                stage.online,
                self.mixtures,
                self.products,
                self.threads,
            )
        else:
            self.average(self.memberships(), stage.radius, self.mixtures)
            if not stage.is_last:
                self.average_rows(stage.radius, self.products)
        if stage.is_last:
            # Exactly as predict will, so that rounding breaks ties between equal prototypes alike.
            self.products = _core.multiply_transposed(
                self.matrix, self.mixtures, self.threads
            ).T.copy()


class MixtureMap(PairwiseMap):
    algorithm: str = "batch"

    def _fit_matrix(
        self, space: MatrixSpace, weights: Array, plan: Plan, rng: np.random.Generator
    ) -> None:
        strays, threads = repairs.find_strays(space, weights, plan), plan.threads
        calm, online = strays.left_out_of(weights), rng if self.algorithm == "online" else None
        first = first_mixtures(space, calm, plan, rng)
        learner = _MixtureLearner(space.matrix, calm, plan, first, space.factor, online)
        self._store(repairs.train_and_repair(learner, space, weights, strays, plan))
        self.mixtures_, self.prototype_norms_ = learner.mixtures, learner.norms
        gram = space.factor * _core.multiply_transposed(learner.mixtures, learner.products, threads)
        squared = gram.diagonal()[:, None] + gram.diagonal() - (gram + gram.T)
        self.prototype_distances_ = squared.clip(min=0)

    def _terms(self, rows: Array, threads: int) -> tuple[Array, float, Array]:
        table = _core.multiply_transposed(rows, self.mixtures_, threads).T
        return table, -2 * kernel_factor(self._is_kernel), self.prototype_norms_


class KernelSOM(MixtureMap):
    """The SOM in a kernel's feature space (Villa and Rossi 2007), batch or online.

    It holds the n x n matrix once. A batch epoch reads only the rows of items that changed unit;
    an online epoch of n steps costs n^2 x units. Other options and results are those of
    :class:`~pysom.maps.base.BaseMap`.

    Parameters
    ----------
    kernel : "precomputed", a scikit-learn kernel's name, a callable or a TreeKernel
        A callable takes two sets of items and returns a matrix, or two items and a number.
    kernel_params : dict, optional
        For a named or callable kernel, such as ``{"gamma": 0.1}``.
    algorithm : "batch" or "online"
    init : "pca", "random" or array
        An array gives each unit an item's number, (units,), or a mixture, (units, items).
    learning_rate : (first, last)
        For online training.

    Attributes
    ----------
    mixtures_ : array (units, items)
        Each prototype's weights on the training items: the slides' gamma.

    Examples
    --------
    >>> import pysom
    >>> trees = ["(a b c)", "(a b c d)", "(x y z)", "(x y z w)"]
    >>> som = pysom.KernelSOM(shape=(2, 2), kernel=pysom.TreeKernel("pt")).fit(trees)
    >>> groups = som.clusters(2)
    >>> bool(groups[0] == groups[1] != groups[2] == groups[3])
    True
    """

    _is_kernel: ClassVar[bool] = True

    def __init__(
        self,
        *,
        shape: Shape = "auto",
        n_clusters: int | None = None,
        kernel: Any = "precomputed",
        kernel_params: dict[str, Any] | None = None,
        algorithm: str = "batch",
        topology: str = "rectangular",
        init: Any = "pca",
        n_epochs: int = 20,
        radius: Radius = "auto",
        learning_rate: tuple[float, float] = LEARNING_RATE,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.shape = shape
        self.n_clusters = n_clusters
        self.kernel = kernel
        self.kernel_params = kernel_params
        self.algorithm = algorithm
        self.topology = topology
        self.init = init
        self.n_epochs = n_epochs
        self.radius = radius
        self.learning_rate = learning_rate
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose


class RelationalSOM(DissimilarityMap, MixtureMap):
    """The batch SOM on dissimilarities, with mixtures of the items as prototypes.

    It is :class:`KernelSOM` on ``-D / 2``. D is taken as given, in the role of a *squared*
    distance, so "sqeuclidean" gives the vector SOM. Other options and results are those of
    :class:`~pysom.maps.base.BaseMap`.

    Parameters
    ----------
    metric : "precomputed", a scikit-learn or SciPy metric's name, or a callable
    metric_params : dict, optional
    init : "pca", "random" or array
        An array gives each unit an item's number, (units,), or a mixture, (units, items).

    Attributes
    ----------
    mixtures_ : array (units, items)

    Examples
    --------
    >>> import pysom
    >>> som = pysom.RelationalSOM(shape=(1, 3), metric=lambda a, b: len(set(a) ^ set(b)))
    >>> som.fit(["cart", "cat", "care", "moon", "moo"]).clusters(2)
    array([0, 0, 0, 1, 1])
    """
