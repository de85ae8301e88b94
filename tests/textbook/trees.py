"""Tree kernels by their definitions. A tree is (label, (children...))."""

from collections import Counter
from itertools import combinations, product
from math import prod

import numpy as np
from hypothesis import strategies as st

import pysom


def trees(labels="abc", max_leaves=7):
    names = st.sampled_from(labels) if isinstance(labels, str) else labels
    return st.recursive(
        st.tuples(names, st.just(())),
        lambda below: st.tuples(names, st.lists(below, min_size=1, max_size=3).map(tuple)),
        max_leaves=max_leaves,
    )


def forest(items):
    return pysom.Forest.from_objects(
        items, label=lambda node: node[0], children=lambda node: node[1]
    )


def random_tree(rng, depth=3):
    width = rng.integers(4) if depth else 0
    return "abcde"[rng.integers(5)], tuple(random_tree(rng, depth - 1) for _ in range(width))


def nodes(tree):
    """In post-order."""
    return [node for child in tree[1] for node in nodes(child)] + [tree]


# Tree kernels


def delta(a, b, kind, decay, mu, leaves):
    def below(x, y):
        return delta(x, y, kind, decay, mu, leaves)

    if a[0] != b[0]:
        return 0
    if kind == "pt":
        total = decay**2
        for length in range(1, min(len(a[1]), len(b[1])) + 1):
            for i, j in product(*(combinations(range(len(x[1])), length) for x in (a, b))):
                skipped = i[-1] - i[0] + j[-1] - j[0] - 2 * (length - 1)
                total += decay**skipped * prod(
                    below(a[1][p], b[1][q]) for p, q in zip(i, j, strict=True)
                )
        return mu * total
    if [child[0] for child in a[1]] != [child[0] for child in b[1]]:
        return 0
    if not a[1]:
        return 0 if leaves == "none" else decay
    pairs = [(x, y) for x, y in zip(a[1], b[1], strict=True) if x[1] or y[1] or leaves == "nodes"]
    return decay * prod((kind == "sst") + below(x, y) for x, y in pairs)


def kernel(X, Y, *options):
    return np.array(
        [[sum(delta(a, b, *options) for a in nodes(x) for b in nodes(y)) for y in Y] for x in X],
        float,
    )


def fragments(tree, kind):
    """Every fragment, written out: no recursion on pairs."""

    def rooted(node):
        label, children = node
        if kind == "pt":
            return [
                (label, picked)
                for length in range(len(children) + 1)
                for some in combinations(children, length)
                for picked in product(*map(rooted, some))
            ]
        if kind == "st" or not children:
            return [node] if children else []
        return [
            (label, picked)
            for picked in product(*([child[0], *rooted(child)] for child in children))
        ]

    return Counter(fragment for node in nodes(tree) for fragment in rooted(node))


# Maps
