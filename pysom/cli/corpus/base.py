"""What the commands may ask of their data, wherever those are."""

from abc import ABC, abstractmethod
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

import numpy as np

from pysom.cli.corpus.sources import report_passed_over
from pysom.cli.messages import note, say
from pysom.cli.tables import Columns, with_fields
from pysom.common.errors import DataError, plural
from pysom.common.types import Array
from pysom.files.contents import Contents
from pysom.files.options import OPTIONS
from pysom.maps.describing.cluster import Cluster
from pysom.maps.member_map import MemberMap, Placed
from pysom.trees.forest.container import Forest
from pysom.trees.forest.metadata import About
from pysom.trees.forest.reading import Reading
from pysom.trees.readers.gathering import report_absent_fields
from pysom.trees.readers.omissions import Omissions, some_of
from pysom.trees.readers.pipeline import Reader

Result = TypeVar("Result")


@dataclass(frozen=True)
class Piece:
    """Items that one process holds: all of a corpus, or a part of it."""

    X: Any  # a Forest or a Table
    names: list[str]
    fields: Mapping[str, Any]  # the user's columns that the model does not see
    classes: Array | None = None
    placed: Placed | None = None  # once a map has been fitted to the corpus

    @classmethod
    def of(
        cls, forest: Forest, classes: Array | None = None, placed: Placed | None = None
    ) -> "Piece":
        return cls(forest, forest.names, forest.fields, classes, placed)

    @classmethod
    def of_new(cls, forest: Forest) -> "Piece":
        """For a saved model. A piece has classes, as typed, if the model names their place."""
        return cls.of(forest, forest.about(About.CLASS) if forest.reading.class_attribute else None)

    def table(self, columns: Columns) -> Columns:
        """A row for each item: its name, a command's columns, and the user's own."""
        return with_fields({"name": self.names, **columns}, self.fields)

    def placement(self, placed: Placed, clusters: list[Cluster]) -> Columns:
        """Blank for a row with no value, as is the name of a cluster that ``clusters`` lacks."""
        scores = placed.scores.astype(np.float64).round(4) + 0
        numbers = {"unit": placed.units, "cluster": placed.clusters, "score": scores}
        columns: Columns = {
            name: np.ma.masked_array(values, placed.clusters < 0).tolist()
            for name, values in numbers.items()
        }
        if self.classes is not None:
            columns["class"] = self.classes.tolist()
        names = {cluster.number: cluster.name for cluster in clusters}
        columns["cluster_name"] = [names.get(number, "") for number in placed.clusters.tolist()]
        return columns

    def trained_into(self, som: MemberMap) -> "Piece":
        """With the places that the fit gave these items."""
        return replace(self, placed=Placed(som.labels_, som.clusters(), som.score_samples()))


@dataclass(frozen=True)
class Mapped:
    """A map of a corpus, and the items that this process holds. Both pieces have their places."""

    som: MemberMap
    shown_som: MemberMap  # the same map, with ``shown`` as its training items
    shown: Piece  # for pictures: all items, or on a cluster a sample
    candidates: Piece  # the most unusual items are among them


class Corpus(ABC):
    @abstractmethod
    def each(self, work: Callable[[Piece], Result]) -> Iterator[Result]:
        """The result for each piece, in the items' order."""

    @abstractmethod
    def fit_map(self, **options: Any) -> Mapped:
        """Fit the map that suits the data. From then on, every piece has its places."""


class Documents(Corpus):
    """They are either read and kept, or streamed."""

    def __init__(
        self, contents: Contents, reader: Reader, arguments: Namespace, trained: Reading | None
    ) -> None:
        self.contents, self.reader, self.arguments = contents, reader, arguments
        self.is_for_training = trained is None
        self.collapses = arguments.collapse if trained is None else trained.collapsed

    def read(self, labels: str | None, needs_classes: bool) -> Self:
        """``labels`` is a file of classes, which then replace any that the documents have."""
        omissions = self._read(labels, needs_classes)
        if self.is_for_training and self.reader.reading.ignore:
            report_absent_fields(Forest.concatenate(self.each(_holders_of_fields)))
        trees, nodes, classes, columns = zip(*self.each(_survey), strict=True)
        n_trees, n_nodes = sum(trees), sum(nodes)
        self.class_sizes: Counter[Any] = sum(classes, Counter())
        n_classes, reader = len(self.class_sizes.keys() - {None}), self.reader
        attribute = reader.reading.class_attribute
        if labels is None and not n_classes and (needs_classes or attribute):
            raise _no_classes(reader.source, attribute)
        if labels is not None and (unclassed := self.class_sizes[None]):
            note(f"The label file gives no class to {unclassed:,} of the {n_trees:,} items.")
        sizes = f"{plural(n_trees, 'tree')} ({plural(n_nodes, 'node')})"
        kinds = f" in {plural(n_classes, 'class', 'classes')}" if n_classes else ""
        how = f"the words in {some_of(list(columns[0]))}" if columns[0] else reader.format.name
        say(self.arguments, f"Read {sizes}{kinds}, as {how.removesuffix('.')}.")
        report_passed_over(omissions)
        can_split = reader.format.name in OPTIONS["record"].formats and not reader.reading.record
        if n_trees == 1 and self.is_for_training and can_split:
            what = "line" if reader.format.name == "text" else "NAME"
            note(f"The whole file is one item. To make items of its parts, use --record {what}.")
        return self

    def fit_map(self, **options: Any) -> Mapped:
        from pysom.trees.mapping.estimator import TreeSOM

        return self._fit_map(TreeSOM(vectors=self.arguments.vectors, **options))

    @abstractmethod
    def stream(self, work: Callable[[Piece], Result]) -> Iterator[Result]:
        """As ``each``, but the pieces are read one after another, and none is kept."""

    @abstractmethod
    def whole(self) -> Piece:
        """All items, in this process."""

    @abstractmethod
    def fit_classifier(self, model: Any, groups: str | None) -> None:
        """``groups`` names the column, attribute or key whose items are held out together."""

    @abstractmethod
    def repeat(self, work: Callable[[int], Result], count: int, what: str) -> list[Result]:
        """The work for each number below ``count``, done where the documents are."""

    @abstractmethod
    def _read(self, labels: str | None, needs_classes: bool) -> Omissions: ...

    @abstractmethod
    def _fit_map(self, som: Any) -> Mapped: ...


def _survey(piece: Piece) -> tuple[int, int, Counter[Any], tuple[str, ...]]:
    classes = Counter([] if piece.classes is None else piece.classes.tolist())
    return len(piece.X), piece.X.n_nodes, classes, piece.X.reading.column_names


def _holders_of_fields(piece: Piece) -> Forest:
    """For each field that is to be ignored, an item that has it, if any does."""
    names = piece.X.reading.ignore
    holders: Forest = piece.X[[int(piece.X.about(name).astype(bool).argmax()) for name in names]]
    return holders


def _no_classes(title: object, class_attribute: str | None) -> DataError:
    cause = (
        f"no item has the class attribute {class_attribute!r}"
        if class_attribute
        else "it has no classes; put each in a sub-folder, or use --labels or --class-attribute"
    )
    return DataError(title, None, cause)
