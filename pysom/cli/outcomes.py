"""Items with their true classes and a model's answers, as ``pysom evaluate`` gathers them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from pysom.common.classes import parse_classes
from pysom.common.types import Array
from pysom.files.writing import write_table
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
        )

    def subset(self, chosen: Array) -> "Outcome":
        return Outcome(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @property
    def has_class(self) -> Array:
        return np.array([name is not None for name in self.truth], bool)


def joined(parts: Sequence[Outcome]) -> Outcome:
    names = [field.name for field in fields(Outcome)]
    return Outcome(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))


def outcome_of(model: TreeClassifier, forest: Forest, truth: list[Any]) -> Outcome:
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
    columns = {
        "name": ranked.names.tolist(),
        "class": ["" if name is None else name for name in ranked.truth],
        "answer": ranked.answers.tolist(),
        "probability": _cells(ranked.probabilities),
        "class_probability": _cells(np.where(ranked.has_class, ranked.given_probabilities, np.nan)),
        "familiar": ["" if np.isnan(each) else bool(each) for each in ranked.familiar.tolist()],
    }
    if ranked.is_seen.any():
        columns["in_training"] = ranked.is_seen.tolist()
    write_table(path, list(columns), zip(*columns.values(), strict=True))


def _cells(probabilities: Array) -> list[Any]:
    return ["" if np.isnan(each) else each for each in probabilities.round(4).tolist()]
