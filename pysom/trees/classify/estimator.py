"""The classifier of trees."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, check_is_fitted

from pysom.common import options
from pysom.common.keys import are_among
from pysom.common.options import AUTO, NONE, Rule, instance_of, number, one_of, whole
from pysom.common.threads import count_threads
from pysom.common.types import Array, Seed
from pysom.trees.classify import calibration, svm
from pysom.trees.classify.answers import Answers, answers_from, in_pieces, score_and_judge
from pysom.trees.classify.classes import (
    NO_CLASS,
    ScoresClassed,
    check_classes,
    class_weights,
    classed_weights,
    positions_among,
)
from pysom.trees.classify.explaining import NO_FEATURES, explain_decisions
from pysom.trees.classify.familiarity import fit_apart
from pysom.trees.classify.kernel_model import KERNEL, PrecomputedModel, fit_kernel, fit_precomputed
from pysom.trees.classify.training import (
    MaskOptions,
    Model,
    Trained,
    distinct_examples,
    train_linear,
)
from pysom.trees.classify.validation import check_groups, item_hashes
from pysom.trees.explain import Explanation
from pysom.trees.features.estimator import BLOCKS, BlocksOption, feature_options
from pysom.trees.features.fitting import FeatureOptions
from pysom.trees.forest.container import Forest
from pysom.trees.forest.conversion import as_forest
from pysom.trees.forest.reading import Reading
from pysom.trees.kernels.estimator import DECAY, TreeKernel
from pysom.trees.somsd.estimator import SOMSD
from pysom.trees.somsd.mask import SOM_RULE, ActivationMask, fresh_som
from pysom.trees.words.vectors import VECTORS, VectorsOption

LINEAR_KERNELS = ("auto", "activation_mask")
MASK_EPSILONS = (2.0, 1.0, 3.0)
# Rows of "auto" have unit length and are seldom alike, so that C matters little.
AUTO_COSTS = (3.0, 15.0)
# They also have common features that act as an intercept. A full one would only make all rows
# look alike to the solver, and double its passes.
AUTO_BIAS = 0.1
EXPLAINED_AT_ONCE = 200


class TreeClassifier(ScoresClassed, BaseEstimator):
    """A one-against-all SVM for trees, documents and DAGs that chooses its own settings.

    Settings left at "auto" are chosen on the training data. An option that the kernel has no use
    for is refused.

    Parameters
    ----------
    kernel : str, TreeKernel, ActivationMask or callable
        "auto" learns from :class:`TreeFeatures`: words, patterns of labels and the Activation
        Mask, weighed to suit the classes. "activation_mask" is the mask alone. Both cost time and
        memory in proportion to the nodes. "st", "sst" and "pt" are the normalised tree kernels,
        which compare trees pair by pair. An object keeps its own settings. A function
        takes two Forests and returns their kernel matrix. With "precomputed", X is that matrix,
        with a column for each training item.
    C : float or "auto"
        The cost of errors.
    blocks : "auto", list or dict
        For the kernel "auto": the blocks of features and their shares, as in TreeFeatures.
    epsilon : float or "auto"
        The mask's radius.
    decay : float or "auto"
        The tree kernels' decay.
    som : SOMSD, optional
        The mask's map; a copy is fitted.
    vectors : model name, folder, object with encode, file or mapping, optional
        A sentence-embedding model or word vectors, so that texts of like meaning count alike.
    class_weight : dict, "balanced" or None
        A factor on each class's items, in training and validation.
    validation_fraction : float
        The share of each class that is held out, to choose C and calibrate the probabilities.
        A class's last member never is. The model is then refitted on all items.
    random_state, n_jobs, verbose
        The same seed gives the same model on any number of threads.

    Attributes
    ----------
    classes_ : array
    best_params_ : dict
        "C", and "epsilon" or "decay".
    shares_ : dict
        The share of each block of features; empty for the tree kernels.
    n_unlabelled_ : int
        How many items without a class were learned from.
    validation_error_ : float or None
        The error of the chosen settings on the held-out items, if there were any.
    model_ : LinearModel or KernelModel

    Examples
    --------
    >>> import pysom
    >>> trees = ["(Q (WH who) (V won))", "(Q (WH what) (V fell))", "(S (N it) (V fell))"]
    >>> model = pysom.TreeClassifier(random_state=0).fit(trees, ["ask", "ask", "tell"])
    >>> model.predict(["(S (N she) (V won))"]).tolist()
    ['tell']
    """

    model_: Model

    _option_rules: ClassVar[dict[str, Rule]] = {
        "kernel": one_of(*LINEAR_KERNELS)
        | instance_of(ActivationMask, "an ActivationMask")
        | KERNEL,
        "C": AUTO | number(1e-12, 1e12),
        "blocks": BLOCKS,
        "epsilon": AUTO | number(0, 1e6),
        "decay": AUTO | DECAY,
        "som": SOM_RULE,
        "vectors": VECTORS,
        "class_weight": NONE | one_of("balanced") | instance_of(dict, "a dict"),
        "validation_fraction": number(0, 0.9),
    }

    def __init__(
        self,
        kernel: str | TreeKernel | ActivationMask | Callable[[Forest, Forest], Any] = "auto",
        *,
        C: float | str = "auto",
        blocks: BlocksOption = "auto",
        epsilon: float | str = "auto",
        decay: float | str = "auto",
        som: SOMSD | None = None,
        vectors: VectorsOption = None,
        class_weight: dict[Any, float] | str | None = None,
        validation_fraction: float = 0.3,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.blocks = blocks
        self.epsilon = epsilon
        self.decay = decay
        self.som = som
        self.vectors = vectors
        self.class_weight = class_weight
        self.validation_fraction = validation_fraction
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Train on a Forest, or on bracketed strings.

        Items with None or NaN in y have no class. The kernel "auto" learns from them too, if they
        are at least as many as the others.

        ``groups`` has a value for each item, such as its author. A group never lies on both sides
        of a validation. By default the groups are the files, where many files hold records.
        """
        search, linear = self._make_search(), self._linear_options()
        forest = None if self.kernel == "precomputed" else as_forest(X)
        n_items = len(check_array(X) if forest is None else forest)
        classes, codes = check_classes(y, n_items)
        given = options.check_weights(sample_weight, n_items)
        weights = classed_weights(given, codes)
        totals = np.bincount(codes.clip(min=0), weights, len(classes))
        if self.class_weight is not None:
            factors = class_weights(self.class_weight, classes, totals)
            weights, search = weights * factors[codes], replace(search, factors=factors)
        groups = None if groups is None else check_groups(groups, n_items)
        items = svm.Examples(np.arange(n_items), codes, weights, n_items, len(classes), groups)
        if forest is None:
            trained = Trained(*fit_precomputed(X, items.subset(weights > 0), search), None)
            return self._store(trained, classes, Reading(), np.empty(0, np.uint64))
        distinct, examples = distinct_examples(forest, items)
        if linear is None:
            model, choice = fit_kernel(
                self.kernel, self.decay, self.vectors, distinct, examples, search
            )
            trained = Trained(model, choice, fit_apart(distinct, choice, search.threads))
        else:
            unlabelled = forest[(codes == NO_CLASS) & (given > 0)]
            trained = train_linear(linear, distinct, examples, search, unlabelled)
        return self._store(trained, classes, forest.reading, item_hashes(distinct))

    def _check_options(self) -> None:
        options.check_options(self._option_rules, vars(self))
        if self.kernel == "auto":
            unused = ["decay"]
        elif self.kernel == "activation_mask" or isinstance(self.kernel, ActivationMask):
            unused = ["decay", "blocks", "vectors"]
        elif self.kernel == "precomputed" or callable(self.kernel):
            unused = ["decay", "blocks", "vectors", "epsilon", "som"]
        else:
            unused = ["blocks", "epsilon", "som"]
        if isinstance(self.kernel, ActivationMask) and self.kernel.som is not None:
            unused.append("som")
        for name in unused:
            value = getattr(self, name)
            if value is not None and not AUTO.accepts(value):
                raise ValueError(
                    f"kernel={self.kernel!r} has no use for {name}. Leave {name} out, or choose "
                    "another kernel."
                )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags

    def _make_search(self) -> svm.Search:
        self._check_options()
        return svm.Search(
            _candidates(self.C, AUTO_COSTS if self.kernel == "auto" else svm.COSTS),
            self.validation_fraction,
            options.make_rng(self.random_state),
            count_threads(self.n_jobs),
            self.verbose,
            AUTO_BIAS if self.kernel == "auto" else 1.0,
        )

    def _linear_options(self) -> FeatureOptions | MaskOptions | None:
        """None unless the kernel has explicit features."""
        if isinstance(mask := self.kernel, ActivationMask):
            options.check_options(mask._option_rules, vars(mask))
            epsilons = _candidates(self.epsilon, [mask.epsilon])
            return MaskOptions(fresh_som(mask, self), epsilons, mask.eta)
        if self.kernel == "activation_mask":
            return MaskOptions(fresh_som(self), _candidates(self.epsilon, MASK_EPSILONS))
        return feature_options(self) if self.kernel == "auto" else None

    def _store(self, trained: Trained, classes: Array, reading: Reading, hashes: Array) -> Self:
        """``hashes`` are those of the items that have a class."""
        intercept = trained.model.intercept + trained.choice.shifts
        self.model_ = replace(trained.model, intercept=intercept)
        self.classes_, self.reading_, self.item_hashes_ = classes, reading, np.unique(hashes)
        self.best_params_ = {"C": trained.choice.cost, **trained.settings}
        self.shares_, self.n_unlabelled_ = trained.shares, trained.n_unlabelled
        self.validation_error_ = trained.choice.validation_error
        self.sharpness_, self.familiarity_ = trained.choice.sharpness, trained.familiarity
        return self

    @property
    def _vectors_option(self) -> VectorsOption:
        is_kernels = self.vectors is None and isinstance(self.kernel, TreeKernel)
        return self.get_params()["kernel__vectors"] if is_kernels else self.vectors

    def _scores(self, X: Any, judges: bool = False) -> Iterator[tuple[Array, Array | None]]:
        check_is_fitted(self)
        threads = count_threads(self.n_jobs)
        if isinstance(self.model_, PrecomputedModel):
            yield self.model_.scores(X, threads), None
            return
        model = self.model_.with_vectors(self._vectors_option)
        familiarity = self.familiarity_ if judges else None
        for piece in in_pieces(as_forest(X, self.reading_), len(self.classes_)):
            yield score_and_judge(model, familiarity, piece, threads, self.verbose)

    def decision_function(self, X: Any) -> Array:
        """(items, classes); with two classes, (items,), positive for ``classes_[1]``."""
        scores = np.concatenate([scores for scores, _ in self._scores(X)])
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> Array:
        """Each item's class."""
        winners = np.concatenate([svm.winning_classes(scores) for scores, _ in self._scores(X)])
        return np.asarray(self.classes_[winners])

    def answer(self, X: Any, y: Any = None) -> Answers:
        """Each item's class, its score and probability, and whether the item is familiar.

        It takes one pass, in memory that does not grow with items times classes. With ``y``
        it also gives the probability of those classes, which is low where they are wrong.
        """
        check_is_fitted(self)
        given = None if y is None else positions_among(self.classes_, y, len(X))
        return answers_from(self._scores(X, judges=True), self.classes_, self.sharpness_, given)

    def was_trained_on(self, X: Any) -> Array:
        """True for each item that equals one that had a class in training."""
        check_is_fitted(self)
        if isinstance(self.model_, PrecomputedModel):
            raise ValueError('With kernel="precomputed", the model never saw the items themselves.')
        return are_among(item_hashes(as_forest(X, self.reading_)), self.item_hashes_)

    def predict_proba(self, X: Any) -> Array:
        """(items, classes): probabilities, calibrated on the items that were held out."""
        pieces = [calibration.probabilities(s, self.sharpness_) for s, _ in self._scores(X)]
        return np.concatenate(pieces)

    def is_familiar(self, X: Any) -> Array:
        """False for items that belong to none of the classes, and about 3% of the others."""
        check_is_fitted(self)
        if self.familiarity_ is None:
            raise ValueError("is_familiar needs a model of trees whose labels are text.")
        return np.asarray(self.answer(X).familiar)

    def explain(self, X: Any, *, top: int | None = None) -> list[Explanation]:
        """For each item, what each of its words and subtrees added to the decision.

        The strongest come first, and ``top`` limits their number. It works for the kernels "auto",
        "activation_mask" and "st".

        >>> import pysom
        >>> model = pysom.TreeClassifier(random_state=0).fit(["(a (b c))", "(a (b d))"], [0, 1])
        >>> (answer,) = model.explain(["(a (b d))"], top=2)
        >>> sorted(contribution.path for contribution in answer.contributions)
        ['/a/b(d)', '/a/b/d']
        """
        check_is_fitted(self)
        (NONE | whole(0)).check("top", top)
        if isinstance(self.model_, PrecomputedModel):
            raise ValueError(NO_FEATURES)
        forest, threads = as_forest(X, self.reading_), count_threads(self.n_jobs)
        model, explanations = self.model_.with_vectors(self._vectors_option), []
        for first in range(0, len(forest), EXPLAINED_AT_ONCE):
            piece = forest[first : first + EXPLAINED_AT_ONCE]
            explanations += explain_decisions(model, self.classes_, piece, top, threads)
        return explanations


def _candidates(option: float | str, automatic: Sequence[float]) -> Sequence[float]:
    return automatic if isinstance(option, str) else (float(option),)
