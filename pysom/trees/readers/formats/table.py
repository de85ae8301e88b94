"""The rows of a table, as the words of their cells. Arrow is loaded only once one is read."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from pysom import _core
from pysom.files.contents import File
from pysom.trees.forest.container import Forest
from pysom.trees.forest.metadata import About, Metadata, as_objects
from pysom.trees.forest.reading import Reading
from pysom.trees.readers.items import Format, Items

if TYPE_CHECKING:
    from pysom.files.tables import Column, Table


def read(file: File, items: Items) -> Iterator[None]:
    from pysom.files.tables import from_parts

    name, location = file.entry.name, file.entry.location
    content: Table | Iterable[bytes]
    if file.suffix == ".parquet" and not file.entry.is_named:
        if not (part := from_parts([file], location)):
            return  # Spark writes empty parts
        content = part
    else:
        content = file.blocks()
    table = _parse(content, location, items.reading, items.needs_classes, file)
    if (lines := table.origin.lines) is None:
        names = [f"{name}#{row}" for row in range(1, len(table) + 1)]
    else:
        names = [f"{name}:{line}" for line in lines.tolist()]
    items.add_forest(file, _as_forest(table, names, items.reading), {})
    yield


def is_frame(source: object) -> bool:
    return hasattr(source, "columns") and hasattr(source, "shape")


def read_frame(frame: Any, reading: Reading, needs_classes: bool, first_row: int = 1) -> Forest:
    from pysom.files.tables import open_source

    table = _parse(*open_source(frame), reading, needs_classes)
    return _as_forest(table, [f"row {first_row + at}" for at in range(len(table))], reading)


def _parse(
    content: Any, location: str, reading: Reading, needs_classes: bool, file: File | None = None
) -> "Table":
    """New data need only the columns that a model reads."""
    from pysom.files.tables import parse_table

    given = reading.given()
    given["columns"] = reading.columns or reading.column_names or None
    given["encoding"] = file and file.encoding(reading)
    is_strict = needs_classes and not reading.column_names
    return parse_table(content, location, is_strict=is_strict, **given)


def _as_forest(table: "Table", names: list[str], reading: Reading) -> Forest:
    from pysom.files.tables.table import plain_name

    # A column is called as the options or the model call it, in whatever case a file has it.
    known = (*(reading.ignore or ()), *reading.column_names)
    spelled = {plain_name(name) or name: name for name in known}

    def label(column: "Column") -> str:
        name = column.name
        return name if name in known else spelled.get(plain_name(name), name)

    labels = tuple(map(label, table.columns))
    if len(set(labels)) < len(labels):
        cause = f"two columns are called {max(labels, key=labels.count)!r}; rename one"
        raise table.origin.error(None, cause)
    core = _core.Forest.from_cells(labels, list(map(_words, table.columns)))
    metadata: Metadata = {
        label(column): as_objects([text or None for text in column.texts()])
        for column in (*table.left_out, table.row_names)
        if column is not None and (column is not table.row_names or label(column) in known)
    }
    if table.class_column is not None:
        texts, codes = table.class_column.categories()
        metadata[About.CLASS] = as_objects([*texts, None])[codes]
    if table.row_names is not None:
        names = [own or name for own, name in zip(table.row_names.texts(), names, strict=True)]
    header = reading.header if reading.columns else table.has_header
    return Forest(core, names, replace(reading, column_names=labels, header=header), None, metadata)


def _words(column: "Column") -> list[str]:
    """pandas writes a whole number as 2.0 if its column has a gap, and R writes a gap as NA."""
    import pyarrow.compute as pc

    return list(
        pc.replace_substring_regex(column.strings, r"^(?:(-?\d+)[.,]0|NA)$", r"\1").to_pylist()
    )


FORMAT = Format(
    name="table",
    what="rows",
    suffixes=frozenset({".csv", ".tsv", ".parquet"}),
    read=read,
    looks_like=lambda start: start.startswith("PAR1"),
)
