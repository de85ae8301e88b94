"""Kernel and dissimilarity matrices: checking them, and saying what is wrong with them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from pysom import _core
from pysom.common.threads import count_threads
from pysom.common.types import Array

LARGEST_VALUE = 1e100
# Relative to the largest entry. float64 values have often been through float32 or a text file.
NOISE = 1e-5
BLOCK_VALUES = 1 << 21


def as_matrix(X: Any, name: str) -> Array:
    """A float matrix in C order, with no copy if X is one already."""
    if sparse.issparse(X) and name != "kernel":
        raise ValueError(
            "A sparse dissimilarity matrix is not supported: each absent pair would count as "
            "distance 0. Pass every distance in a dense array, or the items and a metric."
        )
    matrix = np.asarray(X.toarray() if sparse.issparse(X) else X)
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf" or not matrix.shape[1]:
        raise ValueError(
            f"The {name} matrix must be a 2-D array of real numbers; got {matrix.dtype} of shape "
            f"{matrix.shape}. For other data, name a kernel or metric in place of 'precomputed'."
        )
    return np.ascontiguousarray(matrix, np.float32 if matrix.dtype == np.float32 else np.float64)


def check_range(
    matrix: Array, name: str, threads: int, least: float = -LARGEST_VALUE, first_row: int = 0
) -> None:
    position = _core.first_out_of_range(matrix, least, LARGEST_VALUE, threads)
    if position >= 0:
        row, column = divmod(position, matrix.shape[1])
        value = matrix[row, column]
        is_negative = -LARGEST_VALUE < float(value) < 0
        fault = "negative" if is_negative else f"NaN, infinite or beyond {LARGEST_VALUE:g}"
        heading = "Negative values in data: " if is_negative else ""  # scikit-learn's own words
        raise ValueError(
            f"{heading}{name}[{first_row + row}, {column}] is {value}; values must not be {fault}."
        )


def check_square(X: Any, is_kernel: bool, threads: int) -> Array:
    name, symbol = ("kernel", "K") if is_kernel else ("dissimilarity", "D")
    # The transpose of a symmetric matrix in Fortran order is the same matrix in C order.
    is_flipped = isinstance(X, np.ndarray) and X.flags.f_contiguous and len(set(X.shape)) == 1
    matrix = as_matrix(X.T if is_flipped else X, name)
    if matrix.shape[0] != matrix.shape[1]:
        check_range(matrix, symbol, threads)
        raise ValueError(
            f"The {name} matrix must be square; got shape {matrix.shape}. For vectors, name a "
            f"{'kernel' if is_kernel else 'metric'}, or use SOM."
        )
    least, greatest, asymmetry = _core.survey_square(matrix, threads)
    largest = max(-least, greatest)
    noise = NOISE * largest
    given = matrix.T if is_flipped else matrix
    if not largest <= LARGEST_VALUE:
        check_range(np.ascontiguousarray(given), symbol, threads)
    if not is_kernel and least < -noise:
        check_range(np.ascontiguousarray(given), symbol, threads, -noise)
    if asymmetry > noise:
        gaps = (np.abs(given[i] - given[:, i]) > noise for i in range(len(given)))
        i, j = next((i, int(gap.argmax())) for i, gap in enumerate(gaps) if gap.any())
        raise ValueError(
            f"The {name} matrix is not symmetric: {symbol}[{i}, {j}] is {given[i, j]}, but "
            f"{symbol}[{j}, {i}] is {given[j, i]}. If that is expected, pass "
            f"({symbol} + {symbol}.T) / 2."
        )
    if not is_kernel and matrix[i := int(matrix.diagonal().argmax()), i] > noise:
        raise ValueError(
            f"D[{i}, {i}] is {matrix[i, i]}, but an item's dissimilarity to itself must be 0. For "
            "similarities, use KernelSOM or kernel_to_dissimilarity."
        )
    return matrix


def kernel_to_dissimilarity(K: Any) -> Array:
    """The squared distances ``K[i, i] + K[j, j] - 2 K[i, j]`` that a kernel matrix implies.

    Examples
    --------
    >>> import pysom
    >>> pysom.kernel_to_dissimilarity([[1.0, 0.25], [0.25, 1.0]])
    array([[0. , 1.5],
           [1.5, 0. ]])
    """
    kernel = check_square(K, True, count_threads(None))
    diagonal = kernel.diagonal()
    distances: Array = diagonal[:, None] + diagonal
    distances -= kernel
    distances -= kernel
    return distances.clip(min=0, out=distances)


def row_blocks(X: Any, n_columns: int) -> Iterator[Any]:
    step = max(1, BLOCK_VALUES // n_columns)
    return (X[first : first + step] for first in range(0, max(n_rows(X), 1), step))


def n_rows(X: Any) -> int:
    return int(X.shape[0]) if hasattr(X, "shape") else len(X)


def check_rows(values: Any, is_kernel: bool, threads: int) -> Array:
    """The matrix between new items and the training items."""
    matrix = as_matrix(values, "kernel" if is_kernel else "dissimilarity")
    check_range(matrix, "K" if is_kernel else "D", threads)
    if not is_kernel and matrix.min(initial=0) < 0:
        check_range(matrix, "D", threads, -NOISE * np.abs(matrix).max())
    return matrix
