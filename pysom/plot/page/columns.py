"""A table's columns, or a graph's attributes, for the page."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from pysom.common.classes import is_missing
from pysom.common.types import Array

# The items' values before they are deflated, and the units' means.
MAX_BYTES, MAX_UNIT_CELLS = 24_000_000, 2_000_000
FEWEST_COLUMNS = 4


@dataclass(frozen=True)
class Column:
    """The page has each distinct value once, and in full."""

    name: str
    of_units: Array | None  # the mean; None for text
    levels: Array | list[str] | None = None  # None if the page has no room for the values
    codes: Array | None = None  # each item's level

    @classmethod
    def of_numbers(cls, name: str, values: Array, of_units: Array) -> "Column":
        values = values if values.dtype == np.float32 else values.astype(np.float64)
        return cls(name, of_units, *np.unique(values, return_inverse=True))

    @classmethod
    def of_texts(cls, name: str, texts: list[str]) -> "Column":
        levels: dict[str, int] = {}
        codes = np.array([levels.setdefault(text, len(levels)) for text in texts])
        return cls(name, None, [*levels], codes)

    @property
    def has_numbers(self) -> bool:
        return isinstance(self.levels, np.ndarray)

    def without_values(self) -> "Column":
        return replace(self, levels=None, codes=None)

    def data(self) -> dict[str, Any]:
        fields = {"ofUnits": self.of_units, "levels": self.levels, "codes": self.codes}
        return {"name": self.name, **fields}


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
        return np.ravel(
            table[:, [column]].toarray() if sparse.issparse(table) else table[:, column]
        )

    means = {column: _unit_means(values(column), units, n_units) for column in candidates.tolist()}
    most_varied = sorted(means, key=lambda column: -_spread(means[column]) / scales[column])
    columns, room = dict[int, Column](), MAX_BYTES
    for at in most_varied[: MAX_UNIT_CELLS // n_units]:
        if room > 0 or len(columns) < FEWEST_COLUMNS:
            columns[at] = Column.of_numbers(names[at], values(at), means[at])
            levels = np.asarray(columns[at].levels)
            room -= levels.nbytes + len(units) * np.min_scalar_type(len(levels) - 1).itemsize
        else:
            columns[at] = Column(names[at], means[at])
    return [columns[at] for at in sorted(columns)]


def prototype_columns(prototypes: Array, names: list[str]) -> list[Column]:
    """For a page made without the table."""
    shown = range(min(len(names), MAX_UNIT_CELLS // len(prototypes)))
    return [Column(names[at], _compact(prototypes[:, at])) for at in shown]


def attribute_columns(attributes: Mapping[str, Array], units: Array, n_units: int) -> list[Column]:
    columns = []
    for name, values in attributes.items():
        cells = [None if is_missing(value) else value for value in values.tolist()]
        if all(cell is None or _is_plain_number(cell) for cell in cells):
            numbers = np.array(cells, np.float64)
            means = _unit_means(numbers, units, n_units)
            columns.append(Column.of_numbers(str(name), numbers, means))
        else:
            texts = ["" if cell is None else str(cell) for cell in cells]
            columns.append(Column.of_texts(str(name), texts))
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
    return _compact(np.where(counts > 0, sums / counts.clip(min=1), np.nan))


def _spread(means: Array) -> float:
    known = means[np.isfinite(means)].astype(np.float64)
    return float(np.abs(known - known.mean()).mean()) if len(known) else 0.0


def _compact(means: Array) -> Array:
    """The legend shows three digits of a fraction, but whole numbers in full."""
    sizes = np.abs(means[np.isfinite(means) & (means != 0)])
    fits = sizes.max(initial=0) < 1e6 and sizes.min(initial=1) > np.finfo(np.float32).tiny
    return means.astype(np.float32 if fits else np.float64)
