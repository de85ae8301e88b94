"""The subtree, subset-tree and partial-tree kernels."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from pysom.common.keys import find_keys
from pysom.common.options import FLAG, NONE, Rule, check_options, number, one_of
from pysom.common.threads import count_threads
from pysom.common.types import Array, Sparse
from pysom.trees.forest.container import Forest
from pysom.trees.forest.conversion import as_forest
from pysom.trees.kernels.matrices import (
    KernelSettings,
    kernel_matrix,
    own_copy,
    resolve_weights,
    subtree_features,
)
from pysom.trees.words.vectors import VECTORS, VectorsOption, WordVectors, open_vectors

KINDS = ("st", "sst", "pt")
DECAY = number(1e-30, 1e30)
_WEIGHT = number(0, 1e30)


def _are_weights(value: Any) -> bool:
    if isinstance(value, Mapping):
        value = list(value.values())
    is_list = isinstance(value, list | tuple) or np.ndim(value) == 1
    return is_list and all(map(_WEIGHT.accepts, value))


class TreeKernel(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A tree kernel as a transformer, to stand before ``SVC(kernel="precomputed")``.

    ``transform(X)`` is the kernel of X with the fitted trees, (len(X), fitted trees). Work is
    spent only on pairs of distinct subtrees that can match. For items with several trees
    or feature vectors, it is the sum of the kernels of corresponding trees and of the dot products
    of corresponding vectors, each normalised alone.

    Parameters
    ----------
    kind : "st", "sst" or "pt"
        Count shared whole subtrees, subset trees (Collins and Duffy) or partial trees (Moschitti).
    decay : float
        The weight of each production of a fragment; in "pt", of each skipped child. It may
        exceed 1.
    mu : float
        The weight of each node of a fragment; "pt" only.
    leaves : "nodes", "words" or "none"
        What a leaf is in "st" and "sst": a node like any other, a match of its own that adds
        nothing to its parent (KeLP), or only a part of its parent's production (SVM-light-TK).
    normalize : bool
        Divide by ``sqrt(K(x, x) K(y, y))``. Such values never overflow. A tree with no fragments,
        as a lone leaf is under ``leaves="none"``, gets 0 everywhere.
    terminal_factor : float
        A factor on each pair of nodes in which either is a leaf, as in KeLP; "pt" only.
    vectors : mapping, path or model name, optional
        Word vectors, with which "pt" becomes the smoothed partial-tree kernel: two words match as
        well as their cosine says. A mapping from words, a word2vec or GloVe file, or the folder
        or hub name of a sentence-embedding model.
    weights : dict or list, optional
        A factor on each tree and feature vector of an item, by name or in order; 1 by default.
    dtype : float64 or float32
        Of the result. The arithmetic is float64, but for the cosines of words.

    Attributes
    ----------
    trees_ : Forest
    vectors_ : WordVectors or None

    Examples
    --------
    >>> import pysom
    >>> kernel = pysom.TreeKernel(decay=1, leaves="none").fit(["(S (A a) (B b))"])
    >>> kernel.transform(["(S (A a) (B z))"]).round(3)
    array([[0.5]])
    """

    trees_: Forest
    vectors_: WordVectors | None

    _option_rules: ClassVar[dict[str, Rule]] = {
        "kind": one_of(*KINDS),
        "decay": DECAY,
        "mu": DECAY,
        "leaves": one_of("nodes", "words", "none"),
        "normalize": FLAG,
        "terminal_factor": DECAY,
        "vectors": VECTORS,
        "weights": NONE | Rule("a list or dict of numbers that are not negative", _are_weights),
        "dtype": Rule(
            "float64 or float32",
            lambda dtype: dtype in (float, np.float64, np.float32, "float64", "float32"),
        ),
    }

    def __init__(
        self,
        kind: str = "sst",
        *,
        decay: float = 0.4,
        mu: float = 0.4,
        leaves: str = "nodes",
        normalize: bool = True,
        terminal_factor: float = 1.0,
        vectors: VectorsOption = None,
        weights: Mapping[Any, float] | Sequence[float] | None = None,
        dtype: Any = "float64",
        n_jobs: int | None = None,
    ) -> None:
        self.kind = kind
        self.decay = decay
        self.mu = mu
        self.leaves = leaves
        self.normalize = normalize
        self.terminal_factor = terminal_factor
        self.vectors = vectors
        self.weights = weights
        self.dtype = dtype
        self.n_jobs = n_jobs

    def _check_options(self) -> None:
        check_options(self._option_rules, vars(self))
        if self.kind != "pt" and (self.vectors is not None or self.terminal_factor != 1):
            name = "terminal_factor" if self.vectors is None else "vectors"
            raise ValueError(f'{name} is an option of the kernel "pt", but this is "{self.kind}".')

    @property
    def _n_features_out(self) -> int:
        return len(self.trees_)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Keep the trees. ``y`` is ignored."""
        self._check_options()
        forest = as_forest(X)
        resolve_weights(self.weights, forest.reading.part_names)
        self.trees_, self.vectors_ = own_copy(forest), open_vectors(self.vectors)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Array:
        """Fit, and return the Gram matrix at half the cost of ``transform``."""
        return _matrix(self.fit(X), self.trees_)

    def transform(self, X: Any) -> Array:
        """The kernel of each item of X with each fitted one."""
        return _matrix(self, X)

    def features(self, X: Any) -> Sparse:
        """For "st": a CSR matrix with a column for each distinct subtree of the fitted trees.

        Its product with the transposed features of the fitted trees is ``transform(X)``.
        """
        check_is_fitted(self)
        forest = as_forest(X, self.trees_.reading)
        own = subtree_features(settings_of(self), forest, self.dtype)
        order = np.argsort(self.trees_.core.node_hashes)
        nodes, places = find_keys(forest.core.node_hashes, self.trees_.core.node_hashes[order])
        shape = forest.n_subtrees, self.trees_.n_subtrees
        renaming = sparse.csr_matrix((np.ones(len(nodes)), (nodes, order[places])), shape=shape)
        return (own @ renaming).astype(self.dtype).sorted_indices()


def settings_of(kernel: TreeKernel) -> KernelSettings:
    """The options of a fitted kernel, as the plain functions take them."""
    check_is_fitted(kernel)
    kernel._check_options()
    return KernelSettings(
        kernel.kind,
        kernel.decay,
        kernel.mu,
        kernel.leaves,
        kernel.normalize,
        kernel.terminal_factor,
        kernel.vectors_ and kernel.vectors_.found_at(kernel.vectors),
        resolve_weights(kernel.weights, kernel.trees_.reading.part_names),
    )


def _matrix(kernel: TreeKernel, X: Any) -> Array:
    """Always an array, whereas ``set_output`` can make ``transform`` return a table."""
    settings, threads = settings_of(kernel), count_threads(kernel.n_jobs)
    rows = None if X is kernel.trees_ else as_forest(X, kernel.trees_.reading)
    return kernel_matrix(settings, rows, kernel.trees_, kernel.dtype, threads)


def tree_kernel(X: Any, Y: Any = None, kind: str = "sst", **options: Any) -> Array:
    """The kernel matrix (len(X), len(Y)) of two Forests or lists of bracketed strings.

    Without Y it is the Gram matrix of X. The options are those of :class:`TreeKernel`. A matrix
    that cannot fit in memory raises ``MemoryError`` before any work.

    Examples
    --------
    >>> import pysom
    >>> trees = ["(S (A a) (B b))", "(S (A a) (B z))"]
    >>> pysom.tree_kernel(trees, decay=1, leaves="none", normalize=False)
    array([[6., 3.],
           [3., 6.]])
    """
    kernel = TreeKernel(kind, **options).fit(X if Y is None else Y)
    return _matrix(kernel, kernel.trees_ if Y is None or Y is X else X)
