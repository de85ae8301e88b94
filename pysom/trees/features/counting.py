"""The blocks of features, as plain counts. A key names a feature alike in every Forest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from pysom import _core
from pysom.common.threads import ordered_map
from pysom.common.types import Array, Sparse
from pysom.trees.features.alphabet import alphabet_of
from pysom.trees.features.text import TextRule
from pysom.trees.forest.container import Forest

STRUCTURE_BLOCKS = ("labels", "paths", "siblings", "shapes", "top")
TEXT_BLOCKS = ("words", "fragments", "placed_words", "deep_words", "word_pairs", "phrases", "ends")


@dataclass(frozen=True)
class Counts:
    """How often each item has each feature of one block."""

    matrix: Sparse  # (items, keys), float32
    keys: Array

    def n_items_with(self) -> Array:
        return np.bincount(self.matrix.indices, minlength=len(self.keys))


def dense_counts(block: str, rows: Array) -> Counts:
    """A block that has the same few columns for all items. A row of zeros has no entries."""
    width, is_used = rows.shape[1], rows.any(axis=1)
    columns = np.tile(np.arange(width, dtype=np.int32), np.count_nonzero(is_used))
    offsets = width * np.append(0, is_used.cumsum())
    matrix = sparse.csr_matrix((rows[is_used].ravel(), columns, offsets), rows.shape)
    return Counts(matrix, _core.hash_strings(block, list(map(str, range(width)))))


@dataclass(frozen=True)
class Trace:
    """Where the features of a block lie. Columns are those of its Counts."""

    offsets: Array  # for each subtree, into the next two
    columns: Array
    owners: Array  # the node that is credited with each occurrence
    parts: Array  # (columns, 3); see patterns.hpp
    is_of_roots: bool


class TreeContent:
    """A Forest parted into words and structure. Nodes are those of ``forest.marked_core``."""

    def __init__(self, forest: Forest, rule: TextRule) -> None:
        core, self._text_labels = rule.apply(forest)
        self.forest = Forest(core, forest.names, forest.reading)
        self.has_text = bool(self._text_labels.any())
        self.core = _core.Content(
            core, self._text_labels, alphabet_of(core) if self.has_text else {}
        )
        self.counted: dict[str, Counts] = {}

    def count(self, blocks: Sequence[str], threads: int = 1) -> list[Counts]:
        """Each block is counted once, and kept."""

        def count_one(block: str) -> Counts:
            return Counts(*self.core.count(_core.Pattern.__members__[block]))

        new = [block for block in blocks if block not in self.counted]
        self.counted.update(zip(new, ordered_map(count_one, new, threads), strict=True))
        return [self.counted[block] for block in blocks]

    def trace(self, block: str) -> Trace:
        pattern = _core.Pattern.__members__[block]
        offsets, columns, owners, parts, of_roots = self.core.trace(pattern)
        return Trace(offsets, columns, owners, parts.reshape(-1, 3), of_roots)

    @cached_property
    def skeleton(self) -> tuple[Forest, Array]:
        """The trees without their text, and each node's place in them, or -1."""
        if not self.has_text:
            return self.forest, np.arange(len(self.forest.marked_core.node_hashes))
        core, nodes = self.core.skeleton()
        return Forest(core, self.forest.names, self.forest.reading), nodes


class Contents:
    """The content of each of the items' trees. Most items are one tree."""

    def __init__(self, forest: Forest, rules: tuple[TextRule, ...]) -> None:
        """With no rules, items are taken whole and nothing is text."""
        self.forest, self.rules = forest, rules

    @cached_property
    def trees(self) -> list[TreeContent]:
        if not self.rules:
            return [TreeContent(self.forest, TextRule())]
        return [TreeContent(*pair) for pair in zip(self.forest.trees(), self.rules, strict=True)]

    def forget_counts(self) -> None:
        for tree in self.trees:
            tree.counted.clear()
