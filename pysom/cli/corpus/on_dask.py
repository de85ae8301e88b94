"""Documents on a Dask cluster, under ``--scheduler``. Each partition is a piece."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from operator import call
from typing import Any

import numpy as np

from pysom.cli.corpus.base import Documents, Mapped, Piece, Result
from pysom.cli.corpus.sources import classes_from_file, report_passed_over
from pysom.cli.messages import UsageError, say
from pysom.distributed import tasks, tree_som
from pysom.distributed.classes import parsed_classes
from pysom.distributed.classifier import fit_classifier
from pysom.distributed.partitions import Partition, Partitions, load
from pysom.distributed.reading import partition, with_found_classes
from pysom.maps.member_map import Placed
from pysom.trees.forest.container import Forest
from pysom.trees.readers.omissions import Omissions

CANDIDATES = 20  # more of the most unusual items than any summary lists


@contextmanager
def connect(address: str) -> Iterator[None]:
    from distributed import Client

    try:
        client = Client(address, timeout=10)
    except OSError:
        raise OSError(f"No Dask scheduler answers at {address}.") from None
    with client:
        yield


class DaskDocuments(Documents):
    """The client holds a sample and a few pieces' results at a time, and a map's ``labels_``."""

    _parts: list[tasks.Lazy]
    _places: list[tasks.Lazy]  # a Placed for each part, or None
    _classes: dict[Any, Any]  # what each of the parts' values stands for

    def each(self, work: Callable[[Piece], Result]) -> Iterator[Result]:
        (shared,) = tasks.persist([tasks.share(work)])
        # Calling the Delayed itself would let go of the futures that its argument needs.
        return tasks.in_order(tasks.lazy(call, shared, piece) for piece in self._pieces())

    def stream(self, work: Callable[[Piece], Result]) -> Iterator[Result]:
        (shared,), partitions = tasks.persist([tasks.share(work)]), self._partitions()
        omissions, count = Omissions(partitions.skips_errors), 0
        jobs = (tasks.lazy(_apply, shared, part) for part in partitions.parts)
        for result, size, left_out in tasks.in_order(jobs):
            omissions.absorb(left_out)
            count += size
            if size:
                yield result
        partitions.conclude(omissions, count)
        report_passed_over(omissions)

    def whole(self) -> Piece:
        return _joined(*self.each(copy))

    def fit_classifier(self, model: Any, groups: str | None) -> None:
        if groups is not None:
            raise UsageError("With --scheduler, --groups serves only to cross-validate.")
        fit_classifier(model, self._parts)

    def repeat(self, work: Callable[[int], Result], count: int, what: str) -> list[Result]:
        return tasks.compute([*map(tasks.share(work), range(count))])

    def _partitions(self) -> Partitions:
        partitions = partition(self.contents, self.reader)
        return partitions.collapse() if self.collapses else partitions

    def _pieces(self) -> list[tasks.Lazy]:
        (classes,) = tasks.persist([tasks.share(self._classes)])
        pairs = zip(self._parts, self._places, strict=True)
        return [tasks.lazy(_as_piece, part, classes, placed) for part, placed in pairs]

    def _read(self, labels: str | None, needs_classes: bool) -> Omissions:
        partitions, reader = self._partitions().persist(), self.reader
        if labels is None:
            parts = load(partitions)
            parts = with_found_classes(parts, reader, allows_gaps=not needs_classes)
        else:
            y = classes_from_file(labels, partitions.names(), reader.reading.encoding)
            parts = load(partitions, y)
        self._parts, self._places, self._classes = parts, [None] * len(parts), parsed_classes(parts)
        return partitions.leftovers()

    def _fit_map(self, som: Any) -> Mapped:
        sample = tree_som.fit_sample(som, self._parts)
        shown = _as_piece(Partition(sample.forest, sample.classes), self._classes, None)
        shown, shown_som = shown.trained_into(som), copy(som)
        shared = tasks.share_model(som)
        self._places = tasks.persist([shared.place(part.forest) for part in self._parts])
        if sample.is_everything:
            return Mapped(som, som, shown, shown)
        units = tasks.compute([placed.units.astype(np.int32) for placed in self._places])
        tree_som.adopt_corpus(som, sample, np.concatenate(units))
        count = len(sample.items)
        say(self.arguments, f"The map is laid out on {count:,} of them, which pictures show.")
        lowest = [tasks.lazy(_most_unusual, piece) for piece in self._pieces()]
        (candidates,) = tasks.compute([tasks.combine(lowest, _most_unusual)])
        return Mapped(som, shown_som, shown, candidates)


def _apply(work: Callable[[Piece], Any], part: Partition) -> tuple[Any, int, Omissions]:
    size = len(part.forest)
    return work(Piece.of_new(part.forest)) if size else None, size, part.omissions


def _as_piece(part: Partition, classes: dict[Any, Any], placed: Placed | None) -> Piece:
    if part.classes is None or not classes:
        return Piece.of(part.forest, None, placed)
    own = [classes.get(typed) for typed in part.classes.tolist()]
    return Piece.of(part.forest, np.array(own, object if None in own else None), placed)


def _joined(*pieces: Piece) -> Piece:
    """Without their places."""
    classes = [piece.classes for piece in pieces if piece.classes is not None]
    forest = Forest.concatenate(piece.X for piece in pieces)
    return Piece.of(forest, np.concatenate(classes) if classes else None)


def _most_unusual(*pieces: Piece) -> Piece:
    places = [vars(piece.placed).values() for piece in pieces]
    units, clusters, scores = map(np.concatenate, zip(*places, strict=True))
    lowest = np.sort(np.argsort(scores, kind="stable")[:CANDIDATES])
    placed = Placed(units[lowest], clusters[lowest], scores[lowest])
    return Piece.of(_joined(*pieces).X[lowest], None, placed)
