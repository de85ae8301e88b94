"""What the maps on a kernel or dissimilarity matrix share."""

from collections.abc import Iterator
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted, validate_data

from pysom import _core
from pysom.common.memory import require_memory
from pysom.common.options import NONE, TEXT, Rule, check_weights, instance_of, make_rng
from pysom.common.threads import count_threads
from pysom.common.types import Array, Seed, Sparse
from pysom.maps import frames, matrices
from pysom.maps.base import BaseMap, Radius, Shape
from pysom.maps.communities.ties import tie
from pysom.maps.grid import effective_items
from pysom.maps.matrix_training import MatrixSpace
from pysom.maps.measures import Measure
from pysom.maps.spaces import DistanceTable
from pysom.maps.training import Plan

NEAR_ITEMS = 8  # that draw an item to their side of its unit
_MEASURE = TEXT | Rule(
    "a callable or a TreeKernel", lambda value: callable(value) or hasattr(value, "fit_transform")
)
_PARAMS = NONE | instance_of(dict, "a dict")


class PairwiseMap(BaseMap):
    _is_kernel: ClassVar[bool]
    _option_rules: ClassVar[dict[str, Rule]] = {
        **BaseMap._option_rules,
        "kernel": _MEASURE,
        "metric": _MEASURE,
        "kernel_params": _PARAMS,
        "metric_params": _PARAMS,
    }
    prototype_distances_: Array  # squared, (units, units)
    reference_: Any  # the training items, or a kernel that was fitted on them
    learnt_params_: dict[str, Array]  # what a metric takes from the training items
    column_labels_: list[str] | None
    near_items_: Array | None = None  # (items, a few), which an earlier model file lacks

    @property
    def _measure(self) -> Measure:
        name = "kernel" if self._is_kernel else "metric"
        function, params = getattr(self, name), getattr(self, f"{name}_params")
        return Measure(function, params or {}, self._is_kernel, self.n_jobs)

    def __sklearn_tags__(self) -> Any:
        tags, measure = super().__sklearn_tags__(), self._measure
        tags.input_tags.pairwise = measure.is_precomputed
        tags.input_tags.positive_only = measure.is_precomputed and not self._is_kernel
        tags.input_tags.sparse, tags.input_tags.allow_nan = measure.takes_sparse, measure.takes_gaps
        return tags

    def _read(self, X: Any, reset: bool) -> Any:
        items = self._measure.as_items(X)
        if self._measure.is_precomputed and not reset:
            items = matrices.check_rows(items, self._is_kernel, count_threads(self.n_jobs))
        if len(getattr(items, "shape", ())) == 2:
            named = X if frames.is_frame(X) else items
            validate_data(self, named, reset=reset, skip_check_array=True)
        if reset:
            self.column_labels_ = frames.column_labels(X)
        frames.check_column_order(X, self.column_labels_)
        return items

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Train on the square matrix or, if a kernel or metric is set, on the items."""
        self._check_options()
        values, reference, learnt = self._measure.among(self._read(X, reset=True))
        matrix = matrices.check_square(values, self._is_kernel, count_threads(self.n_jobs))
        weights = check_weights(sample_weight, len(matrix))
        grid = self._make_grid(
            effective_items(int(np.count_nonzero(weights)), float(weights.sum()))
        )
        require_memory(
            8 * grid.n_units * (6 * len(matrix) + 2 * grid.n_units),
            f"A map of {grid.n_units:,} units for {len(matrix):,} items",
            "Choose a smaller shape.",
        )
        space, rng = MatrixSpace(matrix, self._is_kernel), make_rng(self.random_state)
        self._fit_matrix(space, weights, self._make_plan(grid), rng)
        self.reference_, self.learnt_params_ = reference, learnt
        self.near_items_, self.names_ = space.near_items(NEAR_ITEMS), frames.index_names(X)
        return self

    def _fit_matrix(
        self, space: MatrixSpace, weights: Array, plan: Plan, rng: np.random.Generator
    ) -> None:
        raise NotImplementedError

    def _terms(self, rows: Array, threads: int) -> tuple[Array, float, Array]:
        """(table, factor, unit terms) for new items; with their own terms, squared distances."""
        raise NotImplementedError

    def _blocks(self, X: Any) -> Iterator[tuple[Any, tuple[Array, float, Array]]]:
        """Some items at a time, with their ``_terms``."""
        check_is_fitted(self)
        measure, threads, n_fitted = self._measure, count_threads(self.n_jobs), len(self.labels_)
        items = self._read(X, reset=False)
        for block in matrices.row_blocks(items, n_fitted):
            rows = block
            if not measure.is_precomputed:
                values = measure.against(block, self.reference_, self.learnt_params_)
                rows = matrices.check_rows(values, self._is_kernel, threads)
            if rows.shape[1] != n_fitted:
                raise ValueError(
                    f"X must have a column for each of the {n_fitted} training items; "
                    f"it has {rows.shape[1]}."
                )
            yield block, self._terms(rows, threads)

    def predict(self, X: Any) -> Array:
        """Each item's unit. A precomputed X is (new items, training items)."""
        threads = count_threads(self.n_jobs)
        winners = [
            _core.assign_from_table(*terms, np.zeros(terms[0].shape[1]), threads).winners
            for _, terms in self._blocks(X)
        ]
        return np.concatenate(winners).astype(np.intp)

    def score(self, X: Any, y: Any = None) -> float:
        """The quantization error on X, negated so that higher is better.

        A precomputed kernel does not tell a new item's similarity to itself. The score is then the
        negated mean squared distance without that term, which is the same for every map.
        """
        measure, errors = self._measure, []
        for block, (table, factor, unit_terms) in self._blocks(X):
            squared = (factor * table + unit_terms[:, None]).min(axis=0)
            if self._is_kernel and measure.is_precomputed:
                errors.append(squared)
            else:
                errors.append(np.sqrt((squared + measure.selves(block)).clip(min=0)))
        return -float(np.concatenate(errors).mean())

    def _unit_space(self) -> DistanceTable:
        return DistanceTable(self.prototype_distances_)

    def _item_ties(self) -> Sparse:
        near = self.near_items_
        return super()._item_ties() if near is None else tie(near, np.ones(near.shape))

    def _typicality(self, groups: Array) -> Array:
        """How many items have each among their nearest."""
        near = np.empty(0, np.intp) if self.near_items_ is None else self.near_items_.ravel()
        return np.bincount(near, minlength=len(groups))


class DissimilarityMap(PairwiseMap):
    _is_kernel: ClassVar[bool] = False

    def __init__(
        self,
        *,
        shape: Shape = "auto",
        n_clusters: int | None = None,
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
        self.n_clusters = n_clusters
        self.metric = metric
        self.metric_params = metric_params
        self.topology = topology
        self.init = init
        self.n_epochs = n_epochs
        self.radius = radius
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose
