"""Pairs of documents that are copies, or nearly."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import DisjointSet

from pysom import _core
from pysom.common.options import number
from pysom.common.threads import count_threads
from pysom.common.types import Array, Sparse
from pysom.files.streams import plain_suffix
from pysom.maps.clusters import members_of
from pysom.maps.neighbors import USUAL_EFFORT, Neighbors
from pysom.maps.rows import squared_lengths, unit_rows
from pysom.trees.features.counting import Contents, Counts
from pysom.trees.features.space import Block, FeatureSpace
from pysom.trees.features.text import choose_text_rule
from pysom.trees.forest.container import Forest
from pysom.trees.forest.conversion import as_forest

STRUCTURE = ("shapes", "siblings", "paths")
TEXT = ("words", "word_pairs")
# What a word counts for, beside a piece of structure. The names in code are easily changed.
WORD_WEIGHT, NAME_WEIGHT = 0.3, 0.03
# Items that are imagined to have nothing, so that what all of a handful share still counts.
UNSEEN_ITEMS = 3
CANDIDATES = 3  # for each item


class Pair(NamedTuple):
    """Two positions, the lower first, and a distance from 0 for equal items to 1."""

    item: int
    other: int
    distance: float


class _Block(NamedTuple):
    counts: Counts
    weight: float
    n_unseen: float


def find_copies(X: Any, max_distance: float = 0.5, *, n_jobs: int | None = None) -> list[Pair]:
    """The pairs ``(item, other, distance)`` of near copies in X, the most telling first.

    The distance is 1 minus the cosine of two items' subtrees, paths and words, in which the rare
    ones count most: rare among code with the same extension, or XML with the same root. A pair is
    telling if it is close, and shares much that few other items have.

    A group of n copies gives n - 1 pairs that link it, and not every pair within it. Those of equal
    items stand together, with the same ``item``. Time and memory are linear in the nodes.

    Examples
    --------
    >>> import pysom
    >>> texts = ["My new card has not come yet", "How do I close it?", "My new card has not come"]
    >>> pysom.find_copies(pysom.Forest.from_texts(texts))
    [Pair(item=0, other=2, distance=0.1209)]
    """
    number(0, 1).check("max_distance", max_distance)
    forest, threads = as_forest(X), count_threads(n_jobs)
    forest.require_text_labels("find_copies")
    distinct, rows = forest.distinct()
    firsts, copies = np.unique(rows, return_index=True, return_counts=True)[1:]
    blocks = _count(distinct, threads)
    near = _nearest(blocks, _kinds(distinct), threads)
    evidence = _evidence(blocks, copies)
    sizes = squared_lengths(evidence)
    gaps = _core.measure_sparse_pairs(evidence, near.rows, threads)
    shared = ((sizes[:, None] + sizes[near.rows] - gaps**2) / 2).clip(min=0)

    found = []  # each pair, what it shares, and the pairs in its group so far
    for row, place, n_pairs in _link(near, max_distance):
        item, other = sorted(firsts[[row, near.rows[row, place]]].tolist())
        found.append(
            (Pair(item, other, float(near.distances[row, place])), shared[row, place], n_pairs)
        )
    for item in np.flatnonzero(firsts[rows] != np.arange(len(rows))).tolist():
        row = rows[item]
        found.append((Pair(int(firsts[row]), item, 0.0), sizes[row], copies[row] - 1))
    return [pair for _, pair in sorted((-_worth(*each), each[0]) for each in found)]


def _worth(pair: Pair, shared: float, n_pairs: int) -> float:
    """One more member of a family tells less than a pair on its own."""
    return math.pow(1 - pair.distance, 1.5) * math.log1p(shared / n_pairs**2)


def _count(forest: Forest, threads: int) -> list[_Block]:
    contents = Contents(forest, tuple(map(choose_text_rule, forest.trees())))
    is_code = forest.reading.format == "code"
    word_weight = NAME_WEIGHT if is_code else WORD_WEIGHT
    blocks = [
        Block(name, word_weight if name in TEXT else 1.0, part)
        for part, tree in enumerate(contents.trees)
        for name in STRUCTURE + TEXT * tree.has_text
    ]
    counts = FeatureSpace(tuple(blocks), contents.rules).count(contents, threads)
    # Records that share only their keys are no copies, however few they are.
    is_prose = not is_code and any(tree.has_text for tree in contents.trees)
    return [
        _Block(own, block.share, 0.1 if is_prose and block.name in STRUCTURE else UNSEEN_ITEMS)
        for own, block in zip(counts, blocks, strict=True)
    ]


def _kinds(forest: Forest) -> Array:
    """A number for each language. What all of its items share is no sign of copying."""
    marks: Array = np.zeros(len(forest))
    if forest.reading.format == "code":
        marks = np.array([plain_suffix(file or "") for file in forest.files])
    elif forest.reading.format == "xml":
        marks = forest.core.arrays()["node_labels"][forest.roots]
    return np.unique(marks, return_inverse=True)[1]


def _rarities(block: _Block, kinds: Array) -> Array:
    """For each entry of the counts, the feature's rarity among the items of its item's kind."""
    matrix, sizes = block.counts.matrix, np.bincount(kinds)
    rarities, n_with = np.empty(matrix.nnz, np.float32), np.zeros(matrix.shape[1], int)
    by_kind = members_of(kinds.repeat(np.diff(matrix.indptr)), len(sizes))
    for size, entries in zip(sizes, by_kind, strict=True):
        features = matrix.indices[entries]
        np.add.at(n_with, features, 1)
        rarities[entries] = np.log((size + block.n_unseen) / n_with[features])
        n_with[features] = 0
    return rarities


def _weighted(blocks: list[_Block], weigh: Callable[[_Block], Array]) -> Sparse:
    """The product of two rows is about the weight of the occurrences that they share."""
    parts = []
    for block in blocks:
        matrix = block.counts.matrix
        values = np.sqrt(matrix.data * block.weight * weigh(block), dtype=np.float32)
        parts.append(sparse.csr_matrix((values, matrix.indices, matrix.indptr), matrix.shape))
    return sparse.hstack(parts, "csr")


def _nearest(blocks: list[_Block], kinds: Array, threads: int) -> Neighbors:
    """Copies share their rarest features, so the first step of a search is enough."""
    n_items = len(kinds)
    points = unit_rows(_weighted(blocks, lambda block: _rarities(block, kinds)))
    found = Neighbors.none_yet(n_items, min(CANDIDATES, n_items - 1))
    if n_items > 1:
        _core.Postings(points, threads).search(points, USUAL_EFFORT.entries, found, True, threads)
    return Neighbors((np.square(found.distances) / 2).round(4).clip(max=1), found.rows)


def _evidence(blocks: list[_Block], copies: Array) -> Sparse:
    """A feature says less of a pair the more other items have it."""

    def weigh(block: _Block) -> Array:
        n_others = copies @ block.counts.matrix.astype(bool) - 1
        weights = ((n_others > 0) / np.sqrt(n_others.clip(min=1))).astype(np.float32)
        return np.asarray(weights[block.counts.matrix.indices])

    matrix = _weighted(blocks, weigh)
    matrix.eliminate_zeros()
    return matrix


def _link(near: Neighbors, max_distance: float) -> Iterator[tuple[int, int, int]]:
    """The closest pairs that join two groups: a row, a place in its list, and the group's pairs."""
    rows, places = np.nonzero(near.distances <= max_distance)
    order = np.argsort(near.distances[rows, places], kind="stable")
    groups = DisjointSet(range(len(near.rows)))
    for row, place in zip(rows[order].tolist(), places[order].tolist(), strict=True):
        if groups.merge(row, int(near.rows[row, place])):
            yield row, place, groups.subset_size(row) - 1
