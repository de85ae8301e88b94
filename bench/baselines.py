"""Peers that several benchmarks share, and stand-ins for those that do not install from PyPI."""

import random
from pathlib import Path

import igraph
import numpy as np
from lxml import etree
from scipy import sparse

from bench.measure import fastest, one_thread, timed


def dense_epoch():
    """Seconds for the winners of INEX 2005's nodes on a 40 x 40 map, by a dense product."""
    rng = np.random.default_rng(0)
    nodes, prototypes = (rng.random(shape, np.float32) for shape in [(124_359, 430), (430, 1600)])
    blocks = np.array_split(nodes, 60)
    with one_thread():
        return fastest(lambda: [(block @ prototypes).argmin(axis=1) for block in blocks])[0]


def _flatten(root, vocabulary):
    """A document's labels and numbers of children, as flat lists."""
    labels, degrees = [], []
    for element in root.iter():
        labels.append(vocabulary.setdefault(element.tag, len(vocabulary)))
        degrees.append(len(element))
    return labels, degrees


def lxml_walk(folder):
    vocabulary, paths = {}, sorted(Path(folder).rglob("*.*"))
    return [_flatten(etree.parse(path, _PARSER), vocabulary) for path in paths]


def lxml_records(path):
    vocabulary, documents = {}, []
    for _, record in etree.iterparse(path, tag="item", remove_blank_text=True):
        documents.append(_flatten(record, vocabulary))
        record.clear()
    return documents


_PARSER = etree.XMLParser(huge_tree=True, remove_blank_text=True)


def leiden(graph, seed=0):
    """Seconds, not counting the conversion, and the communities. Weights are ignored."""
    edges = sparse.triu(graph.adjacency, 1).tocoo()
    converted = igraph.Graph(len(graph), np.column_stack([edges.row, edges.col]))
    random.seed(seed)
    seconds, found = timed(converted.community_leiden, "modularity", n_iterations=2)
    return seconds, np.array(found.membership), found.modularity


def _neighbourhood(side, radius):
    places = np.column_stack(np.divmod(np.arange(side * side), side))
    return np.exp(-np.square(places[:, None] - places).sum(axis=2) / (2 * radius**2))


def batch_kernel_som(K, side, n_epochs, factor=1.0):
    """One n x n x units product an epoch. With factor -0.5 it is the relational SOM."""
    gamma = np.eye(side * side, len(K))
    for radius in np.geomspace(side / 5, 0.64, n_epochs):
        products = factor * (gamma @ K)
        winners = ((products * gamma).sum(axis=1)[:, None] - 2 * products).argmin(axis=0)
        gamma = _neighbourhood(side, radius)[:, winners]
        gamma /= gamma.sum(axis=1, keepdims=True)
    return gamma


def median_som(D, side, n_epochs):
    medians = np.arange(side * side)
    for radius in np.geomspace(side / 5, 0.3, n_epochs):
        medians = (_neighbourhood(side, radius)[:, D[medians].argmin(axis=0)] @ D).argmin(axis=1)
    return medians


def online_kernel_som(K, side, n_steps):
    """Keeps K gamma and gamma^T K gamma up to date, in place."""
    gamma = np.eye(side * side, len(K))
    products, norms = K[: side * side].copy(), K.diagonal()[: side * side].copy()
    squared = -2 * np.log(_neighbourhood(side, 1))
    items = np.random.default_rng(0).integers(len(K), size=n_steps)
    schedule = np.geomspace(side / 5, 0.64, n_steps), np.geomspace(0.5, 0.02, n_steps)
    for item, radius, rate in zip(items, *schedule, strict=True):
        own = products[:, item]
        gains = rate * np.exp(squared[(norms - 2 * own).argmin()] / (-2 * radius**2))
        kept = 1 - gains
        norms = kept**2 * norms + 2 * gains * kept * own + gains**2 * K[item, item]
        products *= kept[:, None]
        products += gains[:, None] * K[item]
        gamma *= kept[:, None]
        gamma[:, item] += gains
    return gamma
