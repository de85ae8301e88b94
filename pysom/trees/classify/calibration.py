"""From decision values to probabilities, by one factor before a softmax (Guo et al. 2017).

The factor is fitted to held-out items. It never changes which class is the likeliest.
"""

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
    # Bisection, on the slope of the negative log posterior.
    log_ratio, step = 0.0, 3.0
    while step > 0.005:
        sharpness = USUAL_SHARPNESS * np.exp(log_ratio)
        expected = (probabilities(scores, sharpness) * scores).sum(axis=1)
        slope = log_ratio / LOG_SPREAD**2 + sharpness * (weights * (expected - own_scores)).sum()
        log_ratio -= np.sign(slope) * step
        step /= 2
    return float(USUAL_SHARPNESS * np.exp(log_ratio))
