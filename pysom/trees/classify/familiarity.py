"""Telling whether an item belongs to any of the classes.

A machine scores about -1 for what is not its class, so 1 more than the best score says how
strongly a class *claims* the item. A machine cannot weigh what training never saw, so the claim is
multiplied by the share of the item's features that it did see. Any two kinds of document share many
words, so it is also multiplied by that share of its paths of labels. The bar is what nearly all of
the held-out items reach.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pysom.common.keys import positions_in
from pysom.common.types import Array, Sparse
from pysom.trees.classify import svm
from pysom.trees.classify.entries import is_used_by
from pysom.trees.features.counting import Contents, Counts
from pysom.trees.features.space import Block, Features, FeatureSpace
from pysom.trees.features.text import choose_text_rule
from pysom.trees.forest.container import Forest

# Of the held-out items, at most. New items are a little less like the training data than those
# are, and this leaves room to keep 95% of them.
REJECTED_SHARE = 0.03
# The claim of an item that is wholly known, and just on its class's side of the boundary. Where
# the classes are easy all claims are far stronger, and a weaker one is no cause for doubt.
ENOUGH = 1.0
GRANTED_PATHS = 20  # count as known in every item, so that a few new keys or tags hardly matter
ROWS_AT_ONCE = 4096


@dataclass(frozen=True)
class Observed:
    """What some items have, to be compared with what training saw."""

    matrix: Sparse  # of features, in rows of length 1 or less
    keys: Array
    contents: Contents

    @classmethod
    def of(cls, features: Features) -> "Observed":
        return cls(features.matrix(), features.keys, features.contents)

    @property
    def paths(self) -> Counts:
        return self.contents.trees[0].count(["paths"])[0]


@dataclass(frozen=True)
class Familiarity:
    keys: Array  # sorted, of the features that training saw
    path_keys: Array  # the same, of its paths of labels
    granted_paths: int
    bar: float
    space: FeatureSpace | None = None  # None if they are the model's own features

    def accepts(self, forest: Forest, scores: Array, own: Observed | None, threads: int) -> Array:
        return self.claims(forest, scores, own, threads) > self.bar

    def claims(self, forest: Forest, scores: Array, own: Observed | None, threads: int) -> Array:
        """``own`` has the model's features of the forest, if it has such."""
        items = own if self.space is None else Observed.of(self.space.features(forest, threads))
        assert items is not None
        paths = items.paths
        features = _known_length(items.matrix, positions_in(items.keys, self.keys) >= 0)
        is_known_path = positions_in(paths.keys, self.path_keys) >= 0
        known = _known_share(paths.matrix, is_known_path, self.granted_paths)
        return _claims(scores, features * known)


def _known_length(matrix: Sparse, is_known: Array) -> Array:
    """Each row's squared length in the known columns. An empty item has none."""
    squares = sparse.csr_matrix((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape)
    return np.asarray(squares @ is_known.astype(np.float32))


def _known_share(counts: Sparse, is_known: Array, granted: int) -> Array:
    """Of each row's entries, were it to have that many more known ones."""
    has = sparse.csr_matrix(
        (np.ones_like(counts.data), counts.indices, counts.indptr), counts.shape
    )
    return np.asarray(
        (has @ is_known.astype(np.float32) + granted) / (has.getnnz(axis=1) + granted)
    )


def _claims(scores: Array, known: Array) -> Array:
    return np.asarray(known * np.maximum(1 + svm.best_scores(scores), 0))


def lowest_usual(held_claims: Array) -> float:
    """A new item falls below the k-th lowest of n in k of n + 1 cases. With few, it tends to 0."""
    ranked = np.append(0, np.sort(held_claims))
    return min(ENOUGH, float(np.interp(REJECTED_SHARE * len(ranked), range(len(ranked)), ranked)))


def fit_familiarity(
    items: Observed, choice: svm.Choice, space: FeatureSpace | None = None
) -> Familiarity:
    """``items`` are the rows that the choice's trials were made on."""
    matrix, paths, found = items.matrix, items.paths, [np.empty(0)]
    for trial in choice.trials:
        held, is_known = trial.held.rows, is_used_by(matrix, trial.trained_rows)
        pieces = np.array_split(held, 1 + len(held) // ROWS_AT_ONCE)
        features = np.concatenate([_known_length(matrix[rows], is_known) for rows in pieces])
        is_known_path = is_used_by(paths.matrix, trial.trained_rows)
        known = _known_share(paths.matrix[held], is_known_path, GRANTED_PATHS)
        found.append(_claims(trial.scores + choice.shifts, features * known))
    bar = lowest_usual(np.concatenate(found))
    return Familiarity(np.sort(items.keys), np.sort(paths.keys), GRANTED_PATHS, bar, space)


def fit_apart(forest: Forest, choice: svm.Choice, threads: int) -> Familiarity | None:
    """For a model whose own features cannot tell what is new. None for labels that are vectors."""
    if forest.reading.label_size:
        return None
    rules = tuple(map(choose_text_rule, forest.trees()))
    contents = Contents(forest, rules)
    names = ("labels", "paths", "words") if contents.trees[0].has_text else ("labels", "paths")
    space = FeatureSpace(tuple(Block(name, 1 / len(names)) for name in names), rules)
    return fit_familiarity(Observed.of(Features(space, contents, threads)), choice, space)
