"""Pictures of fitted maps, on matplotlib, and an explorer in one HTML file.

Each drawing function takes ``ax``, makes a figure if there is none, and returns the axes.
"""

from pysom.plot.graphs import graph, vertices
from pysom.plot.maps import (
    classes,
    cluster_borders,
    clusters,
    component_plane,
    history,
    hits,
    u_matrix,
)
from pysom.plot.overview import overview
from pysom.plot.page import Explorer, explorer
from pysom.plot.planes import component_planes
from pysom.plot.trees import activation_mask, compare_masks, tree

__all__ = [
    "Explorer",
    "activation_mask",
    "classes",
    "cluster_borders",
    "clusters",
    "compare_masks",
    "component_plane",
    "component_planes",
    "explorer",
    "graph",
    "history",
    "hits",
    "overview",
    "tree",
    "u_matrix",
    "vertices",
]
