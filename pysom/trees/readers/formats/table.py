"""The rows of a table, as the words of their cells."""

from collections.abc import Iterator
from dataclasses import replace

from pysom import _core
from pysom.common.errors import DataError
from pysom.files.contents import File
from pysom.trees.forest.container import Forest
from pysom.trees.forest.metadata import Metadata, as_objects
from pysom.trees.readers.items import Format, Items
from pysom.trees.readers.options import Options


def read(file: File, options: Options, items: Items) -> Iterator[None]:
    from pysom.files.tables import parse_table  # which loads Arrow

    location = file.entry.location
    table = parse_table(file.blocks(), location, encoding=options.text_encoding)
    left_out = [options.class_attribute, options.name_attribute, *(options.ignore or ())]
    found = {name: table.find(name) for name in left_out if name is not None}
    columns = [column for column in table.columns if column not in found.values()]
    if not columns:
        raise DataError(location, None, "no column is left to read")
    classes: list[str | None] = [None] * len(table)
    if options.class_attribute is not None:
        texts, codes = found.pop(options.class_attribute).categories()
        classes = as_objects([*texts, None])[codes].tolist()
    names = [f"{file.entry.name}#{row}" for row in range(1, len(table) + 1)]
    if options.name_attribute is not None:
        names = found.pop(options.name_attribute).texts()
    metadata: Metadata = {name: as_objects(column.texts()) for name, column in found.items()}
    labels = [column.name for column in columns]
    core = _core.Forest.from_cells(labels, [column.texts() for column in columns])
    reading = replace(items.reading, text=True)
    items.add_forest(file, Forest(core, names, reading, metadata=metadata), classes)
    yield


FORMAT = Format(
    name="table",
    what="rows",
    suffixes=frozenset({".csv", ".tsv", ".parquet"}),
    options=frozenset({"text", "class_attribute", "name_attribute", "ignore"}),
    looks_like=lambda start: False,
    read=read,
)
