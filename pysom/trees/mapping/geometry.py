"""Documents as vectors of length 1, whose dot products are their similarities."""

import numpy as np
from scipy import sparse

from pysom.common.threads import serial_blas
from pysom.common.types import Array, Sparse

# Documents, or groups of them, that are less alike than this are of different kinds. From 0.25 to
# 0.35 the results differ little on collections of XML, HTML and JSON.
LEAST_KINSHIP = 0.3
CROWD_SAMPLE, BLOCK_ITEMS = 512, 1024


def unit_rows(points: Array) -> Array:
    lengths = np.sqrt(np.einsum("ij,ij->i", points, points))
    unit: Array = points / np.where(lengths > 0, lengths, 1)[:, None]
    return unit


def blocks_of(count: int) -> list[slice]:
    return [slice(at, min(at + BLOCK_ITEMS, count)) for at in range(0, count, BLOCK_ITEMS)]


def summing(groups: Array, weights: Array, n_groups: int) -> Sparse:
    """(groups, items): the matrix that sums the rows of each group, each times its weight."""
    items = np.arange(len(groups))
    return sparse.csr_matrix((weights, (groups, items)), shape=(n_groups, len(groups)))


def draw(weights: Array, count: int, rng: np.random.Generator) -> Array:
    """Up to that many different items of positive weight, the heavier more likely; sorted."""
    items = np.flatnonzero(weights)
    turns = np.log(rng.exponential(size=len(items))) - np.log(weights[items])
    return np.sort(items[np.argsort(turns)[:count]])


@serial_blas()
def crowding(points: Array, weights: Array, rng: np.random.Generator) -> Array:
    """For each document, about what share of the whole weight is close to it, its own included."""
    shares = weights / weights.sum()
    sample, draws = np.unique(rng.choice(len(points), CROWD_SAMPLE, p=shares), return_counts=True)
    others, parts = points[sample].T, (draws / CROWD_SAMPLE).astype(np.float32)
    # The fourth power counts near copies fully, and distant relatives hardly at all.
    near = [np.square(np.square(points[rows] @ others)) @ parts for rows in blocks_of(len(points))]
    crowds: Array = np.concatenate(near).astype(np.float64)
    crowds[sample] = (crowds[sample] - parts).clip(min=0)
    crowds += shares.clip(min=shares[shares > 0].min())
    return crowds
