"""The nearest neighbours of rows: exact when the rows are few, and near-linear beyond.

A search takes two steps. It first compares a query with the likeliest rows: those in the nearest
buckets if they are dense, and those that share its rarest columns if they are sparse. Then it
follows the links from those rows to their own neighbours. A query's answer depends neither on the
other queries nor on the threads.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from pysom import _core
from pysom.common.memory import require_memory
from pysom.common.options import whole
from pysom.common.threads import count_threads
from pysom.common.types import Array, Sparse
from pysom.maps.clusters import renumbered
from pysom.maps.rows import as_dense, group_means

BLOCK_ROWS = 512  # that an exact search multiplies at once
LARGEST_FLOAT = float(np.finfo(np.float32).max)


@dataclass(frozen=True)
class Effort:
    """How hard a search tries. That decides which neighbours it misses, so a saved map holds it."""

    exact_rows: int = 5000
    # What a query is compared with at first: so many entries of sparse columns, or some buckets.
    # Narrow rows get more, since a bucket then costs less than following links.
    entries: int = 2000
    probes: tuple[int, int] = (4, 16)
    probed_columns: int = 640
    bucket_rows: int = 160
    full_bucket: int = 512
    # Links are followed until a round brings under this share of new neighbours.
    links: int = 15
    settled_share: float = 0.3
    most_rounds: int = 8

    def probes_for(self, points: Array) -> int:
        return int(np.clip(self.probed_columns // points.shape[1], *self.probes))


USUAL_EFFORT = Effort()


class Neighbors(NamedTuple):
    """Both are (queries, count), with the nearest first."""

    distances: Array
    rows: Array

    @classmethod
    def none_yet(cls, n_queries: int, count: int) -> "Neighbors":
        what = f"A list of {count:,} neighbours for each of {n_queries:,} items"
        require_memory(24 * n_queries * count, what, "Ask for fewer.")
        return cls(np.full((n_queries, count), np.inf), np.full((n_queries, count), -1, np.int32))

    def first(self, count: int) -> "Neighbors":
        return Neighbors(self.distances[:, :count], self.rows[:, :count])


def list_matrix(neighbors: Array, values: Array) -> Sparse:
    """(rows, rows), from (rows, count) neighbours and a value for each."""
    size, count = neighbors.shape
    starts = np.arange(size + 1) * count
    return sparse.csr_matrix((values.flatten(), neighbors.flatten(), starts), (size, size))


@dataclass(frozen=True)
class NeighborIndex:
    """Rows made ready for searches. Dense ones are float32 or float64, and sparse ones float32."""

    points: Array | Sparse
    effort: Effort
    buckets: Array | None = None  # of each dense row, if they are many
    centres: "NeighborIndex | None" = None  # of the buckets
    links: Array | None = None  # each row's neighbours, if the rows are many

    def __len__(self) -> int:
        return int(self.points.shape[0])

    def search(self, queries: Array | Sparse | None, count: int, threads: int) -> Neighbors:
        """Without queries, each row's nearest other rows."""
        if self.links is None:
            return exact_neighbors(self.points, queries, count, threads)
        found, follow = self._start(queries, count, threads)
        follow(self.links)
        return self._completed(found, queries, threads).first(count)

    def _start(
        self, queries: Array | Sparse | None, count: int, threads: int, probes: Array | None = None
    ) -> tuple[Neighbors, Callable[[Array], int]]:
        """The first step's result, and a function that improves it along links."""
        is_own, queries = queries is None, self.points if queries is None else queries
        effort, width = self.effort, min(max(count, self.effort.links), len(self) - is_own)
        found = Neighbors.none_yet(queries.shape[0], width)
        times = max(1, round(width / effort.links))
        lists = found, is_own, threads
        if self.centres is None or self.buckets is None:
            postings = _core.Postings(self.points, threads)
            postings.search(queries, times * effort.entries, *lists)
            order = np.arange(queries.shape[0])
            return found, lambda links: int(
                postings.follow_links(links, queries, order, *lists).sum()
            )
        buckets, centres = self.buckets, self.centres
        if probes is None or times > 1:
            n_probes = min(times * effort.probes_for(self.points), len(centres))
            probes = centres.search(queries, n_probes, threads).rows
        _core.search_buckets(self.points, buckets, centres.points, queries, probes, *lists)
        order = np.argsort(probes[:, 0], kind="stable")
        return found, lambda links: int(
            _core.follow_dense_links(
                self.points, links, buckets, queries, probes, order, *lists
            ).sum()
        )

    def _completed(self, found: Neighbors, queries: Array | None, threads: int) -> Neighbors:
        """A query whose buckets held too few rows is compared with all."""
        short, count = np.flatnonzero(found.rows[:, -1] < 0), found.rows.shape[1]
        if len(short):
            asking = (self.points if queries is None else queries)[short]
            exact = exact_neighbors(self.points, asking, count + (queries is None), threads)
            exact = without_own(exact, short) if queries is None else exact
            found.distances[short], found.rows[short] = exact
        return found


def index_rows(
    points: Array | Sparse, count: int, threads: int, effort: Effort = USUAL_EFFORT
) -> tuple[NeighborIndex, Neighbors]:
    """An index of these rows, and up to ``count`` nearest others of each."""
    index, count = NeighborIndex(points, effort), min(count, points.shape[0] - 1)
    if len(index) <= effort.exact_rows:
        return index, index.search(None, count, threads)
    probes = None
    if not sparse.issparse(points):
        index, probes = _fill_buckets(points, threads, effort)
    found, follow = index._start(None, count, threads, probes)  # noqa: SLF001
    index._completed(found, None, threads)  # noqa: SLF001
    for _ in range(effort.most_rounds):
        joined = follow(found.rows[:, : effort.links].copy())
        if joined < effort.settled_share * found.rows.size:
            break
    return replace(index, links=found.rows[:, : effort.links].copy()), found.first(count)


def without_own(found: Neighbors, own: Array) -> Neighbors:
    """One neighbour fewer for each query: its ``own`` row or, if that is not there, the last."""
    is_other = found.rows != own[:, None]
    is_other[is_other.all(axis=1), -1] = False
    shape = len(own), found.rows.shape[1] - 1
    return Neighbors(found.distances[is_other].reshape(shape), found.rows[is_other].reshape(shape))


def exact_neighbors(
    points: Array | Sparse, queries: Array | Sparse | None, count: int, threads: int
) -> Neighbors:
    is_own, queries = queries is None, points if queries is None else queries
    found = Neighbors.none_yet(queries.shape[0], count)
    if not count:
        return found
    if sparse.issparse(points):
        _core.Postings(points, threads).search(queries, 2**62, found, is_own, threads)
        return found
    buckets, centres = np.arange(len(points)) // BLOCK_ROWS, points[::BLOCK_ROWS]
    probes = np.tile(np.arange(len(centres), dtype=np.int32), (len(queries), 1))
    _core.search_buckets(points, buckets, centres, queries, probes, found, is_own, threads)
    return found


def _fill_buckets(points: Array, threads: int, effort: Effort) -> tuple[NeighborIndex, Array]:
    """The rows in buckets, by a few steps of k-means on a sample; and each row's nearest ones."""

    def index_of(centres: Array) -> NeighborIndex:
        if len(centres) <= effort.exact_rows:
            return NeighborIndex(centres, effort)
        return index_rows(centres, effort.links, threads, effort)[0]

    sample = points[np.random.default_rng(0).permutation(len(points))[: len(points) // 16]]
    centres = sample[: max(len(points) // effort.bucket_rows, 1)]
    for _ in range(3):
        nearest = index_of(centres).search(sample, 1, threads).rows[:, 0]
        centres = group_means(sample, renumbered(nearest))
    count = min(effort.probes_for(points), len(centres))
    probes = index_of(centres).search(points, count, threads).rows.copy()

    # A crowded bucket is dealt into several with one centre, so that no search reads too many.
    buckets = probes[:, 0].copy()
    order, sizes = np.argsort(buckets, kind="stable"), np.bincount(buckets, minlength=len(centres))
    places = np.arange(len(points)) - (sizes.cumsum() - sizes).repeat(sizes)
    is_beyond = places >= effort.full_bucket
    starts = is_beyond & (places % effort.full_bucket == 0)
    all_centres = index_of(np.vstack([centres, centres[buckets[order[starts]]]]))
    buckets[order[is_beyond]] = len(centres) + starts.cumsum()[is_beyond] - 1
    crowded = np.flatnonzero(sizes[probes[:, 0]] > effort.full_bucket)
    probes[crowded] = all_centres.search(points[crowded], count, threads).rows
    return NeighborIndex(points, effort, buckets, all_centres), probes


def searchable(rows: Array | Sparse, like: Array | Sparse | None = None) -> Array | Sparse:
    """Finite rows in the form that an index takes, or as queries for an index of ``like``."""
    like = rows if like is None else like
    if isinstance(like, np.ndarray):
        dense = as_dense(rows)
        if dense.dtype.itemsize > like.dtype.itemsize:
            dense = dense.clip(-LARGEST_FLOAT, LARGEST_FLOAT)
        return np.ascontiguousarray(dense, like.dtype)
    matrix = sparse.csr_matrix(rows, copy=True)
    matrix.data = matrix.data.clip(-LARGEST_FLOAT, LARGEST_FLOAT).astype(np.float32)
    matrix.sum_duplicates()
    return matrix


def neighbor_graph(X: Any, n_neighbors: int = 15, *, n_jobs: int | None = None) -> Sparse:
    """CSR (n, n), whose row i has the Euclidean distances to the rows of X nearest to row i.

    X is an array or a sparse matrix. For cosine distance, scale its rows to length 1 first. Each
    row of the result has the nearest first, and stores a copy as an explicit 0. No row is its own
    neighbour.

    Up to 5,000 rows the result is exact. Beyond, time is near-linear, and on real data about 97 in
    100 neighbours are found. The result is the same on any number of threads.

    Examples
    --------
    >>> import pysom
    >>> pysom.neighbor_graph([[0.0], [1.0], [3.0]], n_neighbors=1).toarray()
    array([[0., 1., 0.],
           [1., 0., 0.],
           [0., 2., 0.]])
    """
    from sklearn.utils.validation import check_array

    types = [np.float32] if sparse.issparse(X) else [np.float64, np.float32]
    rows = check_array(X, accept_sparse="csr", dtype=types, ensure_min_samples=2, input_name="X")
    whole(1, rows.shape[0] - 1).check("n_neighbors", n_neighbors)
    found = index_rows(searchable(rows), n_neighbors, count_threads(n_jobs))[1]
    return list_matrix(found.rows, found.distances)
