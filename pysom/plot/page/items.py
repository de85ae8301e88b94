"""What each kind of map can tell the page about its items."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from pysom.common.types import Array, Sparse
from pysom.graphs.graph import Graph
from pysom.graphs.graph_som import GraphSOM
from pysom.maps.base import BaseMap
from pysom.plot.page.columns import Column, attribute_columns
from pysom.plot.page.look_alikes import look_alikes
from pysom.trees.forest.container import Forest
from pysom.trees.mapping.estimator import TreeSOM

# The items that are listed as unusual, with reasons.
UNUSUAL_SHARE, FEWEST_UNUSUAL, MOST_UNUSUAL = 0.1, 10, 200


@dataclass(frozen=True)
class Items:
    names: list[str] | None  # None: they go by number
    units: Array
    classes: Any = None
    ranks: Array | None = None  # the highest is listed first; without them, the highest score
    forest: Forest | None = None
    noun: str = "items"
    scores: Array | None = None  # lower is more unusual
    reasons: dict[int, str] = field(default_factory=dict)
    look_alikes: tuple[Array, Array] | None = None
    columns: list[Column] = field(default_factory=list)
    columns_left_out: int = 0
    adjacency: Sparse | None = None


def most_unusual(scores: Array) -> list[int]:
    count = min(max(round(UNUSUAL_SHARE * len(scores)), FEWEST_UNUSUAL), MOST_UNUSUAL)
    return [int(item) for item in np.argsort(scores, kind="stable")[:count]]


def with_graph(items: Items, som: GraphSOM, graph: Graph | None) -> Items:
    items = replace(items, names=som.names_, ranks=som.degrees_, noun="vertices")
    if graph is None:
        return items
    if len(graph) != len(som.names_):
        raise ValueError(
            f"X has {len(graph):,} vertices, but the map was fitted on {len(som.names_):,}. "
            "Give the graph that was fitted, or no X."
        )
    if graph.names != som.names_ and set(graph.names) == set(som.names_):
        raise ValueError("X has its vertices in another order than the graph that was fitted.")
    columns = attribute_columns(graph.attributes, items.units, som.grid_.n_units)
    return replace(items, adjacency=graph.adjacency, columns=columns)


def with_documents(items: Items, som: BaseMap, forest: Forest) -> Items:
    items = replace(items, names=forest.names, forest=forest, noun="documents")
    if not isinstance(som, TreeSOM):
        return items
    scores = som.score_samples(forest) if items.scores is None else items.scores
    nearest = look_alikes(som.transform(forest), items.units)
    return replace(items, scores=scores, look_alikes=nearest)
