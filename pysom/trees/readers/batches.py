"""What the readers yield piece by piece, and how the pieces become (X, y)."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from pysom.common.classes import parse_classes
from pysom.common.errors import DataError, plural, warn_of_data
from pysom.common.progress import progress
from pysom.common.types import Array
from pysom.files.sources import Entry, common_folder, is_archive, is_sole_archive
from pysom.trees.forest.container import Forest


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

    def messages(self) -> list[str]:
        listing = "".join(f"\n  {error}" for error in self.skipped)
        skipped = [f"Skipped {plural(len(self.skipped), 'bad input')}:{listing}"] if listing else []
        return [*dict.fromkeys(self.notes), *skipped]

    def warn(self) -> None:
        for message in self.messages():
            warn_of_data(message)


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
    found, are_stated = find_classes(parts, from_folders, is_sole_archive(entries))
    known = [name for name in found if name is not None]
    if classes and 0 < len(known) < len(found):
        cause = (
            "has no class, but others have"
            if are_stated
            else "is in no class's sub-folder, but others are"
        )
        remedy = "give it a class or, in Python, read with classes=False"
        raise DataError(forest.names[found.index(None)], None, f"it {cause}; {remedy}")
    if len(known) < len(found):
        return forest, None
    return forest, parse_classes(known) if are_stated else np.array(known)


def require_items(count: int, source: object, what: str, leftovers: Leftovers) -> None:
    if not count:
        strays = leftovers.passed_over
        hint = f"; passed over {plural(len(strays), 'file')}, such as {strays[0]}" if strays else ""
        raise DataError(source, None, f"found no {what}{hint}")


def find_classes(
    batches: list[Batch], from_folders: bool, in_sole_archive: bool
) -> tuple[list[str | None], bool]:
    """Each item's class, and whether the items state them rather than their folders."""
    stated = [name for batch in batches for name in batch.classes]
    if any(name is not None for name in stated) or not from_folders:
        return stated, True
    names = [name for batch in batches for name in batch.files]
    # Folders that wrap the whole of an archive are not classes.
    start = len(common_folder(names)) if in_sole_archive else 0
    folders = [name[start:].rpartition("/")[0] for name in names]
    classes = {folder: _folder_class(folder) for folder in set(folders)}
    return [classes[folder] for folder in folders], False


def _folder_class(path: str) -> str | None:
    """The first folder. In one of several archives, the first inside it, or else its name."""
    folders = path.split("/") if path else []
    if folders and is_archive(folders[0]):
        stem = re.sub(r"(?i)(\.tar)?\.\w+$", "", folders[0])
        return next((folder for folder in folders[1:3] if folder != stem), stem)
    return folders[0] if folders else None
