"""A map of whole documents."""

from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from pysom.common.options import NONE, Rule, check_weights, make_rng, whole
from pysom.common.threads import count_threads
from pysom.common.types import Array, Seed
from pysom.maps.base import BaseMap, Radius, Shape
from pysom.maps.description import Cluster
from pysom.maps.spaces import Points
from pysom.maps.vector_training import nearest_units
from pysom.trees.features.space import Features
from pysom.trees.forest.conversion import as_forest
from pysom.trees.mapping import training
from pysom.trees.mapping.embedding import embed
from pysom.trees.mapping.format1 import scores_from_units
from pysom.trees.mapping.geometry import unit_rows
from pysom.trees.mapping.kinds import find_kinds
from pysom.trees.mapping.neighbours import MOST_JUDGES, Documents
from pysom.trees.mapping.oddities import Company, Oddity, find_oddities
from pysom.trees.mapping.traits import describe_clusters, find_traits
from pysom.trees.somsd.estimator import SOMSD
from pysom.trees.somsd.mask import SOM_RULE, fresh_som
from pysom.trees.words.vectors import VECTORS, VectorsOption, open_vectors

# The mask is a small part of the features, so a quick map of nodes serves as well as a full one.
NODE_MAP = {"shape": (30, 30), "n_epochs": 6}


class TreeSOM(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseMap):
    """Map whole trees or documents, find their kinds, and tell which are unusual and why.

    It needs no classes. Each document's features are reduced to a short vector, and a SOM is
    trained on those. Time and memory are linear in the nodes. Other options and results are those
    of :class:`~pysom.maps.base.BaseMap`; ``shape="auto"`` grows if there are many kinds.

    Parameters
    ----------
    n_components : int
        The most numbers in a document's vector.
    som : SOMSD, optional
        The map of nodes behind the Activation Mask; a copy is fitted.
    vectors : mapping, path or model name, optional
        Word vectors, which make documents alike whose words differ but mean the same.

    Attributes
    ----------
    codebook_ : array (units, components)

    Examples
    --------
    >>> import pysom
    >>> trees = ["(book title isbn)", "(book title isbn year)", "(cd track)", "(cd track track)"]
    >>> som = pysom.TreeSOM(random_state=0).fit(trees)
    >>> groups = som.clusters()
    >>> bool(groups[0] == groups[1] != groups[2] == groups[3])
    True
    >>> som.kneighbors(["(book title isbn year price)"], n_neighbors=2)[1].tolist()
    [[1, 0]]
    """

    option_rules: ClassVar[dict[str, Rule]] = {
        **BaseMap.option_rules,
        "n_components": whole(1),
        "som": SOM_RULE,
        "vectors": VECTORS,
    }
    documents_: Documents | None  # None in a model of format 1, as are kinds_ and traits_

    def __init__(
        self,
        *,
        shape: Shape = "auto",
        n_components: int = 256,
        som: SOMSD | None = None,
        vectors: VectorsOption = None,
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
        self.n_components = n_components
        self.som = som
        self.vectors = vectors
        self.topology = topology
        self.toroidal = toroidal
        self.init = init
        self.n_epochs = n_epochs
        self.radius = radius
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Train on a Forest or on bracketed strings. ``y`` is ignored."""
        self.check_options()
        forest, rng, threads = as_forest(X), make_rng(self.random_state), count_threads(self.n_jobs)
        given = check_weights(sample_weight, len(forest))
        distinct, rows = forest.distinct()
        weights, vectors = np.bincount(rows, given), open_vectors(self.vectors)
        node_map = fresh_som(self).set_params(**NODE_MAP if self.som is None else {})
        embedded = embed(distinct, weights, node_map, vectors, self.n_components, rng, threads)
        features, projection, points, tags, crowds, variety = embedded

        founders = training.find_founders(points, tags, weights, crowds, rng)
        grid = self.make_grid(
            training.count_for_shape(int(np.count_nonzero(weights)), len(founders))
        )
        plan = self.make_plan(grid)
        codebook, trained = training.fit_map(points, weights, crowds, founders, plan, rng)
        masses = weights / np.median(given[given > 0])
        documents = Documents(points, masses, trained.labels, rows, list(forest.names))
        full_points = projection.in_full(points)
        kinds = find_kinds(full_points, tags, masses, trained.labels, codebook, variety, rng)

        self.traits_ = find_traits(features, documents, kinds)
        self.reading_, self.space_, self.projection_ = forest.reading, features.space, projection
        self.codebook_, self.documents_, self.kinds_ = codebook, documents, kinds
        self.store(replace(trained, labels=trained.labels[rows]))
        return self

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> Array:
        """``fit`` and ``transform`` in one, which reads the documents once."""
        points, rows = self.fit(X, y, sample_weight)._points(None)  # noqa: SLF001
        vectors: Array = points[rows]
        return vectors

    @property
    def som_(self) -> SOMSD | None:
        """The fitted map of nodes."""
        return self.space_.som

    @property
    def _n_features_out(self) -> int:
        return int(self.codebook_.shape[1])

    def unit_space(self) -> Points:
        return Points(self.codebook_)

    def transform(self, X: Any) -> Array:
        """(items, components): the vectors that the map sees, each of length 1."""
        _, projections, rows = self._project(X)
        vectors: Array = unit_rows(projections)[rows]
        return vectors

    def predict(self, X: Any) -> Array:
        """Each item's unit. Its cluster is ``unit_clusters()[unit]``."""
        return self._winners(X)[0]

    def score(self, X: Any, y: Any = None) -> float:
        """The quantization error on X, negated so that higher is better."""
        return -float(self._winners(X)[1].mean())

    def unit_clusters(self, n_clusters: int | None = None) -> Array:
        """(units,): each unit's cluster. An empty unit joins the nearest prototype that has items.

        Without ``n_clusters``, each kind of document is a cluster, however rare it is.
        """
        check_is_fitted(self)
        if self.documents_ is None:
            return super().unit_clusters(n_clusters)
        (NONE | whole(1)).check("n_clusters", n_clusters)
        return self.kinds_.unit_clusters(n_clusters)

    def describe(self, n_clusters: int | None = None) -> list[Cluster]:
        """The name, size, traits and typical members of each of ``clusters(n_clusters)``."""
        documents = self._documents("describe")
        clusters = describe_clusters(self.traits_, documents, self.unit_clusters(n_clusters))
        sizes = np.bincount(self.clusters(n_clusters), minlength=len(clusters))
        return [replace(cluster, size=int(sizes[cluster.number])) for cluster in clusters]

    def kneighbors(self, X: Any = None, n_neighbors: int = 5) -> tuple[Array, Array]:
        """The distances and positions of the most similar training documents, the nearest first.

        Both are (items, n_neighbors). Distances are between the vectors of ``transform``. Without
        X, the training documents are asked about, and none is its own neighbour. Past 10,000
        distinct training documents only those on nearby units are compared.
        """
        documents, extra = self._documents("kneighbors"), int(X is None)
        whole(1, len(documents.rows) - extra).check("n_neighbors", n_neighbors)
        (points, rows), threads = self._points(X), count_threads(self.n_jobs)
        found = documents.kneighbors(points, self.codebook_, n_neighbors + extra, threads)
        distances, items = found[0][rows], found[1][rows]
        if X is not None:
            return distances, items if documents.positions is None else documents.positions[items]
        is_other = items != np.arange(len(rows))[:, None]
        is_other[is_other.all(axis=1), -1] = False
        return distances[is_other].reshape(len(rows), -1), items[is_other].reshape(len(rows), -1)

    def score_samples(self, X: Any = None) -> Array:
        """How unusual each item is. As in scikit-learn, **lower is more unusual**; 0 is the least.

        It is the negated mean distance to the nearest other training documents: sqrt(n) of them,
        and at most 20. Without X, the training documents are scored.
        """
        if X is not None:
            return self.predict_with_scores(X)[1]
        documents, threads = self._documents("score_samples()"), count_threads(self.n_jobs)
        points, rows = self._points(None)
        return np.asarray(documents.scores(points, self.codebook_, self.projection_, threads)[rows])

    def predict_with_scores(self, X: Any) -> tuple[Array, Array]:
        """``predict`` and ``score_samples`` in one, which reads the documents once."""
        (_, projections, rows), threads = self._project(X), count_threads(self.n_jobs)
        points = unit_rows(projections)
        if self.documents_ is None:
            n_items = len(self.labels_)
            scores = scores_from_units(projections, self.codebook_, self.hits_, n_items, threads)
        else:
            scores = self.documents_.scores(points, self.codebook_, self.projection_, threads)
        units = nearest_units(points, self.codebook_, threads).winners
        return units[rows].astype(np.intp), scores[rows]

    def explain(self, X: Any) -> list[Oddity]:
        """For each item, what it has that is rare and what it lacks that is usual."""
        documents, threads = self._documents("explain"), count_threads(self.n_jobs)
        features, projections, rows = self._project(X)
        count, groups = min(MOST_JUDGES, len(documents.rows)), self.unit_clusters()
        distances, near = documents.kneighbors(
            unit_rows(projections), self.codebook_, count, threads
        )
        names = [[documents.names[item] for item in each] for each in near[:, :2].tolist()]
        company = Company(distances, names, groups[documents.units[documents.rows[near]]])
        clusters = describe_clusters(self.traits_, documents, groups)
        oddities = find_oddities(features, company, self.traits_, groups, clusters)
        return [oddities[row] for row in rows.tolist()]

    def _documents(self, action: str) -> Documents:
        check_is_fitted(self)
        if self.documents_ is None:
            raise ValueError(
                f"{action} needs the training documents' vectors, and a model file of format 1 "
                "does not hold them. Fit the map again."
            )
        return self.documents_

    def _project(self, X: Any) -> tuple[Features, Array, Array]:
        """The distinct items' features and projections, and each item's row among them."""
        check_is_fitted(self)
        threads = count_threads(self.n_jobs)
        distinct, rows = as_forest(X, self.reading_).distinct()
        features = self.space_.with_vectors(self.vectors).features(distinct, threads)
        return features, self.projection_.apply(features.matrix(), features.keys, threads), rows

    def _points(self, X: Any) -> tuple[Array, Array]:
        if X is None and self.documents_ is not None:
            if self.documents_.positions is not None:
                raise ValueError(
                    "A map fitted with Dask holds only a sample of its documents. Pass X."
                )
            return self.documents_.points, self.documents_.rows
        _, projections, rows = self._project(X)
        return unit_rows(projections), rows

    def _winners(self, X: Any) -> tuple[Array, Array]:
        _, projections, rows = self._project(X)
        found = nearest_units(unit_rows(projections), self.codebook_, count_threads(self.n_jobs))
        return found.winners[rows].astype(np.intp), found.distances[rows]
