"""The clusters of documents: kinds by their structure, and topics by their words within them.

Each document is tied to its neighbours in two views: by the very words and tags that they share,
and along the collection's main directions, in which words that go together are alike. A tie counts
by the *kinship* of its two documents, which is the cosine of their structure alone. Where that is
low there is no tie, so a kind stays apart however few its documents are.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from pysom import _core
from pysom.common.types import Array, Sparse
from pysom.maps.clusters import renumbered
from pysom.maps.communities.hierarchy import Hierarchy, build_hierarchy, choose_clusters
from pysom.maps.communities.joining import TiedRows
from pysom.maps.communities.network import count_of
from pysom.maps.communities.stability import Repeat, repeat_search
from pysom.maps.communities.ties import neighbor_count, tie
from pysom.maps.neighbors import index_rows
from pysom.maps.rows import group_means, squared_lengths, unit_rows
from pysom.trees.features.space import Block, Features
from pysom.trees.mapping.embedding import STRUCTURE, TEXT, by_rarity

# A tie needs this share of the closest kinship of either end. A fixed bar would shatter a kind
# whose keys are data, such as lists of dependencies. A trace of kinship is nobody's closest.
LEAST_KINSHIP, TRACE = 0.5, 0.1
KINSHIP_POWER = 4  # so that kinds which share an envelope part, though their kinship is high
# Without words, a kind is divided only if it is most of the collection and its documents have a
# lower mean kinship than this, as programs or web forms do.
LOOSE_KINSHIP = 0.6
# Most documents share most of their features, so a sparse search gains nothing on them.
DENSE_BLOCKS = ("fragments", "sentence", "mask")
NEARLY_ALL = 0.99  # a feature of so many documents leads to no neighbour, and slows the search


@dataclass(frozen=True)
class Grouped:
    """Its arrays have a value for each of the tied documents."""

    tied: TiedRows
    clusters: Array
    kinds: Array
    repeats: list[Repeat]

    def hierarchy(self, units: Array) -> Hierarchy:
        levels = self.clusters, self.clusters, self.kinds
        return build_hierarchy(self.tied, units, levels, self.repeats)

    def at_most(self, n_clusters: int) -> "Grouped":
        if count_of(self.clusters) <= n_clusters:
            return self
        tree = self.hierarchy(self.clusters)
        clusters = tree.cut(n_clusters)[tree.cells]
        kinds = self.kinds if count_of(self.kinds) <= n_clusters else clusters
        return Grouped(self.tied, clusters, kinds, self.repeats)


def group_documents(
    features: Features,
    rows: Array,
    directions: Array,
    masses: Array,
    rng: np.random.Generator,
    threads: int,
) -> Grouped:
    """For these rows of the features, given their vectors along the main directions."""
    structure, exact = _structure(features, rows, threads), _exact_view(features, rows, threads)
    general = unit_rows(directions - directions.mean(axis=0))
    neighbors = neighbors_in([exact, general], threads)
    kinships = 1 - np.square(_core.measure_sparse_pairs(structure, neighbors, threads)) / 2
    closest = kinships.max(axis=1, initial=TRACE)
    least = LEAST_KINSHIP * np.maximum(closest[:, None], closest[neighbors])
    ties = tie(neighbors, np.where(kinships >= least, kinships**KINSHIP_POWER, 0))
    tied = TiedRows(ties, general, masses, threads)

    communities, kinds = tied.network.communities(rng), tied.network.components()
    repeats = repeat_search(tied, kinds, rng)
    clusters = choose_clusters(tied, communities, kinds, repeats, np.square)
    if not any(tree.has_text for tree in features.contents.trees):
        is_most = np.bincount(kinds, masses) > masses.sum() / 2
        is_loose = squared_lengths(group_means(structure, kinds, masses)) < LOOSE_KINSHIP
        clusters = renumbered(np.where((is_most & is_loose)[kinds], clusters, -1 - kinds))
    return Grouped(tied, clusters, kinds, repeats)


def neighbors_in(views: list[Array | Sparse], threads: int) -> Array:
    count = neighbor_count(views[0].shape[0])
    return np.hstack([index_rows(view, count, threads)[1].rows for view in views if view.shape[1]])


def _structure(features: Features, rows: Array, threads: int) -> Sparse:
    """Rows of length 1: which tags and paths each document has, the rare ones counting more."""
    is_counted = np.bincount(rows, minlength=len(features.contents.forest)) > 0
    pairs = zip(features.space.blocks, features.counts, strict=True)
    own = [counts for block, counts in pairs if block.name in STRUCTURE]
    blocks = [
        by_rarity(Block("", 1 / len(own), repeats=0), counts, is_counted, 1).scaled(counts)
        for counts in own
    ]
    if not blocks:
        return sparse.csr_matrix(np.ones((len(rows), 1), np.float32))
    return unit_rows(_core.scale_blocks(blocks, threads)[rows])


def _exact_view(features: Features, rows: Array, threads: int) -> Sparse:
    """Rows of length 1. The words take the share of their fragments."""
    shares = {"words": sum(TEXT.values())}
    blocks = [
        replace(block, share=shares.get(block.name, block.share)).scaled(counts)
        for block, counts in zip(features.space.blocks, features.counts, strict=True)
        if block.name not in DENSE_BLOCKS
    ]
    if not blocks:
        return sparse.csr_matrix((len(rows), 0), dtype=np.float32)
    view = _core.scale_blocks(blocks, threads)[rows]
    is_telling = np.bincount(view.indices, minlength=view.shape[1]) < NEARLY_ALL * len(rows)
    return unit_rows(view[:, is_telling] if is_telling.any() else view)
