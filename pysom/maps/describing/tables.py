"""What can be said of the rows of a table."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from pysom.common.types import Array, Sparse
from pysom.maps.describing.amounts import Amounts, against, quantiles
from pysom.maps.describing.company import Company
from pysom.maps.describing.contrast import Facts
from pysom.maps.describing.limits import ChangeLimits
from pysom.maps.describing.marks import Categories, Marks
from pysom.maps.describing.oddity import Change, Oddity
from pysom.maps.describing.table_changes import Expectations, by_row
from pysom.maps.rows import as_dense
from pysom.maps.tables import TableLayout

BLOCK_CELLS = 1 << 17


@dataclass(frozen=True)
class Columns:
    """The training rows, in their columns' own units."""

    values: Array | Sparse
    names: list[str]
    is_category: Array
    scales: Array | None
    limits: ChangeLimits = field(default_factory=ChangeLimits)

    def facts(self) -> list[Facts]:
        """Of a sparse matrix, only which columns a row has."""
        if not isinstance(self.values, np.ndarray):
            return [Marks(self.values != 0, self.names)]
        names, is_category = np.array(self.names, object), self.is_category
        if not is_category.any():
            return [Amounts(self.values, self.names)]
        has = sparse.csr_matrix(self.values[:, is_category] == 1)
        amounts = Amounts(self.values[:, ~is_category], names[~is_category].tolist())
        return [Categories(has, names[is_category].tolist()), amounts]

    def changes(self, given: Any, layout: TableLayout | None) -> list[list[Change]]:
        """Of a table with the layout that it should have, or of a matrix."""
        if not isinstance(self.values, np.ndarray):
            return [[] for _ in range(len(given) if layout else given.shape[0])]
        expected = Expectations.of(self.values, self.limits)
        if layout is not None:
            return by_row(expected.in_table(given, layout), len(given))
        return by_row(expected.in_matrix(given, self.names, self.is_category), given.shape[0])

    def oddities(self, rows: Array | Sparse, company: Company) -> list[Oddity]:
        differences, step = [], max(1, BLOCK_CELLS // len(self.names))
        for top in range(0, rows.shape[0], step):
            block = slice(top, top + step)
            differences += self._differences(as_dense(rows[block]), company.others[block])
        oddities = []
        for at, changes in enumerate(self.changes(rows, None)):
            missing = [each.path for each in changes if each.change == "missing"]
            nearest, cluster = company.whereabouts(at)
            oddity = Oddity(nearest, cluster, [], False, missing, differences[at], changes, "row")
            oddities.append(oddity)
        return oddities

    @cached_property
    def _usual_ranges(self) -> Array:
        """(2, columns): the ends between which nearly all rows lie."""
        ends, rim = np.full((2, self.values.shape[1]), np.nan), self.limits.rim_share
        if isinstance(self.values, np.ndarray) and len(self.values) * rim >= 1:
            ends = quantiles(np.sort(self.values.T), np.array([rim, 1 - rim]))
        dtype = np.result_type(self.values.dtype, np.float32)
        return np.where(self.is_category, np.nan, ends).astype(dtype)

    def _differences(self, rows: Array, alike: Array) -> list[list[str]]:
        """The columns in which each row lies outside its look-alikes, or nearly all rows."""
        reasons: list[list[str]] = [[] for _ in rows]
        if not alike.size:
            return reasons
        others = as_dense(self.values[alike.ravel()]).reshape(*alike.shape, -1)
        others[alike < 0] = np.nan
        lows, highs = np.fmin.reduce(others, axis=1), np.fmax.reduce(others, axis=1)
        locally, overall = _outside(rows, lows, highs), _outside(rows, *self._usual_ranges)
        # Of a column of categories, only the one that the row has is named.
        gaps = np.maximum(locally, overall) * ~(self.is_category & (rows == 0))
        gaps /= 1 if self.scales is None else self.scales
        nearly_all = f"{1 - 2 * self.limits.rim_share:.0%} of all rows"
        for row, at in self._widest(gaps):
            name, value = self.names[at], rows[row, at]
            if self.is_category[at]:
                reason = f"{name}, unlike all similar rows"
            elif overall[row, at] > locally[row, at]:
                reason = f"{name} is {against(value, *self._usual_ranges[:, at])} in {nearly_all}"
            else:
                usual = lows[row, at], highs[row, at]
                reason = f"{name} is {against(value, *usual)} in similar rows"
            reasons[row].append(reason)
        return reasons

    def _widest(self, gaps: Array) -> Iterator[tuple[int, int]]:
        """The rows and columns of the gaps that are worth telling, each row's widest first."""
        widest = gaps.max(axis=1, keepdims=True)
        errors = np.square(gaps / np.where(widest > 0, widest, 1))
        least = (self.limits.least_share * errors.sum(axis=1, keepdims=True)).clip(1e-300, 1)
        rows, columns = np.nonzero(errors >= least)
        order = np.lexsort((-errors[rows, columns], rows))
        kept = order[np.arange(len(rows)) - np.searchsorted(rows, rows) < self.limits.most_reasons]
        return zip(rows[kept].tolist(), columns[kept].tolist(), strict=True)


def _outside(rows: Array, lows: Array, highs: Array) -> Array:
    """How far each cell lies beyond its range; 0 where either is unknown."""
    return np.asarray(np.nan_to_num(np.abs(rows.astype(np.float64) - rows.clip(lows, highs))))
