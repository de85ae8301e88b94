"""Tables whose columns have types: Parquet files and DataFrames."""

from collections.abc import Iterable, Sequence
from typing import Any
from urllib.parse import unquote

import numpy as np
import pyarrow as pa

from pysom.common.errors import DataError
from pysom.common.memory import require_memory
from pysom.files.contents import File
from pysom.files.tables.columns import Column, Origin
from pysom.files.tables.table import Table, is_unnamed


def from_frame(frame: Any, location: str = "the DataFrame", keeps_numbers: bool = False) -> Table:
    """pandas' index becomes the row names. If it is 0, 1, 2... it is kept only when asked for."""
    if not hasattr(frame, "iloc"):
        return _from_arrow(pa.table(frame), [], location)
    index = frame.index
    is_default = index.name is None and index.equals(frame.reset_index(drop=True).index)
    n_levels = 0 if is_default and not keeps_numbers else index.nlevels
    levels = [index.get_level_values(at).to_series() for at in range(n_levels)]
    series = [*levels, *(each for _, each in frame.items())]
    names = [_label(each.name) for each in series]
    table = pa.table([*map(_from_series, series)], names=names)
    return _from_arrow(table, range(n_levels), location)


def _label(name: object) -> str:
    parts = name if isinstance(name, tuple) else [name]
    return " ".join(str(part) for part in parts if part not in (None, ""))


def _from_series(series: Any) -> Any:
    try:
        return pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # objects of several types
        return pa.array(series.map(str, na_action="ignore"), pa.string(), from_pandas=True)


def from_parts(files: Sequence[File], location: str) -> Table | None:
    """None unless they are Parquet, as Spark writes it. A folder year=2024 gives a column."""
    parts = [file for file in files if "/_" not in "/" + file.entry.name]
    if {part.suffix for part in parts} != {".parquet"}:
        return None
    tables, levels = [], list[int]()
    for part in parts:
        table, levels = _read_parquet(part.blocks(), part.entry.location)
        for folder in part.entry.name.split("/")[:-1]:
            key, _, value = map(unquote, folder.partition("="))
            if value and key not in table.column_names:
                text = pa.scalar("" if value == "__HIVE_DEFAULT_PARTITION__" else value)
                table = table.append_column(key, pa.repeat(text, len(table)).dictionary_encode())
        tables.append(table)
    try:
        return _from_arrow(pa.concat_tables(tables, promote_options="permissive"), levels, location)
    except pa.ArrowException as error:
        raise DataError(location, None, f"its parts are not of one table ({error})") from None


def from_parquet(blocks: Iterable[bytes], location: str) -> Table:
    return _from_arrow(*_read_parquet(blocks, location), location)


def _read_parquet(blocks: Iterable[bytes], location: str) -> tuple[Any, list[int]]:
    """With what pandas keeps only in the metadata, and the positions of its index's levels."""
    import pyarrow.parquet

    content = pa.BufferReader(b"".join(blocks))
    try:
        file = pyarrow.parquet.ParquetFile(content)
        n_cells = file.metadata.num_rows * file.metadata.num_columns
        require_memory(8 * n_cells, f"{location}, with {n_cells:,} cells,", "")
        table = file.read(use_threads=False)
        pandas, levels = table.schema.pandas_metadata or {}, []
        for column in pandas.get("columns", []):
            at = table.schema.get_field_index(str(column["field_name"]))
            if column["pandas_type"] == "categorical" and at >= 0:
                table = table.set_column(at, column["field_name"], table[at].dictionary_encode())
        for level in pandas.get("index_columns", []):
            if isinstance(level, str):
                levels.append(table.schema.get_field_index(level))
                continue
            steps = range(level["start"], level["stop"], level["step"])
            if len(steps) == len(table) and (level["name"] or steps != range(len(table))):
                levels.append(table.num_columns)
                cells = pa.array(np.arange(steps.start, steps.stop, steps.step))
                table = table.append_column(_label(level["name"]), cells)
    except MemoryError:
        raise
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
        raise DataError(location, None, f"it is damaged or cut short ({error})") from None
    return table, [at for at in levels if at >= 0]


def _from_arrow(table: Any, levels: Sequence[int], location: str) -> Table:
    """An index of one level gives the row names. Several levels are the first columns."""
    origin, names = Origin(location), table.column_names
    order = [*levels, *(at for at in range(len(names)) if at not in levels)]
    columns = []
    for place, at in enumerate(order, 1):
        is_nameless = not names[at] or names[at].startswith("__index_level_")
        columns.append(Column(f"column {place}" if is_nameless else names[at], table[at], origin))
    if len(levels) == 1 or (names and not levels and is_unnamed(names[0])):
        return Table(origin, columns[1:], columns[0])
    return Table(origin, columns)
