"""Small jobs on groups: arrays that give each member a number."""

import numpy as np

from pysom import _core
from pysom.common.types import Array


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


def by_size(groups: Array, weights: Array) -> Array:
    """Renumber groups from the heaviest down."""
    order = np.argsort(-np.bincount(groups, weights), kind="stable")
    return np.argsort(order)[groups]
