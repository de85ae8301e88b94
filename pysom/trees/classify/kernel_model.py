"""An SVM on a tree kernel, on a function of the user's, or on a matrix computed beforehand."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from hashlib import blake2b
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import check_array

from pysom import _core
from pysom.common.options import Rule, instance_of, one_of
from pysom.common.types import Array, Sparse
from pysom.trees.classify import svm
from pysom.trees.classify.kernel_search import choose_weights, fit_duals, make_definite
from pysom.trees.classify.working_set import scores_in_blocks
from pysom.trees.forest.container import Forest
from pysom.trees.kernels.estimator import KINDS, TreeKernel, settings_of
from pysom.trees.kernels.matrices import kernel_matrix
from pysom.trees.words.vectors import VectorsOption

KERNEL = (
    one_of(*KINDS, "precomputed")
    | instance_of(TreeKernel, "a TreeKernel")
    | Rule("a function of two Forests", lambda value: callable(value) and type(value) is not type)
)
# The first of each serves where there is nothing to validate on.
DECAYS = {"st": (0.4, 0.1, 0.8, 1.1), "sst": (0.4, 0.05, 0.15, 0.8), "pt": (0.4, 0.15, 0.8)}
_ASYMMETRY = 1e-4  # of the largest value; rounding to float32 or to five digits stays below it
_ROWS_CHECKED = 256


@dataclass(frozen=True)
class KernelModel:
    kernel: TreeKernel  # fitted on the support trees alone
    duals: Sparse  # (machines, support trees)
    intercept: Array

    @property
    def settings(self) -> dict[str, Any]:
        names, settings = self.kernel.trees_.reading.part_names, settings_of(self.kernel)
        weights = dict(zip(names, settings.weights, strict=True))
        return {"decay": settings.decay} | ({"weights": weights} if len(names) > 1 else {})

    def with_vectors(self, vectors: VectorsOption) -> "KernelModel":
        """The model, with its word vectors where the option says that they are now."""
        if vectors is None or self.kernel.vectors_ is None:
            return self
        return replace(self, kernel=copy(self.kernel).set_params(vectors=vectors))

    def scores(self, forest: Forest, threads: int) -> Array:
        matrix = partial(kernel_matrix, settings_of(self.kernel), dtype=np.float64, threads=threads)
        scores: Array = scores_in_blocks(matrix, forest, self.kernel.trees_, self.duals, threads)
        scores += self.intercept
        return scores


@dataclass(frozen=True)
class FunctionModel:
    duals: Sparse
    intercept: Array
    function: Callable[[Forest, Forest], Any]
    support: Forest

    def with_vectors(self, vectors: VectorsOption) -> "FunctionModel":
        return self

    def scores(self, forest: Forest, threads: int) -> Array:
        matrix = partial(_call, self.function)
        scores = scores_in_blocks(matrix, forest, self.support, self.duals, threads)
        scores += self.intercept
        return scores


@dataclass(frozen=True)
class PrecomputedModel:
    duals: Sparse
    intercept: Array

    def scores(self, matrix: Any, threads: int) -> Array:
        """``matrix`` is (items, training items)."""
        values = check_array(matrix, dtype=[np.float64, np.float32], ensure_min_samples=0)
        if values.shape[1] != self.duals.shape[1]:
            raise ValueError(
                f"X has {values.shape[1]} features, but TreeClassifier is expecting "
                f"{self.duals.shape[1]} features as input: a kernel value for each training item."
            )
        scores = _core.weigh_columns(values, self.duals, threads)
        scores += self.intercept
        return scores


def fit_kernel(
    kernel: Any,
    decay: float | str,
    vectors: VectorsOption,
    forest: Forest,
    examples: svm.Examples,
    search: svm.Search,
) -> tuple[KernelModel | FunctionModel, svm.Choice]:
    """``forest`` holds the distinct items. A TreeKernel keeps the settings that it states."""
    if callable(kernel):
        return _fit_function(kernel, forest, examples, search)
    fresh = TreeKernel(kernel) if isinstance(kernel, str) else clone(kernel)
    if vectors is not None:
        if fresh.vectors is not None:
            raise ValueError("vectors is given to both the classifier and its kernel; drop one.")
        fresh.set_params(vectors=vectors)
    settings = settings_of(fresh.fit(forest))
    decays = DECAYS[kernel] if isinstance(kernel, str) else (fresh.decay,)
    decays = decays if isinstance(decay, str) else (float(decay),)
    settings = replace(settings, decay=decays[0])
    if fresh.weights is None and len(settings.weights) > 1:
        settings = replace(settings, weights=choose_weights(settings, forest, examples, search))
        fresh.set_params(weights=settings.weights)

    def matrix(decay: float, rows: Forest | None, columns: Forest) -> Array:
        own = replace(settings, decay=decay)
        return kernel_matrix(own, rows, columns, np.float32, search.threads)

    choice, duals = fit_duals(
        matrix,
        decays,
        fresh.trees_,
        examples,
        search,
        is_definite=settings.is_definite,
        copies=min(len(settings.weights), 2),
    )
    support = _support(duals)
    fresh.set_params(decay=choice.setting, vectors=settings.vectors, dtype="float64")
    return KernelModel(fresh.fit(forest[support]), duals[:, support], duals.sum(axis=1).A1), choice


def fit_precomputed(
    matrix: Any, examples: svm.Examples, search: svm.Search
) -> tuple[PrecomputedModel, svm.Choice]:
    gram = check_array(matrix, dtype=np.float32, order="C", copy=True, input_name="X")
    if gram.shape != (examples.n_rows, examples.n_rows):
        raise ValueError(
            f'With kernel="precomputed", X is the square matrix of the kernel between the '
            f"{examples.n_rows:,} training items; got shape {gram.shape}."
        )
    _require_symmetry(gram)
    # Equal items have equal rows, and the first stands for all.
    seen: dict[bytes, int] = {}
    firsts = np.array([seen.setdefault(blake2b(row).digest(), at) for at, row in enumerate(gram)])
    examples = replace(examples, rows=firsts[examples.rows])
    make_definite(gram)
    choice, _, duals = search.fit(examples, [None], lambda _: gram)
    return PrecomputedModel(duals, duals.sum(axis=1).A1), choice


def _fit_function(
    function: Callable[[Forest, Forest], Any],
    forest: Forest,
    examples: svm.Examples,
    search: svm.Search,
) -> tuple[FunctionModel, svm.Choice]:
    def matrix(_: None, rows: Forest | None, columns: Forest) -> Array:
        values = np.array(_call(function, rows, columns), np.float32, order="C")
        if rows is None:
            _require_symmetry(values)
        return values

    # A function's result is mostly float64, and is held beside its float32 copy.
    choice, duals = fit_duals(matrix, [None], forest, examples, search, is_definite=False, copies=3)
    support = _support(duals)
    return FunctionModel(duals[:, support], duals.sum(axis=1).A1, function, forest[support]), choice


def _support(duals: Sparse) -> Array:
    return np.unique(duals.indices) if duals.nnz else np.array([0])


def _call(function: Callable[[Forest, Forest], Any], rows: Forest | None, columns: Forest) -> Array:
    rows = columns if rows is None else rows
    values = np.asarray(function(rows, columns))
    if values.shape != (len(rows), len(columns)):
        raise ValueError(
            "kernel(X, Y) must return the matrix between two Forests, here of shape "
            f"{(len(rows), len(columns))}; got shape {values.shape}."
        )
    if not max(values.max(), -values.min()) <= np.finfo(np.float32).max:
        raise ValueError("kernel(X, Y) returned a value that is not a finite float32.")
    return values


def _require_symmetry(gram: Array) -> None:
    some = slice(0, None, -(-len(gram) // _ROWS_CHECKED))
    if np.abs(gram[some] - gram[:, some].T).max() > _ASYMMETRY * np.abs(gram[some]).max():
        raise ValueError("The kernel matrix of the training items must be symmetric.")
