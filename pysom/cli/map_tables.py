"""The rows of a table, for ``pysom map`` and for ``pysom predict`` with a saved map."""

from argparse import Namespace
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from pysom.common.errors import DataError
from pysom.files.contents import Contents
from pysom.files.options import OPTIONS
from pysom.maps.vector import SOM

if TYPE_CHECKING:
    from pysom.files.tables import Table


def read(contents: Contents, arguments: Namespace, som: SOM | None = None) -> "Table":
    """As the options say and, where they say nothing, as the training data of ``som`` were."""
    from pysom.files.tables import from_parts, parse_table

    names = [name for name, option in OPTIONS.items() if "table" in option.formats]
    given = {name: value for name in names if (value := getattr(arguments, name, None)) is not None}
    if som is not None and som.layout_ is not None:
        given = som.layout_.reading | given
    files, location = contents.survey(), arguments.data[0]
    if (table := from_parts(files, location)) is not None:
        return parse_table(table, location, is_strict=som is None, **given)
    if len(files) != 1:
        raise DataError(
            location, None, "a map of rows takes one table, or the parts of one in Parquet"
        )
    return parse_table(files[0].blocks(), files[0].entry.location, is_strict=som is None, **given)


def row_names(som: SOM, table: "Table") -> list[str]:
    """From the column that named the training rows, or else their numbers from 1."""
    names = som.layout_.item_names(table) if som.layout_ else None
    return names or [f"row {number}" for number in range(1, len(table) + 1)]


def other_columns(som: SOM, table: "Table") -> dict[str, list[str]]:
    """Those that are not on the map, as they were typed."""
    return {each.name: each.texts() for each in som.layout_.others(table)} if som.layout_ else {}


def with_others(
    result: dict[str, Sequence[object]], others: Mapping[str, Sequence[object]]
) -> dict[str, Sequence[object]]:
    """A command's table, followed by the user's own columns."""
    joined = dict(result)
    for name, values in others.items():
        while name in joined:
            name = f"original_{name}"
        joined[name] = values
    return joined
