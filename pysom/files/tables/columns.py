"""One column of a table, as text or as numbers."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pysom.common.classes import plain_texts
from pysom.common.errors import DataError, warn_of_data
from pysom.common.types import Array
from pysom.files.tables import numbers
from pysom.files.tables.rows import Cells

# Codes such as 007, and numbers too long for a float to hold, are names.
_CODE = r"^[+-]?(0[0-9]+|[0-9]{16,})$"
_TO_FLOATS, _TRIED_FIRST = pc.CastOptions(pa.float64()), 100
_SAMPLED = 1000  # cells, spread over a column, to see whether it holds numbers
_NUMBER_TYPES = (
    *(pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal),
    *(pa.types.is_boolean, pa.types.is_duration),
)


@dataclass(frozen=True)
class Origin:
    """Where a table's rows came from, and what is known of how it writes numbers."""

    location: str
    lines: Array | None = None  # of each row; a Parquet file or a DataFrame has none
    separator: str | None = None
    stated_decimal: str | None = None
    shown_decimal: str | None = None  # by the first rows of all columns

    @property
    def is_typed(self) -> bool:
        return self.lines is None

    def error(self, row: int | None, cause: str) -> DataError:
        if row is None or self.lines is None:
            place = "" if row is None else f"in row {row + 1:,}, "
            return DataError(self.location, None, place + cause)
        return DataError(self.location, int(self.lines[row]), cause)


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: Cells  # text as typed, or whatever type a Parquet file or a DataFrame gave
    origin: Origin

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def title(self) -> str:
        """How a message calls this column."""
        return self.name if self.name.startswith("column ") else f"the column {self.name!r}"

    @cached_property
    def strings(self) -> Cells:
        """The cells as Arrow text, in which a null is empty."""
        cells = self.cells
        if pa.types.is_duration(cells.type):
            cells = self._plain_floats
        elif pa.types.is_timestamp(cells.type):
            with suppress(pa.ArrowInvalid):  # one spelling, whatever unit it is stored in
                cells = cells.cast(pa.timestamp("s", cells.type.tz))
        try:
            strings = cells if cells.type == pa.string() else cells.cast(pa.string())
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # lists, or bytes that are no text
            parts = (cell if isinstance(cell, list) else [cell] for cell in cells.to_pylist())
            texts = [" ".join(str(each) for each in part if each is not None) for part in parts]
            strings = pa.chunked_array([texts], pa.string())
        return strings.fill_null("") if strings.null_count else strings

    def text(self, row: int) -> str:
        return str(self.strings[row].as_py())

    def texts(self) -> list[str]:
        """Each cell as it was typed."""
        return list(self.strings.to_pylist())

    def categories(self) -> tuple[list[str], Array]:
        """The distinct texts in order of appearance, and each row's among them: -1 for a gap."""
        is_typed_text = self.origin.is_typed and not pa.types.is_floating(self.cells.type)
        gaps = [""] if is_typed_text else numbers.GAPS
        texts, codes = encode(numbers.gaps_to_nulls(self.strings, gaps))
        if (plain := plain_texts(texts)) is texts:
            return texts, codes
        texts, merged = encode(pa.chunked_array([[*plain, None]], pa.string()))
        return texts, merged[codes]

    @cached_property
    def is_numeric(self) -> bool:
        """Whether most cells that are not gaps are numbers. The others are then typing errors."""
        if self.origin.is_typed and not self._has_number_type:
            if pa.types.is_dictionary(self.cells.type) or pa.types.is_nested(self.cells.type):
                return False
            if not _holds(self.strings, "[^0-9]") and _holds(self.strings, "."):
                return False  # digits that were stored as text are codes
        if self._plain_floats is not None:
            return True
        if len(self) > _SAMPLED:
            sample = self.strings.take(np.arange(_SAMPLED) * len(self) // _SAMPLED)
            if not numbers.NUMBER_GAPS.issuperset(map(str.lower, sample.to_pylist())):
                return replace(self, cells=sample).is_numeric
        count = pc.sum(pc.or_(*self._fits.values())).as_py()
        bounds = count and pc.sum(pc.match_substring_regex(self._bare, numbers.BOUND)).as_py()
        return bool(2 * (count + bounds) > pc.count(self._bare).as_py())

    def numbers(
        self, noun: str = "value", remedy: str = "correct it, or ignore the column"
    ) -> Array:
        """Floats, with NaN for gaps. Raises DataError at the first cell that is neither."""
        floats, origin = self._plain_floats, self.origin
        is_sure = self._has_number_type or (origin.stated_decimal or origin.shown_decimal) == "."
        if floats is None or (not is_sure and b"." in text_bytes(self.strings)):
            floats = numbers.to_floats(self._bare, self._decimal_mark(noun, remedy))
        return np.array(floats, dtype=np.float64)

    def without_misfits(self) -> tuple["Column", Array]:
        """With gaps in place of the cells that are no numbers; and the rows of those."""
        if self._plain_floats is not None:
            return self, np.empty(0, np.intp)
        fits = pc.or_(*self._fits.values()).fill_null(True)
        cleaned = replace(self, cells=pc.if_else(fits, self.strings, ""))
        return cleaned, np.flatnonzero(~np.array(fits))

    def counts_rows(self) -> bool:
        """Whether it goes 0, 1, 2... or 1, 2, 3..."""
        if not len(self) or self.text(0) not in ("0", "1") or self._plain_floats is None:
            return False
        return bool((np.diff(np.asarray(self._plain_floats)) == 1).all())

    def values(self) -> Array:
        """Numbers or truth values if all cells are, else objects, with None for gaps."""
        kind = self.cells.type
        if pa.types.is_boolean(kind) or pa.types.is_integer(kind) or pa.types.is_floating(kind):
            has_gaps = self.cells.null_count
            return np.array(self.cells.to_pylist(), object) if has_gaps else np.array(self.cells)
        if self.is_numeric and not _holds(self.strings, _CODE):
            try:
                return _whole_if_possible(self.numbers())
            except DataError as error:
                warn_of_data(f"{error}. The column was kept as text.")
        texts, codes = self.categories()
        return np.array([*texts, None], dtype=object)[codes]

    @cached_property
    def _has_number_type(self) -> bool:
        return any(test(self.cells.type) for test in _NUMBER_TYPES)

    @cached_property
    def _present(self) -> Cells:
        return numbers.gaps_to_nulls(self.strings, numbers.NUMBER_GAPS, folds_case=True)

    @cached_property
    def _bare(self) -> Cells:
        return numbers.without_unit(self._present)

    @cached_property
    def _plain_floats(self) -> Cells | None:
        """The numbers, if Arrow can read them as they stand. A duration is in seconds."""
        if pa.types.is_duration(self.cells.type):
            return pc.divide(self.cells, pa.scalar(1, pa.duration("s")))
        if self._has_number_type:
            return self.cells.cast(pa.float64(), safe=False)
        if len(self) and numbers.is_word(self.text(0)):
            return None
        floats = _as_floats(self.strings)
        return _as_floats(self._present) if floats is None else floats

    @cached_property
    def _fits(self) -> dict[str, Cells]:
        patterns = numbers.PATTERNS.items()
        return {mark: pc.match_substring_regex(self._bare, text) for mark, text in patterns}

    def _decimal_mark(self, noun: str, remedy: str) -> str:
        def refuse(row: int, fault: str) -> DataError:
            return self.origin.error(row, f'the {noun} "{self.text(row)}" in {self.title} {fault}')

        if (row := first_row(pc.invert(pc.or_(*self._fits.values())))) is not None:
            raise refuse(row, f"is not a number; {remedy}")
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
        if (row := first_row(pc.match_substring_regex(self._bare, "[.,]"))) is None:
            return "."
        if mark := self.origin.shown_decimal or self._usual_mark():
            return mark
        choice = 'set decimal to the decimal mark, "." or ","'
        raise refuse(row, f"has a mark that could stand for decimals or thousands; {choice}")

    def _usual_mark(self) -> str | None:
        """For a column whose every mark has three digits after it."""
        cells, has_semicolons = self.strings, self.origin.separator == ";"
        if _holds(cells, ","):
            if _holds(cells, numbers.CURRENCY):  # money has no third decimal
                return None if has_semicolons else "."
            return "," if has_semicolons and not _holds(self._bare, r"\.") else None
        # No program writes 1.200 for 1.2 beside a bare 950.
        is_uneven = _holds(cells, r"\...0$") and _holds(cells, "^[0-9]{2,3}$")
        return None if has_semicolons or is_uneven or _holds(cells, "€") else "."


def text_bytes(strings: Cells) -> bytes:
    """All of the text, or more if the cells are a slice. Arrow searches it far more slowly."""
    return b"".join(chunk.buffers()[2] or b"" for chunk in strings.chunks)


def _holds(cells: Cells, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(cells, pattern)).as_py())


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
