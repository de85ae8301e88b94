"""Pictures of any fitted map."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from scipy.sparse.csgraph import connected_components

from pysom.common.types import Array
from pysom.maps.grid import Grid
from pysom.plot import cells, labels
from pysom.plot.groups import PALETTE, Groups, class_groups, cluster_groups, map_of

MAX_LEGEND, MAX_LABELS = 80, 250


def _values(
    ax: Axes | None,
    grid: Grid,
    values: Array,
    colours: str,
    title: str,
    scale: str,
    norm: Normalize | None = None,
) -> Axes:
    ax = cells.new_axes(ax)
    is_count = norm is not None and not isinstance(norm, LogNorm)
    cells.add_scale(ax, cells.draw_values(ax, grid, values, colours, norm), scale, is_count)
    labels.set_title(ax, title)
    return ax


def u_matrix(model: Any, *, ax: Axes | None = None) -> Axes:
    """Each unit's mean distance to its neighbours. Dark ridges part the clusters."""
    som = map_of(model)
    return _values(
        ax,
        som.grid_,
        som.u_matrix().ravel(),
        cells.U_MATRIX_COLOURS,
        "U-matrix",
        "distance to neighbouring units",
    )


def hits(model: Any, X: Any = None, *, ax: Axes | None = None) -> Axes:
    """How many of the training items, or of X, each unit holds. Empty units are pale grey."""
    som = map_of(model)
    counts = som.hits_ if X is None else np.bincount(_units(som, X), minlength=len(som.hits_))
    least, most = counts[counts > 0].min(initial=np.max(counts) or 1), max(counts.max(), 1)
    norm = LogNorm(least, most) if most > 100 * least else Normalize(0, most)
    return _values(
        ax, som.grid_, np.where(counts > 0, counts, np.nan), "viridis_r", "Hits", "items", norm
    )


def component_plane(model: Any, feature: int | str = 0, *, ax: Axes | None = None) -> Axes:
    """One feature of the prototypes, by its position or its column's name."""
    som = map_of(model)
    if not hasattr(som, "codebook_"):
        raise TypeError(f"A {type(som).__name__} has no vectors, so it has no component planes.")
    width = som.codebook_.shape[1]
    names = list(getattr(som, "feature_names_in_", (f"feature {i}" for i in range(width))))
    if feature not in (names if isinstance(feature, str) else range(-width, width)):
        raise ValueError(
            f"feature must be a column's name, or from 0 to {width - 1}; got {feature!r}."
        )
    column = names.index(feature) if isinstance(feature, str) else feature
    title = labels.printable(names[column], 60)
    return _values(ax, som.grid_, som.codebook_[:, column], "viridis", title, "prototype's value")


def classes(model: Any, y: Any, X: Any = None, *, ax: Axes | None = None) -> Axes:
    """Each unit in the colour of its commonest class; ``y`` is for the training items, or for X."""
    som = map_of(model)
    groups = class_groups(y, _units(som, X), som.grid_)
    return _regions(cells.new_axes(ax), som.grid_, groups, "Commonest class", numbered=False)


def clusters(model: Any, n_clusters: int | None = None, *, ax: Axes | None = None) -> Axes:
    """Each unit in the colour of its cluster."""
    som = map_of(model)
    groups = cluster_groups(som, som.labels_, n_clusters)
    return _regions(cells.new_axes(ax), som.grid_, groups, "Clusters", numbered=True)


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
    for axes, name, colour, marker in zip(
        (ax, ax.twinx()),
        ("quantization", "topographic"),
        (PALETTE[0], PALETTE[5]),
        "os",
        strict=True,
    ):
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


def group_legend(
    ax: Axes, groups: Groups, tags: list[str], title: str, most: int = MAX_LEGEND
) -> None:
    sizes = groups.sizes
    shown = np.sort(np.argsort(-sizes, kind="stable")[:most]).tolist()
    length = 28 if len(shown) <= 27 else 14
    handles = [Patch(color=groups.colours[group]) for group in shown]
    texts = [f"{tags[g]}{labels.printable(groups.names[g], length)} ({sizes[g]:,})" for g in shown]
    if len(shown) < len(sizes):
        handles.append(Patch(color="none"))
        texts.append(f"({len(sizes) - len(shown):,} more not listed)")
    labels.add_legend(ax, handles, texts, title)


def _regions(ax: Axes, grid: Grid, groups: Groups, title: str, numbered: bool) -> Axes:
    cells.draw_cells(ax, grid, facecolors=np.array([*groups.colours, cells.EMPTY])[groups.of_units])
    cells.draw_borders(ax, grid, groups.of_units, "white", min(2.5, 45 / max(grid.shape)))
    labels.set_title(ax, title)
    # Colour alone cannot tell many groups apart, so each patch also bears its group's number.
    marks = groups.names if numbered else [str(group + 1) for group in range(len(groups.names))]
    is_marked = numbered or len(groups.names) > 7
    tags = [f"{mark}: " if is_marked and not numbered else "" for mark in marks]
    group_legend(ax, groups, tags, "cluster (items)" if numbered else "class (items)")
    if is_marked:
        centres = _patch_centres(grid, groups.of_units)[:MAX_LABELS]
        texts = [(marks[groups.of_units[unit]], grid.positions[unit]) for unit in centres]
        labels.add_labels(ax, texts, 8 if len(groups.names) <= 30 else 6.5, may_move=False)
    return ax


def _patch_centres(grid: Grid, of_units: Array) -> list[int]:
    """A central unit of each connected patch of one group, the largest patch first."""
    pairs = grid.pairs(1.5)
    pairs = pairs[of_units[pairs[:, 0]] == of_units[pairs[:, 1]]]
    patches = connected_components(grid.symmetric(pairs, np.ones(len(pairs))))[1]
    sizes = np.bincount(patches)
    means = (
        np.column_stack([np.bincount(patches, axis) for axis in grid.positions.T]) / sizes[:, None]
    )
    gaps = np.linalg.norm(grid.positions - means[patches], axis=1)
    centres = np.lexsort((gaps, patches))[np.cumsum(sizes) - sizes]
    return [int(unit) for unit in centres[np.argsort(-sizes, kind="stable")] if of_units[unit] >= 0]
