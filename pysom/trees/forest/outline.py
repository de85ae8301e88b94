"""Subtrees as short text for people to read."""

import re
from collections.abc import Iterator

import numpy as np

from pysom import _core
from pysom.common.types import Array
from pysom.trees.forest.container import Forest

_NAMESPACE = re.compile(r"\{[^{}]*\}(?=\w)")


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def without_namespaces(label: str) -> str:
    return _NAMESPACE.sub("", label)


class Outliner:
    def __init__(self, forest: Forest, core: _core.Forest | None = None) -> None:
        """Nodes are numbered as in ``core``, which is ``forest.core`` unless it is given."""
        core = forest.core if core is None else core
        arrays = core.arrays()
        self.node_labels, self.child_ids = arrays["node_labels"], arrays["child_ids"]
        self.child_offsets = arrays["child_offsets"]
        self._vectors = forest.label_vectors() if forest.reading.label_size else None
        self._texts = core.labels() if self._vectors is None else []

    def label(self, node: int) -> str:
        label = self.node_labels[node]
        if self._vectors is not None:
            return np.array2string(self._vectors[label], precision=2, threshold=4, edgeitems=2)
        return without_namespaces(self._texts[label])

    def children(self, node: int) -> Array:
        children: Array = self.child_ids[self.child_offsets[node] : self.child_offsets[node + 1]]
        return children

    def production(self, node: int, most: int = 5) -> str:
        """The node with its first children, as in ``author(name, born)``."""
        children = self.children(node)
        names = [shorten(self.label(child), 40) for child in children[:most]]
        if len(children) > most:
            names.append("…")
        inside = ", ".join(names)
        return shorten(self.label(node), 60) + (f"({inside})" if inside else "")

    def lines(self, root: int) -> Iterator[str]:
        """An indented outline, in which a run of equal siblings stands once, with its count."""
        pending = [(root, 0, 1)]
        while pending:
            node, depth, count = pending.pop()
            repeats = f" \u00d7{count}" if count > 1 else ""
            yield "  " * depth + shorten(self.label(node), 60) + repeats
            children = self.children(node)
            starts = np.flatnonzero(np.diff(children, prepend=-1))
            runs = zip(
                children[starts].tolist(), np.diff(starts, append=len(children)), strict=True
            )
            pending += [(child, depth + 1, int(run)) for child, run in runs][::-1]
