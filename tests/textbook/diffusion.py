"""The diffusion of classes, one item and one word at a time, on dense arrays."""

import numpy as np
from scipy.special import softmax


def left_out_likelihoods(words, shares, odds):
    """Each class draws a word from its other members, or else from all items."""
    result = np.zeros(shares.shape)
    class_totals = words.sum(axis=1) @ shares
    for item, word in zip(*np.nonzero(words), strict=True):
        others = np.arange(len(words)) != item
        own = words[others, word] @ shares[others] / class_totals
        common = words[:, word].sum() / words.sum()
        result[item] += words[item, word] * np.log((odds * own + common) / common)
    return result


def links(points, n_neighbors):
    """Each item's part in the mean of another's neighbours."""
    cosines, result = points @ points.T, np.zeros((len(points), len(points)))
    for item, row in enumerate(cosines):
        nearest = [other for other in np.argsort(-row) if other != item][:n_neighbors]
        result[item, nearest] += row[nearest]
        result[nearest, item] += row[nearest]
    return result / result.sum(axis=1, keepdims=True)


def spread(links, words, scores, given, weights, steps, doubt, odds):
    """``given`` has the class of each labelled item."""
    n_classes = scores.shape[1]
    shares = softmax(weights[0] * scores, axis=1)
    for _ in range(steps):
        for item, own in given.items():
            shares[item] = np.eye(n_classes)[own]
        by_neighbours = np.log(links @ shares + doubt / n_classes)
        by_words = left_out_likelihoods(words, shares, odds)
        logs = weights[0] * scores + weights[1] * by_neighbours + weights[2] * by_words
        shares = softmax(logs, axis=1)
    return shares
