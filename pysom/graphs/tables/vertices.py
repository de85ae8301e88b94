"""Joining a table of names and attributes to a graph's vertices."""

import os
from collections import Counter
from typing import Any

import numpy as np

from pysom.common.errors import plural, warn_of_data
from pysom.common.types import Array
from pysom.files.tables import Column, Kind, Table, read_table
from pysom.files.tables.rows import Cells
from pysom.files.tables.table import plain_name
from pysom.graphs.graph import Graph
from pysom.graphs.tables.edge_table import plain_names

_KEY_NAMES = ("id", "node", "nodeid", "vertex", "vertexid", "name", "key")
_LABEL_NAMES = ("label", "name")
_DISTINCT = 0.5  # a column can hold labels if over this share of it is distinct


def join_vertices(graph: Graph, vertices: Any, is_named: bool = False, **options: Any) -> None:
    """Give the graph the names and attributes in a DataFrame, or in a file read with ``options``.

    Vertices that only the table has come after the others.
    """
    names, attributes = graph.names, graph.attributes
    if not hasattr(vertices, "columns") and not isinstance(vertices, str | os.PathLike):
        raise TypeError(f"vertices must be a path or a DataFrame; got {type(vertices).__name__}.")
    identities = [names] + ([[*map(str, attributes["id"])]] if "id" in attributes else [])
    identities = [plain_names(ids) for ids in identities]
    known = set[str]().union(*identities)
    kind = Kind(_KEY_NAMES + _LABEL_NAMES, lambda rows, so: so and known.isdisjoint(rows.head[0]))
    table = read_table(vertices, kind=kind, **options)
    key, ids = _find_key(table, identities, attributes.get("side"))
    row_of, counts = dict[str | None, int](), Counter(ids)
    for row, name in enumerate(plain_names(key.texts())):
        if not name or row_of.setdefault(name, row) != row:
            fault = f"{name!r} already has a row" if name else f"has nothing in {key.title}"
            raise table.origin.error(row, f"the vertex {fault}")
        if counts[name] > 1:
            raise table.origin.error(row, f"{counts[name]} vertices are called {name!r}")
    if missing := [name for name in ids if name is not None and name not in row_of]:
        count = plural(len(missing), "vertex", "vertices")
        warn_of_data(f"{table.origin.location}: it has no row for {count}, such as {missing[0]!r}")
    added = [str(name) for name in row_of if name not in counts]
    rows = np.array([row_of.get(name, -1) for name in [*ids, *added]])
    own = np.concatenate([np.arange(len(ids)), np.full(len(added), -1)])
    joined = {name: _take(values, own) for name, values in attributes.items()}
    copies = Counter[str]()
    others = [column for column in table.columns if column is not key]
    for column in others:
        copies[column.name] += 1
        suffix = f" {copies[column.name]}" if copies[column.name] > 1 else ""
        joined[column.name + suffix] = _take(column.values(), rows)
    names, labels = [*names, *added], _find_labels(others)
    if is_named or labels is not None:
        joined.setdefault("id", np.array([*ids, *added], dtype=object))
    if is_named:  # by the user's choice, which may be the key itself
        joined.setdefault(key.name, _take(np.array(key.texts(), object), rows))
    elif labels is not None:
        texts = [*labels.texts(), ""]
        names = [texts[row] or name for row, name in zip(rows.tolist(), names, strict=True)]
    graph.names, graph.attributes = names, joined
    graph.adjacency.resize(len(names), len(names))


def _find_key(
    table: Table, identities: list[list[str]], sides: Array | None
) -> tuple[Column, list[Any]]:
    """The column that names the vertices, and the vertices as it names them."""
    if sides is not None and (side := next(filter(set(sides).__contains__, table.names), None)):
        # It is about one side of a bipartite graph.
        return table.find(side), [
            name if own == side else None for name, own in zip(identities[-1], sides, strict=True)
        ]

    known = [*map(set, identities)]

    def counts(cells: Cells) -> list[int]:
        texts = plain_names(cells.unique().to_pylist())
        return [len(ids.intersection(texts)) for ids in known]

    key = table.key_column(lambda _, cells: max(counts(cells)), _KEY_NAMES)
    if key is None:
        cause = f"none of its columns names a vertex, such as {identities[0][0]!r}"
        raise table.origin.error(None, cause)
    return key, identities[np.argmax(counts(key.strings))]


def _is_distinct(column: Column) -> bool:
    return len(column.strings.unique()) > _DISTINCT * len(column)


def _find_labels(columns: list[Column]) -> Column | None:
    """A column of numbers or of a few words called "label" holds classes."""
    by_name = {plain_name(column.name): column for column in reversed(columns)}
    plain = [by_name[name] for name in _LABEL_NAMES if name in by_name]
    ending = [column for name, column in by_name.items() if name.endswith("name")]
    usable = (each for each in plain + ending * (len(ending) == 1) if not each.is_numeric)
    return next(filter(_is_distinct, usable), None)


def _take(values: Array, rows: Array) -> Array:
    """None where the row is -1."""
    return values[rows] if (rows >= 0).all() else np.append(values.astype(object), [None])[rows]
