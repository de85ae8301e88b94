"""Graphs that other libraries hold."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from pysom.common.types import Array, Sparse
from pysom.graphs.edges import Edges, Listing, Report, are_weights, attribute_array, weight_fault

USUAL_WEIGHT = "weight"
# igraph keeps the names of a graph that came from networkx under the last of these.
_IGRAPH_NAMES = ("name", "label", "_nx_name")


def list_graph(
    data: Any, weight: str | None, ends: Sequence[str | int] | None, bipartite: bool
) -> Listing:
    if isinstance(data, Listing):
        return data
    if hasattr(data, "to_frame") and hasattr(data, "iloc"):  # what groupby(ends).size() gives
        data = data.to_frame("weight")
    if hasattr(data, "columns"):
        from pysom.files.tables import from_frame  # it loads Arrow
        from pysom.graphs.tables import list_table
        from pysom.graphs.tables.choice import Choice

        choice = Choice("auto" if weight == USUAL_WEIGHT else weight, ends, bipartite=bipartite)
        return list_table(from_frame(data, keeps_numbers=True), choice)
    if ends is not None or bipartite:
        raise ValueError(f"ends and bipartite are for a DataFrame; got {type(data).__name__}.")
    if hasattr(data, "is_multigraph"):
        return _from_networkx(data, weight)
    if hasattr(data, "get_edgelist"):
        return _from_igraph(data, weight)
    return Listing(data)


def _check_weight_exists(weight: str | None, keys: Sequence[str]) -> None:
    if weight not in (None, USUAL_WEIGHT, *keys):
        raise ValueError(f"weight={weight!r}, but no edge has that attribute; they have {keys}.")


def _checked_weights(weights: Sequence[Any], ends: Sequence[Any]) -> Array:
    if set(map(type, weights)) <= {int, float}:
        array = np.array(weights, dtype=np.float64)
        if are_weights(array).all():
            return array
    for weight, edge in zip(weights, ends, strict=True):
        if weight is not None and (fault := weight_fault(weight)):
            raise ValueError(
                f"The edge {tuple(edge[:2])} has the weight {weight!r}, which is {fault}."
            )
    return np.array(weights, dtype=np.float64)


def _from_networkx(graph: Any, weight: str | None) -> Listing:
    index = {vertex: position for position, vertex in enumerate(graph)}
    edges = list(graph.edges(data=True))
    ends = [np.array([index[edge[side]] for edge in edges], np.int32) for side in (0, 1)]
    values = [edge[2].get(weight) for edge in edges]
    has_weights = values.count(None) < len(values)
    if edges and not has_weights:
        _check_weight_exists(weight, list(dict.fromkeys(key for edge in edges for key in edge[2])))
    weights = _checked_weights(values, edges) if has_weights else None
    rows = list(graph.nodes.values())
    keys = dict.fromkeys(key for row in rows for key in row)
    attributes = {str(key): attribute_array([row.get(key) for row in rows]) for key in keys}
    listed = Edges(len(index), ends[0], ends[1], weights, weight, graph.is_directed())
    return Listing(listed, list(index), attributes)


def _from_igraph(graph: Any, weight: str | None) -> Listing:
    edges = graph.get_edgelist()
    ends = np.array(edges, np.int32).reshape(-1, 2)
    if edges:
        _check_weight_exists(weight, graph.es.attributes())
    weights = _checked_weights(graph.es[weight], edges) if weight in graph.es.attributes() else None
    attributes = {key: attribute_array(graph.vs[key]) for key in graph.vs.attributes()}
    names = next((graph.vs[key] for key in _IGRAPH_NAMES if key in attributes), None)
    attributes.pop("_nx_name", None)
    listed = Edges(graph.vcount(), ends[:, 0], ends[:, 1], weights, weight, graph.is_directed())
    return Listing(listed, names, attributes)


def from_matrix(data: Any) -> tuple[Sparse, Report]:
    given: Any = data if sparse.issparse(data) else np.asarray(data)
    if given.dtype.kind not in "biuf":
        raise TypeError(
            "Expected a networkx or igraph graph, a table of edges or a matrix of weights; got "
            f"{type(data).__name__}. Files are read by read_graph."
        )
    if given.ndim != 2 or given.shape[0] != given.shape[1]:
        raise ValueError(f"An adjacency matrix must be square; got shape {given.shape}.")
    if sparse.issparse(given) and given.format in ("csr", "csc"):
        type(given)(given).check_format(full_check=True)
    matrix = sparse.csr_matrix(given.astype(np.float64))
    matrix.sum_duplicates()
    if (bad := np.flatnonzero(~are_weights(matrix.data))).size:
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
