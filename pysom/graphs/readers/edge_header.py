"""Whether an edge list starts with a header."""

import re
from itertools import takewhile

import numpy as np

from pysom.files.tables import headers, skip_titles
from pysom.files.tables.delimited import Delimited
from pysom.files.tables.headers import is_unnamed, plain_name
from pysom.files.tables.numbers import is_number, is_word
from pysom.files.tables.rows import COMMENT_MARKS, Rows
from pysom.files.tables.separators import SPACES
from pysom.graphs.readers.graph_file import GraphFile
from pysom.graphs.tables.choice import is_weight_name, named_ends
from pysom.graphs.tables.edge_table import number_vertices

# What people call a column of vertices.
_COLUMN_WORD = re.compile(
    r"(node|vertex|id|name|user|person|friend|follow(er|ee|ed|s|ing)|actor|author|gene|protein|item"
    r"|parent|child|sender|receiver|recipient|citing|cited|paper|page|word|character|ego|alter"
    r"|start|end|head|tail|left|right|first|second|member|group|employee|manager)(id|name)?[12ab]?"
)
_LEAST_RECURRING = 3  # rows, for it to mean anything that a name does not recur


def find_header(rows: Rows, text: Delimited, file: GraphFile) -> tuple[list[str], Rows, list[str]]:
    """The header, which is empty if there is none; the rows below it; and notes for the report."""
    if file.header is False:
        return [], rows, []
    at = _position(rows, file)
    if at is None and rows.separator != SPACES:
        n_titles = len(list(takewhile(_is_prose, rows.head)))
        rows = skip_titles(rows, min(n_titles, len(rows) - 1))
    if at is None:
        width = headers.usual_width([len(cells) for cells in rows.head])
        for line, cells in headers.commented_headers(text, rows.separator, width):
            if _names_columns(cells, file):
                return cells, rows, [f"line {line} is a header"]
        if _counts_the_rest(rows):
            return [], rows[1:], [f"line {rows.lines[0]} counts the vertices and edges"]
        return [], rows, []
    rows = skip_titles(rows, at)
    top = rows.head[0]
    header = [top[0].lstrip("".join(COMMENT_MARKS)), *top[1:]]
    if _numbers_rows(rows[1:]):
        header = headers.with_row_names(header, rows[1:])
    return header, rows[1:], [f"line {rows.lines[0]} is a header"]


def _is_prose(cells: list[str]) -> bool:
    return len(cells) == 1 and " " in cells[0]


def _numbers_rows(rows: Rows) -> bool:
    """Whether the first column could be R's row numbers, which have no heading."""
    return all(cells[0].isdecimal() for cells in rows.head)


def _names_columns(cells: list[str], file: GraphFile) -> bool:
    """A comment of three words is not yet a header."""
    asked = {str(name).lower() for name in (file.weight, *(file.choice.ends or ()))}
    names_one = any(
        is_weight_name(cell) or cell.lower() in asked - {"auto", "none"} for cell in cells[2:]
    )
    return names_one or named_ends(cells) is not None or _are_column_words(cells)


def is_commented_header(cells: list[str], below: Rows, file: GraphFile) -> bool:
    """For a line such as "#node1 node2 score", directly above the rows."""
    if file.weight != "auto" and file.weight in cells and file.weight not in below.head[0]:
        return True
    fits = len(cells) == len(below.head[0]) or len(cells) == below.widths[0]
    is_named = named_ends(cells) or _are_column_words(cells) or any(map(is_weight_name, cells[2:]))
    has_numbers = any(map(is_number, below.head[-1]))
    if named_ends(below.head[0]) or (has_numbers and headers.starts_with_header(below.head)):
        return False  # the next line is the header
    is_tabular = has_numbers and below.separator != SPACES
    return bool(fits and all(map(is_word, cells)) and (is_named or is_tabular))


def _are_column_words(cells: list[str]) -> bool:
    return len(cells) > 1 and all(_COLUMN_WORD.fullmatch(plain_name(cell)) for cell in cells[:2])


def _position(rows: Rows, file: GraphFile) -> int | None:
    for at, cells in enumerate(rows.head[: headers.MOST_TITLES]):
        if named_ends(cells) and not _recurs(rows, at):
            return at
        if len(cells) > 1 and all(map(is_number, cells[-2:])) and is_number(cells[0]):
            break
    if len(rows) > 1 and file.header is None and _is_unlike_the_rest(rows, 0, alone=True):
        return 0
    at = headers.count_titles(rows)
    if file.header or (len(rows) > at + 1 and _is_unlike_the_rest(rows, at)):
        return at
    is_after_title = at == 0 or len(rows.head[0]) == 1
    return at if is_after_title and _is_lone_pair(rows[at:], file) else None


def _is_unlike_the_rest(rows: Rows, at: int, alone: bool = False) -> bool:
    top, below = rows.head[at], rows.head[at + 1 :]
    if len(top) < 2 or (alone and rows.widths[at] != rows.widths[at + 1]):
        return False
    if top[0].startswith(COMMENT_MARKS) and not rows[at + 1 :].marked().any():
        return not rows.marked(1).any()
    if is_unnamed(top[0]) and len(top) > 2:
        return True
    if top == [str(number) for number in range(len(top))]:  # pandas' names for unnamed columns
        return all(is_word(cell) for cells in below for cell in cells[:2])
    if any(map(is_number, top)):
        return False
    lacks_first_heading = len(headers.with_row_names(top, rows[at + 1 :])) > len(top)
    if lacks_first_heading and _numbers_rows(rows[at + 1 :]):
        return True
    columns = [[cells[place] for cells in below if place < len(cells)] for place in range(len(top))]
    are_over_numbers = any(
        is_word(cell) and headers.are_numbers(column) and not any(map(is_word, column[:1]))
        for cell, column in zip(top, columns, strict=True)
    )
    return are_over_numbers and not _recurs(rows, at)


def _recurs(rows: Rows, at: int) -> bool:
    """Whether either of a row's first two cells is also a vertex further down."""
    names, below = rows.head[at][:2], [cells[:2] for cells in rows.head[at + 1 :]]
    return any(name in cells for cells in below if cells != names for name in names if name)


def _is_lone_pair(rows: Rows, file: GraphFile) -> bool:
    """Two words that occur nowhere else are a header, unless the graph has other such edges."""
    top = rows.head[0]
    if len(top) < 2 or len(rows) < 2 or not all(map(is_word, top)) or _recurs(rows, 0):
        return False
    others = [cell for cells in rows.head[1:] for cell in cells[:2]]
    stems = {re.sub(r"\d+", "0", name) for name in others}
    if any(re.sub(r"\d+", "0", name) in stems for name in top[:2]):
        return False  # v1 v2, among v3 and v4
    names, sources, targets = number_vertices(*rows.columns[:2])
    counts = np.bincount(sources, minlength=len(names)) + np.bincount(targets, minlength=len(names))
    is_lone = (counts[sources] == 1) & (counts[targets] == 1)
    if not is_lone[0]:
        return False
    if _are_column_words(top) or any(map(is_weight_name, top[2:])) or top[:2] == ["V1", "V2"]:
        return True
    looks = {(len(name), name.isupper()) for name in [*top[:2], *others]}
    if len(looks) == 1 and top[:2] != ["u", "v"]:
        return False  # letters, or codes of one length
    if is_lone[1:].any() or len(rows) < _LEAST_RECURRING:
        raise rows.error(0, "this line could be a header or an edge; set header to say which")
    doubt = "this line was taken for a header; if it is an edge, set header to False"
    file.warn(rows.lines[0], doubt)
    return True


def _counts_the_rest(rows: Rows) -> bool:
    """Whether the first line is "n m", for n vertices and m edges, and m is no vertex."""
    top = rows.head[0]
    if len(top) != 2 or len(rows) < 6 or top[1] != str(len(rows) - 1):
        return False
    names = number_vertices(*rows[1:].columns[:2])[0]
    return top[0] == str(len(names)) and top[1] not in names
