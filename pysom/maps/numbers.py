"""From what users pass to a table of numbers, and the scales of its columns."""

import zlib
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_array

from pysom import _core
from pysom.common.types import Array, Sparse
from pysom.maps.grid import effective_items
from pysom.maps.matrices import LARGEST_VALUE, check_range
from pysom.maps.repairs import STRAY_FACTOR, stray_weight
from pysom.maps.search import column_medians, spread_rows
from pysom.maps.vector_data import Rows

SAMPLED_ROWS, COUNTED_ROWS = 2000, 10_000
BLOCK_CELLS = 1 << 18


def as_numbers(X: Any, estimator: object) -> Array | Sparse:
    """float32 or float64 in C order with NaN for gaps, or float64 compressed rows."""
    convert = partial(check_array, estimator=estimator, input_name="X", ensure_all_finite=False)
    if sparse.issparse(X):
        rows = sparse.csr_matrix(convert(X, accept_sparse="csr", dtype=np.float64))
        if not rows.has_canonical_format:
            rows = rows.copy()
            rows.sum_duplicates()
        return rows
    if hasattr(X, "chunks") and hasattr(X, "compute"):  # NumPy would drop a Dask array's mask
        X = X.compute()
    if getattr(getattr(X, "dtype", None), "kind", "") == "m":
        X = X / np.timedelta64(1, "s")
    if np.ma.isMaskedArray(X):
        X = np.ma.filled(X.astype(np.result_type(X.dtype, np.float32)), np.nan)
    convert = partial(convert, dtype=[np.float64, np.float32], order="C")
    try:
        return convert(X)
    except (TypeError, ValueError):
        cells = np.array(X, dtype=object)
        if cells.ndim != 2 or not (is_gap := _spelt_gaps(cells)).any():
            raise
    cells[is_gap] = np.nan
    return convert(cells)


def _spelt_gaps(cells: Array) -> Array:
    from pysom.files.tables.numbers import NUMBER_GAPS

    is_gap = np.vectorize(lambda cell: str(cell).strip().lower() in NUMBER_GAPS, otypes=[bool])
    return np.asarray(is_gap(cells))


def find_gaps(items: Array | Sparse, threads: int, first_row: int = 0) -> bool:
    """Whether any cell is NaN. Raises ValueError at a value that no map can hold."""
    if sparse.issparse(items):
        rows: Sparse = items
        at = _core.first_out_of_range(rows.data, -LARGEST_VALUE, LARGEST_VALUE, threads)
        if at >= 0:
            row = np.searchsorted(rows.indptr, at, "right") - 1
            raise ValueError(
                f"X[{row}, {rows.indices[at]}] is {rows.data[at]}; sparse values must not be NaN, "
                f"infinite or beyond {LARGEST_VALUE:g}. For missing values, pass a dense array."
            )
        return False
    if _core.first_out_of_range(items, -LARGEST_VALUE, LARGEST_VALUE, threads) < 0:
        return False
    is_wild = np.abs(items) > min(LARGEST_VALUE, float(np.finfo(items.dtype).max))
    if is_wild.any():
        check_range(np.where(is_wild, items, 0), "X", threads, first_row=first_row)
    return True


def usable_weights(rows: Rows, weights: Array, required: list[str] | None = None) -> Array:
    """With 0 for the rows that have no cell. ``required`` names the columns, if each needs one."""
    if not rows.has_gaps:
        return weights
    in_rows, in_columns = zip(*rows.each_block(_filled_parts, weights), strict=True)
    is_filled = np.any(in_columns, axis=0)
    if not is_filled.any():
        raise ValueError("Every cell of X is missing.")
    if required and not is_filled.all():
        raise ValueError(f"X has no value in {required[is_filled.argmin()]!r}; drop that column.")
    return np.asarray(weights * np.concatenate(in_rows))


def count_items(rows: Rows, weights: Array) -> float:
    """The number of items to size a map for. A repeated row and a weight of 2 count alike."""
    n_distinct = int(np.count_nonzero(weights))
    if n_distinct <= COUNTED_ROWS:
        n_distinct = len(set().union(*rows.each_block(_row_digests, weights)))
    return effective_items(n_distinct, float(weights.sum()))


def _row_digests(block: Array | Sparse, weights: Array) -> set[int]:
    def content(row: int) -> bytes:
        if not sparse.issparse(block):
            return bytes(block[row].tobytes())
        rows: Sparse = block
        span = slice(*rows.indptr[row : row + 2])
        return bytes(rows.indices[span].tobytes() + rows.data[span].tobytes())

    # Python's own hash differs from one process to the next.
    return {zlib.crc32(content(row)) for row in np.flatnonzero(weights).tolist()}


def _filled_parts(block: Array, weights: Array) -> tuple[Any, Any]:
    is_filled = ~np.isnan(block)
    return is_filled.any(axis=1), is_filled.any(axis=0, where=weights[:, None] > 0)


def column_scales(rows: Rows, weights: Array, sources: Array | None = None) -> Array:
    """Each column's standard deviation, without its wild cells; 1 if it is constant.

    Columns with the same number in ``sources`` stand for one set of categories. They share a
    scale, so that together they count as much as one column of numbers.
    """
    sample = rows.take(spread_rows(np.flatnonzero(weights), SAMPLED_ROWS))
    if sparse.issparse(sample):
        variances = _sparse_variances(rows, weights)
    else:
        sample = sample.astype(np.float64)
        moments = partial(_moments, column_medians(sample), *_tame_range(sample))
        total, first, second = np.sum(rows.each_block(moments, weights), axis=0)
        total = total.clip(min=np.finfo(float).tiny)
        variances = (second / total - np.square(first / total)).clip(min=0)
    if sources is not None:
        variances = np.bincount(sources, variances)[sources]
    deviations = np.sqrt(variances)
    scales = np.where(deviations > np.finfo(rows.dtype).tiny, deviations, 1)
    return np.asarray(scales.astype(rows.dtype))


def _tame_range(sample: Array) -> tuple[Array, Array]:
    """For each column, the ends beyond which a cell is wild."""
    ordered, counts = np.sort(sample, axis=0), np.count_nonzero(~np.isnan(sample), axis=0)

    def within(skipped: Array) -> tuple[Array, Array]:
        columns = np.arange(sample.shape[1])
        return ordered[skipped, columns], ordered[counts - 1 - skipped, columns]

    low, high = within(np.array([int(stray_weight(count)) for count in counts.tolist()]))
    # In a column that is mostly one value, the rare others are what it has to tell.
    varies = np.less(*within(counts // 4))
    margin = STRAY_FACTOR * (high - low)
    return np.where(varies, low - margin, -np.inf), np.where(varies, high + margin, np.inf)


def _moments(centre: Array, low: Array, high: Array, block: Array, weights: Array) -> Array:
    """(3, columns): the weighted sums of 1, x - centre and its square over the tame cells."""
    moments, step = np.zeros((3, len(centre))), max(1, BLOCK_CELLS // len(centre))
    for top in range(0, len(block), step):
        cells = block[top : top + step]
        is_tame = (cells >= low) & (cells <= high)
        offsets = np.where(is_tame, cells - centre, 0)
        for total, terms in zip(moments, (is_tame, offsets, np.square(offsets)), strict=True):
            total += np.einsum("i,ij->j", weights[top : top + step], terms)
    return moments


def _sparse_variances(rows: Rows, weights: Array) -> Array:
    from sklearn.utils.sparsefuncs import mean_variance_axis

    (variances,) = rows.each_block(lambda block, own: mean_variance_axis(block, 0, own), weights)
    mean, variance = variances
    # What is left of a constant column's variance is rounding.
    return np.where(variance > np.square(1e-12 * mean), variance, 0)
