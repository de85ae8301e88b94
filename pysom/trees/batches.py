"""What the readers yield piece by piece, and how the pieces become (X, y)."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from pysom.common.errors import DataError, plural, warn_of_data
from pysom.common.progress import progress
from pysom.common.types import Array
from pysom.trees.forest import Forest
from pysom.trees.sources import Entry, common_folder, is_archive


@dataclass
class Leftovers:
    """Whatever a reader leaves out is recorded here."""

    skips_errors: bool
    passed_over: list[str] = field(default_factory=list)
    skipped: list[DataError] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def fail(self, error: DataError) -> None:
        if not self.skips_errors:
            raise error
        self.skipped.append(error)

    def absorb(self, other: "Leftovers") -> None:
        self.passed_over += other.passed_over
        self.skipped += other.skipped
        self.notes += other.notes

    def warn(self) -> None:
        for note in dict.fromkeys(self.notes):
            warn_of_data(note)
        if self.skipped:
            listing = "".join(f"\n  {error}" for error in self.skipped)
            warn_of_data(f"Skipped {plural(len(self.skipped), 'bad input')}:{listing}")


@dataclass
class Batch:
    forest: Forest
    classes: Sequence[str | None]  # as stated with each item
    files: list[str]  # the name of each item's file


def gather(
    batches: Iterable[Batch],
    entries: list[Entry],
    leftovers: Leftovers,
    *,
    source: object,
    what: str,
    classes: bool | None,
    from_folders: bool,
    verbose: int,
) -> tuple[Forest, Array | None]:
    """Join the batches. With ``classes=None``, classes that only some items have are ignored."""
    parts = list(progress(batches, "Reading", verbose, lambda batch: len(batch.forest)))
    forest = Forest.concatenate(part.forest for part in parts)
    leftovers.warn()
    require_items(len(forest), source, what, leftovers)
    forest.passed_over, forest.skipped = leftovers.passed_over, leftovers.skipped
    if classes is False:
        return forest, None
    stated = [name for part in parts for name in part.classes]
    if any(name is not None for name in stated) or not from_folders:
        found, convert, cause = stated, parse_classes, "it has no class, but others have"
    else:
        found = folder_classes([name for part in parts for name in part.files], entries)
        convert, cause = np.array, "it is in no class's sub-folder, but others are"
    known = [name for name in found if name is not None]
    if classes and 0 < len(known) < len(found):
        remedy = "; give it a class or, in Python, read with classes=False"
        raise DataError(forest.names[found.index(None)], None, cause + remedy)
    return forest, convert(known) if len(known) == len(found) else None


def require_items(count: int, source: object, what: str, leftovers: Leftovers) -> None:
    if not count:
        strays = leftovers.passed_over
        hint = f"; passed over {plural(len(strays), 'file')}, such as {strays[0]}" if strays else ""
        raise DataError(source, None, f"found no {what}{hint}")


def folder_classes(names: list[str], entries: list[Entry]) -> list[str | None]:
    """The first folder in each name. Folders that wrap the whole of one archive do not count."""
    start = 0
    if names and is_archive(archive := names[0].partition("/")[0]):
        shared = common_folder(names)
        if shared and any(entry.name == archive for entry in entries):
            start = len(shared)
    parts = (name[start:].partition("/") for name in names)
    return [folder if slash else None for folder, slash, _ in parts]


def parse_classes(names: Sequence[str]) -> Array:
    """Integers if every class is plainly one, so that +1, 1 and 1.0 are one class; else text."""
    distinct = set(names)
    if all(re.fullmatch(r"[+-]?(0|[1-9][0-9]{0,17})(\.0)?", name) for name in distinct):
        values = {name: int(name.removesuffix(".0")) for name in distinct}
        return np.array([values[name] for name in names])
    return np.array(names)
