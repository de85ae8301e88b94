"""The explicit features behind TreeClassifier's linear kernels and TreeSOM."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from pysom import _core
from pysom.common.types import Array, Sparse
from pysom.trees.forest.container import Forest
from pysom.trees.somsd.estimator import SOMSD
from pysom.trees.somsd.mask import mask_spread

MAP_SAMPLE_NODES = 250_000
MASK_SHARE = 0.5


@dataclass(frozen=True)
class Recipe:
    exact: bool  # whether counts of subtrees, label triples and labels join the mask
    eta: float = 1.0


@dataclass(frozen=True)
class Block:
    """Columns of ``counts @ spread``. A key names a column alike in every Forest."""

    counts: Sparse
    spread: Sparse | None
    keys: Array
    share: float = 1.0  # of the kernel, relative to the other blocks


class TreeParts:
    """All that the features of a Forest need, short of the mask's radius."""

    def __init__(self, forest: Forest, som: SOMSD, recipe: Recipe, threads: int) -> None:
        self.placement = som.place(forest, n_jobs=threads)
        self.hits = self.placement.hits()
        self.grid, self.recipe, self.threads = som.grid_, recipe, threads
        self.exact_blocks = _exact_blocks(forest) if recipe.exact else []
        units = np.arange(self.grid.n_units, dtype=np.uint64)
        self.keys = np.concatenate([units, *(block.keys for block in self.exact_blocks)])

    def blocks(self, epsilon: float) -> list[Block]:
        """The mask; then the subtrees, triples and labels. Their shares sum to 1."""
        spread = mask_spread(self.grid, epsilon, self.recipe.eta)
        mask = Block(self.hits, spread, self.keys[: self.grid.n_units], MASK_SHARE)
        blocks = [mask, *self.exact_blocks]
        total = sum(block.share for block in blocks)
        return [replace(block, share=block.share / total) for block in blocks]

    def matrix(self, epsilon: float) -> Sparse:
        """(items, keys) in float32: square roots of counts, each block scaled to its share."""
        blocks = [
            _core.FeatureBlock(b.counts, b.spread, b.share**0.5) for b in self.blocks(epsilon)
        ]
        return _core.scaled_features(blocks, self.threads)


def _exact_blocks(forest: Forest) -> list[Block]:
    core, counts = forest.core, forest.core.counts()
    labels = core.arrays()["node_labels"]
    by_label = sparse.csr_matrix(
        (np.ones(len(labels)), labels, np.arange(len(labels) + 1)),
        shape=(len(labels), len(core.label_hashes)),
    )
    return [
        Block(counts, None, core.node_hashes),
        Block(counts, *_core.label_triples(core)),
        # Inverted, since the hash of the empty label is 0, which is a unit's key.
        Block(counts, by_label, ~core.label_hashes),
    ]


def fit_on_sample(som: SOMSD, forest: Forest, weights: Array, rng: np.random.Generator) -> SOMSD:
    """A map of a few thousand units gains nothing from more than MAP_SAMPLE_NODES nodes."""
    if forest.n_subtrees > MAP_SAMPLE_NODES // 4:
        order = rng.permutation(np.flatnonzero(weights))
        sizes = np.diff(forest.core.arrays()["item_offsets"])[order]
        count = max(int(np.searchsorted(np.cumsum(sizes), MAP_SAMPLE_NODES)), 200)
        if count < len(order):
            sample = np.sort(order[:count])
            forest, weights = forest[sample], weights[sample]
    return som.fit(forest, sample_weight=weights)
