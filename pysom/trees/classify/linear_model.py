"""An SVM on explicit tree features."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from pysom import _core
from pysom.common.keys import positions_in
from pysom.common.types import Array, Sparse
from pysom.trees.classify import svm
from pysom.trees.classify.familiarity import Observed
from pysom.trees.features.counting import Contents
from pysom.trees.features.space import Features, FeatureSpace
from pysom.trees.words.vectors import VectorsOption

MOVED_AT_ONCE = 1 << 18
# Each machine has some weight for nearly every feature, so a model would grow with the classes
# times the features. It keeps the strongest: this many for each entry of the training matrix,
# unless it is small anyway.
WEIGHTS_PER_ENTRY, FEW_WEIGHTS = 4, 500_000
WEIGHTS_AT_ONCE = 1 << 22


@dataclass(frozen=True)
class LinearModel:
    space: FeatureSpace
    keys: Array  # sorted, of the features that training saw
    coef: Sparse  # (keys, machines)
    intercept: Array

    def with_vectors(self, option: VectorsOption) -> "LinearModel":
        return replace(self, space=self.space.with_vectors(option))

    def scores(self, matrix: Sparse, keys: Array, threads: int) -> Array:
        scores = _core.linear_scores(matrix, positions_in(keys, self.keys), self.coef, threads)
        scores += self.intercept
        return scores


def _put_common_columns_first(matrix: Sparse, sizes: Array) -> Array:
    """In place, so that the weights that the solver wants most share the cache.

    Returns the old position of each column.
    """
    order = np.argsort(~sizes.clip(max=2**16 - 1).astype(np.uint16), kind="stable")
    places = np.empty(len(order), matrix.indices.dtype)
    places[order] = np.arange(len(order))
    for first in range(0, matrix.nnz, MOVED_AT_ONCE):
        columns = matrix.indices[first : first + MOVED_AT_ONCE]
        columns[:] = places[columns]
    matrix.has_sorted_indices = False
    return order


def _most_weights(n_entries: int, class_sizes: Array) -> Array:
    """For each machine. Half the room is shared equally, and half by the classes' sizes."""
    targets = svm.targets_for(len(class_sizes))
    shares = class_sizes[targets] / max(class_sizes[targets].sum(), 1) + 1 / len(targets)
    return np.asarray(
        np.ceil(max(WEIGHTS_PER_ENTRY * n_entries, FEW_WEIGHTS) * shares / 2), np.intp
    )


def _keep_strongest(weights: Sparse, most: Array, mean_row: Array) -> Array:
    """In place, in (machines, features). Returns what the others added to the mean row's scores."""
    dropped = np.zeros(len(most))
    for machine in np.flatnonzero(np.diff(weights.indptr) > most):
        own = slice(*weights.indptr[machine : machine + 2])
        values, columns = weights.data[own], weights.indices[own]
        is_weak = np.abs(values) < np.partition(np.abs(values), -most[machine])[-most[machine]]
        dropped[machine] = (values[is_weak] * mean_row[columns[is_weak]]).sum()
        values[is_weak] = 0
    weights.eliminate_zeros()
    return dropped


def _weights(duals: Sparse, matrix: Sparse, examples: svm.Examples) -> tuple[Sparse, Array]:
    """(machines, features), and what _keep_strongest returns."""
    most = _most_weights(matrix.nnz, np.bincount(examples.classes, minlength=examples.n_classes))
    if most.min() >= matrix.shape[1]:
        return duals @ matrix, np.zeros(len(most))
    mean_row = np.full(matrix.shape[0], 1 / matrix.shape[0], np.float32) @ matrix
    step, parts, dropped = max(1, WEIGHTS_AT_ONCE // matrix.shape[1]), [], []
    for first in range(0, len(most), step):
        parts.append(duals[first : first + step] @ matrix)
        dropped.append(_keep_strongest(parts[-1], most[first : first + step], mean_row))
    return sparse.vstack(parts, "csr"), np.concatenate(dropped)


def training_matrix(space: FeatureSpace, contents: Contents, threads: int) -> tuple[Sparse, Array]:
    """The features as the solver likes them, and the columns' keys."""
    features = Features(space, contents, threads)
    contents.forget_counts()  # they are as large as the matrix
    matrix, keys = features.matrix(), features.keys
    sizes = np.concatenate([counts.n_items_with() for counts in features.counts])
    del features
    return matrix, keys[_put_common_columns_first(matrix, sizes)]


def linear_model(
    space: FeatureSpace,
    matrix: Sparse,
    keys: Array,
    examples: svm.Examples,
    duals: Sparse,
    bias: float,
) -> LinearModel:
    """From the solution for these examples."""
    coef, dropped = _weights(duals.astype(np.float32), matrix, examples)
    order = np.argsort(keys)
    intercept = bias * duals.sum(axis=1).A1 + dropped
    return LinearModel(space, keys[order], coef.T.tocsr()[order], intercept)


def fit_linear_model(
    space: FeatureSpace,
    epsilons: Sequence[float],
    contents: Contents,
    examples: svm.Examples,
    search: svm.Search,
) -> tuple[LinearModel, svm.Choice, Observed]:
    """Also returns what it was trained on."""
    keys: dict[float, Array] = {}

    def matrix_for(epsilon: float) -> Sparse:
        own = replace(space, epsilon=epsilon)
        matrix, keys[epsilon] = training_matrix(own, contents, search.threads)
        return matrix

    choice, matrix, duals = search.fit(examples, epsilons, matrix_for)
    space, own_keys = replace(space, epsilon=choice.setting), keys[choice.setting]
    model = linear_model(space, matrix, own_keys, examples, duals, search.bias)
    return model, choice, Observed(matrix, own_keys, contents)
