"""The SOM for vectors."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from pysom.common.errors import NotHeldError
from pysom.common.memory import require_memory
from pysom.common.options import FLAG, Rule, check_weights, draw_seed, make_rng
from pysom.common.threads import count_threads
from pysom.common.types import Array, Seed, Sparse
from pysom.maps import frames, imputation, inputs, numbers, start, tables
from pysom.maps.base import BaseMap, Radius, Shape
from pysom.maps.communities.hierarchy import Hierarchy, cluster_rows
from pysom.maps.describing.company import Company
from pysom.maps.describing.contrast import Facts
from pysom.maps.describing.limits import ChangeLimits
from pysom.maps.describing.oddity import Change, Oddity
from pysom.maps.describing.tables import Columns
from pysom.maps.member_map import Asked, MemberMap
from pysom.maps.members import MOST_SAMPLED, Members, Reservoir
from pysom.maps.search import distances_between
from pysom.maps.spaces import Points
from pysom.maps.training import Trained
from pysom.maps.vector_data import LocalRows, Rows
from pysom.maps.vector_training import fit_rows, nearest_units, update_rows


class SOM(ClassNamePrefixFeaturesOutMixin, TransformerMixin, MemberMap):
    """The batch self-organizing map for vectors.

    X is an array, a DataFrame of pandas or Polars, or a sparse matrix. Cells may be missing: a
    distance is then taken over the cells that are there, and enlarged to make up for the others.
    In a DataFrame, text with few values counts as categories, and text that differs from row to
    row as the rows' names.

    float32 input is trained in float32, and anything else in float64. An epoch costs at most
    items x units x features multiply-adds, and far fewer on data with structure. Other options and
    results are those of :class:`~pysom.maps.base.BaseMap` and
    :class:`~pysom.maps.member_map.MemberMap`. The map keeps a copy of its training rows, and finds
    their neighbours and clusters when those are first asked for.

    Parameters
    ----------
    scale : bool
        Whether to divide each column by its standard deviation, so that all count alike. Distances
        and errors are then in deviations; prototypes stay in the columns' own units.
    toroidal : bool
        Whether opposite edges of the map meet. A hexagonal map then needs an even number of rows.

    Attributes
    ----------
    codebook_ : array (units, features)
    scale_ : array (features,) or None
        What each column is divided by.
    names_ : list of str or None
        The training rows' names, if they had any.
    layout_ : TableLayout or None
        For a table with text. Its ``notes`` say what was done with each column.

    Examples
    --------
    >>> import numpy as np, pysom
    >>> X = np.repeat(np.eye(3), 50, axis=0) + np.random.default_rng(0).normal(0, 0.05, (150, 3))
    >>> som = pysom.SOM(shape=(5, 5), random_state=0).fit(X)
    >>> np.bincount(som.clusters())
    array([50, 50, 50])
    """

    _option_rules: ClassVar[dict[str, Rule]] = {
        **BaseMap._option_rules,
        "scale": FLAG,
        "toroidal": FLAG,
    }
    codebook_: Array
    stray_units_: Array
    scaled_codebook_: Array | None
    scale_: Array | None
    layout_: tables.TableLayout | None
    column_labels_: list[str] | None
    softness_: float  # of impute
    change_limits_: ChangeLimits
    seed_: int  # of the search for clusters
    reservoir_: Reservoir | None  # of all batches, once there are several

    def __init__(
        self,
        *,
        shape: Shape = "auto",
        n_clusters: int | None = None,
        scale: bool = False,
        topology: str = "rectangular",
        toroidal: bool = False,
        init: Any = "pca",
        n_epochs: int = 20,
        radius: Radius = "auto",
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.shape = shape
        self.n_clusters = n_clusters
        self.scale = scale
        self.topology = topology
        self.toroidal = toroidal
        self.init = init
        self.n_epochs = n_epochs
        self.radius = radius
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return "codebook_" in vars(self)

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Train on X, (items, features). ``y`` is ignored."""
        self._check_options()
        given = inputs.read_training(X, self)
        rows = _local_rows(given.items, count_threads(self.n_jobs))
        return self._fit_rows(rows, check_weights(sample_weight, rows.shape[0]), given.source)

    def _fit_rows(self, rows: Rows, weights: Array, source: inputs.Source) -> Self:
        """What ``fit`` does once X is numbers, be they here or on a cluster."""
        used_weights = numbers.usable_weights(rows, weights, source.features(rows.shape[1]))
        n_items = numbers.count_items(rows, used_weights) if isinstance(self.shape, str) else 0
        plan, scales, given = self._make_plan(self._make_grid(n_items)), None, rows
        if self.scale:
            sources = None if source.layout is None else source.layout.sources
            scales = numbers.column_scales(rows, used_weights, sources)
            rows = rows.divided(scales)
            if not isinstance(plan.init, str):
                first = start.given_start(plan.init, plan.grid, len(scales), "features")
                plan = replace(plan, init=first / scales)
        points, trained = fit_rows(rows, used_weights, plan, rng := make_rng(self.random_state))
        self.scale_, self.layout_, self.column_labels_ = scales, source.layout, source.labels
        self.n_features_in_, self.names_ = rows.shape[1], source.names
        self.__dict__.pop("feature_names_in_", None)
        if source.has_text_labels:
            self.feature_names_in_ = np.array(source.labels, dtype=object)
        self.stray_units_, self.softness_ = trained.stray_units, imputation.SOFTNESS
        self._keep(points, trained)
        self.seed_, self.reservoir_, self.change_limits_ = draw_seed(rng), None, ChangeLimits()
        self.members_ = _members_of(given, used_weights, source.names, rng)
        return self

    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Train on one more batch of items. Each batch counts by its weight.

        The first batch settles the shape, the scales and the map's order, so it should be a fair
        sample. ``hits_`` covers all batches; ``labels_`` and the errors are those of the last.
        """
        if not self.__sklearn_is_fitted__():
            return self.fit(X, y, sample_weight)
        self._check_options()
        reservoir = self.reservoir_ or Reservoir.of(self.members_, len(self.labels_), self.seed_)
        known = {name: vars(self)[name] for name in ["hierarchy_"] if name in vars(self)}
        reservoir = reservoir.add(self._train_further(X, sample_weight))
        # The clusters stay as they are until as many rows again have come.
        if reservoir.n_seen >= 2 * reservoir.n_at_renewal:
            self.members_, self.reservoir_ = reservoir.members, reservoir.renewed()
        else:
            self.reservoir_ = reservoir
            self.__dict__.update(known)
        return self

    def _train_further(self, X: Any, sample_weight: Any) -> Members:
        """Returns the batch."""
        given = self._read(X)
        rows = self._scaled(given.items)
        weights = numbers.usable_weights(rows, check_weights(sample_weight, rows.shape[0]))
        points, old_hits = self._points().astype(rows.dtype), self.hits_
        self._keep(*update_rows(rows, weights, points, old_hits, self._make_plan(self.grid_)))
        self.hits_, self.names_ = old_hits + self.hits_, given.source.names
        return Members(given.items, weights, given.source.names)

    def _keep(self, points: Array, trained: Trained) -> None:
        self._store(trained)
        # Dividing again would round, and could move an item that two units nearly tie for.
        self.scaled_codebook_ = None if self.scale_ is None else points
        self.codebook_ = points if self.scale_ is None else points * self.scale_

    def _points(self) -> Array:
        """The prototypes where distances are taken."""
        return self.codebook_ if self.scaled_codebook_ is None else self.scaled_codebook_

    def _read(self, X: Any) -> inputs.Input:
        check_is_fitted(self)
        return inputs.read_new(X, self, inputs.Source(self.column_labels_, self.layout_))

    def _scaled(self, items: Array | Sparse) -> LocalRows:
        items = items.astype(np.result_type(items.dtype, self.codebook_.dtype), copy=False)
        rows = _local_rows(items, count_threads(self.n_jobs))
        return rows if self.scale_ is None else rows.divided(self.scale_)

    @property
    def _n_features_out(self) -> int:
        return len(self.codebook_)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """One for each unit. A table's columns of text make its features more than its columns."""
        check_is_fitted(self)
        names: Array = super().get_feature_names_out(None if self.layout_ else input_features)
        return names

    def _unit_space(self) -> Points:
        return Points(self._points())

    def column_names(self) -> list[str]:
        """The names of the columns of ``codebook_``."""
        check_is_fitted(self)
        return inputs.Source(self.column_labels_, self.layout_).features(self.n_features_in_)

    def encode(self, X: Any) -> Array | Sparse:
        """X as numbers under ``column_names()``, in their own units, with NaN for gaps."""
        return self._read(X).items

    def predict(self, X: Any) -> Array:
        """Each item's unit. A row with no cell at all is as near to one as to any, and gets 0."""
        return self._winners(self._scaled(self.encode(X)))

    def transform(self, X: Any) -> Array:
        """(items, units): the distance to every prototype."""
        rows = self._scaled(self.encode(X))
        n_items, n_units = rows.shape[0], len(self.codebook_)
        what = f"The distances of {n_items:,} items to {n_units:,} units"
        require_memory(12 * n_items * n_units, what, "Pass fewer rows at a time, or use predict.")
        distances = distances_between(rows.items, self._points(), rows.has_gaps, rows.threads)
        return distances.astype(rows.dtype, copy=False)

    def score(self, X: Any, y: Any = None) -> float:
        """The quantization error on X, negated so that higher is better."""
        rows = self._scaled(self.encode(X))
        assignment = nearest_units(rows.items, self._points(), rows.threads, rows.has_gaps)
        weights = numbers.usable_weights(rows, np.ones(rows.shape[0]))
        return -float(np.average(assignment.distances, weights=weights))

    def impute(self, X: Any) -> Any:
        """A copy of X with each gap filled from the prototypes nearest to its row.

        A DataFrame comes back as one, with the likeliest category in a column of text.
        """
        items = self.encode(X)
        filled, rows = items.copy(), self._scaled(items)
        if not rows.has_gaps:
            return frames.with_columns(X, {}) if frames.is_frame(X) else filled
        is_gap = np.isnan(items)
        gapped = is_gap.any(axis=1)
        guesses = imputation.estimates(
            rows.items[gapped],
            self._points(),
            self.codebook_,
            self._ordinary_hits(),
            self.softness_,
            rows.threads,
        )
        filled[is_gap] = guesses[is_gap[gapped]]
        return (
            imputation.filled_frame(X, filled, is_gap, self.layout_)
            if frames.is_frame(X)
            else filled
        )

    def _ordinary_hits(self) -> Array:
        hits = self.hits_.copy()
        hits[self.stray_units_] = 0
        return hits

    @cached_property
    def hierarchy_(self) -> Hierarchy:  # type: ignore[override]
        check_is_fitted(self)
        alike, rng = self._look_alikes, np.random.default_rng(self.seed_)
        found = cluster_rows(alike.tied(), self._member_units[alike.firsts], rng)
        return self._for_members(found)

    @property
    def _keeps_sample(self) -> bool:
        return self.reservoir_ is not None or super()._keeps_sample

    @cached_property
    def _member_units(self) -> Array:
        return (
            self._winners(self._scaled(self.members_.vectors))
            if self._keeps_sample
            else self.labels_
        )

    def _of_members(self, values: Array) -> Array:
        if self.reservoir_ is not None:
            raise NotHeldError("After partial_fit the map no longer holds the rows of one batch.")
        return super()._of_members(values)

    def _ask(self, X: Any, only: Any = None) -> Asked:
        read = self._read(X)
        values = read.items
        names: Sequence[object] = read.source.names or range(read.items.shape[0])
        if only is not None:
            values, names = values[only], [names[at] for at in np.arange(len(names))[only]]
        return replace(self._measure(values), names=names, first_number=int(frames.is_table(X)))

    def _measure(self, values: Array | Sparse) -> Asked:
        rows = self._scaled(values)
        units = self._winners(rows)
        is_blank = np.asarray(np.isnan(values).all(axis=1)) if rows.has_gaps else None
        return Asked(self._filled(rows, units), values, None, units, is_blank)

    def _winners(self, rows: LocalRows) -> Array:
        found = nearest_units(rows.items, self._points(), rows.threads, rows.has_gaps)
        return found.winners.astype(np.intp)

    def _member_vectors(self) -> Array | Sparse:
        return self._filled(self._scaled(self.members_.vectors), self._member_units)

    def _filled(self, rows: LocalRows, units: Array) -> Array | Sparse:
        """A gap takes the value of the row's unit."""
        if not rows.has_gaps:
            return rows.items
        return np.where(np.isnan(rows.items), self._points()[units], rows.items)

    def _nearest_units(self, units: Array, others: Array) -> Array:
        points = self._points()
        return nearest_units(points[units], points[others], count_threads(self.n_jobs)).winners

    def _columns(self) -> Columns:
        is_category = np.zeros(self.n_features_in_, bool)
        if self.layout_ is not None:
            is_category = self.layout_.is_category
        values, names = self.members_.vectors, self.column_names()
        return Columns(values, names, is_category, self.scale_, self.change_limits_)

    def _facts(self) -> Sequence[Facts]:
        return self._columns().facts()

    def _oddities(self, asked: Asked, company: Company) -> list[Oddity]:
        return self._columns().oddities(asked.given, company)

    def changes(self, X: Any) -> list[list[Change]]:
        check_is_fitted(self)
        source = inputs.Source(self.column_labels_, self.layout_)
        named = inputs.named_columns(X, source)
        return self._columns().changes(*named or (self.encode(X), None))


def _members_of(
    rows: Rows, weights: Array, names: list[str] | None, rng: np.random.Generator
) -> Members:
    """A copy of all the rows, or of a sample if they are many and on a cluster."""
    if isinstance(rows, LocalRows) or len(weights) <= MOST_SAMPLED:
        return Members(rows.take(np.arange(len(weights))), weights.copy(), names)
    positions = np.sort(rng.choice(len(weights), MOST_SAMPLED, replace=False))
    return Members(rows.take(positions), weights[positions], positions=positions)


def _local_rows(items: Array | Sparse, threads: int) -> LocalRows:
    return LocalRows(items, threads, numbers.find_gaps(items, threads))
