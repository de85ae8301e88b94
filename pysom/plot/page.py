"""The explorer: a map and its items in one HTML file that needs no network."""

import html
import json
from dataclasses import dataclass
from importlib import resources
from itertools import islice
from string import Template
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex

from pysom.common.types import Array, PathLike
from pysom.files.writing import atomic_write
from pysom.graphs.graph import Graph
from pysom.maps.base import BaseMap
from pysom.plot import cells
from pysom.plot.groups import Groups, class_groups, cluster_groups, map_of
from pysom.trees.forest.container import Forest
from pysom.trees.forest.conversion import as_forest
from pysom.trees.forest.outline import Outliner, shorten

# Bytes of the page, which stays under 10 MB.
ITEM_BYTES, TREE_BYTES = 5_500_000, 1_500_000
MAX_UNITS, MAX_CLASSES, NAME_LENGTH, TREE_LINES = 40_000, 1000, 160, 40


@dataclass(frozen=True)
class Explorer:
    """A page. A notebook shows it inline."""

    html: str

    def save(self, path: PathLike) -> None:
        with atomic_write(path, "w", encoding="utf-8") as stream:
            stream.write(self.html)

    def _repr_html_(self) -> str:
        return (
            f'<iframe srcdoc="{html.escape(self.html)}" sandbox="allow-scripts" title="pysom map" '
            'style="width:100%;height:680px;border:0"></iframe>'
        )

    def __repr__(self) -> str:
        return f"<Explorer of {len(self.html):,} bytes>"


@dataclass(frozen=True)
class Items:
    names: list[str]
    units: Array
    classes: Any = None
    ranks: Array | None = None  # within a unit the highest is listed first
    forest: Forest | None = None
    noun: str = "items"


def explorer(
    model: Any,
    X: Any = None,
    y: Any = None,
    *,
    path: PathLike | None = None,
    n_clusters: int | None = None,
    title: str = "pysom map",
) -> Explorer:
    """Make a page on which to colour the map, click its units and search its items.

    X is the items to show, by default the training items, which then go by number. ``y`` is their
    classes or, for a :class:`~pysom.Graph`, an attribute's name. The page is also written to
    ``path``, if given. It stays under 10 MB by cutting long lists short, and says where it has.
    """
    som: Any = map_of(model)
    if isinstance(y, str):
        if not isinstance(X, Graph) or y not in X.attributes:
            raise ValueError(f"y={y!r} must name an attribute of the Graph given as X.")
        y = X.attributes[y]
    if hasattr(som, "names_"):
        items = Items(som.names_, som.labels_, y, som.degrees_, noun="vertices")
    elif X is None:
        items = Items([*map(str, range(len(som.labels_)))], som.labels_, y)
    elif hasattr(som, "reading_") or hasattr(getattr(som, "reference_", None), "trees_"):
        forest = as_forest(X)
        ranks = som.score_samples(forest) if hasattr(som, "score_samples") else None
        items = Items(forest.names, som.predict(forest), y, ranks, forest, "documents")
    else:
        units = som.predict(X)
        items = Items([*map(str, X.index if hasattr(X, "iloc") else range(len(units)))], units, y)
    page = make_page(som, items, n_clusters, title)
    if path is not None:
        page.save(path)
    return page


def make_page(som: BaseMap, items: Items, n_clusters: int | None, title: str) -> Explorer:
    grid = som.grid_
    if grid.n_units > MAX_UNITS:
        raise ValueError(f"The explorer shows at most {MAX_UNITS:,} units; use the pictures.")
    hits = np.bincount(items.units, minlength=grid.n_units)
    ranks = np.zeros(len(items.units)) if items.ranks is None else items.ranks
    members = np.split(np.lexsort((-ranks, items.units)), np.cumsum(hits)[:-1])
    classes = None if items.classes is None else class_groups(items.classes, items.units, grid)
    if classes and len(classes.names) > MAX_CLASSES:
        raise ValueError(
            f"y has {len(classes.names):,} classes; the explorer shows at most {MAX_CLASSES:,}."
        )
    listed = _listed(members, items.names)
    data = {
        "title": shorten(title, NAME_LENGTH),
        "noun": items.noun,
        "shape": grid.shape,
        "corners": cells.corners(grid).round(3).tolist(),
        "positions": grid.positions.round(3).tolist(),
        "hits": hits.tolist(),
        "distances": [float(f"{value:.3g}") for value in som.u_matrix().ravel()],
        "ramps": {"hits": _ramp("viridis_r"), "distances": _ramp(cells.U_MATRIX_COLOURS)},
        "cluster": _group_data(cluster_groups(som, items.units, n_clusters)),
        "class": classes and _group_data(classes),
        "names": [
            [shorten(items.names[item], NAME_LENGTH) for item in unit.tolist()] for unit in listed
        ],
        "itemClasses": classes and [classes.of_items[unit].tolist() for unit in listed],
        "trees": items.forest and _typical_trees(items.forest, members),
    }
    assets = resources.files("pysom.plot")
    parts = {
        kind: (assets / f"explorer.{kind}").read_text("utf-8") for kind in ("html", "css", "js")
    }
    return Explorer(
        Template(parts["html"]).substitute(
            parts, title=html.escape(_to_text(data["title"])), data=_to_json(data)
        )
    )


def _to_text(value: object) -> str:
    return str(value).encode(errors="replace").decode()


def _to_json(value: object) -> str:
    """ASCII with no "<", so that no name can close the script element that holds it."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def _ramp(name: str) -> list[str]:
    return [to_hex(colormaps[name](step)) for step in np.linspace(0, 1, 32)]


def _group_data(groups: Groups) -> dict[str, Any]:
    return {
        "names": [shorten(name, 60) for name in groups.names],
        "colours": groups.colours,
        "sizes": groups.sizes.tolist(),
        "ofUnits": groups.of_units.tolist(),
    }


def _listed(members: list[Array], names: list[str]) -> list[Array]:
    """Each unit's first members: small units whole, and the large ones to an equal share."""
    listed, left = list(members), ITEM_BYTES
    for done, unit in enumerate(sorted(range(len(members)), key=lambda unit: len(members[unit]))):
        share = left // (len(members) - done)
        first = members[unit][: share // 8].tolist()
        costs = np.cumsum([len(_to_json(names[item][:NAME_LENGTH])) + 5 for item in first])
        count = int(np.searchsorted(costs, share, "right"))
        listed[unit], left = members[unit][:count], left - (int(costs[count - 1]) if count else 0)
    return listed


def _typical_trees(forest: Forest, members: list[Array]) -> list[list[str] | None]:
    """For each unit, the name and outline of its commonest tree; of equals, the best ranked."""
    outliner, roots = Outliner(forest), forest.roots
    budget = TREE_BYTES // max(1, sum(len(unit) > 0 for unit in members))
    trees: list[list[str] | None] = []
    for unit in members:
        if not len(unit):
            trees.append(None)
            continue
        _, places, counts = np.unique(roots[unit], return_inverse=True, return_counts=True)
        item = unit[counts[places].argmax()]
        lines = list(islice(outliner.lines(roots[item]), TREE_LINES + 1))
        name = shorten(forest.names[item], NAME_LENGTH)
        costs = len(_to_json(name)) + np.cumsum([len(_to_json(line)) for line in lines])
        count = min(TREE_LINES, int(np.searchsorted(costs, budget - 30)))
        outline = "\n".join(lines[:count] + ["… (cut short)"] * (count < len(lines)))
        trees.append([name, outline] if count else None)
    return trees
