"""An SVM on the subset-tree kernel, for more trees than a Gram matrix could hold."""

import random
from unittest import mock

import numpy as np

import pysom
from bench.measure import duration, in_new_process, memory_mb, row, table, timed
from pysom.trees.classify import kernel_search

PHRASES, TAGS, RULES, WORDS, DEPTH = 8, 20, 12, 400, 5
HELD_OUT = 5000


def parse_trees(count, n_classes=2):
    """Trees of a random grammar, whose rules and words each class uses with its own frequencies."""
    rng = random.Random(0)
    symbols = [*range(PHRASES)] * 3 + [*range(PHRASES, PHRASES + TAGS)]
    rules = [
        [rng.choices(symbols, k=rng.choice((2, 2, 3))) for _ in range(RULES)]
        for _ in range(PHRASES)
    ]

    def frequencies(size):
        return np.cumsum([rng.lognormvariate(0, 0.7) / (rank + 1) for rank in range(size)]).tolist()

    styles = [
        [frequencies(RULES if symbol < PHRASES else WORDS) for symbol in range(PHRASES + TAGS)]
        for _ in range(n_classes)
    ]

    def grow(symbol, style, depth):
        if symbol < PHRASES and depth == DEPTH:
            symbol += PHRASES
        if symbol >= PHRASES:
            (word,) = rng.choices(range(WORDS), cum_weights=style[symbol])
            return f"(T{symbol} w{symbol}_{word})"
        (rule,) = rng.choices(rules[symbol], cum_weights=style[symbol])
        return f"(P{symbol} {' '.join(grow(child, style, depth + 1) for child in rule)})"

    y = np.arange(count) % n_classes
    return pysom.Forest.from_strings(grow(0, styles[label], 0) for label in y), y


def train(count, gram_bytes):
    X, y = parse_trees(count + HELD_OUT)
    model = pysom.TreeClassifier("sst", random_state=0)
    with mock.patch.object(kernel_search, "GRAM_BYTES", gram_bytes):
        seconds = timed(model.fit, X[:count], y[:count])[0]
    accuracy = f"{model.score(X[count:], y[count:]):.2%}"
    support = f"{len(model.model_.kernel.trees_):,}"
    return duration(seconds), f"{memory_mb():,.0f} MB", support, accuracy


def run(small=15_000, large=100_000):
    header = "Trees", "Kernel values", "Fit", "Peak memory", "Support trees", "Accuracy"
    table('TreeClassifier("sst") on generated parse trees, all threads', *header)
    usual = kernel_search.GRAM_BYTES
    for count, how, gram_bytes in [
        (small, "The whole matrix", usual),
        (small, "On demand, in working sets of a fifth", 8 * (small / 5) ** 2),
        (large, "On demand", usual),
    ]:
        row(f"{count:,}", how, *in_new_process(train, count, gram_bytes))
