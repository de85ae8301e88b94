"""How much each block of features counts in the likeness of two documents.

In a mixed collection the tags tell the kinds apart, and words would only scatter each kind. Where
all documents have the same tags, what they say is all that differs. So the shares follow the
*variety* of the collection: how unlike two of its documents are in their tags, from 0 to 1.
"""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from pysom.common.types import Array, Sparse
from pysom.trees.features.counting import STRUCTURE_BLOCKS, Contents
from pysom.trees.features.fitting import fit_on_sample
from pysom.trees.features.meaning import fit_meaning
from pysom.trees.features.space import Block, FeatureSpace
from pysom.trees.features.text import choose_text_rule
from pysom.trees.forest.container import Forest
from pysom.trees.mapping.geometry import draw
from pysom.trees.somsd.estimator import SOMSD
from pysom.trees.words.vectors import WordVectors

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
# A kind is known by which tags it uses, and not by how often.
PRESENCE_BLOCKS = ("top", "labels", "paths")
VARIETY_SAMPLE = 400


def choose_space(
    forest: Forest,
    weights: Array,
    node_map: SOMSD,
    vectors: WordVectors | None,
    rng: np.random.Generator,
    threads: int,
) -> tuple[FeatureSpace, Contents]:
    """The features for these distinct documents, and their contents. Fits ``node_map``."""
    rules = tuple(map(choose_text_rule, forest.trees()))
    contents = Contents(forest, rules)
    first = contents.trees[0]
    variety = _variety(tags_of(contents), weights, rng)
    shares = {name: float(np.interp(variety, VARIETIES, row)) for name, row in SHARES.items()}

    blocks = [Block("mask", shares["mask"], damping="root")]
    # Labels that are vectors never recur, so only the mask can tell which are alike.
    for part, tree in enumerate([] if forest.reading.label_size else contents.trees):
        names = STRUCTURE_BLOCKS + (("words", "placed_words", "phrases") if tree.has_text else ())
        blocks += [
            Block(name, shares[name], part, repeats=float(name not in PRESENCE_BLOCKS))
            for name in names
            if shares[name]
        ]
    for part in range(len(forest.feature_vectors)):
        blocks.append(Block("vector", shares["vector"], part, "linear"))
    meaning = None
    if vectors is not None:
        meaning = fit_meaning(vectors, first, rng, threads)
        blocks.append(Block("mean_vector", shares["mean_vector"], damping="linear"))
        blocks.append(Block("word_map", shares["word_map"]))
    node_map = fit_on_sample(node_map, first.skeleton[0], weights, rng)
    return FeatureSpace(tuple(blocks), rules, node_map, meaning=meaning), contents


def tags_of(contents: Contents) -> Sparse:
    """(documents, tags) in rows of length 1. To have no tags counts as a tag."""
    tags = contents.trees[0].count(["labels"])[0].matrix
    tags = tags[:, :0] if contents.forest.reading.label_size else tags
    has_none = sparse.csr_matrix(np.diff(tags.indptr)[:, None] == 0, dtype=np.float32)
    return normalize(sparse.hstack([tags.sign(), has_none], "csr"))


def _variety(tags: Sparse, weights: Array, rng: np.random.Generator) -> float:
    sample = draw(weights, VARIETY_SAMPLE, rng)
    tags = tags[sample]
    likeness, shares = (tags @ tags.T).toarray(), weights[sample] / weights[sample].max()
    # One huge kind must not hide that there are many others.
    shares /= np.sqrt(np.maximum((likeness**4 * shares).sum(axis=1), shares))
    return float(1 - np.average(likeness, weights=np.outer(shares, shares)))
