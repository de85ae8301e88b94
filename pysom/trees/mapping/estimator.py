"""A map of whole documents."""

from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd
from sklearn.utils.validation import check_is_fitted

from pysom import _core
from pysom.common.keys import find_keys
from pysom.common.options import Rule, check_weights, draw_seed, make_rng, whole
from pysom.common.threads import count_threads, ordered_map, serial_blas
from pysom.common.types import Array, Seed, Sparse
from pysom.maps.base import BaseMap, Radius, Shape
from pysom.maps.spaces import Points
from pysom.maps.vector_training import fit_vectors_on_sample, nearest_units
from pysom.trees.features.blocks import Recipe, TreeParts, fit_on_sample
from pysom.trees.forest.container import Forest
from pysom.trees.forest.conversion import as_forest
from pysom.trees.somsd.estimator import SOMSD
from pysom.trees.somsd.mask import SOM_RULE, fresh_som

EPSILON = 2.0
SVD_ITEMS, SVD_FEATURES = 4000, 20_000
BLOCK_ITEMS, NEAREST_UNITS = 1024, 48


class TreeSOM(BaseMap):
    """Map whole trees or documents, with no need of classes.

    The features of ``TreeClassifier(kernel="auto")`` are reduced by a truncated SVD, scaled to
    unit length, and given to the vector SOM. Time and memory are linear in the nodes. Other
    options and results are those of :class:`~pysom.maps.base.BaseMap`.

    Parameters
    ----------
    n_components : int
        The most dimensions that the SVD keeps.
    som : SOMSD, optional
        The map of nodes behind the Activation Mask; a copy is fitted.

    Attributes
    ----------
    codebook_ : array (units, components)

    Examples
    --------
    >>> import pysom
    >>> trees = ["(a b c)", "(a b c d)", "(x y z)", "(x y z w)"]
    >>> groups = pysom.TreeSOM(random_state=0).fit(trees).clusters(2)
    >>> bool(groups[0] == groups[1] != groups[2] == groups[3])
    True
    """

    option_rules: ClassVar[dict[str, Rule]] = {
        **BaseMap.option_rules,
        "n_components": whole(1),
        "som": SOM_RULE,
    }

    def __init__(
        self,
        *,
        shape: Shape = "auto",
        n_components: int = 256,
        som: SOMSD | None = None,
        topology: str = "rectangular",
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
        self.topology = topology
        self.init = init
        self.n_epochs = n_epochs
        self.radius = radius
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Train on a Forest or on bracketed strings. ``y`` is ignored."""
        self.check_options()
        forest = as_forest(X)
        rng = make_rng(self.random_state)
        distinct, rows = forest.distinct()
        weights = np.bincount(rows, check_weights(sample_weight, len(forest)))
        self.som_ = fit_on_sample(fresh_som(self), distinct, weights, rng)
        features, keys = self._features(distinct)
        self._fit_components(features, keys, weights, rng)
        points = _unit_rows(self._project(features, keys))
        grid = self.make_grid(int(np.count_nonzero(weights)))
        self.codebook_, trained = fit_vectors_on_sample(points, weights, self.make_plan(grid), rng)
        self.store(trained)
        self.labels_, self.reading_ = self.labels_[rows], forest.reading
        return self

    def unit_space(self) -> Points:
        return Points(self.codebook_)

    def _features(self, forest: Forest) -> tuple[Sparse, Array]:
        parts = TreeParts(forest, self.som_, Recipe(exact=True), count_threads(self.n_jobs))
        return parts.matrix(EPSILON), parts.keys

    @serial_blas()
    def _fit_components(
        self, features: Sparse, keys: Array, weights: Array, rng: np.random.Generator
    ) -> None:
        """The leading right singular vectors of a sample, over its commonest features."""
        sample = np.sort(rng.permutation(np.flatnonzero(weights))[:SVD_ITEMS])
        features = features[sample]
        counts = np.bincount(features.indices, minlength=len(keys))
        kept = np.lexsort((keys, -counts))[: min(SVD_FEATURES, np.count_nonzero(counts))]
        kept = kept[np.argsort(keys[kept])]
        rank = min(self.n_components, len(sample), len(kept))
        _, values, vectors = randomized_svd(
            features[:, kept], rank, n_iter=1, random_state=draw_seed(rng)
        )
        self.feature_keys_ = keys[kept]
        self.components_ = np.ascontiguousarray(vectors[values > 1e-4 * values[0]].T)

    def _project(self, features: Sparse, keys: Array) -> Array:
        columns, places = find_keys(keys, self.feature_keys_)
        renamed, is_known = np.zeros(len(keys), np.int32), np.zeros(len(keys), np.float32)
        renamed[columns], is_known[columns] = places, 1
        known = sparse.csr_matrix(
            (
                features.data * is_known[features.indices],
                renamed[features.indices],
                features.indptr,
            ),
            shape=(features.shape[0], len(self.feature_keys_)),
        )
        return _core.multiply_sparse(known, self.components_, count_threads(self.n_jobs))

    def _projections(self, X: Any) -> tuple[Array, Array]:
        check_is_fitted(self)
        distinct, rows = as_forest(X, self.reading_).distinct()
        return self._project(*self._features(distinct)), rows

    def transform(self, X: Any) -> Array:
        """(items, components): the unit vectors that the map sees."""
        projections, rows = self._projections(X)
        points: Array = _unit_rows(projections)[rows]
        return points

    def predict(self, X: Any) -> Array:
        """Each item's unit."""
        projections, rows = self._projections(X)
        points, threads = _unit_rows(projections), count_threads(self.n_jobs)
        units: Array = nearest_units(points, self.codebook_, threads).winners[rows].astype(np.intp)
        return units

    def score_samples(self, X: Any) -> Array:
        """How unusual each item is. As in scikit-learn, **lower is more unusual**; 0 is the most.

        It is the negated mean distance to the nearest sqrt(n) training items, each standing at its
        prototype. So an odd document scores low even where it has a unit to itself, and what the
        SVD cannot see of it counts as distance too.
        """
        projections, rows = self._projections(X)
        used, threads = np.flatnonzero(self.hits_), count_threads(self.n_jobs)
        prototypes, n_items = self.codebook_[used].astype(np.float64), len(self.labels_)
        shares = self.hits_[used] / self.hits_.sum() * np.sqrt(n_items)
        # Features have unit length.
        offsets, nearest = 1 + np.square(prototypes).sum(axis=1), min(len(used), NEAREST_UNITS)

        def score(points: Array) -> Array:
            squared = offsets - 2 * _core.multiply_transposed(points, prototypes, 1)
            units = np.argpartition(squared, nearest - 1, axis=1)[:, :nearest]
            units = np.take_along_axis(units, np.take_along_axis(squared, units, 1).argsort(1), 1)
            distances = np.sqrt(np.take_along_axis(squared, units, 1).clip(min=0))
            weights = np.diff(shares[units].cumsum(axis=1).clip(max=1), axis=1, prepend=0)
            return -np.average(distances, axis=1, weights=weights)

        blocks = (
            projections[at : at + BLOCK_ITEMS] for at in range(0, len(projections), BLOCK_ITEMS)
        )
        scores: Array = np.concatenate([np.empty(0), *ordered_map(score, blocks, threads)])[rows]
        return scores


def _unit_rows(points: Array) -> Array:
    lengths = np.sqrt(np.einsum("ij,ij->i", points, points))
    unit: Array = points / np.where(lengths > 0, lengths, 1)[:, None]
    return unit
