"""Kernels and metrics as users give them: precomputed, by name, as a callable or an estimator."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import check_array

from pysom.common.memory import require_memory
from pysom.common.threads import count_threads, ordered_map, serial_blas
from pysom.common.types import Array
from pysom.maps.matrices import n_rows, row_blocks

PROBED_ITEMS, DIAGONAL_BLOCK = 4, 32
SPARSE_METRICS = ("cityblock", "cosine", "euclidean", "l1", "l2", "manhattan")


@dataclass(frozen=True)
class Measure:
    function: Any
    params: dict[str, Any]
    is_kernel: bool
    n_jobs: int | None

    @property
    def name(self) -> str | None:
        return self.function if isinstance(self.function, str) else None

    @property
    def is_precomputed(self) -> bool:
        return self.name == "precomputed"

    @property
    def is_estimator(self) -> bool:
        return hasattr(self.function, "fit_transform")

    @property
    def takes_sparse(self) -> bool:
        return self.name is not None and (self.is_kernel or self.name in SPARSE_METRICS)

    @property
    def takes_gaps(self) -> bool:
        return self.name == "nan_euclidean"

    def as_items(self, X: Any) -> Any:
        """X in a form that slices by position."""
        if self.is_precomputed:
            return check_array(
                X, accept_sparse="csr", dtype=[np.float64, np.float32], ensure_all_finite=False
            )
        if self.name is None:
            return X.to_numpy() if hasattr(X, "to_numpy") else X
        return check_array(
            X,
            accept_sparse="csr" if self.takes_sparse else False,
            accept_large_sparse=False,
            dtype=[np.float64, np.bool_],
            ensure_all_finite="allow-nan" if self.takes_gaps else True,
        )

    def among(self, items: Any) -> tuple[Any, Any, dict[str, Array]]:
        """The square matrix, and the two things that ``against`` needs for new items."""
        if self.is_precomputed:
            return items, None, {}
        if self.is_estimator:
            fitted = self._with_threads(clone(self.function))
            matrix = fitted.fit_transform(items)
            return matrix, fitted.set_params(**self._own_threads()), {}
        reference, learnt = copy(items), self._learn(items)
        return self.against(reference, reference, learnt), reference, learnt

    def _own_threads(self) -> dict[str, Any]:
        return {key: value for key, value in self.function.get_params().items() if key == "n_jobs"}

    def _with_threads(self, estimator: Any) -> Any:
        """The map's ``n_jobs`` holds for a kernel that has none of its own."""
        if self._own_threads() == {"n_jobs": None}:
            estimator.set_params(n_jobs=self.n_jobs)
        return estimator

    @serial_blas()
    def _learn(self, items: Any) -> dict[str, Array]:
        """Two metrics depend on the data, and must stay as they were for the training items."""
        if self.name == "seuclidean" and "V" not in self.params:
            variances = np.var(items, axis=0, ddof=int(len(items) > 1))
            return {"V": np.where(np.ptp(items.astype(float), axis=0) > 0, variances, 1)}
        if self.name == "mahalanobis" and "VI" not in self.params:
            covariances = np.atleast_2d(np.cov(items.T, ddof=int(len(items) > 1)))
            # In deviations, so that a column of small numbers is not taken for a redundant one.
            deviations = np.sqrt(covariances.diagonal())
            scales = np.outer(*[np.where(deviations > 0, deviations, 1)] * 2)
            return {"VI": np.linalg.pinv(covariances / scales, 1e-12, hermitian=True) / scales}
        return {}

    def against(self, items: Any, reference: Any, learnt: dict[str, Array]) -> Any:
        """(items, training items)."""
        from sklearn.metrics import pairwise_distances, pairwise_kernels  # slow to import

        if self.is_estimator:
            return self._with_threads(copy(reference)).transform(items)
        shape, params = (n_rows(items), n_rows(reference)), self.params | learnt
        remedy = "Use SOM, TreeSOM or GraphSOM, which need no such matrix, or take a sample."
        require_memory(8 * shape[0] * shape[1], f"A {shape[0]:,} x {shape[1]:,} matrix", remedy)
        with serial_blas():
            if self.name is None:
                return _call(partial(self.function, **params), items, reference)
            function = pairwise_kernels if self.is_kernel else pairwise_distances
            compare = partial(function, Y=reference, metric=self.name, **params)
            out, first = np.empty(shape), 0
            for block in ordered_map(
                compare, row_blocks(items, shape[1]), count_threads(self.n_jobs)
            ):
                out[first : first + len(block)] = block
                first += len(block)
        if reference is items and not self.is_kernel:
            np.fill_diagonal(out, 0)
        return out

    def selves(self, items: Any) -> Array:
        """Each item against itself."""
        if not self.is_kernel:
            return np.zeros(n_rows(items))
        tops = range(0, n_rows(items), DIAGONAL_BLOCK)
        squares = (self.among(items[top : top + DIAGONAL_BLOCK])[0] for top in tops)
        return np.concatenate([np.diagonal(square) for square in squares])


def _takes_sets(function: Callable[[Any, Any], Any], items: Any) -> bool:
    """scikit-learn has callables of both kinds: on two sets (SVC), and on two items (KernelPCA).

    A function of items may well return a matrix for sets, as ``np.inner`` does, and a wrong one.
    So if it accepts both, the answers must agree.
    """
    probed = items[:: max(1, n_rows(items) // PROBED_ITEMS)][:PROBED_ITEMS]
    rows = probed[: max(1, n_rows(probed) - 1)]
    try:
        of_sets = np.asarray(function(rows, probed), dtype=np.float64)
    except Exception:  # if it fails on two items as well, that error is raised later
        return False
    if of_sets.shape != (n_rows(rows), n_rows(probed)):
        return False
    try:
        of_items = np.array([[function(a, b) for b in probed] for a in rows], dtype=np.float64)
    except Exception:
        return True
    return of_items.shape != of_sets.shape or np.allclose(of_items, of_sets, 1e-6, 0)


def _call(function: Callable[[Any, Any], Any], X: Any, Y: Any) -> Array:
    if _takes_sets(function, Y):
        return np.asarray(function(X, Y))
    items, out = list(Y), np.empty((n_rows(X), n_rows(Y)))
    for i, item in enumerate(X):
        last = i + 1 if Y is X else len(items)
        out[i, :last] = [function(item, other) for other in items[:last]]
        if Y is X:
            out[:i, i] = out[i, :i]
    return out
