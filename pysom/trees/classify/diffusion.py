"""Spreading a few items' classes over many that have none.

Each item has a share in every class. A step renews the shares from three opinions of the item: the
scores of a machine that knows the labels alone, the shares of its neighbours, and those of all
items that use its words, as in Nigam et al. 2000. An item has no say in its own shares, or its
first mistake would confirm itself.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import log_softmax, softmax

from pysom import _core
from pysom.common.types import Array, Sparse
from pysom.maps.neighbors import neighbor_graph
from pysom.trees.classify import svm
from pysom.trees.classify.calibration import class_scores

N_NEIGHBORS, STEPS = 15, 6
# Of the three opinions. Each weight's logarithm has a standard normal prior about these.
FIRST_WEIGHTS = np.array([6.0, 1.5, 0.7])
NEIGHBOURS_DOUBT = 0.1  # spread over all classes, so that neighbours rule none out
OWN_WORDS_ODDS = 4.0  # see cpp/trees/classify/likelihoods.hpp


@dataclass(frozen=True)
class Diffusion:
    links: Sparse  # (items, items), with rows that sum to 1
    words: Sparse  # (items, words)
    threads: int

    def spread(self, scores: Array, known: svm.Examples, weights: Array) -> tuple[Array, Array]:
        """The shares (items, classes), and the opinions (3, items, classes) that gave them.

        ``scores`` are those of all items, from a machine that was trained on ``known``.
        """
        rows, places = np.unique(known.rows, return_inverse=True)
        given = np.zeros((len(rows), known.n_classes))
        np.add.at(given, (places, known.classes), known.weights)
        given /= given.sum(axis=1, keepdims=True)
        opinions = np.zeros((3, known.n_rows, known.n_classes), np.float32)
        opinions[0] = class_scores(scores)
        shares = softmax(float(FIRST_WEIGHTS[0]) * opinions[0], axis=1)
        for _ in range(STEPS):
            shares[rows] = given
            opinions[1] = np.log(self.links @ shares + NEIGHBOURS_DOUBT / known.n_classes)
            opinions[2] = _core.left_out_likelihoods(
                self.words, shares, OWN_WORDS_ODDS, self.threads
            )
            shares = softmax(_weighed(opinions, weights), axis=1)
        return shares, opinions


def make_diffusion(words: Sparse, points: Array | Sparse, threads: int) -> Diffusion:
    """Items are neighbours by their ``points``, which have length 1 or 0."""
    links = neighbor_graph(points, min(N_NEIGHBORS, words.shape[0] - 1), n_jobs=threads)
    links.data = np.maximum(1 - links.data**2 / 2, 1e-3)  # the cosine
    links = (links + links.T).astype(np.float32)
    return Diffusion((sparse.diags(1 / links.sum(axis=1).A1) @ links).tocsr(), words, threads)


def fit_weights(opinions: Array, held: svm.Examples) -> Array:
    """How far to trust each opinion, given those of items whose classes were held back."""
    from scipy.optimize import minimize

    items, weights = np.arange(len(held)), held.weights / held.weights.mean()
    opinions = opinions.astype(np.float64)

    def loss_and_slope(logs: Array) -> tuple[float, Array]:
        trust = FIRST_WEIGHTS * np.exp(logs)
        chances = log_softmax(_weighed(opinions, trust), axis=1)
        gaps = (opinions * np.exp(chances)).sum(axis=2) - opinions[:, items, held.classes]
        loss = (logs**2).sum() / 2 - (weights * chances[items, held.classes]).sum()
        return float(loss), logs + trust * (weights * gaps).sum(axis=1)

    ratios = np.exp(minimize(loss_and_slope, np.zeros(3), jac=True, bounds=[(-9, 3)] * 3).x)
    # Only their proportions are taken: shares as cautious as the truth would fade step by step.
    return np.asarray(FIRST_WEIGHTS * ratios / ratios.mean())


def _weighed(opinions: Array, weights: Array) -> Array:
    return np.asarray(np.einsum("o,oic->ic", weights.astype(opinions.dtype), opinions))
