"""The order in which groups of rows are merged, from the smallest groups up to one.

Merges are pairs (kept, absorbed), as ``clusters.cut`` takes them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from pysom.common.types import Array, Sparse
from pysom.maps.clusters import members_of, merged, ward_merges
from pysom.maps.communities.network import Network
from pysom.maps.neighbors import exact_neighbors, searchable
from pysom.maps.rows import group_means, squared_between

# A part with no ties is a crumb if it has under this share of the largest part's mass, or if so
# many are larger. Nobody who asks for a few clusters wants them spent on crumbs.
CRUMB_SHARE, MOST_PARTS = 0.05, 1000
NO_MERGES = np.empty((0, 2), np.intp)


@dataclass(frozen=True)
class TiedRows:
    """Distinct rows or groups of them, with the graph of their neighbours."""

    ties: Sparse  # symmetric; a loop is counted from both its ends
    points: Array | Sparse
    masses: Array
    threads: int

    @cached_property
    def network(self) -> Network:
        return Network.of_groups(self.ties, self.threads)

    def among(self, rows: Array) -> "TiedRows":
        return TiedRows(
            self.ties[rows][:, rows], self.points[rows], self.masses[rows], self.threads
        )

    def contracted(self, groups: Array) -> "TiedRows":
        means = group_means(self.points, groups, self.masses)
        ties = self.network.contracted(groups).edges()
        return TiedRows(ties, means, np.bincount(groups, self.masses), self.threads)

    def merges(self, levels: Sequence[Array]) -> Array:
        """Of all the rows: first those within a group of the first level, then of the next.

        Each level has a group for each row, and each group lies within one of the next level.
        """
        merges, size = NO_MERGES, len(self.masses)
        for groups in [*levels, np.zeros(size, np.intp)]:
            parts, heads = _parts(merges, size)
            tied = self.network.contracted(parts).strongest_merges(groups[heads])
            merges = np.concatenate([merges, heads[tied]])
            parts, heads = _parts(merges, size)
            if len(heads) > len(np.unique(groups)):
                apart = _join_apart(self.contracted(parts), groups[heads])
                merges = np.concatenate([merges, heads[apart]])
        return merges


def _parts(merges: Array, size: int) -> tuple[Array, Array]:
    """Each row's part after these merges, and the row that stands for each part."""
    return merged(merges, size), np.delete(np.arange(size), merges[:, 1])


def _join_apart(apart: TiedRows, groups: Array) -> Array:
    """Merges within each group, of parts that no tie joins. Those that make less come first."""
    merges, made = [NO_MERGES], [np.empty(0)]
    for parts in members_of(groups):
        if len(parts) > 1:
            grown = apart.masses[parts]
            own = _crumbs_then_ward(apart.points[parts], grown)
            totals = np.empty(len(own))
            for at, (kept, absorbed) in enumerate(own.tolist()):
                totals[at] = grown[kept] = grown[kept] + grown[absorbed]
            merges.append(parts[own])
            made.append(np.maximum.accumulate(totals))
    return np.concatenate(merges)[np.argsort(np.concatenate(made), kind="stable")]


def _crumbs_then_ward(centres: Array | Sparse, sizes: Array) -> Array:
    order = np.argsort(-sizes, kind="stable")
    n_large = min(np.count_nonzero(sizes >= CRUMB_SHARE * sizes.max()), MOST_PARTS)
    large, crumbs = order[:n_large], order[n_large:][::-1]
    points = searchable(centres) if sparse.issparse(centres) else centres
    hosts = large[exact_neighbors(points[large], points[crumbs], 1, 1).rows[:, 0]]
    between = large[ward_merges(squared_between(points[large], points[large]), sizes[large])]
    return np.concatenate([np.column_stack([hosts, crumbs]), between])
