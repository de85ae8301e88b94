"""The rows of a table, as the words of their cells. Arrow is loaded only once one is read."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from pysom import _core
from pysom.common.errors import DataError
from pysom.files.contents import File
from pysom.trees.forest.container import Forest
from pysom.trees.forest.metadata import as_objects
from pysom.trees.forest.reading import Reading
from pysom.trees.readers.items import Format, Items, with_values

if TYPE_CHECKING:
    from pysom.files.tables import Column, Table


def read(file: File, items: Items) -> Iterator[None]:
    from pysom.files.tables import parse_table

    reading = items.reading
    is_by_name = any(not name.isdecimal() for name in (*items.left_out, *(reading.columns or ())))
    table = parse_table(
        file.blocks(),
        file.entry.location,
        header=True if reading.header is None and is_by_name else reading.header,
        decimal=reading.decimal,
        encoding=file.encoding(reading) or "utf-8",
    )
    name, lines = file.entry.name, table.origin.lines
    if lines is None:
        names = [f"{name}#{row}" for row in range(1, len(table) + 1)]
    else:
        names = [f"{name}:{line}" for line in lines.tolist()]
    items.add_forest(file, _rows(table, names, reading, items.needs_classes), {})
    yield


def is_frame(source: object) -> bool:
    return hasattr(source, "columns") and hasattr(source, "shape")


def read_frame(frame: Any, reading: Reading, needs_classes: bool, first_row: int = 1) -> Forest:
    from pysom.files.tables import from_frame

    table = from_frame(frame)
    names = [f"row {first_row + row}" for row in range(len(table))]
    return _rows(table, names, reading, needs_classes)


def _rows(table: "Table", names: list[str], reading: Reading, needs_classes: bool) -> Forest:
    left_out = {}
    for name in reading.left_out:
        try:
            left_out[name] = table.find(name)
        except DataError:
            # Once the columns to read are known, new data may lack the others.
            if reading.columns is None or (needs_classes and name == reading.class_attribute):
                raise
    wanted = map(table.find, reading.columns) if reading.columns else table.columns
    columns = [column for column in wanted if column not in left_out.values()]
    if not columns:
        raise DataError(table.origin.location, None, "no column is left to read")
    used = {*columns, *left_out.values()}
    others = {column.name: column for column in table.columns if column not in used}
    labels = _labels(columns, reading)
    core = _core.Forest.from_cells(labels, [column.texts() for column in columns])
    if table.row_names is not None:
        names = table.row_names.texts()
    reading = replace(reading, columns=tuple(labels), header=table.has_header)
    values = {name: _values(column) for name, column in (left_out | others).items()}
    return with_values(Forest(core, names, reading), values)


def _labels(columns: list["Column"], reading: Reading) -> list[str]:
    """A model's columns keep their spelling, in whatever case a new file has them."""
    spelled = {name.casefold(): name for name in reading.columns or ()}
    labels = [spelled.get(column.name.casefold(), column.name) for column in columns]
    if len(set(labels)) < len(labels):
        cause = f"two columns are called {max(labels, key=labels.count)!r}; rename one"
        raise DataError(columns[0].origin.location, None, cause)
    return labels


def _values(column: "Column") -> list[str | None]:
    texts, codes = column.categories()
    return list(as_objects([*texts, None])[codes])


FORMAT = Format(
    name="table",
    what="rows",
    suffixes=frozenset({".csv", ".tsv", ".parquet"}),
    read=read,
    looks_like=lambda start: start.startswith("PAR1"),
)
