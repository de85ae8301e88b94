"""From decision values to probabilities, by one factor before a softmax (Guo et al. 2017).

The factor is fitted to held-out items. It never changes which class is the likeliest.
"""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from pysom.common.types import Array

# A few held-out items that are all right would ask for certainty. So the factor's logarithm has a
# normal prior, about what it comes to on real corpora.
USUAL_SHARPNESS, LOG_SPREAD = 4.0, 0.5
MOST_SCORES = 400_000  # one number needs no more


def class_scores(scores: Array) -> Array:
    """A column for each class, also where two classes share one machine."""
    return scores if scores.shape[1] > 1 else np.hstack([-scores, scores]) / 2


def probabilities(scores: Array, sharpness: float) -> Array:
    result: Array = softmax(sharpness * class_scores(scores), axis=1)
    return result


def fit_sharpness(scores: Array, classes: Array, weights: Array) -> float:
    """The likeliest factor, given (items, machines) scores of held-out items."""
    if not len(classes):
        return USUAL_SHARPNESS
    chosen = slice(None, None, 1 + min(scores.size // MOST_SCORES, len(classes) // 1000))
    scores, classes, weights = class_scores(scores[chosen]), classes[chosen], weights[chosen]
    weights, items = weights / weights.mean(), np.arange(len(classes))

    def loss(log_ratio: float) -> float:
        logs = log_softmax(USUAL_SHARPNESS * np.exp(log_ratio) * scores, axis=1)
        return float((log_ratio / LOG_SPREAD) ** 2 / 2 - (weights * logs[items, classes]).sum())

    best = minimize_scalar(loss, bounds=(-6, 6), options={"xatol": 0.01})
    return float(USUAL_SHARPNESS * np.exp(best.x))
