"""How the rows and columns of a table depart from those that a map was fitted on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from pysom.common.classes import plain_texts
from pysom.common.types import Array, Sparse
from pysom.maps.describing.amounts import against
from pysom.maps.describing.limits import ChangeLimits
from pysom.maps.describing.oddity import Change
from pysom.maps.tables import AS_ASKED, TableLayout, columns_by_name

if TYPE_CHECKING:
    from pysom.files.tables import Column, Table

Found = Iterator[tuple[int | None, Change]]  # with its row, or None if it holds for all


@dataclass(frozen=True)
class Expectations:
    """Each array has a value for each column of the map's matrix."""

    n_known: Array  # training rows that have a value
    n_rows: int
    lows: Array
    highs: Array
    sums: Array
    limits: ChangeLimits

    @classmethod
    def of(cls, values: Array, limits: ChangeLimits) -> "Expectations":
        known = np.count_nonzero(~np.isnan(values), axis=0)
        ends = np.fmin.reduce(values).astype(np.float64), np.fmax.reduce(values).astype(np.float64)
        return cls(known, len(values), *ends, np.nansum(values, axis=0), limits)

    def in_matrix(self, values: Array | Sparse, names: list[str], is_category: Array) -> Found:
        """Of the columns of numbers. Among categories, a gap may stand for a new one."""
        for at in np.flatnonzero(~is_category).tolist() if isinstance(values, np.ndarray) else []:
            yield from self._gaps(names[at], at, np.isnan(values[:, at]))
            yield from self._extremes(names[at], at, values[:, at])

    def in_table(self, table: "Table", layout: TableLayout) -> Found:
        by_name, used = columns_by_name(table), set()
        starts = np.searchsorted(layout.sources, np.arange(len(layout.columns)))
        for (name, categories), at in zip(layout.columns.items(), starts.tolist(), strict=True):
            column = by_name[name] if name in by_name else table.get(name)
            used.add(column)
            if column is None:
                yield None, Change("missing", name, f"the column {name} is not there")
            elif categories:
                yield from self._categories(name, at, column, categories)
            else:
                yield from self._numbers(name, at, column)
        whole = replace(table, columns=[*table.columns, *table.left_out])
        for name in filter(None, [layout.name_column, *layout.left_out]):
            used.add(column := whole.get(name))
            if column is None and layout.left_out.get(name) != AS_ASKED:
                yield None, Change("missing", name, f"the column {name} is not there")
        for name, column in by_name.items():
            if column not in used:
                yield None, new_column(name)

    def _gaps(self, name: str, at: int, is_gap: Array) -> Found:
        if self.n_known[at] == self.n_rows >= self.limits.enough_items:
            change = Change("missing", name, f"it lacks {name}, which all {self.n_rows:,} rows had")
            yield from ((row, change) for row in np.flatnonzero(is_gap).tolist())

    def _numbers(self, name: str, at: int, column: "Column") -> Found:
        if not column.is_numeric:
            yield None, Change("type", name, f"the column {name} holds text, not numbers")
            return
        column, rows = column.without_misfits()
        for row in rows.tolist():
            yield row, Change("type", name, f"{name} is text, not a number")
        values = column.numbers()
        yield from self._gaps(name, at, np.isnan(values) & ~np.isin(np.arange(len(values)), rows))
        yield from self._extremes(name, at, values)

    def _extremes(self, name: str, at: int, values: Array) -> Found:
        low, high = self.lows[at], self.highs[at]
        reach = self.limits.far * (high - low)
        # A column that is nearly always at one end, such as the rim of an image, shows no range.
        n_away = min(
            self.sums[at] - self.n_known[at] * low, self.n_known[at] * high - self.sums[at]
        )
        if self.n_known[at] < self.limits.enough_items or not n_away > reach:
            return
        is_far = (values > low + reach) | (values < high - reach)
        for row in np.flatnonzero(is_far).tolist():
            reason = f"{name} is {against(values[row], low, high)}"
            yield row, Change("high" if values[row] > high else "low", name, reason)

    def _categories(self, name: str, at: int, column: "Column", categories: list[str]) -> Found:
        (texts, codes), known = column.categories(), set(plain_texts(categories))
        yield from self._gaps(name, at, codes < 0)
        n_lone = np.count_nonzero(self.sums[at : at + len(categories)] == 1)
        is_open = n_lone > max(1, self.limits.open_share * self.n_known[at])
        if self.n_known[at] < self.limits.enough_items or is_open:
            return
        is_new = np.array([*(text not in known for text in texts), False])
        for row in np.flatnonzero(is_new[codes]).tolist():
            path = f"{name} = {texts[codes[row]]}"
            yield row, Change("new", path, f"it has {path}, which no row had")


def new_column(name: str) -> Change:
    return Change("new", name, f"the column {name} was not there before", is_of_table=True)


def by_row(found: Found, n_rows: int) -> list[list[Change]]:
    changes: list[list[Change]] = [[] for _ in range(n_rows)]
    for row, change in found:
        marked = replace(change, is_of_table=True) if row is None else change
        for own in changes if row is None else [changes[row]]:
            own.append(marked)
    return changes
