"""An SVM on explicit tree features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pysom.common.keys import find_keys
from pysom.common.types import Array, Sparse
from pysom.trees.classify import svm
from pysom.trees.features.blocks import Recipe, TreeParts
from pysom.trees.forest.container import Forest
from pysom.trees.somsd.estimator import SOMSD

# Beside the exact features the radius matters too little to be worth a search.
EPSILONS = {"auto": (2.0,), "activation_mask": (2.0, 1.0, 3.0)}
DENSE_WEIGHTS = 1 << 24


@dataclass(frozen=True)
class LinearModel:
    som: SOMSD
    epsilon: float
    recipe: Recipe
    keys: Array  # sorted, of the features that have a weight
    coef: Sparse  # (keys, machines)
    intercept: Array

    @classmethod
    def from_duals(
        cls,
        som: SOMSD,
        epsilon: float,
        recipe: Recipe,
        features: Sparse,
        keys: Array,
        duals: Sparse,
    ) -> "LinearModel":
        coef = (duals.astype(np.float32) @ features).T.tocsr()
        used = np.flatnonzero(np.diff(coef.indptr))
        used = used[np.argsort(keys[used], kind="stable")]
        return cls(som, epsilon, recipe, keys[used], coef[used], duals.sum(axis=1).A1)

    def scores(self, forest: Forest, threads: int) -> Array:
        parts = TreeParts(forest, self.som, self.recipe, threads)
        return self.scores_of(parts.matrix(self.epsilon), parts.keys)

    def scores_of(self, features: Sparse, keys: Array) -> Array:
        columns, rows = find_keys(keys, self.keys)
        coef = self.coef[rows]
        scores = np.tile(self.intercept, (features.shape[0], 1))
        step = max(1, DENSE_WEIGHTS // len(keys))
        for first in range(0, len(self.intercept), step):
            part = coef[:, first : first + step]
            weights = np.zeros((len(keys), part.shape[1]))
            weights[columns] = part.toarray()
            scores[:, first : first + step] += features @ weights
        return scores


def fit_linear_model(
    som: SOMSD,
    recipe: Recipe,
    epsilons: Sequence[float],
    forest: Forest,
    examples: svm.Examples,
    search: svm.Search,
    start: Sparse | None = None,
) -> tuple[LinearModel, svm.Choice, Sparse]:
    """The model, its settings, and its duals, which may start a later fit."""
    parts = TreeParts(forest, som, recipe, search.threads)
    choice, features, duals = search.fit(examples, epsilons, parts.matrix, start)
    model = LinearModel.from_duals(som, choice.setting, recipe, features, parts.keys, duals)
    return model, choice, duals
