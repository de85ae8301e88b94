"""Trees that stay on the workers."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from dask.delayed import Delayed
from distributed import Future

from pysom.common.errors import plural
from pysom.common.types import Array
from pysom.distributed import tasks
from pysom.distributed.tasks import Lazy
from pysom.trees.forest.container import Forest
from pysom.trees.forest.conversion import as_forest
from pysom.trees.forest.metadata import About, ItemNames
from pysom.trees.forest.reading import Reading
from pysom.trees.readers.omissions import Omissions
from pysom.trees.readers.pipeline import Reader


@dataclass(frozen=True)
class Partition:
    """One partition, on a worker."""

    forest: Forest
    classes: Array | None = None  # None stands for a missing class
    may_be_numbers: bool = False  # whether the classes were read as text that may mean integers
    omissions: Omissions = field(default_factory=lambda: Omissions(False))

    def __sizeof__(self) -> int:
        """Dask spills to disk by this."""
        return sys.getsizeof(self.forest) + 64 * len(self.forest)


@dataclass(frozen=True)
class Partitions:
    """A lazy sequence of Forests, with any classes that their files give.

    Its length is the number of partitions, which a slice selects among.
    """

    parts: Sequence[Lazy]
    reader: Reader | None = None  # None for Forests that were given

    @property
    def skips_errors(self) -> bool:
        return self.reader is not None and self.reader.skips_errors

    def conclude(self, omissions: Omissions, n_items: int) -> None:
        """Warn of what was left out, as a local reading does."""
        names = (self.reader.source, self.reader.what) if self.reader else ("the list", "trees")
        omissions.conclude(n_items, *names)

    def __len__(self) -> int:
        return len(self.parts)

    def __getitem__(self, key: int | slice) -> "Partitions":
        return replace(self, parts=self.parts[key] if isinstance(key, slice) else [self.parts[key]])

    def __repr__(self) -> str:
        return f"<Partitions: {len(self)}>"

    def collapse(self) -> "Partitions":
        """Lazily apply :meth:`Forest.collapse <pysom.Forest.collapse>`."""
        return replace(self, parts=[tasks.lazy(_collapse, part) for part in self.parts])

    def persist(self) -> "Partitions":
        """Read now and keep the trees on the workers, for use in several calls."""
        return replace(self, parts=tasks.persist(self.parts))

    def names(self) -> list[str]:
        """Every item's name, in order."""
        lists = tasks.compute([part.forest.names for part in self.parts])
        files = [np.full(len(own), None) if own.files is None else own.files for own in lists]
        names = (name for own in lists for name in own)
        return ItemNames(names, {About.FILE: np.concatenate([[], *files])})

    def leftovers(self) -> Omissions:
        """What the readers left out: its ``passed_over`` and ``skipped`` are as a Forest's."""
        total = Omissions(self.skips_errors)
        for omissions in tasks.compute([part.omissions for part in self.parts]):
            total.absorb(omissions)
        return total


def _collapse(part: Partition) -> Partition:
    return replace(part, forest=part.forest.collapse())


def _as_part(trees: Any) -> Partition:
    return Partition(trees if isinstance(trees, Forest) else as_forest(trees, Reading()))


def as_partitions(data: Any) -> Partitions:
    if isinstance(data, Partitions):
        return data
    if not isinstance(data, list | tuple) or not data or isinstance(data[0], str):
        raise TypeError(
            "Expected what pysom.distributed.read returns, or a list of Forests; "
            f"got {type(data).__name__}."
        )
    lazies = [part if isinstance(part, Delayed | Future) else tasks.share(part) for part in data]
    return Partitions([tasks.lazy(_as_part, part) for part in lazies])


def load(partitions: Partitions, y: Any = None) -> list[Lazy]:
    """Read and keep the partitions that hold trees, with ``y`` as their classes."""
    partitions = partitions.persist()
    parts = partitions.parts
    sizes = tasks.compute([tasks.lazy(len, part.forest) for part in parts])
    partitions.conclude(partitions.leftovers(), sum(sizes))
    if y is not None:
        is_split = isinstance(y, list | tuple) and all(
            isinstance(own, Delayed) or np.ndim(own) for own in y
        )
        pieces = y if is_split else np.split(np.asarray(y), np.cumsum(sizes)[:-1])
        if len(pieces) != len(parts) or (not is_split and len(y) != sum(sizes)):
            raise ValueError(
                f"y must have a class for each of the {sum(sizes):,} trees, or an array for "
                f"each of the {len(parts)} partitions; its length is {len(y):,}."
            )
        shared = [own if isinstance(own, Delayed) else tasks.share(own) for own in pieces]
        parts = tasks.persist(
            [tasks.lazy(_with_classes, *pair) for pair in zip(parts, shared, strict=True)]
        )
    return [part for part, size in zip(parts, sizes, strict=True) if size]


def _with_classes(part: Partition, classes: Any) -> Partition:
    if np.shape(classes) != (len(part.forest),):
        raise ValueError(
            f"A partition of {plural(len(part.forest), 'tree')} got classes of shape "
            f"{np.shape(classes)}."
        )
    return replace(part, classes=np.asarray(classes), may_be_numbers=False)
