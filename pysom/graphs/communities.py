"""From the units of a map to communities of vertices."""

from dataclasses import dataclass

import numpy as np

from pysom import _core
from pysom.common.types import Array, Sparse
from pysom.maps import clusters

# Single moves can dissolve a needless group but never make one, so finer cuts are tried too.
FINER_CUTS = (1.0, 1.4, 2.0, 3.0)
EQUAL_MODULARITY = 0.002


def modularity(links: Sparse, groups: Array) -> float:
    """Of groups of the rows of a symmetric matrix that counts each edge from both its ends."""
    edges, total = links.tocoo(), links.sum()
    if not total:
        return 0.0
    inside = edges.data[groups[edges.row] == groups[edges.col]].sum()
    shares = np.bincount(groups[edges.row], edges.data) / total
    return float(inside / total - np.square(shares).sum())


@dataclass(frozen=True)
class UnitTree:
    """Ward's tree over the units that hold vertices."""

    used: Array
    merges: Array
    n_units: int

    @classmethod
    def of(cls, squared_distances: Array, used: Array, hits: Array) -> "UnitTree":
        return cls(used, clusters.ward_merges(squared_distances, hits[used]), len(hits))

    def cut(self, n_groups: int) -> Array:
        """Each unit's group, or -1 if it is empty."""
        groups = np.full(self.n_units, -1)
        groups[self.used] = clusters.cut(self.merges, n_groups)
        return groups

    def best_cut(self, links: Sparse) -> tuple[int, float]:
        """The number of groups with the highest modularity, and that modularity."""
        shares = links[self.used][:, self.used].toarray() / (links.sum() or 1)
        totals = shares.sum(axis=1)
        values = [np.trace(shares) - np.square(totals).sum()]
        for kept, absorbed in self.merges.tolist():
            values.append(
                values[-1] + 2 * (shares[kept, absorbed] - totals[kept] * totals[absorbed])
            )
            totals[kept] += totals[absorbed]
            shares[kept] += shares[absorbed]
            shares[:, kept] = shares[kept]
        fewest_first = np.round(values[::-1], 12)
        return int(fewest_first.argmax()) + 1, float(fewest_first.max())


def refined_cut(
    graph: _core.Graph, units: Array, tree: UnitTree, threads: int
) -> tuple[Array, Array]:
    """The groups of the units, and those of the vertices once single moves gain no more."""
    best, _ = tree.best_cut(graph.contracted(units, tree.n_units, threads))
    results: list[tuple[float, Array, Array]] = []
    for count in sorted({min(round(best * factor), len(tree.used)) for factor in FINER_CUTS}):
        unit_groups = tree.cut(count)
        groups = graph.refine_groups(unit_groups[units], count)
        value = modularity(graph.contracted(groups, count, threads), np.arange(count))
        if results and value < max(result[0] for result in results) - EQUAL_MODULARITY:
            break
        results.append((value, unit_groups, groups))
    # Modularity leans towards merging small communities, so of equal results the finest is taken.
    return results[-1][1:]
