"""One page that sums a map up for a report."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pysom.common.errors import plural
from pysom.maps.base import BaseMap
from pysom.plot import cluster_table, graphs, labels, networks, regions
from pysom.plot.cluster_table import ClusterTable
from pysom.plot.colours import PALETTE
from pysom.plot.groups import Groups, class_groups, cluster_groups
from pysom.plot.holdings import has_edges, map_of, nouns_of
from pysom.plot.legends import Legend
from pysom.plot.profiles import find_profiles

MOST_CLUSTERS = 24
SMALL_SHARE = 0.02  # of the largest cluster; a smaller one goes into "other"
# In inches. With a full table, the page has the shape of A4.
TALLEST_MAP, MARGIN, HEADER, GAP = 6.4, 0.3, 0.85, 0.25
WIDEST_LEGEND = 3.0


def overview(
    model: Any,
    y: Any = None,
    *,
    n_clusters: int | None = None,
    title: str | None = None,
    class_name: str | None = None,
) -> Figure:
    """The picture that the commands write. Save it with ``savefig``; pyplot is not involved.

    It has the map with its named regions, over a line for each cluster: its size, its classes, and
    its traits or, for a table, its profile over the columns. Small clusters go into "other".
    Given ``y``, colours show the classes, and ``class_name`` or the name of a Series heads them.
    """
    som = map_of(model)
    nouns, grid = nouns_of(som), som.grid_
    every_cluster = cluster_groups(som, n_clusters, named=graphs.NAMED_COMMUNITIES)
    kinds = ("community", "communities") if has_edges(som) else ("cluster", "clusters")
    clusters = replace(_main_clusters(every_cluster, kinds), title=kinds[0])
    classes = None if y is None else class_groups(y, som.labels_, grid, class_name)
    coloured = classes and _main_classes(classes)
    table = ClusterTable(clusters, nouns[1], classes, coloured)
    profiles = find_profiles(som, clusters.of_items, len(clusters.names), table.room_for_columns)

    figure = Figure()
    map_axes, table_axes = figure.add_axes((0, 0, 1, 1)), figure.add_axes((0, 0, 1, 1))
    above, below = table.draw(table_axes, *profiles)
    facts = [plural(len(som.labels_), *nouns), plural(every_cluster.count, *kinds)]
    if has_edges(som):
        note = graphs.draw_graph(map_axes, som, n_clusters, every_cluster, clusters, coloured)
    else:
        note = _draw_map(map_axes, som, clusters, coloured)
    beside = 0.0
    if coloured is not None:
        legend = Legend.of(coloured, has_marks=False)
        legend.draw(map_axes)
        beside = min(legend.inches_beside, WIDEST_LEGEND)

    across, down = np.abs([np.diff(map_axes.get_xlim())[0], np.diff(map_axes.get_ylim())[0]])
    scale = min((cluster_table.WIDTH - beside) / across, TALLEST_MAP / down)
    tall = max(scale * down, 0 if coloured is None else 0.2 * (len(coloured.names) + 2))
    width, height = cluster_table.WIDTH + 2 * MARGIN, HEADER + tall + GAP + above + below + MARGIN
    figure.set_size_inches(width, height)

    def put(ax: Axes, left: float, top: float, wide: float, high: float) -> None:
        ax.set_position((left / width, 1 - (top + high) / height, wide / width, high / height))

    put(map_axes, (width - scale * across - beside) / 2, HEADER, scale * across, scale * down)
    put(table_axes, MARGIN, HEADER + tall + GAP, cluster_table.WIDTH, above + below)
    table_axes.set(xlim=(0, cluster_table.WIDTH), ylim=(below, -above))
    table_axes.set_axis_off()
    heading = labels.printable(f"{title}: " * bool(title) + " in ".join(facts), 85)
    figure.text(MARGIN / width, 1 - 0.42 / height, heading, size=14, **labels.as_text(heading))
    figure.text(MARGIN / width, 1 - 0.66 / height, note, size=8.5, color=cluster_table.GREY)
    return figure


def _main_clusters(clusters: Groups, kinds: tuple[str, str]) -> Groups:
    """They are numbered from the largest down, so those that stay keep their numbers."""
    sizes = clusters.sizes[: clusters.count]
    count = min(int((sizes >= SMALL_SHARE * sizes.max(initial=0)).sum()), MOST_CLUSTERS)
    if count >= clusters.count - 1:
        return clusters
    rest = f"other: {clusters.count - count:,} smaller {kinds[1]}"
    return clusters.keeping(np.arange(count), rest + f", {clusters.names[-1]}" * clusters.has_rest)


def _main_classes(classes: Groups) -> Groups:
    largest = np.argsort(-classes.sizes[: classes.count], kind="stable")[: len(PALETTE)]
    return classes.keeping(np.sort(largest), "other")


def _draw_map(ax: Axes, som: BaseMap, clusters: Groups, classes: Groups | None) -> str:
    """Returns what the reader needs to know."""
    grid, nouns = som.grid_, nouns_of(som)[1]
    note = f"Similar {nouns} lie near each other."
    if classes is None:
        regions.fill_regions(ax, grid, clusters)
    else:
        regions.outline_regions(ax, grid, clusters)
        used, owners, sizes = np.unique(som.labels_, return_inverse=True, return_counts=True)
        # A few crowded units must not dwarf the others.
        radii = 0.37 * np.sqrt(sizes / np.quantile(sizes, 0.9)).clip(0.2, 1)
        networks.draw_discs(ax, grid.positions[used], radii, owners, classes)
        note += f" Lines part the clusters, and a disc shows the classes of one unit's {nouns}."
    regions.name_regions(ax, grid, clusters, are_coloured=classes is None)
    return note
