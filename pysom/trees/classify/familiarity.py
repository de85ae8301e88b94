"""Telling whether an item belongs to any of the classes.

A machine scores about -1 for what is not its class, so 1 more than the best score says how
strongly a class *claims* the item. A machine cannot weigh what training never saw, so the claim is
multiplied by the share of the item's features that it did see. The bar is what nearly all of the
held-out items reach.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pysom.common.keys import find_keys
from pysom.common.types import Array, Sparse
from pysom.trees.classify import svm
from pysom.trees.classify.entries import is_used_by
from pysom.trees.features.counting import Contents
from pysom.trees.features.space import Block, Features, FeatureSpace
from pysom.trees.features.text import choose_text_rule
from pysom.trees.forest.container import Forest

# Of the held-out items, at most. New items are a little less like the training data than those
# are, and this leaves room to keep 95% of them.
REJECTED_SHARE = 0.03
# The claim of an item that is wholly known, and just on its class's side of the boundary. Where
# the classes are easy all claims are far stronger, and a weaker one is no cause for doubt.
ENOUGH = 1.0
ROWS_AT_ONCE = 4096


@dataclass(frozen=True)
class Familiarity:
    keys: Array  # sorted, of the features that training saw
    bar: float
    space: FeatureSpace | None = None  # None if they are the model's own features

    def accepts(
        self, forest: Forest, scores: Array, features: tuple[Sparse, Array] | None, threads: int
    ) -> Array:
        return self.claims(forest, scores, features, threads) > self.bar

    def claims(
        self, forest: Forest, scores: Array, features: tuple[Sparse, Array] | None, threads: int
    ) -> Array:
        """``features`` are the model's matrix for the forest and its keys, if it has such."""
        if self.space is not None:
            own = self.space.features(forest, threads)
            features = own.matrix(), own.keys
        assert features is not None
        matrix, keys = features
        is_known = np.zeros(len(keys), bool)
        is_known[find_keys(keys, self.keys)[0]] = True
        return _claims(scores, _known_shares(matrix, is_known))


def _known_shares(matrix: Sparse, is_known: Array) -> Array:
    """Each row's squared length in the known columns. An empty item has none."""
    squares = sparse.csr_matrix((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape)
    return np.asarray(squares @ is_known.astype(np.float32))


def _claims(scores: Array, known: Array) -> Array:
    return np.asarray(known * np.maximum(1 + svm.best_scores(scores), 0))


def lowest_usual(held_claims: Array) -> float:
    """A new item falls below the k-th lowest of n in k of n + 1 cases. With few, it tends to 0."""
    ranked = np.append(0, np.sort(held_claims))
    return min(ENOUGH, float(np.interp(REJECTED_SHARE * len(ranked), range(len(ranked)), ranked)))


def fit_bar(matrix: Sparse, choice: svm.Choice) -> float:
    """``matrix`` has the rows that the choice's trials were made on."""
    found = [np.empty(0)]
    for trial in choice.trials:
        is_known = is_used_by(matrix, trial.trained_rows)
        pieces = np.array_split(trial.held.rows, 1 + len(trial.held.rows) // ROWS_AT_ONCE)
        known = np.concatenate([_known_shares(matrix[rows], is_known) for rows in pieces])
        found.append(_claims(trial.scores + choice.shifts, known))
    return lowest_usual(np.concatenate(found))


def fit_familiarity(forest: Forest, choice: svm.Choice, threads: int) -> Familiarity | None:
    """For a model whose own features cannot tell what is new. None for labels that are vectors."""
    if forest.reading.label_size:
        return None
    rules = tuple(map(choose_text_rule, forest.trees()))
    contents = Contents(forest, rules)
    names = ("labels", "paths", "words") if contents.trees[0].has_text else ("labels", "paths")
    space = FeatureSpace(tuple(Block(name, 1 / len(names)) for name in names), rules)
    features = Features(space, contents, threads)
    return Familiarity(np.sort(features.keys), fit_bar(features.matrix(), choice), space)
