"""The one rule for where a table's header and rows are, whatever the table is of.

An option decides; else names that are known; else how the first row differs from those below.
What that leaves in doubt goes to the table's ``Kind``, which may know its items, or ask.
"""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pysom.files.options import Options
from pysom.files.tables.columns import Column, Origin
from pysom.files.tables.delimited import split_line
from pysom.files.tables.numbers import are_numbers, is_number, is_word, shown_decimal_mark
from pysom.files.tables.rows import Rows, commonest
from pysom.files.tables.separators import SPACES
from pysom.files.tables.table import Table, is_unnamed, plain_name, words_of

MOST_TITLES = 10
_ENOUGH_COLUMNS = 50  # to see whether a row is a header, and how numbers are written
_LONG_SERIES = 8  # so many numbers in rising order are hardly chance
_TOTALS = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)
_DIGITS, _YEAR = re.compile(r"\d+"), re.compile(r"(19|20)\d\d")
_EXTENSION = re.compile(r"(?<=.)\.[a-z]{2,5}$")


@dataclass(frozen=True)
class Kind:
    """What a reader knows of its tables."""

    words: Collection[str] = ()  # of the usual names of columns
    # Whether the first of these rows is a header, given what it looks like.
    settle: Callable[[Rows, bool], bool] = lambda rows, looks_so: looks_so
    optional_cells: int = 0  # rows may be short, if there is a header or they have up to so many
    reports_titles: bool = True


@dataclass(frozen=True)
class _Names:
    """Those that show a row to be a header."""

    given: set[str]
    words: Collection[str]

    def has_given(self, cells: Sequence[str]) -> bool:
        return bool(self.given) and not self.given.isdisjoint(map(plain_name, cells))

    def are_usual(self, cells: Sequence[str]) -> bool:
        def is_usual(cell: str) -> bool:
            words = [word for word in words_of(cell) if not word.isdecimal()]
            return bool(words) and all(word in self.words for word in words)

        return bool(self.words) and sum(map(is_usual, cells[:_ENOUGH_COLUMNS])) > 1


def lay_out(rows: Rows, kind: Kind, options: Options, mentioned: Sequence[object] = ()) -> Table:
    """``options.columns`` name those of a table without a header. Others may be ``mentioned``."""
    header, columns = options.header, options.columns or ()
    given = {plain_name(str(name)) for name in (*columns, *options.left_out, *mentioned)}
    names = _Names({name for name in given if name and not name.isdecimal()}, kind.words)
    rows = _without_comments(rows)
    if not len(rows):
        return from_rows(rows, [])
    own = [name for name in columns if not name.isdecimal()]
    n_titles, has_header = (0, False) if header is False else _find(rows, names, kind, header, own)
    if n_titles and kind.reports_titles:
        rows.warn(0, "the text above the header was skipped")
    rows = rows[n_titles:]
    filled = max(map(len, rows.head))
    if has_header:
        most = min(filled, int(rows.widths[0]))
        headings, rows = _take_header(rows, names)
        rows, most = _without_repeats(rows, headings), max(most, len(headings))
    else:
        most = min(filled, commonest(rows.widths[: len(rows.head)].tolist()))
        headings = own if len(own) >= most else _commented_header(rows, most, names)
        most = max(most, len(headings))
    if not kind.optional_cells:
        rows.check_width(most, most)
        rows = _without_totals(rows)
    elif headings or most <= kind.optional_cells:
        rows.check_width(1, most if headings else kind.optional_cells)
    else:
        rows.check_width(most, most)
    return from_rows(rows, headings, options.decimal)


def from_rows(rows: Rows, headings: Sequence[str], decimal: str | None = None) -> Table:
    """The rows below a header. Columns that have neither a name nor a value are dropped."""
    sample = (cell for cells in rows.head for cell in cells[:_ENOUGH_COLUMNS])
    origin = Origin(rows.location, rows.lines, rows.separator, decimal, shown_decimal_mark(sample))
    columns, row_names = [], None
    for at in range(max(len(rows.columns), len(headings))):
        name = headings[at] if at < len(headings) else ""
        if not name and not rows.filled(at).any():
            continue
        is_short = at >= len(rows.columns)
        cells = pa.chunked_array([pa.repeat("", len(rows))]) if is_short else rows.columns[at]
        column = Column(name or f"column {at + 1}", cells, origin)
        if at == 0 and headings and is_unnamed(name):
            row_names = column
        elif not (name and is_unnamed(name)):  # an older index, saved again by pandas
            columns.append(column)
    return Table(origin, columns, row_names, has_header=bool(headings))


def _without_comments(rows: Rows) -> Rows:
    """A line that starts with # or % is a row if it has the others' width, and their numbers."""
    if not (is_marked := rows.marked()).any():
        return rows
    plain, marked = rows[~is_marked], rows[is_marked]
    fits = marked.widths == (plain if len(plain) else rows).usual_width
    for at in _number_columns(plain.head):
        fits &= np.array([not is_word(cell) for cell in marked.columns[at].to_pylist()])
    is_marked[is_marked] = ~fits
    above = rows[: int(np.append(is_marked, False).argmin())][-MOST_TITLES:]
    comments = [*rows.comments, *map(rows.separator.join, above.head)]
    return replace(rows[~is_marked], comments=comments)


def _column(head: Sequence[list[str]], at: int) -> list[str]:
    return [cells[at] for cells in head if at < len(cells)]


def _number_columns(head: Sequence[list[str]]) -> list[int]:
    width = min(max(map(len, head), default=0), _ENOUGH_COLUMNS)
    return [at for at in range(width) if are_numbers(_column(head, at))]


def _find(
    rows: Rows, names: _Names, kind: Kind, header: bool | None, own: list[str]
) -> tuple[int, bool]:
    """How many titles there are, and whether a header follows them."""
    head, n_titles = rows.head, _count_titles(rows)
    for at, cells in enumerate(head[: MOST_TITLES + 1]):
        if names.has_given(cells) and at == n_titles:
            return at, True
        is_named = names.are_usual(cells) or (names.has_given(cells) and len(cells) > 1)
        if is_named and len(cells) >= rows.usual_width - 1 and not _recurs(head, at):
            if not _is_like_the_rest(head[at:]):
                return at, True
        elif at >= n_titles and (_recurs(head, at) or all(map(is_number, cells[1:]))):
            break
    if header:
        return n_titles, True
    looks_so, is_sure = _looks_like_header(rows[n_titles:], names)
    if not is_sure and len(own) != rows.usual_width:
        looks_so, is_sure = kind.settle(rows[n_titles:], looks_so), True
    if looks_so and is_sure:
        return n_titles, True
    return next((at for at in range(n_titles) if len(head[at]) > 1), n_titles), False


def _count_titles(rows: Rows) -> int:
    """How many rows at the top are words, in another shape than the table below them."""
    head, width = rows.head, rows.usual_width
    filled = commonest([len(cells) for cells in reversed(head)])
    has_numbers = any(map(is_number, head[-1][1:]))

    def is_title(at: int) -> bool:
        cells, below = head[at], head[at + 1]
        is_above_header = len(below) == filled and all(map(is_word, below)) and has_numbers
        if is_above_header and (len(cells) < filled or "" in cells[1:] or rows.separator == SPACES):
            return True  # such as headings of groups of columns
        if not is_word(cells[0]):
            return False
        if rows.widths[at] == width - 1:  # as is R's header, which leaves out the row names
            return len(cells) == 1 and below[0] != "1"
        is_sentence = rows.separator == SPACES and rows.widths[at] > width
        return rows.widths[at] < width or (len(cells) == 1 and filled > 1) or is_sentence

    most = min(MOST_TITLES, len(head) - 1)
    return next((at for at in range(most) if not is_title(at)), most)


def _others(head: Sequence[list[str]], at: int = 0) -> list[list[str]]:
    """The rows below this one, without those that repeat it."""
    own = sorted(head[at])
    return [cells for cells in head[at + 1 :] if len(cells) != len(own) or sorted(cells) != own]


def _recurs(head: Sequence[list[str]], at: int) -> bool:
    below = {cell for cells in _others(head, at) for cell in cells[:_ENOUGH_COLUMNS]}
    return any(cell in below for cell in head[at] if is_word(cell))


def _is_like_the_rest(head: Sequence[list[str]]) -> bool:
    """Whether a word of the first row has the form of one below it, as v1 and a.xml may."""

    def form(cell: str) -> str:
        return found[0] if (found := _EXTENSION.search(cell)) else _DIGITS.sub("0", cell[:200])

    top, below = head[0][:_ENOUGH_COLUMNS], _others(head)
    if any(is_word(top[at]) for at in _number_columns(below) if at < len(top)):
        return False
    words = [(at, form(cell)) for at, cell in enumerate(top) if is_word(cell)]
    return any(own in map(form, _column(below, at)) for at, own in words)


def _looks_like_header(rows: Rows, names: _Names) -> tuple[bool, bool]:
    """Whether the first row does, and whether that is beyond doubt."""
    top, below = rows.head[0], _others(rows.head)
    if _lacks_first_heading(rows, names):
        return True, False
    over_numbers = [top[at] for at in _number_columns(below) if at < len(top)]
    has_numbers = any(map(is_number, over_numbers))
    if is_unnamed(top[0]) and (not has_numbers or _is_series(top, below)):
        return True, True
    if any(map(is_word, over_numbers)):
        return True, names.are_usual(top) or not (has_numbers or _recurs(rows.head, 0))
    if has_numbers or all(map(is_number, top)):
        return _is_series(top, below), False
    return not _is_like_the_rest(rows.head), False


def _is_series(top: list[str], below: list[list[str]]) -> bool:
    """Years, wavelengths and pandas' 0, 1, 2 name columns, though they are numbers."""
    corner = not is_number(top[0])
    names, second = top[corner:], below[0][corner:] if below else []
    steps, next_steps = _steps(names), _steps(second)
    if names == [str(number) for number in range(len(names))]:
        is_unlike_data = len(names) > (3 if all(map(str.isdecimal, second)) else 1)
        return not top[0] or (is_unlike_data and steps != next_steps)
    if not steps or min(steps) <= 0:
        return False
    if all(map(_YEAR.fullmatch, names)):
        return not all(map(_YEAR.fullmatch, second))
    return len(names) >= _LONG_SERIES and min(next_steps, default=0) <= 0


def _steps(cells: Sequence[str]) -> list[float]:
    try:
        return [b - a for a, b in pairwise(float(cell.replace(",", ".")) for cell in cells)]
    except ValueError:
        return []


def _lacks_first_heading(rows: Rows, names: _Names) -> bool:
    """R's write.table names every column but the first, whose cells are all different."""
    top, *below = rows.head
    firsts = _column(below, 0)
    return (
        bool((rows.widths[1 : len(rows.head)] == len(top) + 1).all())
        and any(len(cells) > len(top) for cells in below)
        and len(set(firsts)) == len(firsts)
        and (all(map(str.isdecimal, firsts)) or not names.are_usual(top))
    )


def _take_header(rows: Rows, names: _Names) -> tuple[list[str], Rows]:
    """Further rows of words above the numbers belong to it, as pandas' levels and units do."""
    head = rows.head
    headings = ["", *head[0]] if _lacks_first_heading(rows, names) else list(head[0])
    headings[0] = headings[0].lstrip("# ")
    numeric, count = _number_columns(head[len(head) // 2 :]), 1
    for cells in head[1 : min(MOST_TITLES, len(head) - 1)]:
        over_numbers = [cells[at] for at in numeric if at < len(cells)]
        n_words = sum(map(is_word, over_numbers))
        if count > 1 and len(cells) == 1:
            headings[0] = cells[0]  # the name of pandas' index
        elif any(map(is_number, over_numbers)) or n_words < (2 if cells[0] else 1):
            break
        elif len(set(headings)) < len(headings) == len(cells):
            headings = [" ".join(parts).strip() for parts in zip(headings, cells, strict=True)]
        elif cells != head[0]:
            rows.warn(count, "this line was taken for part of the header")
        count += 1
    return headings, rows[count:]


def _commented_header(rows: Rows, width: int, names: _Names) -> list[str]:
    """A comment above the rows that has a word for each column, as NumPy and SNAP write."""
    for distance, comment in enumerate(reversed(rows.comments[-MOST_TITLES:])):
        for mark, text in product(
            [rows.separator, ",", SPACES], [comment.lstrip("#% \t"), comment]
        ):
            cells = split_line(text, mark)
            if len(cells) != width or is_number(cells[0]):
                continue
            # Where a wrong name would change the reading, any three words will not do.
            is_tabular = not names.words or (mark != SPACES and " " not in "".join(cells))
            if not any(map(is_number, cells)):
                if (
                    names.has_given(cells)
                    or names.are_usual(cells)
                    or (is_tabular and not distance)
                ):
                    return ["" if cell == "#" else cell for cell in cells]
            elif mark == rows.separator != SPACES and not distance:
                rows.warn(
                    0, "the line above was taken for a comment; if it is a row, quote its name"
                )
                return []
    return []


def _without_repeats(rows: Rows, headings: list[str]) -> Rows:
    """Where several exports were joined, each has the header."""
    if len(headings) < 2 or len(rows.columns) < 2 or is_number(headings[1]):
        return rows
    spellings = [fold(name) for name in headings if name for fold in (str, str.lower, str.title)]
    is_suspect = np.asarray(pc.is_in(rows.columns[1], pa.array(spellings)))
    if not is_suspect.any():
        return rows
    is_kept, own = np.ones(len(rows), bool), [*map(plain_name, headings)]
    suspects = [column.filter(is_suspect).to_pylist() for column in rows.columns[: len(own)]]
    for row, *cells in zip(np.flatnonzero(is_suspect), *suspects, strict=True):
        if sorted(found := [*map(plain_name, cells)]) == sorted(own):
            if found != own:
                raise rows.error(row, "this line is a header with the columns in another order")
            is_kept[row] = False
    return rows[is_kept]


def _without_totals(rows: Rows) -> Rows:
    if len(rows) < 3:
        return rows
    first, *others = rows[len(rows) - 1 :].head[0]
    if not _TOTALS.fullmatch(first) or not any(map(is_number, others)):
        return rows
    if pc.index(rows.columns[0], first).as_py() < len(rows) - 1:  # it is a category
        return rows
    rows.warn(len(rows) - 1, "this row of totals was skipped")
    return rows[: len(rows) - 1]
