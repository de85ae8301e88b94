"""One figure that sums a map up."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pysom.graphs.graph_som import GraphSOM
from pysom.plot import graphs, maps
from pysom.plot.groups import class_groups, cluster_groups, map_of

# In inches.
LARGE_PANEL, SMALL_PANEL, GAP, TITLE, SCALE = 6.6, 3.3, 0.3, 0.55, 1.0


def overview(model: Any, y: Any = None, *, n_clusters: int | None = None) -> Figure:
    """The picture that the commands write. Save it with ``savefig``; pyplot is not involved.

    For a graph it is :func:`graph`. For any other map it is the clusters, the U-matrix, the hits,
    the errors by epoch and, given ``y``, the classes.
    """
    som = map_of(model)
    if isinstance(som, GraphSOM):
        figure = Figure(layout="compressed")
        ax = graphs.graph(som, y, n_clusters=n_clusters, ax=figure.subplots())
        figure.set_size_inches(graphs.figure_size(ax))
        return figure
    clusters = cluster_groups(som, n_clusters)
    shown = [clusters]
    if y is not None:
        shown.append(class_groups(y, som.labels_, som.grid_, clusters))
    legends = [maps.region_legend(groups) for groups in shown]
    across, down = som.grid_.positions.max(axis=0) + 1.3
    tallness = float(np.clip(down / across, 0.2, 1.2))
    large, small = LARGE_PANEL * tallness, SMALL_PANEL * max(tallness, 0.7)
    below = max(legend.inches_below(LARGE_PANEL) for legend in legends)
    width, height = 2 * LARGE_PANEL + 3 * GAP + SCALE, large + below + small + 3 * TITLE + GAP
    figure = Figure(figsize=(width, height))

    def panel(left: float, top: float, wide: float, tall: float) -> Axes:
        box = (left / width, 1 - (top + tall) / height, wide / width, tall / height)
        return figure.add_axes(box, anchor="N")

    tops = [panel(GAP + at * (LARGE_PANEL + GAP), TITLE, LARGE_PANEL, large) for at in (0, 1)]
    for ax, groups, legend in zip(tops, shown, legends, strict=False):
        maps.draw_regions(ax, som, groups, n_clusters)
        legend.draw(ax, LARGE_PANEL)
    step, top = (width - GAP) / 3, 2 * TITLE + large + below
    rest = tops[len(shown) :] + [
        panel(GAP + at * step, top, SMALL_PANEL, small) for at in range(len(shown) + 1)
    ]
    maps.cluster_borders(som, n_clusters, ax=maps.u_matrix(som, ax=rest[0]))
    maps.hits(som, ax=rest[1])
    maps.history(som, ax=rest[2])
    return figure
