"""From documents to the vectors by which they are compared."""

from dataclasses import dataclass, replace

import numpy as np

from pysom.common.types import Array
from pysom.maps.rows import unit_rows
from pysom.trees.features.counting import Contents, Counts
from pysom.trees.features.fitting import fit_on_sample
from pysom.trees.features.space import Block, Features, FeatureSpace
from pysom.trees.features.text import choose_text_rule
from pysom.trees.forest.container import Forest
from pysom.trees.mapping.projection import FEWEST_DOCUMENTS, Projection, fit_projection
from pysom.trees.somsd.estimator import SOMSD
from pysom.trees.words.items import item_vectors
from pysom.trees.words.vectors import VectorsOption, WordVectors

# The blocks of features, and their shares of the likeness of two documents.
STRUCTURE = {"labels": 0.1, "top": 0.1, "paths": 0.1}
TEXT = {"words": 0.5, "fragments": 0.5}
ORDER = {"siblings": 0.2}  # in place of text; beside words it blurs the topics
MEANING_SHARE, GIVEN_SHARE = 3.0, 0.5  # of ``vectors``; of a mask or a line's feature vector
# Structure is weighted by this power of its rarity. In full, odd markup swamps the words.
STRUCTURE_RARITY = 0.5


@dataclass(frozen=True)
class Embedding:
    space: FeatureSpace
    projection: Projection

    def apply(self, forest: Forest, option: VectorsOption, threads: int) -> tuple[Features, Array]:
        """The features, and vectors of length 1. ``option`` says where ``vectors`` are now."""
        features = self.space.with_vectors(option).features(forest, threads)
        return features, unit_rows(self.projection.apply(features.matrix(), features.keys, threads))


def fit_embedding(
    forest: Forest,
    node_map: SOMSD | None,
    vectors: WordVectors | None,
    size: int,
    weights: Array,
    rng: np.random.Generator,
    threads: int,
    verbose: int,
) -> tuple[Embedding, Features, Array]:
    """For distinct documents, with vectors of up to ``size`` numbers. Fits ``node_map``."""
    rules = tuple(map(choose_text_rule, forest.trees()))
    contents = Contents(forest, rules)
    blocks = _pattern_blocks(contents, weights > 0, threads)
    blocks += [
        Block("vector", GIVEN_SHARE, at, "linear") for at in range(len(forest.feature_vectors))
    ]
    if node_map is not None:
        node_map = fit_on_sample(node_map, contents.trees[0].skeleton[0], weights, rng)
        blocks.append(Block("mask", GIVEN_SHARE, damping="root"))
    if vectors is not None:
        if not item_vectors(vectors, forest, threads, verbose).any():
            raise ValueError("vectors is given, but it knows no word of X. Read X with text=True.")
        blocks.append(Block("sentence", MEANING_SHARE, damping="linear"))
    space = FeatureSpace(tuple(blocks), rules, node_map, sentences=vectors)
    features = Features(space, contents, threads)
    matrix, keys = features.matrix(), features.keys
    projection = fit_projection(matrix, keys, np.flatnonzero(weights), size, rng, threads)
    points = unit_rows(projection.apply(matrix, keys, threads))
    return Embedding(space, projection), features, points


def _pattern_blocks(contents: Contents, is_counted: Array, threads: int) -> list[Block]:
    # Labels that are vectors never recur, so only the mask can tell which are alike.
    blocks = []
    for part, tree in enumerate([] if contents.forest.reading.label_size else contents.trees):
        shares = STRUCTURE | (TEXT if tree.has_text else ORDER)
        tree.count(list(shares), threads)
        for name, share in shares.items():
            block = Block(name, share, part)
            (counts,) = FeatureSpace((block,), contents.rules).count(contents, threads)
            power = 1.0 if name in TEXT else STRUCTURE_RARITY
            blocks.append(by_rarity(block, counts, is_counted, power))
    return blocks


def by_rarity(block: Block, counts: Counts, is_counted: Array, power: float) -> Block:
    """With each feature weighted by a power of its inverse document frequency.

    The rarest all weigh alike, so the block need not name them.
    """
    rows = counts.matrix if is_counted.all() else counts.matrix[is_counted]
    having = np.bincount(rows.indices, minlength=len(counts.keys))
    common = np.flatnonzero(having >= FEWEST_DOCUMENTS)
    common = common[np.argsort(counts.keys[common])]
    rarity = 1 + np.log((1 + rows.shape[0]) / (1 + np.append(having[common], 1)))
    factors = ((rarity[:-1] / rarity[-1]) ** power).astype(np.float32)
    return replace(block, common_keys=counts.keys[common], common_factors=factors)
