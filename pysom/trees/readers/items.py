"""Where a format puts what it reads."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pysom import _core
from pysom.files.contents import File
from pysom.trees.forest.container import Forest
from pysom.trees.forest.metadata import About, as_objects
from pysom.trees.forest.reading import Reading
from pysom.trees.readers._builder import Builder
from pysom.trees.readers.omissions import Omissions

# For some items: each one's value of the reading's left-out fields, or of a key of About.
Values = Mapping[Any, Sequence[str | None]]


class Items:
    """A format either walks trees into ``builder`` and then names them, or adds whole Forests."""

    def __init__(
        self, reading: Reading, omissions: Omissions, needs_classes: bool, threads: int = 1
    ) -> None:
        self.reading, self.omissions, self.needs_classes = reading, omissions, needs_classes
        self.threads = threads  # for the parts of one file
        self.builder, self.left_out = Builder(), reading.left_out
        self.count = 0  # of all items so far, released or not
        self._names: list[str] = []
        self._values: defaultdict[str | About, list[str | None]] = defaultdict(list)
        self._forests: list[Forest] = []
        self._files: list[str] = []
        self._folders: list[str | None] = []

    def name_built(self, file: File, names: Sequence[str], values: Values) -> None:
        self._names += names
        for key, each in values.items():
            self._values[key] += each
        self._count(file, len(names))

    def add_forest(self, file: File, forest: Forest, values: Values) -> None:
        self._forests.append(_with_values(forest, values))
        self._count(file, len(forest))

    def _count(self, file: File, count: int) -> None:
        self._files += [file.entry.location] * count
        self._folders += [file.entry.folder] * count
        self.count += count

    def release(self) -> Iterator[Forest]:
        """The items since the last release, if there are any."""
        if self._names:
            built = Forest(finish(self.builder), self._names, self.reading)
            self._forests.append(_with_values(built, self._values))
        if self._files:
            forest = Forest.concatenate(self._forests)
            forest.metadata[About.FILE] = as_objects(self._files)
            forest.metadata[About.FOLDER] = as_objects(self._folders)
            yield forest
        self._names, self._forests, self._files, self._folders = [], [], [], []
        self._values.clear()


def finish(builder: Builder) -> _core.Forest:
    return _core.Forest.from_capsule(builder.finish())


def outermost(
    root: Any, is_record: Callable[[Any], bool], children: Callable[[Any], Sequence[Any]]
) -> list[Any]:
    """The records that lie in no other, in the document's order."""
    found, pending = [], [root]
    while pending:
        node = pending.pop()
        if is_record(node):
            found.append(node)
        else:
            pending += reversed(children(node))
    return found


def record_names(file: File, before: int, count: int) -> list[str]:
    name = file.entry.name
    return [f"{name}#{number}" for number in range(before + 1, before + count + 1)]


def _with_values(forest: Forest, values: Values) -> Forest:
    """Give a new Forest its classes, its names and the other fields."""
    reading = forest.reading
    for key, each in values.items():
        if key == reading.class_attribute:
            forest.metadata[About.CLASS] = as_objects(each)
        if key == reading.name_attribute:
            forest.names[:] = [own or name for own, name in zip(each, forest.names, strict=True)]
        is_used = key in (reading.class_attribute, reading.name_attribute)
        if not is_used or key in (reading.ignore or ()):
            forest.metadata[key] = as_objects(each)
    return forest


@dataclass(frozen=True)
class Format:
    name: str
    what: str  # what its items are called
    suffixes: frozenset[str]
    # Reads one file. It pauses now and then in a large one, so that items can be released.
    read: Callable[[File, Items], Iterator[None]]
    # A quicker way to do ``read`` for each of some files that are whole in memory.
    read_held: Callable[[Sequence[File], Items], Iterable[Iterator[None]]] | None = None
    # Whether a file's start, as text without leading space, has this format's signature.
    looks_like: Callable[[str], bool] = lambda start: False
    has_one_item_a_file: bool = False  # unless records are asked for
    # From a file's start and extension, a pattern that ends where the file may be cut in two.
    find_break: Callable[[bytes, str, Reading], bytes | None] | None = None
