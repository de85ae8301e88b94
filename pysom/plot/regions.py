"""Clusters or classes as coloured, named regions of the map."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from scipy.sparse.csgraph import connected_components

from pysom.common.types import Array
from pysom.maps.grid import Grid
from pysom.plot import cells, labels
from pysom.plot.groups import Groups

MOST_LABELS = 250
FEWEST_MARKED = 3  # units of a further patch; in a smaller one the mark would hide the discs
EMPTY_STRENGTH = 0.3  # of its region's colour, for a unit without items
CORE_RADIUS = 0.2  # a name may run this close to the middle of another region's unit
PLAIN, SHADED = "#f7f8f9", "#dfe2e5"
NUMBER_STYLE = {
    "color": "white",
    "weight": "bold",
    "path_effects": [],
    "bbox": {"boxstyle": "round,pad=0.2", "facecolor": cells.INK, "linewidth": 0},
}
NAME_BOX = {"boxstyle": "round,pad=0.12", "facecolor": "white", "alpha": 0.9, "linewidth": 0}


def fill_regions(ax: Axes, grid: Grid, groups: Groups, strength: float = 1) -> None:
    """An empty unit is pale if it belongs to a cluster, and else grey."""
    of_units = groups.regions
    strengths = np.where(groups.of_units < 0, EMPTY_STRENGTH * strength, strength)
    colours = to_rgba_array([*groups.colours, cells.EMPTY])[of_units]
    strengths[of_units < 0] = 1
    colours = 1 - strengths[:, None] * (1 - colours)
    cells.draw_cells(ax, grid, facecolors=colours, linewidths=min(0.4, 6 / max(grid.shape)))
    cells.draw_borders(ax, grid, of_units, "white", min(3, 55 / max(grid.shape)) * strength**0.5)


def outline_regions(ax: Axes, grid: Grid, groups: Groups) -> None:
    """Without colour, which is left to the classes. The rest is shaded."""
    colours = np.where(groups.regions < groups.count, PLAIN, SHADED)
    cells.draw_cells(ax, grid, facecolors=colours, edgecolors=colours)
    cells.draw_borders(ax, grid, groups.regions, width=min(1.8, 50 / max(grid.shape)))


def number_regions(grid: Grid, groups: Groups) -> list[labels.Label]:
    """Each group's mark, at a corner in its largest patch, where it covers no unit's disc."""
    found: dict[int, labels.Label] = {}
    corner, marks = cells.corners(grid)[0] * 0.8, groups.marks
    for unit, _ in patch_centres(grid, groups.of_units):
        if (group := int(groups.of_units[unit])) not in found and marks[group]:
            place = grid.positions[unit] + corner
            found[group] = labels.Label([], place, marks[group], style=NUMBER_STYLE)
    return [*found.values()]


def name_regions(ax: Axes, grid: Grid, groups: Groups, are_coloured: bool = True) -> None:
    """A group's largest patch bears its name where there is room.

    Its other patches bear its mark, unless its colour tells them.
    """
    named: set[int] = set()
    used = np.flatnonzero(groups.of_units >= 0)
    first, others, marks = [], [], groups.marks
    for unit, n_units in patch_centres(grid, groups.of_units)[:MOST_LABELS]:
        group, place = int(groups.of_units[unit]), grid.positions[unit]
        if group not in named:
            name, is_own = groups.names[group], groups.of_units[used] == group
            if groups.are_clusters and not groups.is_numbered(group):
                name = f"{group}. {name}" if marks[group] else name.partition(":")[0]
            texts = labels.wrappings(name)
            if marks[group] and is_own.sum() == 1:  # more lines would hide its colour
                texts = [text for text in texts if text.count("\n") < 2]
            first.append(labels.Label(texts, place, marks[group] or None, own_discs=is_own))
        elif marks[group] and (
            groups.colours.count(groups.colours[group]) > 1
            if are_coloured
            else n_units >= FEWEST_MARKED
        ):
            others.append(labels.Label([], place, marks[group]))
        named.add(group)
    size = 9 if len(named) <= 12 else 7.5 if len(named) <= 30 else 6.5
    cores = np.column_stack([grid.positions[used], np.full(len(used), CORE_RADIUS)])
    labels.place_labels(ax, first + others, size, labels.ON_TOP, cores, bbox=NAME_BOX)


def patch_centres(grid: Grid, of_units: Array) -> list[tuple[int, int]]:
    """A central unit and the size of each connected patch of one group, the largest patch first."""
    pairs = cells.drawn_pairs(grid, 1.5)
    pairs = pairs[of_units[pairs[:, 0]] == of_units[pairs[:, 1]]]
    patches = connected_components(grid.symmetric(pairs, np.ones(len(pairs))))[1]
    sizes = np.bincount(patches)
    means = np.column_stack([np.bincount(patches, axis) / sizes for axis in grid.positions.T])
    gaps = np.linalg.norm(grid.positions - means[patches], axis=1)
    centres = np.lexsort((gaps, patches))[np.cumsum(sizes) - sizes]
    order = np.argsort(-sizes, kind="stable")
    return [(int(centres[at]), int(sizes[at])) for at in order if of_units[centres[at]] >= 0]
