"""The steps of training a TreeClassifier, which a single machine and Dask share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from pysom.trees.classify import svm
from pysom.trees.classify.familiarity import Familiarity, Observed, fit_apart, fit_familiarity
from pysom.trees.classify.kernel_model import FunctionModel, KernelModel, PrecomputedModel
from pysom.trees.classify.linear_model import LinearModel, fit_linear_model
from pysom.trees.classify.unlabelled import choose_unlabelled, fit_with_unlabelled
from pysom.trees.classify.validation import file_groups
from pysom.trees.features.fitting import FeatureOptions, fit_on_sample, fit_space
from pysom.trees.features.space import Block, FeatureSpace
from pysom.trees.features.targets import by_distinct_item, one_hot
from pysom.trees.forest.container import Forest
from pysom.trees.somsd.estimator import SOMSD

TreeModel: TypeAlias = LinearModel | KernelModel | FunctionModel
Model: TypeAlias = TreeModel | PrecomputedModel

# The loss is a sum over the items, so many items act as a larger C does. With more than this, only
# the least C is tried: a larger one takes the solver twice as long, for hardly fewer errors.
MANY_ITEMS = 100_000


@dataclass(frozen=True)
class MaskOptions:
    """The Activation Mask alone, as in the paper."""

    som: SOMSD  # not fitted
    epsilons: Sequence[float]
    eta: float = 1.0


@dataclass(frozen=True)
class Trained:
    model: Model
    choice: svm.Choice
    familiarity: Familiarity | None
    n_unlabelled: int = 0  # that were learned from

    @property
    def settings(self) -> dict[str, Any]:
        """Those that were chosen beside C."""
        if isinstance(self.model, LinearModel):
            return {"epsilon": self.model.space.epsilon}
        return self.model.settings if isinstance(self.model, KernelModel) else {}

    @property
    def shares(self) -> dict[str, float]:
        return self.model.space.shares() if isinstance(self.model, LinearModel) else {}


def distinct_examples(forest: Forest, items: svm.Examples) -> tuple[Forest, svm.Examples]:
    """``items`` has rows of the forest. Those of no weight go, and equal ones share a row."""
    items = items.subset(items.weights > 0)
    if len(items.rows) < len(forest):
        forest = forest[items.rows]
    groups = file_groups(forest.files, items.classes) if items.groups is None else items.groups
    distinct, rows = forest.distinct()
    return distinct, replace(items, rows=rows, n_rows=len(distinct), groups=groups)


def train_linear(
    options: FeatureOptions | MaskOptions,
    forest: Forest,
    examples: svm.Examples,
    search: svm.Search,
    unlabelled: Forest | None = None,
) -> Trained:
    """``forest`` holds the distinct items."""
    if isinstance(options, MaskOptions):
        weights = np.bincount(examples.rows, examples.weights)
        som = fit_on_sample(options.som, forest, weights, search.rng)
        space = FeatureSpace((Block("mask", damping="root"),), som=som, eta=options.eta)
        fitted = fit_linear_model(space, options.epsilons, space.contents(forest), examples, search)
        return _with_familiarity(*fitted, search.threads)
    both = None
    if unlabelled and not forest.reading.label_size:
        both = choose_unlabelled(forest, unlabelled, examples.n_classes, search.rng, search.threads)
    if len(forest) > MANY_ITEMS:
        search = replace(search, costs=search.costs[:1])
    targets = by_distinct_item(one_hot(examples.classes), examples.rows)
    space, contents = fit_space(forest, targets, options, search.rng, search.threads)
    if both is not None and (guessed := fit_with_unlabelled(space, both, examples, search)):
        trained = _with_familiarity(*guessed, search.threads)
        return replace(trained, n_unlabelled=len(both) - len(forest))
    fitted = fit_linear_model(space, [space.epsilon], contents, examples, search)
    return _with_familiarity(*fitted, search.threads)


def _with_familiarity(
    model: LinearModel, choice: svm.Choice, items: Observed, threads: int
) -> Trained:
    forest = items.contents.forest
    if model.space.tells_new_items and not forest.reading.label_size:
        return Trained(model, choice, fit_familiarity(items, choice))
    return Trained(model, choice, fit_apart(forest, choice, threads))
