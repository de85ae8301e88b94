"""Trees that are read on the workers, and stay there."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from dask.delayed import Delayed
from distributed import Future

from pysom.common.options import NONE, one_of, whole
from pysom.common.types import Array
from pysom.distributed import tasks
from pysom.distributed.tasks import Lazy
from pysom.files import sources, streams
from pysom.files.sources import Entry, Source
from pysom.trees.forest.container import Forest
from pysom.trees.forest.conversion import as_forest
from pysom.trees.forest.reading import Reading
from pysom.trees.readers.batches import Leftovers, find_classes
from pysom.trees.readers.brackets import TreeReader
from pysom.trees.readers.xml import XmlReader

FILES_PER_PARTITION, FEWEST_PARTITIONS = 5000, 8


@dataclass(frozen=True)
class Part:
    """One partition, on a worker."""

    forest: Forest
    classes: Array | None = None  # None stands for a missing class
    may_be_numbers: bool = False  # whether the classes were read as text that may mean integers
    leftovers: Leftovers = field(default_factory=lambda: Leftovers(False))

    def __sizeof__(self) -> int:
        """Dask spills to disk by this."""
        return sys.getsizeof(self.forest) + 64 * len(self.forest)


@dataclass(frozen=True)
class Partitions:
    """A lazy sequence of Forests, with any classes that their files give.

    Its length is the number of partitions, which a slice selects among.
    """

    parts: Sequence[Lazy]

    def __len__(self) -> int:
        return len(self.parts)

    def __getitem__(self, key: int | slice) -> "Partitions":
        return Partitions(self.parts[key] if isinstance(key, slice) else [self.parts[key]])

    def __repr__(self) -> str:
        return f"<Partitions: {len(self)}>"

    def collapse(self) -> "Partitions":
        """Lazily apply :meth:`Forest.collapse <pysom.Forest.collapse>`."""
        return Partitions([tasks.lazy(_collapse, part) for part in self.parts])

    def persist(self) -> "Partitions":
        """Read now and keep the trees on the workers, for use in several calls."""
        return Partitions(tasks.persist(self.parts))

    def names(self) -> list[str]:
        """Every item's name, in order."""
        lists = tasks.compute([part.forest.names for part in self.parts])
        return [name for names in lists for name in names]

    def leftovers(self) -> Leftovers:
        """What the readers left out: its ``passed_over`` and ``skipped`` are as a Forest's."""
        total = Leftovers(skips_errors=True)
        for leftovers in tasks.compute([part.leftovers for part in self.parts]):
            total.absorb(leftovers)
        return total


def _collapse(part: Part) -> Part:
    return replace(part, forest=part.forest.collapse())


def _as_part(trees: Any) -> Part:
    return Part(trees if isinstance(trees, Forest) else as_forest(trees, Reading()))


def as_partitions(data: Any) -> Partitions:
    if isinstance(data, Partitions):
        return data
    if not isinstance(data, list | tuple) or not data or isinstance(data[0], str):
        raise TypeError(
            "Expected what pysom.distributed.read_xml or read_trees returns, or a list of Forests; "
            f"got {type(data).__name__}."
        )
    lazies = [part if isinstance(part, Delayed | Future) else tasks.share(part) for part in data]
    return Partitions([tasks.lazy(_as_part, part) for part in lazies])


def _read(job: tuple[XmlReader | TreeReader, list[Entry], bool, bool]) -> Part:
    reader, entries, skips_errors, is_sole_archive = job
    leftovers = Leftovers(skips_errors)
    batches = list(reader.batches(entries, leftovers, 1))
    from_folders = getattr(reader, "class_attribute", None) is None
    classes, are_stated = find_classes(batches, from_folders, is_sole_archive)
    forest = Forest.concatenate(batch.forest for batch in batches)
    return Part(forest, np.array(classes, dtype=object), are_stated, leftovers)


def partition(
    entries: list[Entry],
    reader: XmlReader | TreeReader,
    on_error: str,
    files_per_partition: int | None = None,
) -> Partitions:
    one_of("raise", "skip").check("on_error", on_error)
    (NONE | whole(1)).check("files_per_partition", files_per_partition)
    are_collections = isinstance(reader, TreeReader) or reader.record is not None
    usual = len(entries) // 1000 if are_collections else len(entries) // FEWEST_PARTITIONS
    size = files_per_partition or min(max(usual, 1), FILES_PER_PARTITION)
    groups: list[list[Entry]] = [[]]
    for entry in entries:
        last = groups[-1]
        if last and (len(last) >= size or sources.is_archive(entry.location)):
            groups.append(last := [])
        # A worker's current folder need not be the client's.
        is_url = streams.is_url(entry.location)
        last.append(entry if is_url else entry._replace(location=os.path.abspath(entry.location)))
    options = on_error == "skip", sources.is_sole_archive(entries)
    return Partitions(
        [tasks.lazy(_read, tasks.share((reader, group, *options))) for group in groups]
    )


def read_xml(
    source: Source,
    *,
    text: bool = False,
    attributes: bool = False,
    record: str | Sequence[str] | None = None,
    class_attribute: str | None = None,
    on_error: str = "raise",
    files_per_partition: int | None = None,
) -> Partitions:
    """Like :func:`pysom.read_xml`, but lazy. ``source`` may be any fsspec URL.

    Only the list of files is made here. A file or archive is never split between partitions.
    """
    reader = XmlReader.with_options(text, attributes, record, class_attribute)
    return partition(sources.list_files(source), reader, on_error, files_per_partition)


def read_trees(
    source: Source,
    *,
    tree: str | int | None = None,
    encoding: str = "utf-8",
    on_error: str = "raise",
    files_per_partition: int | None = None,
) -> Partitions:
    """Like :func:`pysom.read_trees`, but lazy. ``source`` may be any fsspec URL."""
    reader = TreeReader(tree, encoding)
    return partition(sources.list_files(source), reader, on_error, files_per_partition)
