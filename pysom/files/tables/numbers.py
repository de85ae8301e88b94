"""Numbers and gaps, as programs and spreadsheets spell them."""

import re
from collections.abc import Iterable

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

GROUP_MARKS = " '\xa0\u202f\u2019"
MINUS = "\u2212"


def _pattern(decimal: str, group: str) -> str:
    whole = f"([0-9]+|[1-9][0-9]{{0,2}}([{group}{GROUP_MARKS}][0-9]{{3}})+)"
    digits = f"({whole}([{decimal}][0-9]*)?|[{decimal}][0-9]+)"
    return f"^[+{MINUS}-]?({digits}([eE][+-]?[0-9]+)?|[iI]nf|INF|[iI]nfinity)$"


# By decimal mark. Both match "1,234", "1.234" and whole numbers.
PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_COMPILED = {mark: re.compile(pattern) for mark, pattern in PATTERNS.items()}


def is_number(text: str) -> bool:
    return bool(_COMPILED["."].match(text) or _COMPILED[","].match(text))


def is_word(text: str) -> bool:
    """Whether it is neither a number nor a gap among numbers."""
    return not is_number(text) and text.lower() not in NUMBER_GAPS


def shown_decimal_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark, if some numbers can only be read with it and none only with the other."""
    shown = set()
    for text in set(texts):
        marks = [mark for mark, pattern in _COMPILED.items() if pattern.match(text)]
        if len(marks) == 1:
            shown.add(marks[0])
    return shown.pop() if len(shown) == 1 else None


def gaps_to_nulls(cells: Cells, gaps: frozenset[str], folds_case: bool = False) -> Cells:
    compared = pc.ascii_lower(cells) if folds_case else cells
    return pc.if_else(pc.is_in(compared, pa.array(list(gaps))), None, cells)


def to_floats(cells: Cells, decimal: str) -> Cells:
    """Cells that match the pattern of this decimal mark."""
    other = "," if decimal == "." else "."
    plain = pc.replace_substring_regex(cells, f"[{other}{GROUP_MARKS}]", "")
    plain = pc.replace_substring(pc.replace_substring(plain, decimal, "."), MINUS, "-")
    return plain.cast(pa.float64())
