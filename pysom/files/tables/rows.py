"""Rows of cells, before anything is known of what they mean."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pysom.common.errors import DataError, plural, warn_of_data
from pysom.common.types import Array

Cells = Any  # an Arrow chunked array

HEAD_ROWS = 200  # the layout is worked out from this many
_HEAD_CELLS, _LEAST_HEAD_ROWS = 20_000, 20  # or from fewer, if they are long
_CHUNK_BYTES = 1 << 29  # Arrow's strings have offsets of 32 bits


@dataclass(frozen=True)
class Rows:
    """Rows of any widths. A comment has the width 0, and its text in the cell at its start."""

    location: str
    separator: str
    cells: Any  # those of all rows, one after the other. The first is empty and of no row.
    starts: Array
    lines: Array
    widths: Array
    filled: Array  # the widths without the empty cells at the end
    is_marked: Array  # by # or % at its start

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, chosen: slice | Array) -> "Rows":
        """Some rows, by slice or mask."""
        if not isinstance(chosen, slice) and chosen.all():
            return self
        parts = ("starts", "lines", "widths", "filled", "is_marked")
        return replace(self, **{part: getattr(self, part)[chosen] for part in parts})

    def column(self, at: int) -> Cells:
        """Empty where a row is too short."""
        places = self.starts + at
        places[self.widths <= at] = 0
        step = max(len(self) // (1 + self.cells.buffers()[2].size // _CHUNK_BYTES), 1)
        chunks = (
            pc.take(self.cells, places[top : top + step], boundscheck=False)
            for top in range(0, len(self), step)
        )
        return pa.chunked_array([chunk.cast(pa.string()) for chunk in chunks], pa.string())

    def ragged(self) -> tuple[Cells, Array]:
        """Every cell that is not empty, and the row of each."""
        rows = np.repeat(np.arange(len(self)), self.filled)
        firsts = np.cumsum(self.filled) - self.filled
        cells = self.cells.take(np.arange(len(rows)) + (self.starts - firsts)[rows])
        is_filled = np.asarray(pc.not_equal(cells, ""))
        return pa.chunked_array([cells.filter(is_filled).cast(pa.string())]), rows[is_filled]

    @cached_property
    def head(self) -> list[list[str]]:
        """The first rows, each without the empty cells at its end."""
        count = _LEAST_HEAD_ROWS + _HEAD_CELLS // self.filled[:HEAD_ROWS].max(initial=1)
        spans = zip(self.starts[: min(count, HEAD_ROWS)], self.filled[:HEAD_ROWS], strict=False)
        return [self.cells.slice(start, size).to_pylist() for start, size in spans]

    @cached_property
    def usual_width(self) -> int:
        """Of equally common widths, that of the later rows, which are not titles."""
        return commonest(self.widths[:HEAD_ROWS][::-1].tolist())

    def error(self, row: int, cause: str) -> DataError:
        return DataError(self.location, int(self.lines[row]), cause)

    def warn(self, row: int, doubt: str) -> None:
        warn_of_data(str(self.error(row, doubt)))

    def check_width(self, least: int, most: int) -> None:
        """Refuse a row of under ``least`` cells, or with anything past the first ``most``."""
        if (is_odd := (self.widths < least) | (self.filled > most)).any():
            width, remedy = self.widths[is_odd.argmax()], "is it cut short?"
            if width > most:
                remedy = "put quotes around a name or number that holds the separator"
            cause = f"this line has {plural(width, 'field')}, not {most}; {remedy}"
            raise self.error(int(is_odd.argmax()), cause)


def commonest(widths: Sequence[int]) -> int:
    """The first of equally common ones."""
    counts = Counter(widths)
    return max(counts, key=counts.__getitem__, default=0)
