"""The features of trees, as a transformer."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from pysom.common.keys import find_keys
from pysom.common.options import AUTO, Rule, check_options, make_rng, number, one_of, whole
from pysom.common.threads import count_threads
from pysom.common.types import Array, Seed, Sparse
from pysom.trees.features.fitting import FIRST_SHARES, FeatureOptions, fit_space
from pysom.trees.features.space import Features
from pysom.trees.features.targets import target_table
from pysom.trees.forest.conversion import as_forest
from pysom.trees.somsd.estimator import SOMSD
from pysom.trees.somsd.mask import SOM_RULE, fresh_som
from pysom.trees.words.vectors import VECTORS, VectorsOption, open_vectors


def _are_shares(value: Any) -> bool:
    return (
        isinstance(value, Mapping)
        and set(value) <= set(FIRST_SHARES)
        and all(map(number(0, 1e12).accepts, value.values()))
        and any(value.values())
    )


def _are_names(value: Any) -> bool:
    is_list = isinstance(value, list | tuple) and len(value) > 0
    return is_list and all(map(one_of(*FIRST_SHARES).accepts, value))


BlocksOption: TypeAlias = str | Sequence[str] | Mapping[str, float]
BLOCKS = (
    AUTO
    | Rule(f"a list of some of {', '.join(FIRST_SHARES)}", _are_names)
    | Rule("a dict of their shares", _are_shares)
)


class TreeFeatures(TransformerMixin, BaseEstimator):
    """Turn trees into the sparse features that :class:`TreeClassifier` learns from.

    Features come in blocks, such as words, paths of labels and the Activation Mask. A block's
    share is its squared length in each row. Time and memory are linear in the nodes.

    Parameters
    ----------
    blocks : "auto", list or dict
        With "auto" the shares follow ``y`` if ``fit`` is given one, be it classes, numbers or a
        table with a column for each label. A list names the only blocks to weigh. A dict
        names the only blocks too, and fixes their shares.
    min_items : int
        A feature gets a column if at least this many distinct training items have it.
    som : SOMSD, optional
        The mask's map; a copy is fitted.
    epsilon : float or "auto"
        The mask's radius. Giving it or ``som`` keeps the mask even where it does not pay.
    vectors : model name, folder, object with encode, file or mapping, optional
        A sentence-embedding model gives the block "sentence". A file or mapping of word vectors
        gives "mean_vector" and "word_map".
    random_state, n_jobs, verbose
        The same seed gives the same features on any number of threads.

    Attributes
    ----------
    shares_ : dict
        The share of each block that was kept. They sum to 1.

    Examples
    --------
    >>> import pysom
    >>> features = pysom.TreeFeatures({"words": 3, "paths": 1})
    >>> features.fit_transform(["(form (button LogIn))", "(form (input search))"]).shape
    (2, 5)
    >>> features.get_feature_names_out().tolist()
    ['paths form/button', 'paths form/input', 'words "log"', 'words "in"', 'words "search"']
    """

    _option_rules: ClassVar[dict[str, Rule]] = {
        "blocks": BLOCKS,
        "min_items": whole(1),
        "som": SOM_RULE,
        "epsilon": AUTO | number(0, 1e6),
        "vectors": VECTORS,
    }

    def __init__(
        self,
        blocks: BlocksOption = "auto",
        *,
        min_items: int = 1,
        som: SOMSD | None = None,
        epsilon: float | str = "auto",
        vectors: VectorsOption = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.blocks = blocks
        self.min_items = min_items
        self.som = som
        self.epsilon = epsilon
        self.vectors = vectors
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None) -> Self:
        """Choose the features of a Forest, or of bracketed strings."""
        self._fit(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Sparse:
        """``fit`` and ``transform`` in one, which counts the features once."""
        return self._known_columns(*self._fit(X, y))

    def transform(self, X: Any) -> Sparse:
        """A CSR matrix (items, features) of float32. Features that training lacked are left out."""
        check_is_fitted(self)
        distinct, rows = as_forest(X, self.reading_).distinct()
        space = self.space_.with_vectors(self.vectors)
        features = space.features(distinct, count_threads(self.n_jobs), self.verbose)
        return self._known_columns(features, rows)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Each column's block and name, such as ``placed_words title/"wheat"``."""
        check_is_fitted(self)
        features = self.space_.with_vectors(self.vectors).features(self.examples_, 1)
        columns, places = find_keys(features.keys, self.keys_)
        blocks = [self.space_.blocks[at].name for at in features.blocks_of(columns).tolist()]
        names = np.empty(len(self.keys_), object)
        names[self.columns_[places]] = list(map("{} {}".format, blocks, features.names(columns)))
        return _numbered_where_equal(names)

    def _fit(self, X: Any, y: Any) -> tuple[Features, Array]:
        check_options(self._option_rules, vars(self))
        forest, threads = as_forest(X), count_threads(self.n_jobs)
        distinct, rows = forest.distinct()
        targets = None if y is None else target_table(y, rows)
        options = feature_options(self)
        space, contents = fit_space(
            distinct, targets, options, make_rng(self.random_state), threads
        )
        features = Features(space, contents, threads)
        sizes = np.concatenate([counts.n_items_with() for counts in features.counts])
        kept = features.keys[sizes >= self.min_items]
        if not len(kept):
            raise ValueError(f"No feature occurs in min_items={self.min_items} distinct items.")
        self.columns_ = np.argsort(kept)
        self.keys_ = kept[self.columns_]
        self.space_, self.shares_, self.reading_ = space, space.shares(), forest.reading
        # Names take far more room than the trees that they are made from.
        self.examples_ = distinct
        return features, rows

    def _known_columns(self, features: Features, rows: Array) -> Sparse:
        columns, places = find_keys(features.keys, self.keys_)
        moves = sparse.csr_matrix(
            (np.ones(len(columns), np.float32), (columns, self.columns_[places])),
            shape=(len(features.keys), len(self.keys_)),
        )
        matrix = features.matrix() @ moves
        matrix.sort_indices()
        return matrix if len(rows) == matrix.shape[0] else matrix[rows]


def feature_options(estimator: Any) -> FeatureOptions:
    """From the options that TreeFeatures and TreeClassifier have in common."""
    has_radius = not isinstance(estimator.epsilon, str)
    options = FeatureOptions(
        som=fresh_som(estimator),
        epsilon=float(estimator.epsilon) if has_radius else FeatureOptions.epsilon,
        needs_mask=has_radius or estimator.som is not None,
        shares=estimator.blocks if isinstance(estimator.blocks, Mapping) else None,
        candidates=estimator.blocks if isinstance(estimator.blocks, list | tuple) else None,
        vectors=open_vectors(estimator.vectors),
        verbose=estimator.verbose,
    )
    options.refuse_unused()
    return options


def _numbered_where_equal(names: Array) -> Array:
    """Long names are cut short, and tables need distinct ones."""
    seen: dict[str, int] = {}
    for at, name in enumerate(names.tolist()):
        seen[name] = seen.get(name, 0) + 1
        if seen[name] > 1:
            names[at] = f"{name} #{seen[name]}"
    return names
