"""Groups of units: Ward's method on prototypes weighted by their hits."""

from collections.abc import Iterator

import numpy as np

from pysom.common.types import Array

MAX_AUTOMATIC_CLUSTERS = 64


def ward_merges(squared_distances: Array, weights: Array) -> Array:
    """(n - 1, 2): pairs (kept, absorbed), cheapest first, by the nearest-neighbour chain.

    SciPy's ``linkage`` has no weights, and without them empty corners of the map count as much
    as its crowded units.
    """
    sizes = weights / weights.max()
    costs = squared_distances * (sizes[:, None] * sizes / (sizes[:, None] + sizes))
    np.fill_diagonal(costs, np.inf)
    alive = np.ones(len(sizes), dtype=bool)
    heights = np.zeros(len(sizes))
    merges: list[tuple[float, int, int]] = []
    chain: list[int] = []
    while len(merges) < len(sizes) - 1:
        chain = chain or [int(alive.argmax())]
        last = chain[-1]
        nearest = int(costs[last].argmin())
        if len(chain) == 1 or costs[last, nearest] < costs[last, chain[-2]]:
            chain.append(nearest)
            continue
        kept, absorbed = sorted((chain.pop(), chain.pop()))
        cost = costs[kept, absorbed]
        # Rounding must not put a merge before those it builds on.
        heights[kept] = max(cost, heights[kept], heights[absorbed])
        merges.append((heights[kept], kept, absorbed))
        a, b = sizes[kept], sizes[absorbed]
        joined = ((sizes + a) * costs[kept] + (sizes + b) * costs[absorbed] - sizes * cost) / (
            sizes + a + b
        )
        costs[kept] = costs[:, kept] = joined
        costs[absorbed] = costs[:, absorbed] = np.inf
        sizes[kept], alive[absorbed] = a + b, False
    merges.sort(key=lambda merge: merge[0])
    return np.array([merge[1:] for merge in merges], dtype=np.intp).reshape(-1, 2)


def cuts(merges: Array, most: int) -> Iterator[Array]:
    """Each member's group, numbered from 0, for ``most`` groups and then ever fewer."""
    groups = np.arange(len(merges) + 1)
    for remaining in range(len(groups), 0, -1):
        if remaining <= most:
            yield np.unique(groups, return_inverse=True)[1]
        if remaining > 1:
            kept, absorbed = merges[len(groups) - remaining]
            groups[groups == absorbed] = kept


def silhouette(distances: Array, weights: Array, groups: Array) -> float:
    """The mean silhouette of items that stand at their units, ``weights`` of them at each."""
    members = np.eye(groups.max() + 1)[groups] * weights[:, None]
    means = distances @ (members / members.sum(axis=0))
    rows = np.arange(len(groups))
    inside = means[rows, groups]
    means[rows, groups] = np.inf
    outside = means.min(axis=1)
    widths = (outside - inside) / np.maximum(np.maximum(inside, outside), 1e-300)
    return float(np.average(widths, weights=weights))


def by_size(groups: Array, weights: Array) -> Array:
    """Renumber groups from the heaviest down."""
    order = np.argsort(-np.bincount(groups, weights), kind="stable")
    return np.argsort(order)[groups]
