"""From a fitted map and its items to the page."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex

from pysom.common.types import Array, PathLike
from pysom.maps.base import BaseMap
from pysom.maps.frames import index_names
from pysom.plot import cells, holdings
from pysom.plot.groups import Groups, class_groups, cluster_groups
from pysom.plot.page.columns import Column
from pysom.plot.page.documents import text_data, tree_data
from pysom.plot.page.facts import fact_data
from pysom.plot.page.file import Explorer, join_page
from pysom.plot.page.items import Items, with_answers
from pysom.plot.page.links import neighbour_data, unit_link_data
from pysom.plot.page.rows import with_rows
from pysom.plot.page.vertices import with_vertices
from pysom.trees.forest.container import Forest
from pysom.trees.forest.conversion import as_forest

MAX_UNITS = 40_000
SPARE_BITS = 40  # of the 52 in the fraction of a float64
RAMPS = {"hits": "viridis_r", "distances": cells.U_MATRIX_COLOURS, "values": "viridis"}
RAMPS |= {"signed": "RdBu_r", "unusual": "RdPu_r"}


def explorer(
    model: Any,
    X: Any = None,
    y: Any = None,
    *,
    path: PathLike | None = None,
    n_clusters: int | None = None,
    title: str = "pysom map",
    class_name: str | None = None,
) -> Explorer:
    """Make a page on which to browse the map's clusters, search its items and open any of them.

    X is the documents or the table to show; a graph need not be given. Without X the page has the
    training items, but not their trees or values. ``y`` is their classes or, for a graph, an
    attribute's name. ``class_name``, or else the name of a Series, heads the classes. The page is
    also written to ``path``, if given.

    Every item is on the page. In a very large collection, trees, rows and lists of neighbours are
    cut short, and the page says where.
    """
    som = holdings.map_of(model)
    if X is None or holdings.has_edges(som):
        items = Items(som.names_, som.labels_)
    else:
        X = as_forest(X) if holdings.takes_trees(som) else X
        placed = holdings.place_items(som, X, n_clusters)
        if not len(placed.units):
            raise ValueError("X is empty; leave it out to show the training items.")
        scores = placed.scores if holdings.has_look_alikes(som) else None
        items = Items(index_names(X), placed.units, placed=placed, scores=scores)
    page = _make_page(som, *_with_details(items, som, X, y, class_name), n_clusters, title)
    if path is not None:
        page.save(path)
    return page


def training_page(
    som: BaseMap,
    X: Any,
    y: Any = None,
    *,
    title: str = "pysom map",
    class_name: str | None = None,
    names: list[str] | None = None,
    scores: Array | None = None,
) -> Explorer:
    """:func:`explorer` for the X that was fitted, which need not be placed again.

    ``names`` are for a table's rows, and ``scores`` spares a second call of ``score_samples``.
    """
    items = Items(index_names(X) if names is None else names, som.labels_, scores=scores)
    return _make_page(som, *_with_details(items, som, X, y, class_name), None, title)


def check_shape(shape: tuple[int, int]) -> None:
    if shape[0] * shape[1] > MAX_UNITS:
        raise ValueError(
            f"The explorer shows at most {MAX_UNITS:,} units, and {shape[0]} x {shape[1]} is more. "
            "Choose a smaller shape, or a picture."
        )


def _with_details(
    items: Items, som: Any, X: Any, y: Any, class_name: str | None
) -> tuple[Items, Groups | None]:
    """The items, and their classes."""
    attributes: dict[str, Array] = {}
    if holdings.has_edges(som):
        items, attributes = with_vertices(items, som, X)
    elif holdings.has_columns(som):
        items = with_rows(items, som, X)
    elif isinstance(X, Forest):
        columns = [
            Column.of_texts(name, [text or "" for text in texts.tolist()])
            for name, texts in X.fields.items()
        ]
        facts = holdings.document_facts(som, X, np.array_equal(items.units, som.labels_))
        items = replace(items, names=X.names, forest=X, columns=columns, facts=facts)
    if holdings.has_look_alikes(som):
        items = with_answers(items, som, X)
    if isinstance(y, str):
        if y not in attributes:
            raise ValueError(
                f"y={y!r} must name an attribute of the vertices; they have {[*attributes]}."
            )
        class_name, y = class_name or y, attributes[y]
    return items, None if y is None else class_groups(y, items.units, som.grid_, class_name)


def _make_page(
    som: Any, items: Items, classes: Groups | None, n_clusters: int | None, title: str
) -> Explorer:
    """The fields of the page's data are described in script/data.js."""
    grid = som.grid_
    check_shape(grid.shape)
    clusters = cluster_groups(som, n_clusters, items.placed)
    data = {
        "nouns": holdings.nouns_of(som),
        "shape": grid.shape,
        "isToroidal": grid.toroidal,
        "corners": cells.corners(grid).round(4).tolist(),
        "positions": grid.positions.astype(np.float32),
        "distances": som.u_matrix().astype(np.float64),
        "isWild": holdings.wild_units(som),
        "ramps": {meaning: _ramp(name) for meaning, name in RAMPS.items()},
        "names": items.names,
        "units": items.units,
        "numbers": clusters.numbers,
        "regions": clusters.regions,
        "cluster": _group_data(clusters) | _descriptions(clusters, som, items),
        "class": classes and _group_data(classes),
        "ranks": None if items.ranks is None else np.asarray(items.ranks, np.float32),
        "scores": items.scores,
        "reasons": list(items.reasons.items()),
        "alike": items.look_alikes and _alike_data(*items.look_alikes),
        "trees": items.forest and tree_data(items.forest),
        "texts": items.forest and text_data(items.forest),
        "facts": fact_data(items.facts, items.columns, som.trait_limits_),
        "columns": [column.data() for column in items.columns],
        "columnsLeftOut": items.columns_left_out,
        "neighbours": None if items.adjacency is None else neighbour_data(items.adjacency),
        "links": unit_link_data(som.unit_edges_) if holdings.has_edges(som) else None,
    }
    return join_page("map", title, data)


def _ramp(name: str) -> list[str]:
    return [to_hex(colormaps[name](step)) for step in np.linspace(0.04, 0.96, 33)]


def _alike_data(distances: Array, nearest: Array) -> dict[str, Any]:
    # The page shows three digits. With the other bits cleared, the distances deflate well.
    spare = np.uint64(SPARE_BITS)
    coarse = (distances.astype(np.float64).view(np.uint64) >> spare << spare).view(np.float64)
    return {"count": nearest.shape[1], "items": nearest, "distances": coarse}


def _group_data(groups: Groups) -> dict[str, Any]:
    return {
        "title": groups.title,
        "names": groups.names,
        "colours": groups.colours,
        "hasRest": groups.has_rest,
        "ofUnits": groups.of_units,
        "ofItems": groups.of_items,
    }


def _descriptions(clusters: Groups, som: BaseMap, items: Items) -> dict[str, Any]:
    # Examples are training items, and other items may bear the same names.
    exemplified = clusters.descriptions if np.array_equal(items.units, som.labels_) else []
    return {
        "traits": [cluster.traits for cluster in clusters.descriptions],
        "stabilities": [cluster.stability for cluster in clusters.descriptions],
        "areWeak": [cluster.is_weak for cluster in clusters.descriptions],
        "examples": [cluster.examples for cluster in exemplified],
    }
