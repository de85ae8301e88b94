"""Numbers and gaps, as programs and spreadsheets spell them."""

import re
from collections.abc import Iterable
from itertools import filterfalse, islice

import pyarrow as pa
import pyarrow.compute as pc

from pysom.files.tables.rows import Cells

# No value, in any column. "None" and "-" are left out: they may well be categories.
GAPS = frozenset(["", "NA", "N/A", "n/a", "NaN", "nan", "#N/A", "<NA>", "NULL", "null", "\\N", "?"])
# No value, among numbers. They are compared in lower case.
NUMBER_GAPS = frozenset(map(str.lower, GAPS)) | {
    *("none", "nil", "missing", "n.a.", "n.a", "nd", "n.d.", "-nan", ".", "..", "-", "--"),
    *("\u2013", "\u2014", "#div/0!", "#value!", "#num!", "#null!", "#ref!", "#name?", "#nv"),
}

_GROUP_MARKS, _MINUS = " '\xa0\u202f\u2019", "\u2212"
_SPACE, CURRENCY = "[ \xa0\u202f]", "(?:[A-Z]{0,2}[$]|[£¥₹€₩₽])"
_UNIT = f"(?:{_SPACE}?(?:%|°[CF]?|{CURRENCY})|{_SPACE}[a-zA-Zµ/²³]{{1,7}})"
BOUND = f"^[<>≤≥]=? ?[0-9.,]+{_UNIT}?$"
_ENOUGH_CELLS = 15  # to see whether a column holds numbers


def _pattern(decimal: str, group: str) -> str:
    whole = f"([0-9]+|[1-9][0-9]{{0,2}}([{group}{_GROUP_MARKS}][0-9]{{3}})+)"
    digits = f"({whole}([{decimal}][0-9]*)?|[{decimal}][0-9]+)"
    return f"^[+{_MINUS}-]?({digits}([eE][+-]?[0-9]+)?|[iI]nf|INF|[iI]nfinity)$"


# By decimal mark. Both match "1,234", "1.234" and whole numbers.
PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_COMPILED = {mark: re.compile(pattern) for mark, pattern in PATTERNS.items()}
_SIGNS = re.compile(f"^[<>]|{_SPACE}?(?:{CURRENCY}|%$){_SPACE}?")


def _possible_marks(text: str) -> list[str]:
    bare = _SIGNS.sub("", text)
    return [mark for mark, pattern in _COMPILED.items() if pattern.match(bare)]


def is_number(text: str) -> bool:
    return (text.isascii() and text.isdecimal()) or bool(_possible_marks(text))


def is_word(text: str) -> bool:
    """Whether it is neither a number nor a gap among numbers."""
    return not is_number(text) and text.lower() not in NUMBER_GAPS


def are_numbers(cells: Iterable[str]) -> bool:
    """Most are, so that one mistyped cell changes nothing."""
    sample = [*islice(filter(None, cells), _ENOUGH_CELLS)]
    return sum(map(is_number, sample)) > sum(map(is_word, sample))


def shown_decimal_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark, if some numbers can only be read with it and none only with the other."""
    shown = {
        marks[0]
        for marks in map(_possible_marks, {*filterfalse(str.isdecimal, texts)})
        if len(marks) == 1
    }
    return shown.pop() if len(shown) == 1 else None


def gaps_to_nulls(cells: Cells, gaps: Iterable[str], folds_case: bool = False) -> Cells:
    compared = pc.ascii_lower(cells) if folds_case else cells
    return pc.if_else(pc.is_in(compared, pa.array(list(gaps))), None, cells)


def without_unit(cells: Cells) -> Cells:
    """Without the column's one currency, or a unit that every cell ends in. (5) is -5."""
    first = next(iter(cells.drop_null()[:1].to_pylist()), "")
    unit = re.search(f"(?<=[0-9]){_UNIT}$", first)
    if unit and pc.all(pc.ends_with(cells, unit[0])).as_py():
        return pc.utf8_slice_codeunits(cells, 0, -len(unit[0]))
    signed = cells.filter(pc.match_substring_regex(cells, f"^[(-]?{CURRENCY}|{CURRENCY}$"))
    if len(signed):
        sign = re.findall(CURRENCY, signed[0].as_py())[0].replace("$", "[$]")
        cells = pc.replace_substring_regex(cells, f"{_SPACE}?{sign}{_SPACE}?", "")
        cells = pc.replace_substring_regex(cells, r"^\((.+)\)$", r"-\1")
    return cells


def to_floats(cells: Cells, decimal: str) -> Cells:
    """Cells that match the pattern of this decimal mark."""
    other = "," if decimal == "." else "."
    plain = pc.replace_substring_regex(cells, f"[{other}{_GROUP_MARKS}]", "")
    plain = pc.replace_substring(pc.replace_substring(plain, decimal, "."), _MINUS, "-")
    return plain.cast(pa.float64())
