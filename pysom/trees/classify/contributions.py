"""Splitting a linear model's decision among the subtrees of an item.

A feature's part of the decision is shared by the nodes that fed it, in proportion to what each
fed. A word is credited with its pairs and fragments, and a triple of labels belongs to its parent.
All is computed on the entries of a Forest's count matrix, one for each distinct subtree of each
item.
"""

import numpy as np
from scipy import sparse

from pysom import _core
from pysom.common.keys import positions_in
from pysom.common.types import Array, Sparse
from pysom.trees.classify.entries import expand, find_entries, rows_of
from pysom.trees.classify.linear_model import LinearModel
from pysom.trees.features.counting import Counts, TreeContent
from pysom.trees.features.meaning import MEANING_BLOCKS, damped_words
from pysom.trees.features.space import Block, Features, FeatureSpace
from pysom.trees.somsd.mask import mask_spread


def stored_weights(features: Sparse, rows: Array, coef: Sparse, machines: Array) -> Array:
    """The weight of each stored feature, in the machine that decided its item.

    ``rows`` has each column's row of ``coef``, or -1.
    """
    weights, own_rows = np.zeros(features.nnz), rows[features.indices]
    if (has_weight := own_rows >= 0).any():
        own_machines = machines[rows_of(features)[has_weight]]
        weights[has_weight] = np.asarray(coef[own_rows[has_weight], own_machines]).ravel()
    return weights


def block_parts(model: LinearModel, block: Block, counts: Counts, machines: Array) -> Array:
    """What each stored count of a block adds to its item's decision."""
    scaled = _core.scale_blocks([block.scaled(counts)], 1)
    rows = positions_in(counts.keys, model.keys)
    parts: Array = scaled.data * stored_weights(scaled, rows, model.coef, machines)
    return parts


def node_parts(model: LinearModel, features: Features, part: int, machines: Array) -> Array:
    """What each entry of the count matrix of the items' tree ``part`` adds to its decision."""
    tree = features.contents.trees[part]
    values = np.zeros(tree.forest.marked_core.counts().nnz)
    for block, counts in zip(model.space.blocks, features.counts, strict=True):
        if block.part != part or block.name in ("vector", "sentence"):
            continue
        rates = counts.matrix.copy()
        rates.data = block_parts(model, block, counts, machines) / counts.matrix.data
        if block.name == "mask":
            values += _from_mask(model.space, tree, rates, features.threads)
        elif block.name in MEANING_BLOCKS:
            values += _from_meaning(model.space, block.name, tree, rates, features.threads)
        else:
            values += _from_patterns(tree, block.name, rates)
    return values


def _from_patterns(tree: TreeContent, block: str, rates: Sparse) -> Array:
    """``rates`` has what one occurrence of each pattern adds in each item."""
    nodes, trace = tree.forest.marked_core.counts(), tree.trace(block)
    sources = nodes.indptr[1:] - 1 if trace.is_of_roots else np.arange(nodes.nnz)
    among_sources, at = expand(trace.offsets, nodes.indices[sources])
    sources = sources[among_sources]
    items = rows_of(nodes)[sources]
    added = nodes.data[sources] * rates.data[find_entries(rates, items, trace.columns[at])]
    return np.bincount(find_entries(nodes, items, trace.owners[at]), added, nodes.nnz)


def _before_spread(sources: Sparse, spread: Sparse, rates: Sparse) -> Array:
    """For each stored source, the rate that it has through ``sources @ spread``."""
    owners, at = expand(spread.indptr, sources.indices)
    fed = find_entries(rates, rows_of(sources)[owners], spread.indices[at])
    return np.bincount(owners, rates.data[fed] * spread.data[at], sources.nnz)


def _from_mask(space: FeatureSpace, tree: TreeContent, rates: Sparse, threads: int) -> Array:
    assert space.som is not None
    skeleton, skeleton_nodes = tree.skeleton
    placement, bones = space.som.place(skeleton, n_jobs=threads), skeleton.marked_core.counts()
    hits, arrays, items = placement.hits(), skeleton.marked_core.arrays(), rows_of(bones)
    per_hit = _before_spread(hits, mask_spread(space.som.grid_, space.epsilon, space.eta), rates)
    # A child's unit depends on its siblings, so it is the edges that have units.
    parents, edges = expand(arrays["child_offsets"], bones.indices)
    children = find_entries(bones, items[parents], arrays["child_ids"][edges])
    added = per_hit[find_entries(hits, items[parents], placement.child_units[edges])]
    values = np.bincount(children, added * bones.data[parents], bones.nnz).astype(np.float64)
    roots = find_entries(hits, np.arange(len(skeleton)), placement.root_units)
    values[bones.indptr[1:] - 1] += per_hit[roots]

    # Subtrees that differ only in their text share one node of the skeleton.
    nodes = tree.forest.marked_core.counts()
    places = skeleton_nodes[nodes.indices]
    places[nodes.indptr[1:] - 1] = bones.indices[bones.indptr[1:] - 1]
    own = np.flatnonzero(places >= 0)
    entries = find_entries(bones, rows_of(nodes)[own], places[own])
    return np.bincount(own, values[entries] * nodes.data[own] / bones.data[entries], nodes.nnz)


def _from_meaning(
    space: FeatureSpace, block: str, tree: TreeContent, rates: Sparse, threads: int
) -> Array:
    assert space.meaning is not None
    by_word, words = space.meaning.by_word(block, tree, threads), damped_words(tree)
    if sparse.issparse(by_word):
        per_word = _before_spread(words, by_word, rates)
    else:
        owns = np.split(words.indices, words.indptr[1:-1])
        per_word = np.concatenate(
            [by_word[own] @ r for own, r in zip(owns, rates.toarray(), strict=True)]
        )
    words.data = per_word * words.data / tree.count(["words"])[0].matrix.data
    return _from_patterns(tree, "words", words)
