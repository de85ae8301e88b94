"""Pictures of any fitted map."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.ticker import MaxNLocator

from pysom.common.types import Array
from pysom.maps.base import BaseMap
from pysom.plot import cells, labels, regions
from pysom.plot.colours import PALETTE
from pysom.plot.groups import Groups, class_groups, cluster_groups
from pysom.plot.holdings import has_columns, map_of, wild_units
from pysom.plot.legends import Legend
from pysom.plot.planes import find_column

MAP_INCHES = 6.8


def _values(
    ax: Axes | None,
    som: BaseMap,
    values: Array,
    colours: str,
    title: str,
    scale: str,
    norm: Normalize | None = None,
) -> Axes:
    ax = cells.new_axes(ax)
    is_count = norm is not None and not isinstance(norm, LogNorm)
    if norm is None:
        usual = values[~wild_units(som)]
        norm = Normalize(usual.min(), usual.max())
    cells.add_scale(ax, cells.draw_values(ax, som.grid_, values, colours, norm), scale, is_count)
    labels.set_title(ax, title)
    return ax


def u_matrix(model: Any, *, ax: Axes | None = None) -> Axes:
    """Each unit's mean distance to its neighbours. Dark ridges part the clusters."""
    som = map_of(model)
    distances, scale = som.u_matrix().ravel(), "distance to neighbouring units"
    return _values(ax, som, distances, cells.U_MATRIX_COLOURS, "U-matrix", scale)


def hits(model: Any, X: Any = None, *, ax: Axes | None = None) -> Axes:
    """How many of the training items, or of X, each unit holds. Empty units are pale grey."""
    som = map_of(model)
    counts = som.hits_ if X is None else np.bincount(_units(som, X), minlength=len(som.hits_))
    least, most = counts[counts > 0].min(initial=np.max(counts) or 1), max(counts.max(), 1)
    norm = LogNorm(least, most) if most > 100 * least else Normalize(0, most)
    values = np.where(counts > 0, counts, np.nan)
    return _values(ax, som, values, "viridis_r", "Hits", "items", norm)


def component_plane(model: Any, feature: int | str = 0, *, ax: Axes | None = None) -> Axes:
    """One feature of the prototypes, by its position or its column's name."""
    som: Any = map_of(model)
    if not hasattr(som, "codebook_"):
        raise TypeError(f"A {type(som).__name__} has no vectors, so it has no component planes.")
    width = som.codebook_.shape[1]
    names = som.column_names() if has_columns(som) else [f"feature {i}" for i in range(width)]
    column = find_column(feature, names)
    title = labels.printable(names[column])
    return _values(ax, som, som.codebook_[:, column], "viridis", title, "prototype's value")


def classes(
    model: Any, y: Any, X: Any = None, *, n_clusters: int | None = None, ax: Axes | None = None
) -> Axes:
    """Each unit in the colour of its commonest class; ``y`` is for the training items, or for X.

    With ``n_clusters``, lines part that many clusters.
    """
    som = map_of(model)
    ax = _with_legend(ax, som, class_groups(y, _units(som, X), som.grid_))
    return ax if n_clusters is None else cluster_borders(som, n_clusters, ax=ax)


def clusters(model: Any, n_clusters: int | None = None, *, ax: Axes | None = None) -> Axes:
    """The clusters as named regions. Units without items are pale."""
    som = map_of(model)
    return _with_legend(ax, som, cluster_groups(som, n_clusters))


def cluster_borders(
    model: Any, n_clusters: int | None = None, *, ax: Axes | None = None, color: str = cells.INK
) -> Axes:
    """Lines between the clusters, over whatever picture of the map ``ax`` holds."""
    som, ax = map_of(model), cells.new_axes(ax)
    if not ax.collections:
        cells.draw_cells(ax, som.grid_, facecolors=cells.EMPTY)
    cells.draw_borders(ax, som.grid_, som.unit_clusters(n_clusters), color)
    return ax


def history(model: Any, *, ax: Axes | None = None) -> Axes:
    """Both errors after each epoch."""
    record, ax = map_of(model).history_, cells.new_axes(ax, (7, 4))
    epochs = np.arange(1, len(record["radius"]) + 1)
    lines = []
    curves = (ax, "quantization", PALETTE[0], "o"), (ax.twinx(), "topographic", PALETTE[5], "s")
    for axes, name, colour, marker in curves:
        style = {"color": colour, "marker": marker, "markersize": 3.5, "label": f"{name} error"}
        lines += axes.plot(epochs, record[f"{name}_error"], **style)  # type: ignore[arg-type]
        axes.set_ylabel(f"{name} error", color=colour)
        axes.spines["top"].set_visible(False)
    ax.set_xlabel("epoch")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.legend(handles=lines, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    return ax


def _units(som: Any, X: Any) -> Array:
    units: Array = som.labels_ if X is None or not hasattr(som, "predict") else som.predict(X)
    return units


def _with_legend(ax: Axes | None, som: BaseMap, groups: Groups) -> Axes:
    legend = Legend.of(groups)
    ax = cells.new_axes(ax, (MAP_INCHES + legend.inches_beside, MAP_INCHES))
    regions.fill_regions(ax, som.grid_, groups)
    regions.name_regions(ax, som.grid_, groups)
    labels.set_title(ax, "Clusters" if groups.are_clusters else "Commonest class")
    legend.draw(ax)
    return ax
