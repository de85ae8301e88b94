"""The weighted graph, from whatever holds one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from pysom import _core
from pysom.common.errors import plural
from pysom.common.types import Array, Sparse

LARGEST_WEIGHT = 1e100


@dataclass
class Report:
    """What became of the edges on the way in."""

    edges_read: int = 0
    is_directed: bool = False
    weight: str | None = None  # where the weights came from
    merged: int = 0  # repeated or opposite edges, added to another
    loops: int = 0
    zero_weights: int = 0  # edges dropped for that reason
    missing_weights: int = 0  # taken as 1
    notes: list[str] = field(default_factory=list)


class Graph:
    """An undirected graph with non-negative weights.

    Parameters
    ----------
    data : networkx or igraph graph, SciPy sparse matrix or square array
        A symmetric matrix is used as it is. Anything directed becomes ``A + A.T``, and repeated
        edges are added up.
    weight : str or None
        The edge attribute of a networkx or igraph graph; an edge without it weighs 1.

    Attributes
    ----------
    adjacency : CSR matrix
        Symmetric. Loops are on its diagonal, but do not enter a Laplacian.
    names : list of str
    attributes : dict of arrays
        A value for each vertex, or None where it has none.
    report : Report
        What was merged or dropped.

    Examples
    --------
    >>> import networkx, pysom
    >>> G = pysom.Graph(networkx.karate_club_graph())
    >>> len(G), G.n_edges, G.attributes["club"][0]
    (34, 78, 'Mr. Hi')
    """

    def __init__(
        self,
        data: Any,
        *,
        weight: str | None = "weight",
        names: Iterable[object] | None = None,
        attributes: Mapping[str, Any] | None = None,
    ) -> None:
        own_names: Iterable[object] | None = None
        self.attributes: dict[str, Array] = {}
        if isinstance(data, Edges):
            self.adjacency, self.report = data.add_up()
        elif hasattr(data, "is_multigraph") or hasattr(data, "get_edgelist"):
            convert = _from_networkx if hasattr(data, "is_multigraph") else _from_igraph
            edges, own_names, self.attributes = convert(data, weight)
            self.adjacency, self.report = edges.add_up()
        else:
            self.adjacency, self.report = _from_matrix(data)
        size = self.adjacency.shape[0]
        self.names = list(map(str, names if names is not None else own_names or range(size)))
        self.attributes |= {key: np.asarray(value) for key, value in (attributes or {}).items()}
        columns: list[tuple[str, Any]] = [("names", self.names), *self.attributes.items()]
        for key, values in columns:
            if len(values) != size:
                raise ValueError(f"{key} has {len(values)} entries for {size} vertices.")

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return (
            f"<Graph of {plural(len(self), 'vertex', 'vertices')}, {plural(self.n_edges, 'edge')}>"
        )

    @property
    def n_edges(self) -> int:
        """Distinct edges, loops included."""
        return int(self.adjacency.nnz + np.count_nonzero(self.adjacency.diagonal())) // 2

    def core(self) -> _core.Graph:
        return _core.Graph(self.adjacency)

    def subgraph(self, vertices: Any) -> "Graph":
        """The graph on some vertices, given by position or as a mask."""
        kept = np.arange(len(self))[vertices]
        return Graph(
            self.adjacency[kept][:, kept],
            names=[self.names[vertex] for vertex in kept],
            attributes={key: values[kept] for key, values in self.attributes.items()},
        )

    def largest_component(self) -> "Graph":
        components = self.core().components()
        return self.subgraph(components == np.bincount(components).argmax())


def as_graph(data: Any) -> Graph:
    graph = data if isinstance(data, Graph) else Graph(data)
    if not len(graph):
        raise ValueError("The graph has no vertices.")
    return graph


@dataclass
class Edges:
    """Edges as they were listed. A weight is valid, or NaN if it was missing."""

    n_vertices: int
    sources: Array
    targets: Array
    weights: Array | None
    weight_name: str | None = None
    is_directed: bool = False

    def add_up(self) -> tuple[Sparse, Report]:
        report = Report(len(self.sources), self.is_directed)
        weights = np.ones(len(self.sources))
        if self.weights is not None and not (missing := np.isnan(self.weights)).all():
            weights = np.where(missing, 1.0, self.weights)
            report.weight, report.missing_weights = self.weight_name, int(missing.sum())
            report.zero_weights = int((weights == 0).sum())
        is_loop = self.sources == self.targets
        report.loops = int(np.count_nonzero(weights[is_loop]))
        if not self.is_directed:
            weights[is_loop] /= 2
        shape = self.n_vertices, self.n_vertices
        arcs = sparse.csr_matrix((weights, (self.sources, self.targets)), shape=shape)
        adjacency = arcs + arcs.T
        distinct = (adjacency.nnz + np.count_nonzero(adjacency.diagonal())) // 2
        report.merged = report.edges_read - report.zero_weights - int(distinct)
        return adjacency, report


def weight_fault(value: Any) -> str | None:
    if not isinstance(value, Real) or value != value:
        return "not a number"
    return "negative" if value < 0 else "beyond 1e100" if float(value) > LARGEST_WEIGHT else None


def attribute_array(values: Sequence[Any]) -> Array:
    """Numbers if all are; else objects."""
    if set(map(type, values)) <= {int, float}:
        return np.array(values)
    return np.fromiter(values, dtype=object, count=len(values))


def _checked_weights(weights: Sequence[Any], ends: Sequence[Any]) -> Array:
    if set(map(type, weights)) <= {int, float}:
        array = np.array(weights, dtype=np.float64)
        if ((array >= 0) & (array <= LARGEST_WEIGHT)).all():
            return array
    for weight, edge in zip(weights, ends, strict=True):
        if weight is not None and (fault := weight_fault(weight)):
            raise ValueError(
                f"The edge {tuple(edge[:2])} has the weight {weight!r}, which is {fault}."
            )
    return np.array(weights, dtype=np.float64)


def _from_networkx(graph: Any, weight: str | None) -> tuple[Edges, list[Any], dict[str, Array]]:
    index = {vertex: position for position, vertex in enumerate(graph)}
    edges = list(graph.edges(data=True))
    ends = [np.array([index[edge[side]] for edge in edges], np.int32) for side in (0, 1)]
    values = [edge[2].get(weight) for edge in edges]
    has_weights = values.count(None) < len(values)
    weights = _checked_weights(values, edges) if has_weights else None
    rows = list(graph.nodes.values())
    keys = dict.fromkeys(key for row in rows for key in row)
    attributes = {str(key): attribute_array([row.get(key) for row in rows]) for key in keys}
    listed = Edges(len(index), ends[0], ends[1], weights, weight, graph.is_directed())
    return listed, list(index), attributes


def _from_igraph(graph: Any, weight: str | None) -> tuple[Edges, list[Any], dict[str, Array]]:
    edges = graph.get_edgelist()
    ends = np.array(edges, np.int32).reshape(-1, 2)
    weights = _checked_weights(graph.es[weight], edges) if weight in graph.es.attributes() else None
    attributes = {key: attribute_array(graph.vs[key]) for key in graph.vs.attributes()}
    names: list[Any] = next((graph.vs[key] for key in ("name", "label") if key in attributes), [])
    listed = Edges(graph.vcount(), ends[:, 0], ends[:, 1], weights, weight, graph.is_directed())
    return listed, names, attributes


def _from_matrix(data: Any) -> tuple[Sparse, Report]:
    given: Any = data if sparse.issparse(data) else np.asarray(data)
    if given.dtype.kind not in "biuf":
        raise TypeError(
            "Expected a networkx or igraph graph, or a matrix of weights; got "
            f"{type(data).__name__}. Files are read by read_graph."
        )
    if given.ndim != 2 or given.shape[0] != given.shape[1]:
        raise ValueError(f"An adjacency matrix must be square; got shape {given.shape}.")
    if sparse.issparse(given) and given.format in ("csr", "csc"):
        type(given)(given).check_format(full_check=True)
    matrix = sparse.csr_matrix(given.astype(np.float64))
    matrix.sum_duplicates()
    if (bad := np.flatnonzero(~((matrix.data >= 0) & (matrix.data <= LARGEST_WEIGHT)))).size:
        row, value = np.searchsorted(matrix.indptr, bad[0], "right") - 1, matrix.data[bad[0]]
        raise ValueError(
            f"The weight at [{row}, {matrix.indices[bad[0]]}] is {value}, which is "
            f"{weight_fault(value)}."
        )
    matrix.eliminate_zeros()
    mirror = matrix.T.tocsr()
    loops = int(np.count_nonzero(matrix.diagonal()))
    report = Report(loops=loops, weight="the matrix's values" if (matrix.data != 1).any() else None)
    has_same_edges = np.array_equal(matrix.indptr, mirror.indptr) and np.array_equal(
        matrix.indices, mirror.indices
    )
    if has_same_edges and np.array_equal(matrix.data, mirror.data):
        report.edges_read = (matrix.nnz + loops) // 2
        return matrix, report
    adjacency = matrix + mirror
    report.is_directed = not (has_same_edges and np.allclose(matrix.data, mirror.data, 1e-6, 0))
    distinct = (adjacency.nnz + loops) // 2
    report.edges_read = matrix.nnz if report.is_directed else distinct
    report.merged = report.edges_read - distinct
    return adjacency if report.is_directed else adjacency / 2, report
