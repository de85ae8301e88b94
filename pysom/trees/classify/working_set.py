"""An SVM whose Gram matrix is never held whole.

A pass deals the rows that matter into working sets, and solves for each set in turn with all other
duals fixed. Every row's scores then follow, from kernel rows that are made and dropped. The sets
are drawn afresh at random: taking the worst rows first would swing between the same two sets.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

import numpy as np
from scipy import sparse

from pysom import _core
from pysom.common.progress import progress
from pysom.common.types import Array, Sparse
from pysom.trees.classify import svm
from pysom.trees.forest.container import Forest

# From rows, or None for a Gram matrix, and columns, to float32 values.
MatrixFunction: TypeAlias = Callable[[Forest | None, Forest], Array]

TOLERANCE = 0.1  # on the largest projected gradient, as in LIBLINEAR
MOST_PASSES = 60  # about six are usual
BLOCK_VALUES = 1 << 23


def scores_in_blocks(
    matrix: MatrixFunction, rows: Forest, columns: Forest, duals: Sparse, threads: int
) -> Array:
    """(rows, machines): the decision values of these duals, one for each of the columns."""
    step = max(1, BLOCK_VALUES // max(len(columns), 1))
    scores = np.zeros((len(rows), duals.shape[0]))
    for first in range(0, len(rows) if len(columns) else 0, step):
        block = rows if step >= len(rows) else rows[first : first + step]
        scores[first : first + step] = _core.weigh_columns(matrix(block, columns), duals, threads)
    return scores


def restricted(examples: svm.Examples, rows: Array) -> svm.Examples:
    """The examples on these rows, which are numbered anew."""
    places = np.full(examples.n_rows, -1)
    places[rows] = np.arange(len(rows))
    own = examples.subset(places[examples.rows] >= 0)
    return replace(own, rows=places[own.rows], n_rows=len(rows))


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
    threads = search.threads
    positive, negative = _side_weights(examples, cost)
    duals, scores = np.zeros((2, *positive.shape))

    def improve(rows: Array) -> None:
        gram, old = matrix(None, forest[rows]), sparse.csr_matrix(duals[rows].T)
        gram[np.diag_indices_from(gram)] += ridge
        offsets = scores[rows] - _core.weigh_columns(gram, old, threads) - duals[rows].sum(axis=0)
        own = restricted(examples, rows)
        new, _ = svm.solve(
            gram, own, cost, threads, start=old, offsets=offsets, tolerance=TOLERANCE / 2
        )
        change = (new - old).tocsr()
        duals[rows] = new.toarray().T
        scores[rows] += _core.weigh_columns(gram, change, threads)
        del gram
        moved, others = np.unique(change.indices), np.setdiff1d(np.arange(len(forest)), rows)
        scores[others] += scores_in_blocks(
            matrix, forest[others], forest[rows[moved]], change[:, moved], threads
        )
        scores[:] += change.sum(axis=1).A1

    for number in range(1, MOST_PASSES + 1):
        gaps = _gaps(duals, scores, positive, negative).max(axis=1)
        if gaps.max() <= TOLERANCE:
            break
        active = search.rng.permutation(np.flatnonzero(duals.any(axis=1) | (gaps > 0)))
        sets = np.array_split(active, -(-len(active) // size))
        for rows in progress(sets, f"Training, pass {number}", search.verbose):
            improve(np.sort(rows))
    else:
        svm.warn_unconverged(cost)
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
