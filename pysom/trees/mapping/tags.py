"""What the documents' tags alone tell of a collection.

They are few, so they can be compared exactly and before anything is fitted. That shows which
documents are rare, and those are then favoured in every sample.
"""

import numpy as np
from scipy import sparse

from pysom.common.types import Array, Sparse
from pysom.trees.features.counting import Contents
from pysom.trees.mapping.geometry import blocks_of, draw

CROWD_SAMPLE, VARIETY_SAMPLE = 256, 400
# The mask and the sketch can make unrelated documents look alike. So their likeness counts as at
# most that of their tags plus this, and without a tag in common they are of different kinds.
MOST_WITHOUT_TAGS = 0.2


def tags_of(contents: Contents) -> Sparse:
    """(documents, tags) in rows of length 1. To have no tags counts as a tag."""
    tags = contents.trees[0].count(["labels"])[0].matrix
    tags = tags[:, :0] if contents.forest.reading.label_size else tags
    has_none = sparse.csr_matrix(np.diff(tags.indptr)[:, None] == 0, dtype=np.float32)
    rows = sparse.hstack([tags, has_none], "csr")
    counts = np.diff(rows.indptr)
    rows.data[:] = np.repeat(1 / np.sqrt(counts), counts)
    return rows


def _closeness(likeness: Array) -> Array:
    """The fourth power counts near copies fully, and distant relatives hardly at all."""
    closeness: Array = np.square(np.square(likeness))
    return closeness


def crowding(tags: Sparse, weights: Array, rng: np.random.Generator) -> Array:
    """For each document, about what share of the whole weight is close to it, its own included."""
    shares = weights / weights.sum()
    sample, draws = np.unique(rng.choice(len(shares), CROWD_SAMPLE, p=shares), return_counts=True)
    tags = tags[:, np.unique(tags[sample].indices)]
    others, parts = tags[sample].T.toarray(order="C"), draws / CROWD_SAMPLE
    near = [
        (_closeness(tags[rows] @ others) * parts).sum(axis=1) for rows in blocks_of(len(shares))
    ]
    crowds = np.concatenate(near)
    crowds[sample] = (crowds[sample] - parts).clip(min=0)
    crowds += shares.clip(min=shares[shares > 0].min())
    return crowds


def measure_variety(tags: Sparse, weights: Array, rng: np.random.Generator) -> float:
    """How unlike two documents are, from 0 to 1."""
    sample = draw(weights, VARIETY_SAMPLE, rng)
    likeness = (tags[sample] @ tags[sample].T).toarray()
    shares = weights[sample] / weights[sample].max()
    # One huge kind must not hide that there are many others.
    shares /= np.sqrt(np.maximum((_closeness(likeness) * shares).sum(axis=1), shares))
    return float(1 - np.average(likeness, weights=np.outer(shares, shares)))
