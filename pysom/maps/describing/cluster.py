"""What ``describe`` returns."""

from dataclasses import dataclass

WEAK_STABILITY = 0.5


@dataclass(frozen=True)
class Cluster:
    """One cluster of a map, or another group of its items, in words.

    Attributes
    ----------
    number : int
        As in ``clusters()``. Groups that were given are numbered in their sorted order.
    name : str
        A few words that hold for most members, and unlike the names of the other clusters.
        A group that was given keeps its own name.
    size : int
        How many training items it has.
    traits : list of str
        What sets it apart, the strongest first, each with the shares of its members and of the
        other items that have it.
    examples : list of str
        The names of its most typical members.
    stability : float or None
        From 0 to 1: how much of it stays together when the search for clusters is repeated.
        None for a group that was given.
    """

    number: int
    name: str
    size: int
    traits: list[str]
    examples: list[str]
    stability: float | None = None

    @property
    def is_weak(self) -> bool:
        """Whether less than half of it stays together, so that its borders mean little."""
        return self.stability is not None and self.stability < WEAK_STABILITY

    def __str__(self) -> str:
        size = f"{self.size:,}, weak" if self.is_weak else f"{self.size:,}"
        return f"{self.number}. {self.name} ({size}): {'; '.join(self.traits[:5])}"
