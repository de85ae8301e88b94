"""Slow, plain versions of the algorithms. A tree is (label, (children...))."""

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


def positions(shape, topology="rectangular"):
    rows, columns = np.divmod(np.arange(shape[0] * shape[1]), shape[1])
    if topology == "hexagonal":
        return np.column_stack([columns + rows % 2 / 2, rows * 0.75**0.5])
    return np.column_stack([columns, rows]).astype(float)


def squared_distances(a, b):
    return np.square(a[:, None] - b).sum(axis=2)


def neighbourhood(places, radius):
    return np.exp(-squared_distances(places, places) / (2 * radius**2))


def errors(squared, weights, places, radius):
    """Winners, quantization error, topographic error and energy, from (items, units)."""
    first, second = np.argsort(squared, axis=1, kind="stable")[:, :2].T
    is_apart = np.linalg.norm(places[first] - places[second], axis=1) > 1.5
    energies = (neighbourhood(places, radius)[first] * squared).sum(axis=1)
    parts = np.sqrt(squared.min(axis=1)), is_apart, energies
    return first, *(np.average(part, weights=weights) for part in parts)


def batch_som(X, weights, codebook, places, radii):
    for radius in radii:
        reach = (
            neighbourhood(places, radius)[:, squared_distances(X, codebook).argmin(axis=1)]
            * weights
        )
        codebook = reach @ X / reach.sum(axis=1, keepdims=True)
    return codebook


def kernel_distances(K, gamma):
    return K.diagonal()[:, None] - 2 * K @ gamma.T + ((gamma @ K) * gamma).sum(axis=1)


def batch_kernel_som(K, weights, gamma, places, radii):
    for radius in radii:
        reach = (
            neighbourhood(places, radius)[:, kernel_distances(K, gamma).argmin(axis=1)] * weights
        )
        gamma = reach / reach.sum(axis=1, keepdims=True)
    return gamma


def online_kernel_som(K, gamma, places, order, radii, rates):
    for item, radius, rate in zip(order, radii, rates, strict=True):
        gains = rate * neighbourhood(places, radius)[kernel_distances(K, gamma)[item].argmin()]
        gamma = gamma + gains[:, None] * (np.eye(len(K))[item] - gamma)
    return gamma


def median_som(D, weights, medians, places, radii):
    for radius in radii:
        winners = D[:, medians].argmin(axis=1)
        costs = neighbourhood(places, radius)[:, winners] * weights @ D
        medians = medians.copy()
        for unit in np.argsort(-np.bincount(winners, weights, len(places)), kind="stable"):
            medians[unit] = costs[unit].argmin()
            costs[:, medians[unit]] = np.inf
    return medians


def somsd_pass(tree, som, codebook, visit):
    """Find each node's winner from the leaves up, calling visit(input, winner). Returns the root's."""
    encoding, places = som.encoding_, positions(som.shape_, som.topology_) + 1

    def place(node, next_unit):
        units = []
        for child in reversed(node[1]):
            units.insert(0, place(child, units[0] if units else None))
        x = np.zeros(encoding.n_features)
        if encoding.label_size:
            x[: encoding.label_size] = node[0]
        else:
            x[[*encoding.vocabulary, node[0]].index(node[0])] = 1
        for slot, unit in enumerate(
            [next(iter(units), None), next_unit] if encoding.siblings else units
        ):
            if unit is not None:
                x[encoding.n_label_features + 2 * slot :][:2] = places[unit]
        winner = (np.square(codebook - x) @ encoding.metric).argmin()
        visit(x, winner)
        return winner

    return place(tree, None)


def somsd_inputs(items, som, codebook):
    """Every node's input and winner."""
    seen = []
    for tree in items:
        somsd_pass(tree, som, codebook, lambda *pair: seen.append(pair))
    return np.array([x for x, _ in seen]), np.array([winner for _, winner in seen])
