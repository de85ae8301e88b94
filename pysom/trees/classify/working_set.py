"""An SVM whose Gram matrix is never held whole.

Each round solves exactly for the rows that are furthest from their optimum, with all other duals
fixed, and then brings every row's scores up to date from kernel rows that are made and dropped.
"""

import warnings
from collections.abc import Callable
from itertools import count
from typing import TypeAlias

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from pysom.common.progress import progress
from pysom.common.types import Array, Sparse
from pysom.trees.classify import svm
from pysom.trees.forest.container import Forest

# From rows, or None for a Gram matrix, and columns, to float32 values.
MatrixFunction: TypeAlias = Callable[[Forest | None, Forest], Array]

TOLERANCE = 0.1  # on the largest projected gradient, as in LIBLINEAR
MOST_PASSES = 60  # through all the rows; about five are usual
BLOCK_VALUES = 1 << 24


def weigh_columns(values: Array, duals: Sparse) -> Array:
    """``values @ duals.T`` in float64, which a sum of large opposed duals needs."""
    step = max(1, (1 << 17) // max(values.shape[1], 1))  # the transposed copy stays in the cache
    scores = np.empty((len(values), duals.shape[0]))
    for first in range(0, len(values), step):
        scores[first : first + step] = (duals @ values[first : first + step].T).T
    return scores


def scores_in_blocks(matrix: MatrixFunction, rows: Forest, columns: Forest, duals: Sparse) -> Array:
    """(rows, machines): the decision values of these duals, one for each of the columns."""
    step = max(1, BLOCK_VALUES // max(len(columns), 1))
    scores = np.zeros((len(rows), duals.shape[0]))
    for first in range(0, len(rows) if len(columns) else 0, step):
        block = rows if step >= len(rows) else rows[first : first + step]
        scores[first : first + step] = weigh_columns(matrix(block, columns), duals)
    return scores


def restricted(examples: svm.Examples, rows: Array) -> svm.Examples:
    """The examples on these rows, which are numbered anew."""
    places = np.full(examples.n_rows, -1)
    places[rows] = np.arange(len(rows))
    own = examples.subset(places[examples.rows] >= 0)
    return svm.Examples(places[own.rows], own.classes, own.weights, len(rows), own.n_classes)


def solve_by_working_sets(
    matrix: MatrixFunction,
    forest: Forest,
    examples: svm.Examples,
    cost: float,
    search: svm.Search,
    *,
    size: int,
    ridge: float,
) -> Sparse:
    """The duals (machines, rows). ``ridge`` is added to the Gram matrix's diagonal."""
    positive, negative = _side_weights(examples, cost)
    duals, scores = np.zeros((2, *positive.shape))
    rounds = MOST_PASSES * -(-len(forest) // size)
    for number in progress(count(), "Training", search.verbose):
        gaps = _gaps(duals, scores, positive, negative)
        if gaps.max() <= TOLERANCE:
            break
        if number == rounds:
            message = f"The SVM stopped before it converged at C={cost:g}; try a smaller C."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
            break
        # Support vectors come before other rows that are at their optimum; chance breaks ties.
        order = search.rng.permutation(len(forest))
        urgency = np.square(gaps).sum(axis=1) + 1e-12 * duals.any(axis=1)
        order = order[np.argsort(-urgency[order], kind="stable")]
        rows = np.sort(order[: min(size, np.count_nonzero(urgency))])

        gram, old = matrix(None, forest[rows]), sparse.csr_matrix(duals[rows].T)
        gram[np.diag_indices_from(gram)] += ridge
        offsets = scores[rows] - weigh_columns(gram, old) - duals[rows].sum(axis=0)
        new, _ = svm.solve(
            gram,
            restricted(examples, rows),
            cost,
            search.threads,
            start=old,
            offsets=offsets,
            tolerance=max(TOLERANCE / 2, gaps.max() / 20),
        )
        change = (new - old).tocsr()
        scores[rows] += weigh_columns(gram, change)
        del gram
        moved, others = np.unique(change.indices), np.setdiff1d(order, rows)
        scores[others] += scores_in_blocks(
            matrix, forest[others], forest[rows[moved]], change[:, moved]
        )
        scores += change.sum(axis=1).A1
        duals[rows] = new.toarray().T
    return sparse.csr_matrix(duals.T)


def _side_weights(examples: svm.Examples, cost: float) -> tuple[Array, Array]:
    """(rows, machines): 2 C times each row's weight for and against each machine's class."""
    weights = np.zeros((examples.n_rows, examples.n_classes))
    np.add.at(weights, (examples.rows, examples.classes), 2 * cost * examples.weights)
    positive = weights[:, svm.targets_for(examples.n_classes)]
    return positive, weights.sum(axis=1, keepdims=True) - positive


def _gaps(duals: Array, scores: Array, positive: Array, negative: Array) -> Array:
    """The size of the dual problem's projected gradient, in the units of a score."""
    wanted = positive * np.maximum(1 - scores, 0) - negative * np.maximum(1 + scores, 0)
    gaps = np.abs(wanted - duals) / np.maximum(positive + negative, np.finfo(float).tiny)
    # A support vector that has left the margin should shrink, though at most to zero.
    beyond = np.maximum(np.sign(duals) * scores - 1, 0)
    result: Array = gaps + np.minimum(beyond, np.abs(duals))
    return result
