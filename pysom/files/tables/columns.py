"""One column of a table, as text or as numbers."""

import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pysom.common.errors import DataError
from pysom.common.types import Array
from pysom.files.tables import numbers
from pysom.files.tables.rows import Cells

# Codes such as 007, and numbers too long for a float to hold, are names.
_CODE = r"^[+-]?(0[0-9]+|[0-9]{16,})$"
_TO_FLOATS, _TRIED_FIRST = pc.CastOptions(pa.float64()), 100


@dataclass(frozen=True)
class Origin:
    """Where a table's rows came from, and what is known of how it writes numbers."""

    location: str
    lines: Array | None = None  # of each row; a Parquet file or a DataFrame has none
    separator: str | None = None
    stated_decimal: str | None = None
    shown_decimal: str | None = None  # by the first rows of all columns

    def error(self, row: int, cause: str) -> DataError:
        if self.lines is None:
            return DataError(self.location, None, f"in row {row + 1:,}, {cause}")
        return DataError(self.location, int(self.lines[row]), cause)


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: Cells  # text as typed, or whatever type a Parquet file or a DataFrame gave
    origin: Origin

    def __len__(self) -> int:
        return len(self.cells)

    @cached_property
    def strings(self) -> Cells:
        """The cells as Arrow text, in which a null is empty."""
        try:
            is_text = self.cells.type == pa.string()
            strings = self.cells if is_text else self.cells.cast(pa.string())
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # lists, or bytes that are no text
            texts = [None if cell is None else str(cell) for cell in self.cells.to_pylist()]
            strings = pa.chunked_array([texts], pa.string())
        return strings.fill_null("") if strings.null_count else strings

    def text(self, row: int) -> str:
        return str(self.strings[row].as_py())

    def texts(self) -> list[str]:
        """Each cell as it was typed."""
        return list(self.strings.to_pylist())

    def categories(self) -> tuple[list[str], Array]:
        """The distinct texts in order of appearance, and each row's among them: -1 for a gap."""
        texts, codes = encode(numbers.gaps_to_nulls(self.strings, numbers.GAPS))
        composed = [unicodedata.normalize("NFC", text) for text in texts]  # as macOS's are not
        if composed == texts:
            return texts, codes
        texts, merged = encode(pa.chunked_array([[*composed, None]], pa.string()))
        return texts, merged[codes]

    @cached_property
    def number_share(self) -> float:
        """The share of numbers among the cells that are not gaps; 1 if all are gaps."""
        if self._plain_floats is not None or not (count := pc.count(self._present).as_py()):
            return 1.0
        return int(pc.sum(pc.or_(*self._fits.values())).as_py()) / int(count)

    def numbers(self, noun: str = "value") -> Array:
        """Floats, with NaN for gaps. Raises DataError at the first cell that is neither."""
        floats = self._plain_floats
        if floats is None:
            floats = numbers.to_floats(self._present, self._decimal_mark(noun))
        return np.array(floats, dtype=np.float64)

    def counts_rows(self) -> bool:
        """Whether it goes 0, 1, 2... or 1, 2, 3..."""
        if not len(self) or self.text(0) not in ("0", "1") or self._plain_floats is None:
            return False
        return bool((np.diff(self.numbers()) == 1).all())

    def values(self) -> Array:
        """Integers or floats if all cells are, else objects, with None for gaps."""
        if pa.types.is_boolean(self.cells.type):
            return np.array(self.cells.to_pylist())
        if pa.types.is_integer(self.cells.type) and not self.cells.null_count:
            return np.array(self.cells)
        is_code = pc.any(pc.match_substring_regex(self.strings, _CODE)).as_py()
        if self.number_share == 1 and not is_code:
            with suppress(DataError):  # such as lists, "1,234": they stay as typed
                return _whole_if_possible(self.numbers())
        texts, codes = self.categories()
        return np.array([*texts, None], dtype=object)[codes]

    @cached_property
    def _present(self) -> Cells:
        return numbers.gaps_to_nulls(self.strings, numbers.NUMBER_GAPS, folds_case=True)

    @cached_property
    def _plain_floats(self) -> Cells | None:
        """The numbers, if Arrow can read them as they stand."""
        kind = self.cells.type
        is_typed = (
            pa.types.is_integer,
            pa.types.is_floating,
            pa.types.is_decimal,
            pa.types.is_boolean,
        )
        if any(test(kind) for test in is_typed):
            return self.cells.cast(pa.float64(), safe=False)
        if (
            self._expected_mark("1.234") == ","
            and pc.any(pc.match_substring(self.strings, ".")).as_py()
        ):
            return None
        floats = _as_floats(self.strings)
        return _as_floats(self._present) if floats is None else floats

    @cached_property
    def _fits(self) -> dict[str, Cells]:
        patterns = numbers.PATTERNS.items()
        return {mark: pc.match_substring_regex(self._present, text) for mark, text in patterns}

    def _expected_mark(self, doubtful: str) -> str | None:
        """How to read a number like 1,234 or 1.234, if its own column does not tell."""
        origin = self.origin
        if origin.stated_decimal:
            return origin.stated_decimal
        if "," in doubtful:
            return origin.shown_decimal or ("," if origin.separator == ";" else None)
        return "," if origin.shown_decimal == "," and origin.separator == ";" else "."

    def _decimal_mark(self, noun: str) -> str:
        def refuse(row: int, fault: str) -> DataError:
            return self.origin.error(row, f'the {noun} "{self.text(row)}" in {self.title} {fault}')

        if (row := first_row(pc.invert(pc.or_(*self._fits.values())))) is not None:
            raise refuse(row, "is not a number")
        misfits = {mark: first_row(pc.invert(fits)) for mark, fits in self._fits.items()}
        if stated := self.origin.stated_decimal:
            if (row := misfits[stated]) is not None:
                raise refuse(row, f'is not a number with decimal="{stated}"')
            return stated
        possible = [mark for mark, row in misfits.items() if row is None]
        if not possible:
            row = max(row or 0 for row in misfits.values())
            raise refuse(row, "is not written like those above it; use one decimal mark")
        if len(possible) == 1:
            return possible[0]
        row = first_row(pc.match_substring(self._present, ","))
        has_points = first_row(pc.match_substring(self._present, ".")) is not None
        mark = self._expected_mark("1.234" if row is None else "1,234")
        if row is not None and (mark is None or (has_points and not self.origin.shown_decimal)):
            remedy = 'set decimal to "," for decimals, or to "." for thousands'
            raise refuse(row, f"has a comma that could mark decimals or thousands; {remedy}")
        return mark or "."

    @property
    def title(self) -> str:
        """How a message calls this column."""
        return self.name if self.name.startswith("column ") else f"the column {self.name!r}"


def encode(cells: Cells) -> tuple[list[Any], Array]:
    """The distinct values in order of appearance, and each cell's among them: -1 for a null."""
    chunks = cells.dictionary_encode().chunks
    if not chunks:
        return [], np.zeros(0, np.int32)
    codes = np.concatenate([np.asarray(chunk.indices.fill_null(-1)) for chunk in chunks])
    return chunks[-1].dictionary.to_pylist(), codes


def first_row(mask: Cells) -> int | None:
    row = int(pc.index(mask, True).as_py())
    return None if row < 0 else row


def _as_floats(cells: Cells) -> Cells | None:
    try:
        if len(cells) > 10 * _TRIED_FIRST:  # Arrow is slow to fail on a whole column of words
            pc.cast(cells[:_TRIED_FIRST], options=_TO_FLOATS)
        return pc.cast(cells, options=_TO_FLOATS)
    except pa.ArrowInvalid:
        return None


def _whole_if_possible(floats: Array) -> Array:
    is_gap = np.isnan(floats)
    known = np.where(is_gap, 0, floats)
    is_whole = ((known == np.trunc(known)) & (np.abs(known) < 2**53)).all()
    values = known.astype(np.int64) if is_whole else floats
    return np.where(is_gap, None, values.astype(object)) if is_gap.any() else values  # type: ignore[call-overload]
