"""Pictures of a graph on its map."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle

from pysom.common.errors import plural
from pysom.common.options import one_of
from pysom.graphs.graph import as_graph
from pysom.graphs.graph_som import GraphSOM
from pysom.plot import cells, labels, networks, regions
from pysom.plot.groups import Groups, class_groups, cluster_groups
from pysom.plot.holdings import has_edges, map_of
from pysom.plot.legends import Legend

MAP_INCHES, LEGEND_ENTRIES = 8.5, 33
MOST_LINES, MOST_VERTEX_LINES = 250, 20_000
MOST_NAMED, MOST_NAMED_IF_CROWDED = 120, 60
# More units than this are only dots. But a few communities alone would say too little.
MANY_UNITS, FEW_COMMUNITIES = 200, 5
MOST_COMMUNITIES, NAMED_COMMUNITIES, TIES_EACH, MOST_TIES = 300, 50, 2, 110
DISC_SHARE = 0.11  # of the map's area, which leaves room for names and ties
BACKGROUND = 0.13  # the strength of the regions' colours behind the discs


def _begin(
    model: Any, y: Any, n_clusters: int | None, ax: Axes | None
) -> tuple[Any, Groups, Groups | None, Axes]:
    """The map, its communities, its classes, and axes with the legend of the colours."""
    som = map_of(model)
    if not has_edges(som):
        raise TypeError(f"Expected a fitted GraphSOM; got a {type(model).__name__}.")
    clusters = replace(cluster_groups(som, n_clusters, named=NAMED_COMMUNITIES), title="community")
    classes = None if y is None else class_groups(y, som.labels_, som.grid_)
    legend = Legend.of(classes or clusters, LEGEND_ENTRIES, has_marks=classes is None)
    ax = cells.new_axes(ax, (MAP_INCHES + legend.inches_beside, MAP_INCHES))
    legend.draw(ax)
    return som, clusters, classes, ax


def _draw_background(ax: Axes, som: GraphSOM, clusters: Groups, classes: Groups | None) -> None:
    if classes is None:
        regions.fill_regions(ax, som.grid_, clusters, BACKGROUND)
    else:
        regions.outline_regions(ax, som.grid_, clusters)


def graph(
    model: Any,
    y: Any = None,
    *,
    n_clusters: int | None = None,
    n_names: int = 2,
    discs: str = "auto",
    ax: Axes | None = None,
) -> Axes:
    """The graph in summary: discs that stand for many vertices, and the ties between them.

    A disc's area is in proportion to its vertices, and a line's width to the summed weight between
    two discs (between communities, to its square root). Colours show the communities or, given
    ``y``, the classes, and lines then part the communities.

    With ``discs="units"`` each unit has a disc, as Villa and Rossi draw it, which bears the names
    of up to ``n_names`` best-connected members where there is room. With ``"communities"`` each
    community has one, at its place on the map. "auto" takes communities if the graph has over five
    and fills over 200 units.
    """
    one_of("auto", "units", "communities").check("discs", discs)
    som, clusters, classes, ax = _begin(model, y, n_clusters, ax)
    note = draw_graph(ax, som, n_clusters, clusters, clusters, classes, n_names, discs)
    counts = plural(len(som.labels_), "vertex", "vertices")
    counts += f" in {plural(clusters.count, 'community', 'communities')}"
    ax.set_title(f"{counts}\n{note}", fontsize=9)
    return ax


def draw_graph(
    ax: Axes,
    som: Any,
    n_clusters: int | None,
    clusters: Groups,
    listed: Groups,
    classes: Groups | None,
    n_names: int = 2,
    discs: str = "auto",
) -> str:
    """Of the ``clusters``, those that are ``listed`` have colours. Returns the caption."""
    is_large = len(np.unique(som.labels_)) > MANY_UNITS and clusters.count > FEW_COMMUNITIES
    if clusters.count and (discs == "communities" or (discs == "auto" and is_large)):
        cells.frame(ax, som.grid_)
        return _draw_communities(ax, som, n_clusters, clusters, listed, classes, n_names > 0)
    _draw_background(ax, som, listed, classes)
    return _draw_units(ax, som, listed, classes, n_names)


def _left_out(drawn: int, total: int, noun: str) -> str:
    return f"; {drawn:,} of {total:,} {noun} are drawn" if drawn < total else ""


def _draw_units(
    ax: Axes, som: GraphSOM, clusters: Groups, classes: Groups | None, n_names: int
) -> str:
    grid = som.grid_
    used, owners, sizes = np.unique(som.labels_, return_inverse=True, return_counts=True)
    places, widest = grid.positions[used], min(9, 70 / max(grid.shape))
    drawn = networks.draw_lines(ax, som.unit_edges_, grid.positions, MOST_LINES, widest, True)
    # A unit full of small components must not dwarf the others.
    largest = np.bincount(som.labels_[som.is_mapped_], minlength=1).max() or sizes.max()
    radii = np.sqrt(sizes / largest).clip(0.15, 1) * 0.36
    networks.draw_discs(ax, places, radii, owners, classes or clusters)
    members, starts = np.lexsort((-som.degrees_, owners)), np.cumsum(sizes) - sizes
    is_crowded = max(grid.shape) > 12
    names = regions.number_regions(grid, clusters)[:LEGEND_ENTRIES]
    best_connected = np.argsort(-som.degrees_[members[starts]], kind="stable")
    for disc in best_connected[: MOST_NAMED_IF_CROWDED if is_crowded else MOST_NAMED]:
        best = members[starts[disc] :][: min(sizes[disc], n_names, 1 if is_crowded else n_names)]
        lines = [labels.printable(som.names_[vertex]) for vertex in best]
        texts = ["\n".join(lines[:count]) for count in range(len(lines), 1, -1)]
        texts += labels.wrappings(lines[0]) if lines else []
        # A long name runs under several discs, so a ring shows whose it is.
        ring = Circle(places[disc], radii[disc], fill=False, edgecolor=cells.INK, zorder=4)
        names.append(labels.Label(texts, places[disc], None, radii[disc], ax.add_artist(ring)))
    obstacles = np.column_stack([places, radii])
    cells.frame(ax, grid, left=0.03 * grid.shape[1], right=0.03 * grid.shape[1])
    labels.place_labels(ax, names, 7.5, labels.BELOW if is_crowded else labels.AROUND, obstacles)
    note = "A disc is one unit's vertices, and a line the edges between two units"
    return f"{note}{_left_out(*drawn, 'lines')}."


def _draw_communities(
    ax: Axes,
    som: GraphSOM,
    n_clusters: int | None,
    clusters: Groups,
    listed: Groups,
    classes: Groups | None,
    is_named: bool,
) -> str:
    total = clusters.count
    shown = np.argsort(-clusters.sizes[:total], kind="stable")[:MOST_COMMUNITIES]
    sizes, discs = clusters.sizes[shown], np.full(len(clusters.names), -1)
    discs[shown] = np.arange(len(shown))
    owners = discs[clusters.of_items]
    positions = som.grid_.positions[som.labels_]
    middles = [np.bincount(owners + 1, axis)[1:] / sizes for axis in positions.T]
    corner = som.grid_.positions.max(axis=0) + 0.5
    radii = np.sqrt(sizes / sizes.sum() * DISC_SHARE * np.prod(corner + 0.5) / np.pi)
    radii = radii.clip(min=corner.max() / 300)
    gap = corner.max() / 150
    places = networks.pushed_apart(np.column_stack(middles), radii + gap, np.full(2, -0.5), corner)
    ties = som.cluster_edges(n_clusters)[shown][:, shown]
    most = min(TIES_EACH * len(shown), MOST_TIES)
    drawn = networks.draw_lines(ax, ties.sqrt(), places, most, 5, keeps_own=True)
    networks.draw_discs(ax, places, radii, owners, classes or listed)
    names, n_listed = [], min(listed.count, LEGEND_ENTRIES - clusters.has_rest)
    for disc, cluster in enumerate(shown[: NAMED_COMMUNITIES if is_named else 0]):
        # The legend explains a number only if it lists the community.
        mark = str(cluster) if disc < n_listed else None
        texts = labels.wrappings(f"{mark}. " * bool(mark) + clusters.names[cluster])
        names.append(labels.Label(texts, places[disc], mark, radii[disc]))
    labels.place_labels(ax, names, 7.5, labels.AROUND, np.column_stack([places, radii]))
    note = "A disc is a community, and a line the edges between two"
    if len(shown) < total:
        return f"{note}; the {len(shown)} largest are drawn, with their strongest ties."
    return f"{note}{_left_out(*drawn, 'lines')}."


def vertices(
    model: Any,
    G: Any = None,
    y: Any = None,
    *,
    n_clusters: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Every vertex at its position and, given the graph G, its edges. Best for small graphs."""
    som, clusters, classes, ax = _begin(model, y, n_clusters, ax)
    _draw_background(ax, som, clusters, classes)
    groups, places, degrees, note = classes or clusters, som.positions_, som.degrees_, ""
    if G is not None:
        adjacency = as_graph(G).adjacency
        if adjacency.shape[0] != len(places):
            raise ValueError(
                f"G has {adjacency.shape[0]:,} vertices, but the map was fitted on {len(places):,}."
            )
        is_weighted = (adjacency.data != adjacency.data[:1]).any()
        widest = 3 if is_weighted else min(0.6, 12 / max(adjacency.nnz, 1) ** 0.5)
        drawn = networks.draw_lines(ax, adjacency, places, MOST_VERTEX_LINES, widest)
        note = _left_out(*drawn, "edges")
    areas = (0.25 + 2 * degrees / (degrees.max() or 1)) * np.clip(5000 / len(places), 1, 70)
    shown = slice(None, None, 1 + len(places) // 100_000)
    colours = np.array(groups.colours)[groups.of_items[shown]]
    is_large = len(places) > 2000
    style: dict[str, Any] = {"edgecolors": "white", "linewidths": 0 if is_large else 0.4}
    xs, ys = places[shown].T
    ax.scatter(xs, ys, areas[shown], colours, zorder=3, rasterized=is_large, **style)
    note += f"; 1 vertex in {shown.step}" if shown.step > 1 else ""
    best = np.argsort(-degrees, kind="stable")[: MOST_NAMED if len(places) <= MOST_NAMED else 30]
    radii = np.sqrt(areas) / 2 * max(som.grid_.shape) / (72 * MAP_INCHES)
    names = [labels.Label(labels.wrappings(som.names_[v]), places[v], None, radii[v]) for v in best]
    labels.place_labels(ax, names, 7, labels.AROUND)
    labels.set_title(ax, plural(len(places), "vertex", "vertices") + note)
    cells.frame(ax, som.grid_)
    return ax
