"""Training a linear model further, on all the features that the workers hold."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from pysom.common.keys import positions_in
from pysom.common.progress import progress
from pysom.common.threads import serial_blas
from pysom.common.types import Array, Sparse
from pysom.distributed.curvature import SampleRows
from pysom.distributed.descent import MAX_PASSES, Machine, descend
from pysom.distributed.loss import Objective, RemoteLoss, Rows, Terms
from pysom.trees.classify.linear_model import LinearModel

# The share of the objective that a step must gain for another to be worth its pass.
SEARCH_TOLERANCE, FINAL_TOLERANCE = 1e-2, 1e-3
# Machines are trained in groups, so that the client's memory does not grow with the classes.
WEIGHTS_AT_ONCE, MACHINES_AT_ONCE = 4_000_000, 32
# Rows have at most unit length, so a smaller weight changes no score by more than this.
LEAST_WEIGHT = 1e-3


@dataclass(frozen=True)
class Problem:
    loss: RemoteLoss
    targets: Array  # the positive class of each machine
    sample: SampleRows
    held: Sparse  # the rows of the items that are held out, as in the sample


def sample_rows(rows: Rows, objective: Objective) -> SampleRows:
    """The rows, with a column for each weight."""
    terms, n_items = Terms.of(rows, objective, np.empty(0, int)), len(rows.codes)
    constants = sparse.csr_matrix(np.full((n_items, 1), objective.constant, np.float32))
    own = sparse.hstack([rows.matrix, constants], "csr")[:, terms.columns]
    places = terms.places.astype(np.int32)[own.indices]
    matrix = sparse.csr_matrix((own.data, places, own.indptr), (n_items, terms.places[-1] + 1))
    return SampleRows(matrix, rows.codes, terms.costs)


@serial_blas()
def refine(start: LinearModel, problem: Problem, verbose: int) -> tuple[LinearModel, Array]:
    """The model of all items, and the scores of the held-out ones from before they joined in."""
    vocabulary, constant = problem.loss.objective.vocabulary, problem.loss.objective.constant
    places = positions_in(start.keys, vocabulary)
    first_weights, places = start.coef[places >= 0].T.tocsr(), places[places >= 0]

    def machine_for(number: int) -> Machine:
        weights, own = np.zeros(len(vocabulary) + 1, np.float32), first_weights[number]
        weights[places[own.indices]], weights[-1] = own.data, start.intercept[number] / constant
        return Machine(int(problem.targets[number]), weights)

    n_machines = len(problem.targets)
    at_once = int(np.clip(WEIGHTS_AT_ONCE // (len(vocabulary) + 1), 1, MACHINES_AT_ONCE))
    groups = np.array_split(np.arange(n_machines), -(-n_machines // at_once))
    results = [
        _train([machine_for(number) for number in group], problem)
        for group in progress(groups, "Training on all partitions", verbose)
    ]
    coefs, intercepts, scores, converged = zip(*results, strict=True)
    if not all(converged):
        message = f"The SVM had not converged after {MAX_PASSES} passes; try a smaller C."
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    coef = sparse.vstack(coefs).T.tocsr()
    used = np.flatnonzero(np.diff(coef.indptr))
    intercept = np.concatenate(intercepts)
    model = replace(start, keys=vocabulary[used], coef=coef[used], intercept=intercept)
    return model, np.hstack(scores)


def _train(machines: Sequence[Machine], problem: Problem) -> tuple[Sparse, Array, Array, bool]:
    """Weights (machines, keys), intercepts, scores of the held-out items, and if all converged."""
    if problem.held.shape[0]:
        without_held = partial(problem.loss.sums, holds_out=True)
        descend(machines, without_held, problem.sample, SEARCH_TOLERANCE)
    scores = np.column_stack([problem.held @ machine.weights for machine in machines])
    with_all = partial(problem.loss.sums, holds_out=False)
    converged = descend(machines, with_all, problem.sample, FINAL_TOLERANCE)
    weights = np.stack([machine.weights for machine in machines])
    intercepts = problem.loss.objective.constant * weights[:, -1].astype(np.float64)
    weights[np.abs(weights) < LEAST_WEIGHT] = 0
    return sparse.csr_matrix(weights[:, :-1]), intercepts, scores.astype(np.float64), converged
