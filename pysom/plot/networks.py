"""Discs, and the lines between them."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from scipy import sparse

from pysom.common.types import Array, Sparse
from pysom.plot.groups import Groups

RIM_POINTS = 41
PUSHES = 80  # rounds in which discs that overlap move apart


def draw_lines(
    ax: Axes, matrix: Sparse, places: Array, most: int, widest: float, keeps_own: bool = False
) -> tuple[int, int]:
    """The heaviest edges, as thick as their weights. Returns how many it drew, and of how many.

    With ``keeps_own``, each place's heaviest edge is drawn too, so that none seems cut off.
    """
    edges = sparse.triu(matrix, 1).tocoo()
    order = np.argsort(-edges.data, kind="stable")
    is_drawn = np.arange(len(order)) < most
    if keeps_own:
        ends = np.column_stack([edges.row[order], edges.col[order]]).ravel()
        is_drawn[np.unique(ends, return_index=True)[1] // 2] = True
    order = order[is_drawn][::-1]
    if len(order):
        shares = edges.data[order] / edges.data[order[-1]]
        colours = np.column_stack([np.full((len(order), 3), 0.3), 0.22 + 0.3 * shares])
        segments = _arcs(places[edges.row[order]], places[edges.col[order]])
        widths = np.maximum(widest * shares, 0.35)
        lines = LineCollection(list(segments), linewidths=widths, colors=colours, capstyle="round")
        lines.set(clip_on=False, in_layout=False)
        ax.add_collection(lines, autolim=False)
    return len(order), edges.nnz


def _arcs(starts: Array, ends: Array) -> Array:
    """Long lines bend: a straight one would seem to touch every unit in its row."""
    steps, chords = np.linspace(0, 1, 13)[:, None, None], ends - starts
    lengths = np.linalg.norm(chords, axis=1, keepdims=True)
    bulges = chords[:, ::-1] * [-1, 1] * np.where(lengths > 1.5, 1.8 / lengths.clip(min=3), 0)
    return np.asarray(np.swapaxes(starts + steps * chords + steps * (1 - steps) * bulges, 0, 1))


def draw_discs(ax: Axes, places: Array, radii: Array, owners: Array, groups: Groups) -> None:
    """Each disc is a pie of its items' groups. ``owners`` gives each item's disc, or -1."""
    is_shown = owners >= 0
    cells = (owners[is_shown], groups.of_items[is_shown])
    counts = sparse.csr_matrix((np.ones(len(cells[0])), cells), (len(places), len(groups.names)))
    discs = np.repeat(np.arange(len(places)), np.diff(counts.indptr))
    shares = counts.data / np.bincount(discs, counts.data)[discs]
    starts = shares.cumsum() - shares - discs  # every disc has items, so its shares add up to 1
    angles = 2 * np.pi * (starts[:, None] + shares[:, None] * np.linspace(0, 1, RIM_POINTS))
    rims = np.stack([np.sin(angles), -np.cos(angles)], axis=2) * radii[discs, None, None]
    outlines = np.pad(rims, ((0, 0), (1, 0), (0, 0))) + places[discs, None]
    colours = np.array(groups.colours)[counts.indices]
    slices = PolyCollection(outlines, facecolors=colours, linewidths=0, zorder=3)
    ax.add_collection(slices, autolim=False)


def pushed_apart(places: Array, radii: Array, low: Array, high: Array) -> Array:
    """Discs near these places that overlap little, inside a box. Small ones give way to large."""
    turns = np.arange(len(places))
    places = places + 1e-3 * np.column_stack([np.cos(turns), np.sin(turns)])  # parts equal places
    areas = radii**2
    yielding = areas / (areas[:, None] + areas)
    for _ in range(PUSHES):
        away = places[:, None] - places
        gaps = np.linalg.norm(away, axis=2).clip(min=1e-9)
        overlaps = (radii[:, None] + radii - gaps).clip(min=0)
        places = places + (away * (overlaps * yielding / gaps)[..., None]).sum(axis=1)
        places = places.clip(low + radii[:, None], high - radii[:, None])
    return np.asarray(places)
