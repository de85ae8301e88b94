"""Splitting delimited text into rows.

Arrow's reader splits each piece of text that has one row of equal width on every line. It cannot
number lines or pad short rows, so the other pieces go through the standard library's reader.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice, zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from pysom.common.errors import DataError
from pysom.files.tables.rows import (
    COMMENT_MARKS,
    HEAD_ROWS,
    Cells,
    Rows,
    describe_odd_width,
    without_empty_end,
)
from pysom.files.tables.separators import SPACES, find_separator

MAX_COLUMNS = 200_000  # each costs some kilobytes, however few rows there are
_HEAD_CHARACTERS = 1 << 18
_TOP_LINES = 20  # titles and headers are split apart, so that the rest stays regular
_LEAST_LINES = 500  # in a piece, since Arrow has a cost for each column of each piece
_MOST_JOINED = 1 << 26  # characters, to reach so many lines
_MOST_PADDING = 50  # cells for each character of text, which only a stray long line passes
# "#x" may be a name or a colour, and "% of all,..." a header.
_COMMENT = re.compile(r"[ \t]*(#+|%+)([ \t]|$)|[ \t]*(##|%%)")
_COMMENT_INSIDE = re.compile(r"\n[ \t]*[#%][ \t\n#%]")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*', re.IGNORECASE)
# A quoted cell, which may go on over lines and past the end of the text.
_QUOTED = re.compile(r'(?<![^\n\t,;| ])"[^"]*+(?:""[^"]*+)*+"?')
_SPACE_RUNS = re.compile(r'("[^"\n]*")| {2,}')


class Delimited:
    """Text that is about to be split. Its start can be looked at first, and it is read once."""

    def __init__(self, pieces: Iterable[str], location: str, first_line: int = 1) -> None:
        self.location, self._first_line, self._rest = location, first_line, iter(pieces)
        self.comments: list[str] = []  # those above the first row
        self.stated_separator: str | None = None
        self._start = self._skip_comments()
        while self._start.count("\n") < _TOP_LINES and (piece := next(self._rest, None)):
            self._start += piece

    def _skip_comments(self) -> str:
        for piece in self._rest:
            skipped = 0
            for match in re.finditer(r".*\n|.+", piece):
                line = match[0].rstrip("\n")
                if hint := _EXCEL_HINT.fullmatch(line):
                    self.stated_separator = hint[1] if hint[1].isascii() else None
                elif _COMMENT.match(line):
                    self.comments.append(line.strip())
                elif line.strip():
                    return piece[skipped:]
                skipped, self._first_line = match.end(), self._first_line + 1
        return ""

    @cached_property
    def head(self) -> list[str]:
        """The first rows that are neither comments nor empty, with "_" for each quoted cell."""
        start = "".join(islice(io.StringIO(self._start), 20 * HEAD_ROWS))
        lines = [line for line in _QUOTED.sub("_", start).split("\n") if line.strip(" \t,;")]
        unmarked = [line for line in lines if not line.lstrip().startswith(COMMENT_MARKS)]
        return [line[:_HEAD_CHARACTERS] for line in (unmarked or lines)[:HEAD_ROWS]]

    def separator(self) -> str:
        return self.stated_separator or find_separator(self.head)

    def pieces(self) -> Iterator[str]:
        *top, rest = self._start.split("\n", _TOP_LINES)
        return chain(["".join(line + "\n" for line in top), rest], self._rest)

    def split(self, separator: str | None = None, pieces: Iterable[str] | None = None) -> Rows:
        """All the rows. ``pieces`` stands in for ``self.pieces()``, and has the same lines."""
        separator = separator or self.separator()
        parts = list(self._split_pieces(pieces or self.pieces(), separator))
        width = max((len(part.columns) for part in parts), default=1)
        chunks: list[list[Any]] = [[] for _ in range(width)]
        for part in parts:
            n_padded = len(part) if len(part.columns) < width else 0
            padding = pa.chunked_array([pa.repeat("", n_padded)])
            for column, cells in zip_longest(chunks, part.columns, fillvalue=padding):
                column += cells.chunks
        rows = Rows(
            self.location,
            separator,
            [pa.chunked_array(column, pa.string()) for column in chunks],
            np.concatenate([np.zeros(0, np.int64), *(part.lines for part in parts)]),
            np.concatenate([np.zeros(0, np.int32), *(part.widths for part in parts)]),
            self.comments,
        )
        return _without_empty_rows(rows)

    def _split_pieces(self, pieces: Iterable[str], separator: str) -> Iterator[Rows]:
        line, unfinished = self._first_line, ""
        for piece in _join_short(pieces):
            text = unfinished + (piece if piece.endswith("\n") else piece + "\n")
            if separator == SPACES:
                text = _single_spaces(text)
            _refuse_overlong_rows(text, separator, self.location, line)
            if columns := _split_regular(text, separator):
                count, unfinished = len(columns[0]), ""
                lines, widths = np.arange(line, line + count), np.full(count, len(columns), "i4")
                yield Rows(self.location, separator, columns, lines, widths)
                line += count
            else:
                rows, unfinished = _split_irregular(text, separator, self.location, line)
                yield rows
                line += text.count("\n") - unfinished.count("\n")
        if unfinished:
            raise DataError(self.location, line, "a quote is left open")


def _join_short(pieces: Iterable[str]) -> Iterator[str]:
    """The first piece, which has the titles, stays apart."""
    rest, held, size = filter(None, pieces), [], 0
    yield from islice(rest, 1)
    for piece in rest:
        held.append(piece)
        size += len(piece)
        if size >= min(_LEAST_LINES * held[0].find("\n"), _MOST_JOINED):
            yield "".join(held)
            held, size = [], 0
    if held:
        yield "".join(held)


def _refuse_overlong_rows(text: str, separator: str, location: str, first: int) -> None:
    """Such a row is longer than MAX_COLUMNS characters, so few places need a look."""
    end = 0
    while (at := end + MAX_COLUMNS) < len(text):
        start, end = text.rfind("\n", 0, at) + 1, text.index("\n", at)
        if text.count(separator, start, end) >= MAX_COLUMNS:
            cause = f"this line is past the limit of {MAX_COLUMNS:,} fields"
            raise DataError(location, first + text.count("\n", 0, start), cause)


def split_line(line: str, separator: str) -> list[str]:
    """The cells of one line, for a first look."""
    text = _single_spaces(line + "\n") if separator == SPACES else line
    try:
        cells = next(
            csv.reader([text], delimiter=separator, skipinitialspace=True, strict=True), []
        )
    except csv.Error:
        return []
    return without_empty_end([cell.strip() for cell in cells])


def _single_spaces(text: str) -> str:
    text = text.replace("\t", " ")
    codes = np.frombuffer(text.encode(), np.uint8) <= ord(" ")
    if not (codes[0] or (codes[1:] & codes[:-1]).any()):  # quicker than three searches of the text
        return text
    if '"' in text:
        text = _SPACE_RUNS.sub(lambda match: match[1] or " ", text)
    else:
        while "  " in text:
            text = text.replace("  ", " ")
    return text.replace("\n ", "\n").replace(" \n", "\n").removeprefix(" ")


def _split_regular(text: str, separator: str) -> list[Cells] | None:
    if ("#" in text or "%" in text) and _COMMENT_INSIDE.search("\n" + text):
        return None
    if '"' in text:
        mark = f"\\x{ord(separator):02x}"
        plainly_quoted = rf'^(("([^"\n]|"")*"|[^"\n{mark}]*)[\n{mark}])*$'
        if not pc.match_substring_regex(pa.scalar(text, pa.binary()), plainly_quoted).as_py():
            return None
    first = re.sub(r'"[^"]*"', "", text[: text.index("\n")])
    names = [str(number) for number in range(first.count(separator) + 1)]
    data = text.encode()
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(use_threads=False, column_names=names, block_size=len(data)),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    if any(blank in text for blank in " \t\xa0" if blank != separator) or '"' in text:
        return [pc.utf8_trim_whitespace(column) for column in table.columns]
    return list(table.columns)


def _split_irregular(text: str, separator: str, location: str, first: int) -> tuple[Rows, str]:
    """The rows, and the text of a last one whose quoted cell goes on in the next piece."""
    if separator != SPACES and '" ' in text:
        text = re.sub(
            f'(?<=[^"{re.escape(separator)}\n]") +(?=[{re.escape(separator)}\n])', "", text
        )
    lines = io.StringIO(text).readlines()
    found: list[list[str]] = []
    starts: list[int] = []
    done = 0  # lines that belong to finished rows

    def uncommented() -> Iterator[str]:
        for at, line in enumerate(lines):
            # One that has several cells may be a row, which only the table's layout can tell.
            is_comment = at == done and _COMMENT.match(line)
            may_be_row = is_comment and separator != SPACES and split_line(line, separator)[1:]
            yield "\n" if is_comment and not may_be_row else line

    reader = csv.reader(uncommented(), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            if cells:
                found.append(cells)
                starts.append(first + done)
            done = reader.line_num
    except csv.Error as error:
        if "end of data" not in str(error):
            raise DataError(
                location, first + done, _quote_fault(error, reader.line_num - done)
            ) from None
    widths = np.fromiter(map(len, found), np.int32, len(found))
    if len(found) * int(widths.max(initial=0)) > _MOST_PADDING * len(text):
        cause = describe_odd_width(widths.max(), int(np.median(widths)))
        raise DataError(location, starts[widths.argmax()], cause)
    columns = [
        pc.utf8_trim_whitespace(pa.chunked_array([cells], pa.string()))
        for cells in zip_longest(*found, fillvalue="")
    ]
    rows = Rows(location, separator, columns, np.array(starts, np.int64), widths)
    return rows, "".join(lines[done:])


def _quote_fault(error: csv.Error, n_lines: int) -> str:
    if n_lines > 1:
        return "a quote is left open"
    if "limit" in str(error):
        return f"a cell is past the limit of {csv.field_size_limit():,} characters"
    return "text follows a closing quote; put the whole cell in quotes, and double those inside it"


def _without_empty_rows(rows: Rows) -> Rows:
    is_filled = rows.filled(0)
    for column in range(1, len(rows.columns)):
        if is_filled.all():
            break
        is_filled |= rows.filled(column)
    return rows[is_filled]
