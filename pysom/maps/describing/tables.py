"""What can be said of the rows of a table."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from pysom.common.types import Array, Sparse
from pysom.maps.describing.amounts import Amounts, against, quantiles
from pysom.maps.describing.company import Company
from pysom.maps.describing.contrast import Facts
from pysom.maps.describing.marks import Categories, Marks
from pysom.maps.describing.oddity import Change, Oddity
from pysom.maps.describing.table_changes import Expectations, by_row
from pysom.maps.rows import as_dense
from pysom.maps.tables import TableLayout

# A column is a reason if it holds this share of what parts a row from its look-alikes.
LEAST_SHARE, MOST_REASONS = 0.1, 3
RIM_SHARE = 0.01  # at each end of a column; a few far rows are much like each other


@dataclass(frozen=True)
class Columns:
    """The training rows, in their columns' own units."""

    values: Array | Sparse
    names: list[str]
    is_category: Array
    scales: Array | None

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
        expected = Expectations.of(self.values)
        if layout is not None:
            return by_row(expected.in_table(given, layout), len(given))
        return by_row(expected.in_matrix(given, self.names, self.is_category), given.shape[0])

    def oddities(self, rows: Array | Sparse, company: Company) -> list[Oddity]:
        oddities = []
        for at, changes in enumerate(self.changes(rows, None)):
            differences = self._differences(as_dense(rows[at : at + 1])[0], company.others(at))
            missing = [each.path for each in changes if each.change == "missing"]
            oddity = replace(company.oddity(at), missing=missing, differences=differences)
            oddities.append(replace(oddity, changes=changes, noun="row"))
        return oddities

    @cached_property
    def _usual_ranges(self) -> Array:
        """(2, columns): the ends between which nearly all rows lie."""
        ends = np.full((2, self.values.shape[1]), np.nan)
        if isinstance(self.values, np.ndarray) and len(self.values) * RIM_SHARE >= 1:
            ends = quantiles(np.sort(self.values.T), np.array([RIM_SHARE, 1 - RIM_SHARE]))
        return np.where(self.is_category, np.nan, ends).astype(
            np.result_type(self.values.dtype, np.float32)
        )

    def _differences(self, row: Array, alike: Array) -> list[str]:
        """The columns in which it lies outside its look-alikes, or outside nearly all rows."""
        if not len(alike):
            return []
        others = as_dense(self.values[alike])
        ranges = np.array([[np.fmin.reduce(others), np.fmax.reduce(others)], self._usual_ranges])
        both = np.nan_to_num(np.abs(row.astype(np.float64) - row.clip(ranges[:, 0], ranges[:, 1])))
        # Of a column of categories, only the one that the row has is named.
        gaps, sides = both.max(axis=0) * ~(self.is_category & (row == 0)), both.argmax(axis=0)
        if not gaps.any():
            return []
        gaps /= 1 if self.scales is None else self.scales
        errors = np.square(gaps / gaps.max())
        worst = np.argsort(-errors, kind="stable")[:MOST_REASONS]
        reasons = []
        for at in worst[errors[worst] >= min(LEAST_SHARE * errors.sum(), 1)].tolist():
            if self.is_category[at]:
                reasons.append(f"{self.names[at]}, unlike all similar rows")
            else:
                rows = f"{1 - 2 * RIM_SHARE:.0%} of all rows" if sides[at] else "similar rows"
                reasons.append(
                    f"{self.names[at]} is {against(row[at], *ranges[sides[at], :, at])} in {rows}"
                )
        return reasons
