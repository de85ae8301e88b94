"""The one reader of tables: delimited text and Parquet.

``delimited`` splits text into cells, ``headers`` finds what stands above the data, and ``columns``
turns cells into numbers. Readers that know more of their files, as those of edge lists and label
files do, choose the header themselves from the same parts.
"""

import os
import re
from collections.abc import Callable, Iterable

import pyarrow.compute as pc

from pysom.common.errors import DataError, warn_of_data
from pysom.common.types import PathLike
from pysom.files.contents import file_blocks
from pysom.files.decoding import decode_blocks
from pysom.files.streams import peek
from pysom.files.tables import headers
from pysom.files.tables.columns import Column
from pysom.files.tables.delimited import Delimited
from pysom.files.tables.numbers import is_number
from pysom.files.tables.rows import Rows
from pysom.files.tables.separators import SPACES
from pysom.files.tables.table import (
    PARQUET_MAGIC,
    Table,
    from_frame,
    from_parquet,
    from_rows,
    is_table_in_memory,
)

__all__ = [
    "Column",
    "Table",
    "from_frame",
    "is_table_in_memory",
    "open_table",
    "parse_table",
    "read_table",
]

_TOTALS = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)
_WORKBOOK_MAGIC = (b"PK\3\4", b"\xd0\xcf\x11\xe0")


def read_table(
    path: PathLike,
    *,
    header: bool | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
) -> Table:
    """Read a file. ``header`` and ``decimal`` ("." or ",") are found from it unless given."""
    location = os.path.expanduser(os.fspath(path))
    blocks = file_blocks(location)
    return parse_table(blocks, location, header=header, decimal=decimal, encoding=encoding)


def parse_table(
    blocks: Iterable[bytes],
    location: str,
    *,
    header: bool | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
) -> Table:
    """Like ``read_table``, for a source that is already open."""
    content = open_table(blocks, location, encoding)
    table = content if isinstance(content, Table) else _from_text(content, header, decimal)
    if not len(table):
        raise DataError(location, None, "it holds no rows")
    return table


def open_table(
    blocks: Iterable[bytes], location: str, encoding: str, rewrite: Callable[[str], str] = str
) -> Table | Delimited:
    """A Parquet file's table, or text that is yet to be split, with each piece rewritten."""
    first, blocks = peek(blocks, 1024)
    if first.startswith(_WORKBOOK_MAGIC):
        raise DataError(location, None, "it is a workbook or a zip file; save the table as CSV")
    if first.startswith(PARQUET_MAGIC) and b"\0" in first:
        return from_parquet(blocks, location)
    return Delimited(map(rewrite, decode_blocks(blocks, location, encoding)), location)


def skip_titles(rows: Rows, count: int) -> Rows:
    if count:
        warn_of_data(str(rows.error(0, "the text above the header was skipped")))
    return rows[count:]


def _from_text(text: Delimited, has_header: bool | None, decimal: str | None) -> Table:
    rows = text.split(_separator(text))
    width = headers.usual_width(rows.widths[: len(rows.head)].tolist())
    rows = rows[~rows.marked() | (rows.widths == width)]  # "#x" is a comment unless it fits
    if not len(rows):
        return from_rows(rows, None)
    if has_header is not False:
        rows = skip_titles(rows, headers.count_titles(rows))
    header = headers.with_row_names(rows.head[0], rows[1:])
    if has_header is None:
        is_short = len(header) > rows.widths[0]
        has_header = is_short or headers.starts_with_header([header, *rows.head[1:]])
    if has_header:
        rows = rows[1:]
    else:
        commented = headers.commented_headers(text, rows.separator, width)
        header = commented[0][1] if commented and commented[0][0] == text.comments[-1][0] else []
    filled = max([len(header), *(len(cells) for cells in rows.head)])
    width = max(len(header), min(filled, width))
    rows.check_width(width, width)
    return from_rows(_without_totals(rows), header, decimal)


def _without_totals(rows: Rows) -> Rows:
    first = rows.columns[0]
    if len(rows) < 3 or not _TOTALS.fullmatch(last := first[-1].as_py()):
        return rows
    if pc.index(first, last).as_py() < len(rows) - 1:  # it is a category
        return rows
    warn_of_data(str(rows.error(len(rows) - 1, "this row of totals was skipped")))
    return rows[: len(rows) - 1]


def _separator(text: Delimited) -> str:
    """Spaces part the cells only if they part them evenly; otherwise there is one column."""
    separator = text.separator()
    if (
        separator == ","
        and text.head
        and re.fullmatch(r"\w+", text.head[0])
        and all(map(is_number, text.head[1:]))
    ):
        return "\t"  # one heading, above decimal commas
    if separator != SPACES or any(is_number(word) for line in text.head for word in line.split()):
        return separator
    return SPACES if text.head and len(text.head[0].split()) > 1 else "\t"
