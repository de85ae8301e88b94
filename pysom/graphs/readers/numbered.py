"""Edges between numbered vertices, as Pajek and Matrix Market have them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pysom.common.types import Array
from pysom.files.tables.columns import Column, Origin
from pysom.files.tables.delimited import Delimited
from pysom.files.tables.rows import Cells
from pysom.files.tables.separators import SPACES
from pysom.graphs.readers.graph_file import GraphFile
from pysom.graphs.tables.edge_table import read_weights

Listed = tuple[Array, Array, Array]  # sources, targets and weights
NO_EDGES: Listed = np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0)


def read_pairs(
    body: str, line: int, count: int, widths: tuple[int, int], file: GraphFile
) -> Listed:
    """Ends are numbered from 1 to ``count``. A line has from ``widths[0]`` to ``[1]`` fields."""
    rows = Delimited([body], file.path, line).split(SPACES)
    if "%" in body or "#" in body:
        rows = rows[~rows.marked()]
    rows.check_width(*widths)
    if not len(rows):
        return NO_EDGES
    sources, targets = (_vertices(cells, count, rows.lines, file) for cells in rows.columns[:2])
    if len(rows.columns) < 3 or file.weight is None:
        return sources, targets, np.full(len(rows), np.nan)
    origin = Origin(file.path, rows.lines, SPACES, file.options.decimal)
    return sources, targets, read_weights(Column("column 3", rows.columns[2], origin))


def read_lists(body: str, line: int, count: int, file: GraphFile) -> Listed:
    """Lines of a source and all its targets. Pajek ignores a minus before a number."""
    texts = pc.ascii_trim_whitespace(pa.array(body.split("\n"), pa.string()))
    is_used = np.asarray(pc.match_substring_regex(texts, "^[^%#]"), dtype=bool)
    lists = pc.ascii_split_whitespace(texts.filter(is_used))
    rows, starts = np.asarray(pc.list_parent_indices(lists)), np.asarray(lists.offsets)[:-1]
    lines = line + np.flatnonzero(is_used)[rows]
    vertices = _vertices(pc.ascii_ltrim(lists.flatten(), "-"), count, lines, file)
    sources, targets = np.delete(vertices[starts[rows]], starts), np.delete(vertices, starts)
    return sources, targets, np.full(len(sources), np.nan)


def _vertices(cells: Cells, count: int, lines: Array, file: GraphFile) -> Array:
    is_whole = pc.and_(pc.ascii_is_decimal(cells), pc.less(pc.binary_length(cells), 19))
    numbers = np.asarray(pc.if_else(is_whole, cells, "0").cast(pa.int64()))
    if (unknown := np.flatnonzero((numbers < 1) | (numbers > count))).size:
        raise file.no_such_vertex(lines[unknown[0]], cells[unknown[0]].as_py())
    return np.asarray(numbers - 1, np.int32)
