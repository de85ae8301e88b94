"""A SOM that knows its prototypes and the means of their rows, but not the rows."""

from typing import Any, Self

import numpy as np

from pysom.common.types import Array
from pysom.maps import vector
from pysom.maps.describing.cluster import Cluster
from pysom.maps.describing.oddity import Oddity
from pysom.maps.inputs import Source
from pysom.maps.member_map import Placed
from pysom.maps.rows import as_dense, group_means
from pysom.maps.vector_data import Rows
from pysom.maps.vector_training import nearest_units
from pysom.saving.earlier import table_traits
from pysom.saving.earlier.stand_in import StandIn, not_held
from pysom.saving.earlier.table_reasons import reasons


class _Sentence(Oddity):
    def __str__(self) -> str:
        return self.differences[0]


class SOM(StandIn, vector.SOM):
    summary_: table_traits.UnitSummary
    softness_ = 0.25

    @property
    def hierarchy_(self) -> Any:  # type: ignore[override]
        raise AttributeError("hierarchy_")

    def _fit_rows(self, rows: Rows, weights: Array, source: Source) -> Self:
        return self._as_of_today()._fit_rows(rows, weights, source)

    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        if not self.__sklearn_is_fitted__():
            return self.fit(X, y, sample_weight)
        old_hits, batch = self.hits_, self._train_further(X, sample_weight)
        asked, means = self._measure(batch.vectors), self.summary_.means.copy()
        rows, counted = as_dense(asked.vectors), np.flatnonzero(batch.weights)
        units, places = np.unique(self.labels_[counted], return_inverse=True)
        own = group_means(rows[counted], places, batch.weights[counted]) * self._divisors()
        means[units] += (1 - old_hits[units] / self.hits_[units])[:, None] * (own - means[units])
        distances = np.linalg.norm(rows - self._points()[self.labels_], axis=1)
        self.summary_ = table_traits.UnitSummary.of(means, self.labels_, distances)
        return self

    def score_samples(self, X: Any = None) -> Array:
        """The negated distance to the nearest prototype that does not stand for a few strays."""
        if X is None:
            raise not_held("score_samples()", "the training rows")
        rows = self._scaled(self.encode(X))
        ordinary = np.delete(self._points(), self.stray_units_, axis=0)
        return -nearest_units(rows.items, ordinary, rows.threads, rows.has_gaps).distances

    def place(self, X: Any, n_clusters: int | None = None) -> Placed:
        units = self.predict(X)
        return Placed(units, self.unit_clusters(n_clusters)[units], self.score_samples(X))

    def kneighbors(self, X: Any = None, n_neighbors: int = 5) -> tuple[Array, Array]:
        raise not_held("kneighbors", "the training rows")

    def explain(self, X: Any, only: Any = None) -> list[Oddity]:
        found = reasons(self, as_dense(self._ask(X, only).given))
        return [_Sentence(None, None, differences=[sentence]) for sentence in found]

    def describe(
        self, n_clusters: int | None = None, *, groups: Any = None, top: int | None = None
    ) -> list[Cluster]:
        if groups is not None:
            raise not_held("groups", "the training rows")
        of_units, is_category = self.unit_clusters(n_clusters), np.zeros(self.n_features_in_, bool)
        if self.layout_ is not None:
            is_category = self.layout_.is_category
        features = table_traits.Features(self.column_names(), is_category, self._divisors())
        sizes = np.bincount(of_units[self.labels_], minlength=of_units.max() + 1)
        return table_traits.describe_clusters(
            of_units, self.hits_, sizes, self.summary_, features, self.names_
        )[:top]

    def _facts(self) -> Any:
        raise not_held("A profile", "the training rows")

    def _divisors(self) -> Array:
        return np.ones(self.n_features_in_) if self.scale_ is None else self.scale_
