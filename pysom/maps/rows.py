"""Small jobs on rows of numbers, be they dense or sparse."""

from typing import Any

import numpy as np
from scipy import sparse

from pysom import _core
from pysom.common.types import Array, Sparse

BLOCK_ROWS = 1024


def blocks_of(count: int, size: int = BLOCK_ROWS) -> list[slice]:
    return [slice(at, min(at + size, count)) for at in range(0, count, size)]


def as_dense(rows: Array | Sparse) -> Array:
    return rows if isinstance(rows, np.ndarray) else np.asarray(rows.toarray())


def unit_rows(rows: Array | Sparse) -> Any:
    lengths = np.sqrt(squared_lengths(rows))
    lengths[lengths == 0] = 1
    if isinstance(rows, np.ndarray):
        return rows / lengths[:, None]
    return sparse.csr_matrix(
        (rows.data / lengths.repeat(np.diff(rows.indptr)), rows.indices, rows.indptr), rows.shape
    )


def squared_lengths(rows: Array | Sparse) -> Array:
    if isinstance(rows, np.ndarray):
        return np.asarray(np.einsum("ij,ij->i", rows, rows))
    squares = sparse.csr_matrix((np.square(rows.data), rows.indices, rows.indptr), rows.shape)
    return np.asarray(squares @ np.ones(rows.shape[1], rows.dtype))


def group_means(rows: Array | Sparse, groups: Array, masses: Array | None = None) -> Any:
    """A row for each group, dense or sparse as ``rows`` are."""
    masses = np.ones(len(groups)) if masses is None else masses
    shares = (masses / np.bincount(groups, masses)[groups]).astype(rows.dtype)
    summing = sparse.csc_matrix((shares, groups, np.arange(len(groups) + 1)))
    return summing.tocsr() @ rows


def distances_to_means(rows: Array | Sparse, groups: Array, masses: Array) -> Array:
    """From each row to the mean of its group."""
    means = group_means(rows, groups, masses)
    if isinstance(rows, np.ndarray):
        gaps = (rows[at] - means[groups[at]] for at in blocks_of(len(groups)))
        squares = np.concatenate([squared_lengths(gap.astype(np.float64)) for gap in gaps])
    else:
        owners = np.repeat(np.arange(len(groups)), np.diff(rows.indptr))
        means.sort_indices()
        own = np.asarray(means[groups[owners], rows.indices]).ravel() if rows.nnz else 0
        products = np.bincount(owners, own * rows.data.astype(np.float64), len(groups))
        squares = squared_lengths(rows) - 2 * products + squared_lengths(means)[groups]
    return np.asarray(np.sqrt(squares.clip(min=0)))


def squared_between(rows: Array | Sparse, others: Array | Sparse, threads: int = 1) -> Array:
    """(rows, others) in float64, by products, and so to about 1e-15 of the squared lengths.

    Dense rows are taken from one of the others, so an offset that all share costs no precision.
    """
    if isinstance(rows, np.ndarray):
        origin = others[0].astype(np.float64)
        rows, others = rows - origin, others - origin
        products = _core.multiply_transposed(rows, others, threads)
    else:
        rows, others = rows.astype(np.float64), others.astype(np.float64)
        products = (rows @ others.T).toarray()
    products *= -2
    products += squared_lengths(rows)[:, None]
    products += squared_lengths(others)
    return np.asarray(products.clip(min=0, out=products))


def stacked(rows: Array | Sparse, more: Array | Sparse) -> Array | Sparse:
    """Dense or sparse as the first are."""
    if isinstance(rows, np.ndarray):
        return np.vstack([rows, as_dense(more)])
    return sparse.vstack([rows, sparse.csr_matrix(more)], "csr")


def number_rows(rows: Array | Sparse) -> Array:
    """From 0 in the order of first appearance, with one number for equal rows."""
    if isinstance(rows, np.ndarray):
        return _number_pieces(rows, np.arange(len(rows) + 1) * rows.shape[1])
    both = [_number_pieces(part, rows.indptr) for part in (rows.indices, rows.data)]
    return number_rows(np.column_stack(both))


def _number_pieces(values: Array, starts: Array) -> Array:
    content = np.ascontiguousarray(values).reshape(-1).view(np.uint8)
    return _core.number_pieces(content, starts.astype(np.int64) * values.itemsize)
