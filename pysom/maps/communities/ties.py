"""From lists of neighbours to the graph whose communities are sought."""

import math

import numpy as np
from scipy import sparse

from pysom.common.types import Array, Sparse
from pysom.maps.neighbors import Neighbors, list_matrix

MOST_NEIGHBORS = 15
# A neighbour is none if it is this many times as far as its own neighbours are, and most rows'.
FAR_FACTOR = 5.0
# With more, a few hundred rows that each repeat often would be as many communities.
MOST_COPIES = 2 * MOST_NEIGHBORS


def neighbor_count(n_rows: int) -> int:
    """Fewer in a small collection, whose groups may be smaller than the usual list."""
    return min(MOST_NEIGHBORS, round(math.sqrt(n_rows)), n_rows - 1)


def tie(neighbors: Array, strengths: Array) -> Sparse:
    """A symmetric matrix, from (rows, count) neighbours and strengths. A strength of 0 is no tie.

    Each row that has a tie gives out the same weight, so that none counts more than another.
    """
    totals = strengths.sum(axis=1, keepdims=True)
    weights = strengths * (neighbors.shape[1] / np.where(totals > 0, totals, 1))
    one_way = list_matrix(neighbors, weights)
    one_way.sum_duplicates()
    return one_way + one_way.T


def tie_rows(found: Neighbors, copies: Array) -> Sparse:
    """For the distinct rows of a table. Copies that would overfill a list tie a row to itself."""
    distances, rows = found
    reaches = distances.max(axis=1, initial=0)
    is_near = distances <= FAR_FACTOR * np.maximum(reaches, np.median(reaches))[rows]
    loops = 2 * (copies - 1 - rows.shape[1]).clip(0, MOST_COPIES)
    return tie(rows, 1.0 * is_near) + sparse.diags(loops, format="csr")
