"""One figure that sums a map up."""

from typing import Any

from matplotlib.figure import Figure

from pysom.graphs.graph_som import GraphSOM
from pysom.plot import graphs, maps


def overview(model: Any, y: Any = None, *, n_clusters: int | None = None) -> Figure:
    """The picture that the commands write. Save it with ``savefig``; pyplot is not involved.

    For a graph it is :func:`graph`; for any other map the clusters, the U-matrix, the hits and,
    given ``y``, the classes.
    """
    if isinstance(model, GraphSOM):
        figure = Figure(figsize=(10, 8), layout="compressed")
        graphs.graph(model, y, n_clusters=n_clusters, ax=figure.subplots())
        return figure
    figure = Figure(figsize=(14, 10), layout="compressed")
    (first, second), (third, fourth) = figure.subplots(2, 2)
    maps.cluster_borders(model, n_clusters, ax=maps.u_matrix(model, ax=first))
    maps.clusters(model, n_clusters, ax=second)
    maps.hits(model, ax=third)
    if y is None:
        maps.history(model, ax=fourth)
    else:
        maps.classes(model, y, ax=fourth)
    return figure
