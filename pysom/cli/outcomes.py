"""Items with their true classes and a model's answers, as ``pysom evaluate`` gathers them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pysom.cli.corpus import Piece
from pysom.cli.tables import Columns, with_fields, write_parts
from pysom.common.classes import parse_classes
from pysom.common.types import Array
from pysom.trees.classify.answers import Answers
from pysom.trees.classify.estimator import TreeClassifier
from pysom.trees.forest.container import Forest


@dataclass(frozen=True)
class Outcome:
    """Each field has an entry for each item. What a model cannot say is NaN."""

    names: Array
    truth: Array  # None for an item without a class
    answers: Array
    probabilities: Array
    given_probabilities: Array
    familiar: Array
    is_seen: Array  # whether training had the item, or its group
    fields: dict[str, Array] = field(default_factory=dict)  # the user's own columns

    @classmethod
    def of(
        cls, forest: Forest, truth: list[Any], answers: Answers, is_seen: Array | None = None
    ) -> "Outcome":
        def numbers(values: Array | None) -> Array:
            return np.full(len(forest), np.nan if values is None else values, float)

        return cls(
            np.array(forest.names, object),
            np.array(truth, object),
            answers.classes.astype(object),
            numbers(answers.probabilities),
            numbers(answers.given_probabilities),
            numbers(answers.familiar),
            np.zeros(len(forest), bool) if is_seen is None else is_seen,
            forest.fields,
        )

    def subset(self, chosen: Array) -> "Outcome":
        return _combined(lambda own: own[0][chosen], [self])

    def about(self, name: str) -> Array:
        """One of the user's columns, which these items may lack."""
        return self.fields.get(name, np.full(len(self.names), None))

    @property
    def has_class(self) -> Array:
        return np.array([name is not None for name in self.truth], bool)


def joined(parts: Sequence[Outcome]) -> Outcome:
    return _combined(np.concatenate, parts)


def _combined(combine: Callable[[list[Array]], Array], parts: Sequence[Outcome]) -> Outcome:
    """Each array is made from the parts' arrays of its name."""
    names = vars(parts[0]).keys() - {"fields"}
    arrays = {name: combine([getattr(part, name) for part in parts]) for name in names}
    own = dict.fromkeys(name for part in parts for name in part.fields)
    fields = {name: combine([part.about(name) for part in parts]) for name in own}
    return Outcome(**arrays, fields=fields)


def outcome_of(model: TreeClassifier, piece: Piece) -> Outcome:
    assert piece.classes is not None
    forest, truth = piece.X, piece.classes.tolist()
    # Through text, since a model may hold as "1" the class that the test data give as 1.
    known = model.classes_.tolist()
    others = list(set(truth) - {None, *known})
    spelled = parse_classes([str(name) for name in [*known, *others]]).tolist()
    own = dict(zip(spelled, known, strict=False))
    pairs = zip(others, spelled[len(known) :], strict=True)
    matches = {name: own[text] for name, text in pairs if text in own}
    truth = [matches.get(name, name) for name in truth]
    return Outcome.of(forest, truth, model.answer(forest, truth), model.was_trained_on(forest))


def write_outcome(path: str, outcome: Outcome) -> None:
    """The surest disagreements first, which are the likeliest to be wrong labels."""
    is_wrong = outcome.has_class & (outcome.truth != outcome.answers)
    odds = outcome.given_probabilities / outcome.probabilities
    ranked = outcome.subset(np.lexsort((odds, ~is_wrong, ~outcome.has_class)))
    columns: Columns = {
        "name": ranked.names.tolist(),
        "class": ranked.truth.tolist(),
        "answer": ranked.answers.tolist(),
        "probability": _cells(ranked.probabilities),
        "class_probability": _cells(np.where(ranked.has_class, ranked.given_probabilities, np.nan)),
        "familiar": [None if np.isnan(each) else bool(each) for each in ranked.familiar.tolist()],
    }
    if ranked.is_seen.any():
        columns["in_training"] = ranked.is_seen.tolist()
    write_parts(path, [with_fields(columns, ranked.fields)])


def _cells(probabilities: Array) -> list[Any]:
    return [None if np.isnan(each) else each for each in probabilities.round(4).tolist()]
