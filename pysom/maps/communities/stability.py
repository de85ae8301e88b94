"""How much of a cluster stays together when the search is repeated on half of the rows.

A cluster's stability is its Jaccard index with the most similar node of a repeat's hierarchy, as a
mean over the repeats (after Hennig 2007). The *nodes* of a hierarchy are its n smallest groups,
and then the n - 1 groups that its merges make.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pysom.common.types import Array
from pysom.maps.communities.joining import TiedRows
from pysom.maps.communities.network import count_of, groups_of_parts

REPEATS = 8
MOST_COMMUNITIES = 500  # of a repeat, the largest first; each is compared with every node


@dataclass(frozen=True)
class Repeat:
    rows: Array
    communities: Array  # of those rows
    merges: Array


def repeat_search(tied: TiedRows, kinds: Array, rng: np.random.Generator) -> list[Repeat]:
    """No tie joins two ``kinds``, so those are taken as given."""
    repeats = []
    for _ in range(REPEATS):
        half = tied.among(rows := np.flatnonzero(rng.random(len(kinds)) < 0.5))
        if not half.ties.nnz:
            continue
        communities = half.network.communities(rng, rounds=1)
        # A row that has lost all its ties says nothing of where it belongs.
        sizes = np.bincount(communities, half.network.volumes() > 0)
        kept = np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes), MOST_COMMUNITIES)]
        own_kinds = groups_of_parts(kinds[rows], communities)[kept]
        merges = half.contracted(communities).among(kept).merges([own_kinds])
        places = np.full(len(sizes), -1)
        places[kept] = np.arange(len(kept))
        is_kept = places[communities] >= 0
        repeats.append(Repeat(rows[is_kept], places[communities[is_kept]], merges))
    return repeats


def children_of(merges: Array) -> Array:
    """(merges, 2): the two nodes that each joins."""
    size = len(merges) + 1
    latest, children = list(range(size)), []
    for node, (kept, absorbed) in enumerate(merges.tolist(), size):
        children.append((latest[kept], latest[absorbed]))
        latest[kept] = node
    return np.array(children, np.intp).reshape(-1, 2)


def node_sums(values: Array, merges: Array) -> Array:
    """From a value or a row for each smallest group, those for each node."""
    sums = np.concatenate([values, np.empty_like(values[1:])])
    for node, (first, second) in enumerate(children_of(merges).tolist(), len(values)):
        sums[node] = sums[first] + sums[second]
    return sums


def node_stabilities(cells: Array, merges: Array, repeats: list[Repeat]) -> Array:
    """For the hierarchy that merges these cells of the rows. A node that no repeat saw has 1."""
    totals, seen = np.zeros(2 * len(merges) + 1), np.zeros(2 * len(merges) + 1)
    for repeat in repeats:
        shape = count_of(repeat.communities), len(merges) + 1
        ones = np.ones(len(repeat.rows), np.float32)
        counts = sparse.coo_matrix((ones, (repeat.communities, cells[repeat.rows])), shape)
        shared = node_sums(node_sums(counts.toarray(), repeat.merges).T.copy(), merges)
        # The last node on either side holds everything.
        sizes, others = shared[:, -1:], shared[-1]
        totals += (shared / (sizes + others - shared)).max(axis=1)
        seen += sizes.ravel() > 0
    return np.divide(totals, seen, out=np.ones(len(seen)), where=seen > 0)


def best_matches(clusters: Array, others: Array, masses: Array) -> Array:
    """For each cluster, its Jaccard index with the most similar group of another partition."""
    shared = sparse.csr_matrix((masses, (clusters, others))).tocoo()
    sizes = np.bincount(clusters, masses)[shared.row] + np.bincount(others, masses)[shared.col]
    best = np.zeros(count_of(clusters))
    np.maximum.at(best, shared.row, shared.data / (sizes - shared.data))
    return best
