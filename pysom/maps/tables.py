"""From a table with names, categories and numbers to the matrix that a map is trained on."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from pysom.common.classes import plain_texts
from pysom.common.errors import plural, warn_of_data
from pysom.common.types import Array
from pysom.maps.matrices import LARGEST_VALUE

if TYPE_CHECKING:
    from pysom.files.tables import Column, Table

# Names may repeat now and then, or be missing.
DISTINCT_SHARE, FILLED_SHARE = 0.9, 0.75
MOST_CATEGORIES = 64
PROSE_WORDS, SAMPLED_TEXTS = 5, 1000  # in a cell on average, which few names have
AS_ASKED = "as asked"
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
    reading : dict
        The options that the table was read with, which ``pysom predict`` repeats.
    """

    columns: dict[str, list[str]]
    name_column: str | None
    left_out: dict[str, str]
    reading: dict[str, Any] = field(default_factory=dict)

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
            notes.append(f"Used as the rows' names: {self.name_column or 'column 1'}.")
        by_reason = defaultdict(list)
        for name, reason in self.left_out.items():
            by_reason[reason].append(name)
        return notes + [f"Left out, {why}: {_listed(names)}." for why, names in by_reason.items()]

    def matrix(self, table: "Table") -> Array:
        """(rows, features), with NaN for gaps. Other columns of the table are passed over."""
        by_name = columns_by_name(table)
        parts = []
        for name, categories in self.columns.items():
            column = by_name[name] if name in by_name else table.find(name)
            parts.append(_indicators(column, categories) if categories else _numbers(column))
        return np.ascontiguousarray(np.vstack(parts).T)

    def item_names(self, table: "Table") -> list[str] | None:
        named = self._names(table)
        return None if named is None else named.texts()

    def others(self, table: "Table") -> list["Column"]:
        """The table's columns that are neither on the map nor the rows' names or classes."""
        used = {table.get(name) for name in self.columns.keys() - set(table.names)}
        unused = [each for each in table.columns if _spread(each)[0].name not in self.columns]
        kept = [*table.left_out, *(each for each in unused if each not in used)]
        return [each for each in kept if each is not self._names(table)]

    def _names(self, table: "Table") -> "Column | None":
        if table.options.name_attribute is not None and table.row_names is not None:
            return table.row_names
        wanted = "column 1" if self.name_column == "" else self.name_column  # an unnamed index
        every = [*table.every_column, *table.left_out]
        return next((each for each in every if each.name == wanted), None)


def lay_out(table: "Table", finds_row_numbers: bool = True) -> TableLayout:
    """Decide what each column is. With ``finds_row_numbers``, numbers can be names too."""
    columns: dict[str, list[str]] = {}
    left_out = {column.name: AS_ASKED for column in table.left_out}
    names, row_numbers, prose = [], [], {}
    for name, column in columns_by_name(table).items():
        if column.is_numeric:
            values = column.numbers()
            is_chosen = table.options.columns is not None and not _is_identifier(name)
            may_number = finds_row_numbers and len(table.columns) > 1 and not is_chosen
            if np.isnan(values).all():
                left_out[name] = "being empty"
            elif may_number and _numbers_rows(column, values):
                left_out[name] = "since it only numbers the rows"
                row_numbers.append(name)
            else:
                columns[name] = []
            continue
        texts, codes = column.categories()
        n_filled, sample = int(np.count_nonzero(codes >= 0)), texts[:SAMPLED_TEXTS]
        is_distinct = len(texts) >= DISTINCT_SHARE * n_filled and n_filled > FILLED_SHARE * len(
            table
        )
        n_words = sum(len(text.split()) for text in sample) / max(len(sample), 1)
        if not is_distinct and 1 < len(texts) <= min(MOST_CATEGORIES, n_filled - 1):
            columns[name] = sorted(texts)
        elif len(texts) < 2 and not is_distinct:
            left_out[name] = "having one value"
        elif n_words >= PROSE_WORDS:
            left_out[name], prose[name] = "as prose", n_words
        elif is_distinct:
            left_out[name] = "as text that seldom repeats"
            names.append(name)
        else:
            left_out[name] = "as text with too many values for categories"
    if table.row_names is not None:
        is_asked = table.options.name_attribute is not None
        is_text = is_asked or not table.row_names.is_numeric
        (names if is_text else row_numbers).insert(0, table.row_names.name)
    name_column = next(iter([*names, *row_numbers, *prose]), None)
    left_out = {name: reason for name, reason in left_out.items() if name != name_column}
    advice = ""
    if sum(prose.values()) > len(columns):
        advice = f"it is mostly prose, in {_listed([*prose])}; to map the rows by their words, "
        advice += "use --text, or pysom.read and TreeSOM"
    if not columns:
        raise table.origin.error(None, advice or "no column holds numbers or a few categories")
    if advice:
        warn_of_data(str(table.origin.error(None, advice)))
    return TableLayout(columns, name_column, left_out, _reading(table))


def _reading(table: "Table") -> dict[str, Any]:
    """With names for columns that were given by number, since new rows may order them otherwise."""
    found = {
        "columns": tuple(table.names),
        "ignore": tuple(column.name for column in table.left_out),
        "name_attribute": table.row_names and table.row_names.name,
        "class_attribute": table.class_column and table.class_column.name,
    }
    given = table.options.given()
    for name in found.keys() & given.keys():
        if any(map(str.isdecimal, np.atleast_1d(given[name]))):
            given[name] = found[name]
    return given


def columns_by_name(table: "Table") -> dict[str, "Column"]:
    by_name: dict[str, Column] = {}
    copies: Counter[str] = Counter()
    for column in (part for whole in table.columns for part in _spread(whole)):
        name = column.name
        while name in by_name:
            copies[column.name] += 1
            name = f"{column.name} ({copies[column.name] + 1})"
        by_name[name] = column
    return by_name


def _spread(column: "Column") -> list["Column"]:
    """Lists of numbers, such as embeddings, as a column for each place; else only itself."""
    import pyarrow.compute as pc

    if not re.search(r"list<\w*: (u?int|halffloat|float|double)", str(column.cells.type)):
        return [column]
    lengths = pc.list_value_length(column.cells)
    length = pc.max(lengths).as_py()
    if (row := pc.index(pc.not_equal(lengths, length), True).as_py()) >= 0:
        cause = f"{column.title} holds a list of {lengths[row]} numbers, where others have {length}"
        raise column.origin.error(row, f"{cause}; make them equal, or ignore the column")
    places = [pc.list_element(column.cells, at) for at in range(length or 0)]
    named = enumerate(places, 1)
    return [replace(column, name=f"{column.name} {n}", cells=cells) for n, cells in named] or [
        column
    ]


def _is_identifier(name: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(name))


def _numbers_rows(column: "Column", values: Array) -> bool:
    if (values != np.trunc(values)).any() or np.isinf(values).any():
        return False
    if _is_identifier(column.name):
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
    places = {category: place for place, category in enumerate(plain_texts(categories))}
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
