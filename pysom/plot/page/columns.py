"""A table's columns, or a graph's attributes, for the page."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from pysom.common.classes import is_missing
from pysom.common.types import Array
from pysom.trees.forest.outline import shorten

# Items' values, and units' values. Each comes to at most some ten megabytes of the page.
MAX_CELLS, MAX_UNIT_CELLS = 4_000_000, 2_000_000
FEWEST_COLUMNS, LONGEST_TEXT = 4, 300
EXACT_IN_FLOAT32 = 1e6  # the page shows six digits of a fraction, but whole numbers in full


@dataclass(frozen=True)
class Column:
    name: str
    of_units: Array | None  # the mean; None for text
    values: Array | list[str] | None  # None if the page has no room for them

    def data(self) -> dict[str, Any]:
        return {"name": self.name, "ofUnits": self.of_units, "values": self.values}


def table_columns(
    table: Any, names: list[str], units: Array, n_units: int, scales: Array
) -> list[Column]:
    """Of a dense or sparse table. Where not all fit, those that vary most over the map stay."""
    if sparse.issparse(table):
        table = sparse.csc_matrix(table)
        commonest = np.argsort(-np.diff(table.indptr), kind="stable")
        candidates = np.sort(commonest[: MAX_UNIT_CELLS // n_units])
    else:
        candidates = np.arange(table.shape[1])

    def values(column: int) -> Array:
        cells = table[:, [column]].toarray() if sparse.issparse(table) else table[:, column]
        return np.asarray(cells, np.float64).ravel()

    means = {column: _unit_means(values(column), units, n_units) for column in candidates.tolist()}
    most_varied = sorted(means, key=lambda column: -_spread(means[column]) / scales[column])
    best = most_varied[: MAX_UNIT_CELLS // n_units]
    with_values = set(best[: max(MAX_CELLS // len(units), FEWEST_COLUMNS)])
    return [
        Column(names[at], _compact(means[at]), _compact(values(at)) if at in with_values else None)
        for at in sorted(best)
    ]


def prototype_columns(prototypes: Array, names: list[str]) -> list[Column]:
    """For a page made without the table."""
    shown = range(min(len(names), MAX_UNIT_CELLS // len(prototypes)))
    return [Column(names[at], _compact(prototypes[:, at]), None) for at in shown]


def attribute_columns(attributes: dict[str, Array], units: Array, n_units: int) -> list[Column]:
    columns = []
    for name, values in attributes.items():
        cells = [None if is_missing(value) else value for value in values.tolist()]
        if all(cell is None or _is_plain_number(cell) for cell in cells):
            numbers = np.array(cells, np.float64)
            means = _unit_means(numbers, units, n_units)
            columns.append(Column(str(name), _compact(means), _compact(numbers)))
        else:
            texts = ["" if cell is None else shorten(str(cell), LONGEST_TEXT) for cell in cells]
            columns.append(Column(str(name), None, texts))
    return columns


def _is_plain_number(value: Any) -> bool:
    """Longer whole numbers are identifiers, whose last digits a float would change."""
    if isinstance(value, int):
        return not isinstance(value, bool) and abs(value) < 2**53
    return isinstance(value, Real)


def _unit_means(values: Array, units: Array, n_units: int) -> Array:
    is_known = np.isfinite(values)
    counts = np.bincount(units[is_known], minlength=n_units)
    sums = np.bincount(units[is_known], values[is_known], n_units)
    return np.where(counts > 0, sums / counts.clip(min=1), np.nan)


def _spread(means: Array) -> float:
    known = means[np.isfinite(means)]
    return float(np.abs(known - known.mean()).mean()) if len(known) else 0.0


def _compact(values: Array) -> Array:
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    if sizes.max(initial=0) >= EXACT_IN_FLOAT32 or sizes.min(initial=1) < np.finfo(np.float32).tiny:
        return values.astype(np.float64)
    are_whole = (values == np.round(values)).all() and np.isfinite(values).all()
    return values.astype(np.int32 if are_whole else np.float32)
