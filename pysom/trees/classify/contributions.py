"""Splitting a linear model's decision among the subtrees of an item.

A feature's part of the decision is shared by the nodes that fed it, in proportion to what each
fed. A triple of labels belongs to its parent. All is computed on the entries of the Forest's
count matrix, one for each distinct subtree of each item.
"""

import numpy as np
from scipy import sparse

from pysom import _core
from pysom.common.keys import find_keys
from pysom.common.types import Array, Sparse
from pysom.trees.classify.kernel_model import KernelModel
from pysom.trees.classify.linear_model import LinearModel
from pysom.trees.explain import Contribution, Explanation
from pysom.trees.features.blocks import Block, TreeParts
from pysom.trees.forest.container import Forest
from pysom.trees.forest.outline import Outliner, shorten

PATH_STEPS = 8


def _rows_of(matrix: Sparse) -> Array:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def _expand(offsets: Array, rows: Array) -> tuple[Array, Array]:
    """For every entry of the given compressed rows: its place in ``rows``, and its position."""
    sizes = offsets[rows + 1] - offsets[rows]
    owners = np.repeat(np.arange(len(rows)), sizes)
    return owners, np.arange(len(owners)) + (offsets[rows] - np.cumsum(sizes) + sizes)[owners]


def _entries(matrix: Sparse, rows: Array, columns: Array) -> Array:
    """Where the matrix stores these entries, all of which it has."""
    stored = _rows_of(matrix) * matrix.shape[1] + matrix.indices
    order = np.argsort(stored)
    return np.asarray(order[np.searchsorted(stored[order], rows * matrix.shape[1] + columns)])


def _weights(
    features: Sparse, keys: Array, model_keys: Array, coef: Sparse, machines: Array
) -> Array:
    """The weight of each stored feature, in the machine that decided its item."""
    columns, rows = find_keys(keys, model_keys)
    shape = len(keys), len(model_keys)
    own = sparse.csr_matrix((np.ones(len(rows)), (columns, rows)), shape=shape) @ coef
    if not features.nnz:
        return np.zeros(0)
    return np.asarray(own[features.indices, machines[_rows_of(features)]]).ravel()


def _by_source(block: Block, model: LinearModel, machines: Array, threads: int) -> Array:
    """A block's part of each decision, for one count of each entry of ``block.counts``."""
    raw = _core.raw_features(_core.FeatureBlock(block.counts, block.spread, 1.0), threads)
    totals = np.bincount(_rows_of(raw), raw.data, raw.shape[0])[_rows_of(raw)]
    weights = _weights(raw, block.keys, model.keys, model.coef, machines)
    rates: Array = weights * np.sqrt(block.share / totals / raw.data)
    if block.spread is None:
        return rates
    owners, at = _expand(block.spread.indptr, block.counts.indices)
    fed = _entries(raw, _rows_of(block.counts)[owners], block.spread.indices[at])
    return np.bincount(owners, rates[fed] * block.spread.data[at], block.counts.nnz)


class _Structure:
    """The edges between the entries of a Forest's count matrix."""

    def __init__(self, forest: Forest) -> None:
        self.counts, self.outliner = forest.core.counts(), Outliner(forest)
        self.items = _rows_of(self.counts)
        self.parents, self.edges = _expand(self.outliner.child_offsets, self.counts.indices)
        nodes = self.outliner.child_ids[self.edges]
        self.children = _entries(self.counts, self.items[self.parents], nodes)
        self.first_parent = np.full(self.counts.nnz, -1)
        entries, firsts = np.unique(self.children, return_index=True)
        self.first_parent[entries] = self.parents[firsts]

    def path(self, entry: int) -> str:
        steps = [self.outliner.production(self.counts.indices[entry])]
        while (entry := self.first_parent[entry]) >= 0 and len(steps) < PATH_STEPS:
            steps.append(shorten(self.outliner.label(self.counts.indices[entry]), 60))
        return ("/" if entry < 0 else "…/") + "/".join(reversed(steps))


def _linear_values(
    model: LinearModel, forest: Forest, structure: _Structure, machines: Array, threads: int
) -> Array:
    parts, counts = TreeParts(forest, model.som, model.recipe, threads), structure.counts
    mask, *exact = parts.blocks(model.epsilon)
    per_hit = _by_source(mask, model, machines, threads)
    units = parts.placement.child_units[structure.edges]
    hits = _entries(mask.counts, structure.items[structure.parents], units)
    values = np.bincount(
        structure.children, per_hit[hits] * counts.data[structure.parents], counts.nnz
    )
    root_hits = _entries(mask.counts, np.arange(len(forest)), parts.placement.root_units)
    values = values.astype(np.float64)
    values[counts.indptr[1:] - 1] += per_hit[root_hits]
    for block in exact:
        values += counts.data * _by_source(block, model, machines, threads)
    return values


def _subtree_kernel_values(
    model: KernelModel, forest: Forest, structure: _Structure, machines: Array
) -> Array:
    kernel, support = model.kernel, model.kernel.trees_
    order = np.argsort(support.core.node_hashes)
    coef = (model.duals @ kernel.subtree_features(support)).T.tocsr()[order]
    features, keys = kernel.subtree_features(forest), support.core.node_hashes[order]
    values = np.zeros(structure.counts.nnz)
    values[_entries(structure.counts, _rows_of(features), features.indices)] = (
        features.data * _weights(features, forest.core.node_hashes, keys, coef, machines)
    )
    return values


def explain_decisions(
    model: LinearModel | KernelModel, classes: Array, forest: Forest, top: int | None, threads: int
) -> list[Explanation]:
    if isinstance(model, KernelModel) and model.kernel.kind != "st":
        raise ValueError(
            f'The "{model.kernel.kind}" kernel has no explicit features to explain with. '
            'Train with the kernel "auto", "activation_mask" or "st".'
        )
    scores = model.scores(forest, threads)
    machines, structure = scores.argmax(axis=1), _Structure(forest)
    if isinstance(model, LinearModel):
        values = _linear_values(model, forest, structure, machines, threads)
    else:
        values = _subtree_kernel_values(model, forest, structure, machines)
    explanations, counts, names = [], structure.counts, classes.tolist()
    for item, machine in enumerate(machines.tolist()):
        decision, intercept = float(scores[item, machine]), float(model.intercept[machine])
        prediction = machine if len(names) > 2 else int(decision > 0)
        direction = -1 if len(names) == 2 and not prediction else 1
        entries = np.arange(counts.indptr[item], counts.indptr[item + 1])
        entries = entries[np.argsort(-direction * values[entries], kind="stable")]
        shown = [
            Contribution(structure.path(entry), float(values[entry]), int(counts.data[entry]))
            for entry in entries[:top].tolist()
        ]
        rest = float(values[entries[len(shown) :]].sum())
        explanations.append(
            Explanation(
                forest.names[item], names[prediction], decision, intercept, shown, rest, direction
            )
        )
    return explanations
