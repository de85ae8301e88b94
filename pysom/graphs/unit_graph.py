"""A map's units as a networkx graph that networkx can also write to a file."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import networkx as nx
import numpy as np
from scipy import sparse

from pysom.common.types import Array, Sparse

_DERIVED: dict[str, Callable[[dict[str, Any]], Any]] = {
    "pos": lambda unit: (unit["x"], unit["y"]),
    "vertices": lambda unit: json.loads(unit["members"]),
}


class _UnitAttributes(dict[str, Any]):
    """GEXF and GraphML take no tuple or list, so those are made on look-up and never listed."""

    def __missing__(self, key: str) -> Any:
        return _DERIVED[key](self)

    def __contains__(self, key: object) -> bool:
        return super().__contains__(key) or (key in _DERIVED and super().__contains__("members"))

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401


class UnitGraph(nx.Graph):
    node_attr_dict_factory = _UnitAttributes


def make_unit_graph(
    units: Array, names: Sequence[str], edges: Sparse, positions: Array, clusters: Array
) -> UnitGraph:
    members: dict[int, list[str]] = {unit: [] for unit in np.unique(units).tolist()}
    for unit, name in zip(units.tolist(), names, strict=True):
        members[unit].append(name)
    graph, inside = UnitGraph(), edges.diagonal() / 2
    for unit, own in members.items():
        graph.add_node(
            unit,
            size=len(own),
            x=float(positions[unit, 0]),
            y=float(positions[unit, 1]),
            cluster=int(clusters[unit]),
            inside_weight=float(inside[unit]),
            members=json.dumps(own, ensure_ascii=False),
        )
    ties = sparse.triu(edges, 1).tocoo()
    graph.add_weighted_edges_from(
        zip(ties.row.tolist(), ties.col.tolist(), ties.data.tolist(), strict=True)
    )
    return graph
