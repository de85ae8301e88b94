"""How the ties of each vertex lie among the clusters, and which vertices hold those together."""

import numpy as np

from pysom.common.types import Array, Sparse


class Ties:
    """A tie is an edge to another vertex. Shares go by weight."""

    def __init__(self, adjacency: Sparse, clusters: Array) -> None:
        self.adjacency, self.clusters, size = adjacency, clusters, len(clusters)
        owners = np.repeat(np.arange(size, dtype=np.int32), np.diff(adjacency.indptr))
        is_tie, leaves = (
            owners != adjacency.indices,
            clusters[owners] != clusters[adjacency.indices],
        )
        self.degrees = np.bincount(owners[is_tie], minlength=size)
        weights = np.bincount(owners, adjacency.data * is_tie, size)
        self._outside = np.bincount(owners[leaves], adjacency.data[leaves], size)
        self.leaving = self._outside / np.where(weights > 0, weights, 1)

    def bridges(self, most: int) -> list[int]:
        """By the weight that leaves, times its share: a hub that stays at home is no bridge."""
        merits = self._outside * self.leaving
        found = np.flatnonzero(merits)
        return [int(at) for at in found[np.argsort(-merits[found], kind="stable")[:most]]]

    def reached(self, vertex: int) -> list[int]:
        """The other clusters that it is tied to, the most strongly first."""
        own = self.adjacency[vertex]
        weights = np.bincount(self.clusters[own.indices], own.data)
        order = np.argsort(-weights, kind="stable").tolist()
        return [at for at in order if weights[at] and at != self.clusters[vertex]]
