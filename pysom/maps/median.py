"""The median SOM, whose prototypes are items."""

import numpy as np

from pysom import _core
from pysom.common.types import Array
from pysom.maps import repairs
from pysom.maps.grid import Grid
from pysom.maps.matrix_training import MatrixLearner, MatrixSpace, first_items, first_mixtures
from pysom.maps.pairwise import DissimilarityMap
from pysom.maps.training import WEIGHT, Plan, Stage


class _MedianLearner(MatrixLearner):
    """``costs[u, i]`` is item i's neighbourhood-weighted mean dissimilarity, as seen from u."""

    def __init__(
        self, matrix: Array, weights: Array, plan: Plan, costs: Array, medians: Array | None
    ) -> None:
        super().__init__(matrix, weights, plan.grid, plan.threads)
        self.costs, self.table = costs, costs.copy()
        self.medians = np.full(self.grid.n_units, -1) if medians is None else medians
        if medians is None:
            self.choose(np.arange(self.grid.n_units))

    def choose(self, order: Array) -> None:
        medians = _core.choose_medians(self.matrix, self.costs, self.weights, order, self.threads)
        for unit in np.flatnonzero(medians != self.medians).tolist():
            self.table[unit] = self.matrix[medians[unit]]
        self.medians = medians

    def terms(self) -> tuple[Array, float, Array, Array]:
        return self.table, 1.0, np.zeros(self.grid.n_units), np.zeros(len(self.matrix))

    def seat(self, unit: int, items: Array, shares: Array) -> None:
        costs = (self.matrix[np.ix_(items, items)] * shares).sum(axis=1)
        self.medians[unit] = items[costs.argmin()]
        self.table[unit] = self.matrix[:, self.medians[unit]]

    def represent(self, stage: Stage) -> None:
        self.average_rows(stage.radius, self.costs)
        self.choose(np.argsort(-self.tallies[:, WEIGHT], kind="stable"))
        if stage.is_last:
            # Columns, as predict reads them: rows may differ from them by rounding.
            self.table = self.matrix[:, self.medians].T.copy()


class MedianSOM(DissimilarityMap):
    """The dissimilarity SOM of Villa and Rossi's slides: each prototype is one of the items.

    Prototypes are distinct while distinct items remain; units with more hits choose first. D is
    taken as given, in the role of a *squared* distance. :class:`RelationalSOM`, whose options it
    shares, usually maps better; this one gives a real item to show for each unit.

    Attributes
    ----------
    medians_ : array (units,)
        The training item that is each unit's prototype.

    Examples
    --------
    >>> import pysom
    >>> points = [[0], [1], [2], [10], [11], [12]]
    >>> som = pysom.MedianSOM(shape=(1, 2), metric="cityblock", radius=0.1).fit(points)
    >>> sorted(som.medians_.tolist())
    [1, 4]
    """

    def _automatic_radii(self, grid: Grid) -> tuple[float, float]:
        # Narrow, since a wide neighbourhood makes the same few central items every unit's choice.
        side = max(grid.shape)
        return max(side / 5, 0.6), min(side / 20, 0.3)

    def _fit_matrix(
        self, space: MatrixSpace, weights: Array, plan: Plan, rng: np.random.Generator
    ) -> None:
        matrix, strays = space.matrix, repairs.find_strays(space, weights, plan)
        calm = strays.left_out_of(weights)
        if (items := first_items(calm, plan, rng)) is None:
            costs = first_mixtures(space, calm, plan, rng)[1]
        else:
            costs = matrix[items].astype(np.float64)
        learner = _MedianLearner(matrix, calm, plan, costs, items)
        self._store(repairs.train_and_repair(learner, space, weights, strays, plan))
        self.medians_ = learner.medians.astype(np.intp)
        between = matrix[np.ix_(self.medians_, self.medians_)].astype(np.float64)
        self.prototype_distances_ = ((between + between.T) / 2).clip(min=0)

    def _terms(self, rows: Array, threads: int) -> tuple[Array, float, Array]:
        return rows[:, self.medians_].T, 1.0, np.zeros(len(self.medians_))
