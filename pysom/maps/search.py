"""Finding each item's nearest units. Every search is exact, so they differ only in speed."""

import numpy as np
from scipy import sparse

from pysom import _core
from pysom.common.threads import serial_blas
from pysom.common.types import Array, Sparse

# Up to this many columns, boxes around the prototypes rule out more than a product costs.
NARROW_COLUMNS = 16
# The number of principal axes in a sketch, for items of at least so many columns.
RANKS = ((384, 48), (128, 32), (64, 16))
BASIS_ITEMS, CENTRE_ITEMS = 768, 63
# Sketches that hold less of the variance rule out too few units.
LEAST_SKETCHED_SHARE = 0.5
NO_HINTS = np.empty(0, np.int32)


class Search:
    """Items made ready for several codebooks. ``work`` is the sum of the units of all of them.

    Dense items are float32 or float64 in C order, and if ``has_gaps``, NaN is a missing cell.
    Sparse items are float64 with no column twice in a row.
    """

    def __init__(self, items: Array | Sparse, has_gaps: bool, work: int, threads: int) -> None:
        self.items, self.has_gaps, self.threads = items, has_gaps, threads
        self.wide = None
        if not sparse.issparse(items) and items.shape[1] > NARROW_COLUMNS:
            centre = column_medians(spread_rows(items, CENTRE_ITEMS))
            basis = _basis(items, centre, 0 if has_gaps else _rank(*items.shape, work))
            self.wide = _core.wide_search(items, has_gaps, centre, basis, threads)

    def assign(self, codebook: Array, hints: Array = NO_HINTS) -> _core.Assignment:
        """``hints`` are the winners under a similar codebook."""
        if self.wide is not None:
            return self.wide.assign(codebook, hints, self.threads)
        if sparse.issparse(self.items):
            return _core.assign_sparse(self.items, codebook, self.threads)
        return _core.assign_narrow(self.items, self.has_gaps, codebook, hints, self.threads)


def spread_rows(rows: Array, most: int) -> Array:
    """Up to ``most`` rows, evenly spaced."""
    if len(rows) <= most:
        return rows
    return np.asarray(rows[np.arange(most) * len(rows) // most])


def column_medians(rows: Array) -> Array:
    """The lower median of the cells that are not NaN, or 0 if there are none."""
    if not len(rows):
        return np.zeros(rows.shape[1], rows.dtype)
    middles = (np.count_nonzero(~np.isnan(rows), axis=0) - 1).clip(min=0) // 2
    return np.asarray(np.nan_to_num(np.sort(rows, axis=0)[middles, np.arange(rows.shape[1])]))


def _rank(n_items: int, n_columns: int, work: int) -> int:
    """How many axes to sketch with; 0 if that would cost over half of the plain searches."""
    rank = next((rank for least, rank in RANKS if n_columns >= least), 0)
    cost = rank * (8 * BASIS_ITEMS + n_items)
    return rank if n_items >= BASIS_ITEMS and 2 * cost < n_items * work else 0


def _basis(items: Array, centre: Array, rank: int) -> Array:
    """(columns, rank or 0): orthonormal axes near the principal ones."""
    none = np.empty((items.shape[1], 0), np.float32)
    if not rank:
        return none
    rows = spread_rows(items, BASIS_ITEMS) / 2 - centre / 2
    # Rows of one size: nothing overflows, and a stray counts no more than another item.
    sizes = np.abs(rows).max(axis=1, keepdims=True)
    rows = (rows / np.where(sizes > 0, sizes, 1)).astype(np.float32, copy=False)
    held_out, rows = np.split(rows[np.random.default_rng(0).permutation(len(rows))], [64])
    with serial_blas():
        basis = np.linalg.qr(rows.T @ (rows @ rows[:rank].T))[0]
        basis = np.linalg.qr((rows.T @ (rows @ basis)).astype(np.float64))[0].astype(np.float32)
        kept = np.square(held_out @ basis).sum()
    return basis if kept > LEAST_SKETCHED_SHARE * np.square(held_out).sum() else none


def distances_between(items: Array | Sparse, points: Array, has_gaps: bool, threads: int) -> Array:
    """(items, points), in float64. ``points`` have no gaps."""
    if not sparse.issparse(items):
        return _core.distances_between(np.ascontiguousarray(items), has_gaps, points, threads)
    rows: Sparse = items
    norms = np.asarray(rows.multiply(rows).sum(axis=1)).reshape(-1, 1)
    squared = norms - 2 * (rows @ points.T) + np.einsum("ij,ij->i", points, points)
    # Where the terms cancel, the differences themselves are needed.
    is_doubtful = squared < 1e-6 * norms
    for row in np.flatnonzero(is_doubtful.any(axis=1)):
        near = points[is_doubtful[row]]
        squared[row, is_doubtful[row]] = np.square(rows[[row]].toarray() - near).sum(axis=1)
    return np.asarray(np.sqrt(squared))
