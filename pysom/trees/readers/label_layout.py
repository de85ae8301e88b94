"""Which row of a label file is its header, and which columns hold the names and the classes."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pysom.common.errors import DataError
from pysom.common.types import Array
from pysom.files.tables import Column, Table, headers
from pysom.files.tables.delimited import Delimited, split_line
from pysom.files.tables.headers import is_unnamed, plain_name
from pysom.files.tables.numbers import is_number
from pysom.files.tables.rows import COMMENT_MARKS, Rows
from pysom.files.tables.separators import SPACES
from pysom.files.tables.table import from_rows
from pysom.trees.readers.label_names import NO_ITEM, NameFinder

_PLAIN_CLASS_HEADERS = {"class", "classes", "label", "labels"}
CLASS_HEADERS = _PLAIN_CLASS_HEADERS | {"category", "target", "kind", "type", "y"}
_NAME_HEADERS = {"file", "filename", "path", "filepath", "name", "document", "doc", "item"}
_SAMPLE_ROWS = 20_000  # spread over the file, to see which column holds the names
_MOST_REPEATS = 3  # rows for each name, on average, unless the header says that they are names
_LIKE_A_NAME = re.compile(r"[0-9/]|\.\w")
_LIKE_DATA = re.compile(r"^[0-9]+$|^\S*(/|\.\w{2,4}$)")  # a number or a path, and so no heading
_ONE_COLUMN = "\t"


def tabulate(text: Delimited, finder: NameFinder) -> Table:
    rows = text.split(_separator(text, finder))
    if not len(rows):
        return from_rows(rows, None)
    width = headers.usual_width(rows.widths[: len(rows.head)].tolist())
    if rows.separator != _ONE_COLUMN or width > 1:
        rows = rows[~rows.marked() | (rows.widths == width)]
    if len(rows.columns) == 1 or not len(rows):
        return from_rows(rows, None)
    header, rows = _take_header(rows, finder)
    if not header:
        commented = headers.commented_headers(text, rows.separator, width)
        header = next((cells for _, cells in commented if _names_columns(cells)), [])
    if rows.separator == SPACES and len(header) <= 2 and _has_classes_of_several_words(rows):
        classes = pc.utf8_rtrim_whitespace(pc.binary_join_element_wise(*rows.columns[1:], " "))
        rows = replace(rows, columns=[rows.columns[0], classes])
    filled = headers.usual_width([len(cells) for cells in reversed(rows.head) if len(cells) > 1])
    rows.check_width(1, len(header) or max(filled, min(width, 2)))
    return from_rows(rows, header)


def _count_known(cells: list[str], finder: NameFinder) -> int:
    return int((finder.find(pa.array(cells, pa.string()))[0] != NO_ITEM).sum())


def _separator(text: Delimited, finder: NameFinder) -> str:
    """Spaces part a name from its class, or are only part of a class such as "sci fi"."""
    separator = text.separator()
    lines = [line for line in text.head if not line.startswith(COMMENT_MARKS)]
    spaced = [cells for line in lines if len(cells := split_line(line, SPACES)) > 1]
    if separator != SPACES:
        # A mark that comes after a name and a space is in the class: "a.xml rock, hard".
        firsts = [
            cells[0] for cells in spaced if separator not in cells[0] and "\t" not in lines[-1]
        ]
        is_spaced = len(firsts) == len(lines) and all("." in name for name in firsts)
        return SPACES if is_spaced and _count_known(firsts, finder) else separator
    if 2 * len(spaced) < len(lines) or not spaced:
        return _ONE_COLUMN
    for side in (0, -1):
        words = [cells[side] for cells in spaced]
        are_distinct = len(set(words)) > 0.9 * len(words)
        others_repeat = len({cells[-1 - side] for cells in spaced}) < len(spaced)
        are_like_names = all(map(_LIKE_A_NAME.search, words[-2:]))
        if are_distinct and (are_like_names or others_repeat or _count_known(words, finder)):
            return SPACES
    are_whole = len({" ".join(cells) for cells in spaced}) < len(spaced)  # classes repeat
    has_names = _count_known([cell for cells in spaced for cell in cells], finder) >= len(spaced)
    return SPACES if has_names and not are_whole else _ONE_COLUMN


def _names_columns(cells: list[str]) -> bool:
    return any(plain_name(cell) in CLASS_HEADERS | _NAME_HEADERS for cell in cells)


def _take_header(rows: Rows, finder: NameFinder) -> tuple[list[str], Rows]:
    """The header, if any, and the rows below it or below the titles."""
    top = rows.head[: headers.MOST_TITLES]
    is_text_below = not any(is_number(cells[0]) for cells in rows.head[1:])
    if top[0] in (["", "0"], ["", "0", "1"]) or (top[0] == ["0", "1"] and is_text_below):
        return top[0], rows[1:]  # pandas numbers the columns that have no name
    typed = pa.array([cell for cells in top for cell in cells], pa.string())
    is_known = np.append(finder.find(typed)[0] != NO_ITEM, True)
    n_above = int(np.searchsorted(np.cumsum([*map(len, top)]), is_known.argmax(), "right"))

    candidates = {}
    for at, cells in enumerate(top[:n_above]):
        header = headers.with_row_names(cells, rows[at + 1 :])
        is_new = not any(cell in below for cell in cells if cell for below in rows.head[at + 1 :])
        if len(header) > 1 and is_new and not any(map(_LIKE_DATA.search, cells)):
            candidates[at] = header
    n_titles = next((at for at, cells in enumerate(top[:n_above]) if not _is_title(cells)), n_above)
    named = [at for at, header in candidates.items() if _names_columns(header)]
    at = max(named, default=min(candidates, default=0))
    if at in candidates and (named or at <= n_titles):
        return candidates[at], rows[at + 1 :]
    return [], rows[min(n_titles, len(rows) - 1) :]


def _is_title(cells: list[str]) -> bool:
    return len(cells) == 1 and not _LIKE_DATA.search(cells[0])


def _has_classes_of_several_words(rows: Rows) -> bool:
    """Otherwise the words after the second are further columns, such as a score."""
    widths = {len(cells) for cells in rows.head}
    has_more_columns = len(widths) == 1 and any(
        all(_LIKE_A_NAME.search(cells[at]) for cells in rows.head) for at in range(1, max(widths))
    )
    return len(rows.columns) > 2 and not has_more_columns


def without_row_numbers(table: Table) -> Table:
    """R and pandas number the rows. Those numbers would match files called 1.xml, 2.xml..."""
    index = table.row_names
    if index is None and not table.has_header and len(table.columns) > 2:
        first, *others = table.columns
        return replace(table, columns=others) if first.counts_rows() else table
    if index is None or index.number_share < 1:
        return table
    is_key = len(table.columns) == 1 and not index.counts_rows()
    is_named = not is_unnamed(index.name) and index.name != "column 1"
    return table if is_key or is_named else replace(table, row_names=None)


def name_column(table: Table, finder: NameFinder) -> Column:
    every = table.every_column
    columns = [column for column in every if plain_name(column.name) not in _PLAIN_CLASS_HEADERS]
    sampled = np.arange(0, len(table), -(-len(table) // _SAMPLE_ROWS))
    attempts = [sampled] if len(sampled) == len(table) else [sampled, np.arange(len(table))]
    for rows in attempts:
        counts = [_count_items(column, rows, finder) for column in columns]
        matching = [(count, column) for count, column in zip(counts, columns, strict=True) if count]
        if matching:
            return _likeliest(matching, table)
    named = [column for column in every if plain_name(column.name) in _NAME_HEADERS]
    example, item = (named or every)[0].text(len(table) - 1), next(iter(finder.names), "")
    raise table.origin.error(
        len(table) - 1,
        f"no name here, such as {example!r}, matches an item, such as {item!r}; "
        "if the line is one class, put it in quotes",
    )


def _count_items(column: Column, rows: Array, finder: NameFinder) -> int:
    """How many items it names. Classes such as 1 and 2 repeat, so they do not pass for names."""
    distinct = column.strings.take(rows).unique()
    if _MOST_REPEATS * len(distinct) < len(rows) and plain_name(column.name) not in _NAME_HEADERS:
        return 0
    items = finder.find(distinct)[0]
    return len(np.unique(items[items != NO_ITEM]))


def _likeliest(matching: list[tuple[int, Column]], table: Table) -> Column:
    """Numbers match files called 1.xml by chance, so a header or a column of text comes first."""
    called = [pair for pair in matching if plain_name(pair[1].name) in _NAME_HEADERS]
    textual = [pair for pair in matching if pair[1].number_share < 1]
    most = max(count for count, _ in matching)
    rivals = called or [pair for pair in textual if 2 * pair[0] >= most] or matching
    best = max(rivals, key=lambda pair: pair[0])[1]
    every = table.every_column
    if best.number_share < 1 or called:
        return best
    rivals = [pair for pair in rivals if 2 * pair[0] > most]
    unmatched = [
        column for column in every if plain_name(column.name) in _NAME_HEADERS and len(every) > 2
    ]
    if len(every) > 2 and (len(rivals) > 1 or unmatched):
        other = unmatched[0] if unmatched else next(c for _, c in rivals if c is not best)
        cause = f"the names could be in {best.title} or in {other.title}"
        raise DataError(table.origin.location, None, f'{cause}; call only the right one "file"')
    return best


def class_column(table: Table, named: Column) -> Column:
    others = [column for column in table.columns if column is not named] or table.every_column[:1]
    for usual in (_PLAIN_CLASS_HEADERS, CLASS_HEADERS):
        called = [column for column in others if plain_name(column.name) in usual]
        if len(called) == 1:
            return called[0]
    if len(others) > 1:
        cause = f'it has {len(others) + 1} columns; add a header that calls one of them "class"'
        raise table.origin.error(0, cause)
    return others[0]
