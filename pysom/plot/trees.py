"""Pictures of trees on a SOM-SD."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import PowerNorm

from pysom.common.types import Array
from pysom.plot import cells, labels
from pysom.plot.colours import MINOR, PALETTE
from pysom.plot.holdings import map_of
from pysom.trees.forest.container import Forest
from pysom.trees.forest.conversion import as_forest
from pysom.trees.forest.outline import Outliner
from pysom.trees.somsd.estimator import SOMSD
from pysom.trees.somsd.mask import ActivationMask

MAX_DRAWN_NODES = 40


def _mask_of(model: Any) -> ActivationMask:
    som = map_of(getattr(model, "som_", model))
    if not isinstance(som, SOMSD):
        raise TypeError(f"Trees are drawn on a SOMSD, and a {type(model).__name__} has none.")
    if isinstance(model, ActivationMask):
        return model
    return ActivationMask.from_map(
        som, epsilon=getattr(model, "best_params_", {}).get("epsilon", 2)
    )


def _forest(trees: Any) -> Forest:
    return as_forest([trees] if isinstance(trees, str) else trees)


def _mask_title(forest: Forest) -> str:
    if len(forest) == 1:
        return f"Activation mask of {forest.names[0]}"
    return f"Mean mask of {len(forest):,} trees"


def _draw_masks(model: Any, sets: list[Any], titles: list[str | None], ax: Axes) -> Axes:
    mask = _mask_of(model)
    grid, forests = mask.som_.grid_, [*map(_forest, sets)]
    means = [np.asarray(mask.transform(forest).mean(axis=0)).ravel() for forest in forests]
    # Square roots, as the classifier takes: otherwise one common leaf outshines all else.
    norm = PowerNorm(0.5, 0, np.max(means))
    step = 1.06 * grid.shape[1] + 0.6
    for at, (values, forest, title) in enumerate(zip(means, forests, titles, strict=True)):
        drawn = cells.draw_values(
            ax, grid, np.where(values > 0, values, np.nan), "viridis_r", norm, at * step
        )
        text = labels.printable(title or _mask_title(forest), 48)
        middle = at * step + (grid.shape[1] - 1) / 2
        style = {"ha": "center", "va": "bottom", "fontsize": 11, **labels.as_text(text)}
        ax.text(middle, 1.01, text, transform=ax.get_xaxis_transform(), **style)
    cells.frame(ax, grid, right=step * (len(sets) - 1))
    cells.add_scale(ax, drawn, "activation")
    return ax


def activation_mask(
    model: Any, trees: Any, *, title: str | None = None, ax: Axes | None = None
) -> Axes:
    """The units that a tree activates; for several trees, their mean.

    ``model`` is an ActivationMask, or a SOMSD, TreeSOM or classifier, for its map of nodes.
    """
    return _draw_masks(model, [trees], [title], cells.new_axes(ax))


def compare_masks(
    model: Any,
    first: Any,
    second: Any,
    *,
    titles: tuple[str, str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The masks of two trees, or the mean masks of two classes, side by side on one scale."""
    return _draw_masks(
        model, [first, second], [*(titles or (None, None))], cells.new_axes(ax, (11, 5))
    )


def _first_nodes(
    forest: Forest, root_unit: int, child_units: Array
) -> list[tuple[str, int, int, int]]:
    """(label, unit, depth, parent's row) in document order, for the nodes nearest the root."""
    outliner = Outliner(forest)
    found: list[tuple[tuple[int, ...], int, int]] = [((), int(forest.roots[0]), root_unit)]
    for path, node, _ in found:  # it grows as it is walked, level by level
        edges = range(outliner.child_offsets[node], outliner.child_offsets[node + 1])
        for edge in edges[: MAX_DRAWN_NODES - len(found)]:
            found.append(((*path, edge), outliner.child_ids[edge], child_units[edge]))
    found.sort()
    rows = {path: row for row, (path, _, _) in enumerate(found)}
    return [(outliner.label(node), unit, len(path), rows[path[:-1]]) for path, node, unit in found]


def tree(model: Any, tree: Any, *, ax: Axes | None = None) -> Axes:
    """One tree as an outline, beside the map. Each node bears the number of the unit it wins.

    Units are numbered in the order the outline meets them. Only the 40 nodes nearest the root are
    listed; the units of all nodes are shaded.
    """
    som, forest, ax = _mask_of(model).som_, _forest(tree), cells.new_axes(ax, (11, 6))
    if len(forest) != 1:
        raise ValueError(f"Expected one tree, such as X[0]; got {len(forest)}.")
    grid, placement = som.grid_, som.place(forest)
    nodes = _first_nodes(forest, placement.root_units[0], placement.child_units)
    numbers = {unit: at for at, unit in enumerate(dict.fromkeys(node[1] for node in nodes))}
    fills = np.where(placement.hits().toarray().ravel(), MINOR, cells.EMPTY)
    fills[list(numbers)] = [PALETTE[at % 7] for at in numbers.values()]
    cells.draw_cells(ax, grid, facecolors=fills)
    width, height = grid.positions.max(axis=0) + 1
    room = 0.7 * max(width, height)
    cells.frame(ax, grid, left=room)

    depths, parents = (np.array([node[part] for node in nodes]) for part in (2, 3))
    xs = -0.97 * room - 0.5 + depths * room * min(0.06, 0.5 / (depths.max() + 1))
    ys = -0.5 + (np.arange(len(nodes)) + 0.5) * height / max(len(nodes), 16)
    elbows = [
        [(xs[up], ys[up]), (xs[up], ys[row]), (xs[row], ys[row])] for row, up in enumerate(parents)
    ]
    ax.add_collection(LineCollection(elbows, colors=MINOR, linewidths=1), autolim=False)
    ax.scatter(xs, ys, s=34, c=fills[[node[1] for node in nodes]], zorder=3)
    for (label, unit, _, _), x, y in zip(nodes, xs, ys, strict=True):
        text = f"{labels.printable(label, 24)}  [{numbers[unit] + 1}]"
        style = {"va": "center", "fontsize": 8, **labels.as_text(text)}
        ax.annotate(text, (x, y), (6, 0), textcoords="offset points", **style)
    won = grid.positions[list(numbers)]
    ax.scatter(won[:, 0], won[:, 1], s=150, c=fills[list(numbers)], zorder=3)
    marks = [labels.Label([str(at + 1)], grid.positions[unit]) for unit, at in numbers.items()]
    labels.place_labels(ax, marks, 7)
    note = "" if len(nodes) >= forest.n_nodes else f" (the top {len(nodes)} of {forest.n_nodes:,})"
    labels.set_title(
        ax, f"The nodes of {labels.printable(forest.names[0], 48)}{note} and their units"
    )
    return ax
