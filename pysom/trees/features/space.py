"""A fixed way from trees to features, and the features of one Forest."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from pysom import _core
from pysom.common.keys import find_keys
from pysom.common.types import Array, Sparse
from pysom.trees.features.counting import (
    STRUCTURE_BLOCKS,
    TEXT_BLOCKS,
    Contents,
    Counts,
    dense_counts,
)
from pysom.trees.features.meaning import MEANING_BLOCKS, Meaning
from pysom.trees.features.names import FeatureNamer
from pysom.trees.features.text import TextRule
from pysom.trees.forest.container import Forest
from pysom.trees.somsd.estimator import SOMSD
from pysom.trees.somsd.mask import mask_spread
from pysom.trees.words.items import item_vectors
from pysom.trees.words.vectors import VectorsOption, WordVectors

PATTERN_BLOCKS = STRUCTURE_BLOCKS + TEXT_BLOCKS
TREE_SALT = 0x9E3779B97F4A7C15  # odd, so that each of an item's trees gets keys of its own


@dataclass(frozen=True)
class Block:
    """One kind of feature. A row's counts are damped, and then scaled to length sqrt(share)."""

    name: str
    share: float = 1.0
    part: int = 0  # which of an item's trees; for "vector", which of its feature vectors
    damping: str = "log"  # or "root" or "linear"
    repeats: float = 1.0  # a count is damped to 1 + repeats log(count)
    # Common features may count less: sorted keys, and their factors. Others have the factor 1.
    common_keys: Array = field(default_factory=lambda: np.empty(0, np.uint64))
    common_factors: Array = field(default_factory=lambda: np.empty(0, np.float32))

    def scaled(self, counts: Counts) -> _core.ScaledBlock:
        factors = np.empty(0, np.float32)
        if len(self.common_keys):
            factors = np.ones(len(counts.keys), np.float32)
            columns, places = find_keys(counts.keys, self.common_keys)
            factors[columns] = self.common_factors[places]
        damping = _core.Damping.__members__[self.damping]
        return _core.ScaledBlock(counts.matrix, damping, self.repeats, factors, self.share**0.5)


@dataclass(frozen=True)
class FeatureSpace:
    """All that decides an item's features. It has no vocabulary: any feature may occur."""

    blocks: tuple[Block, ...]
    text_rules: tuple[TextRule, ...] = ()  # for each of an item's trees; see Contents
    som: SOMSD | None = None  # of the first tree's structure, for the block "mask"
    epsilon: float = 2.0
    eta: float = 1.0
    meaning: Meaning | None = None  # of the first tree's words
    sentences: WordVectors | None = None  # for the block "sentence"

    @property
    def tells_new_items(self) -> bool:
        """Whether an item of another kind has other features. It cannot have other units."""
        return any(block.name in (*PATTERN_BLOCKS, "sentence") for block in self.blocks)

    def shares(self) -> dict[str, float]:
        """By block, the largest first."""
        names = dict.fromkeys(block.name for block in self.blocks)
        totals = {name: sum(b.share for b in self.blocks if b.name == name) for name in names}
        return dict(sorted(totals.items(), key=lambda pair: -pair[1]))

    def with_vectors(self, option: VectorsOption) -> "FeatureSpace":
        """The same space, if its vectors have moved to where the option says."""
        meaning = self.meaning and replace(
            self.meaning, vectors=self.meaning.vectors.found_at(option)
        )
        sentences = self.sentences and self.sentences.found_at(option)
        return replace(self, meaning=meaning, sentences=sentences)

    def contents(self, forest: Forest) -> Contents:
        return Contents(forest, self.text_rules)

    def features(self, forest: Forest, threads: int, verbose: int = 0) -> "Features":
        if verbose and self.sentences is not None:  # ahead of the counting, to show its progress
            item_vectors(self.sentences, forest, threads, verbose)
        return Features(self, self.contents(forest), threads)

    def count(self, contents: Contents, threads: int) -> list[Counts]:
        """The counts of each block."""
        for part, tree in enumerate(contents.trees):
            own = [b.name for b in self.blocks if b.part == part and b.name in PATTERN_BLOCKS]
            tree.count(own, threads)
        return [self._count(block, contents, threads) for block in self.blocks]

    def _count(self, block: Block, contents: Contents, threads: int) -> Counts:
        if block.name == "vector":
            vectors = list(contents.forest.feature_vectors.values())[block.part]
            return Counts(vectors.unit_rows().astype(np.float32), vectors.keys)
        if block.name == "sentence":
            assert self.sentences is not None
            return dense_counts(block.name, item_vectors(self.sentences, contents.forest, threads))
        tree = contents.trees[block.part]
        if block.name in MEANING_BLOCKS:
            assert self.meaning is not None
            return self.meaning.count(block.name, tree, threads)
        if block.name == "mask":
            assert self.som is not None
            hits = self.som.place(tree.skeleton[0], n_jobs=threads).hits()
            spread = mask_spread(self.som.grid_, self.epsilon, self.eta)
            units = np.arange(spread.shape[1], dtype=np.uint64)
            return Counts(_core.spread_counts_float32(hits, spread, threads), units)
        (counts,) = tree.count([block.name])
        return Counts(counts.matrix, counts.keys ^ np.uint64(block.part * TREE_SALT % 2**64))


class Features:
    """The features of a Forest. Columns are those that it has, block by block."""

    def __init__(self, space: FeatureSpace, contents: Contents, threads: int) -> None:
        self.space, self.contents, self.threads = space, contents, threads
        self.counts = space.count(contents, threads)
        self.keys = np.concatenate([counts.keys for counts in self.counts])
        self.starts = np.cumsum([0, *(len(counts.keys) for counts in self.counts)])

    def matrix(self) -> Sparse:
        """(items, keys) in float32, with unsorted columns."""
        pairs = zip(self.space.blocks, self.counts, strict=True)
        return _core.scale_blocks([block.scaled(counts) for block, counts in pairs], self.threads)

    def blocks_of(self, columns: Array) -> Array:
        """Each column's position in ``space.blocks``."""
        return np.searchsorted(self.starts, columns, side="right") - 1

    def names(self, columns: Array) -> list[str]:
        """For people to read; see FeatureNamer. It costs a pass for each block among them."""
        names = np.empty(len(columns), object)
        blocks = self.blocks_of(columns)
        for at in np.unique(blocks).tolist():
            own = columns[blocks == at] - self.starts[at]
            names[blocks == at] = self._names(self.space.blocks[at], own)
        return list(names)

    def _names(self, block: Block, columns: Array) -> list[str]:
        if block.name == "vector":
            name, vectors = list(self.contents.forest.feature_vectors.items())[block.part]
            return [f"{name}:{vectors.columns[column]}" for column in columns.tolist()]
        if block.name not in PATTERN_BLOCKS:
            word = "axis" if block.name in ("mean_vector", "sentence") else "unit"
            return [f"{word}{column}" for column in columns.tolist()]
        names = self._namers[block.part].names(block.name, columns)
        if len(self._namers) == 1:
            return names
        return [f"{self.contents.forest.reading.tree_names[block.part]}:{name}" for name in names]

    @cached_property
    def _namers(self) -> list[FeatureNamer]:
        return [FeatureNamer(tree) for tree in self.contents.trees]
