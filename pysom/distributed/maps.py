"""Batch maps on a cluster: the local loop, on data whose sums come from the workers."""

import sys
from collections.abc import Callable, Sequence
from copy import copy
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from pysom.common.options import make_rng
from pysom.common.types import Array
from pysom.distributed import tasks
from pysom.distributed.tasks import Lazy
from pysom.maps.codebook import Data
from pysom.maps.grid import Grid
from pysom.maps.matrices import check_range
from pysom.maps.vector import SOM
from pysom.maps.vector_training import VectorData, first_codebook, fit_codebook
from pysom.trees.forest.container import Forest
from pysom.trees.somsd.estimator import SOMSD
from pysom.trees.somsd.inputs import Encoding, InputData, NodeStatistics
from pysom.trees.somsd.training import fit_batch


class _Prepared:
    """A partition made ready for epochs. Spilled to disk, it is made ready again when loaded."""

    def __init__(self, prepare: Callable[[Any], Data], items: Any) -> None:
        self.prepare, self.items, self.data = prepare, items, prepare(items)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Prepared, (self.prepare, self.items)

    def __sizeof__(self) -> int:
        return int(getattr(self.items, "nbytes", 0) or 2 * sys.getsizeof(self.items))


def _accumulate(prepared: _Prepared, codebook: Array) -> Any:
    totals = np.hstack(copy(prepared.data).accumulate(codebook))
    # Most labels never meet most units.
    return sparse.csr_matrix(totals) if isinstance(prepared.items, Forest) else totals


def _winners(prepared: _Prepared, codebook: Array) -> Array:
    data = copy(prepared.data)
    data.accumulate(codebook)
    return data.winners()[0].astype(np.int32)


class _RemoteData:
    def __init__(self, prepare: Callable[[Any], Any], parts: Sequence[Lazy]) -> None:
        shared = tasks.share(prepare)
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
        return units, np.bincount(units, minlength=len(self.codebook)).astype(np.float64)


def _statistics(forest: Forest) -> NodeStatistics:
    return NodeStatistics.of(forest, np.ones(len(forest)))


def _prepare_trees(encoding: Encoding, grid: Grid, forest: Forest) -> InputData:
    return InputData(forest, np.ones(len(forest)), encoding, grid, 1)


def fit_somsd(som: SOMSD, forests: Sequence[Lazy]) -> SOMSD:
    """``forests`` are persisted, and none is empty."""
    som.check_options()
    if som.algorithm != "batch":
        raise ValueError(
            'Online training takes one node at a time; on a cluster use algorithm="batch".'
        )
    nodes = tasks.add_up([tasks.lazy(_statistics, forest) for forest in forests])
    plan, encoding = som.lay_out(nodes)
    data = _RemoteData(partial(_prepare_trees, encoding, plan.grid), forests)
    som.codebook_, trained = fit_batch(data, nodes, encoding, plan, make_rng(som.random_state))
    som.encoding_, som.reading_ = encoding, nodes.reading
    som.store(trained)
    return som


def _prepare_vectors(grid: Grid, items: Array) -> VectorData:
    return VectorData(np.ascontiguousarray(items), np.ones(len(items)), grid, 1)


def _checked(items: Array, first_row: int) -> Array:
    check_range(items := np.ascontiguousarray(items), "X", 1, first_row=first_row)
    return items


def as_row_blocks(array: Any) -> Any:
    if (
        getattr(array, "ndim", 0) != 2
        or not hasattr(array, "to_delayed")
        or array.dtype.kind not in "biuf"
    ):
        raise TypeError(f"SOM needs a 2-D Dask array of numbers here; got {type(array).__name__}.")
    if np.isnan(array.shape).any():
        array = array.copy().compute_chunk_sizes()
    return array.astype(np.float32 if array.dtype == np.float32 else np.float64).rechunk({1: -1})


def fit_som(som: SOM, array: Any) -> SOM:
    som.check_options()
    array = as_row_blocks(array).persist()
    if not array.size:
        raise ValueError(f"X is empty: its shape is {array.shape}.")
    firsts = np.cumsum([0, *array.chunks[0][:-1]]).tolist()
    blocks = [
        tasks.lazy(_checked, *pair) for pair in zip(array.to_delayed().ravel(), firsts, strict=True)
    ]
    grid, weights = som.make_grid(len(array)), np.broadcast_to(1.0, len(array))
    data = _RemoteData(partial(_prepare_vectors, grid), blocks)
    tasks.compute([tasks.lazy(sys.getsizeof, part) for part in data.parts])  # bad values raise here
    plan = som.make_plan(grid)
    som.codebook_ = first_codebook(array, weights, plan, make_rng(som.random_state))
    som.store(fit_codebook(data, som.codebook_, plan))
    som.n_features_in_ = array.shape[1]
    return som
