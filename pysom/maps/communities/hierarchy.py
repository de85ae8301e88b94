"""The clusters of a graph of neighbours: those that are given unasked, and a cut at any number.

Leiden's communities are finer than the groups that people see: it cuts even a round heap of rows
into several. But such cuts fall elsewhere in every repeat. So the communities are merged into a
tree, and the clusters are the nodes that tell most about their rows *and* recur.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pysom.common.types import Array
from pysom.maps.clusters import by_size, cut, renumbered
from pysom.maps.communities.joining import TiedRows
from pysom.maps.communities.network import count_of, groups_of_parts
from pysom.maps.communities.stability import (
    Repeat,
    children_of,
    node_stabilities,
    node_sums,
    repeat_search,
)


@dataclass(frozen=True)
class Hierarchy:
    """A tree of *cells*: the sets of items that share both a community and a unit."""

    cells: Array  # of each item; -1 for one that has no cluster
    communities: Array  # of each cell
    masses: Array  # of each cell
    merges: Array
    n_automatic: int
    stabilities: Array  # of each node

    def cut(self, n_clusters: int | None) -> Array:
        """Each cell's cluster, numbered from the largest down."""
        if n_clusters is not None and n_clusters > len(self.masses):
            raise ValueError(
                f"n_clusters={n_clusters}, but the units hold items that can be cut into at most "
                f"{len(self.masses)}. Ask for fewer, or fit a larger map."
            )
        return by_size(cut(self.merges, n_clusters or self.n_automatic), self.masses)

    def cluster_stabilities(self, n_clusters: int | None) -> Array:
        clusters, size = self.cut(n_clusters), len(self.masses)
        done = self.merges[: size - count_of(clusters)]
        nodes = groups_of_parts(np.arange(size), clusters)
        np.maximum.at(nodes, clusters[done[:, 0]], size + np.arange(len(done)))
        stabilities: Array = self.stabilities[nodes]
        return stabilities


def choose_clusters(
    tied: TiedRows,
    communities: Array,
    kinds: Array,
    repeats: list[Repeat],
    trust: Callable[[Array], Array],
) -> Array:
    """Each row's cluster: some communities of one kind.

    A node is worth its term of the entropy, -p log p, times the ``trust`` that its stability
    earns. The clusters are the nodes of the highest total worth.
    """
    groups = tied.contracted(communities)
    merges, size = groups.merges([groups_of_parts(kinds, communities)]), len(groups.masses)
    shares = node_sums(groups.masses / groups.masses.sum(), merges).clip(max=1)
    worth = -shares * np.log(shares) * trust(node_stabilities(communities, merges, repeats))
    within_kinds = list(enumerate(children_of(merges)[: size - count_of(kinds)], size))
    is_whole = np.zeros(len(worth), bool)
    for node, children in within_kinds:
        is_whole[node] = worth[node] > worth[children].sum()
        worth[node] = max(worth[node], worth[children].sum())
    tops = np.arange(len(worth))
    for node, children in reversed(within_kinds):
        if is_whole[node] or tops[node] != node:
            tops[children] = tops[node]
    clusters: Array = renumbered(tops[:size])[communities]
    return clusters


def trust_in_rows(stabilities: Array) -> Array:
    """In a table, unlike among topics, a group that nearly always recurs is worth far more."""
    trust: Array = stabilities**2 + 3 * stabilities**10
    return trust


def cluster_rows(tied: TiedRows, units: Array, rng: np.random.Generator) -> Hierarchy:
    communities, kinds = tied.network.communities(rng), tied.network.components()
    repeats = repeat_search(tied, kinds, rng)
    clusters = choose_clusters(tied, communities, kinds, repeats, trust_in_rows)
    return build_hierarchy(tied, units, (communities, clusters, kinds), repeats)


def build_hierarchy(
    tied: TiedRows, units: Array, levels: tuple[Array, Array, Array], repeats: list[Repeat]
) -> Hierarchy:
    """``levels`` are each row's community, cluster and kind. The result's items are the rows."""
    communities, clusters, _ = levels
    cells = renumbered(communities.astype(np.int64) * count_of(units) + units)
    groups, of_cells = tied.contracted(cells), [groups_of_parts(each, cells) for each in levels]
    merges = groups.merges(of_cells)
    stabilities = node_stabilities(cells, merges, repeats)
    return Hierarchy(cells, of_cells[0], groups.masses, merges, count_of(clusters), stabilities)
