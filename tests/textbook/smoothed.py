"""The smoothed partial-tree kernel by its definition. A tree is (label, (children...))."""

from itertools import combinations, product
from math import prod

import numpy as np

from textbook.trees import nodes


def word_of(node, vectors):
    """The unit vector and part of speech of a word: a leaf, or any node labelled word::tag."""
    word, _, tag = node[0].removeprefix("LEX##").partition("::")
    if word not in vectors or (node[1] and not tag):
        return None
    return np.array(vectors[word]) / np.linalg.norm(vectors[word]), tag


def similarity(a, b, vectors):
    x, y = word_of(a, vectors), word_of(b, vectors)
    if x is None or y is None:
        return x is y and a[0] == b[0]
    cosine = x[0] @ y[0]
    return cosine if x[1] == y[1] and cosine >= 0.01 else 0


def delta(a, b, vectors, decay, mu, terminal_factor):
    if not (alike := similarity(a, b, vectors)):
        return 0
    if not a[1] or not b[1]:
        return alike * mu * decay**2 * terminal_factor
    total = decay**2
    for length in range(1, min(len(a[1]), len(b[1])) + 1):
        for i, j in product(*(combinations(range(len(x[1])), length) for x in (a, b))):
            skipped = i[-1] - i[0] + j[-1] - j[0] - 2 * (length - 1)
            total += decay**skipped * prod(
                delta(a[1][p], b[1][q], vectors, decay, mu, terminal_factor)
                for p, q in zip(i, j, strict=True)
            )
    return alike * mu * total


def kernel(X, *options):
    return np.array(
        [[sum(delta(a, b, *options) for a in nodes(x) for b in nodes(y)) for y in X] for x in X],
        float,
    )


def fan_kernel(x, y, decay, mu):
    """PT of two roots of one label, whose children are the leaves x and y, too many to list."""
    prefixes, total = np.zeros((len(x) + 1, len(y) + 1)), 0
    leaves = mu * decay**2 * np.equal.outer(x, y)
    for i in range(len(x)):
        run = 0
        for j in range(len(y)):
            ending = leaves[i, j] * (1 + prefixes[i, j])
            run = ending + decay * run
            prefixes[i + 1, j + 1] = run + decay * prefixes[i, j + 1]
            total += ending
    return leaves.sum() + mu * (decay**2 + total)
