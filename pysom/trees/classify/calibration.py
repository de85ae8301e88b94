"""From decision values to probabilities, by one factor before a softmax (Guo et al. 2017).

The factor is fitted to held-out items. It never changes which class is the likeliest.
"""

from collections.abc import Callable

import numpy as np

from pysom.common.types import Array

# A few held-out items that are all right would ask for certainty. So the factor's logarithm has a
# normal prior, about what it comes to on real corpora.
USUAL_SHARPNESS, LOG_SPREAD = 3.5, 0.5
MOST_SCORES = 400_000  # one number needs no more


def class_scores(scores: Array) -> Array:
    """A column for each class, also where two classes share one machine."""
    return scores if scores.shape[1] > 1 else np.hstack([-scores, scores]) / 2


def probabilities(scores: Array, sharpness: float) -> Array:
    scores = class_scores(scores)
    odds = np.exp(sharpness * (scores - scores.max(axis=1, keepdims=True)))
    result: Array = odds / odds.sum(axis=1, keepdims=True)
    return result


def fit_sharpness(scores: Array, classes: Array, weights: Array) -> float:
    """The likeliest factor, given (items, machines) scores of held-out items."""
    if not len(classes):
        return USUAL_SHARPNESS
    chosen = slice(None, None, 1 + min(scores.size // MOST_SCORES, len(classes) // 1000))
    scores, classes, weights = class_scores(scores[chosen]), classes[chosen], weights[chosen]
    weights, own_scores = weights / weights.mean(), scores[np.arange(len(classes)), classes]

    def slope(log_ratio: float) -> float:
        """Of the negative log posterior."""
        sharpness = USUAL_SHARPNESS * np.exp(log_ratio)
        expected = (probabilities(scores, sharpness) * scores).sum(axis=1)
        return float(
            log_ratio / LOG_SPREAD**2 + sharpness * (weights * (expected - own_scores)).sum()
        )

    return float(USUAL_SHARPNESS * np.exp(_bisect(slope, -6, 6)))


def fit_shifts(scores: Array, classes: Array, weights: Array, factors: Array) -> Array:
    """What to add to each machine's scores, so that the classes count as their factors say.

    Weights in training do little where the training items can all be told apart, as texts can. So
    the scores also move in proportion to the factors' logarithms (Menon et al. 2021), as far as
    suits the held-out items, whose ``weights`` include the factors.
    """
    logs = np.log(np.where(factors > 0, factors, factors[factors > 0].min()))
    logs -= logs.mean()
    direction = logs if scores.shape[1] > 1 else np.diff(logs)

    def slope(step: float) -> float:
        moved = scores + step * direction
        chances = probabilities(moved, fit_sharpness(moved, classes, weights))
        return float((weights * ((chances * logs).sum(axis=1) - logs[classes])).sum())

    return _bisect(slope, 0, 1) * direction


def _bisect(slope: Callable[[float], float], low: float, high: float) -> float:
    """Where a rising function passes 0, to a thousandth of the range."""
    for _ in range(10):
        middle = (low + high) / 2
        low, high = (low, middle) if slope(middle) > 0 else (middle, high)
    return (low + high) / 2
