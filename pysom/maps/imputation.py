"""Filling gaps from the prototypes."""

from typing import Any

import numpy as np

from pysom.common.threads import ordered_map, serial_blas
from pysom.common.types import Array
from pysom.maps import frames
from pysom.maps.search import distances_between
from pysom.maps.tables import TableLayout

# A unit's say falls by the factor e for each such share by which its squared distance exceeds the
# winner's. Several near units give a steadier value than the winner alone.
SOFTNESS = 0.25
BLOCK_ITEMS = 64  # their distances to all units stay in the cache


@serial_blas()
def estimates(
    items: Array, points: Array, codebook: Array, hits: Array, softness: float, threads: int
) -> Array:
    """For each item, a mean of the rows of ``codebook`` whose ``points`` are near it."""
    used = np.flatnonzero(hits)
    points, codebook, hits = points[used], codebook[used], hits[used]

    def estimate(block: Array) -> Array:
        squared = np.square(distances_between(block, points, True, 1))
        least = squared.min(axis=1, keepdims=True)
        with np.errstate(over="ignore"):
            weights = hits * np.exp((least - squared) / (softness * least + 1e-300))
        means: Array = weights / weights.sum(axis=1, keepdims=True) @ codebook
        return means

    blocks = (items[top : top + BLOCK_ITEMS] for top in range(0, len(items), BLOCK_ITEMS))
    return np.concatenate(list(ordered_map(estimate, blocks, threads)))


def filled_frame(frame: Any, filled: Array, is_gap: Array, layout: TableLayout | None) -> Any:
    """``frame`` with its gaps taken from the matrix ``filled``. A category is the likeliest."""
    from pysom.files.tables import from_frame

    table, changed = (
        from_frame(frame.reset_index(drop=True) if hasattr(frame, "iloc") else frame),
        {},
    )
    for at, column in enumerate(table.every_column):
        if layout is None:
            places, categories = np.array([at]), []
        elif column.name in layout.columns:
            categories = layout.columns[column.name]
            places = np.flatnonzero(layout.sources == list(layout.columns).index(column.name))
        else:
            continue
        # A category that is new to the map is no gap in the table.
        rows = np.flatnonzero(column.categories()[1] < 0 if categories else is_gap[:, places[0]])
        if len(rows):
            values = filled[rows][:, places]
            guesses = np.array(categories)[values.argmax(axis=1)] if categories else values[:, 0]
            changed[at] = _with_values(column, rows, guesses)
    return frames.with_columns(frame, changed)


def _with_values(column: Any, rows: Array, values: Array) -> list[Any]:
    """The column's cells with these numbers or texts in these rows, in the column's own type."""
    import pyarrow as pa

    kind, cells = column.cells.type, column.cells.to_pylist()
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    if pa.types.is_duration(kind):
        digits = {"s": 0, "ms": 3}.get(kind.unit, 6)
        values, kind = (values.round(digits) * 1e6).round().astype(np.int64), pa.duration("us")
    elif values.dtype.kind != "f":
        kind = pa.string() if pa.types.is_null(kind) else kind
    elif pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        values = values.round()
    elif not pa.types.is_decimal(kind):
        kind, cells = pa.float64(), column.numbers().tolist()
    guesses = pa.array(values).cast(kind, safe=False).to_pylist()
    for row, guess in zip(rows.tolist(), guesses, strict=True):
        cells[row] = guess
    return list(cells)
