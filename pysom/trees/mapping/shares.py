"""How much each block of features counts in the likeness of two documents.

In a mixed collection the tags tell the kinds apart, and words would only scatter each kind. Where
all documents have the same tags, what they say is all that differs. So the shares follow the
*variety* of the collection: how unlike two of its documents are in their tags, from 0 to 1.
"""

import numpy as np

from pysom.trees.features.counting import STRUCTURE_BLOCKS, Contents
from pysom.trees.features.meaning import Meaning
from pysom.trees.features.space import Block, FeatureSpace
from pysom.trees.features.text import TextRule
from pysom.trees.somsd.estimator import SOMSD

# News in one format has a variety near 0, programs or web forms 0.3 to 0.5, and an archive 0.9.
VARIETIES = (0.0, 0.3, 0.5, 0.75)
SHARES = {
    "top": (0.0, 0.05, 0.05, 0.24),
    "labels": (0.02, 0.05, 0.05, 0.12),
    "paths": (0.02, 0.03, 0.03, 0.02),
    "siblings": (0.02, 0.15, 0.15, 0.35),
    "shapes": (0.02, 0.15, 0.15, 0.08),
    "mask": (0.03, 0.15, 0.15, 0.25),
    "words": (0.9, 0.35, 0.35, 0.05),
    "placed_words": (0.0, 0.05, 0.05, 0.05),
    "phrases": (0.0, 0.2, 0.2, 0.0),
    "mean_vector": (0.9, 0.35, 0.35, 0.1),
    "word_map": (0.3, 0.1, 0.1, 0.03),
    "vector": (0.5, 0.5, 0.5, 0.5),
}
LEAST_SHARE = 0.002  # a lighter block is not worth counting
# A kind is known by which tags it uses, and not by how often.
PRESENCE_BLOCKS = ("top", "labels", "paths")


def choose_space(
    contents: Contents,
    rules: tuple[TextRule, ...],
    variety: float,
    node_map: SOMSD,
    meaning: Meaning | None,
) -> FeatureSpace:
    """The features for these documents, given a fitted map of their nodes."""
    forest = contents.forest
    shares = {name: float(np.interp(variety, VARIETIES, row)) for name, row in SHARES.items()}

    blocks = [Block("mask", shares["mask"], damping="root")]
    # Labels that are vectors never recur, so only the mask can tell which are alike.
    for part, tree in enumerate([] if forest.reading.label_size else contents.trees):
        names = STRUCTURE_BLOCKS + (("words", "placed_words", "phrases") if tree.has_text else ())
        blocks += [
            Block(name, shares[name], part, repeats=float(name not in PRESENCE_BLOCKS))
            for name in names
            if shares[name] >= LEAST_SHARE
        ]
    for part in range(len(forest.feature_vectors)):
        blocks.append(Block("vector", shares["vector"], part, "linear"))
    if meaning is not None:
        blocks.append(Block("mean_vector", shares["mean_vector"], damping="linear"))
        blocks.append(Block("word_map", shares["word_map"]))
    return FeatureSpace(tuple(blocks), rules, node_map, meaning=meaning)
