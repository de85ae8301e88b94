"""A table with named columns, from rows of text, a Parquet file or a DataFrame."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from pysom.common.errors import DataError
from pysom.common.memory import require_memory
from pysom.files.tables.columns import Column, Origin
from pysom.files.tables.headers import is_unnamed
from pysom.files.tables.numbers import shown_decimal_mark
from pysom.files.tables.rows import Rows

PARQUET_MAGIC = b"PAR1"
_DECIMAL_SAMPLE = 50  # columns


@dataclass(frozen=True)
class Table:
    """Columns of equal length. Without a header they are called "column 1" and so on."""

    origin: Origin
    columns: list[Column]
    row_names: Column | None = None  # R's, or pandas' index; it is not among the columns
    has_header: bool = True

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else len(self.row_names or ())

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def every_column(self) -> list[Column]:
        """With the row names first."""
        return self.columns if self.row_names is None else [self.row_names, *self.columns]

    def find(self, wanted: str | int) -> Column:
        """A column by its name, in any case, or by its number in the file, from 1."""
        every = self.every_column
        text = str(wanted)
        for fold in (str, str.casefold) if isinstance(wanted, str) else ():
            found = [column for column in every if fold(column.name) == fold(text)]
            if len(found) > 1:
                cause = f"{len(found)} columns are called {text!r}; give its number, from 1"
                raise DataError(self.origin.location, None, cause)
            if found:
                return found[0]
        if text.isdecimal() and 1 <= int(text) <= len(every):
            return every[int(text) - 1]
        if text.isdecimal():
            cause = f"it has no column {text}; count from 1 to {len(every)}"
        elif self.has_header:
            shown = ", ".join(self.names[:20]) + (", ..." if len(self.columns) > 20 else "")
            cause = f"no column is called {text!r}; it has {shown}"
        else:
            cause = f"it has no header, so no column is called {text!r}; give a number, from 1"
        raise DataError(self.origin.location, None, cause)


def from_rows(rows: Rows, header: Sequence[str] | None, decimal: str | None = None) -> Table:
    """The rows below a header. Columns that have neither a name nor a value are dropped."""
    sample = (cell for cells in rows.head for cell in cells[:_DECIMAL_SAMPLE])
    origin = Origin(rows.location, rows.lines, rows.separator, decimal, shown_decimal_mark(sample))
    names = list(header or ())
    columns, row_names = [], None
    for at in range(max(len(rows.columns), len(names))):
        name = names[at] if at < len(names) else ""
        if not name and not rows.filled(at).any():
            continue
        is_short = at >= len(rows.columns)
        cells = pa.chunked_array([pa.repeat("", len(rows))]) if is_short else rows.columns[at]
        column = Column(name or f"column {at + 1}", cells, origin)
        if at == 0 and header and is_unnamed(name):
            row_names = column
        elif not (name and is_unnamed(name)):  # an older index, saved again by pandas
            columns.append(column)
    return Table(origin, columns, row_names, has_header=bool(header))


def from_parquet(blocks: Iterable[bytes], location: str) -> Table:
    import pyarrow.parquet

    content = pa.BufferReader(b"".join(blocks))
    try:
        file = pyarrow.parquet.ParquetFile(content)
        n_cells = file.metadata.num_rows * file.metadata.num_columns
        require_memory(8 * n_cells, f"{location}, with {n_cells:,} cells,", "")
        table = file.read(use_threads=False)
        index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    except MemoryError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise DataError(location, None, f"it is damaged or cut short ({error})") from None
    named = list(zip(table.column_names, table.columns, strict=True))
    return _from_arrow(named, index[0] if len(index) == 1 else None, location)


def is_table_in_memory(data: object) -> bool:
    """Whether it is a DataFrame of pandas or Polars, or an Arrow table."""
    return hasattr(data, "columns") and hasattr(data, "shape")


def from_frame(frame: Any, location: str = "the DataFrame", keeps_numbers: bool = False) -> Table:
    """pandas' index becomes the row names. If it is 0, 1, 2... it is kept only when asked for."""
    if not hasattr(frame, "iloc"):
        table = pa.table(frame)
        return _from_arrow(
            list(zip(table.column_names, table.columns, strict=True)), None, location
        )
    named = [(str(name), _from_series(series)) for name, series in frame.items()]
    is_default = frame.index.name is None and frame.index.equals(frame.reset_index(drop=True).index)
    if is_default and not keeps_numbers:
        return _from_arrow(named, None, location)
    index = "" if frame.index.name is None else str(frame.index.name)
    return _from_arrow([(index, _from_series(frame.index.to_series())), *named], index, location)


def _from_series(series: Any) -> Any:
    try:
        cells = pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # objects of several types
        cells = pa.array(series.map(str, na_action="ignore"), pa.string(), from_pandas=True)
    return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])


def _from_arrow(named: list[tuple[str, Any]], index: object, location: str) -> Table:
    origin = Origin(location)
    columns = [Column(name, cells, origin) for name, cells in named]
    for at, column in enumerate(columns):
        if column.name == index or (at == 0 and is_unnamed(column.name)):
            return Table(origin, columns[:at] + columns[at + 1 :], column)
    return Table(origin, columns)
