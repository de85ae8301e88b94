"""The training documents that are most like a given one, and how unusual that makes it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from pysom.common.threads import ordered_map, serial_blas
from pysom.common.types import Array
from pysom.trees.mapping.geometry import blocks_of
from pysom.trees.mapping.projection import Projection


class Effort(NamedTuple):
    """Past ``most_compared`` distinct documents, only those on the nearest units are compared."""

    most_compared: int
    searched_units: int


# A score is a mean, which a missed neighbour hardly moves.
FOR_LOOK_ALIKES, FOR_SCORES = Effort(10_000, 12), Effort(4000, 4)
RUN = 256  # on a crowded unit, a query is compared with three runs of this many documents
BLOCK_PRODUCTS = 2**20
FEWEST_JUDGES, MOST_JUDGES = 3, 20  # of a score; between these, the root of the collection's size
SAME_DISTANCE = 1e-3  # rounding can part a document from itself by this much

Found = tuple[Array, Array]  # similarities and documents, each (queries, count)


@dataclass(frozen=True)
class Documents:
    """The training documents. Equal ones share a row of ``points``, ``masses`` and ``units``."""

    points: Array
    masses: Array  # the summed weights, scaled so that an ordinary document has 1
    units: Array
    rows: Array  # of each document
    names: list[str]
    positions: Array | None = None  # in a larger corpus, if the documents are a sample of it

    @serial_blas()
    def nearest_rows(
        self, queries: Array, codebook: Array, count: int, effort: Effort, threads: int
    ) -> Array:
        """(queries, up to ``count``), in no order."""
        count = min(count, len(self.points))
        best = np.full((len(queries), count), -np.inf, np.float32)
        found = np.zeros(best.shape, np.intp)

        def compare(task: tuple[Array, Array]) -> tuple[Array, Found]:
            asking, rows = task
            points = self.points if len(rows) == len(self.points) else self.points[rows]
            products = queries[asking] @ points.T
            return asking, _largest(products, np.broadcast_to(rows, products.shape), count)

        if len(self.points) > effort.most_compared:
            tasks = self._tasks(queries, codebook, effort.searched_units)
            for asking, (products, rows) in ordered_map(compare, tasks, threads):
                both = np.hstack([best[asking], products]), np.hstack([found[asking], rows])
                best[asking], found[asking] = _largest(*both, count)
        short, everything = np.flatnonzero(np.isinf(best).any(axis=1)), np.arange(len(self.points))
        step = max(1, BLOCK_PRODUCTS // len(everything))
        whole = ((short[at : at + step], everything) for at in range(0, len(short), step))
        for asking, (_, rows) in ordered_map(compare, whole, threads):
            found[asking] = rows
        return found

    def _tasks(
        self, queries: Array, codebook: Array, n_units: int
    ) -> Iterator[tuple[Array, Array]]:
        """Queries, and the rows to compare them with. No pair comes twice."""
        used = np.unique(self.units)
        prototypes, count = codebook[used], min(n_units, len(used))
        halves = np.square(prototypes).sum(axis=1) / 2
        searched = np.empty((len(queries), count), np.intp)
        for block in blocks_of(len(queries)):
            remoteness = halves - queries[block] @ prototypes.T
            searched[block] = used[np.argpartition(remoteness, count - 1)[:, :count]]
        members = dict(_grouped(self.units))
        for unit, places in _grouped(searched.ravel()):
            asking, rows = places // count, members[unit]
            if len(rows) <= 3 * RUN:
                yield from ((asking[block], rows) for block in blocks_of(len(asking)))
                continue
            points = self.points[rows]
            axis = _main_axis(points[:: len(rows) // RUN])
            positions = points @ axis
            order = np.argsort(positions, kind="stable")
            runs = np.searchsorted(positions[order], queries[asking] @ axis) // RUN
            for run, own in _grouped(runs):
                around = rows[order[max(run - 1, 0) * RUN : (run + 2) * RUN]]
                yield from ((asking[own[block]], around) for block in blocks_of(len(own)))

    def kneighbors(self, queries: Array, codebook: Array, count: int, threads: int) -> Found:
        """Distances and documents, the nearest first. Each of equal documents counts."""
        rows = self.nearest_rows(queries, codebook, count, FOR_LOOK_ALIKES, threads)
        distances, rows = _measured(queries, self.points, rows, threads)
        copies, by_row = np.bincount(self.rows), np.argsort(self.rows, kind="stable")
        taken = np.diff(copies[rows].cumsum(axis=1).clip(max=count), axis=1, prepend=0).ravel()
        which_copy = np.arange(taken.sum()) - np.repeat(taken.cumsum() - taken, taken)
        documents = by_row[(copies.cumsum() - copies)[rows].ravel().repeat(taken) + which_copy]
        return distances.ravel().repeat(taken).reshape(-1, count), documents.reshape(-1, count)

    def scores(
        self, queries: Array, codebook: Array, projection: Projection, threads: int
    ) -> Array:
        """The negated mean distance to the nearest other documents."""
        if not (counts := self.masses > 0).all():
            kept = {name: getattr(self, name)[counts] for name in ("points", "masses", "units")}
            return replace(self, **kept).scores(queries, codebook, projection, threads)
        total = self.masses.sum()
        judges = np.clip(min(np.sqrt(total), total - 1), FEWEST_JUDGES, MOST_JUDGES)
        rows = self.nearest_rows(queries, codebook, int(judges) + 2, FOR_SCORES, threads)
        seen, at = np.unique(rows, return_inverse=True)
        full = projection.in_full(queries), projection.in_full(self.points[seen])
        distances, at = _measured(*full, at.reshape(rows.shape), threads)
        # A training document is no witness for itself.
        passed = self.masses[seen][at].cumsum(axis=1) - (distances[:, :1] == 0)
        reached = passed.clip(0, judges) / judges
        reached[:, -1] = 1
        scores: Array = 0 - (np.diff(reached, axis=1, prepend=0) * distances).sum(axis=1)
        return scores


def _largest(products: Array, rows: Array, count: int) -> Found:
    if products.shape[1] <= count:
        return products, rows
    kept = np.argpartition(products, -count)[:, -count:]
    return np.take_along_axis(products, kept, 1), np.take_along_axis(rows, kept, 1)


def _measured(queries: Array, points: Array, rows: Array, threads: int) -> Found:
    """The distances to those rows, and the rows, nearest first. Small distances are exact."""

    def measure(block: slice) -> Array:
        gaps = (points[column] - queries[block] for column in rows[block].T)
        return np.column_stack([np.sqrt(np.einsum("ij,ij->i", gap, gap)) for gap in gaps])

    parts = ordered_map(measure, blocks_of(len(queries)), threads)
    distances = np.concatenate([np.empty((0, rows.shape[1])), *parts])
    distances[distances < SAME_DISTANCE] = 0
    order = np.lexsort((rows, distances))
    return np.take_along_axis(distances, order, 1), np.take_along_axis(rows, order, 1)


def _grouped(values: Array) -> Iterator[tuple[int, Array]]:
    """Each value, and where it occurs."""
    order = np.argsort(values, kind="stable")
    distinct, starts = np.unique(values[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, starts[1:]), strict=False)


def _main_axis(points: Array) -> Array:
    """Roughly the direction in which the points vary most."""
    centred = points - points.mean(axis=0)
    axis: Array = centred[np.square(centred).sum(axis=1).argmax()]
    for _ in range(3):
        axis = centred.T @ (centred @ axis)
        axis /= np.abs(axis).max() or 1
    return axis
