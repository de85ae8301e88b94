"""The blocks of features, as plain counts. A key names a feature alike in every Forest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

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

    block: str
    matrix: Sparse  # (items, keys), float32
    keys: Array


@dataclass(frozen=True)
class Trace:
    """Where the features of a block lie. Columns are those of its Counts."""

    offsets: Array  # for each subtree, into the next two
    columns: Array
    owners: Array  # the node that is credited with each occurrence
    parts: Array  # (columns, 3); see patterns.hpp
    is_of_roots: bool


class TreeContent:
    """A Forest parted into words and structure."""

    def __init__(self, forest: Forest, rule: TextRule) -> None:
        core, self._text_labels = rule.apply(forest)
        self.forest = Forest(core, forest.names, forest.reading)
        alphabet = alphabet_of(core) if self._text_labels.any() else {}
        self.core = _core.Content(core, self._text_labels, alphabet)

    def count(self, blocks: Sequence[str], threads: int) -> list[Counts]:
        def count_one(block: str) -> Counts:
            return Counts(block, *self.core.count(_core.Pattern.__members__[block]))

        return list(ordered_map(count_one, blocks, threads))

    def trace(self, block: str) -> Trace:
        *places, parts, is_of_roots = self.core.trace(_core.Pattern.__members__[block])
        return Trace(*places, parts.reshape(-1, 3), is_of_roots)

    @cached_property
    def skeleton(self) -> tuple[Forest, Array]:
        """The trees without their text, and each node's place in them, or -1."""
        if not self._text_labels.any():
            return self.forest, np.arange(len(self.forest.marked_core.node_hashes))
        core, nodes = self.core.skeleton()
        return Forest(core, self.forest.names, self.forest.reading), nodes
