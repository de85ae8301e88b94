"""A graph's edges for the page."""

from typing import Any

import numpy as np
from scipy import sparse

from pysom.common.types import Array, Sparse
from pysom.plot.page.documents import longest_within

MAX_NEIGHBOURS = 2_500_000  # in all, which come to a few megabytes of the page
FEWEST_NEIGHBOURS = 5
MAX_UNIT_LINKS = 100_000


def neighbour_data(adjacency: Sparse) -> dict[str, Any]:
    """Each vertex's neighbours. In a huge graph, the longest lists keep only their heaviest."""
    edges = adjacency.tocoo()
    rows, columns, weights = (part[edges.row != edges.col] for part in (*edges.coords, edges.data))
    counts = np.bincount(rows, minlength=adjacency.shape[0])
    kept = counts.clip(max=longest_within(counts, MAX_NEIGHBOURS, FEWEST_NEIGHBOURS))
    if (kept < counts).any():
        order = np.lexsort((-counts[columns], -weights, rows))
        places = np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]
        chosen = np.sort(order[places < kept[rows]])
        columns, weights = columns[chosen], weights[chosen]
    return {
        "counts": kept,
        "leftOut": counts - kept,
        "steps": np.diff(columns.astype(np.int64), prepend=0),  # small, so they deflate well
        "weights": None if (weights == 1).all() else weights.astype(np.float64),
    }


def unit_link_data(unit_edges: Sparse) -> dict[str, Array]:
    """The links between units, the heaviest first."""
    links = sparse.triu(unit_edges, 1).tocoo()
    order = np.argsort(-links.data, kind="stable")[:MAX_UNIT_LINKS]
    return {"from": links.row[order], "to": links.col[order], "weights": links.data[order]}
