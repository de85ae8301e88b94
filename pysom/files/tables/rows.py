"""Rows of cells, before anything is known of what they mean."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow.compute as pc

from pysom.common.errors import DataError, plural, warn_of_data
from pysom.common.types import Array

Cells = Any  # an Arrow chunked array

COMMENT_MARKS = ("#", "%")
HEAD_ROWS = 200  # the layout is worked out from this many
_HEAD_CELLS = 20_000  # or from fewer, if they are long
_LEAST_HEAD_ROWS = 20


@dataclass(frozen=True)
class Rows:
    """Cells by column, trimmed. A row shorter than the others is padded with empty cells."""

    location: str
    separator: str
    columns: list[Cells]
    lines: Array  # where each row starts
    widths: Array  # how many cells each row had
    comments: Sequence[str] = ()  # those above the first row

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, chosen: slice | Array) -> "Rows":
        """Some rows, by slice or mask."""
        if isinstance(chosen, slice):
            if len(self.lines[chosen]) == len(self):
                return self
            columns = [column[chosen] for column in self.columns]
        elif chosen.all():
            return self
        else:
            columns = [column.filter(chosen) for column in self.columns]
        return replace(self, columns=columns, lines=self.lines[chosen], widths=self.widths[chosen])

    @cached_property
    def head(self) -> list[list[str]]:
        """The first rows, each without the empty cells at its end."""
        count = min(HEAD_ROWS, _LEAST_HEAD_ROWS + _HEAD_CELLS // max(len(self.columns), 1))
        columns = [column[:count].to_pylist() for column in self.columns]
        return [without_empty_end(list(cells)) for cells in zip(*columns, strict=True)]

    @cached_property
    def usual_width(self) -> int:
        """Of equally common widths, that of the later rows, which are not titles."""
        return commonest(self.widths[: len(self.head)].tolist()[::-1])

    def warn(self, row: int, doubt: str) -> None:
        warn_of_data(str(self.error(row, doubt)))

    def error(self, row: int, cause: str) -> DataError:
        return DataError(self.location, int(self.lines[row]), cause)

    def filled(self, column: int) -> Array:
        """For each row, whether this cell holds anything."""
        if column >= len(self.columns):
            return np.zeros(len(self), bool)
        return np.asarray(pc.binary_length(self.columns[column])) > 0

    def marked(self, column: int = 0) -> Array:
        """For each row, whether this cell starts as a comment does."""
        hashes, percents = (pc.starts_with(self.columns[column], mark) for mark in COMMENT_MARKS)
        return np.asarray(pc.or_(hashes, percents), dtype=bool)

    def check_width(self, least: int, most: int) -> None:
        """Refuse a row of under ``least`` cells, or with anything past the first ``most``."""
        is_odd = self.widths < least
        for column in range(most, len(self.columns)):
            is_odd |= self.filled(column)
        if is_odd.any():
            row = int(is_odd.argmax())
            raise self.error(row, describe_odd_width(self.widths[row], most))


def commonest(widths: Sequence[int]) -> int:
    """The first of equally common ones."""
    counts = Counter(widths)
    return max(counts, key=counts.__getitem__, default=0)


def without_empty_end(cells: list[str]) -> list[str]:
    while cells and not cells[-1]:
        cells.pop()
    return cells


def describe_odd_width(width: int, expected: int) -> str:
    remedy = "is it cut short?"
    if width > expected:
        remedy = "put quotes around a name or number that holds the separator"
    return f"this line has {plural(width, 'field')}, not {expected}; {remedy}"
