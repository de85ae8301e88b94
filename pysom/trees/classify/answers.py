"""All that a classifier says about items, found in one pass."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from pysom.common.types import Array
from pysom.trees.classify import calibration, svm
from pysom.trees.classify.classes import NO_CLASS
from pysom.trees.classify.familiarity import Familiarity, Observed
from pysom.trees.classify.linear_model import LinearModel
from pysom.trees.classify.training import TreeModel
from pysom.trees.forest.container import Forest

# A piece of the input has no more than this, however many items and classes there are.
SCORES_AT_ONCE, NODES_AT_ONCE = 2_000_000, 4_000_000


@dataclass(frozen=True)
class Answers:
    """One entry for each item. What a model cannot say is None.

    Attributes
    ----------
    classes : array
    scores : array
        The decision value in favour of that class. With two classes it is the distance from the
        boundary between them, and so never below 0.
    probabilities : array or None
        The probability of that class.
    familiar : array of bool, or None
        False for an item that belongs to none of the classes.
    given_probabilities : array or None
        If classes were given, the probability of each item's own: 0 if the model lacks it.
    """

    classes: Array
    scores: Array
    probabilities: Array | None
    familiar: Array | None
    given_probabilities: Array | None = None


def in_pieces(forest: Forest, n_classes: int) -> Iterator[Forest]:
    """At least one piece, even of an empty Forest."""
    n_pieces = max(len(forest) * n_classes // SCORES_AT_ONCE, forest.n_nodes // NODES_AT_ONCE) + 1
    if n_pieces == 1:
        return iter([forest])
    step = -(-len(forest) // n_pieces)
    return (forest[first : first + step] for first in range(0, len(forest), step))


def score_and_judge(
    model: TreeModel, familiarity: Familiarity | None, forest: Forest, threads: int, verbose: int
) -> tuple[Array, Array | None]:
    """(items, machines) scores, and whether each item is familiar."""
    distinct, rows = forest.distinct()
    own = None
    if isinstance(model, LinearModel):
        own = Observed.of(model.space.features(distinct, threads, verbose))
        scores = model.scores(own.matrix, own.keys, threads)
    else:
        scores = model.scores(distinct, threads)
    if familiarity is None:
        return scores[rows], None
    return scores[rows], familiarity.accepts(distinct, scores, own, threads)[rows]


def answers_from(
    pieces: Iterable[tuple[Array, Array | None]],
    classes: Array,
    sharpness: float,
    given: Array | None,
) -> Answers:
    """From what score_and_judge gives for each piece, of which only the best score is kept.

    ``given`` has a position among the classes for each item, or NO_CLASS.
    """
    winners, best, chances, verdicts, given_chances = [], [], [], [], []
    for scores, familiar in pieces:
        winners.append(svm.winning_classes(scores))
        best.append(svm.best_scores(scores))
        table = calibration.probabilities(scores, sharpness)
        chances.append(table.max(axis=1))
        if given is not None:
            own, given = given[: len(table)], given[len(table) :]
            given_chances.append(table[np.arange(len(own)), own] * (own != NO_CLASS))
        if familiar is not None:
            verdicts.append(familiar)
    return Answers(
        classes[np.concatenate(winners)],
        np.concatenate(best),
        np.concatenate(chances),
        np.concatenate(verdicts) if verdicts else None,
        np.concatenate(given_chances) if given_chances else None,
    )
