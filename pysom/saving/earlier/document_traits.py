"""The names and traits of the clusters of a TreeSOM of format 2, from its counts by unit."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pysom.common.types import Array, Sparse
from pysom.maps.describing.cluster import Cluster
from pysom.maps.rows import blocks_of
from pysom.saving.earlier.documents import Documents
from pysom.trees.features.space import Features
from pysom.trees.forest.outline import shorten
from pysom.trees.mapping.facts import stop_words

# The blocks that people can read. Of two traits that tell as much, the plainer is shown.
PLAINNESS = {
    "top": 1.0,
    "labels": 0.97,
    "paths": 0.88,
    "words": 0.87,
    "placed_words": 0.85,
    "siblings": 0.75,
}
TEXT_BLOCKS = ("words", "placed_words")
USUAL_SHARE = 0.9  # of a cluster's documents that have a trait
LEAST_STRENGTH = 0.05
# What a cluster has says more than what it lacks. That counts only if most others have it, and
# nothing that the cluster has is as strong as TELLING.
ABSENCE_WEIGHT, LEAST_ABSENCE, TELLING = 0.4, 0.5, 0.9
DULL_WORD_WEIGHT = 0.7  # "the" or "s" describes a cluster only if it tells much more than others
_WORD = re.compile(r'"([^"]*)"$')
MOST_WORD_GAIN = 3  # with more, the word of a small minority would name its cluster
LENGTH_COST = 0.001  # of a trait's strength, for each character
SHOWN_TRAITS, SHOWN_EXAMPLES, NAME_LENGTH = 10, 5, 32


@dataclass(frozen=True)
class Traits:
    names: list[str]
    keys: Array  # of the named traits
    blocks: Array  # the name of each one's block
    unit_counts: Sparse  # (units, named traits): the documents that have each
    all_keys: Array  # of every readable feature of the training documents, sorted
    all_counts: Array

    def merits(self, by_block: dict[str, float]) -> Array:
        """Of each named trait: that of its block, less for a long name or a dull word."""
        lengths = np.array([len(name) for name in self.names])
        merits: Array = np.array([by_block[block] for block in self.blocks])
        merits *= 1 - LENGTH_COST * lengths
        merits[[*map(_is_dull_word, self.names)]] *= DULL_WORD_WEIGHT
        return merits


def _is_dull_word(name: str) -> bool:
    word = _WORD.search(name)
    return word is not None and (len(word[1]) == 1 or word[1] in stop_words())


def readable_blocks(features: Features) -> Iterator[tuple[str, int, Sparse]]:
    """Each one's name, its first column, and which documents have which of its features."""
    for block, start, counts in zip(
        features.space.blocks, features.starts, features.counts, strict=False
    ):
        if block.name in PLAINNESS:
            has = counts.matrix
            ones = np.ones(has.nnz, np.float32)
            yield block.name, start, sparse.csr_matrix((ones, has.indices, has.indptr), has.shape)


def _summing(groups: Array, weights: Array) -> Sparse:
    """(groups, items): the matrix that sums the rows of each group, each times its weight."""
    return sparse.csc_matrix((weights, groups, np.arange(len(groups) + 1))).tocsr()


def group_counts(unit_counts: Sparse, groups: Array) -> Sparse:
    return _summing(groups, np.ones(len(groups), np.float32)) @ unit_counts


def _strength(
    inside: Array, total: Array, size: Array, n_documents: float, is_word: Array | bool
) -> Array:
    """From 1, for a trait of all of a group and of nothing else, down to -1 for the reverse.

    For a word, rarity counts more: few words of a topic are in as many of its documents as "said".
    """
    lead = inside / size - (total - inside) / np.maximum(n_documents - size, 1)
    rarity = np.where(is_word, np.minimum(size, MOST_WORD_GAIN * inside), inside) / total
    strength: Array = np.where(lead > 0, lead * np.sqrt(rarity), lead)
    return strength


def without_repeats(names: Sequence[str], merits: Array, most: int) -> list[int]:
    """The positions of the best names.

    A name loses merit for the labels that it shares with those before it, and all of its merit if
    it only adds to one of them.
    """
    labels = [set(re.findall(r'[^\s/(),"…]+', name)) for name in names]
    chosen: list[int] = []
    seen: set[str] = set()
    while len(chosen) < min(most, len(names)):
        worth = merits * np.sqrt([len(own - seen) / (len(own) or 1) for own in labels])
        if not worth[best := int(worth.argmax())]:
            break
        chosen.append(best)
        seen |= labels[best]
        merits = merits * [not labels[best] <= own for own in labels]
    return chosen


def describe_clusters(traits: Traits, documents: Documents, unit_clusters: Array) -> list[Cluster]:
    groups = unit_clusters[documents.units]
    sizes = np.bincount(groups[documents.rows])
    counts = group_counts(traits.unit_counts, unit_clusters)
    total = np.bincount(counts.indices, counts.data, counts.shape[1])
    examples, clusters, taken = _examples(documents, groups), [], set[str]()
    plainness, is_word = traits.merits(PLAINNESS), np.isin(traits.blocks, TEXT_BLOCKS)
    for number, size in enumerate(sizes):
        strengths = _strength(counts[number].toarray()[0], total, size, sizes.sum(), is_word)
        is_lacked = (strengths < -LEAST_ABSENCE) & (strengths.max(initial=0) < TELLING)
        merits = np.where(is_lacked, -ABSENCE_WEIGHT * strengths, strengths)
        merits *= plainness
        best = np.argsort(-merits, kind="stable")[: 5 * SHOWN_TRAITS]
        best = best[merits[best] > LEAST_STRENGTH]
        best = best[without_repeats([traits.names[at] for at in best], merits[best], SHOWN_TRAITS)]
        texts = [("no " if strengths[at] < 0 else "") + traits.names[at] for at in best]
        name = _short_name(texts, number, taken)
        taken.add(name)
        clusters.append(Cluster(number, name, int(size), texts, examples[number]))
    return clusters


def _short_name(traits: list[str], number: int, taken: set[str]) -> str:
    if not traits:
        return f"cluster {number}"
    name = shorten(traits[0], NAME_LENGTH)
    for trait in traits[1:3]:
        if len(longer := f"{name}, {trait}") <= NAME_LENGTH:
            name = longer
    choices = [name, *(f"{name}, {shorten(t, NAME_LENGTH)}" for t in traits[1:] if t not in name)]
    return next((choice for choice in choices if choice not in taken), f"{name} #{number}")


def _examples(documents: Documents, groups: Array) -> list[list[str]]:
    """For each cluster, the distinct documents that are nearest to its mean."""
    points = documents.points
    sums = _summing(groups, documents.masses.astype(np.float32)) @ points
    nearness = [
        np.einsum("ij,ij->i", points[at], sums[groups[at]]) for at in blocks_of(len(points))
    ]
    order = np.lexsort((-np.concatenate(nearness), groups))
    firsts = np.unique(documents.rows, return_index=True)[1][order]
    members = np.split(firsts, np.bincount(groups).cumsum()[:-1])
    return [[documents.names[item] for item in each[:SHOWN_EXAMPLES]] for each in members]
