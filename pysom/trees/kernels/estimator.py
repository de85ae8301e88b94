"""The subtree, subset-tree and partial-tree kernels."""

from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from pysom import _core
from pysom.common.keys import find_keys
from pysom.common.memory import require_memory
from pysom.common.options import FLAG, Rule, check_options, number, one_of
from pysom.common.threads import count_threads
from pysom.common.types import Array, Sparse
from pysom.trees.forest.container import Forest
from pysom.trees.forest.conversion import as_forest

KINDS = ("st", "sst", "pt")
DECAY = number(1e-30, 1e30)


def require_matrix_memory(rows: int, columns: int, dtype: Any) -> None:
    require_memory(
        rows * columns * np.dtype(dtype).itemsize,
        f"A {rows:,} x {columns:,} kernel matrix of {np.dtype(dtype)}",
        'TreeClassifier(kernel="auto"), ActivationMask and TreeSOM need no such matrix: their '
        "cost is linear. Or take fewer trees at a time.",
    )


class TreeKernel(TransformerMixin, BaseEstimator):
    """A tree kernel as a transformer, to stand before ``SVC(kernel="precomputed")``.

    ``transform(X)`` is the kernel of X with the fitted trees, (len(X), fitted trees). Work is
    spent only on pairs of distinct subtrees that can match.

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
    dtype : float64 or float32
        Of the result. The arithmetic is always float64.

    Attributes
    ----------
    trees_ : Forest

    Examples
    --------
    >>> import pysom
    >>> kernel = pysom.TreeKernel(decay=1, leaves="none").fit(["(S (A a) (B b))"])
    >>> kernel.transform(["(S (A a) (B z))"]).round(3)
    array([[0.5]])
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "kind": one_of(*KINDS),
        "decay": DECAY,
        "mu": DECAY,
        "leaves": one_of("nodes", "words", "none"),
        "normalize": FLAG,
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
        dtype: Any = "float64",
        n_jobs: int | None = None,
    ) -> None:
        self.kind = kind
        self.decay = decay
        self.mu = mu
        self.leaves = leaves
        self.normalize = normalize
        self.dtype = dtype
        self.n_jobs = n_jobs

    def _options(self) -> _core.KernelOptions:
        check_options(self._rules, vars(self))
        return _core.KernelOptions(self.kind, self.leaves, self.decay, self.mu)

    def _columns(self) -> _core.KernelColumns:
        """The index of the fitted trees. It is kept with the Forest, as it depends only on that."""
        options, threads = self._options(), count_threads(self.n_jobs)
        key = (self.kind, self.leaves, self.decay, self.mu, self.normalize)
        cached = self.trees_.cache
        if cached is None or cached[0] != key:
            columns = _core.KernelColumns(self.trees_.core, options, self.normalize, threads)
            cached = self.trees_.cache = key, columns
        result: _core.KernelColumns = cached[1]
        return result

    def _matrix(self, rows: Forest | None) -> Array:
        self._options()
        shape = len(self.trees_ if rows is None else rows), len(self.trees_)
        require_matrix_memory(*shape, self.dtype)
        out = np.empty(shape, self.dtype)
        try:
            threads = count_threads(self.n_jobs)
            self._columns().fill(None if rows is None else rows.core, out, threads)
        except OverflowError:
            raise self._overflow(out.dtype) from None
        return out

    def _overflow(self, dtype: object) -> ValueError:
        return ValueError(
            f"With decay={self.decay}, a raw kernel value is beyond {dtype}. "
            "Use normalize=True, or a smaller decay."
        )

    def fit(self, X: Any, y: Any = None) -> Self:
        """Keep the trees. ``y`` is ignored."""
        self._options()
        forest = as_forest(X)
        self.trees_ = Forest(forest.core, forest.names, forest.reading)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Array:
        """Fit, and return the Gram matrix at half the cost of ``transform``."""
        return self.fit(X)._matrix(None)

    def transform(self, X: Any) -> Array:
        check_is_fitted(self)
        return self._matrix(as_forest(X, self.trees_.reading))

    def features(self, X: Any) -> Sparse:
        """For "st": a CSR matrix with a column for each distinct subtree of the fitted trees.

        Its product with the transposed features of the fitted trees is ``transform(X)``.
        """
        check_is_fitted(self)
        forest = as_forest(X, self.trees_.reading)
        own = self.subtree_features(forest)
        order = np.argsort(self.trees_.core.node_hashes)
        nodes, places = find_keys(forest.core.node_hashes, self.trees_.core.node_hashes[order])
        shape = forest.n_subtrees, self.trees_.n_subtrees
        renaming = sparse.csr_matrix((np.ones(len(nodes)), (nodes, order[places])), shape=shape)
        return (own @ renaming).astype(self.dtype).sorted_indices()

    def subtree_features(self, forest: Forest) -> Sparse:
        """Like :meth:`features`, but with a column for each distinct subtree of ``forest``."""
        if self.kind != "st":
            raise ValueError(f'Only kind="st" has explicit features; this is "{self.kind}".')
        features = forest.core.counts().copy()
        logs = _core.subtree_log_weights(forest.core, self._options())[features.indices]
        starts, sizes = features.indptr[:-1], np.diff(features.indptr)
        if self.normalize:
            logs -= np.maximum.reduceat(logs, starts).clip(min=-1e300).repeat(sizes)
        elif logs.max(initial=0) > np.log(np.finfo(self.dtype).max) / 2:
            raise self._overflow(np.dtype(self.dtype))
        features.data *= np.exp(logs)
        if self.normalize:
            lengths = np.sqrt(np.add.reduceat(features.data**2, starts))
            features.data /= lengths.clip(min=1).repeat(sizes)
        features.eliminate_zeros()
        return features


def tree_kernel(
    X: Any,
    Y: Any = None,
    kind: str = "sst",
    *,
    decay: float = 0.4,
    mu: float = 0.4,
    leaves: str = "nodes",
    normalize: bool = True,
    dtype: Any = "float64",
    n_jobs: int | None = None,
) -> Array:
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
    kernel = TreeKernel(
        kind, decay=decay, mu=mu, leaves=leaves, normalize=normalize, dtype=dtype, n_jobs=n_jobs
    )
    return kernel.fit_transform(X) if Y is None or Y is X else kernel.fit(Y).transform(X)
