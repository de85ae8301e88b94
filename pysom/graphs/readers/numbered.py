"""Edges between numbered vertices, as Pajek and Matrix Market have them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pysom.common.types import Array
from pysom.files.tables.rows import Cells, Rows
from pysom.graphs.readers.graph_file import GraphFile

Listed = tuple[Array, Array, Array]  # sources, targets and weights


def read_pairs(rows: Rows, count: int, file: GraphFile) -> Listed:
    """Ends are numbered from 1 to ``count``. The weight may be left out."""
    sources, targets = (_vertices(rows.column(at), count, rows.lines, file) for at in (0, 1))
    if file.weight is None or rows.filled.max(initial=0) < 3:
        return sources, targets, np.full(len(rows), np.nan)
    return sources, targets, file.parse_weights(rows.column(2), rows.lines)


def read_lists(rows: Rows, count: int, file: GraphFile) -> Listed:
    """Lines of a source and all its targets. Pajek ignores a minus before a number."""
    cells, owners = rows.ragged()
    vertices = _vertices(pc.ascii_ltrim(cells, "-"), count, rows.lines[owners], file)
    firsts = np.searchsorted(owners, owners)
    is_target = firsts < np.arange(len(owners))
    return vertices[firsts][is_target], vertices[is_target], np.full(is_target.sum(), np.nan)


def read_values(rows: Rows, file: GraphFile) -> Array:
    """The cells of a matrix, however they are spread over lines."""
    cells, owners = rows.ragged()
    return np.nan_to_num(file.parse_weights(cells, rows.lines[owners]))


def _vertices(cells: Cells, count: int, lines: Array, file: GraphFile) -> Array:
    is_whole = pc.and_(pc.ascii_is_decimal(cells), pc.less(pc.binary_length(cells), 19))
    numbers = np.asarray(pc.if_else(is_whole, cells, "0").cast(pa.int64()))
    if (unknown := np.flatnonzero((numbers < 1) | (numbers > count))).size:
        raise file.no_such_vertex(lines[unknown[0]], cells[unknown[0]].as_py())
    return np.asarray(numbers - 1, np.int32)
