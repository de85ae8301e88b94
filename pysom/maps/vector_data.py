"""Vectors as the data of the training loop."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import numpy as np
from scipy import sparse

from pysom import _core
from pysom.common.types import Array, Sparse
from pysom.maps.codebook import Data, LocalData
from pysom.maps.grid import Grid
from pysom.maps.search import NO_HINTS, Search
from pysom.maps.training import WEIGHT

Result = TypeVar("Result")


class VectorData(LocalData):
    """If there are gaps, the sums have a second half: the weight of the cells that are there.

    ``n_searches`` is how often ``accumulate`` will be called, roughly.
    """

    def __init__(
        self,
        items: Array | Sparse,
        weights: Array,
        grid: Grid,
        threads: int,
        has_gaps: bool = False,
        n_searches: int = 1,
    ) -> None:
        super().__init__(grid, items.shape[1] * (2 if has_gaps else 1), threads)
        self.items, self.weights, self.hints = items, weights, NO_HINTS
        self.search = Search(items, has_gaps, n_searches * grid.n_units, threads)

    def accumulate(self, codebook: Array) -> tuple[Array, Array]:
        self.assignment = self.search.assign(codebook, self.hints)
        return self.add_up(self.assignment)

    def add_up(self, assignment: _core.Assignment) -> tuple[Array, Array]:
        self.hints = assignment.winners
        add = _core.accumulate_sparse if sparse.issparse(self.items) else _core.accumulate_vectors
        add(self.grid.core, self.items, assignment, self.weights, *self.totals, self.threads)
        return self.totals

    def winners(self) -> tuple[Array, Array]:
        return self.assignment.winners.astype(np.intp), self.totals[0][:, WEIGHT].copy()


class Rows(Protocol):
    """A table of numbers in blocks of rows, here or on a cluster."""

    @property
    def shape(self) -> tuple[int, int]: ...

    @property
    def dtype(self) -> Any: ...

    @property
    def has_gaps(self) -> bool: ...

    def take(self, items: Array) -> Array | Sparse:
        """A few rows, by their numbers."""

    def each_block(self, function: Callable[[Any, Array], Result], weights: Array) -> list[Result]:
        """``function(block, its weights)`` for each block, in order."""

    def divided(self, scales: Array) -> "Rows":
        """With each column divided by its scale."""

    def data(self, weights: Array, grid: Grid, n_searches: int) -> Data: ...


@dataclass(frozen=True)
class LocalRows:
    items: Array | Sparse
    threads: int
    has_gaps: bool = False

    @property
    def shape(self) -> tuple[int, int]:
        return self.items.shape[0], self.items.shape[1]

    @property
    def dtype(self) -> Any:
        return self.items.dtype

    def take(self, items: Array) -> Array | Sparse:
        return (
            self.items.take(items, 0) if isinstance(self.items, np.ndarray) else self.items[items]
        )

    def part(self, items: Array) -> "LocalRows":
        return LocalRows(self.take(items), self.threads, self.has_gaps)

    def each_block(self, function: Callable[[Any, Array], Result], weights: Array) -> list[Result]:
        return [function(self.items, weights)]

    def divided(self, scales: Array) -> "LocalRows":
        return LocalRows(divide_columns(self.items, scales), self.threads, self.has_gaps)

    def data(self, weights: Array, grid: Grid, n_searches: int) -> VectorData:
        return VectorData(self.items, weights, grid, self.threads, self.has_gaps, n_searches)


def divide_columns(items: Array | Sparse, scales: Array) -> Array | Sparse:
    if sparse.issparse(items):
        rows: Sparse = items.copy()
        rows.data /= scales[rows.indices]
        return rows
    with np.errstate(over="ignore"):  # a wild value in a column of small ones
        divided = items / scales.astype(items.dtype)
    largest = min(float(np.finfo(items.dtype).max), 1e100)
    return divided.clip(-largest, largest, out=divided)
