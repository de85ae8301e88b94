"""Choosing a kernel's settings and solving its SVM, on the whole Gram matrix if that is small."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy.linalg import eigvalsh_tridiagonal

from pysom.common.memory import available_bytes
from pysom.common.progress import progress
from pysom.common.threads import serial_blas
from pysom.common.types import Array, Sparse
from pysom.trees.classify import svm
from pysom.trees.classify.working_set import restricted, solve_by_working_sets
from pysom.trees.forest.container import Forest
from pysom.trees.kernels.matrices import KernelSettings, kernel_matrix

# Past this, matrices are made for a sample or a working set, of half as many bytes.
GRAM_BYTES = 3e9
WEIGHT_STEP, LEAST_WEIGHT = 3.0, 0.02  # of the heaviest; a lighter part is left out
LEAST_GAIN = 0.005  # a smaller fall in the validation loss is not worth a step
SWEEPS = 2  # over the weights; the second lets the first ones answer to the later
WEIGHING_TOLERANCE = 0.05  # a looser solver would hide what a step of one weight changes
LEAST_HELD = 10  # fewer items cannot even tell how noisy their loss is
HELD_ITEMS, MOST_SPLITS = 1500, 5  # little data is split several times, until as many were held
WEIGHING_ROWS = 6000  # plenty to settle a few weights
LANCZOS_STEPS = 40


def most_rows(copies: int, share: float = 1.0) -> int:
    """The rows of which that many float32 Gram matrices may be held."""
    return max(2, int((share * min(GRAM_BYTES, 0.8 * available_bytes()) / 4 / copies) ** 0.5))


def sample(
    forest: Forest, examples: svm.Examples, size: int, rng: np.random.Generator
) -> tuple[Forest, svm.Examples, Array]:
    """At most ``size`` rows, with one of each class first; and which they are."""
    if len(forest) <= size:
        return forest, examples, np.arange(len(forest))
    order = rng.permutation(len(examples.rows))
    firsts = order[np.unique(examples.classes[order], return_index=True)[1]]
    ranked = examples.rows[np.concatenate([firsts, order])]
    rows = np.sort(ranked[np.sort(np.unique(ranked, return_index=True)[1])[:size]])
    return forest[rows], restricted(examples, rows), rows


def make_definite(gram: Array) -> float:
    """Add to the diagonal what makes the matrix positive semi-definite, and return that.

    The solver would diverge without it. The least eigenvalue comes from Lanczos's method.
    """
    vector = np.random.default_rng(0).standard_normal(len(gram))
    basis, diagonal, beside = [vector / np.linalg.norm(vector)], [], []
    noise = 1e-6 * len(gram) ** 0.5 * float(np.abs(gram.diagonal()).max())  # of float32
    with serial_blas():
        for _ in range(min(LANCZOS_STEPS, len(gram))):
            vector = (gram @ basis[-1].astype(np.float32)).astype(np.float64)
            diagonal.append(vector @ basis[-1])
            for earlier in [*basis, *basis]:  # once would leave rounding errors that grow
                vector -= (vector @ earlier) * earlier
            beside.append(np.linalg.norm(vector))
            if beside[-1] <= noise:
                break
            basis.append(vector / beside[-1])
    least = float(eigvalsh_tridiagonal(diagonal, beside[:-1])[0])
    ridge = -1.5 * least if least < -noise else 0.0  # the estimate lies above the true value
    gram[np.diag_indices_from(gram)] += ridge
    return ridge


def fit_duals(
    matrix: Callable[[Any, Forest | None, Forest], Array],
    settings: Sequence[Any],
    forest: Forest,
    examples: svm.Examples,
    search: svm.Search,
    *,
    is_definite: bool,
    copies: int,
) -> tuple[svm.Choice, Sparse]:
    """``matrix`` takes a setting, rows and columns, and needs ``copies`` of its result's size."""
    size = len(forest) if len(forest) <= most_rows(copies) else most_rows(copies, 0.5)
    some, their_examples, rows = sample(forest, examples, size, search.rng)
    ridges = {}

    def gram(setting: Any) -> Array:
        values = matrix(setting, None, some)
        ridges[setting] = 0.0 if is_definite else make_definite(values)
        return values

    choice, values, duals = search.fit(their_examples, settings, gram)
    del values
    if size < len(forest):
        # A negative eigenvalue grows at most in step with the rows.
        ridge = ridges[choice.setting] * len(forest) / size
        duals = solve_by_working_sets(
            partial(matrix, choice.setting),
            forest,
            examples,
            choice.cost,
            search,
            size=size,
            ridge=ridge,
        )
    trials = tuple(
        svm.Trial(
            rows[each.trained_rows], replace(each.held, rows=rows[each.held.rows]), each.scores
        )
        for each in choice.trials
    )
    return replace(choice, trials=trials), duals


def choose_weights(
    settings: KernelSettings, forest: Forest, examples: svm.Examples, search: svm.Search
) -> tuple[float, ...]:
    """Weights that sum to 1. From equal ones, each moves while the validation loss falls."""
    n_parts = len(settings.weights)
    size = min(WEIGHING_ROWS, most_rows(n_parts + 2))
    forest, examples, _ = sample(forest, examples, size, search.rng)
    splits = [examples.split(search.fraction, search.rng)]
    weights = np.ones(n_parts)
    if (n_held := len(splits[0][1].rows)) >= LEAST_HELD:
        more = min(MOST_SPLITS, -(-HELD_ITEMS // n_held)) - 1
        splits += [examples.split(search.fraction, search.rng) for _ in range(more)]
        grams = []
        for alone in np.eye(n_parts):
            one = replace(settings, weights=tuple(alone))
            grams.append(kernel_matrix(one, None, forest, np.float32, search.threads))
            if not settings.is_definite:
                make_definite(grams[-1])
        weights = _descend(_validation(grams, splits, search), weights, search.verbose)
    return tuple((weights / weights.sum()).tolist())


def _validation(
    grams: list[Array], splits: list[tuple[svm.Examples, svm.Examples]], search: svm.Search
) -> Callable[[Array], Array]:
    """From weights of the Gram matrices to each held-out row's loss, summed over the splits."""
    starts: list[Sparse | None] = [None] * len(splits)
    held_rows = np.unique(np.concatenate([held.rows for _, held in splits]))
    solve = partial(svm.solve, cost=search.middle_cost, threads=search.threads)

    def losses(weights: Array) -> Array:
        total, by_row = np.zeros_like(grams[0]), np.zeros(len(grams[0]))
        for weight, gram in zip((weights / weights.sum()).tolist(), grams, strict=True):
            total += weight * gram
        for at, (training, held) in enumerate(splits):
            starts[at], scores = solve(
                total,
                training,
                start=starts[at],
                scored_rows=held.rows,
                tolerance=WEIGHING_TOLERANCE,
            )
            np.add.at(by_row, held.rows, held.weights * held.losses(scores))
        return np.asarray(by_row[held_rows])

    return losses


def _is_better(losses: Array, before: Array) -> bool:
    """By more than a standard error, so that chance alone seldom moves a weight."""
    gains = before - losses
    return bool(gains.mean() > max(gains.std() / len(gains) ** 0.5, LEAST_GAIN * before.mean()))


def _descend(losses: Callable[[Array], Array], weights: Array, verbose: int) -> Array:
    least = losses(weights)
    # Of two weights, raising one is lowering the other.
    parts = list(range(len(weights) if len(weights) > 2 else 1))
    unmoved = 0
    for part in progress(parts * SWEEPS, "Weighing", verbose):
        if unmoved == len(parts):
            break
        unmoved += 1
        for factor in (WEIGHT_STEP, 1 / WEIGHT_STEP):
            before = least
            while weights[part] and np.count_nonzero(weights) > 1:
                trial = weights.copy()
                trial[part] *= factor
                trial[trial < LEAST_WEIGHT * trial.max()] = 0
                if not _is_better(found := losses(trial), least):
                    break
                weights, least = trial, found
            if least is not before:
                unmoved = 1
                break
    return weights
