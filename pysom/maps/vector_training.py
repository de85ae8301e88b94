"""Training a map on vectors, be they the user's or made from trees or a graph."""

from typing import Any

import numpy as np

from pysom import _core
from pysom.common.types import Array
from pysom.maps import start
from pysom.maps.codebook import CodebookLearner, Data, LocalData
from pysom.maps.grid import Grid
from pysom.maps.training import WEIGHT, Plan, Stage, Trained, train

# While the radius is wide, many units share each item, so fewer items serve.
ITEMS_PER_UNIT, EARLY_SHARE, WIDE_RADIUS = 40, 0.2, 1.0


class VectorData(LocalData):
    def __init__(self, items: Array, weights: Array, grid: Grid, threads: int) -> None:
        super().__init__(grid, items.shape[1], threads)
        self.items, self.weights = items, weights

    def accumulate(self, codebook: Array) -> tuple[Array, Array]:
        self.assignment = _core.assign_vectors(self.items, codebook, self.threads)
        _core.accumulate_vectors(
            self.grid.core, self.items, self.assignment, self.weights, *self.totals, self.threads
        )
        return self.totals

    def winners(self) -> tuple[Array, Array]:
        return self.assignment.winners.astype(np.intp), self.totals[0][:, WEIGHT].copy()


class _SampleLearner(CodebookLearner):
    def __init__(self, early: Data, sample: Data, whole: Data, codebook: Array, plan: Plan) -> None:
        super().__init__(early, codebook, plan.grid, plan.threads)
        self.sample, self.whole = sample, whole

    def represent(self, stage: Stage) -> None:
        super().represent(stage)
        if stage.is_last:
            self.data = self.whole
        elif stage.radius <= WIDE_RADIUS:
            self.data = self.sample


def first_codebook(items: Any, weights: Array, plan: Plan, rng: np.random.Generator) -> Array:
    """The prototypes that ``plan.init`` asks for. Only a few rows of ``items`` are read."""
    grid = plan.grid
    if not isinstance(plan.init, str):
        codebook = start.given_start(plan.init, grid, items.shape[1], "features")
    elif plan.init == "random":
        codebook = np.asarray(items[start.random_items(weights, grid.n_units, rng)])
    else:
        sample, shares = start.pca_sample(weights, rng)
        codebook = start.principal_plane(np.asarray(items[sample]), shares, grid, rng)
    largest = np.finfo(items.dtype).max
    return np.ascontiguousarray(codebook.clip(-largest, largest), dtype=items.dtype)


def fit_codebook(data: Data, codebook: Array, plan: Plan) -> Trained:
    """Train ``codebook`` in place."""
    return train(CodebookLearner(data, codebook, plan.grid, plan.threads), plan)


def fit_vectors(
    items: Array, weights: Array, plan: Plan, rng: np.random.Generator
) -> tuple[Array, Trained]:
    """The codebook and the other results, for finite float32 or float64 items in C order."""
    data = VectorData(items, weights, plan.grid, plan.threads)
    codebook = first_codebook(items, weights, plan, rng)
    return codebook, fit_codebook(data, codebook, plan)


def fit_vectors_on_sample(
    items: Array, weights: Array, plan: Plan, rng: np.random.Generator
) -> tuple[Array, Trained]:
    """``fit_vectors`` on ITEMS_PER_UNIT items a unit; only the last assignment sees them all."""
    grid, threads = plan.grid, plan.threads
    if np.count_nonzero(weights) <= (size := max(ITEMS_PER_UNIT * grid.n_units, 20_000)):
        return fit_vectors(items, weights, plan, rng)
    drawn = rng.choice(len(items), size, p=weights / weights.sum())

    def data_of(draws: Array) -> VectorData:
        sample, counts = np.unique(draws, return_counts=True)
        return VectorData(items[sample], counts.astype(np.float64), grid, threads)

    early = data_of(drawn[: int(EARLY_SHARE * size)])
    codebook = first_codebook(early.items, early.weights, plan, rng)
    whole = VectorData(items, weights, grid, threads)
    return codebook, train(_SampleLearner(early, data_of(drawn), whole, codebook, plan), plan)


def nearest_units(items: Array, codebook: Array, threads: int) -> _core.Assignment:
    """Each item's ``winners``, ``runners_up`` and ``distances`` to the winner."""
    return _core.assign_vectors(items, codebook, threads)
