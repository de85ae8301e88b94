"""A TreeSOM whose documents go to the nearest prototype. In format 1 it holds nothing of them."""

from dataclasses import replace
from typing import Any

import numpy as np

from pysom.common.threads import count_threads
from pysom.common.types import Array
from pysom.maps.base import BaseMap
from pysom.maps.describing.cluster import Cluster
from pysom.maps.describing.oddity import Oddity
from pysom.maps.member_map import Asked, Placed
from pysom.maps.members import Members
from pysom.maps.rows import unit_rows
from pysom.maps.vector_training import nearest_units
from pysom.saving.earlier.document_reasons import Company, find_oddities
from pysom.saving.earlier.document_traits import Traits, describe_clusters
from pysom.saving.earlier.documents import MOST_JUDGES, SAME_DISTANCE, Documents, Kinds, scores_of
from pysom.saving.earlier.format1 import scores_from_units
from pysom.saving.earlier.stand_in import StandIn, not_held
from pysom.trees.features.space import Features, FeatureSpace
from pysom.trees.forest.conversion import as_forest
from pysom.trees.mapping import estimator
from pysom.trees.mapping.projection import Projection
from pysom.trees.somsd.estimator import SOMSD


class TreeSOM(StandIn, estimator.TreeSOM):
    space_: FeatureSpace
    projection_: Projection
    documents_: Documents | None  # None in format 1, as are the next two
    kinds_: Kinds
    traits_: Traits

    @property
    def members_(self) -> Members:  # type: ignore[override]
        held = self._documents("kneighbors")
        return Members(held.points, np.ones(len(held.rows)), held.names, held.rows, held.positions)

    @property
    def names_(self) -> list[str] | None:  # type: ignore[override]
        held = self.documents_
        return held.names if held and held.positions is None else None

    @property
    def som_(self) -> SOMSD | None:
        return self.space_.som

    def score_samples(self, X: Any = None) -> Array:
        if X is not None:
            return self.place(X).scores
        held = self._documents("score_samples()")
        self._asked_about(None)
        return np.asarray(self._scores_of(held.points)[held.rows])

    def place(self, X: Any, n_clusters: int | None = None) -> Placed:
        (_, projections, rows), threads = self._project(X), count_threads(self.n_jobs)
        points = unit_rows(projections)
        if self.documents_ is None:
            n_items = len(self.labels_)
            scores = scores_from_units(projections, self.codebook_, self.hits_, n_items, threads)
        else:
            scores = self._scores_of(points)
        units = self._units(Asked(points, None))[rows]
        return Placed(units, self.unit_clusters(n_clusters)[units], scores[rows])

    def predict(self, X: Any) -> Array:
        asked = self._ask(X)
        return np.asarray(self._units(asked)[asked.rows])

    def describe(
        self, n_clusters: int | None = None, *, groups: Any = None, top: int | None = None
    ) -> list[Cluster]:
        documents = self._documents("describe")
        if groups is not None:
            raise not_held("groups", "the training documents' features")
        clusters = describe_clusters(self.traits_, documents, self.unit_clusters(n_clusters))
        sizes = np.bincount(self.clusters(n_clusters), minlength=len(clusters))
        return [replace(cluster, size=int(sizes[cluster.number])) for cluster in clusters[:top]]

    def explain(self, X: Any, only: Any = None) -> list[Oddity]:
        documents, asked = self._documents("explain"), self._ask(X, only)
        count, groups = min(MOST_JUDGES, len(documents.rows)), self._unit_clusters(None)
        alike = self._look_alikes
        distances, near = alike.members_at(alike.nearest(asked.vectors, count), count)
        distances = np.where(distances < SAME_DISTANCE, 0, distances)
        names = [[documents.names[item] for item in each] for each in near[:, :2].tolist()]
        company = Company(distances, names, groups[documents.units[documents.rows[near]]])
        clusters = describe_clusters(self.traits_, documents, groups)
        oddities = find_oddities(asked.given, company, self.traits_, groups, clusters)
        return [oddities[row] for row in np.asarray(asked.rows).tolist()]

    def _documents(self, action: str) -> Documents:
        if self.documents_ is None:
            raise not_held(action, "the training documents' vectors")
        return self.documents_

    def _facts(self) -> Any:
        raise not_held("A selection's traits", "the training documents' facts")

    def _facts_of(self, X: Any) -> Any:
        return self._facts()

    def _scores_of(self, points: Array) -> Array:
        return scores_of(points, self._documents(""), self.projection_, count_threads(self.n_jobs))

    def _unit_clusters(self, n_clusters: int | None) -> Array:
        if self.documents_ is None:
            return BaseMap._unit_clusters(self, n_clusters)
        return self.kinds_.unit_clusters(n_clusters)

    def _units(self, asked: Asked | None) -> Array:
        assert asked is not None
        found = nearest_units(asked.vectors, self.codebook_, count_threads(self.n_jobs))
        return found.winners.astype(np.intp)

    def _project(self, X: Any, only: Any = None) -> tuple[Features, Array, Array]:
        """The distinct items' features and projections, and each item's row among them."""
        forest, threads = as_forest(X, self.reading_), count_threads(self.n_jobs)
        distinct, rows = (forest if only is None else forest[only]).distinct()
        features = self.space_.with_vectors(self.vectors).features(distinct, threads)
        return features, self.projection_.apply(features.matrix(), features.keys, threads), rows

    def _ask(self, X: Any, only: Any = None) -> Asked:
        features, projections, rows = self._project(X, only)
        return Asked(unit_rows(projections), features, rows)
