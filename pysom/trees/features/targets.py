"""Whatever is to be predicted, as a table of numbers that the blocks are weighed by."""

from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from pysom.common.errors import plural
from pysom.common.types import Array, Sparse

# Whole numbers are taken for amounts, not classes, if there are fewer items than this for each.
ITEMS_PER_CLASS = 3


def by_distinct_item(table: Sparse, rows: Array) -> Sparse:
    """The mean over the copies of each distinct item, given each item's row among those."""
    shares = 1 / np.bincount(rows)[rows]
    return (sparse.csr_matrix((shares, (rows, np.arange(len(rows))))) @ table).tocsr()


def one_hot(codes: Array) -> Sparse:
    return sparse.csr_matrix((np.ones(len(codes)), codes, np.arange(len(codes) + 1)))


def target_table(y: Any, rows: Array) -> Sparse:
    """(distinct items, columns), from classes, numbers, or a table of labels or numbers."""
    values = y if sparse.issparse(y) else np.asarray(y)
    if values.shape[:1] != rows.shape or values.ndim > 2:
        raise ValueError(f"X has {plural(len(rows), 'tree')}, but y has the shape {values.shape}.")
    if sparse.issparse(values) or _is_table_of_labels(values):
        table = sparse.csr_matrix(values, dtype=np.float64)
    else:
        table = sparse.hstack([_column(each) for each in values.reshape(len(rows), -1).T])
    return by_distinct_item(table, rows)


def _is_table_of_labels(values: Array) -> bool:
    return values.ndim == 2 and values.dtype.kind in "biuf" and bool(np.isin(values, (0, 1)).all())


def _column(values: Array) -> Sparse:
    if values.dtype == object and all(isinstance(value, Real) for value in values):
        values = values.astype(np.float64)
    is_number = values.dtype.kind in "iuf"
    distinct, codes = np.unique(values if is_number else values.astype(str), return_inverse=True)
    if not is_number:
        return one_hot(codes)
    if (distinct == distinct.round()).all() and len(distinct) * ITEMS_PER_CLASS <= len(values):
        return one_hot(codes)
    # Ranks, which no outlier can dominate.
    sizes = np.bincount(codes)
    return sparse.csr_matrix(((sizes.cumsum() - sizes / 2) / len(values))[codes, None])
