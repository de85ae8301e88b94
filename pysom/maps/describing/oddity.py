"""What ``explain`` and ``changes`` return."""

from dataclasses import dataclass, field

from pysom.common.classes import is_number

MOST_SAID = 5


@dataclass(frozen=True)
class Change:
    """One way in which an item departs from all the training items of its kind.

    Attributes
    ----------
    change : str
        "missing", "new", "type", "more", "fewer" or "unknown kind"; in a table also "high" or
        "low".
    path : str
        Such as ``/book/@lang``, ``issue.labels[].name`` or a column's name.
    reason : str
        The same as a clause for people to read, with what was expected.
    is_of_table : bool
        Whether it is a change to a whole column, and so holds for every row.
    """

    change: str
    path: str
    reason: str
    is_of_table: bool = field(default=False, repr=False)


@dataclass(frozen=True)
class Oddity:
    """What is unusual about one item. ``str`` gives it in plain sentences.

    Attributes
    ----------
    nearest : str or None
        The name of the most similar other training item of its kind, or None if none resembles it.
    cluster : str or None
        The name of its cluster, or None if it resembles none.
    rare : list of str
        The paths or words that it has, and few items of its kind have.
    is_unique : bool
        Whether no other training item has any of ``rare``.
    missing : list of str
        The paths that it lacks, and all other items of its kind have.
    differences : list of str
        The values, types and counts in which it differs from items like it, each as a clause.
    changes : list of Change
        Those of its departures that are sure enough for an alarm, as ``pysom check`` lists them.
    """

    nearest: str | None
    cluster: str | None
    rare: list[str] = field(default_factory=list)
    is_unique: bool = False
    missing: list[str] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    noun: str = field(default="document", repr=False)

    def __str__(self) -> str:
        sentences = [f"{'; '.join(_first(self.differences))}."] if self.differences else []
        if self.rare:
            few = f"few other {self.noun}s" if self.cluster is None else "few of its kind"
            who = f"no other {self.noun} has" if self.is_unique else f"{few} have"
            sentences.append(f"It has {_listed(self.rare)}, which {who}.")
        if self.missing:
            sentences.append(
                f"It lacks {_listed(self.missing)}, which all others of its kind have."
            )
        if self.nearest is None:
            return " ".join([*sentences, "Nothing else resembles it."])
        sentences = sentences or ["It has nothing rare, and lacks nothing usual."]
        nearest = f"{self.noun} {self.nearest}" if is_number(self.nearest) else self.nearest
        return " ".join([*sentences, f"It is most like {nearest}."])


def _first(texts: list[str]) -> list[str]:
    if len(texts) <= MOST_SAID:
        return texts
    return [*texts[: MOST_SAID - 1], f"{len(texts) - MOST_SAID + 1:,} more"]


def _listed(texts: list[str]) -> str:
    *first, last = _first(texts)
    return f"{', '.join(first)} and {last}" if first else last
