"""The rows of a table, for ``pysom map`` and for ``pysom predict`` with a saved map."""

from argparse import Namespace
from typing import TYPE_CHECKING

from pysom.files.contents import Contents
from pysom.maps.vector import SOM

if TYPE_CHECKING:
    from pysom.files.tables import Table


def read(contents: Contents, arguments: Namespace) -> "Table":
    from pysom.files.tables import parse_table

    (file,) = contents.survey()
    options = {name: getattr(arguments, name) for name in ("header", "decimal", "encoding")}
    return parse_table(file.blocks(), file.entry.location, **options)


def row_names(som: SOM, table: "Table") -> list[str]:
    """From the column that named the training rows, or else their numbers from 1."""
    names = som.layout_.item_names(table) if som.layout_ else None
    return names or [f"row {number}" for number in range(1, len(table) + 1)]
