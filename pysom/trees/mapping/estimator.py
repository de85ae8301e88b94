"""A map of whole documents."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from pysom.common.errors import warn_of_data
from pysom.common.options import Rule, check_weights, make_rng, whole
from pysom.common.threads import count_threads
from pysom.common.types import Array, Seed, Sparse
from pysom.maps.base import BaseMap, Radius, Shape
from pysom.maps.communities.network import count_of, groups_of_parts
from pysom.maps.describing.company import Company
from pysom.maps.describing.contrast import Facts
from pysom.maps.describing.oddity import Change, Oddity
from pysom.maps.describing.table_changes import new_column
from pysom.maps.grid import Grid, automatic_shape
from pysom.maps.member_map import Asked, MemberMap
from pysom.maps.members import LookAlikes, Members
from pysom.maps.neighbors import Neighbors
from pysom.maps.patches import fit_patches
from pysom.maps.spaces import Points
from pysom.trees.forest.container import Forest
from pysom.trees.forest.conversion import as_forest
from pysom.trees.forest.reading import DOCUMENT_FORMATS, Reading
from pysom.trees.mapping.departures import Comparison
from pysom.trees.mapping.embedding import Embedding, fit_embedding
from pysom.trees.mapping.facts import DocumentFacts, find_facts
from pysom.trees.mapping.kinds import group_documents
from pysom.trees.mapping.oddities import find_oddities, with_rare_words
from pysom.trees.mapping.paths import Shapes, find_shapes
from pysom.trees.mapping.schema import Schema, fit_schema
from pysom.trees.somsd.estimator import SOMSD
from pysom.trees.somsd.mask import SOM_RULE, fresh_som
from pysom.trees.words.vectors import VECTORS, VectorsOption, open_vectors

UNITS_PER_CLUSTER, LONGEST_SIDE = 3, 40  # of an automatic map
LOWEST_SCORE = -math.sqrt(2)  # of a document that shares nothing with any


class TreeSOM(ClassNamePrefixFeaturesOutMixin, TransformerMixin, MemberMap):
    """Map whole trees or documents, find their kinds and topics, and tell which are unusual.

    It needs no classes. The clusters come from a graph of the documents' neighbours, and each has
    a patch of the map to itself. Time and memory are near-linear in the nodes. Other options and
    results are those of :class:`~pysom.maps.base.BaseMap` and
    :class:`~pysom.maps.member_map.MemberMap`; ``shape="auto"`` grows if there are many clusters.

    Parameters
    ----------
    n_components : int
        The most numbers in a document's vector.
    som : SOMSD, optional
        A map of nodes. A copy is fitted, and its Activation Mask joins the features. Trees whose
        labels are vectors always have one.
    vectors : model name, path, mapping or object with ``encode``, optional
        A sentence model or word vectors, which make documents alike that say the same in other
        words.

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

    _option_rules: ClassVar[dict[str, Rule]] = {
        **BaseMap._option_rules,
        "n_components": whole(1),
        "som": SOM_RULE,
        "vectors": VECTORS,
    }
    _rounding = 1e-6
    embedding_: Embedding
    facts_: DocumentFacts
    schema_: Schema | None  # None if the labels are vectors

    def __init__(
        self,
        *,
        shape: Shape = "auto",
        n_clusters: int | None = None,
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
        self.n_clusters = n_clusters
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
        self._check_options()
        forest, rng, threads = as_forest(X), make_rng(self.random_state), count_threads(self.n_jobs)
        weights = check_weights(sample_weight, len(forest))
        distinct, rows = forest.distinct()
        node_map = fresh_som(self) if self.som is not None or forest.reading.label_size else None
        embedding, features, vectors = fit_embedding(
            distinct,
            node_map,
            open_vectors(self.vectors),
            self.n_components,
            np.bincount(rows, weights),
            rng,
            threads,
            self.verbose,
        )
        members = Members(vectors, weights, list(forest.names), rows)
        alike = LookAlikes(vectors, members, threads)
        directions = alike.points[:, : embedding.projection.n_directions or None]
        grouped = group_documents(
            features, rows[alike.firsts], directions, alike.masses, rng, threads
        )

        grid = self._grid_for(len(alike.counted), count_of(grouped.clusters))
        grouped = grouped.at_most(grid.n_units)
        codebook, trained = fit_patches(
            alike.points, alike.masses, grouped.clusters, self._make_plan(grid), rng
        )
        self._store(trained)
        self.reading_, self.embedding_, self.codebook_ = forest.reading, embedding, codebook
        self.members_, self.names_, self._look_alikes = members, members.names, alike
        self.hierarchy_ = tree = self._for_members(grouped.hierarchy(trained.labels))
        self.labels_ = groups_of_parts(trained.labels, tree.cells[alike.firsts])[tree.cells]
        self.schema_ = None
        if not forest.reading.label_size:
            self.schema_ = fit_schema(self._shapes(forest), tree.communities[tree.cells])
        tags = self.schema_.name_counts if self.schema_ else {}
        self.facts_ = find_facts(features, rows, tags, threads)
        self.hits_ = np.bincount(self.labels_, weights, grid.n_units)
        self.positions_ = self._positions_by(grouped.tied.ties, alike)
        if len(distinct) == 1 < len(forest) and _has_unread_text(forest):
            warn_of_data(
                "All the documents have one structure, and their text was not read. Read them with "
                "text=True (--text) to find their topics."
            )
        return self

    def _positions_by(self, ties: Sparse, alike: LookAlikes) -> Array:
        """The first of equal documents has their ties."""
        size, starts = len(self.labels_), np.arange(len(alike.firsts) + 1)
        if len(alike.firsts) < size:
            spread = sparse.csr_matrix(
                (np.ones(len(starts) - 1), alike.firsts, starts), (len(starts) - 1, size)
            )
            ties = (spread.T @ ties @ spread).tocsr()
        return self._positions(ties)

    def _grid_for(self, n_documents: int, n_clusters: int) -> Grid:
        side, count = min(math.sqrt(UNITS_PER_CLUSTER * n_clusters), LONGEST_SIDE), n_documents
        while automatic_shape(count)[0] < side:
            count += 1 + count // 16
        return self._make_grid(count)

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> Array:
        """``fit`` and ``transform`` in one, which reads the documents once."""
        members = self.fit(X, y, sample_weight).members_
        vectors: Array = members.vectors[members.rows]
        return vectors

    @property
    def som_(self) -> SOMSD | None:
        """The fitted map of nodes, if there is one."""
        return self.embedding_.space.som

    @property
    def _n_features_out(self) -> int:
        return int(self.codebook_.shape[1])

    def _unit_space(self) -> Points:
        return Points(self.codebook_)

    def transform(self, X: Any) -> Array:
        """(items, components): the vectors that the map sees, each of length 1."""
        asked = self._ask(X)
        vectors: Array = asked.vectors[asked.rows]
        return vectors

    def predict(self, X: Any) -> Array:
        """Each item's unit. Its cluster is ``unit_clusters()[unit]``."""
        asked, rows = self._asked_about(X)
        units: Array = self._units(asked)[rows]
        return units

    def score(self, X: Any, y: Any = None) -> float:
        """The mean distance to the prototypes of the items' units, negated."""
        asked = self._ask(X)
        gaps = asked.vectors - self.codebook_[self._units(asked)]
        return -float(np.linalg.norm(gaps, axis=1)[asked.rows].mean())

    def _units(self, asked: Asked | None) -> Array:
        units: Array = self._member_units[self._hosts(self._nearest(asked), self.hierarchy_)]
        return units

    def _ask(self, X: Any, only: Any = None) -> Asked:
        check_is_fitted(self)
        forest = as_forest(X, self.reading_)
        forest = forest if only is None else forest[only]
        distinct, rows = forest.distinct()
        _, vectors = self.embedding_.apply(distinct, self.vectors, count_threads(self.n_jobs))
        return Asked(vectors, forest, rows, names=forest.names)

    def _nearest_units(self, units: Array, others: Array) -> Array:
        return self.grid_.nearest(units, others)

    def _facts(self) -> Sequence[Facts]:
        return [self.facts_]

    def _facts_of(self, X: Any) -> Sequence[Facts]:
        """The same about other documents."""
        distinct, rows = as_forest(X, self.reading_).distinct()
        threads = count_threads(self.n_jobs)
        features = self.embedding_.space.with_vectors(self.vectors).features(distinct, threads)
        return [find_facts(features, rows, None, threads)]

    def _oddities(self, asked: Asked, company: Company) -> list[Oddity]:
        if self.schema_ is None or not len(forest := asked.given):
            return [Oddity(*company.whereabouts(item)) for item in range(len(asked.given))]
        oddities = find_oddities(self.schema_, self._shapes(forest), company)
        rules, threads = self.embedding_.space.text_rules, count_threads(self.n_jobs)
        return with_rare_words(oddities, forest, rules, self.facts_, self.schema_.limits, threads)

    def changes(self, X: Any) -> list[list[Change]]:
        check_is_fitted(self)
        if not len(forest := as_forest(X, self.reading_)):
            return []
        forest.require_text_labels("changes")
        assert self.schema_ is not None
        shapes = self._shapes(forest)
        changes = Comparison(self.schema_, shapes).changes()
        columns = [*map(new_column, _unread_columns(forest, self.reading_))]
        return [[*columns, *changes[shape]] for shape in shapes.of_items.tolist()]

    def _scores(self, asked: Asked | None, found: Neighbors, rows: Array) -> Array:
        """Some kinds are tighter than others, and one changed key hardly moves a vector."""
        scores, steps = (
            super()._scores(asked, found, rows),
            self._look_alikes.isolation(found)[rows],
        )
        if asked is not None and asked.given is not None and self.schema_ is not None:
            step = self.members_.judging.change_step
            steps = np.maximum(steps, step * self._are_changed(asked.given))
        return np.asarray(scores + steps * (LOWEST_SCORE - scores).clip(max=0))

    def _are_changed(self, forest: Forest) -> Array:
        return np.array([any(not each.is_of_table for each in own) for own in self.changes(forest)])

    def _shapes(self, forest: Forest) -> Shapes:
        n_levels = self.schema_.n_levels if self.schema_ else None
        return find_shapes(forest, self.embedding_.space.text_rules[0], self.reading_, n_levels)


def _unread_columns(forest: Forest, trained: Reading) -> list[str]:
    """Those that a table has gained. They are not read, since the map knows nothing of them."""
    if trained.format != "table" or trained.columns:
        return []
    return [name for name in forest.fields if name not in forest.reading.left_out]


def _has_unread_text(forest: Forest) -> bool:
    return forest.reading.format in DOCUMENT_FORMATS and not forest.reading.text
