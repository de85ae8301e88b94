"""The training items that a map keeps, and the searches among them."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from pysom.common.threads import ordered_map
from pysom.common.types import Array, Sparse
from pysom.maps.communities.joining import TiedRows
from pysom.maps.communities.ties import MOST_NEIGHBORS, neighbor_count, tie_rows
from pysom.maps.neighbors import (
    USUAL_EFFORT,
    Effort,
    NeighborIndex,
    Neighbors,
    index_rows,
    searchable,
    without_own,
)
from pysom.maps.rows import blocks_of, number_rows, squared_between, stacked

LOOK_ALIKES = 5
MOST_SAMPLED = 50_000  # of a collection that no one process holds
SAME_DISTANCE = 1e-6  # of the mean distance to the judges; less is rounding


@dataclass(frozen=True)
class Judging:
    """The constants by which members answer for new items. A saved map holds them."""

    # An item is judged by its nearest neighbours, and by a share of all: a heap of outliers is
    # close only to itself. The judges stand for all.
    n_near: int = MOST_NEIGHBORS
    wide_share: float = 0.05
    n_judges: int = 1000
    least_spacing: float = 0.1  # so that a hair's breadth from many equal items is no isolation
    change_step: float = 0.75  # how far towards the lowest score a change takes a document
    # Of a neighbour's distance, so that the three of a rare kind outvote twelve others.
    vote_power: int = 4
    n_look_alikes: int = LOOK_ALIKES  # that an item is explained by
    effort: Effort = USUAL_EFFORT


@dataclass(frozen=True)
class Members:
    """All the training items, or a sample of them."""

    vectors: Array | Sparse
    weights: Array  # of each member; with 0 it takes no part
    names: list[str] | None = None
    rows: Array | None = None  # each member's vector, if equal ones share one
    positions: Array | None = None  # among all the items, if the members are a sample
    judging: Judging = field(default_factory=Judging)

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def vector_rows(self) -> Array:
        return np.arange(len(self)) if self.rows is None else self.rows

    def blanks(self) -> Array:
        """For each vector, whether it has no value at all."""
        if not isinstance(self.vectors, np.ndarray) or self.weights.all():
            return np.zeros(self.vectors.shape[0], bool)
        return np.asarray(np.isnan(self.vectors).all(axis=1))

    def name(self, member: int) -> str:
        if self.names:
            return self.names[member]
        return str(member if self.positions is None else self.positions[member])


@dataclass(frozen=True)
class Reservoir:
    """A fair sample of all the batches so far: the members with the lowest random keys."""

    members: Members
    keys: Array
    n_seen: int
    n_at_renewal: int  # when the map last took its members from here
    seed: int

    @classmethod
    def of(cls, members: Members, n_items: int, seed: int) -> "Reservoir":
        """From the first batch, or a sample of it."""
        positions = np.arange(n_items) if members.positions is None else members.positions
        keys = np.random.default_rng(seed).random(len(members)) * len(members) / n_items
        return cls(replace(members, positions=positions), keys, n_items, n_items, seed)

    def add(self, batch: Members) -> "Reservoir":
        old, n_seen = self.members, self.n_seen + len(batch)
        assert old.positions is not None
        fresh = np.random.default_rng([self.seed, n_seen]).random(len(batch))
        keys = np.concatenate([self.keys, fresh])
        kept = np.sort(np.argsort(keys, kind="stable")[:MOST_SAMPLED])
        names = old.names + batch.names if old.names and batch.names else None
        members = Members(
            stacked(old.vectors, batch.vectors)[kept],
            np.concatenate([old.weights, batch.weights])[kept],
            names and [names[at] for at in kept.tolist()],
            positions=np.concatenate([old.positions, np.arange(self.n_seen, n_seen)])[kept],
            judging=old.judging,
        )
        return replace(self, members=members, keys=keys[kept], n_seen=n_seen)

    def renewed(self) -> "Reservoir":
        return replace(self, n_at_renewal=self.n_seen)


class LookAlikes:
    """Searches among the *points*: the distinct vectors of the members that have weight."""

    def __init__(self, vectors: Array | Sparse, members: Members, threads: int) -> None:
        """``vectors`` are those of the members, as their map measures them."""
        self.vectors, self.threads, self.judging = searchable(vectors), threads, members.judging
        self.counted = np.flatnonzero(members.weights)
        rows = members.vector_rows[self.counted]
        _, firsts, self.points_of = np.unique(
            number_rows(self.vectors)[rows], return_index=True, return_inverse=True
        )
        self.firsts = self.counted[firsts]  # a member at each point
        is_all = np.array_equal(rows[firsts], np.arange(vectors.shape[0]))
        self.points = self.vectors if is_all else self.vectors[rows[firsts]]
        weights = members.weights[self.counted]
        self.masses = np.bincount(self.points_of, weights / min(np.median(weights), 1))

    @cached_property
    def _indexed(self) -> tuple[NeighborIndex, Neighbors]:
        return index_rows(self.points, self.judging.n_near, self.threads, self.judging.effort)

    @property
    def neighbors(self) -> Neighbors:
        """Each point's nearest others."""
        return self._indexed[1]

    def tied(self) -> TiedRows:
        ties = tie_rows(self.neighbors.first(neighbor_count(len(self.masses))), self.masses)
        return TiedRows(ties, self.points, self.masses, self.threads)

    def nearest(self, queries: Array | Sparse | None, count: int) -> Neighbors:
        """Up to ``count`` points. Without queries it answers for the points, each itself first."""
        count = min(count, len(self.masses))
        if queries is None and count <= self.judging.n_near + 1:
            distances, rows = self.neighbors.first(count - 1)
            own = np.arange(len(rows))
            return Neighbors(np.pad(distances, ((0, 0), (1, 0))), np.column_stack([own, rows]))
        queries = self.points if queries is None else searchable(queries, like=self.points)
        return self._indexed[0].search(queries, count, self.threads)

    def members_at(self, found: Neighbors, count: int) -> Neighbors:
        """The first ``count`` members at these points. Each of equal members counts."""
        copies, by_point = np.bincount(self.points_of), np.argsort(self.points_of, kind="stable")
        reached = copies[found.rows].cumsum(axis=1).clip(max=count)
        taken = np.diff(reached, axis=1, prepend=0).ravel()
        which_copy = np.arange(taken.sum()) - np.repeat(taken.cumsum() - taken, taken)
        starts = (copies.cumsum() - copies)[found.rows].ravel().repeat(taken)
        distances = found.distances.ravel().repeat(taken).reshape(-1, count)
        return Neighbors(distances, self.counted[by_point[starts + which_copy]].reshape(-1, count))

    def others_at(self, found: Neighbors, count: int) -> Neighbors:
        """The same for a list of each member's, without that member."""
        return without_own(self.members_at(found, count + 1), np.arange(len(found.rows)))

    def remoteness(
        self, queries: Array | Sparse | None, found: Neighbors, rounding: float
    ) -> Array:
        """The mean of two mean distances: to the nearest few items, and to the nearest share."""
        near = self._near_mean(found, found.distances)
        queries = self.points if queries is None else searchable(queries, like=self.points)
        remoteness: Array = (near + self._wide_distances(queries, rounding)) / 2
        return remoteness

    def isolation(self, found: Neighbors) -> Array:
        """From 0 to 1: how much farther its nearest few are than theirs. For rows of length 1."""
        own = self._near_mean(found, found.distances)
        theirs = self._near_mean(found, self._spacings[found.rows])
        isolation: Array = (own - theirs).clip(min=0) / (own + theirs + self.judging.least_spacing)
        return isolation

    @cached_property
    def _spacings(self) -> Array:
        found = self.nearest(None, self.judging.n_near + 1)
        return self._near_mean(found, found.distances)

    def _near_mean(self, found: Neighbors, values: Array) -> Array:
        """Of a value for each point found, over the nearest few items. None is its own witness."""
        is_member = found.distances[:, :1] == 0
        passed = self.masses[found.rows].cumsum(axis=1) - is_member
        wanted = np.minimum(passed[:, -1:], self.judging.n_near).clip(min=1e-9)
        shares = np.diff(passed.clip(0, wanted), axis=1, prepend=0) / wanted
        return np.asarray((shares * values).sum(axis=1))

    @cached_property
    def _judges(self) -> Array | Sparse:
        """Points in proportion to their masses, with the middlemost first."""
        order = np.random.default_rng(0).permutation(len(self.masses))
        ends = self.masses[order].cumsum()
        count = int(np.clip(round(ends[-1]), 2, self.judging.n_judges))
        judges = self.points[
            order[np.searchsorted(ends, (np.arange(count) + 0.5) * ends[-1] / count)]
        ]
        few = judges[:: max(1, count // 32)]
        middle = np.median(squared_between(judges, few), axis=1).argmin()
        return judges[np.roll(np.arange(count), -middle)]

    def _wide_distances(self, queries: Array | Sparse, rounding: float) -> Array:
        judges = self._judges
        count = max(1, round(self.judging.wide_share * judges.shape[0]))

        def measure(block: slice) -> Array:
            squared = squared_between(queries[block], judges)
            least = np.maximum(SAME_DISTANCE**2 * squared[:, :1], rounding**2)
            squared.partition(count, axis=1)
            nearest = np.sort(squared[:, : count + 1], axis=1)
            nearest = np.sqrt(np.where(nearest > least, nearest, 0))
            others = np.where(nearest[:, :1] == 0, nearest[:, 1:], nearest[:, :-1])
            return np.asarray(others.mean(axis=1))

        blocks = blocks_of(queries.shape[0])
        return np.concatenate([np.empty(0), *ordered_map(measure, blocks, self.threads)])
