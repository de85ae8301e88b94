"""Every column of a map of vectors, side by side."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pysom.common.types import Array
from pysom.plot import cells, labels
from pysom.plot.holdings import has_columns, map_of

MOST_PLANES = 100
PLANE_INCHES = 2.3


def component_planes(model: Any, features: Sequence[int | str] | None = None) -> Figure:
    """One small map for each column of a SOM, in its own units. Save it with ``savefig``.

    ``features`` chooses columns by name or position. Without it all are drawn or, of more than
    100, those that vary most over the map. Columns that look alike rise and fall together.
    """
    som: Any = map_of(model)
    if not has_columns(som):
        raise TypeError(f"A {type(som).__name__} has no columns, so it has no component planes.")
    names, grid = som.column_names(), som.grid_
    # Strays would take up the whole range of colours.
    ordinary = np.delete(som.codebook_, som.stray_units_, axis=0)
    columns = _most_varied(som, ordinary) if features is None else _find(features, names)
    width, height = grid.positions.max(axis=0) + 1
    tallness = float(np.clip(height / width, 0.3, 2))
    across = min(len(columns), math.ceil(math.sqrt(1.3 * tallness * len(columns))))
    down = math.ceil(len(columns) / across)
    size = across * (PLANE_INCHES + 0.5), down * (PLANE_INCHES * tallness + 0.15) + 0.2
    figure = Figure(figsize=size, layout="compressed")
    for place, column in enumerate(columns):
        ax = figure.add_subplot(down, across, place + 1)
        norm = Normalize(ordinary[:, column].min(), ordinary[:, column].max())
        drawn = cells.draw_values(ax, grid, som.codebook_[:, column], "viridis", norm)
        bar = figure.colorbar(
            drawn, cax=ax.inset_axes((1.02, 0.03, 0.05, 0.94)), ticks=MaxNLocator(4)
        )
        bar.outline.set_visible(False)
        bar.ax.tick_params(labelsize=8, length=2)
        title = labels.printable(names[column], 30)
        ax.set_title(title, fontsize=10, **labels.as_text(title))
    if features is None and len(columns) < len(names):
        figure.suptitle(f"The {len(columns)} of {len(names):,} columns that vary most")
    return figure


def _most_varied(som: Any, prototypes: Array) -> list[int]:
    spreads = np.ptp(prototypes, axis=0) / (1 if som.scale_ is None else som.scale_)
    return sorted(np.argsort(-spreads, kind="stable")[:MOST_PLANES].tolist())


def _find(features: Sequence[int | str], names: list[str]) -> list[int]:
    chosen = [features] if isinstance(features, str) else list(features)
    if not chosen:
        raise ValueError("features is empty; name at least one column.")
    return [find_column(feature, names) for feature in chosen]


def find_column(feature: int | str, names: list[str]) -> int:
    if feature not in (names if isinstance(feature, str) else range(-len(names), len(names))):
        raise ValueError(
            f"A feature must be a column's name, or from 0 to {len(names) - 1}; got {feature!r}."
        )
    return names.index(feature) if isinstance(feature, str) else feature
