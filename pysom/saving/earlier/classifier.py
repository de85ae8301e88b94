"""A TreeClassifier of format 1, which kept nothing to find probabilities or familiarity by."""

from typing import Any, Self

import numpy as np

from pysom.common.errors import NotHeldError
from pysom.common.types import Array
from pysom.trees.classify import estimator, svm
from pysom.trees.classify.answers import Answers


class TreeClassifier(estimator.TreeClassifier):
    def _store(self, *results: Any) -> Self:
        self.__class__ = type(self).__bases__[0]
        return self._store(*results)

    def answer(self, X: Any, y: Any = None) -> Answers:
        pieces = [(svm.winning_classes(s), svm.best_scores(s)) for s, _ in self._scores(X)]
        winners, scores = map(np.concatenate, zip(*pieces, strict=True))
        return Answers(self.classes_[winners], scores, None, None)

    def predict_proba(self, X: Any) -> Array:
        raise NotHeldError("This model is of format 1, and has no probabilities. Train it again.")

    def is_familiar(self, X: Any) -> Array:
        raise NotHeldError("This model is of format 1, and has no familiarity. Train it again.")
