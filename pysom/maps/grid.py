"""The lattice of units."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from pysom import _core
from pysom.common.types import Array, Sparse

MAX_UNITS = 1_000_000


@dataclass(frozen=True)
class Grid:
    """Units in ``shape`` = (rows, columns), numbered row by row, with neighbours 1 apart."""

    shape: tuple[int, int]
    topology: str = "rectangular"
    toroidal: bool = False

    def __post_init__(self) -> None:
        if self.n_units > MAX_UNITS:
            raise ValueError(f"shape={self.shape} is past the limit of {MAX_UNITS:,} units.")

    @property
    def n_units(self) -> int:
        return self.shape[0] * self.shape[1]

    @property
    def core(self) -> _core.Grid:
        return _core.Grid(*self.shape, self.topology == "hexagonal")

    @cached_property
    def positions(self) -> Array:
        """(units, 2): x along a row, and y."""
        return self.core.positions()

    def pairs(self, distance: float = 1.0) -> Array:
        """(pairs, 2): the units u < v at most ``distance`` apart, sorted."""
        pairs: Array = KDTree(self.positions).query_pairs(distance + 1e-9, output_type="ndarray")
        return pairs[np.lexsort(pairs.T[::-1])]

    def distances(self, first: Array, second: Array) -> Array:
        result: Array = np.linalg.norm(self.positions[first] - self.positions[second], axis=-1)
        return result

    def touch(self, first: Array, second: Array) -> Array:
        """Whether units are the same or neighbours: 8 on a rectangular grid, 6 on a hexagonal."""
        return self.distances(first, second) < 1.5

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


def automatic_shape(n_items: float, longest: int = 40) -> tuple[int, int]:
    """A square of about 5 sqrt(n) units (Vesanto's rule), with no more units than items."""
    side = min(round(math.sqrt(5 * math.sqrt(n_items))), math.isqrt(int(n_items)), longest)
    return (max(side, 2),) * 2
