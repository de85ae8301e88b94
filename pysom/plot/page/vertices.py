"""What a map of a graph can tell the page about its vertices."""

from dataclasses import replace
from typing import Any

from pysom.common.types import Array
from pysom.graphs.description import vertex_facts
from pysom.graphs.graph import as_graph
from pysom.plot.page.columns import attribute_columns
from pysom.plot.page.items import Items


def with_vertices(items: Items, som: Any, X: Any) -> tuple[Items, dict[str, Array]]:
    """The items, and all their attributes."""
    graph = None if X is None else as_graph(X)
    if graph is not None and len(graph) != len(som.names_):
        raise ValueError(
            f"X has {len(graph):,} vertices, but the map was fitted on {len(som.names_):,}. "
            "Give the graph that was fitted, or no X."
        )
    if graph is not None and graph.names != som.names_ and set(graph.names) == set(som.names_):
        raise ValueError("X has its vertices in another order than the graph that was fitted.")
    attributes = som.attributes_ | ({} if graph is None else graph.attributes | graph.ignored)
    items = replace(
        items,
        names=som.names_,
        ranks=som.degrees_,
        facts=vertex_facts(som.attributes_, som.trait_limits_),
        adjacency=som.adjacency_ if graph is None else graph.adjacency,
        columns=attribute_columns(attributes, items.units, som.grid_.n_units),
    )
    return items, attributes
