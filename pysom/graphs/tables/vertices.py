"""Joining a table of names and attributes to a graph's vertices."""

import os
from collections import Counter
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pysom.common.errors import plural, warn_of_data
from pysom.common.types import Array
from pysom.files.tables import Column, Table, is_table_in_memory, read_table
from pysom.files.tables.layout import Kind
from pysom.files.tables.rows import Rows
from pysom.files.tables.table import plain_name, words_of
from pysom.graphs.tables.edge_table import plain_names

_KEY_NAMES = ("id", "node", "nodeid", "vertex", "vertexid", "name", "key")
_LABEL_NAMES = ("label", "name")
_DISTINCT = 0.5  # a column can hold names or labels if over this share of it is distinct


def join_vertices(
    names: list[str],
    attributes: dict[str, Array],
    vertices: Any,
    name_attribute: str | None = None,
    storage_options: Any = None,
    **options: Any,
) -> tuple[list[str], dict[str, Array]]:
    """The names and attributes. Vertices that only the table has come after the others."""
    identities = [names] + ([[*map(str, attributes["id"])]] if "id" in attributes else [])
    identities = [plain_names(ids) for ids in identities]

    def is_header(rows: Rows, looks_so: bool) -> bool:
        return looks_so and all(set(rows.head[0]).isdisjoint(ids) for ids in identities)

    if not is_table_in_memory(vertices) and not isinstance(vertices, str | os.PathLike):
        raise TypeError(f"vertices must be a path or a DataFrame; got {type(vertices).__name__}.")
    kind = Kind({*_KEY_NAMES, *_LABEL_NAMES}, is_header)
    table = read_table(vertices, storage_options, kind=kind, **options)
    key, ids, is_meant = _find_key(table, identities, attributes, name_attribute)
    row_of = _index_rows(key)
    known = Counter(compress(ids, is_meant))
    if twice := next((name for name in row_of if known[name] > 1), None):
        raise table.origin.error(row_of[twice], f"{known[twice]} vertices are called {twice!r}")
    added = [name for name in row_of if name not in known]
    rows = np.array([row_of.get(name, -1) for name in [*ids, *added]])
    rows[: len(ids)][~is_meant] = -1
    if (missing := np.flatnonzero((rows[: len(ids)] < 0) & is_meant)).size:
        count, example = plural(len(missing), "vertex", "vertices"), ids[missing[0]]
        warn_of_data(f"{table.origin.location}: it has no row for {count}, such as {example!r}")

    own = np.concatenate([np.arange(len(ids)), np.full(len(added), -1)])
    joined = {name: _take(values, own) for name, values in attributes.items()}
    others = [column for column in table.columns if column is not key]
    counts: Counter[str] = Counter()
    for column in others:
        counts[column.name] += 1
        suffix = f" {counts[column.name]}" if counts[column.name] > 1 else ""
        joined[column.name + suffix] = _take(column.values(), rows)
    names = [*names, *added]
    labels = _find_labels(others) if name_attribute is None else table.get(name_attribute)
    if labels is not None:
        joined.setdefault("id", np.array([*ids, *added], dtype=object))
        if name_attribute is not None:
            joined.setdefault(labels.name, joined["id"])  # if it is the key itself
        texts = [*labels.texts(), ""]
        names = [texts[row] or name for row, name in zip(rows.tolist(), names, strict=True)]
    return names, joined


def _find_key(
    table: Table, identities: list[list[str]], attributes: dict[str, Array], asked: str | None
) -> tuple[Column, list[str], Array]:
    """The column that names the vertices, the vertices as it names them, and which it is about."""
    sides = attributes.get("side", np.zeros(0))
    for side in dict.fromkeys(sides.tolist() if len(identities) > 1 else ()):
        if side in table.names:  # of a bipartite graph
            return table.find(side), identities[1], sides == side
    columns = [*table.columns, *([] if table.row_names is None else [table.row_names])]
    found = []
    for ids in identities:
        known = pa.array(ids, pa.string())
        for column in columns:
            typed = pa.array(plain_names(column.strings.unique().to_pylist()), pa.string())
            found.append((int(pc.sum(pc.is_in(typed, known), min_count=0).as_py()), column, ids))
    most = max((count for count, _, _ in found), default=0)
    if not most:
        cause = f"none of its columns names a vertex, such as {identities[0][0]!r}"
        raise table.origin.error(None, cause)

    def rank(candidate: tuple[int, Column, list[str]]) -> tuple[bool, bool, bool, int]:
        """Ages and row numbers match numbered vertices by chance, so the header speaks first."""
        count, column, _ = candidate
        is_row_number = column is table.row_names and column.counts_rows()
        is_id = column.name == asked or words_of(column.name)[-1:] == ["id"]
        return plain_name(column.name) in _KEY_NAMES, is_id, not is_row_number, count

    likely = [
        candidate for candidate in found if 2 * candidate[0] > most and _is_distinct(candidate[1])
    ]
    _, key, ids = max(likely or [max(found, key=lambda candidate: candidate[0])], key=rank)
    return key, ids, np.ones(len(ids), bool)


def _is_distinct(column: Column) -> bool:
    return len(column.strings.unique()) > _DISTINCT * len(column)


def _index_rows(key: Column) -> dict[str, int]:
    row_of: dict[str, int] = {}
    for row, name in enumerate(plain_names(key.texts())):
        if not name:
            raise key.origin.error(row, f"this vertex has nothing in {key.title}")
        if row_of.setdefault(name, row) != row:
            raise key.origin.error(row, f"the vertex {name!r} already has a row")
    return row_of


def _find_labels(columns: list[Column]) -> Column | None:
    """A column of numbers or of a few words called "label" holds classes."""
    by_name = {plain_name(column.name): column for column in reversed(columns)}
    plain = [by_name[name] for name in _LABEL_NAMES if name in by_name]
    ending = [column for name, column in by_name.items() if name.endswith("name")]
    for column in plain + (ending if len(ending) == 1 else []):
        if not column.is_numeric and _is_distinct(column):
            return column
    return None


def _take(values: Array, rows: Array) -> Array:
    """None where the row is -1."""
    return values[rows] if (rows >= 0).all() else np.append(values.astype(object), [None])[rows]
