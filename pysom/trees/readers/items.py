"""Where a format puts what it reads, and the batches that come of it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from pysom import _core
from pysom.common.errors import DataError
from pysom.files.contents import File
from pysom.trees.forest.container import Forest
from pysom.trees.forest.metadata import About, as_objects
from pysom.trees.forest.reading import Reading
from pysom.trees.readers._builder import Builder
from pysom.trees.readers.omissions import Omissions
from pysom.trees.readers.options import Options


@dataclass
class Batch:
    forest: Forest
    stated: list[str | None]  # the class that each item states
    folders: list[str | None]  # the class that its file's folder gives


class Items:
    """A format either walks trees into ``builder`` and then names them, or adds whole Forests."""

    def __init__(self, reading: Reading, omissions: Omissions, threads: int = 1) -> None:
        self.threads = threads  # for the parts of one file
        self.builder, self.reading, self.omissions = Builder(), reading, omissions
        self.count = 0  # of all items so far, released or not
        self._names: list[str] = []
        self._forests: list[Forest] = []
        self._files: list[str] = []
        self._stated: list[str | None] = []
        self._folders: list[str | None] = []

    def name_built(self, file: File, names: Sequence[str], classes: Sequence[str | None]) -> None:
        self._names += names
        self._add_classes(file, classes)

    def add_forest(self, file: File, forest: Forest, classes: Sequence[str | None]) -> None:
        self._forests.append(forest)
        self._add_classes(file, classes)

    def _add_classes(self, file: File, classes: Sequence[str | None]) -> None:
        self._stated += classes
        self._files += [file.entry.location] * len(classes)
        self._folders += [file.entry.folder] * len(classes)
        self.count += len(classes)

    def release(self) -> Iterator[Batch]:
        """The items since the last release, if there are any."""
        if self._names:
            core = _core.Forest.from_capsule(self.builder.finish())
            self._forests.append(Forest(core, self._names, self.reading))
        if self._stated:
            forest = Forest.concatenate(self._forests)
            forest.metadata[About.FILE] = as_objects(self._files)
            yield Batch(forest, self._stated, self._folders)
        self._files = []
        self._names, self._forests, self._stated, self._folders = [], [], [], []


class AmbiguityError(DataError):
    """The files can be read in two ways."""


@dataclass(frozen=True)
class Format:
    name: str
    what: str  # what its items are called
    suffixes: frozenset[str]  # those that no other format has
    options: frozenset[str]  # those that it uses
    # Whether a file's start, as text without leading space, could be nothing else.
    looks_like: Callable[[str], bool]
    # Reads one file. It pauses now and then in a large one, so that items can be released.
    read: Callable[[File, Options, Items], Iterator[None]]
    has_one_item_a_file: bool = False  # unless records are asked for
    # Decides what only the files together can tell.
    settle: Callable[[Sequence[File], Options], Options] | None = None
    # From a file's start and extension, a pattern that ends where the file may be cut in two.
    find_break: Callable[[bytes, str, Options], bytes | None] | None = None
