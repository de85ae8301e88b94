"""The weighted graph, from whatever holds one."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from pysom import _core
from pysom.common.errors import plural
from pysom.common.types import Array
from pysom.graphs.conversion import USUAL_WEIGHT, from_matrix, list_graph
from pysom.graphs.edges import Edges


class Graph:
    """An undirected graph with non-negative weights.

    Parameters
    ----------
    data : networkx or igraph graph, DataFrame, SciPy sparse matrix or square array
        A symmetric matrix is used as it is. Anything directed becomes ``A + A.T``, and repeated
        edges are added up. A DataFrame of pandas or Polars is an edge list, whose columns are
        chosen as ``read_graph`` chooses a file's, or a matrix, whose columns are matched to its
        rows by name.
    weight : str or None
        The edge attribute or the column that holds the weights; an edge without one weighs 1.
    ends, bipartite
        For a DataFrame, as for ``read_graph``.
    vertices : DataFrame or path, optional
        A table of the vertices' names and attributes, as for ``read_graph``.

    Attributes
    ----------
    adjacency : CSR matrix
        Symmetric. Loops are on its diagonal, but do not enter a Laplacian.
    names : list of str
    attributes : dict of arrays
        A value for each vertex, or None where it has none.
    ignored : dict of arrays
        The attributes that ``read_graph`` was told to ignore. They are written with the others.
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
        weight: str | None = USUAL_WEIGHT,
        ends: Sequence[str | int] | None = None,
        bipartite: bool = False,
        names: Iterable[object] | None = None,
        attributes: Mapping[str, Any] | None = None,
        vertices: Any = None,
    ) -> None:
        listing = list_graph(data, weight, ends, bipartite)
        edges = listing.edges
        self.adjacency, self.report = (
            edges.add_up() if isinstance(edges, Edges) else from_matrix(edges)
        )
        self.report.notes += listing.notes
        size = self.adjacency.shape[0]
        self.names = list(map(str, names if names is not None else listing.names or range(size)))
        given = {key: np.asarray(value) for key, value in (attributes or {}).items()}
        self.attributes: dict[str, Array] = listing.attributes | given
        self.ignored: dict[str, Array] = {}
        columns: list[tuple[str, Any]] = [("names", self.names), *self.attributes.items()]
        for key, values in columns:
            if len(values) != size:
                raise ValueError(f"{key} has {len(values)} entries for {size} vertices.")
        if vertices is not None:
            from pysom.graphs.tables.vertices import join_vertices  # it loads Arrow

            join_vertices(self, vertices)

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
        part = Graph(
            self.adjacency[kept][:, kept],
            names=[self.names[vertex] for vertex in kept],
            attributes={key: values[kept] for key, values in self.attributes.items()},
        )
        part.ignored = {key: values[kept] for key, values in self.ignored.items()}
        return part

    def largest_component(self) -> "Graph":
        components = self.core().components()
        return self.subgraph(components == np.bincount(components).argmax())


def as_graph(data: Any) -> Graph:
    graph = data if isinstance(data, Graph) else Graph(data)
    if not len(graph):
        raise ValueError("The graph has no vertices.")
    return graph
