"""A table with a row for each edge."""

import re
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pysom import _core
from pysom.common.classes import plain_texts
from pysom.common.types import Array
from pysom.files.tables import Column, Table
from pysom.files.tables.columns import encode
from pysom.files.tables.rows import Cells
from pysom.graphs.edges import LARGEST_WEIGHT, Edges, Listing, two_sides, weight_fault
from pysom.graphs.tables.choice import Choice, choose_ends, choose_weight, is_nameless, named_ends

# A whole number as pandas, NumPy and R write a float: 2.0, 2.000e+00 and 1e+05.
_FLOAT = re.compile(r"-?(?:[0-9]{1,18}[.,]0+|[0-9](?:\.[0-9]{1,30})?[eE]\+[01]?[0-9])")
_WHOLE = re.compile(r"-?[0-9]+")
_EDGES_AT_ONCE = 1 << 20  # between them, Ctrl-C is noticed


def list_edges(table: Table, choice: Choice) -> Listing:
    if not len(table):
        return Listing(Edges(0, np.zeros(0, int), np.zeros(0, int), None), [])
    ends = _cytoscape_ends(table, choice) or choose_ends(table, choice)
    for end in ends:
        if pc.min(lengths := pc.binary_length(end.strings)).as_py() == 0:
            cause = "an edge needs two vertices, separated as on the other lines"
            raise table.origin.error(pc.index(lengths, 0).as_py(), cause)
    column = choose_weight(table, ends, choice)
    weights, title = (None, None) if column is None else (read_weights(column), column.name)
    if choice.bipartite:
        (left, sources, _), (right, targets, _) = (_plain_vertices(end, end) for end in ends)
        sides = ["left", "right"] if any(map(is_nameless, ends)) else [end.name for end in ends]
        return two_sides(Edges(0, sources, targets, weights, title), left, right, sides)
    names, sources, targets = _plain_vertices(*ends)
    return Listing(Edges(len(names), sources, targets, weights, title), names)


def _cytoscape_ends(table: Table, choice: Choice) -> tuple[Column, Column] | None:
    """Its table of edges has the ends only in a name such as "A (binds) B"."""
    if choice.ends or not {"name", "interaction"} <= set(table.names) or named_ends(table.names):
        return None
    parts = pc.extract_regex(table.find("name").strings, r"^(?P<a>.+) \([^()]+\) (?P<b>.+)$")
    first, second = (Column("name", pc.struct_field(parts, end), table.origin) for end in "ab")
    return None if parts.null_count else (first, second)


def _plain_vertices(first: Column, second: Column) -> tuple[list[str], Array, Array]:
    names, sources, targets = number_vertices(first.strings, second.strings)
    if (plain := plain_names(names)) is names:
        return names, sources, targets
    names, merged = encode(pa.chunked_array([plain], pa.string()))
    return names, merged[sources], merged[targets]


def read_weights(column: Column) -> Array:
    """NaN where there is none."""
    remedy = "correct it, or set weight to another column or to none"
    weights = column.numbers("weight", remedy)
    if (bad := np.flatnonzero((weights < 0) | (weights > LARGEST_WEIGHT))).size:
        row = int(bad[0])
        fault = f'the weight "{column.text(row)}" is {weight_fault(weights[row])}'
        raise column.origin.error(row, f"{fault}; {remedy}")
    return weights


def plain_names(names: list[str]) -> list[str]:
    """One spelling for each name, or the same list if all have it already.

    If all names are whole numbers, 1.0 is 1; otherwise, as among versions, it stays as typed.
    """
    names = plain_texts(names)
    joined = "\n".join(names)
    if not any(mark in joined for mark in ".,+"):
        return names
    floats = {name: Decimal(name.replace(",", ".")) for name in names if _FLOAT.fullmatch(name)}
    if any(value != int(value) for value in floats.values()) or not all(
        name in floats or _WHOLE.fullmatch(name) for name in names
    ):
        return names
    return [str(int(floats[name])) if name in floats else name for name in names]


def number_vertices(sources: Cells, targets: Cells) -> tuple[list[str], Array, Array]:
    """The names in order of appearance, and the ends' positions among them."""
    names = _core.VertexNames()
    batches = pa.table([sources, targets], ["source", "target"]).to_batches(_EDGES_AT_ONCE)
    ends = [names.number_ends(*map(_buffers, batch.columns)) for batch in batches if len(batch)]
    first, second = (np.concatenate(side) for side in zip(*ends, strict=True))
    return names.to_list(), first, second


def _buffers(cells: Cells) -> tuple[Array, Array]:
    _, offsets, data = cells.buffers()
    starts = np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset)
    return starts, np.frombuffer(data or b"", np.uint8)
