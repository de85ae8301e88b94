"""Joining a table of names and attributes to a graph's vertices."""

import os
from collections import Counter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pysom.common.errors import DataError, plural, warn_of_data
from pysom.common.types import Array, PathLike
from pysom.files.contents import file_blocks
from pysom.files.tables import Column, Table, from_frame, is_table_in_memory, parse_table
from pysom.files.tables.headers import plain_name
from pysom.graphs.tables.edge_table import plain_names

_KEY_NAMES = ("id", "node", "nodeid", "vertex", "vertexid", "name", "key")
_LABEL_NAMES = ("label", "name")
_DISTINCT = 0.5  # a column can hold names or labels if over this share of it is distinct


def read_vertex_table(
    path: PathLike, known: set[str], storage_options: Any = None, **options: Any
) -> Table:
    """Its first row is a header unless it names one of the ``known`` vertices."""
    location = os.path.expanduser(os.fspath(path))
    blocks = list(file_blocks(location, storage_options))
    table = parse_table(blocks, location, **options)
    first = table.every_column[0]
    if table.has_header and first.name in known and first.name not in first.texts():
        return parse_table(blocks, location, header=False, **options)
    return table


def join_vertices(
    names: list[str], attributes: dict[str, Array], vertices: Any, **options: Any
) -> tuple[list[str], dict[str, Array]]:
    """The names and attributes. Vertices that only the table has come after the others."""
    identities = [names] + ([[*map(str, attributes["id"])]] if "id" in attributes else [])
    identities = [list(plain_names(ids)) for ids in identities]
    if is_table_in_memory(vertices):
        table = from_frame(vertices, "the table of vertices")
    elif isinstance(vertices, str | os.PathLike):
        table = read_vertex_table(vertices, set().union(*identities), **options)
    else:
        raise TypeError(f"vertices must be a path or a DataFrame; got {type(vertices).__name__}.")
    key, ids = _find_key(table, identities)
    row_of = _index_rows(key)
    _check_distinct(ids, row_of, table)
    known = set(ids)
    added = [name for name in row_of if name not in known]
    rows = np.array([row_of.get(name, -1) for name in [*ids, *added]])
    if (missing := np.flatnonzero(rows < 0)).size:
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
    if (labels := _find_labels(others)) is not None:
        joined.setdefault("id", np.array([*ids, *added], dtype=object))
        texts = [*labels.texts(), ""]
        names = [texts[row] or name for row, name in zip(rows.tolist(), names, strict=True)]
    return names, joined


def _find_key(table: Table, identities: list[list[str]]) -> tuple[Column, list[str]]:
    """The column that names the vertices, and the vertices as it names them."""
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
        raise DataError(table.origin.location, None, cause)

    def rank(candidate: tuple[int, Column, list[str]]) -> tuple[bool, bool, int]:
        """Ages and row numbers match numbered vertices by chance, so the header speaks first."""
        count, column, _ = candidate
        is_row_number = column is table.row_names and column.counts_rows()
        return plain_name(column.name) in _KEY_NAMES, not is_row_number, count

    likely = [
        candidate for candidate in found if 2 * candidate[0] > most and _is_distinct(candidate[1])
    ]
    return max(likely or [max(found, key=lambda candidate: candidate[0])], key=rank)[1:]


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


def _check_distinct(ids: list[str], row_of: dict[str, int], table: Table) -> None:
    for name, count in Counter(ids).most_common(1):
        if count > 1 and name in row_of:
            raise table.origin.error(row_of[name], f"{count} vertices are called {name!r}")


def _find_labels(columns: list[Column]) -> Column | None:
    """A column of numbers or of a few words called "label" holds classes."""
    by_name = {plain_name(column.name): column for column in reversed(columns)}
    plain = [by_name[name] for name in _LABEL_NAMES if name in by_name]
    ending = [column for name, column in by_name.items() if name.endswith("name")]
    for column in plain + (ending if len(ending) == 1 else []):
        if column.number_share < 1 and _is_distinct(column):
            return column
    return None


def _take(values: Array, rows: Array) -> Array:
    """None where the row is -1."""
    return values[rows] if (rows >= 0).all() else np.append(values.astype(object), [None])[rows]
