"""What a GraphSOM can tell the page about its vertices."""

from dataclasses import replace

from pysom.common.types import Array
from pysom.graphs.graph import Graph
from pysom.graphs.graph_som import GraphSOM
from pysom.plot.page.columns import attribute_columns
from pysom.plot.page.items import Items


def vertex_attributes(som: GraphSOM, graph: Graph | None) -> dict[str, Array]:
    return som.attributes_ if graph is None else som.attributes_ | graph.attributes | graph.ignored


def with_vertices(items: Items, som: GraphSOM, graph: Graph | None) -> Items:
    if graph is not None and len(graph) != len(som.names_):
        raise ValueError(
            f"X has {len(graph):,} vertices, but the map was fitted on {len(som.names_):,}. "
            "Give the graph that was fitted, or no X."
        )
    if graph is not None and graph.names != som.names_ and set(graph.names) == set(som.names_):
        raise ValueError("X has its vertices in another order than the graph that was fitted.")
    return replace(
        items,
        names=som.names_,
        ranks=som.degrees_,
        noun="vertices",
        adjacency=som.adjacency_ if graph is None else graph.adjacency,
        columns=attribute_columns(vertex_attributes(som, graph), items.units, som.grid_.n_units),
    )
