"""The one reader of tables: delimited text, Parquet and DataFrames.

``delimited`` splits text into cells, ``layout`` finds the header and the rows among them, and
``columns`` turns cells into numbers. ``Table.select`` then gives each column the part that the user
has asked for.
"""

import os
from collections.abc import Iterable
from typing import Any

from pysom.common.errors import DataError
from pysom.files.contents import Contents, file_blocks
from pysom.files.decoding import decode_blocks
from pysom.files.options import Options
from pysom.files.sources import StorageOptions, list_files
from pysom.files.streams import peek, plain_suffix
from pysom.files.tables.columns import Column
from pysom.files.tables.delimited import ONE_COLUMN, SPACES, Delimited
from pysom.files.tables.header import Kind
from pysom.files.tables.layout import lay_out
from pysom.files.tables.numbers import is_number
from pysom.files.tables.table import Table
from pysom.files.tables.typed import from_frame, from_parquet, from_parts

__all__ = ["Column", "Kind", "Table", "from_frame", "from_parts", "parse_table", "read_table"]

_WORKBOOK_MAGIC = (b"PK\3\4", b"\xd0\xcf\x11\xe0")
_ANY_KIND = Kind()


def read_table(source: Any, storage_options: StorageOptions = None, **options: Any) -> Table:
    """A file, a folder of Parquet parts or a DataFrame, with the options of ``parse_table``."""
    return parse_table(*open_source(source, storage_options), **options)


def open_source(
    source: Any, storage_options: StorageOptions = None
) -> tuple[Table | Iterable[bytes], str]:
    """The table of a DataFrame or a folder, or else a file's content; and what to call it."""
    if hasattr(source, "columns"):
        return from_frame(source), "the DataFrame"
    location = os.path.expanduser(os.fspath(source))
    entries = list_files(location, storage_options)
    if len(entries) != 1 or not entries[0].is_named:
        with Contents(entries) as contents:
            if (table := from_parts(contents.survey(), location)) is not None:
                return table, location
    return file_blocks(location, storage_options), location


def parse_table(
    content: Table | Iterable[bytes],
    location: str,
    *,
    is_strict: bool = True,
    kind: Kind = _ANY_KIND,
    **given: Any,
) -> Table:
    """``given`` are fields of ``Options``, and ``is_strict`` is that of ``Table.select``."""
    options = Options(**given)
    table = open_table(content, location, options.encoding)
    if isinstance(table, Delimited):
        table = lay_out(table.rows(_separator(table, options)), kind, options)
    if not len(table):
        raise DataError(location, None, "it holds no rows")
    return table.select(options, is_strict)


def open_table(
    content: Table | Iterable[bytes], location: str, encoding: str | None
) -> Table | Delimited:
    """A typed table, or text that is yet to be split."""
    if isinstance(content, Table):
        return content
    first, blocks = peek(content, 1024)
    if first.startswith(_WORKBOOK_MAGIC):
        raise DataError(location, None, "it is a workbook or a zip file; save the table as CSV")
    if first.startswith(b"PAR1") and b"\0" in first:
        return from_parquet(blocks, location)
    pieces = decode_blocks(blocks, location, encoding)
    # Files that were joined each bring their byte-order mark.
    return Delimited((piece.replace("\ufeff", "") for piece in pieces), location)


def _separator(text: Delimited, options: Options) -> str:
    """Below a single heading, a mark that parts the rows unevenly is punctuation in one column."""
    separator = text.separator()
    rows = text.trial(separator)
    is_one_heading = len(rows) > 1 and rows.widths[0] == 1
    if separator == SPACES:
        is_even = 3 * (rows.widths[len(rows) // 2 :] == rows.usual_width).sum() >= len(rows)
        is_one = is_one_heading and plain_suffix(text.location) in (".csv", ".tsv")
        return SPACES if is_even and rows.usual_width > 1 and not is_one else ONE_COLUMN
    if not is_one_heading:
        return separator
    heading, parted = rows.head[0][0], rows[(rows.widths > 1).argmax() :]
    n_even = (parted.widths == max(parted.usual_width, 2)).sum()
    is_uneven = n_even <= max(len(parted) / 2, 1)
    are_decimals = all(is_number(separator.join(cells)) for cells in rows.head[1:])
    is_one = is_uneven or (are_decimals and " " not in heading) or options.columns == (heading,)
    return ONE_COLUMN if is_one else separator
