"""The training items that are most like some items."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pysom.common.types import Array, Sparse
from pysom.maps.members import LookAlikes, Members
from pysom.maps.neighbors import Neighbors, without_own
from pysom.maps.rows import squared_between


@dataclass(frozen=True)
class Company:
    """An item at distance 0 is taken for that member. Its copies are look-alikes, but not it."""

    alike: LookAlikes
    members: Members
    vectors: Array | Sparse  # of the distinct items
    near: Neighbors  # their nearest members
    rows: Array  # each item's row in those two
    clusters: list[str | None]  # each item's; None for a row with no value
    names: Sequence[object]
    first_number: int

    def is_member(self, item: int) -> bool:
        return bool(self.near.distances[self.rows[item], 0] == 0)

    @cached_property
    def others(self) -> Array:
        """(items, a few): each one's look-alikes, the nearest first; -1 where it has none."""
        near, is_member = self.near.rows[self.rows], self.near.distances[self.rows] == 0
        # Of several equal members, it is the one of its name, or else the first.
        own = np.where(is_member[:, 0], near[:, 0], -1)
        for item, place in np.argwhere(is_member[:, 1:]).tolist():
            if self.members.name(near[item, place + 1]) == str(self.names[item]):
                own[item] = near[item, place + 1]
        if near.shape[1] == 1:
            return np.where(is_member, -1, near)
        return without_own(Neighbors(near, near), own).rows

    def distance(self, item: int) -> float:
        """To its nearest look-alike."""
        distances = self.near.distances[self.rows[item], int(self.is_member(item)) :]
        return float(distances[0]) if len(distances) else np.inf

    def whereabouts(
        self, item: int, among: Array | None = None, group: int = 0
    ) -> tuple[str | None, str | None]:
        """The names of its nearest look-alike and of its cluster.

        Given each member's group ``among``, the look-alike is of this one.
        """
        others = self.others[item]
        if among is not None:
            others = others[(among[others] == group) & (others >= 0)]
            others = others if len(others) else self._nearest_in(item, among == group)
        if not len(others) or others[0] < 0 or self.clusters[item] is None:
            return None, None
        name = self.members.name(others[0])
        return name if self.members.names else str(int(name) + self.first_number), self.clusters[
            item
        ]

    def _nearest_in(self, item: int, is_wanted: Array) -> Array:
        row = self.rows[item]
        if self.is_member(item):
            is_wanted[self.near.rows[row, 0]] = False
        if not len(wanted := np.flatnonzero(is_wanted)):
            return wanted
        vectors = self.alike.vectors[self.members.vector_rows[wanted]]
        return wanted[np.argsort(squared_between(self.vectors[[row]], vectors)[0])[:1]]
