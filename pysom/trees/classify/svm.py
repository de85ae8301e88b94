"""One-against-all SVMs on features or a Gram matrix, and the choice of their settings."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from pysom import _core
from pysom.common.progress import progress
from pysom.common.types import Array, Sparse
from pysom.trees.classify.calibration import USUAL_SHARPNESS, fit_sharpness, fit_shifts
from pysom.trees.classify.validation import deal_folds, hold_out, with_copies

COSTS = (1.0, 3.0, 10.0, 30.0, 100.0)
# The largest projected gradient at which the solver stops. Nearly all rows' are far smaller.
SEARCH_TOLERANCE, FINAL_TOLERANCE = 0.25, 0.08

MOST_HELD_SCORES = 10_000_000  # bounds the memory of validation, however many classes there are
FEW_HELD = 200  # with fewer, all items are held out in turn, to calibrate on
MOST_FOLDS = 5


@dataclass(frozen=True)
class Examples:
    """Classified items. Equal trees share a row of the data."""

    rows: Array
    classes: Array
    weights: Array
    n_rows: int
    n_classes: int
    groups: Array | None = None  # see validation.py

    def __len__(self) -> int:
        return len(self.rows)

    def subset(self, chosen: Array) -> "Examples":
        parts = self.rows[chosen], self.classes[chosen], self.weights[chosen]
        groups = None if self.groups is None else self.groups[chosen]
        return Examples(*parts, self.n_rows, self.n_classes, groups)

    def split(self, fraction: float, rng: np.random.Generator) -> tuple["Examples", "Examples"]:
        """Those to train on, and those held out: about that fraction of each class."""
        is_held = hold_out(with_copies(self.groups, self.rows), self.classes, fraction, rng)
        return self._parted(is_held)

    def folds(
        self, fraction: float, rng: np.random.Generator
    ) -> list[tuple["Examples", "Examples"]]:
        """Splits of about that fraction, which hold out each item once, but no class as a whole."""
        if not fraction:
            return []
        count = int(np.clip(round(1 / fraction), 2, MOST_FOLDS))
        groups = with_copies(self.groups, self.rows)
        folds = deal_folds(groups, self.classes, count, rng)
        folds_of_class = np.bincount(np.unique(self.classes * count + folds) // count)
        stays = np.isin(groups, groups[folds_of_class[self.classes] == 1])
        splits = (self._parted((folds == fold) & ~stays) for fold in range(count))
        return [(training, held) for training, held in splits if len(training) and len(held)]

    def _parted(self, is_held: Array) -> tuple["Examples", "Examples"]:
        return self.subset(~np.isin(self.rows, self.rows[is_held])), self.subset(is_held)

    def at_most_scored(self, rng: np.random.Generator, share: float = 1.0) -> "Examples":
        """A sample, if the scores of all would take more than that share of their room."""
        most = max(1000, int(share * MOST_HELD_SCORES) // self.n_classes)
        return (
            self if len(self) <= most else self.subset(np.sort(rng.permutation(len(self))[:most]))
        )

    def losses(self, scores: Array) -> Array:
        """Each item's squared hinge loss, given (items, machines) scores."""
        signs = np.where(self.classes[:, None] == targets_for(self.n_classes), 1, -1)
        return np.asarray(np.square(np.maximum(0, 1 - signs * scores)).sum(axis=1))

    def error_and_loss(self, scores: Array) -> tuple[float, float]:
        """The weighted error rate, and a loss that breaks its ties."""
        wrong, losses = winning_classes(scores) != self.classes, self.losses(scores)
        error, mean_loss = (np.average(x, weights=self.weights) for x in (wrong, losses))
        return round(float(error), 12), float(mean_loss)


def targets_for(n_classes: int) -> Array:
    """The positive class of each machine; two classes need only one."""
    return np.arange(n_classes) if n_classes > 2 else np.array([1])


def winning_classes(scores: Array) -> Array:
    if scores.shape[1] == 1:
        return (scores[:, 0] > 0).astype(np.intp)
    return np.asarray(scores.argmax(axis=1))


def best_scores(scores: Array) -> Array:
    """In favour of each item's winning class."""
    return np.asarray(scores.max(axis=1) if scores.shape[1] > 1 else np.abs(scores[:, 0]))


def joined(parts: Sequence[Examples]) -> Examples:
    """Without their groups."""
    columns = zip(*((part.rows, part.classes, part.weights) for part in parts), strict=True)
    rows, classes, weights = map(np.concatenate, columns)
    return Examples(rows, classes, weights, parts[0].n_rows, parts[0].n_classes)


def warn_unconverged(cost: float) -> None:
    message = f"The SVM stopped before it converged at C={cost:g}; try a smaller C."
    warnings.warn(message, ConvergenceWarning, stacklevel=3)


def solve(
    data: Any,
    examples: Examples,
    cost: float,
    threads: int,
    *,
    start: Sparse | None = None,
    scored_rows: Array | None = None,
    offsets: Array | None = None,
    tolerance: float | None = None,
    bias: float = 1.0,
) -> tuple[Sparse, Array]:
    """The duals (machines, rows), and scores (scored rows, machines).

    ``data`` is a CSR matrix of features or a dense Gram matrix, in float32.
    ``offsets`` (rows, machines) are added to the scores.
    The intercept is ``bias`` times the sum of a machine's duals.
    """
    targets = targets_for(examples.n_classes)
    weights = sparse.csr_matrix(
        (examples.weights, (examples.rows, examples.classes)),
        shape=(examples.n_rows, examples.n_classes),
    )
    if start is None:
        start = sparse.csr_matrix((len(targets), examples.n_rows))
    is_final = scored_rows is None and tolerance is None
    rows = np.empty(0) if scored_rows is None else scored_rows
    if tolerance is None:
        tolerance = FINAL_TOLERANCE if is_final else SEARCH_TOLERANCE
    offsets = np.empty(0) if offsets is None else offsets
    duals, scores, converged = _core.solve_svm(
        data, weights, start, targets, rows, cost, tolerance, offsets, bias, threads
    )
    if is_final and not converged:
        warn_unconverged(cost)
    return duals, scores.T


@dataclass(frozen=True)
class Trial:
    """A fit on some rows, and its scores of others."""

    trained_rows: Array
    held: Examples
    scores: Array


@dataclass(frozen=True)
class Choice:
    setting: Any
    cost: float
    validation_error: float | None = None
    sharpness: float = USUAL_SHARPNESS  # see calibration.py
    shifts: Array | float = 0.0  # of the machines' scores, for the class weights
    trials: tuple[Trial, ...] = ()

    def calibrated(self, trials: Sequence[Trial], factors: Array | None) -> "Choice":
        """Given trials of this choice, and the class weights."""
        held = joined([trial.held for trial in trials])
        scores = np.concatenate([trial.scores for trial in trials])
        shifts: Array | float = 0.0
        if factors is not None:
            shifts = fit_shifts(scores, held.classes, held.weights, factors)
            scores = scores + shifts
        sharpness = fit_sharpness(scores, held.classes, held.weights)
        error = held.error_and_loss(scores)[0]
        return Choice(self.setting, self.cost, error, sharpness, shifts, tuple(trials))


@dataclass(frozen=True)
class _Attempt:
    setting: Any
    cost: float
    error_and_loss: tuple[float, float]
    duals: Sparse
    scores: Array


@dataclass(frozen=True)
class Search:
    """Picks one setting of the kernel, and C, on a validation split, which also calibrates."""

    costs: Sequence[float]
    fraction: float
    rng: np.random.Generator
    threads: int
    verbose: int
    bias: float = 1.0  # see solve
    factors: Array | None = None  # the class weights, which the examples' weights include

    @property
    def middle_cost(self) -> float:
        return self.costs[len(self.costs) // 2]

    def fit(
        self, examples: Examples, settings: Sequence[Any], data_for: Callable[[Any], Any]
    ) -> tuple[Choice, Any, Sparse]:
        """Choose, and refit on all examples. Returns the choice, its data and the duals.

        The refit starts from the duals of the validation fit. With nothing to validate on, the
        first setting and the middle cost serve.
        """
        latest: dict[Any, Any] = {}

        def data(setting: Any) -> Any:
            if setting not in latest:
                latest.clear()  # first, since two Gram matrices may not fit
                latest[setting] = data_for(setting)
            return latest[setting]

        training, held = examples.split(self.fraction, self.rng)
        held = held.at_most_scored(self.rng)
        choice, start = Choice(settings[0], self.middle_cost), None
        if len(held) and len(training):
            attempts = (
                attempt
                # The likeliest setting goes last, so that its data are at hand for the refit.
                for setting in progress(settings[::-1], "Choosing settings", self.verbose)
                for attempt in self._climb(setting, data(setting), training, held)
            )
            best = min(attempts, key=lambda attempt: attempt.error_and_loss)
            folds = examples.folds(self.fraction, self.rng) if len(held) < FEW_HELD else []
            trials = [self.trial(data(best.setting), *fold, best.cost) for fold in folds]
            trials = trials or [Trial(training.rows, held, best.scores)]
            choice = Choice(best.setting, best.cost).calibrated(trials, self.factors)
            start = best.duals
        chosen = data(choice.setting)
        duals, _ = solve(chosen, examples, choice.cost, self.threads, start=start, bias=self.bias)
        return choice, chosen, duals

    def scores(self, data: Any, training: Examples, rows: Array, cost: float) -> Array:
        """Of these rows, from a quick fit."""
        return solve(data, training, cost, self.threads, scored_rows=rows, bias=self.bias)[1]

    def trial(self, data: Any, training: Examples, held: Examples, cost: float) -> Trial:
        return Trial(training.rows, held, self.scores(data, training, held.rows, cost))

    def _climb(
        self, setting: Any, data: Any, training: Examples, held: Examples
    ) -> Iterable[_Attempt]:
        """Raise C, each fit starting from the last, until neither error nor loss improves."""
        duals, last_error, last_loss = None, np.inf, np.inf
        for cost in self.costs:
            duals, scores = solve(
                data,
                training,
                cost,
                self.threads,
                start=duals,
                scored_rows=held.rows,
                bias=self.bias,
            )
            error, loss = held.error_and_loss(scores)
            yield _Attempt(setting, cost, (error, loss), duals, scores)
            if error >= last_error and loss > 0.98 * last_loss:
                return
            last_error, last_loss = error, loss
