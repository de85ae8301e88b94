"""For each item on the page, the others that are nearest to it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot
from sklearn.utils.sparsefuncs import mean_variance_axis

from pysom.common.threads import ordered_map, serial_blas
from pysom.common.types import Array

LOOK_ALIKES = 5
# Pairs compared in all. Up to its square root, 10,000 items, that is every pair.
MAX_PAIRS = 100_000_000
SMALLEST_POOL, BLOCK = 1000, 256


@serial_blas()
def look_alikes(points: Any, units: Array, threads: int) -> tuple[Array, Array]:
    """(items, 5) distances and positions, the nearest first; fewer if there are few items.

    ``points`` are dense or sparse rows. An item is compared with a pool of those on the units
    most like its own, so the cost is linear.
    """
    count = min(LOOK_ALIKES, len(units) - 1)
    distances = np.zeros((len(units), count))
    nearest = np.zeros((len(units), count), np.intp)
    size = max(MAX_PAIRS // len(units), SMALLEST_POOL)
    if size >= len(units):
        everything = np.arange(len(units))
        searches: Iterator[tuple[Array, Array]] = iter([(everything, everything)])
    else:
        searches = _searches(points, units, size)

    def search(task: tuple[Array, Array]) -> tuple[Array, tuple[Array, Array]]:
        return task[0], _nearest(points, *task, count)

    for items, found in ordered_map(search, searches, threads):
        distances[items], nearest[items] = found
    return distances, nearest


def _searches(points: Any, units: Array, size: int) -> Iterator[tuple[Array, Array]]:
    """Items, each with a pool that starts with them."""
    _, units, hits = np.unique(units, return_inverse=True, return_counts=True)
    shares = sparse.csr_matrix((1 / hits[units], (units, np.arange(len(units)))))
    centres = safe_sparse_dot(shares.astype(points.dtype), points, dense_output=True)
    centres = centres - np.median(centres, axis=0).astype(np.float64)
    halves = _squared_lengths(centres) / 2
    members = np.split(np.argsort(units, kind="stable"), np.cumsum(hits)[:-1])
    for unit, own in enumerate(members):
        gaps = halves - centres @ centres[unit]
        order = np.argsort(gaps, kind="stable")
        order = order[order != unit]
        enough = np.searchsorted(np.cumsum(hits[order]), size) + 1
        others = np.concatenate([own[:0], *(members[other] for other in order[:enough])])
        for items in _halves(points, own, size):
            yield items, np.concatenate([items, others[: max(size - len(items), size // 4)]])


def _halves(points: Any, items: Array, size: int) -> Iterator[Array]:
    """A crowded unit, cut along its widest columns until the pieces fit a pool."""
    if len(items) <= size:
        yield items
        return
    rows = points[items]
    variances = mean_variance_axis(rows, 0)[1] if sparse.issparse(rows) else rows.var(0, np.float64)
    along = rows @ (np.arange(len(variances)) == variances.argmax())
    for half in np.array_split(items[np.argsort(along, kind="stable")], 2):
        yield from _halves(points, half, size)


def _nearest(points: Any, items: Array, pool: Array, count: int) -> tuple[Array, Array]:
    others = points[pool].astype(np.float64, copy=False)
    if not sparse.issparse(others):
        # |a|^2 - 2ab cancels for points far from the origin.
        others -= np.median(others[: min(len(items), BLOCK)], axis=0)
    halves = _squared_lengths(others) / 2
    found = np.empty((len(items), count), np.intp)
    distances = np.empty((len(items), count))
    for start in range(0, len(items), BLOCK):
        block = np.arange(start, min(start + BLOCK, len(items)))
        gaps = halves - safe_sparse_dot(others[block], others.T, dense_output=True)
        gaps[block - start, block] = np.inf
        for rank in range(count):
            found[block, rank] = best = gaps.argmin(axis=1)
            gaps[block - start, best] = np.inf
            distances[block, rank] = np.sqrt(_squared_lengths(others[block] - others[best]))
    return distances, pool[found]


def _squared_lengths(rows: Any) -> Array:
    return np.asarray(row_norms(rows, squared=True))
