"""Training a map on vectors, be they the user's or made from trees or a graph."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import sparse

from pysom import _core
from pysom.common.types import Array, Sparse
from pysom.maps import repairs, start
from pysom.maps.codebook import CodebookLearner, Data
from pysom.maps.drafts import Drafts, draft_sizes, draw
from pysom.maps.rows import as_dense
from pysom.maps.search import Search, column_medians, distances_between
from pysom.maps.training import WEIGHT, Plan, Stage, Trained, train
from pysom.maps.vector_data import LocalRows, Rows

# For a later batch. The prototypes are nearly right already, so a few epochs settle its winners.
UPDATE_EPOCHS = 5


@dataclass(frozen=True)
class _RowSpace:
    rows: Rows

    def squared_between(self, items: Array) -> Array:
        rows = self.rows.take(items)
        if sparse.issparse(rows):
            rows = rows[:, np.union1d(sparse.find(rows)[1], [0])].toarray()  # type: ignore[union-attr]
        distances = distances_between(rows, _without_gaps(rows), self.rows.has_gaps, 1)
        distances = np.minimum(distances, distances.T)
        return np.asarray(np.square(distances))

    def distances_from(self, item: int) -> Array:
        point = as_dense(self.rows.take(np.array([item])))
        if self.rows.has_gaps:
            others = np.linspace(0, self.rows.shape[0] - 1, repairs.SAMPLED_ITEMS).astype(np.intp)
            point = np.where(np.isnan(point), column_medians(self.rows.take(others)), point)
        measure = partial(_distances_from, point, self.rows.has_gaps)
        return np.concatenate(self.rows.each_block(measure, np.ones(self.rows.shape[0])))


def _distances_from(point: Array, has_gaps: bool, block: Array | Sparse, _: Array) -> Array:
    return distances_between(block, point, has_gaps, 1).ravel()


def _without_gaps(rows: Array) -> Array:
    is_gap = np.isnan(rows)
    return np.where(is_gap, column_medians(rows), rows) if is_gap.any() else rows


class _RowLearner(CodebookLearner):
    def __init__(self, rows: Rows, data: Data, codebook: Array, plan: Plan) -> None:
        super().__init__(data, codebook, plan.grid, plan.threads)
        self.rows = rows

    def present(self) -> Array:
        """(units, 1 or features): the weight of the cells in each sum."""
        width = self.codebook.shape[1]
        return self.sums[:, width:] if self.rows.has_gaps else self.tallies[:, [WEIGHT]]

    def smoothed(self, radius: float) -> tuple[Array, Array]:
        """The neighbourhood's sums of values, and of the weights of those values."""
        values = self.sums[:, : self.codebook.shape[1]]
        smooth = partial(self.grid.smooth, radius=radius, threads=self.threads)
        return smooth(values), smooth(self.present())

    def represent(self, stage: Stage) -> None:
        if self.rows.has_gaps:
            _divide(*self.smoothed(stage.radius), self.codebook)
        else:
            super().represent(stage)

    def unit_means(self) -> Array:
        means = self.codebook.astype(np.float64)
        return _divide(self.sums[:, : means.shape[1]], self.present(), means)

    def whole_sums(self) -> Array:
        # A gap counts as the mean of its unit's items.
        return self.unit_means() * self.tallies[:, [WEIGHT]] if self.rows.has_gaps else self.sums

    def squared_to_units(self, items: Array) -> Array:
        rows = self.rows.take(items)
        return np.square(distances_between(rows, self.codebook, self.rows.has_gaps, 1))

    def seat(self, unit: int, items: Array, shares: Array) -> None:
        rows = self.rows.take(items)
        if sparse.issparse(rows):
            self.codebook[unit] = rows.T @ shares
        else:
            weights = shares[:, None] * ~np.isnan(rows)
            sums = (np.nan_to_num(rows) * weights).sum(axis=0)
            _divide(sums, weights.sum(axis=0), self.codebook[unit])

    def reweigh(self, weights: Array) -> None:
        self.data = self.rows.data(weights, self.grid, 1)


def _divide(sums: Array, weights: Array, out: Array) -> Array:
    """Where there is no weight, ``out`` stays as it is."""
    return np.asarray(np.divide(sums, weights, out=out, where=weights >= np.finfo(float).tiny))


class _DraftLearner(_RowLearner):
    """It trains on drafts while there are any."""

    def __init__(self, rows: Rows, data: Data, drafts: Drafts, codebook: Array, plan: Plan) -> None:
        super().__init__(rows, data, codebook, plan)
        self.drafts: Drafts | None = drafts

    def assign(self) -> Array:
        if self.drafts is None:
            return super().assign()
        self.tallies, self.sums = self.drafts.accumulate(self.codebook)
        if not self.drafts.epochs:
            self.codebook, self.sums = self.drafts.in_all_columns(self.codebook)
            self.drafts = None
        return self.tallies


class _UpdateLearner(_RowLearner):
    """Each old prototype joins the mean with the weight of the items that made it."""

    def __init__(self, rows: Rows, data: Data, codebook: Array, hits: Array, plan: Plan) -> None:
        super().__init__(rows, data, codebook.copy(), plan)
        self.old_weights = plan.grid.smooth(hits, plan.radii[1])[:, None]
        self.old_sums = self.old_weights * codebook

    def represent(self, stage: Stage) -> None:
        sums, weights = self.smoothed(stage.radius)
        _divide(sums + self.old_sums, weights + self.old_weights, self.codebook)


def first_codebook(rows: Rows, weights: Array, plan: Plan, rng: np.random.Generator) -> Array:
    """The prototypes that ``plan.init`` asks for. Only a few rows are read."""
    grid = plan.grid
    if not isinstance(plan.init, str):
        codebook = start.given_start(plan.init, grid, rows.shape[1], "features")
    elif plan.init == "random":
        codebook = _without_gaps(
            as_dense(rows.take(start.random_items(weights, grid.n_units, rng)))
        )
    else:
        sample, shares = start.pca_sample(weights, rng)
        points = rows.take(sample)
        codebook = start.principal_plane(
            _without_gaps(points) if rows.has_gaps else points, shares, grid, rng
        )
    largest = np.finfo(rows.dtype).max
    return np.ascontiguousarray(codebook.clip(-largest, largest), dtype=rows.dtype)


def fit_plainly(
    points: Array, weights: Array, plan: Plan, rng: np.random.Generator
) -> tuple[Array, Trained]:
    """By the batch rule alone, without drafts or repairs."""
    rows = LocalRows(points, plan.threads)
    codebook = first_codebook(rows, weights, plan, rng)
    data = rows.data(weights, plan.grid, plan.n_epochs + 1)
    return codebook, train(CodebookLearner(data, codebook, plan.grid, plan.threads), plan)


def _first_learner(rows: Rows, weights: Array, plan: Plan, rng: np.random.Generator) -> _RowLearner:
    n_rows, n_searches = rows.shape[0], plan.n_epochs + 1
    if not (sizes := draft_sizes(n_rows, plan)):
        data = rows.data(weights, plan.grid, n_searches)
        return _RowLearner(rows, data, first_codebook(rows, weights, plan, rng), plan)
    if sizes[-1] == n_rows and isinstance(rows, LocalRows):
        data = pool = rows.data(weights, plan.grid, n_searches)
    else:
        data = rows.data(weights, plan.grid, n_searches - len(sizes))
        is_whole = sizes[-1] == n_rows
        drawn, counts = (np.arange(n_rows), weights) if is_whole else draw(weights, sizes[-1], rng)
        sample = LocalRows(rows.take(drawn), plan.threads, rows.has_gaps)
        pool = sample.data(counts, plan.grid, n_searches)
    drafts = Drafts(pool, sizes, plan, rng)
    codebook = first_codebook(drafts.rows, pool.weights, plan, rng)
    return _DraftLearner(rows, data, drafts, codebook, plan)


def fit_rows(
    rows: Rows, weights: Array, plan: Plan, rng: np.random.Generator
) -> tuple[Array, Trained]:
    """The codebook and the other results."""
    space = _RowSpace(rows)
    strays = repairs.find_strays(space, weights, plan)
    learner = _first_learner(rows, strays.left_out_of(weights), plan, rng)
    trained = repairs.train_and_repair(learner, space, weights, strays, plan)
    return learner.codebook, trained


def update_rows(
    rows: Rows, weights: Array, codebook: Array, hits: Array, plan: Plan
) -> tuple[Array, Trained]:
    """Add a batch to a map whose earlier items weigh ``hits``. The result's are the batch's own."""
    # The larger the batch's share of all that was seen, the more of the map it may rearrange.
    share = weights.sum() / (weights.sum() + hits.sum())
    first, last = plan.radii
    plan = replace(plan, radii=(last * (first / last) ** share, last), n_epochs=UPDATE_EPOCHS)
    calm = repairs.find_strays(_RowSpace(rows), weights, plan).left_out_of(weights)
    learner = _UpdateLearner(rows, rows.data(calm, plan.grid, UPDATE_EPOCHS), codebook, hits, plan)
    trained = train(learner, plan)
    return learner.codebook, replace(trained, hits=np.bincount(trained.labels, weights, len(hits)))


def nearest_units(
    items: Array | Sparse, codebook: Array, threads: int, has_gaps: bool = False
) -> _core.Assignment:
    """Each item's ``winners``, ``runners_up`` and ``distances`` to the winner."""
    return Search(items, has_gaps, len(codebook), threads).assign(codebook)
