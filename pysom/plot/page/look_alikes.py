"""For each item on the page, the others that are nearest to it."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from pysom.common.types import Array

LOOK_ALIKES = 5
# Pairs compared in all. Up to its square root, 10,000 items, that is every pair.
MAX_PAIRS = 100_000_000
SMALLEST_POOL, BLOCK = 1000, 256


def look_alikes(points: Array, units: Array) -> tuple[Array, Array]:
    """(items, 5) distances and positions, the nearest first; fewer if there are few items.

    An item is compared with a pool of those on the units most like its own, so the cost is linear.
    """
    count = min(LOOK_ALIKES, len(points) - 1)
    distances = np.zeros((len(points), count), np.float32)
    nearest = np.zeros((len(points), count), np.intp)
    size = max(MAX_PAIRS // len(points), SMALLEST_POOL)
    if size >= len(points):
        everything = np.arange(len(points))
        searches: Iterator[tuple[Array, Array]] = iter([(everything, everything)])
    else:
        searches = _searches(points, units, size)
    for items, pool in searches:
        distances[items], nearest[items] = _nearest(points, items, pool, count)
    return distances, nearest


def _searches(points: Array, units: Array, size: int) -> Iterator[tuple[Array, Array]]:
    """Items, each with a pool that starts with them."""
    _, units, hits = np.unique(units, return_inverse=True, return_counts=True)
    shares = sparse.csr_matrix((1 / hits[units], (units, np.arange(len(units)))))
    centres = shares.astype(points.dtype) @ points
    members = np.split(np.argsort(units, kind="stable"), np.cumsum(hits)[:-1])
    for unit, own in enumerate(members):
        gaps = np.square(centres - centres[unit], dtype=np.float64).sum(axis=1)
        order = np.argsort(gaps, kind="stable")
        order = order[order != unit]
        enough = np.searchsorted(np.cumsum(hits[order]), size) + 1
        others = np.concatenate([own[:0], *(members[other] for other in order[:enough])])
        for items in _halves(points, own, size):
            yield items, np.concatenate([items, others[: max(size - len(items), size // 4)]])


def _halves(points: Array, items: Array, size: int) -> Iterator[Array]:
    """A crowded unit, cut along its widest columns until the pieces fit a pool."""
    if len(items) <= size:
        yield items
        return
    widest = points[items].var(axis=0, dtype=np.float64).argmax()
    for half in np.array_split(items[np.argsort(points[items, widest], kind="stable")], 2):
        yield from _halves(points, half, size)


def _nearest(points: Array, items: Array, pool: Array, count: int) -> tuple[Array, Array]:
    # Centred and in float64, since |a|^2 - 2ab cancels for points far from the origin.
    others = points[pool] - np.median(points[items[:BLOCK]], axis=0).astype(np.float64)
    halves = np.einsum("ij,ij->i", others, others) / 2
    found = np.empty((len(items), count), np.intp)
    distances = np.empty((len(items), count))
    for start in range(0, len(items), BLOCK):
        block = np.arange(start, min(start + BLOCK, len(items)))
        gaps, rows = halves - others[block] @ others.T, block - start
        gaps[rows, block] = np.inf
        for rank in range(count):
            found[block, rank] = best = gaps.argmin(axis=1)
            gaps[rows, best] = np.inf
            distances[block, rank] = np.linalg.norm(others[block] - others[best], axis=1)
    return distances.clip(max=np.finfo(np.float32).max), pool[found]
