"""Groups of units: Ward's method on prototypes weighted by their hits."""

import numpy as np

from pysom import _core
from pysom.common.types import Array


def squared_distances(points: Array, first: Array, second: Array) -> Array:
    rows, columns = (np.ascontiguousarray(points[units], np.float64) for units in (first, second))
    return np.square(_core.distances_between(rows, False, columns, 1))


def ward_merges(squared_distances: Array, weights: Array) -> Array:
    """(n - 1, 2): pairs (kept, absorbed), cheapest first."""
    return _core.ward_merges(squared_distances, weights).reshape(-1, 2)


def cut(merges: Array, n_groups: int) -> Array:
    """Each member's group, numbered from 0, once only ``n_groups`` remain."""
    return merged(merges[: len(merges) + 1 - n_groups], len(merges) + 1)


def merged(merges: Array, n_members: int) -> Array:
    """Each member's group after these merges, in the order of the members that were kept."""
    parents = np.arange(n_members)
    parents[merges[:, 1]] = merges[:, 0]
    while (parents != (grandparents := parents[parents])).any():
        parents = grandparents
    return renumbered(parents)


def renumbered(groups: Array) -> Array:
    """From 0, with no number left out."""
    return np.unique(groups, return_inverse=True)[1]


def members_of(groups: Array, n_groups: int = 0) -> list[Array]:
    """For each group, the rising positions that have it. Those of -1 are in none."""
    ends = np.bincount(groups + 1, minlength=n_groups + 1).cumsum()
    return np.split(np.argsort(groups, kind="stable"), ends[:-1])[1:]


def commonest(units: Array, groups: Array, sizes: Array | None, n_units: int) -> Array:
    """The group with the most items on each unit, or -1."""
    n_groups = int(groups.max(initial=0)) + 1
    keys, places = np.unique(units.astype(np.int64) * n_groups + groups, return_inverse=True)
    # Of several assignments to one unit, the last stays.
    keys = keys[np.lexsort((-keys, np.bincount(places, sizes)))]
    owners = np.full(n_units, -1)
    owners[keys // n_groups] = keys % n_groups
    return owners


def silhouette(distances: Array, weights: Array, groups: Array) -> float:
    """The mean silhouette of items that stand at their units, ``weights`` of them at each."""
    return _silhouette(_summed_distances(distances, weights, groups), weights, groups)


def clearest_cut(merges: Array, distances: Array, weights: Array, most: int) -> Array:
    """Of the cuts into 2 to ``most`` groups, the coarsest with the best silhouette."""
    finest = cut(merges, min(len(weights), most))
    sums = _summed_distances(distances, weights, finest)
    firsts = np.unique(finest, return_index=True)[1]

    def clarity(groups: Array) -> float:
        return _silhouette(sums @ np.eye(groups.max() + 1)[groups[firsts]], weights, groups)

    return max((cut(merges, count) for count in range(2, len(firsts) + 1)), key=clarity)


def _summed_distances(distances: Array, weights: Array, groups: Array) -> Array:
    """(units, groups): to all the items of each group."""
    sums: Array = distances @ (np.eye(groups.max() + 1)[groups] * weights[:, None])
    return sums


def _silhouette(sums: Array, weights: Array, groups: Array) -> float:
    means, rows = sums / np.bincount(groups, weights), np.arange(len(groups))
    inside = means[rows, groups]
    means[rows, groups] = np.inf
    outside = means.min(axis=1)
    widths = (outside - inside) / np.maximum(np.maximum(inside, outside), 1e-300)
    return float(np.average(widths, weights=weights))


def by_size(groups: Array, weights: Array) -> Array:
    """Renumber groups from the heaviest down."""
    order = np.argsort(-np.bincount(groups, weights), kind="stable")
    return np.argsort(order)[groups]
