"""Documents in this process."""

from collections.abc import Callable, Iterator
from typing import Any

from pysom.cli.corpus.base import Documents, Mapped, Piece, Result
from pysom.cli.corpus.sources import classes_from_file, report_passed_over
from pysom.common.progress import progress
from pysom.common.threads import count_threads
from pysom.trees.forest.container import Forest
from pysom.trees.readers.gathering import find_classes, gather
from pysom.trees.readers.omissions import Omissions

# Large enough to predict efficiently, and small enough to bound memory.
PIECE_NODES = 400_000


class LocalDocuments(Documents):
    _piece: Piece

    def each(self, work: Callable[[Piece], Result]) -> Iterator[Result]:
        yield work(self._piece)

    def stream(self, work: Callable[[Piece], Result]) -> Iterator[Result]:
        reader, threads = self.reader, count_threads(self.arguments.jobs)
        omissions, count, nodes = Omissions(reader.skips_errors), 0, 0
        held: list[Forest] = []

        def take_held() -> Piece:
            forest = Forest.concatenate(held)
            held.clear()
            return Piece.of_new(self._shortened(forest))

        for forest in reader.batches(self.contents, omissions, threads):
            held.append(forest)
            count += len(forest)
            nodes += forest.n_nodes
            if nodes >= PIECE_NODES:
                yield work(take_held())
                nodes = 0
        omissions.conclude(count, reader.source, reader.what)
        report_passed_over(omissions)
        if held:
            yield work(take_held())

    def whole(self) -> Piece:
        return self._piece

    def fit_classifier(self, model: Any, groups: str | None) -> None:
        forest = self._piece.X
        model.fit(forest, self._piece.classes, groups=groups and forest.about(groups))

    def repeat(self, work: Callable[[int], Result], count: int, what: str) -> list[Result]:
        return [*map(work, progress(range(count), what, self.arguments.verbose))]

    def _read(self, labels: str | None, needs_classes: bool) -> Omissions:
        reader, threads = self.reader, count_threads(self.arguments.jobs)
        omissions = Omissions(reader.skips_errors)
        forest = gather(reader, self.contents, omissions, threads, self.arguments.verbose)
        classes = (
            find_classes(forest, allows_gaps=not needs_classes)
            if labels is None
            else classes_from_file(labels, forest.names, reader.reading.encoding)
        )
        self._piece = Piece.of(self._shortened(forest), classes)
        return omissions

    def _fit_map(self, som: Any) -> Mapped:
        self._piece = self._piece.trained_into(som.fit(self._piece.X))
        return Mapped(som, som, self._piece, self._piece)

    def _shortened(self, forest: Forest) -> Forest:
        return forest.collapse() if self.collapses else forest
