"""Which columns of a label file hold the names and the classes."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pysom.common.types import Array
from pysom.files.options import Options
from pysom.files.tables import Column, Table
from pysom.files.tables.delimited import Delimited
from pysom.files.tables.layout import Kind, from_rows, lay_out
from pysom.files.tables.rows import Rows
from pysom.files.tables.separators import ONE_COLUMN, SPACES
from pysom.files.tables.table import is_unnamed, plain_name
from pysom.trees.readers.label_names import NO_ITEM, NameFinder

_PLAIN_CLASS_HEADERS = {"class", "classes", "label", "labels"}
CLASS_HEADERS = _PLAIN_CLASS_HEADERS | {"category", "target", "kind", "type", "y"}
_NAME_HEADERS = {"file", "filename", "path", "filepath", "name", "document", "doc", "item"}
_SAMPLE_ROWS = 20_000  # spread over the file, to see which column holds the names
_MOST_REPEATS = 3  # rows for each name, on average, unless the header says that they are names
_LIKE_A_NAME = re.compile(r"[0-9/]|\.\w|^_$")  # the last stands for a quoted cell


def tabulate(text: Delimited, finder: NameFinder) -> Table:
    rows = text.split(_separator(text, finder))
    if len(rows.columns) == 1:
        return from_rows(rows, [])
    if rows.separator == SPACES and _has_classes_of_several_words(rows):
        classes = pc.utf8_rtrim_whitespace(pc.binary_join_element_wise(*rows.columns[1:], " "))
        rows = replace(rows, columns=[rows.columns[0], classes], widths=rows.widths.clip(max=2))
    words = CLASS_HEADERS | _NAME_HEADERS | {"id"}
    return lay_out(
        rows,
        Kind(words, partial(_is_header, finder), optional_cells=2, reports_titles=False),
        Options(),
    )


def _is_header(finder: NameFinder, rows: Rows, looks_so: bool) -> bool:
    return looks_so and (rows.head[0] == ["0", "1"] or not _count_known(rows.head[0], finder))


def _count_known(cells: list[str], finder: NameFinder) -> int:
    return int((finder.find(pa.array(cells, pa.string()))[0] != NO_ITEM).sum())


def _separator(text: Delimited, finder: NameFinder) -> str:
    """Spaces part a name from its class, or are only part of a class such as "sci fi"."""
    separator, spaced = text.separator(), [line.split() for line in text.head if " " in line]
    if separator != SPACES:
        # A comma that comes after a file's name and a space is in the class: "a.xml rock, hard".
        firsts = [words[0] for words in spaced if "." in words[0] and "," not in words[0]]
        is_spaced = separator == "," and len(firsts) == len(text.head)
        return SPACES if is_spaced and _count_known(firsts, finder) else separator
    for side in (0, -1) if 2 * len(spaced) > len(text.head) else ():
        names, others = ([words[at] for words in spaced] for at in (side, -1 - side))
        are_distinct = len(set(names)) + names.count("_") > 0.9 * len(names)
        are_like_names = all(map(_LIKE_A_NAME.search, names[-2:])) or _count_known(names, finder)
        if are_distinct and (are_like_names or len(set(others)) < len(others)):
            return SPACES
    return ONE_COLUMN


def _has_classes_of_several_words(rows: Rows) -> bool:
    """Otherwise the words after the second are further columns, such as a score."""
    top, *below = rows.head
    if len(top) > 2 and not _PLAIN_CLASS_HEADERS.isdisjoint(map(plain_name, top)):
        return False
    widths = {len(cells) for cells in below or [top]}
    return len(widths) > 1 or not any(
        all(_LIKE_A_NAME.search(cells[at]) for cells in below or [top])
        for at in range(1, max(widths))
    )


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
    """Numbers match files called 1.xml by chance, so a header or a column of text comes first."""
    every = table.every_column
    called = [column for column in every if plain_name(column.name) in _NAME_HEADERS]
    columns = [column for column in every if plain_name(column.name) not in _PLAIN_CLASS_HEADERS]
    for step in dict.fromkeys([-(-len(table) // _SAMPLE_ROWS), 1]):
        rows = np.arange(0, len(table), step)
        counts = {each: _count_items(each, rows, finder, each in called) for each in columns}
        if most := max(counts.values(), default=0):
            break
    else:
        example, item = (called or every)[0].text(len(table) - 1), next(iter(finder.names), "")
        raise table.origin.error(
            len(table) - 1,
            f"no name here, such as {example!r}, matches an item, such as {item!r}; "
            "if the line is one class, put it in quotes",
        )
    rivals = [column for column in columns if 2 * counts[column] > most]
    plain = [each for each in called if counts[each]] or [c for c in rivals if not c.is_numeric]
    best = max(plain or rivals, key=counts.__getitem__)
    others = [column for column in called + rivals if column is not best]
    if not plain and others and len(every) > 2:
        cause = f"the names could be in {best.title} or in {others[0].title}"
        raise table.origin.error(None, f'{cause}; call only the right one "file"')
    return best


def _count_items(column: Column, rows: Array, finder: NameFinder, may_repeat: bool) -> int:
    """How many items it names. Classes such as 1 and 2 repeat, so they do not pass for names."""
    distinct = column.strings.take(rows).unique()
    if _MOST_REPEATS * len(distinct) < len(rows) and not may_repeat:
        return 0
    items = finder.find(distinct)[0]
    return len(np.unique(items[items != NO_ITEM]))


def class_column(table: Table, named: Column) -> Column:
    others = [column for column in table.columns if column is not named] or table.every_column[:1]
    for usual in (_PLAIN_CLASS_HEADERS, CLASS_HEADERS):
        if len(called := [each for each in others if plain_name(each.name) in usual]) == 1:
            return called[0]
    if len(others) > 1:
        cause = f'it has {len(others) + 1} columns; add a header that calls one of them "class"'
        raise table.origin.error(0, cause)
    return others[0]
