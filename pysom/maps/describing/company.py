"""The training items that are most like some items."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pysom.common.types import Array, Sparse
from pysom.maps.describing.oddity import Oddity
from pysom.maps.members import LookAlikes, Members
from pysom.maps.neighbors import Neighbors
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

    def others(self, item: int) -> Array:
        """Its look-alikes, the nearest first."""
        near: Array = self.near.rows[self.rows[item]]
        if not self.is_member(item):
            return near[: max(len(near) - 1, 1)]
        # Of several equal members, it is the one of its name, or else the first.
        is_own = [self.members.name(member) == str(self.names[item]) for member in near.tolist()]
        return np.delete(near, np.argmax(is_own))

    def distance(self, item: int) -> float:
        """To its nearest look-alike."""
        distances = self.near.distances[self.rows[item], int(self.is_member(item)) :]
        return float(distances[0]) if len(distances) else np.inf

    def oddity(self, item: int, among: Array | None = None, group: int = 0) -> Oddity:
        """With no reasons yet. Given each member's group ``among``, the nearest is in this one."""
        others = self.others(item)
        if among is not None:
            others = others[among[others] == group]
            others = others if len(others) else self._nearest_in(item, among == group)
        if not len(others) or self.clusters[item] is None:
            return Oddity(None, None, [], False, [])
        name = self.members.name(others[0])
        name = name if self.members.names else str(int(name) + self.first_number)
        return Oddity(name, self.clusters[item], [], False, [])

    def _nearest_in(self, item: int, is_wanted: Array) -> Array:
        row = self.rows[item]
        if self.is_member(item):
            is_wanted[self.near.rows[row, 0]] = False
        wanted = np.flatnonzero(is_wanted)
        vectors = self.alike.vectors[self.members.vector_rows[wanted]]
        return (
            wanted[np.argsort(squared_between(self.vectors[[row]], vectors)[0])[:1]]
            if len(wanted)
            else wanted
        )
