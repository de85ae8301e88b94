"""How much a fact sets a group apart. Documents, tables and graphs differ only in their facts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from pysom.common.types import Array
from pysom.maps.describing.limits import TraitLimits


@dataclass(frozen=True)
class Trait:
    fact: str
    words: str  # for a name
    share: float  # of the group's members that have it
    others: float  # the same of all other items
    strength: float
    subjects: frozenset[str]  # the columns, tags or words that it speaks of
    holders: Callable[[], Array]  # for each member, whether it has it
    detail: str = ""

    def __str__(self) -> str:
        shares = f"{percent(self.share)} against {percent(self.others)}"
        return (
            f"{self.fact} ({self.detail}: {shares})" if self.detail else f"{self.fact} ({shares})"
        )


class Facts(Protocol):
    def traits(self, items: Array, limits: TraitLimits) -> Iterator[Trait]:
        """The strongest few of the group with these members, in any order."""


def percent(share: float) -> str:
    """100% is all, and 0% is none."""
    if 0 < share < 0.005:
        return "under 1%"
    return f"{min(share, 0.99) if share < 1 else share:.0%}"


def contrast(
    inside: Array, size: int, total: Array, n_items: int, limits: TraitLimits
) -> tuple[Array, Array, Array]:
    """The shares in the group and in the rest, and strengths, from the counts of some facts.

    A strength is the group's lead, times the part of its share that is lead. It is 1 for a fact
    of all of the group and nothing else, and prefers the rare word of a topic to "said".
    """
    rest = max(n_items - size, 1)
    shares, others = inside / size, (total - inside) / rest
    leads, usual = (shares - others).clip(min=0), total / n_items
    errors = np.sqrt(usual * (1 - usual) * (1 / size + 1 / rest))
    is_sure = (leads >= limits.least_surprise * errors) | (leads == 1)
    return shares, others, is_sure * leads**2 / shares.clip(min=1e-300)


def strongest(strengths: Array, most: int, limits: TraitLimits) -> list[int]:
    places = np.flatnonzero(strengths > limits.least_strength)
    return [int(at) for at in places[np.argsort(-strengths[places], kind="stable")[:most]]]
