"""The cells of a map on matplotlib axes."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import Normalize
from matplotlib.ticker import MaxNLocator

from pysom.common.types import Array
from pysom.maps.grid import Grid

EMPTY, INK = "#f3f3f3", "#222222"
U_MATRIX_COLOURS = "YlOrBr"  # light enough at its darkest for cluster borders to show


def new_axes(ax: Axes | None, size: tuple[float, float] = (7.5, 6)) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        return pyplot.subplots(figsize=size, layout="constrained")[1]
    return ax


def corners(grid: Grid) -> Array:
    """Of a cell centred on the origin."""
    if grid.topology == "hexagonal":
        angles = np.radians(30 + 60 * np.arange(6))
        return np.asarray(np.column_stack([np.cos(angles), np.sin(angles)]) / 3**0.5)
    return np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])


def frame(ax: Axes, grid: Grid, left: float = 0, right: float = 0) -> None:
    """Show the whole map, with row 0 at the top as in a matrix, and room on either side."""
    width, height = grid.positions.max(axis=0)
    ax.set(xlim=(-0.65 - left, width + 0.65 + right), ylim=(height + 0.65, -0.65), aspect="equal")
    ax.set_axis_off()


def draw_cells(ax: Axes, grid: Grid, shift: float = 0, **style: Any) -> PolyCollection:
    outlines = grid.positions[:, None] + corners(grid) + [shift, 0]
    style = {"edgecolors": "white", "linewidths": min(0.8, 12 / max(grid.shape)), **style}
    cells = PolyCollection(outlines, **style)
    ax.add_collection(cells, autolim=False)
    frame(ax, grid)
    return cells


def draw_values(
    ax: Axes,
    grid: Grid,
    values: Array,
    colours: str,
    norm: Normalize | None = None,
    shift: float = 0,
) -> PolyCollection:
    """Cells coloured by value; a NaN is an empty cell."""
    scale = colormaps[colours].with_extremes(bad=EMPTY)
    return draw_cells(ax, grid, shift, array=np.ma.masked_invalid(values), cmap=scale, norm=norm)


def add_scale(ax: Axes, cells: Any, label: str, whole_numbers: bool = False) -> None:
    values = cells.get_array()
    extend = "min" if values.min() < cells.norm.vmin else "neither"
    if values.max() > cells.norm.vmax:
        extend = "both" if extend == "min" else "max"
    # An inset, so that the scale is as tall as the map, whatever the map's shape.
    bar = ax.figure.colorbar(cells, cax=ax.inset_axes((1.02, 0.02, 0.035, 0.96)), extend=extend)
    bar.set_label(label)
    bar.outline.set_visible(False)
    if whole_numbers:
        bar.locator = MaxNLocator(integer=True, min_n_ticks=1)


def drawn_pairs(grid: Grid, distance: float = 1.0) -> Array:
    """The units that are this close in a picture, where the edges of a torus do not meet."""
    return replace(grid, toroidal=False).pairs(distance)


def draw_borders(
    ax: Axes, grid: Grid, groups: Array, colour: str = INK, width: float = 1.4
) -> None:
    pairs = drawn_pairs(grid)
    first, second = grid.positions[pairs[groups[pairs[:, 0]] != groups[pairs[:, 1]]].T]
    half_side = 0.5 / 3**0.5 if grid.topology == "hexagonal" else 0.5
    along, middle = (second - first)[:, ::-1] * [half_side, -half_side], (first + second) / 2
    segments = np.stack([middle - along, middle + along], axis=1)
    borders = LineCollection(list(segments), colors=colour, linewidths=width, capstyle="round")
    ax.add_collection(borders, autolim=False)
    frame(ax, grid)
