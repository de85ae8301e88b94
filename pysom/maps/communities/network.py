"""A graph whose nodes are vertices or groups of them, and the core's steps on it."""

from dataclasses import dataclass

import numpy as np

from pysom import _core
from pysom.common.options import draw_seed
from pysom.common.types import Array, Sparse
from pysom.maps.grid import Grid


def count_of(groups: Array) -> int:
    return int(groups.max()) + 1


@dataclass(frozen=True)
class Network:
    """Groups of its nodes are arrays of numbers from 0, with none left out."""

    core: _core.Network
    threads: int

    @classmethod
    def of_vertices(cls, adjacency: Sparse, threads: int) -> "Network":
        return cls(_core.Network(adjacency, threads), threads)

    @classmethod
    def of_groups(cls, edges: Sparse, threads: int) -> "Network":
        """From what ``edges()`` returned, where the diagonal already counts both ends."""
        if not edges.diagonal().any():
            return cls.of_vertices(edges, threads)
        halved = edges.copy()
        rows = np.repeat(np.arange(edges.shape[0]), np.diff(edges.indptr))
        halved.data[rows == edges.indices] /= 2
        return cls.of_vertices(halved, threads)

    def __len__(self) -> int:
        return len(self.core)

    def edges(self) -> Sparse:
        """The summed weights between and within nodes, with each edge counted from both ends."""
        return self.core.matrix()

    def singletons(self) -> Array:
        return np.arange(len(self), dtype=np.int32)

    def contracted(self, groups: Array, count: int | None = None) -> "Network":
        """The network whose nodes are the groups. With ``count``, some may be empty."""
        count = count or count_of(groups)
        return Network(self.core.contracted(groups, count, self.threads), self.threads)

    def connected_pieces(self, groups: Array, others: Array | None = None) -> Array:
        """Connected sets of nodes that share a group, and one of the ``others`` too."""
        return self.core.connected_pieces(
            groups, groups if others is None else others, self.threads
        )

    def components(self) -> Array:
        return self.connected_pieces(np.zeros(len(self), np.int32))

    def move_nodes(self, groups: Array, resolution: float, rng: np.random.Generator) -> Array:
        """Better groups, by moves of single nodes."""
        return self.core.move_nodes(groups, resolution, draw_seed(rng), self.threads)

    def move_parts(self, groups: Array, resolution: float, rng: np.random.Generator) -> Array:
        """Better groups, by moves of their parts at every scale and then of single nodes."""
        return self.core.move_parts(groups, resolution, draw_seed(rng), self.threads)

    def improve(self, groups: Array, resolution: float, rng: np.random.Generator) -> Array:
        """One round of the Leiden method."""
        return self.move_parts(self.move_nodes(groups, resolution, rng), resolution, rng)

    def communities(self, rng: np.random.Generator, rounds: int = 2) -> Array:
        """Connected groups of high modularity."""
        groups = self.singletons()
        for _ in range(rounds):
            groups = self.improve(groups, 1.0, rng)
        return self.connected_pieces(groups)

    def join_small_nodes(
        self, groups: Array, sizes: Array, least: float, rng: np.random.Generator
    ) -> Array:
        """Parts in which each node of under ``least`` size has joined a neighbour of its group."""
        return self.core.join_small_nodes(groups, sizes, least, draw_seed(rng), self.threads)

    def ward_merges(self, groups: Array, points: Array, sizes: Array) -> Array:
        """Pairs (kept, absorbed), cheapest first, of clusters tied to each other within a group."""
        return self.core.ward_merges(groups, points, sizes).reshape(-1, 2)

    def strongest_merges(self, groups: Array) -> Array:
        """The same, but first the two whose tie is heaviest for their volumes."""
        return self.core.strongest_merges(groups).reshape(-1, 2)

    def vertex_positions(self, units: Array, groups: Array, grid: Grid) -> Array:
        """(nodes, 2): a disc on each unit, with each node on the side of its neighbours."""
        return self.core.vertex_positions(units, groups, grid.positions, self.threads)

    def volumes(self) -> Array:
        """The summed degrees of each node's vertices."""
        return self.core.inside + self.core.degrees

    def shares(self, groups: Array) -> tuple[float, float]:
        """The share of the weight that is within the groups, and the share that chance gives."""
        if not (total := self.core.total):
            return 0.0, 0.0
        within = self.core.inside.sum() + self.core.degrees_within(groups, self.threads).sum()
        volumes = np.bincount(groups, self.volumes()) / total
        return float(within / total), float(np.square(volumes).sum())

    def modularity(self, groups: Array, resolution: float = 1.0) -> float:
        within, by_chance = self.shares(groups)
        return within - resolution * by_chance


@dataclass(frozen=True)
class Level:
    """The communities, as groups of small connected sets of vertices."""

    of_vertices: Array  # each vertex's node
    network: Network
    groups: Array  # each node's community
    resolution: float


def groups_of_parts(groups: Array, parts: Array) -> Array:
    """Each part's group, given both for each node. A part lies within one group."""
    result = np.empty(count_of(parts), dtype=groups.dtype)
    result[parts] = groups
    return result
