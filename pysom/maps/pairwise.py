"""What the maps on a kernel or dissimilarity matrix share."""

from copy import copy
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import check_array, check_is_fitted

from pysom import _core
from pysom.common.memory import require_memory
from pysom.common.options import NONE, TEXT, Rule, check_weights, instance_of, make_rng
from pysom.common.threads import count_threads, serial_blas
from pysom.common.types import Array, Seed
from pysom.maps import matrices, start
from pysom.maps.base import BaseMap, Radius, Shape
from pysom.maps.grid import Grid
from pysom.maps.spaces import DistanceTable
from pysom.maps.training import WEIGHT, Plan

_MEASURE = TEXT | Rule(
    "a callable or a TreeKernel", lambda value: callable(value) or hasattr(value, "fit_transform")
)
_PARAMS = NONE | instance_of(dict, "a dict")


class MatrixLearner:
    """Keeps the sums of the matrix's rows by winner, which every batch step starts from."""

    assignment: _core.Assignment

    def __init__(self, matrix: Array, weights: Array, grid: Grid, threads: int) -> None:
        self.matrix, self.weights, self.grid, self.threads = matrix, weights, grid, threads
        self.sums = np.empty((grid.n_units, len(matrix)))
        self.summed_winners: Array = np.empty(0, np.int32)
        self._members = np.zeros(self.sums.shape)
        self._member_places: Array = np.empty(0, np.intp)

    def terms(self) -> tuple[Array, float, Array, Array]:
        """(table, factor, unit terms, item terms), whose sum is the squared distances."""
        raise NotImplementedError

    def assign(self) -> Array:
        self.assignment = _core.assign_from_table(*self.terms(), self.threads)
        self.tallies = _core.tally(self.grid.core, self.assignment, self.weights)
        return self.tallies

    def winners(self) -> tuple[Array, Array]:
        return self.assignment.winners.astype(np.intp), self.tallies[:, WEIGHT].copy()

    def average(self, sums: Array, radius: float, out: Array) -> None:
        weights = self.tallies[:, WEIGHT]
        _core.update_prototypes(self.grid.core, radius, sums, weights, 0.0, out, self.threads)

    def average_rows(self, radius: float, out: Array) -> None:
        """Set each unit's row to the neighbourhood-weighted mean of the matrix's rows."""
        winners = self.assignment.winners
        _core.sum_rows_by_winner(
            self.matrix, self.weights, self.summed_winners, winners, self.sums, self.threads
        )
        self.summed_winners = winners
        self.average(self.sums, radius, out)

    def memberships(self) -> Array:
        """(units, items): each item's weight, in its winner's row. The array is reused."""
        self._members.ravel()[self._member_places] = 0
        self._member_places = self.assignment.winners * np.intp(len(self.weights))
        self._member_places += np.arange(len(self.weights))
        self._members.ravel()[self._member_places] = self.weights
        return self._members

    def energy(self, radius: float) -> float:
        table, factor, unit_terms, item_terms = self.terms()
        squared = factor * table
        squared += unit_terms[:, None]
        squared += item_terms
        reach = self.grid.smooth(self.memberships(), radius, self.threads)
        return float(
            _core.row_products(reach, squared.clip(min=0, out=squared), self.threads).sum()
        )


class PairwiseMap(BaseMap):
    _is_kernel: ClassVar[bool]
    option_rules: ClassVar[dict[str, Rule]] = {
        **BaseMap.option_rules,
        "kernel": _MEASURE,
        "metric": _MEASURE,
        "kernel_params": _PARAMS,
        "metric_params": _PARAMS,
    }
    prototype_distances_: Array  # squared, (units, units)

    @property
    def _measure(self) -> tuple[Any, Any]:
        name = "kernel" if self._is_kernel else "metric"
        return getattr(self, name), getattr(self, f"{name}_params")

    @property
    def _is_precomputed(self) -> bool:
        return isinstance(self._measure[0], str) and self._measure[0] == "precomputed"

    @property
    def _factor(self) -> float:
        """Squared dissimilarities D act as the kernel -D / 2."""
        return 1.0 if self._is_kernel else -0.5

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self._is_precomputed
        return tags

    def _items(self, X: Any) -> Any:
        """X in a form that slices by position."""
        if isinstance(self._measure[0], str):
            return check_array(X, accept_sparse="csr", dtype=[np.float64, np.bool_])
        return X.to_numpy() if hasattr(X, "to_numpy") else X

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Train on the square matrix or, if a kernel or metric is set, on the items."""
        self.check_options()
        (measure, params), threads = self._measure, count_threads(self.n_jobs)
        reference: Any = None
        if hasattr(measure, "fit_transform"):
            reference = clone(measure)
            X = reference.fit_transform(X)
        elif not self._is_precomputed:
            reference = copy(self._items(X))
            X = matrices.compare(reference, reference, measure, params, self._is_kernel, threads)
        matrix = matrices.check_square(X, self._is_kernel, threads)
        weights = check_weights(sample_weight, len(matrix))
        grid = self.make_grid(int(np.count_nonzero(weights)))
        require_memory(
            8 * grid.n_units * (6 * len(matrix) + 2 * grid.n_units),
            f"A map of {grid.n_units:,} units for {len(matrix):,} items",
            "Choose a smaller shape.",
        )
        self._fit_matrix(matrix, weights, self.make_plan(grid), make_rng(self.random_state))
        self.reference_ = reference
        return self

    def _fit_matrix(
        self, matrix: Array, weights: Array, plan: Plan, rng: np.random.Generator
    ) -> None:
        raise NotImplementedError

    def _first_items(self, weights: Array, grid: Grid, rng: np.random.Generator) -> Array | None:
        """The item at which each unit starts, unless units start at mixtures."""
        if isinstance(self.init, str):
            return start.random_items(weights, grid.n_units, rng) if self.init == "random" else None
        items = np.asarray(self.init)
        if items.ndim > 1:
            return None
        is_valid = items.dtype.kind in "iu" and len(items) == grid.n_units
        if not is_valid or items.min() < 0 or items.max() >= len(weights):
            raise ValueError(
                f"A 1-D init must hold {grid.n_units} item numbers, from 0 to {len(weights) - 1}."
            )
        return items

    @serial_blas()
    def _first_mixtures(
        self, matrix: Array, weights: Array, grid: Grid, rng: np.random.Generator, threads: int
    ) -> tuple[Array, Array]:
        """The first prototypes as (units, items) mixtures, and those mixtures of the rows."""
        mixtures = np.zeros((grid.n_units, len(matrix)))
        if (items := self._first_items(weights, grid, rng)) is not None:
            mixtures[np.arange(grid.n_units), items] = 1
            return mixtures, matrix[items].astype(np.float64)
        if not isinstance(self.init, str):
            mixtures = start.given_start(self.init, grid, len(matrix), "items")
            if not self._is_kernel and not np.allclose(mixtures.sum(axis=1), 1):
                raise ValueError("Each row of init must sum to 1.")
            return mixtures, _core.multiply_transposed(matrix, mixtures, threads).T.copy()
        sample, shares = start.pca_sample(weights, rng)
        gram = self._factor * matrix[np.ix_(sample, sample)].astype(np.float64)
        coordinates, axes = start.plane_mixtures(gram, shares, grid, rng)
        mixtures[:, sample] = coordinates @ axes
        along_axes = sum(
            axes[:, part] @ matrix[sample[part]]
            for part in (slice(first, first + 16) for first in range(0, len(sample), 16))
        )
        return mixtures, coordinates @ along_axes

    def predict(self, X: Any) -> Array:
        """Each item's unit. A precomputed X is (new items, training items)."""
        check_is_fitted(self)
        (measure, params), threads = self._measure, count_threads(self.n_jobs)
        n_fitted, name = len(self.labels_), "K" if self._is_kernel else "D"

        def checked(values: Any) -> Array:
            matrix = matrices.as_matrix(values, "kernel" if self._is_kernel else "dissimilarity")
            if matrix.shape[1] != n_fitted:
                raise ValueError(
                    f"X must have a column for each of the {n_fitted} training items; "
                    f"got shape {matrix.shape}."
                )
            matrices.check_range(matrix, name, threads)
            if not self._is_kernel and matrix.min(initial=0) < 0:
                matrices.check_range(matrix, name, threads, -matrices.NOISE * np.abs(matrix).max())
            return matrix

        def against_fitted(items: Any) -> Array:
            if hasattr(measure, "fit_transform"):
                return checked(self.reference_.transform(items))
            fitted = self.reference_
            return checked(
                matrices.compare(items, fitted, measure, params, self._is_kernel, threads)
            )

        blocks = matrices.row_blocks(
            checked(X) if self._is_precomputed else self._items(X), n_fitted
        )
        if not self._is_precomputed:
            blocks = map(against_fitted, blocks)
        return np.concatenate([self._winners(block, threads) for block in blocks]).astype(np.intp)

    def _winners(self, rows: Array, threads: int) -> Array:
        raise NotImplementedError

    def unit_space(self) -> DistanceTable:
        return DistanceTable(self.prototype_distances_)


class DissimilarityMap(PairwiseMap):
    _is_kernel: ClassVar[bool] = False

    def __init__(
        self,
        *,
        shape: Shape = "auto",
        metric: Any = "precomputed",
        metric_params: dict[str, Any] | None = None,
        topology: str = "rectangular",
        init: Any = "pca",
        n_epochs: int = 20,
        radius: Radius = "auto",
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.shape = shape
        self.metric = metric
        self.metric_params = metric_params
        self.topology = topology
        self.init = init
        self.n_epochs = n_epochs
        self.radius = radius
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose
