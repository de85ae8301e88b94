"""From Python objects and networkx digraphs to the core's Forest."""

from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from operator import attrgetter
from typing import Any

import numpy as np

from pysom import _core

VIRTUAL_ROOT = "#root"
MAX_DEPTH = 2_000_000
_END = object()


class _Vertices:
    """Vertices listed children first, item after item."""

    def __init__(self) -> None:
        self.labels: list[bytes] = []
        self.children: list[int] = []
        self.degrees: list[int] = []
        self.item_offsets = [0]
        self.label_size: int | None = None

    def add(self, label: Any, children: list[int]) -> int:
        if type(label) is str and self.label_size == 0:
            self.labels.append(label.encode())
        else:
            self.labels.append(self._encode(label))
        self.children += children
        self.degrees.append(len(children))
        return len(self.labels) - 1

    def end_item(self) -> None:
        self.item_offsets.append(len(self.labels))

    def error(self, cause: str) -> ValueError:
        return ValueError(f"Item {len(self.item_offsets) - 1} {cause}.")

    def _encode(self, label: Any) -> bytes:
        size, encoded = 0, b""
        if isinstance(label, np.ndarray | list | tuple | float | np.floating):
            vector = np.asarray(label)
            if vector.dtype.kind in "biuf" and vector.size:
                if not (np.abs(vector, dtype=np.float64) < 1e100).all():
                    raise self.error(f"has the label {label}; values must be finite, below 1e100")
                # Adding zero makes -0.0 equal to 0.0 as bytes too.
                size, encoded = vector.size, (vector.astype("<f8") + 0.0).tobytes()
        if self.label_size is None:
            self.label_size = size
        if size != self.label_size:
            earlier = f"vectors of length {self.label_size}" if self.label_size else "text"
            raise self.error(f"has the label {label!r}, but earlier labels are {earlier}")
        return encoded or str(label).encode()

    def finish(self) -> tuple[_core.Forest, int]:
        offsets = np.fromiter(accumulate(self.degrees, initial=0), np.int64)
        children, items = np.array(self.children, np.int32), np.array(self.item_offsets)
        core = _core.Forest.from_vertices(self.labels, offsets, children, items)
        return core, self.label_size or 0


def trees_to_core(
    roots: Iterable[Any],
    label: Callable[[Any], Any] | str,
    children: Callable[[Any], Iterable[Any]] | str,
) -> tuple[_core.Forest, int]:
    label_of = attrgetter(label) if isinstance(label, str) else label
    children_of = attrgetter(children) if isinstance(children, str) else children
    vertices = _Vertices()

    def opened(node: Any) -> tuple[Any, Iterator[Any], list[int]]:
        below = children_of(node)
        return node, iter(() if below is None else below), []

    for root in roots:
        path, on_path = [opened(root)], {id(root)}
        while path:
            node, remaining, done = path[-1]
            child = next(remaining, _END)
            if child is _END:
                path.pop()
                on_path.remove(id(node))
                vertex = vertices.add(label_of(node), done)
                if path:
                    path[-1][2].append(vertex)
            elif id(child) in on_path:
                raise vertices.error(f"has a cycle: {label_of(child)!r} is its own descendant")
            elif len(path) == MAX_DEPTH:
                raise vertices.error(f"is deeper than the limit of {MAX_DEPTH:,} levels")
            else:
                path.append(opened(child))
                on_path.add(id(child))
        vertices.end_item()
    return vertices.finish()


def dags_to_core(digraphs: Iterable[Any], label: str) -> tuple[_core.Forest, int]:
    import networkx as nx

    if isinstance(digraphs, nx.Graph):
        raise TypeError("Expected a list of digraphs, but got one graph; put it in a list.")
    vertices = _Vertices()
    for graph in digraphs:
        if not isinstance(graph, nx.DiGraph) or not len(graph):
            raise vertices.error("is not a networkx DiGraph with at least one vertex")
        if not nx.is_directed_acyclic_graph(graph):
            raise vertices.error(f"has a cycle: {nx.find_cycle(graph)}")
        labels = nx.get_node_attributes(graph, label) or {node: str(node) for node in graph}
        roots = [node for node, degree in graph.in_degree() if degree == 0]
        listed: dict[Any, int] = {}
        # In post-order from all roots, so that a DAG that is a tree is stored as that tree is.
        rooted = nx.from_edgelist([*((_END, root) for root in roots), *graph.edges()], nx.DiGraph)
        for node in list(nx.dfs_postorder_nodes(rooted, _END))[:-1]:
            if node not in labels:
                raise vertices.error(f"has no {label!r} on vertex {node!r}")
            children = [listed[edge[1]] for edge in graph.out_edges(node)]
            listed[node] = vertices.add(labels[node], children)
        if len(roots) > 1:
            blank = np.zeros(vertices.label_size) if vertices.label_size else VIRTUAL_ROOT
            vertices.add(blank, [listed[root] for root in roots])
        vertices.end_item()
    return vertices.finish()
