"""Which columns of a label file hold the names and the classes."""

import re
from dataclasses import replace

import numpy as np

from pysom.files.options import Options
from pysom.files.tables import Column, Kind, Table
from pysom.files.tables.delimited import ONE_COLUMN, SPACES, Delimited, split
from pysom.files.tables.layout import from_rows, lay_out
from pysom.files.tables.rows import Cells, Rows
from pysom.files.tables.table import is_unnamed, plain_name
from pysom.trees.readers.label_names import NO_ITEM, NameFinder

_PLAIN_CLASS_HEADERS = {"class", "classes", "label", "labels"}
CLASS_HEADERS = _PLAIN_CLASS_HEADERS | {"category", "target", "kind", "type", "y"}
_NAME_HEADERS = ("file", "filename", "path", "filepath", "name", "document", "doc", "item")
_MOST_REPEATS = 3  # rows for each name, on average, unless the header says that they are names
_LIKE_A_NAME = re.compile(r"[0-9/]|\.\w")


def tabulate(text: Delimited, finder: NameFinder) -> Table:
    def names_items(cells: list[str]) -> bool:
        return bool((finder.find(cells) != NO_ITEM).any())

    def is_header(rows: Rows, looks_so: bool) -> bool:
        return looks_so and (rows.head[0] == ["0", "1"] or not names_items(rows.head[0]))

    separator, most_cells = text.separator(), 0
    if separator == SPACES:
        # They part a name from its class, or are only part of a class such as "sci fi".
        head = text.trial(SPACES).head
        spaced = [cells for cells in head if len(cells) > 1]
        sides = [[cells[at] for cells in spaced] for at in (0, -1)]
        are_names = any(
            len(set(names)) > 0.9 * len(names)
            and (all(map(_LIKE_A_NAME.search, names[-2:])) or names_items(names))
            for names in sides
        )
        if not are_names or 2 * len(spaced) <= len(head):
            rows = split(text.pieces(), text.location, ONE_COLUMN)
            return from_rows(rows[rows.widths > 0], [])
        most_cells = 2 if _has_classes_of_several_words(spaced) else 0
    kind = Kind({*CLASS_HEADERS, *_NAME_HEADERS, "id"}, is_header, 2, reports_titles=False)
    return lay_out(split(text.pieces(), text.location, separator, 1, most_cells), kind, Options())


def _has_classes_of_several_words(head: list[list[str]]) -> bool:
    """Otherwise the words after the second are further columns, such as a score."""
    is_headed = len(head[0]) > 2 and not _PLAIN_CLASS_HEADERS.isdisjoint(map(plain_name, head[0]))
    later = zip(*(cells[1:] for cells in head[1:] or head), strict=False)
    return not is_headed and not any(all(map(_LIKE_A_NAME.search, cells)) for cells in later)


def without_row_numbers(table: Table) -> Table:
    """R and pandas number the rows. Those numbers would match files called 1.xml, 2.xml..."""
    index = table.row_names
    if index is None and not table.has_header and len(table.columns) > 2:
        first, *others = table.columns
        return replace(table, columns=others) if first.counts_rows() else table
    if index is None or not index.is_numeric:
        return table
    is_key = len(table.columns) == 1 and not index.counts_rows()
    is_named = not is_unnamed(index.name) and index.name != "column 1"
    return table if is_key or is_named else replace(table, row_names=None)


def name_column(table: Table, finder: NameFinder) -> Column:
    def count_items(column: Column, sample: Cells) -> int:
        """Classes such as 1 and 2 repeat, so they do not pass for names."""
        name = plain_name(column.name)
        repeats = _MOST_REPEATS * len(sample.unique()) < len(sample) and name not in _NAME_HEADERS
        if repeats or name in _PLAIN_CLASS_HEADERS:
            return 0
        return len(np.setdiff1d(finder.find(sample.unique().to_pylist()), NO_ITEM))

    called = [each for each in table.every_column if plain_name(each.name) in _NAME_HEADERS]
    best = table.key_column(count_items, _NAME_HEADERS)
    if best is not None and (best in called or not called or not best.is_numeric):
        return best
    example, item = (called or table.every_column)[0].text(-1), next(iter(finder.names), "")
    cause = f"no name here, such as {example!r}, matches an item, such as {item!r}"
    raise table.origin.error(len(table) - 1, f"{cause}; if the line is one class, put it in quotes")


def class_column(table: Table, named: Column) -> Column:
    others = [column for column in table.columns if column is not named] or table.every_column[:1]
    for usual in (_PLAIN_CLASS_HEADERS, CLASS_HEADERS):
        if len(called := [each for each in others if plain_name(each.name) in usual]) == 1:
            return called[0]
    if len(others) > 1:
        cause = f'it has {len(others) + 1} columns; add a header that calls one of them "class"'
        raise table.origin.error(0, cause)
    return others[0]
