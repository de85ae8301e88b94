"""Splitting delimited text into rows, and finding what parts their cells.

Arrow and Polars must be told the separator. DuckDB guesses, but reads a file with one bad row as
one column.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
import pyarrow as pa

from pysom import _core
from pysom.common.errors import DataError, warn_of_data
from pysom.files.tables.numbers import is_number
from pysom.files.tables.rows import HEAD_ROWS, Rows

SPACES = " "  # stands for any run of spaces and tabs
ONE_COLUMN = "\r"  # which decoded text never holds
MAX_COLUMNS = 200_000  # each costs some kilobytes, however few rows there are
# The earlier wins a tie: a file with semicolons has commas in its numbers, and seldom the reverse.
_MARKS = "\t;,|"
_TITLES = 3  # lines without a separator that a short table may start with
_OPENS_QUOTE = re.compile(r'(?<![^\t\n]) *+"[^\t\n]*+')
_EXCEL_HINT = re.compile(r'\s*+"?sep=([\t -~])"?[,;\t]*+$', re.IGNORECASE | re.MULTILINE)


class Delimited:
    """Text that is about to be split. Its start can be tried first, and it is read once."""

    def __init__(self, pieces: Iterable[str], location: str) -> None:
        self.location, self._rest, self._start = location, iter(pieces), ""
        while self._start.count("\n") < HEAD_ROWS and (piece := next(self._rest, None)):
            self._start += piece
        self._stated = None
        if hint := _EXCEL_HINT.match(self._start):
            self._stated = hint[1]
            self._start = "\n" * hint[0].count("\n") + self._start[hint.end() :]

    def pieces(self) -> Iterator[str]:
        return chain([self._start], self._rest)

    def rows(self, separator: str) -> Rows:
        """All of them. Tabs need no quotes, so a file that has them may not mean its quotes."""
        pieces = list(self.pieces()) if separator == "\t" else self.pieces()
        try:
            return split(pieces, self.location, separator)
        except DataError as error:
            lines = "".join(pieces).split("\n") if separator == "\t" else []
            if len({line.count("\t") for line in lines if line}) != 1 or "quote" not in error.cause:
                raise
            warn_of_data(f"{self.location}:{error.line}: a quote is left open, so all are text")
        quoted = (_OPENS_QUOTE.sub(lambda cell: _quoted(cell[0]), piece) for piece in pieces)
        return split(quoted, self.location, separator)

    def trial(self, separator: str) -> Rows:
        """The first rows, without anything that may be a comment."""
        rows = split([self._start], self.location, separator, most_rows=10 * HEAD_ROWS)
        return rows[rows.widths > 0 if rows.is_marked.all() else ~rows.is_marked][:HEAD_ROWS]

    def separator(self) -> str:
        """The mark that parts most rows, and most evenly; or else spaces."""
        if self._stated:
            return self._stated
        trials = [self.trial(mark) for mark in _MARKS if mark in self._start]
        best = max(
            (each for each in trials if (each.filled > 1).any()), key=_evenness, default=None
        )
        if best is None or 2 * (best.widths > 1).sum() < len(best) - _TITLES:
            return SPACES
        spaced = self.trial(SPACES)
        words = [word for cells in spaced.head[1:] or spaced.head for word in cells]
        if best.separator == ",":  # it is a decimal mark in "a b 2,5", but not in "zone 1,5"
            is_within = all(
                is_number(word) for word in words if "," in word or spaced.usual_width < 3
            )
        else:  # a tab may be one more space, as in "1 2<tab>5"
            is_ragged = (best.widths == 1).any() and len(set(spaced.widths.tolist())) == 1
            is_numeric = all(map(is_number, words)) and not all(map(is_number, best.head[-1]))
            is_within = best.separator == "\t" and bool(is_ragged or is_numeric)
        return SPACES if is_within and _evenness(spaced) >= _evenness(best) else best.separator


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


def _evenness(rows: Rows) -> tuple[float, int]:
    parted = rows.widths[rows.widths > 1]
    return len(parted) / max(len(rows), 1), -len(set(parted.tolist()))


def split(
    pieces: Iterable[str],
    location: str,
    separator: str,
    first_line: int = 1,
    most_cells: int = 0,
    most_rows: int | None = None,
) -> Rows:
    """Each piece ends with a line. With ``most_rows`` it is a trial, which a fault only ends."""
    splitter, fault = _core.CellSplitter(separator, most_cells), None
    for piece in pieces:
        if not splitter.feed(piece if piece.endswith("\n") else piece + "\n", most_rows or 1 << 40):
            fault = "a quote is left open, or text follows it; double the quotes inside a cell"
            break
    if (fault or splitter.is_in_quotes) and not most_rows:
        raise DataError(
            location, splitter.row_line + first_line - 1, fault or "a quote is left open"
        )
    data, ends, shapes = splitter.take()
    cells = pa.LargeStringArray.from_buffers(len(ends) - 1, pa.py_buffer(ends), pa.py_buffer(data))
    lines, widths, filled, marks = shapes.reshape(-1, 4).T
    sizes = np.maximum(widths, 1, dtype=np.int64)
    starts = np.cumsum(sizes) - sizes + 1
    rows = Rows(
        location, separator, cells, starts, lines + first_line - 1, widths, filled, marks > 0
    )
    if filled.max(initial=0) > MAX_COLUMNS and not most_rows:
        raise rows.error(
            int(filled.argmax()), f"this line is past the limit of {MAX_COLUMNS:,} fields"
        )
    return rows
