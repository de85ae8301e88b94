"""Documents as vectors of length 1, whose dot products are their similarities."""

import numpy as np
from scipy import sparse

from pysom.common.types import Array, Sparse

# Documents, or groups of them, that are less alike than this are of different kinds. From 0.25 to
# 0.35 the results differ little on collections of XML, HTML and JSON.
LEAST_KINSHIP = 0.3
BLOCK_ITEMS = 1024


def unit_rows(points: Array) -> Array:
    lengths = np.sqrt(np.einsum("ij,ij->i", points, points))
    unit: Array = points / np.where(lengths > 0, lengths, 1)[:, None]
    return unit


def blocks_of(count: int) -> list[slice]:
    return [slice(at, min(at + BLOCK_ITEMS, count)) for at in range(0, count, BLOCK_ITEMS)]


def summing(groups: Array, weights: Array, n_groups: int) -> Sparse:
    """(groups, items): the matrix that sums the rows of each group, each times its weight."""
    starts = np.arange(len(groups) + 1)
    return sparse.csc_matrix((weights, groups, starts), shape=(n_groups, len(groups))).tocsr()


def draw(weights: Array, count: int, rng: np.random.Generator) -> Array:
    """Up to that many different items of positive weight, the heavier more likely; sorted."""
    items = np.flatnonzero(weights)
    turns = np.log(rng.exponential(size=len(items))) - np.log(weights[items])
    return np.sort(items[np.argsort(turns)[:count]])
