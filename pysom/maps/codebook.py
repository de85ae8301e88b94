"""Batch training of an explicit codebook, whether the data are here or on a cluster."""

from functools import cached_property
from typing import Protocol

import numpy as np

from pysom import _core
from pysom.common.memory import require_memory
from pysom.common.types import Array
from pysom.maps.grid import Grid
from pysom.maps.training import WEIGHT, Stage


class Data(Protocol):
    """Items with weights. The sums of several parts add up to the sums of the whole."""

    def accumulate(self, codebook: Array) -> tuple[Array, Array]:
        """Tallies (units, 4) and weighted sums of the items (units, features), by winner."""

    def winners(self) -> tuple[Array, Array]:
        """Each item's unit at the last ``accumulate``, and the weight on each unit."""


class LocalData(Data):
    """Its totals are made on first use and then reused, so a ``copy`` made before has its own."""

    def __init__(self, grid: Grid, n_features: int, threads: int) -> None:
        require_memory(
            40 * grid.n_units * n_features,
            f"A map of {grid.n_units:,} units with {n_features:,} features",
            'Choose a smaller shape or, for wide trees, encoding="siblings".',
        )
        self.grid, self.n_features, self.threads = grid, n_features, threads

    @cached_property
    def totals(self) -> tuple[Array, Array]:
        return np.empty((self.grid.n_units, 4)), np.empty((self.grid.n_units, self.n_features))


class CodebookLearner:
    """``codebook`` is (units, features) and is updated in place.

    ``metric`` weighs each feature's part of a squared distance. With ``inertia``, the old
    prototype joins each mean, weighing that share of an average unit's items.
    """

    def __init__(
        self,
        data: Data,
        codebook: Array,
        grid: Grid,
        threads: int,
        metric: Array | float = 1.0,
        inertia: float = 0.0,
    ) -> None:
        self.data, self.codebook, self.grid = data, codebook, grid
        self.threads, self.metric, self.inertia = threads, metric, inertia

    def assign(self) -> Array:
        self.tallies, self.sums = self.data.accumulate(self.codebook)
        return self.tallies

    def represent(self, stage: Stage) -> None:
        weights = self.tallies[:, WEIGHT]
        _core.update_prototypes(
            self.grid.core,
            stage.radius,
            self.sums,
            weights,
            self.inertia,
            self.codebook,
            self.threads,
        )

    def winners(self) -> tuple[Array, Array]:
        return self.data.winners()

    def whole_sums(self) -> Array:
        """(units, features): the weighted sums of the items that each unit wins."""
        return self.sums

    def energy(self, radius: float) -> float:
        metric = np.broadcast_to(self.metric, self.codebook.shape[1])
        return _core.neighbourhood_energy(
            self.grid.core,
            radius,
            self.tallies,
            self.whole_sums(),
            self.codebook,
            metric,
            self.threads,
        )
