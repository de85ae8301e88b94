"""Finding one's way among the entries of sparse matrices."""

import numpy as np

from pysom.common.types import Array, Sparse


def rows_of(matrix: Sparse) -> Array:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def is_used_by(matrix: Sparse, rows: Array) -> Array:
    """For each column, whether any of these rows has an entry in it."""
    is_chosen, is_used = np.zeros(matrix.shape[0], bool), np.zeros(matrix.shape[1], bool)
    is_chosen[rows] = True
    is_used[matrix.indices[is_chosen.repeat(np.diff(matrix.indptr))]] = True
    return is_used


def expand(offsets: Array, rows: Array) -> tuple[Array, Array]:
    """For every entry of the given compressed rows: its place in ``rows``, and its position."""
    sizes = offsets[rows + 1] - offsets[rows]
    owners = np.repeat(np.arange(len(rows)), sizes)
    return owners, np.arange(len(owners)) + (offsets[rows] - np.cumsum(sizes) + sizes)[owners]


def find_entries(matrix: Sparse, rows: Array, columns: Array) -> Array:
    """Where the matrix stores these entries, all of which it has."""
    stored = rows_of(matrix) * matrix.shape[1] + matrix.indices
    order = np.argsort(stored)
    return np.asarray(order[np.searchsorted(stored[order], rows * matrix.shape[1] + columns)])
