"""The SVM's loss over features that stay on the workers.

Weights are (features + 1, machines): a row for each key of the vocabulary, and last the weight of a
constant feature, which gives the intercept. Workers keep nothing from one evaluation to the next.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pysom import _core
from pysom.common.keys import positions_in
from pysom.common.types import Array, Sparse
from pysom.distributed import tasks
from pysom.distributed.tasks import Lazy


@dataclass(frozen=True)
class Rows:
    """The features of some classified items."""

    matrix: Sparse  # (items, keys)
    keys: Array
    codes: Array

    def __sizeof__(self) -> int:
        return int(self.matrix.data.nbytes + self.matrix.indices.nbytes + self.keys.nbytes)


@dataclass(frozen=True)
class Objective:
    """What turns Rows into a loss."""

    vocabulary: Array
    class_costs: Array  # 2 C times each class's weight
    constant: float


@dataclass(frozen=True)
class Terms:
    """How some Rows enter the loss."""

    columns: Array  # those that are in the vocabulary, and the constant's
    places: Array  # their rows among the weights, rising
    costs: Array  # for each item
    held: Array  # the items that are held out for validation

    @classmethod
    def of(cls, rows: Rows, objective: Objective, held: Array) -> "Terms":
        places = np.append(positions_in(rows.keys, objective.vocabulary), len(objective.vocabulary))
        columns = np.flatnonzero(places >= 0)
        columns = columns[np.argsort(places[columns])]
        # A feature of one item alone helps that item to its margin, at a price. To lower the
        # item's cost like this has exactly the same effect on all other weights.
        rare = rows.matrix[:, np.flatnonzero(places < 0)]
        lengths = rare.power(2) @ np.ones(rare.shape[1])
        costs = objective.class_costs[rows.codes]
        return cls(columns, places[columns], costs / (1 + costs * lengths), held)

    def __sizeof__(self) -> int:
        return self.columns.nbytes + self.places.nbytes + self.costs.nbytes


@dataclass(frozen=True)
class Sums:
    """The loss of each machine, and its derivatives by the weights in the rows ``places``."""

    losses: Array
    places: Array
    gradients: Array  # (places, machines)
    curvatures: Array  # the diagonals of the Hessians; without columns unless asked for

    def __sizeof__(self) -> int:
        return self.places.nbytes + self.gradients.nbytes + self.curvatures.nbytes


@dataclass(frozen=True)
class Question:
    weights: Array
    targets: Array  # the positive class of each machine
    constant: float
    holds_out: bool
    with_curvatures: bool


def _sums(rows: Rows, terms: Terms, question: Question) -> Sums:
    weights = np.zeros((len(rows.keys) + 1, len(question.targets)), np.float32)
    weights[terms.columns] = question.weights.take(terms.places, axis=0)
    costs = terms.costs.copy()
    if question.holds_out:
        costs[terms.held] = 0
    losses, *derivatives = _core.hinge_sums(
        rows.matrix,
        question.constant,
        costs,
        rows.codes,
        question.targets,
        weights,
        question.with_curvatures,
    )
    return Sums(losses, terms.places, *(each.take(terms.columns, axis=0) for each in derivatives))


def _add(*sums: Sums) -> Sums:
    is_present = np.zeros(sums[0].places[-1] + 1, bool)
    for each in sums:
        is_present[each.places] = True
    places, ranks = np.flatnonzero(is_present), np.cumsum(is_present) - 1
    gradients = np.zeros((len(places), sums[0].gradients.shape[1]), np.float32)
    curvatures = np.zeros((len(places), sums[0].curvatures.shape[1]), np.float32)
    for each in sums:
        own = ranks[each.places]
        gradients[own] += each.gradients
        curvatures[own] += each.curvatures
    return Sums(np.sum([each.losses for each in sums], axis=0), places, gradients, curvatures)


class RemoteLoss:
    """``parts`` are persisted Rows, and ``held`` has the held-out items of each."""

    def __init__(self, parts: Sequence[Lazy], objective: Objective, held: Sequence[Lazy]) -> None:
        shared, pairs = tasks.share(objective), zip(parts, held, strict=True)
        terms = tasks.persist([tasks.lazy(Terms.of, rows, shared, own) for rows, own in pairs])
        self.parts, self.objective = list(zip(parts, terms, strict=True)), objective

    def sums(self, weights: Array, targets: Array, with_curvatures: bool, holds_out: bool) -> Sums:
        """One pass over the corpus. The sums have a row for each row of the weights."""
        question = tasks.share(
            Question(weights, targets, self.objective.constant, holds_out, with_curvatures)
        )
        each = [tasks.lazy(_sums, rows, terms, question) for rows, terms in self.parts]
        total: Sums = tasks.compute([tasks.combine(each, _add)])[0]
        return total
