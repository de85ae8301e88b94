"""Which character parts the cells of a line.

Arrow and Polars must be told. DuckDB guesses, but reads a file with one bad row as one column.
"""

import re
from collections.abc import Sequence

SPACES = " "  # stands for any run of spaces and tabs
ONE_COLUMN = "\t"  # it is chosen only for text that has none
# The earlier wins a tie: a file with semicolons has commas in its numbers, and seldom the reverse.
MARKS = "\t;,|"

_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?([eE][+-]?\d+)?")
_SPACED_THOUSANDS = re.compile(r"[+-]?\d{1,3}( \d{3})+([.,]\d+)?")
_TITLES = 3  # lines without a separator that a short table may start with


def find_separator(bare: Sequence[str]) -> str:
    """The mark that most of these lines hold, or else spaces. They have no quoted cells."""
    marked = {mark: [line for line in bare if mark in line.strip()] for mark in MARKS}

    def evenness(mark: str) -> tuple[int, int]:
        return len(marked[mark]), -len({line.count(mark) for line in marked[mark]})

    mark = max(MARKS, key=evenness)
    if 2 * len(marked[mark]) < max(len(bare) - _TITLES, 1):
        return SPACES
    if mark == "," and all(map(_has_only_decimal_commas, marked[mark])):
        return SPACES
    if mark == "\t" and _mixes_tabs_and_spaces(bare[bare.index(marked[mark][0]) :]):
        return SPACES
    return mark


def _has_only_decimal_commas(line: str) -> bool:
    """True of "a b 2,5" and "1,5 2,5", but not of "zone 1,5"."""
    words = line.split()
    if not all(_NUMBER.fullmatch(word) for word in words if "," in word):
        return False
    return len(words) > 2 or (len(words) == 2 and all(map(_NUMBER.fullmatch, words)))


def _mixes_tabs_and_spaces(lines: Sequence[str]) -> bool:
    spaced = [cell for line in lines for cell in map(str.strip, line.split("\t")) if " " in cell]
    if not spaced or all(map(_SPACED_THOUSANDS.fullmatch, spaced)):
        return False
    if all(_NUMBER.fullmatch(word) for cell in spaced for word in cell.split()):
        return True
    some_lack_tabs = any("\t" not in line for line in lines)
    return some_lack_tabs and len({len(line.split()) for line in lines}) == 1
