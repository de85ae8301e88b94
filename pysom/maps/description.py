"""What ``describe`` returns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Cluster:
    """One cluster of a map, in words.

    Attributes
    ----------
    number : int
        As in ``clusters()``.
    name : str
        A few words made of its traits, and unlike the names of the other clusters.
    size : int
        How many training items it has.
    traits : list of str
        What sets it apart, the strongest first.
    examples : list of str
        The names of its most typical members.
    """

    number: int
    name: str
    size: int
    traits: list[str]
    examples: list[str]

    def __str__(self) -> str:
        return f"{self.number}. {self.name} ({self.size:,}): {'; '.join(self.traits[:5])}"
