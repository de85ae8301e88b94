"""From a table with names, categories and numbers to the matrix that a map is trained on."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from pysom.common.classes import parse_classes
from pysom.common.errors import DataError, plural, warn_of_data
from pysom.common.types import Array
from pysom.maps.matrices import LARGEST_VALUE

if TYPE_CHECKING:
    from pysom.files.tables import Column, Table

# Above this share of numbers, the other cells are typing errors and not categories.
NUMERIC_SHARE = 0.5
# Names may repeat now and then, or be missing.
DISTINCT_SHARE, FILLED_SHARE = 0.9, 0.75
MOST_CATEGORIES = 64
# In fewer rows, measurements may well count up by one.
LEAST_NUMBERED_ROWS = 8
_IDENTIFIER = re.compile(r"(?i:(.*[\W_])?id)|.*[a-z](Id|ID)")


@dataclass(frozen=True)
class TableLayout:
    """What each column of a table became. New rows are treated alike, by their columns' names.

    Attributes
    ----------
    columns : dict
        For each column on the map, its categories; none for a column of numbers. A category
        becomes a column of its own, which holds 1 or 0.
    name_column : str or None
    left_out : dict
        For each other column, the reason.
    """

    columns: dict[str, list[str]]
    name_column: str | None
    left_out: dict[str, str]

    @property
    def features(self) -> list[str]:
        """The names of the matrix's columns."""
        return [
            feature
            for name, categories in self.columns.items()
            for feature in [f"{name} = {category}" for category in categories] or [name]
        ]

    @property
    def sources(self) -> Array:
        """For each of the matrix's columns, the position of its source in ``columns``."""
        widths = [len(categories) or 1 for categories in self.columns.values()]
        return np.repeat(np.arange(len(widths)), widths)

    @property
    def is_category(self) -> Array:
        """For each of the matrix's columns, whether it stands for a category."""
        return np.array([bool(categories) for categories in self.columns.values()])[self.sources]

    @property
    def notes(self) -> list[str]:
        """Sentences that say what was done with each column."""
        numbers = [name for name, categories in self.columns.items() if not categories]
        notes = [f"Used as numbers: {_listed(numbers)}."] if numbers else []
        for name, categories in self.columns.items():
            if categories:
                notes.append(f"Used as {len(categories)} categories: {name}.")
        if self.name_column is not None:
            notes.append(f"Used as the rows' names: {self.name_column or 'the first column'}.")
        by_reason = defaultdict(list)
        for name, reason in self.left_out.items():
            by_reason[reason].append(name)
        return notes + [f"Left out, {why}: {_listed(names)}." for why, names in by_reason.items()]

    def matrix(self, table: "Table") -> Array:
        """(rows, features), with NaN for gaps. Other columns of the table are passed over."""
        by_name = _by_name(table)
        parts = []
        for name, categories in self.columns.items():
            column = by_name[name] if name in by_name else table.find(name)
            parts.append(_indicators(column, categories) if categories else _numbers(column))
        return np.ascontiguousarray(np.vstack(parts).T)

    def item_names(self, table: "Table") -> list[str] | None:
        named = [table.row_names, *table.columns] if table.row_names else table.columns
        return next((each.texts() for each in named if each.name == self.name_column), None)


def split_classes(table: "Table", class_column: str | int) -> tuple["Table", Array]:
    """The table without that column (a name, or a number from 1), and the classes in it."""
    column = table.find(class_column)
    texts, codes = column.categories()
    classes = parse_classes([*texts, None] if (codes < 0).any() else texts)[codes]
    others = [each for each in table.columns if each is not column]
    row_names = None if table.row_names is column else table.row_names
    return replace(table, columns=others, row_names=row_names), classes


def lay_out(table: "Table", finds_row_numbers: bool = True) -> TableLayout:
    """Decide what each column is. With ``finds_row_numbers``, numbers can be names too."""
    columns: dict[str, list[str]] = {}
    left_out, names, row_numbers = {}, [], []
    for name, column in _by_name(table).items():
        if column.number_share > NUMERIC_SHARE:
            values = column.numbers()
            if np.isnan(values).all():
                left_out[name] = "being empty"
            elif finds_row_numbers and len(table.columns) > 1 and _numbers_rows(column, values):
                left_out[name] = "since it only numbers the rows"
                row_numbers.append(name)
            else:
                columns[name] = []
            continue
        texts, codes = column.categories()
        n_filled = np.count_nonzero(codes >= 0)
        if len(texts) >= DISTINCT_SHARE * n_filled and n_filled > FILLED_SHARE * len(table):
            left_out[name] = "as text that seldom repeats"
            names.append(name)
        elif len(texts) < 2:
            left_out[name] = "having one value"
        elif len(texts) > MOST_CATEGORIES or len(texts) == n_filled:
            left_out[name] = "as text with too many values for categories"
        else:
            columns[name] = sorted(texts)
    if table.row_names is not None:
        is_text = table.row_names.number_share <= NUMERIC_SHARE
        (names if is_text else row_numbers).insert(0, table.row_names.name)
    name_column = next(iter(names + row_numbers), None)
    left_out = {name: reason for name, reason in left_out.items() if name != name_column}
    if not columns:
        raise DataError(table.origin.location, None, "no column holds numbers or a few categories")
    return TableLayout(columns, name_column, left_out)


def _by_name(table: "Table") -> dict[str, "Column"]:
    by_name: dict[str, Column] = {}
    for column in table.columns:
        name, copy = column.name, 1
        while name in by_name:
            copy += 1
            name = f"{column.name} ({copy})"
        by_name[name] = column
    return by_name


def _numbers_rows(column: "Column", values: Array) -> bool:
    if (values != np.trunc(values)).any() or np.isinf(values).any():
        return False
    if _IDENTIFIER.fullmatch(column.name):
        return len(np.unique(values)) == len(values)
    return column.counts_rows() and len(values) >= LEAST_NUMBERED_ROWS


def _numbers(column: "Column") -> Array:
    values = column.numbers()
    if (is_wild := np.abs(values) > LARGEST_VALUE).any():
        row = int(is_wild.argmax())
        cause = f"{column.title} holds {values[row]}; leave the cell empty if it has no value"
        raise column.origin.error(row, cause)
    return values


def _indicators(column: "Column", categories: list[str]) -> Array:
    """(categories, rows). A category that the map never saw is a gap."""
    texts, codes = column.categories()
    places = {category: place for place, category in enumerate(categories)}
    if unseen := [text for text in texts if text not in places]:
        count = plural(len(unseen), "value")
        warn_of_data(
            f"{column.title} has {count} new to the map, taken as missing: {_listed(unseen)}"
        )
    chosen = np.array([*(places.get(text, -1) for text in texts), -1])[codes]
    return np.where(chosen < 0, np.nan, chosen == np.arange(len(categories))[:, None])


def _listed(names: list[str], most: int = 12) -> str:
    if len(names) <= most:
        return ", ".join(names)
    return f"{', '.join(names[: most - 2])} and {len(names) - most + 2:,} more, up to {names[-1]}"
