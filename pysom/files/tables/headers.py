"""What stands above a table's data: titles, and the names of its columns."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, pairwise

from pysom.files.tables.delimited import Delimited, split_line
from pysom.files.tables.numbers import is_number, is_word
from pysom.files.tables.rows import Rows
from pysom.files.tables.separators import SPACES

MOST_TITLES = 10
_ENOUGH_CELLS = 15  # to see whether a column holds numbers
_ENOUGH_COLUMNS = 200  # to see whether a row is a header
_LONG_SERIES = 8  # so many numbers in rising order are hardly chance
_UNNAMED = re.compile(r"|Unnamed: 0(\.\d+)?|\.\.\.1|__index_level_0__")

Head = Sequence[Sequence[str]]


def plain_name(name: str) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", name.lower())


def is_unnamed(name: str) -> bool:
    """Whether this is what pandas or R call a column of row names."""
    return bool(_UNNAMED.fullmatch(name))


def usual_width(widths: Sequence[int]) -> int:
    """The commonest; of equally common ones, that of the later rows, which are not titles."""
    counts = Counter(reversed(widths))
    return max(counts, key=counts.__getitem__, default=0)


def count_titles(rows: Rows) -> int:
    """How many rows at the top are lines of prose, of another shape than the table below them."""
    head, widths = rows.head, rows.widths[: len(rows.head)].tolist()
    width, filled = usual_width(widths), usual_width([len(cells) for cells in head])
    has_numbers = any(map(is_number, head[-1][1:]))

    def is_title(at: int) -> bool:
        cells, below = head[at], head[at + 1]
        if not is_word(cells[0]):
            return False
        is_above_header = has_numbers and len(below) == width and all(map(is_word, below))
        if rows.separator == SPACES and (widths[at] > width or is_above_header):
            return True
        if is_above_header and (len(cells) < filled or "" in cells):
            return True  # headings of groups of columns
        if widths[at] == width - 1:  # as is R's header, which leaves out the row names
            return len(cells) == 1 and below[0] != "1"
        return widths[at] < width or (len(cells) == 1 and filled > 1)

    most = min(MOST_TITLES, len(head) - 1)
    return next((at for at in range(most) if not is_title(at)), most)


def starts_with_header(head: Head) -> bool:
    """Whether the first row is unlike those below it."""
    top, *below = (cells[:_ENOUGH_COLUMNS] for cells in head)
    columns = [[row[at] for row in below if at < len(row)] for at in range(len(top))]
    over_numbers = [cell for cell, column in zip(top, columns, strict=True) if are_numbers(column)]
    if any(map(is_word, over_numbers)):
        return True
    if over_numbers:
        return _is_series(top, below[0])
    return not any(cell in column for cell, column in zip(top, columns, strict=True) if cell)


def are_numbers(cells: Sequence[str]) -> bool:
    """Most are, so that one mistyped cell changes nothing."""
    sample = [*islice(filter(None, cells), _ENOUGH_CELLS)]
    return sum(map(is_number, sample)) > sum(map(is_word, sample))


def _is_series(top: Sequence[str], second: Sequence[str]) -> bool:
    """Years, wavelengths and pandas' 0, 1, 2 name columns, though they are numbers."""
    has_corner = not is_number(top[0])
    names = list(top[has_corner:])
    steps, next_steps = _steps(names), _steps(second[has_corner:])
    if names == [str(number) for number in range(len(names))]:
        has_fractions = not all(map(str.isdecimal, second[has_corner:]))
        is_unlike_data = len(names) > 1 if has_fractions else len(names) > 3
        return not top[0] or (is_unlike_data and steps != next_steps)
    if not steps or min(steps) <= 0:
        return False
    are_years = all(re.fullmatch(r"(19|20)\d\d", name) for name in names)
    if are_years:
        return not all(re.fullmatch(r"(19|20)\d\d", cell) for cell in second[has_corner:])
    return len(names) >= _LONG_SERIES and min(next_steps, default=0) <= 0


def _steps(cells: Sequence[str]) -> list[float]:
    try:
        return [b - a for a, b in pairwise(float(cell.replace(",", ".")) for cell in cells)]
    except ValueError:
        return []


def commented_headers(text: Delimited, separator: str, width: int) -> list[tuple[int, list[str]]]:
    """Comments above the rows that have a word for each column, as NumPy writes; nearest first."""
    found = []
    for line, comment in reversed(text.comments[-MOST_TITLES:]):
        for mark in dict.fromkeys([separator, ",", SPACES]):
            for start in (comment.lstrip("#% \t"), comment):  # "#" or "% of all" may be a name
                if len(cells := split_line(start, mark)) == width and all(map(is_word, cells)):
                    found.append((line, cells))
    return found


def with_row_names(header: Sequence[str], rows: Rows) -> list[str]:
    """R's write.table names every column but the first."""
    widths = rows.widths[: len(rows.head)]
    if len(rows) and (widths == len(header) + 1).all() and rows.filled(len(header)).any():
        firsts = [cells[0] for cells in rows.head]
        if len(set(firsts)) == len(firsts):
            return ["", *header]
    return list(header)
