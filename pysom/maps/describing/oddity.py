"""What ``explain`` returns."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Oddity:
    """What is unusual about one item. ``str`` gives it in plain sentences.

    Attributes
    ----------
    nearest : str or None
        The name of the most similar other training item, or None if none resembles it.
    cluster : str or None
        The name of the cluster that it is compared with, or None if it resembles none.
    rare : list of str
        What it has that few items like it have.
    is_unique : bool
        Whether no other training item has any of ``rare``.
    missing : list of str
        What it lacks that nearly all items like it have.
    differences : list of str
        The values in which it differs from items like it, each as a clause.
    """

    nearest: str | None
    cluster: str | None
    rare: list[str]
    is_unique: bool
    missing: list[str]
    differences: list[str] = field(default_factory=list)
    noun: str = field(default="document", repr=False)

    def __str__(self) -> str:
        sentences = [f"{'; '.join(self.differences)}."] if self.differences else []
        if self.rare:
            few = f"few other {self.noun}s" if self.cluster is None else f"few {self.noun}s like it"
            who = f"no other {self.noun} has" if self.is_unique else f"{few} have"
            sentences.append(f"It has {_listed(self.rare)}, which {who}.")
        if self.missing:
            sentences.append(
                f"It lacks {_listed(self.missing)}, which most {self.noun}s like it have."
            )
        if not sentences:
            sentences.append("It has nothing rare, and lacks nothing usual.")
        if self.nearest is None:
            return " ".join([*sentences, "Nothing else resembles it."])
        return " ".join([*sentences, f"It is most like {self.nearest}."])


def _listed(texts: list[str]) -> str:
    return f"{', '.join(texts[:-1])} and {texts[-1]}" if len(texts) > 1 else texts[0]
