"""What a fitted model knows of its graph's structure, and any number of clusters cut from that."""

from dataclasses import dataclass

import numpy as np

from pysom.common.types import Array, Sparse
from pysom.maps.clusters import by_size, merged, renumbered
from pysom.maps.communities.network import Network, count_of
from pysom.maps.rows import group_means


@dataclass(frozen=True)
class Cells:
    """Small connected sets of vertices, each within one community and on one unit."""

    of_vertices: Array
    edges: Sparse  # (cells, cells): summed weights, with each edge counted from both its ends
    communities: Array  # (cells,)
    points: Array  # (cells, features): where diffusion puts them
    # A component under this share of the largest is a crumb. Real networks have dozens of them, and
    # nobody who asks for a few clusters wants them all spent on those.
    crumb_share: float = 0.02
    many_crumbs: int = 20

    def network(self) -> Network:
        return Network.of_groups(self.edges, 1)

    def clusters(self, n_clusters: int) -> Array:
        """Each cell's cluster, numbered from the largest down.

        Communities are merged or split by Ward's method on the points, along edges only.
        """
        sizes = np.bincount(self.of_vertices).astype(np.float64)
        if n_clusters > len(sizes):
            raise ValueError(
                f"n_clusters={n_clusters}, but this graph can be cut into at most {len(sizes):,}."
            )
        network = self.network()
        if n_clusters >= count_of(self.communities):
            merges = network.ward_merges(self.communities, self.points, sizes)
            return by_size(merged(merges[: len(sizes) - n_clusters], len(sizes)), sizes)
        totals = np.bincount(self.communities, sizes)
        means = group_means(self.points, self.communities, sizes)
        groups = _merge(self, network.contracted(self.communities), means, totals, n_clusters)
        return by_size(groups, totals)[self.communities]


def deal(sizes: Array, n_hands: int) -> Array:
    """Give each thing a hand: the largest first, in about equal shares, and to each hand some."""
    order = np.argsort(-sizes, kind="stable")
    before = np.cumsum(sizes[order]) - sizes[order]
    hands = np.empty(len(sizes), dtype=np.intp)
    hands[order] = np.minimum(before * n_hands // sizes.sum(), np.arange(len(sizes)))
    return hands


def _merge(
    cells: Cells, communities: Network, points: Array, sizes: Array, n_clusters: int
) -> Array:
    components = communities.components()
    component_sizes = np.bincount(components, sizes)
    is_cut = np.ones(len(component_sizes), bool)
    is_crumb = component_sizes < cells.crumb_share * component_sizes.max()
    if n_clusters < len(component_sizes) and np.count_nonzero(is_crumb) >= cells.many_crumbs:
        is_cut = ~is_crumb
    if n_clusters <= np.count_nonzero(is_cut):
        return deal(component_sizes, n_clusters)[components]

    is_kept = is_cut[components]
    merges = communities.ward_merges(components, points, sizes)
    n_communities = int(np.count_nonzero(is_kept))
    n_kept = min(n_clusters, n_communities)
    groups = merged(merges[is_kept[merges[:, 0]]][: n_communities - n_kept], len(sizes))
    groups[is_kept] = by_size(renumbered(groups[is_kept]), sizes[is_kept])
    # Crumbs fill the clusters that are left over, or else join the smallest.
    of_crumbs = np.full(len(component_sizes), n_kept - 1)
    if n_kept < n_clusters:
        of_crumbs[~is_cut] = n_kept + deal(component_sizes[~is_cut], n_clusters - n_kept)
    return np.where(is_kept, groups, of_crumbs[components])
