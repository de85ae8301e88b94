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
from pysom.maps.rows import as_dense, group_means

EXACT_ROWS = 5000
# What a query is compared with at first: so many entries of sparse columns, or so many buckets.
# Narrow rows get more, since a bucket then costs less than following links.
ENTRIES, FEWEST_PROBES, MOST_PROBES, PROBED_COLUMNS = 2000, 4, 16, 640
BUCKET_ROWS, FULL_BUCKET = 160, 512
LINKS = 15
LARGEST_FLOAT = float(np.finfo(np.float32).max)
# Links are followed until a round brings under this share of new neighbours.
SETTLED_SHARE, MOST_ROUNDS = 0.3, 8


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

    def matrix(self, values: Array) -> Sparse:
        """(queries, queries), with one of the values at each neighbour."""
        size, count = self.rows.shape
        starts = np.arange(size + 1) * count
        return sparse.csr_matrix((values.flatten(), self.rows.flatten(), starts), (size, size))


@dataclass(frozen=True)
class NeighborIndex:
    """Rows made ready for searches. Dense ones are float32 or float64, and sparse ones float32."""

    points: Array | Sparse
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
        width = min(max(count, LINKS), len(self) - is_own)
        found, effort = Neighbors.none_yet(queries.shape[0], width), max(1, round(width / LINKS))
        lists = found, is_own, threads
        if self.centres is None or self.buckets is None:
            postings = _core.Postings(self.points, threads)
            postings.search(queries, effort * ENTRIES, *lists)
            order = np.arange(queries.shape[0])
            return found, lambda links: int(
                postings.follow_links(links, queries, order, *lists).sum()
            )
        buckets, centres = self.buckets, self.centres
        if probes is None or effort > 1:
            n_probes = min(effort * _probes_for(self.points), len(centres))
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


def index_rows(points: Array | Sparse, count: int, threads: int) -> tuple[NeighborIndex, Neighbors]:
    """An index of these rows, and up to ``count`` nearest others of each."""
    index, count = NeighborIndex(points), min(count, points.shape[0] - 1)
    if len(index) <= EXACT_ROWS:
        return index, index.search(None, count, threads)
    probes = None
    if not sparse.issparse(points):
        index, probes = _fill_buckets(points, threads)
    found, follow = index._start(None, count, threads, probes)  # noqa: SLF001
    index._completed(found, None, threads)  # noqa: SLF001
    for _ in range(MOST_ROUNDS):
        joined = follow(found.rows[:, :LINKS].copy())
        if joined < SETTLED_SHARE * found.rows.size:
            break
    return replace(index, links=found.rows[:, :LINKS].copy()), found.first(count)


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
    buckets, centres = np.arange(len(points)) // FULL_BUCKET, points[::FULL_BUCKET]
    probes = np.tile(np.arange(len(centres), dtype=np.int32), (len(queries), 1))
    _core.search_buckets(points, buckets, centres, queries, probes, found, is_own, threads)
    return found


def _probes_for(points: Array) -> int:
    return int(np.clip(PROBED_COLUMNS // points.shape[1], FEWEST_PROBES, MOST_PROBES))


def _index_of(centres: Array, threads: int) -> NeighborIndex:
    is_small = len(centres) <= EXACT_ROWS
    return NeighborIndex(centres) if is_small else index_rows(centres, LINKS, threads)[0]


def _fill_buckets(points: Array, threads: int) -> tuple[NeighborIndex, Array]:
    """The rows in buckets, by a few steps of k-means on a sample; and each row's nearest ones."""
    sample = points[np.random.default_rng(0).permutation(len(points))[: len(points) // 16]]
    centres = sample[: max(len(points) // BUCKET_ROWS, 1)]
    for _ in range(3):
        nearest = _index_of(centres, threads).search(sample, 1, threads).rows[:, 0]
        centres = group_means(sample, np.unique(nearest, return_inverse=True)[1])
    count = min(_probes_for(points), len(centres))
    probes = _index_of(centres, threads).search(points, count, threads).rows.copy()

    # A crowded bucket is dealt into several with one centre, so that no search reads too many.
    buckets = probes[:, 0].copy()
    order, sizes = np.argsort(buckets, kind="stable"), np.bincount(buckets, minlength=len(centres))
    places = np.arange(len(points)) - (sizes.cumsum() - sizes).repeat(sizes)
    is_beyond = places >= FULL_BUCKET
    starts = is_beyond & (places % FULL_BUCKET == 0)
    all_centres = _index_of(np.vstack([centres, centres[buckets[order[starts]]]]), threads)
    buckets[order[is_beyond]] = len(centres) + starts.cumsum()[is_beyond] - 1
    crowded = np.flatnonzero(sizes[probes[:, 0]] > FULL_BUCKET)
    probes[crowded] = all_centres.search(points[crowded], count, threads).rows
    return NeighborIndex(points, buckets, all_centres), probes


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
    return found.matrix(found.distances)
