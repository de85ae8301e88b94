"""Finding each item's nearest units. Every search is exact, so they differ only in speed."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pysom import _core
from pysom.common.threads import serial_blas
from pysom.common.types import Array, Sparse

# Up to this many columns, boxes around the prototypes rule out more than a product costs.
NARROW_COLUMNS = 16
# The number of principal axes in a sketch, for items of at least so many columns.
RANKS = ((384, 48), (128, 32), (64, 16))
CENTRE_ITEMS, FIRST_ITEMS, BASIS_ITEMS = 63, 512, 4096
# Rows this many times as far out as the median one would claim the axes for themselves.
FAR_FACTOR = 10
# Sketches that hold less of the variance rule out too few units.
LEAST_SKETCHED_SHARE = 0.45
NO_HINTS = np.empty(0, np.int32)


@dataclass(frozen=True)
class Sketches:
    """Rows as their coordinates along a few axes, and their distances from those."""

    coordinates: Array
    remainders: Array
    centre: Array
    basis: Array

    @serial_blas()
    def restore(self, points: Array) -> Array:
        """From coordinates to rows."""
        rows: Array = points @ self.basis.T
        rows += self.centre
        return rows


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
            rank = 0 if has_gaps else _rank(items.shape[0], items.shape[1], work)
            self.axes = _principal_axes(items, centre, rank)
            self.wide = _core.wide_search(items, has_gaps, *self.axes, threads)

    def sketches(self, is_wanted: Array, fewest_axes: int) -> Sketches | None:
        """None if the search has none so long, or a wanted item is too far out. Others are 0."""
        if self.wide is None or self.axes[1].shape[1] < fewest_axes:
            return None
        coordinates, remainders = self.wide.sketches()
        coordinates[~is_wanted] = remainders[~is_wanted] = 0
        if not np.isfinite(remainders).all():
            return None
        return Sketches(coordinates, remainders, *self.axes)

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
    cost = rank * (8 * FIRST_ITEMS + 2 * n_items)
    return rank if n_items >= 2 * FIRST_ITEMS and 2 * cost < n_items * work else 0


@serial_blas()
def _principal_axes(items: Array, centre: Array, rank: int) -> tuple[Array, Array]:
    """A centre and (columns, rank or 0) orthonormal axes, by two steps of subspace iteration.

    Prototypes are means, so they lie closest to a subspace through the mean of many items.
    """
    nothing = centre, np.empty((items.shape[1], 0), np.float32)
    if not rank:
        return nothing
    few = spread_rows(items, FIRST_ITEMS)
    distances = distances_between(few, centre[None], False, 1)
    if not 1e-30 < (reach := FAR_FACTOR * float(np.median(distances))) < 1e30:
        return nothing

    def offsets(rows: Array) -> Array:
        """In units of ``reach``, without the far rows."""
        is_near = distances_between(rows, centre[None], False, 1).ravel() <= reach
        rows = rows if is_near.all() else rows[is_near]
        rows -= centre
        rows /= reach
        return rows.astype(np.float32, copy=False)

    shuffled = few[np.random.default_rng(0).permutation(len(few))]
    held_out, rows = np.split(offsets(shuffled), [FIRST_ITEMS // 8])
    basis = np.linalg.qr(rows.T @ (rows @ rows[:rank].T))[0]
    if np.square(held_out @ basis).sum() <= LEAST_SKETCHED_SHARE * np.square(held_out).sum():
        return nothing
    rows = offsets(spread_rows(items, min(len(items) // 2, BASIS_ITEMS)))
    mean = rows.sum(axis=0) / max(len(rows), 1)
    rows -= mean
    basis = np.linalg.qr((rows.T @ (rows @ basis)).astype(np.float64))[0]
    return centre + reach * mean, basis.astype(np.float32)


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
