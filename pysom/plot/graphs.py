"""Pictures of a graph on its map."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection
from scipy import sparse

from pysom.common.types import Array
from pysom.graphs.graph import as_graph
from pysom.graphs.graph_som import GraphSOM
from pysom.plot import cells, labels
from pysom.plot.groups import Groups, class_groups, cluster_groups, map_of
from pysom.plot.maps import group_legend

MAX_LINES, MAX_VERTEX_LINES, MAX_NAMED = 400, 20_000, 120


def _begin(
    model: Any, y: Any, n_clusters: int | None, ax: Axes | None
) -> tuple[GraphSOM, Groups, Axes]:
    som = map_of(model)
    if not isinstance(som, GraphSOM):
        raise TypeError(f"Expected a fitted GraphSOM; got a {type(model).__name__}.")
    groups = (
        cluster_groups(som, som.labels_, n_clusters)
        if y is None
        else class_groups(y, som.labels_, som.grid_)
    )
    ax = cells.new_axes(ax, (9.5, 7.5))
    cells.draw_cells(ax, som.grid_, facecolors="#f7f7f7")
    group_legend(
        ax,
        groups,
        [""] * len(groups.names),
        f"{'cluster' if y is None else 'class'} (vertices)",
        26,
    )
    return som, groups, ax


def _arcs(starts: Array, ends: Array) -> Array:
    """Long lines bend: a straight one would seem to touch every unit in its row."""
    steps, chords = np.linspace(0, 1, 13)[:, None, None], ends - starts
    lengths = np.linalg.norm(chords, axis=1, keepdims=True)
    bulges = chords[:, ::-1] * [-1, 1] * np.where(lengths > 1.5, 1.8 / lengths.clip(min=3), 0)
    return np.asarray(np.swapaxes(starts + steps * chords + steps * (1 - steps) * bulges, 0, 1))


def _draw_lines(ax: Axes, matrix: Any, places: Array, most: int, widest: float) -> str:
    """The heaviest edges, as thick as their weights. Returns a note if some are left out."""
    edges = sparse.triu(matrix, 1).tocoo()
    order = np.argsort(edges.data, kind="stable")[-most:]
    if len(order):
        shares = edges.data[order] / edges.data[order[-1]]
        colours = np.column_stack([np.full((len(order), 3), 0.35), 0.22 + 0.45 * shares])
        segments = _arcs(places[edges.row[order]], places[edges.col[order]])
        widths = np.maximum(widest * shares, 0.3)
        lines = LineCollection(list(segments), linewidths=widths, colors=colours, capstyle="round")
        lines.set(clip_on=False, in_layout=False)
        ax.add_collection(lines, autolim=False)
    return f"; the {most:,} heaviest of {edges.nnz:,} links" if edges.nnz > most else ""


def graph(
    model: Any,
    y: Any = None,
    *,
    n_clusters: int | None = None,
    n_names: int = 2,
    ax: Axes | None = None,
) -> Axes:
    """The graph of units, as Villa and Rossi draw it.

    A disc's area is in proportion to its unit's vertices, and a line's width to the summed weight
    between two units. Discs bear the names of up to ``n_names`` best-connected members where
    there is room, and the colour of their cluster or, given ``y``, of their commonest class.
    """
    som, groups, ax = _begin(model, y, n_clusters, ax)
    grid, sizes = som.grid_, np.bincount(som.labels_, minlength=len(som.hits_))
    note = _draw_lines(ax, som.unit_edges_, grid.positions, MAX_LINES, min(9, 90 / max(grid.shape)))
    used = np.flatnonzero(sizes)
    # A unit full of small components must not dwarf the others.
    largest = np.bincount(som.labels_[som.is_mapped_], minlength=1).max() or sizes.max()
    diameters = np.sqrt(sizes[used] / largest).clip(0.12, 1) * 0.92
    discs = EllipseCollection(
        diameters,
        diameters,
        0,
        units="xy",
        offsets=grid.positions[used],
        offset_transform=ax.transData,
        facecolors=np.array(groups.colours)[groups.of_units[used]],
        edgecolors="white",
        linewidths=0.7,
        zorder=3,
    )
    ax.add_collection(discs, autolim=False)
    members = np.lexsort((-som.degrees_, som.labels_))
    starts, is_crowded = np.cumsum(sizes) - sizes, max(grid.shape) > 12
    texts = []
    for unit in used[np.argsort(-np.bincount(som.labels_, som.degrees_)[used], kind="stable")]:
        best = members[starts[unit] :][: min(sizes[unit], n_names, 1 if is_crowded else n_names)]
        name = "\n".join(labels.printable(som.names_[vertex], 18) for vertex in best)
        texts.append((name, grid.positions[unit]))
    labels.add_labels(ax, texts[: 40 if is_crowded else MAX_NAMED] if n_names else [], 7.5)
    labels.set_title(ax, f"{len(som.labels_):,} vertices on {len(used):,} units{note}")
    return ax


def vertices(
    model: Any,
    G: Any = None,
    y: Any = None,
    *,
    n_clusters: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Every vertex at its position and, given the graph G, its edges. Best for small graphs."""
    som, groups, ax = _begin(model, y, n_clusters, ax)
    places, degrees, note = som.positions_, som.degrees_, ""
    if G is not None:
        adjacency = as_graph(G).adjacency
        if adjacency.shape[0] != len(places):
            raise ValueError(
                f"G has {adjacency.shape[0]:,} vertices, but the map was fitted on {len(places):,}."
            )
        widest = (
            3
            if (adjacency.data != adjacency.data[:1]).any()
            else min(0.6, 12 / adjacency.nnz**0.5 if adjacency.nnz else 1)
        )
        note = _draw_lines(ax, adjacency, places, MAX_VERTEX_LINES, widest)
    areas = (0.25 + 2 * degrees / (degrees.max() or 1)) * np.clip(5000 / len(places), 1, 70)
    shown = slice(None, None, 1 + len(places) // 100_000)
    colours = np.array(groups.colours)[groups.of_items[shown]]
    is_large = len(places) > 2000
    ax.scatter(
        places[shown, 0],
        places[shown, 1],
        s=areas[shown],
        c=colours,
        edgecolors="white",
        linewidths=0 if is_large else 0.4,
        zorder=3,
        rasterized=is_large,
    )
    note += f"; 1 vertex in {shown.step}" if shown.step > 1 else ""
    best = np.argsort(-degrees, kind="stable")[: MAX_NAMED if len(places) <= MAX_NAMED else 30]
    labels.add_labels(
        ax, [(labels.printable(som.names_[v], 18), places[v]) for v in best], 7, above=True
    )
    labels.set_title(ax, f"{len(places):,} vertices{note}")
    cells.frame(ax, som.grid_)
    return ax
