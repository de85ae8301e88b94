"""Why each item got its class, as text and numbers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from pysom.common.keys import positions_in
from pysom.common.types import Array
from pysom.trees.classify.contributions import block_parts, node_parts, stored_weights
from pysom.trees.classify.entries import expand, find_entries, rows_of
from pysom.trees.classify.kernel_model import KernelModel
from pysom.trees.classify.linear_model import LinearModel
from pysom.trees.classify.training import TreeModel
from pysom.trees.explain import Contribution, Explanation
from pysom.trees.features.space import Features
from pysom.trees.forest.container import Forest
from pysom.trees.forest.outline import Outliner, shorten
from pysom.trees.kernels.estimator import settings_of
from pysom.trees.kernels.matrices import subtree_features

PATH_STEPS = 8
WHOLE_TEXT = "the meaning of the text"
NO_FEATURES = (
    "This kernel has no explicit features to explain with. "
    'Train with the kernel "auto", "activation_mask" or "st".'
)


@dataclass(frozen=True)
class _Parts:
    """Parts of the decisions, laid out like a CSR matrix with a row for each item."""

    offsets: Array
    values: Array
    copies: Array
    name: Callable[[int], str]


def _subtree_parts(forest: Forest, values: Array, prefix: str = "") -> _Parts:
    """``values`` has an entry for each of ``forest.marked_core.counts()``."""
    counts, outliner = forest.marked_core.counts(), Outliner(forest, forest.marked_core)
    parents, edges = expand(outliner.child_offsets, counts.indices)
    children = find_entries(counts, rows_of(counts)[parents], outliner.child_ids[edges])
    first_parent = np.full(counts.nnz, -1)
    entries, firsts = np.unique(children, return_index=True)
    first_parent[entries] = parents[firsts]

    def path(entry: int) -> str:
        steps = [outliner.production(counts.indices[entry])]
        while (entry := first_parent[entry]) >= 0 and len(steps) < PATH_STEPS:
            steps.append(shorten(outliner.label(counts.indices[entry]), 60))
        return prefix + ("/" if entry < 0 else "…/") + "/".join(reversed(steps))

    return _Parts(counts.indptr, values, counts.data, path)


def _vector_parts(model: LinearModel, features: Features, at: int, machines: Array) -> _Parts:
    block, matrix = model.space.blocks[at], features.counts[at].matrix
    values = block_parts(model, block, features.counts[at], machines)
    if block.name == "sentence":  # its model reads the words together, so they get one part
        has_text = np.diff(matrix.indptr) > 0
        sums = np.bincount(rows_of(matrix), values, len(has_text))[has_text]
        return _Parts(
            np.append(0, has_text.cumsum()), sums, np.ones(len(sums)), lambda _: WHOLE_TEXT
        )
    columns = matrix.indices + features.starts[at]
    return _Parts(
        matrix.indptr,
        values,
        np.ones(len(values)),
        lambda entry: features.names(columns[[entry]])[0],
    )


def _linear_parts(model: LinearModel, features: Features, machines: Array) -> Iterator[_Parts]:
    trees, names = features.contents.trees, features.contents.forest.reading.tree_names
    for part, tree in enumerate(trees):
        prefix = f"{names[part]}:" if len(trees) > 1 else ""
        yield _subtree_parts(tree.forest, node_parts(model, features, part, machines), prefix)
    for at, block in enumerate(model.space.blocks):
        if block.name in ("vector", "sentence"):
            yield _vector_parts(model, features, at, machines)


def _subtree_kernel_parts(model: KernelModel, forest: Forest, machines: Array) -> _Parts:
    settings, support = settings_of(model.kernel), model.kernel.trees_
    order = np.argsort(support.core.node_hashes)
    coef = (model.duals @ subtree_features(settings, support)).T.tocsr()[order]
    features, counts = subtree_features(settings, forest), forest.core.counts()
    rows = positions_in(forest.core.node_hashes, support.core.node_hashes[order])
    values = np.zeros(counts.nnz)
    entries = find_entries(counts, rows_of(features), features.indices)
    values[entries] = features.data * stored_weights(features, rows, coef, machines)
    return _subtree_parts(Forest(forest.core, forest.names, forest.reading), values)


def _strongest(
    parts: list[_Parts], item: int, direction: int, top: int | None
) -> tuple[list[Contribution], float]:
    """An item's strongest contributions, and the sum of the rest."""
    spans = [np.arange(each.offsets[item], each.offsets[item + 1]) for each in parts]
    values = np.concatenate([each.values[span] for each, span in zip(parts, spans, strict=True)])
    owners, entries = np.repeat(range(len(parts)), list(map(len, spans))), np.concatenate(spans)
    order = np.argsort(-direction * values, kind="stable")
    shown = []
    for at in order[:top].tolist():
        own, entry = parts[owners[at]], entries[at]
        shown.append(Contribution(own.name(entry), float(values[at]), int(own.copies[entry])))
    return shown, float(values[order[len(shown) :]].sum())


def explain_decisions(
    model: TreeModel, classes: Array, forest: Forest, top: int | None, threads: int
) -> list[Explanation]:
    if isinstance(model, LinearModel):
        features = model.space.features(forest, threads)
        scores = model.scores(features.matrix(), features.keys, threads)
        parts = list(_linear_parts(model, features, scores.argmax(axis=1)))
    elif isinstance(model, KernelModel) and model.kernel.kind == "st":
        scores = model.scores(forest, threads)
        parts = [_subtree_kernel_parts(model, forest, scores.argmax(axis=1))]
    else:
        raise ValueError(NO_FEATURES)
    explanations, names = [], classes.tolist()
    for item, machine in enumerate(scores.argmax(axis=1).tolist()):
        decision, intercept = float(scores[item, machine]), float(model.intercept[machine])
        prediction = machine if len(names) > 2 else int(decision > 0)
        direction = -1 if len(names) == 2 and not prediction else 1
        shown, rest = _strongest(parts, item, direction, top)
        explanations.append(
            Explanation(
                forest.names[item], names[prediction], decision, intercept, shown, rest, direction
            )
        )
    return explanations
