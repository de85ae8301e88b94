"""Documents for the page. As in a Forest, equal subtrees are stored once."""

from typing import Any

import numpy as np

from pysom.common.types import Array
from pysom.trees.forest.container import Forest
from pysom.trees.forest.outline import shorten, without_namespaces
from pysom.trees.forest.reading import DOCUMENT_FORMATS

PROSE_FORMATS = ("html", "conllu", "table", "text")  # their words read well without the tree
# Each comes to a few megabytes of the page.
MAX_CHILDREN, LABEL_CHARACTERS = 1_500_000, 6_000_000
SHORTEST_LABEL, LONGEST_LABEL = 24, 500
TEXT_CHARACTERS, SHORTEST_TEXT = 30_000_000, 200
FEWEST_NODES = 8  # of a tree that is cut short


def text_data(forest: Forest) -> dict[str, Any] | None:
    """Texts and code as they were written. If they are too much, the longest lose their ends."""
    texts = [text or "" for text in forest.originals.tolist()]
    if not any(texts):
        return None
    lengths = np.array([*map(len, texts)])
    longest = longest_within(lengths, TEXT_CHARACTERS, SHORTEST_TEXT)
    return {
        "originals": [shorten(text, longest) for text in texts],
        "areCut": bool(lengths.max() > longest),
    }


def longest_within(lengths: Array, budget: int, least: int) -> int:
    """The length to which lists must be cut to come to no more than the budget."""
    longer_than = len(lengths) - np.cumsum(np.bincount(lengths))
    return max(int(np.searchsorted(np.cumsum(longer_than), budget, "right")), least)


def tree_data(forest: Forest) -> dict[str, Any]:
    """Every tree whole or, if they are too many for that, the top of each."""
    arrays = forest.marked_core.arrays()
    offsets, children = arrays["child_offsets"].astype(np.intp), arrays["child_ids"]
    roots = arrays["item_nodes"][arrays["item_offsets"][1:] - 1]
    n_children = np.diff(offsets)
    kept = n_children
    if len(children) > MAX_CHILDREN:
        kept = _children_kept(offsets, children, np.unique(roots))
    children = children[ranges(offsets[:-1], kept)]
    is_used = np.zeros(len(kept), bool)
    is_used[roots] = is_used[children] = True
    renumbered = np.cumsum(is_used) - 1
    labels, node_labels = np.unique(arrays["node_labels"][is_used], return_inverse=True)
    texts, is_text = _labels(forest, labels)
    return {
        "isProse": forest.reading.format in PROSE_FORMATS and forest.has_text,
        "lacksText": forest.reading.format in DOCUMENT_FORMATS and not forest.reading.text,
        "columnNames": forest.reading.column_names,
        "labels": texts,
        "isText": is_text,
        "nodeLabels": node_labels,
        "counts": kept[is_used],
        "leftOut": (n_children - kept)[is_used],
        "children": renumbered[children],
        "roots": renumbered[roots],
    }


def ranges(starts: Array, lengths: Array) -> Array:
    """The ranges of these starts and lengths, one after another."""
    firsts = np.cumsum(lengths) - lengths
    places: Array = np.repeat(starts - firsts, lengths) + np.arange(lengths.sum())
    return places


def _children_kept(offsets: Array, children: Array, roots: Array) -> Array:
    """For each node, how many of its first children stay when each tree gets an equal share.

    All trees are walked at once, level by level.
    """
    share = max(MAX_CHILDREN // len(roots), FEWEST_NODES)
    widest = max(share // 4, FEWEST_NODES // 2)  # so that a wide root leaves room for depth
    kept, left = np.zeros(len(offsets) - 1, np.intp), np.full(len(roots), share)
    trees, nodes = np.arange(len(roots)), roots.astype(np.intp)
    while len(nodes):
        wanted = (offsets[nodes + 1] - offsets[nodes]).clip(max=widest)
        before = np.cumsum(wanted) - wanted
        before -= before[np.searchsorted(trees, trees)]
        granted = (left[trees] - before).clip(0, wanted)
        np.maximum.at(kept, nodes, granted)
        np.subtract.at(left, trees, granted)
        found = np.repeat(trees, granted) * len(kept) + children[ranges(offsets[nodes], granted)]
        trees, nodes = np.divmod(np.unique(found), len(kept))
    return kept


def _labels(forest: Forest, labels: Array) -> tuple[list[str], Array]:
    if forest.reading.label_size:
        vectors = forest.label_vectors()[labels].tolist()
        texts = [" ".join(f"{value:.3g}" for value in vector[:8]) for vector in vectors]
        more = " …" if forest.reading.label_size > 8 else ""
        return [f"[{text}{more}]" for text in texts], np.zeros(len(labels), bool)
    every, is_text = forest.marked_core.labels(), forest.marked_core.text_labels()[labels]
    length = min(max(LABEL_CHARACTERS // max(len(labels), 1), SHORTEST_LABEL), LONGEST_LABEL)
    texts = [
        shorten(every[label] if is_words else without_namespaces(every[label]), length)
        for label, is_words in zip(labels.tolist(), is_text.tolist(), strict=True)
    ]
    return texts, is_text
