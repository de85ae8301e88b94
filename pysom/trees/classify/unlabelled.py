"""Learning from the items that have no class.

Those of another kind than the labelled items are set aside. Diffusion guesses the classes of the
rest, and the machines are trained on the guesses too. All of it is
first tried on folds of the labelled items, which weigh the diffusion's opinions, calibrate the
result, and can veto it. The result is an ordinary linear model.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from pysom import _core
from pysom.common.progress import progress
from pysom.common.types import Array, Sparse
from pysom.trees.classify import diffusion, svm
from pysom.trees.classify.calibration import fit_sharpness, probabilities
from pysom.trees.classify.diffusion import Diffusion, fit_weights, make_diffusion
from pysom.trees.classify.familiarity import Observed
from pysom.trees.classify.linear_model import LinearModel, linear_model, training_matrix
from pysom.trees.features.counting import Contents
from pysom.trees.features.space import FeatureSpace
from pysom.trees.features.text import choose_text_rule
from pysom.trees.forest.container import Forest
from pysom.trees.words.items import item_vectors

GUESS_WEIGHT = 0.1  # of a guessed class, beside a given one
BENEFIT_OF_DOUBT = 0.5  # standard errors, by which the guesses may seem to do harm and still count
# More add little, and each takes a share in every class. Of long documents fewer are taken.
MOST_UNLABELLED, MOST_NODES, MOST_SHARES = 20_000, 4_000_000, 5_000_000
SIFTED_SHARE = 0.05  # of the labelled items, that would be taken for strangers
SIFTINGS = 2  # the few strangers that pass the first by chance are still like each other
NO_LIKENESS = 1e-4  # added to each mean cosine, so that an item with no known word has a ratio


def choose_unlabelled(
    labelled: Forest, others: Forest, n_classes: int, rng: np.random.Generator, threads: int
) -> Forest | None:
    """The distinct labelled items, followed by a sample of new ones among the others.

    None if those are fewer than the labelled ones, beside which they would hardly count.
    """
    by_nodes = MOST_NODES * len(others) // max(others.n_nodes, 1)
    most = min(MOST_UNLABELLED, by_nodes, MOST_SHARES // n_classes)
    if min(most, len(others)) < len(labelled):
        return None
    if len(others) > most:
        others = others[np.sort(rng.choice(len(others), most, replace=False))]
    both = (labelled + others).distinct()[0]
    words = _words(Contents(both, tuple(map(choose_text_rule, labelled.trees()))), threads)
    if not words.nnz:  # nothing links the items
        return None
    kept = np.arange(len(both))
    for _ in range(SIFTINGS):
        if len(kept) >= 2 * len(labelled):
            kept = kept[_are_of_one_kind(words[kept], len(labelled))]
    return both[kept] if len(kept) >= 2 * len(labelled) else None


def _are_of_one_kind(words: Sparse, n_labelled: int) -> Array:
    """True for the labelled rows, which come first, and for the others that could be among them.

    A row's mean likeness to the labelled rows is divided by that to the others, itself left out.
    The bar is what nearly all of the labelled rows reach.
    """
    is_labelled = np.arange(words.shape[0]) < n_labelled
    own = words.multiply(words).sum(axis=1).A1
    to_labelled, to_others = (
        (words @ (words.T @ side) - own * side) / np.maximum(side.sum() - side, 1) + NO_LIKENESS
        for side in (is_labelled.astype(float), 1.0 - is_labelled)
    )
    ratios = to_labelled / to_others
    return np.asarray(is_labelled | (ratios >= np.quantile(ratios[is_labelled], SIFTED_SHARE)))


def _words(contents: Contents, threads: int) -> Sparse:
    """As TF-IDF rows of length 1 or 0, in the words that at least two items have.

    Where there is no text, the patterns of labels stand in.
    """
    blocks = [tree.count(["words" if tree.has_text else "siblings"])[0] for tree in contents.trees]
    matrix = sparse.hstack([counts.matrix for counts in blocks], "csr")
    sizes = np.bincount(matrix.indices, minlength=matrix.shape[1])
    shared = np.flatnonzero(sizes > 1)
    rarities = (1 + np.log((1 + matrix.shape[0]) / (1 + sizes[shared]))).astype(np.float32)
    scaled = _core.ScaledBlock(matrix[:, shared], _core.Damping.log, 1.0, rarities, 1.0)
    return _core.scale_blocks([scaled], threads)


def fit_with_unlabelled(
    space: FeatureSpace, forest: Forest, labelled: svm.Examples, search: svm.Search
) -> tuple[LinearModel, svm.Choice, Observed] | None:
    """As fit_linear_model, or None if the labels alone do better.

    The forest's rows after those of ``labelled`` have no class.
    """
    contents, unlabelled = space.contents(forest), np.arange(labelled.n_rows, len(forest))
    labelled = replace(labelled, n_rows=len(forest))
    spreader = _diffusion(space, contents, search)
    matrix, keys = training_matrix(space, contents, search.threads)
    guesser = _Guesser(spreader, matrix, unlabelled, search)
    choice, weights = svm.Choice(space.epsilon, guesser.cost), diffusion.FIRST_WEIGHTS
    if folds := labelled.folds(search.fraction, search.rng):
        weights, plain, trials = _validate(guesser, folds)
    examples = guesser.with_guesses(guesser.scores(labelled), labelled, weights)
    if folds:
        plain, trials = (_in_proportion(each, labelled, examples) for each in (plain, trials))
        if _is_worse(trials, plain):
            return None
        choice = choice.calibrated(trials, search.factors)
    duals = svm.solve(matrix, examples, guesser.cost, search.threads, bias=search.bias)[0]
    model = linear_model(space, matrix, keys, examples, duals, search.bias)
    return model, choice, Observed(matrix, keys, contents)


def _diffusion(space: FeatureSpace, contents: Contents, search: svm.Search) -> Diffusion:
    points = words = _words(contents, search.threads)
    if space.sentences is not None:
        points = item_vectors(space.sentences, contents.forest, search.threads, search.verbose)
    return make_diffusion(words, points, search.threads)


@dataclass(frozen=True)
class _Guesser:
    diffusion: Diffusion
    matrix: Sparse
    unlabelled: Array  # rows
    search: svm.Search

    @property
    def cost(self) -> float:
        return self.search.costs[0]

    def scores(self, known: svm.Examples) -> Array:
        """Of all rows."""
        return self.search.scores(self.matrix, known, np.arange(known.n_rows), self.cost)

    def with_guesses(self, scores: Array, known: svm.Examples, weights: Array) -> svm.Examples:
        classes = self.diffusion.spread(scores, known, weights)[0][self.unlabelled].argmax(axis=1)
        counts = np.full(len(classes), GUESS_WEIGHT * known.weights.mean())
        if self.search.factors is not None:  # the classes keep the proportions that were asked for
            sizes = np.bincount(classes, minlength=known.n_classes).clip(min=1)
            counts *= (len(classes) * _class_shares(known) / sizes)[classes]
        guesses = svm.Examples(self.unlabelled, classes, counts, known.n_rows, known.n_classes)
        return svm.joined([known, guesses])


def _validate(
    guesser: _Guesser, folds: list[tuple[svm.Examples, svm.Examples]]
) -> tuple[Array, list[svm.Trial], list[svm.Trial]]:
    """The opinions' weights, and the trials without the guesses and with them."""
    search, scores, opinions, plain, trials = guesser.search, [], [], [], []
    for training, held in progress(folds, "Spreading the classes", search.verbose):
        scores.append(guesser.scores(training))
        found = guesser.diffusion.spread(scores[-1], training, diffusion.FIRST_WEIGHTS)[1]
        opinions.append(found[:, held.rows])
        plain.append(svm.Trial(training.rows, held, scores[-1][held.rows]))
    weights = fit_weights(np.concatenate(opinions, axis=1), svm.joined([h for _, h in folds]))
    for training, held in progress(folds, "Trying the guesses", search.verbose):
        examples = guesser.with_guesses(scores.pop(0), training, weights)
        trials.append(search.trial(guesser.matrix, examples, held, guesser.cost))
    return weights, plain, trials


def _class_shares(examples: svm.Examples) -> Array:
    totals = np.bincount(examples.classes, examples.weights, examples.n_classes)
    return np.asarray(totals / totals.sum())


def _in_proportion(
    trials: list[svm.Trial], labelled: svm.Examples, everything: svm.Examples
) -> list[svm.Trial]:
    """With each class weighted as among all items: people label the same number of each."""
    factors = _class_shares(everything) / _class_shares(labelled).clip(min=1e-300)
    return [
        replace(t, held=replace(t.held, weights=t.held.weights * factors[t.held.classes]))
        for t in trials
    ]


def _is_worse(trials: list[svm.Trial], others: list[svm.Trial]) -> bool:
    """By the Brier score, which tells more than the errors do from a few dozen items."""
    held = svm.joined([trial.held for trial in trials])
    losses = held.weights * (_brier_scores(trials, held) - _brier_scores(others, held))
    return bool(losses.sum() > BENEFIT_OF_DOUBT * np.sqrt(np.square(losses).sum()))


def _brier_scores(trials: list[svm.Trial], held: svm.Examples) -> Array:
    scores = np.concatenate([trial.scores for trial in trials])
    gaps = probabilities(scores, fit_sharpness(scores, held.classes, held.weights))
    gaps[np.arange(len(held)), held.classes] -= 1
    return np.asarray(np.square(gaps).sum(axis=1))
