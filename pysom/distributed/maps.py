"""Batch maps on a cluster: the local loop, on data whose sums come from the workers."""

import sys
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from pysom.common.types import Array
from pysom.distributed import tasks
from pysom.distributed.partitions import Partitions, load
from pysom.distributed.tasks import Lazy
from pysom.maps.codebook import Data
from pysom.maps.grid import Grid
from pysom.maps.inputs import Source
from pysom.maps.numbers import find_gaps
from pysom.maps.vector import SOM
from pysom.maps.vector_data import VectorData, divide_columns
from pysom.trees.forest.container import Forest
from pysom.trees.somsd.estimator import SOMSD
from pysom.trees.somsd.inputs import Encoding, InputData, NodeStatistics


class _Prepared:
    """A partition made ready for epochs. Spilled to disk, it is made ready again when loaded."""

    def __init__(self, prepare: Callable[[Any], Data], items: Any) -> None:
        self.prepare, self.items, self.data = prepare, items, prepare(items)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Prepared, (self.prepare, self.items)

    def __sizeof__(self) -> int:
        if isinstance(self.items, Forest):
            return 2 * sys.getsizeof(self.items)
        return sum(array.nbytes for array in self.items)


def _accumulate(prepared: _Prepared, codebook: Array) -> Any:
    totals = np.hstack(copy(prepared.data).accumulate(codebook))
    # Most labels never meet most units.
    return sparse.csr_matrix(totals) if isinstance(prepared.items, Forest) else totals


def _winners(prepared: _Prepared, codebook: Array) -> Array:
    data = copy(prepared.data)
    data.accumulate(codebook)
    return data.winners()[0].astype(np.int32)


class _RemoteData:
    def __init__(
        self, prepare: Callable[[Any], Any], parts: Sequence[Lazy], weights: Array | None = None
    ) -> None:
        shared, self.weights = tasks.share(prepare), weights
        self.parts = tasks.persist([tasks.lazy(_Prepared, shared, part) for part in parts])

    def _for_each(self, function: Callable[[_Prepared, Array], Any]) -> list[Lazy]:
        codebook = tasks.share(self.codebook)
        return [tasks.lazy(function, part, codebook) for part in self.parts]

    def accumulate(self, codebook: Array) -> tuple[Array, Array]:
        self.codebook = codebook.copy()
        totals = tasks.add_up(self._for_each(_accumulate))
        totals = totals.toarray() if sparse.issparse(totals) else totals
        return totals[:, :4].copy(), totals[:, 4:].copy()

    def winners(self) -> tuple[Array, Array]:
        units = np.concatenate(tasks.compute(self._for_each(_winners)), dtype=np.intp)
        return units, np.bincount(units, self.weights, len(self.codebook)).astype(np.float64)


def _statistics(forest: Forest) -> NodeStatistics:
    return NodeStatistics.of(forest, np.ones(len(forest)))


def _prepare_trees(encoding: Encoding, grid: Grid, forest: Forest) -> InputData:
    return InputData(forest, np.ones(len(forest)), encoding, grid, 1)


def fit_somsd(som: SOMSD, partitions: Partitions) -> SOMSD:
    som._check_options()
    if som.algorithm != "batch":
        raise ValueError(
            'Online training takes one node at a time; on a cluster use algorithm="batch".'
        )
    forests = tasks.persist([part.forest for part in load(partitions)])

    def data_for(encoding: Encoding, grid: Grid, _: int) -> _RemoteData:
        return _RemoteData(partial(_prepare_trees, encoding, grid), forests)

    return som._fit_nodes(tasks.add_up([tasks.lazy(_statistics, f) for f in forests]), data_for)


def as_row_blocks(array: Any) -> Any:
    if (
        getattr(array, "ndim", 0) != 2
        or not hasattr(array, "to_delayed")
        or array.dtype.kind not in "biuf"
    ):
        raise TypeError(f"SOM needs a 2-D Dask array of numbers here; got {type(array).__name__}.")
    if np.isnan(array.shape).any():
        array = array.copy().compute_chunk_sizes()
    floats = array.astype(np.float32 if array.dtype == np.float32 else np.float64)
    filled = floats.map_blocks(np.ma.filled, np.nan, meta=np.empty((0, 0), floats.dtype))
    return filled.rechunk({1: -1})


def _prepare_vectors(
    grid: Grid, has_gaps: bool, n_searches: int, part: tuple[Array, Array]
) -> VectorData:
    return VectorData(*part, grid, 1, has_gaps, n_searches)


def _pair(block: Array, weights: Array) -> tuple[Array, Array]:
    return block, weights


@dataclass(frozen=True)
class _RemoteRows:
    """Blocks of rows that the workers hold. Block i has the rows from ``ends[i]`` to the next."""

    blocks: list[Lazy]
    ends: Array
    shape: tuple[int, int]
    dtype: Any
    has_gaps: bool

    def _weighted(self, function: Callable[[Any, Array], Any], weights: Array) -> list[Lazy]:
        parts = zip(self.blocks, np.split(weights, self.ends[1:-1]), strict=True)
        return [tasks.lazy(function, block, tasks.share(own)) for block, own in parts]

    def take(self, items: Array) -> Array:
        homes = np.searchsorted(self.ends, items, "right") - 1
        fetches = [
            tasks.lazy(
                np.take, self.blocks[home], tasks.share(items[homes == home] - self.ends[home]), 0
            )
            for home in np.unique(homes)
        ]
        rows = np.empty((len(items), self.shape[1]), self.dtype)
        rows[np.argsort(homes, kind="stable")] = np.concatenate(tasks.compute(fetches))
        return rows

    def each_block(self, function: Callable[[Any, Array], Any], weights: Array) -> list[Any]:
        return tasks.compute(self._weighted(function, weights))

    def divided(self, scales: Array) -> "_RemoteRows":
        shared = tasks.share(scales)
        blocks = [tasks.lazy(divide_columns, block, shared) for block in self.blocks]
        return replace(self, blocks=tasks.persist(blocks))

    def data(self, weights: Array, grid: Grid, n_searches: int) -> _RemoteData:
        prepare = partial(_prepare_vectors, grid, self.has_gaps, n_searches)
        return _RemoteData(prepare, self._weighted(_pair, weights), weights)


def fit_som(som: SOM, array: Any) -> SOM:
    som._check_options()
    array = as_row_blocks(array)
    if not array.size:
        raise ValueError(f"X is empty: its shape is {array.shape}.")
    blocks = tasks.persist(
        [tasks.lazy(np.ascontiguousarray, each) for each in array.to_delayed().ravel()]
    )
    ends = np.cumsum([0, *array.chunks[0]])
    checks = [tasks.lazy(find_gaps, block, 1, int(ends[at])) for at, block in enumerate(blocks)]
    rows = _RemoteRows(blocks, ends, array.shape, array.dtype, any(tasks.compute(checks)))
    return som._fit_rows(rows, np.ones(len(array)), Source())
