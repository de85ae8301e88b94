"""The classifier of trees."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from pysom.common import options
from pysom.common.options import AUTO, NONE, Rule, instance_of, number, one_of, whole
from pysom.common.threads import count_threads
from pysom.common.types import Array, Seed
from pysom.trees.classify import kernel_model, linear_model, svm
from pysom.trees.classify.classes import check_classes, class_weights
from pysom.trees.classify.contributions import explain_decisions
from pysom.trees.classify.kernel_model import KernelModel
from pysom.trees.classify.linear_model import LinearModel
from pysom.trees.explain import Explanation
from pysom.trees.features.blocks import Recipe, fit_on_sample
from pysom.trees.forest.conversion import as_forest
from pysom.trees.forest.reading import Reading
from pysom.trees.kernels.estimator import DECAY, KINDS, TreeKernel
from pysom.trees.somsd.estimator import SOMSD
from pysom.trees.somsd.mask import SOM_RULE, ActivationMask, fresh_som

LINEAR_KERNELS = ("auto", "activation_mask")
EXPLAINED_AT_ONCE = 500


class TreeClassifier(ClassifierMixin, BaseEstimator):
    """A one-against-all SVM for trees and DAGs that chooses its own settings.

    Settings left at "auto" are chosen on a validation split of the training data; the model is
    then refitted on all of it.

    Parameters
    ----------
    kernel : str, TreeKernel or ActivationMask
        "auto" sums the Activation Mask with counts of exact subtrees, of (parent, child, next
        child) labels and of single labels; "activation_mask" is the mask alone. Both cost time
        and memory in proportion to the nodes. "st", "sst" and "pt" are the normalised tree
        kernels, and need a float32 Gram matrix of the distinct trees. An object keeps its own
        settings.
    C : float or "auto"
        The cost of errors.
    epsilon : float or "auto"
        The mask's radius.
    decay : float or "auto"
        The tree kernels' decay.
    som : SOMSD, optional
        The mask's map; a copy is fitted.
    class_weight : dict, "balanced" or None
        A factor on each class's items, in training and validation.
    validation_fraction : float
        The share of each class that is held out. A class's last member never is.
    random_state, n_jobs, verbose
        The same seed gives the same model on any number of threads.

    Attributes
    ----------
    classes_ : array
    best_params_ : dict
        "C", and "epsilon" or "decay".
    validation_error_ : float or None
        The error of the chosen settings on the validation split, if one was used.
    model_ : LinearModel or KernelModel

    Examples
    --------
    >>> import pysom
    >>> trees = ["(Q (WH who) (V won))", "(Q (WH what) (V fell))", "(S (N it) (V fell))"]
    >>> model = pysom.TreeClassifier(random_state=0).fit(trees, ["ask", "ask", "tell"])
    >>> model.predict(["(S (N she) (V won))"]).tolist()
    ['tell']
    """

    model_: LinearModel | KernelModel

    _rules: ClassVar[dict[str, Rule]] = {
        "kernel": one_of(*LINEAR_KERNELS, *KINDS)
        | instance_of(TreeKernel | ActivationMask, "a TreeKernel or ActivationMask"),
        "C": AUTO | number(1e-12, 1e12),
        "epsilon": AUTO | number(0, 1e6),
        "decay": AUTO | DECAY,
        "som": SOM_RULE,
        "class_weight": NONE | one_of("balanced") | instance_of(dict, "a dict"),
        "validation_fraction": number(0, 0.9),
    }

    def __init__(
        self,
        kernel: str | TreeKernel | ActivationMask = "auto",
        *,
        C: float | str = "auto",
        epsilon: float | str = "auto",
        decay: float | str = "auto",
        som: SOMSD | None = None,
        class_weight: dict[Any, float] | str | None = None,
        validation_fraction: float = 0.3,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.epsilon = epsilon
        self.decay = decay
        self.som = som
        self.class_weight = class_weight
        self.validation_fraction = validation_fraction
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train on a Forest, or on bracketed strings, with a class for each item."""
        search = self._search()
        forest = as_forest(X)
        classes, codes = check_classes(y, len(forest))
        weights = options.check_weights(sample_weight, len(forest))
        factors = class_weights(self.class_weight, classes, np.bincount(codes, weights))
        distinct, rows = forest.distinct()
        examples = svm.Examples(rows, codes, weights * factors[codes], len(distinct), len(classes))
        model: LinearModel | KernelModel
        if self._is_linear:
            som, recipe, epsilons = self._linear_plan()
            fit_on_sample(som, distinct, np.bincount(rows, weights), search.rng)
            model, choice, _ = linear_model.fit_linear_model(
                som, recipe, epsilons, distinct, examples, search
            )
        else:
            if isinstance(self.kernel, TreeKernel):
                kernel, decays = self.kernel, _candidates(self.decay, [self.kernel.decay])
            else:
                kernel = TreeKernel(str(self.kernel))
                decays = _candidates(self.decay, kernel_model.DECAYS[kernel.kind])
            model, choice = kernel_model.fit_kernel_model(
                kernel, decays, distinct, examples, search
            )
        return self._keep(model, choice, classes, forest.reading)

    @property
    def _is_linear(self) -> bool:
        return isinstance(self.kernel, ActivationMask) or self.kernel in LINEAR_KERNELS

    def _search(self) -> svm.Search:
        options.check_options(self._rules, vars(self))
        return svm.Search(
            _candidates(self.C, svm.COSTS),
            self.validation_fraction,
            options.make_rng(self.random_state),
            count_threads(self.n_jobs),
            self.verbose,
        )

    def _linear_plan(self) -> tuple[SOMSD, Recipe, Sequence[float]]:
        """The unfitted map, the features on it, and the radii to try."""
        if isinstance(mask := self.kernel, ActivationMask):
            options.check_options(mask._rules, vars(mask))
            epsilons = _candidates(self.epsilon, [mask.epsilon])
            return fresh_som(mask, self), Recipe(exact=False, eta=mask.eta), epsilons
        epsilons = _candidates(self.epsilon, linear_model.EPSILONS[str(self.kernel)])
        return fresh_som(self), Recipe(exact=self.kernel == "auto"), epsilons

    def _keep(
        self,
        model: LinearModel | KernelModel,
        choice: svm.Choice,
        classes: Array,
        reading: Reading,
    ) -> Self:
        self.model_, self.classes_, self.reading_ = model, classes, reading
        setting = "epsilon" if isinstance(model, LinearModel) else "decay"
        self.best_params_ = {"C": choice.cost, setting: choice.setting}
        self.validation_error_ = choice.validation_error
        return self

    def _scores(self, X: Any) -> Array:
        check_is_fitted(self)
        distinct, rows = as_forest(X, self.reading_).distinct()
        scores: Array = self.model_.scores(distinct, count_threads(self.n_jobs))[rows]
        return scores

    def decision_function(self, X: Any) -> Array:
        """(items, classes); with two classes, (items,), positive for ``classes_[1]``."""
        scores = self._scores(X)
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> Array:
        """Each item's class."""
        return self.predict_with_scores(X)[0]

    def predict_with_scores(self, X: Any) -> tuple[Array, Array]:
        """Each item's class, and the decision value in favour of that class."""
        scores = self._scores(X)
        best = scores.max(axis=1) if scores.shape[1] > 1 else np.abs(scores[:, 0])
        return self.classes_[svm.winning_classes(scores)], best

    def explain(self, X: Any, *, top: int | None = None) -> list[Explanation]:
        """For each item, what each of its subtrees added to the decision, the strongest first.

        It works for the kernels "auto", "activation_mask" and "st". ``top`` limits the subtrees
        listed for an item.

        >>> import pysom
        >>> model = pysom.TreeClassifier(random_state=0).fit(["(a (b c))", "(a (b d))"], [0, 1])
        >>> (answer,) = model.explain(["(a (b d))"], top=2)
        >>> sorted(contribution.path for contribution in answer.contributions)
        ['/a/b(d)', '/a/b/d']
        """
        check_is_fitted(self)
        (NONE | whole(0)).check("top", top)
        forest, threads = as_forest(X, self.reading_), count_threads(self.n_jobs)
        pieces = (
            forest[at : at + EXPLAINED_AT_ONCE] for at in range(0, len(forest), EXPLAINED_AT_ONCE)
        )
        return [
            explanation
            for piece in pieces
            for explanation in explain_decisions(self.model_, self.classes_, piece, top, threads)
        ]


def _candidates(option: float | str, automatic: Sequence[float]) -> Sequence[float]:
    return automatic if isinstance(option, str) else (float(option),)
