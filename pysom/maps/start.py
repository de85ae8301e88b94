"""First prototypes, as mixtures of a few items.

They are found from the items' dot products alone, so vectors and kernels share the code, and a
linear kernel gives the vector SOM's start.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from pysom.common.threads import serial_blas
from pysom.common.types import Array, Sparse
from pysom.maps.grid import Grid

PCA_ITEMS = 512


def pca_sample(weights: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """The items whose principal plane is taken, and their shares."""
    items = np.flatnonzero(weights)
    if len(items) <= PCA_ITEMS:
        return items, weights[items] / weights.sum()
    items, draws = np.unique(
        rng.choice(len(weights), PCA_ITEMS, p=weights / weights.sum()), return_counts=True
    )
    return items, draws / PCA_ITEMS


def random_items(weights: Array, n_units: int, rng: np.random.Generator) -> Array:
    repeats = np.count_nonzero(weights) < n_units
    return rng.choice(len(weights), n_units, replace=bool(repeats), p=weights / weights.sum())


@serial_blas()
def plane_mixtures(
    gram: Array, shares: Array, grid: Grid, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Spread the units over the principal plane of items with this Gram matrix.

    Returns (units, 3) and (3, items); their product has rows that sum to 1.
    """
    means = gram @ shares
    centred = gram - means - means[:, None] + means @ shares
    largest = np.abs(centred).max()
    if largest <= 1e-13 * np.abs(gram).max():
        return _plane(np.zeros_like, shares, grid, rng)
    centred /= largest
    return _plane(centred.__matmul__, shares, grid, rng)


def _plane(
    times_gram: Callable[[Array], Array], shares: Array, grid: Grid, rng: np.random.Generator
) -> tuple[Array, Array]:
    """``times_gram`` multiplies by the Gram matrix of the centred items."""
    roots = np.sqrt(shares)[:, None]
    axes = np.zeros((2, len(shares)))
    values, vectors = _leading_eigenvectors(
        lambda v: roots * times_gram(roots * v), len(roots), rng
    )
    for axis, value, vector in zip(axes, values, (vectors * roots).T, strict=False):
        if value > max(1e-9 * values[0], 0):
            # The sign must depend neither on rounding nor on the order of the items.
            scores = times_gram(vector) / value
            skew = shares @ scores**3
            sign = skew if abs(skew) > 1e-6 else scores[np.argmax(np.abs(scores) > 1e-3)]
            axis[:] = np.sign(sign) * (vector - vector.sum() * shares)
    offsets = grid.positions - grid.positions.mean(axis=0)
    if grid.shape[0] > grid.shape[1]:
        offsets = offsets[:, ::-1]
    deviations = offsets.std(axis=0)
    offsets = offsets / np.where(deviations > 1e-9, deviations, np.inf)
    return np.column_stack([np.ones(grid.n_units), offsets]), np.vstack([shares, axes])


def _leading_eigenvectors(
    times: Callable[[Array], Array], size: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """The two largest, exactly for a small matrix and else by subspace iteration."""
    basis = np.eye(size)
    if size > 64:
        basis = rng.standard_normal((size, 8))
        for _ in range(6):
            basis = np.linalg.qr(times(times(basis)))[0]
    values, vectors = np.linalg.eigh(basis.T @ times(basis))
    return values[:-3:-1], basis @ vectors[:, :-3:-1]


@serial_blas()
def principal_plane(
    points: Array | Sparse, shares: Array, grid: Grid, rng: np.random.Generator
) -> Array:
    """``plane_mixtures`` for explicit points: (units, features)."""
    points = points.astype(np.float64)
    if sparse.issparse(points):
        scaled: Sparse = points / (abs(points).max() or 1)
        coordinates, axes = plane_mixtures((scaled @ scaled.T).toarray(), shares, grid, rng)
        return np.asarray(coordinates @ (axes @ points))
    mean = shares @ points
    points -= mean
    extent = max(points.max(), -points.min()) or 1
    points /= extent
    coordinates, axes = _plane(lambda v: points @ (points.T @ v), shares, grid, rng)
    prototypes: Array = coordinates @ (axes @ points) * extent + mean
    return prototypes


def given_start(init: object, grid: Grid, n_columns: int, columns: str) -> Array:
    start = np.array(init, dtype=np.float64, order="C")
    if start.shape not in ((grid.n_units, n_columns), (*grid.shape, n_columns)):
        raise ValueError(
            f"init must have shape (units, {columns}) = ({grid.n_units}, {n_columns}); "
            f"got {start.shape}."
        )
    if not (np.abs(start) < 1e100).all():
        raise ValueError("init must be finite and below 1e100.")
    return start.reshape(grid.n_units, n_columns)
