"""The lattice of units."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from pysom import _core
from pysom.common.types import Array, Sparse

MAX_UNITS = 1_000_000
ROOMY_ITEMS = 256  # they get 9 x 9 units: more than the most clusters that are looked for


@dataclass(frozen=True)
class Grid:
    """Units in ``shape`` = (rows, columns), numbered row by row, with neighbours 1 apart.

    If it is ``toroidal``, opposite edges meet, and distances are taken the shorter way round.
    """

    shape: tuple[int, int]
    topology: str = "rectangular"
    toroidal: bool = False

    def __post_init__(self) -> None:
        if self.n_units > MAX_UNITS:
            raise ValueError(f"shape={self.shape} is past the limit of {MAX_UNITS:,} units.")
        if (
            self.toroidal
            and self.topology == "hexagonal"
            and self.shape[0] > 1
            and self.shape[0] % 2
        ):
            raise ValueError(
                f"A toroidal hexagonal map needs an even number of rows; got shape={self.shape}."
            )

    @property
    def n_units(self) -> int:
        return self.shape[0] * self.shape[1]

    @property
    def core(self) -> _core.Grid:
        return _core.Grid(*self.shape, self.topology == "hexagonal", self.toroidal)

    @cached_property
    def positions(self) -> Array:
        """(units, 2): x along a row, and y."""
        return self.core.positions()

    def pairs(self, distance: float = 1.0) -> Array:
        """(pairs, 2): the units u < v at most ``distance`` apart, sorted."""
        pairs: Array = self._tree(slice(None)).query_pairs(distance + 1e-9, output_type="ndarray")
        return pairs[np.lexsort(pairs.T[::-1])]

    def distances(self, first: Array, second: Array | int) -> Array:
        return np.asarray(self.core.distances(first, second))

    def nearest(self, units: Array, others: Array) -> Array:
        """For each of these units, the position of the nearest among the others."""
        return np.asarray(self._tree(others).query(self.positions[units])[1])

    def _tree(self, units: Array | slice) -> Any:
        from scipy.spatial import KDTree  # slow to import, and most commands do without

        return KDTree(self.positions[units], boxsize=self.core.periods() if self.toroidal else None)

    def touch(self, first: Array, second: Array) -> Array:
        """Whether units are the same or neighbours: 8 on a rectangular grid, 6 on a hexagonal."""
        return np.asarray(self.core.touches(first, second))

    def symmetric(self, pairs: Array, values: Array) -> Sparse:
        """(units, units) with ``values`` at each pair and its mirror image."""
        half = sparse.csr_matrix((values, tuple(pairs.T)), shape=(self.n_units, self.n_units))
        return half + half.T

    def smooth(self, values: Array, radius: float, threads: int = 1) -> Array:
        """For each unit, the neighbourhood-weighted sum of the rows of ``values``."""
        rows = values.reshape(self.n_units, -1)
        return _core.smooth(self.core, radius, rows, threads).reshape(values.shape)


def automatic_radii(grid: Grid) -> tuple[float, float]:
    """The first and last radius that suit a map of vectors."""
    side = max(grid.shape)
    return max(side / 4, 1.0), min(side / 10, 0.64)


def effective_items(n_distinct: int, total_weight: float) -> float:
    """How many items a map is sized for. A few that each repeat need a unit each, and some room."""
    return max(n_distinct, min(total_weight, 4 * n_distinct, ROOMY_ITEMS))


def automatic_shape(n_items: float, longest: int = 40) -> tuple[int, int]:
    """A square of about 5 sqrt(n) units (Vesanto's rule), with no more units than items."""
    side = min(round(math.sqrt(5 * math.sqrt(n_items))), math.isqrt(int(n_items)), longest)
    return (max(side, 2),) * 2
