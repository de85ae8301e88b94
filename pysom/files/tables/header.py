"""Whether a table has a header, and how many titles stand above it."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

from pysom.files.tables.delimited import SPACES
from pysom.files.tables.numbers import are_numbers, is_number, is_word
from pysom.files.tables.rows import Rows, commonest
from pysom.files.tables.table import is_unnamed, plain_name, words_of

MOST_TITLES = 10
ENOUGH_COLUMNS = 50  # to see whether a row is a header, and how numbers are written
_LONG_SERIES = 8  # so many numbers in rising order are hardly chance
_DIGITS, _YEAR = re.compile(r"\d+"), re.compile(r"(19|20)\d\d")
_EXTENSION = re.compile(r"(?<=.)\.[a-z]{2,5}$")

Head = Sequence[list[str]]


@dataclass(frozen=True)
class Kind:
    """What a reader knows of its tables."""

    words: Collection[str] = ()  # of the usual names of columns
    # Whether the first of these rows is a header, where it only looks so or not.
    settle: Callable[[Rows, bool], bool] = lambda rows, looks_so: looks_so
    optional_cells: int = 0  # rows may be short, if there is a header or they have up to so many
    reports_titles: bool = True
    given: Collection[str] = ()  # the names that the user's options mention

    def has_given(self, cells: list[str]) -> bool:
        return any(plain_name(cell) in self.given for cell in cells if self.given)

    def has_usual(self, cells: list[str]) -> bool:
        names = (set(words_of(_DIGITS.sub(" ", cell))) for cell in cells[:ENOUGH_COLUMNS])
        return sum(bool(name) and name.issubset(self.words) for name in names) > 1


def find_header(rows: Rows, kind: Kind, is_stated: bool) -> tuple[int, bool]:
    """How many titles there are, and whether a header follows them."""
    head, n_titles = rows.head, _count_titles(rows)
    if kind.has_given(head[n_titles]):
        return n_titles, True
    for at, cells in enumerate(head[: MOST_TITLES + 1]):
        if at >= n_titles and (_recurs(head[at:]) or all(map(is_number, cells[1:]))):
            break
        is_named = kind.has_usual(cells) or kind.has_given(cells)
        if is_named and len(cells) > max(rows.usual_width - 2, 1) and not _is_like_rest(head[at:]):
            return at, True
    if is_stated or _is_header(rows[n_titles:], kind):
        return n_titles, True
    return next((at for at in range(n_titles) if len(head[at]) > 1), n_titles), False


def _count_titles(rows: Rows) -> int:
    """How many rows at the top are words, in another shape than the table below them."""
    head, width = rows.head, rows.usual_width
    filled, has_numbers = commonest([*map(len, head[::-1])]), any(map(is_number, head[-1][1:]))
    for at, (cells, below) in enumerate(pairwise(head[: MOST_TITLES + 1])):
        is_above_header = len(below) == filled and all(map(is_word, below)) and has_numbers
        if is_above_header and (len(cells) < filled or "" in cells[1:] or rows.separator == SPACES):
            continue  # such as headings of groups of columns
        is_narrow = rows.widths[at] < width - 1 or (len(cells) == 1 < filled and below[0] != "1")
        is_sentence = rows.separator == SPACES and rows.widths[at] > width
        if not is_word(cells[0]) or not (is_narrow or is_sentence):
            return at
    return min(MOST_TITLES, len(head) - 1)


def _is_header(rows: Rows, kind: Kind) -> bool:
    top, below = rows.head[0], _others(rows.head)
    over_numbers = cells_at(top, numeric := number_columns(below))
    has_numbers = any(map(is_number, over_numbers)) or all(map(is_number, top))
    if lacks_first_heading(rows, kind):
        return kind.settle(rows, True)
    is_counted = top[1:] == [*map(str, range(len(top) - 1))]
    if is_unnamed(top[0]) and (is_counted or not has_numbers or 0 not in numeric):
        return True
    if any(map(is_word, over_numbers)):
        is_sure = kind.has_usual(top) or not (has_numbers or _recurs(rows.head))
        return is_sure or kind.settle(rows, True)
    return kind.settle(
        rows, _is_series(top, below) if has_numbers else not _is_like_rest(rows.head)
    )


def cells_at(cells: list[str], places: list[int]) -> list[str]:
    return [cells[at] for at in places if at < len(cells)]


def number_columns(head: Head) -> list[int]:
    width = min(max(map(len, head), default=0), ENOUGH_COLUMNS)
    return [at for at in range(width) if are_numbers(row[at] for row in head if at < len(row))]


def _others(head: Head) -> Head:
    """The rows below the first, without those that repeat it."""
    return [row for row in head[1:] if len(row) != len(head[0]) or set(row) != set(head[0])]


def _recurs(head: Head) -> bool:
    below = {cell for cells in _others(head) for cell in cells[:ENOUGH_COLUMNS]}
    return any(cell in below and is_word(cell) for cell in head[0])


def _is_like_rest(head: Head) -> bool:
    """Whether a word of the first row has the form of one below it, as v1 and a.xml may."""

    def forms(cells: list[str]) -> set[tuple[int, str]]:
        texts = (cell[-200:] for cell in cells[:ENOUGH_COLUMNS])
        return set(enumerate((_EXTENSION.findall(t) or [_DIGITS.sub("0", t)])[0] for t in texts))

    if any(map(is_word, cells_at(head[0], number_columns(_others(head))))):
        return False
    own = {(at, form) for at, form in forms(head[0]) if is_word(head[0][at])}
    return any(own & forms(cells) for cells in _others(head))


def _is_series(top: list[str], below: Head) -> bool:
    """Years, wavelengths and pandas' 0, 1, 2 name columns, though they are numbers."""

    def rises(cells: list[str]) -> bool:
        values = [float(cell) for cell in cells if cell.replace(".", "", 1).isdecimal()]
        return len(values) == len(cells) > 1 and all(a < b for a, b in pairwise(values))

    corner = not is_number(top[0])
    names, second = top[corner:], below[0][corner:] if below else []
    if names == [*map(str, range(len(names)))] and not all(map(str.isdecimal, second)):
        return len(names) > 1
    if all(map(_YEAR.fullmatch, names)):
        return rises(names) and not all(map(_YEAR.fullmatch, second))
    is_long = len(names) >= _LONG_SERIES or names == [*map(str, range(max(len(names), 4)))]
    return is_long and rises(names) and not rises(second)


def lacks_first_heading(rows: Rows, kind: Kind) -> bool:
    """R's write.table names every column but the first, whose cells are all different."""
    firsts, size = [cells[0] for cells in rows.head[1:]], rows.filled[0] + 1
    below = rows[1 : len(rows.head)]
    is_short = (below.widths == size).all() and (below.filled == size).any()
    are_row_names = all(map(str.isdecimal, firsts)) or not kind.has_usual(rows.head[0])
    return bool(is_short and are_row_names and len(set(firsts)) == len(firsts))
