"""Which columns of an edge list hold the ends, and which the weights."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pyarrow.compute as pc

from pysom.common.errors import DataError, warn_of_data
from pysom.files.tables import Column, Table
from pysom.files.tables.headers import is_unnamed, plain_name

# Two columns are the ends if their names are the same but for one of these pairs.
_SIDES = [
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("src", "dest"),
    ("src", "tgt"),
    ("source", "destination"),
    ("origin", "destination"),
    ("origin", "dest"),
]
_NUMBERED_ENDS = [("node1", "node2"), ("nodea", "nodeb"), ("id1", "id2"), ("vertex1", "vertex2")]
# Vertices may be called so too, so these do not show that a row is a header.
_SHORT_ENDS = [("u", "v"), ("i", "j"), ("head", "tail"), ("subject", "object"), ("row", "col")]
WEIGHT_NAMES = ["weight", "weights", "value", "w", "wt", "strength", "count", "frequency", "freq"]
# What programs call a column that the user gave no name.
_NAMELESS = re.compile(r"(column|col|v|x|f|c)?\d+")
_NOT_A_WEIGHT = re.compile(
    r".*(time|date|year|type|label|key|index|interaction|relation|layer|sign).*|.*id|t|ts|day|month"
)
_UNIX_TIMES = (5e8, 2.2e9)  # from 1985 to 2039, in seconds
_SAMPLE_ROWS = 2000  # enough to see what kind of values a column holds
_MANY_ROWS = 10  # so many do not count 1, 2, 3... by chance
_SHARED = 0.3  # of its distinct values, which a column of ends has in common with the other


@dataclass(frozen=True)
class Choice:
    """What the user has said of a table."""

    weight: str | int | None = "auto"
    ends: Sequence[str | int] | None = None
    is_matrix: bool | None = None


def named_ends(header: Sequence[str]) -> tuple[int, int] | None:
    """The positions of the ends, if the names leave no doubt."""
    names = [plain_name(name) for name in header[:100]]
    for first, second in _SIDES + _NUMBERED_ENDS:
        if first in names and second in names:
            return names.index(first), names.index(second)
    for first, second in _SIDES:
        for at, name in enumerate(names):
            other = name.replace(first, second, 1)
            if other != name and other in names and re.fullmatch(r"\D+", name):
                return at, names.index(other)
    return None


def is_weight_name(name: str) -> bool:
    return plain_name(name) in WEIGHT_NAMES or "weight" in name.lower()


def choose_ends(table: Table, choice: Choice) -> tuple[Column, Column]:
    if choice.ends is not None:
        source, target = map(table.find, choice.ends)
        if source is target:
            raise DataError(table.origin.location, None, "ends must name two different columns")
        return source, target
    columns = table.columns
    if table.row_names is not None and (len(columns) < 2 or not _is_nameless(table.row_names)):
        columns = [table.row_names, *columns]
    if len(columns) < 2:
        raise table.origin.error(0, "an edge needs two vertices, separated as on the other lines")
    names = [plain_name(column.name) for column in columns]
    short = (tuple(map(names.index, pair)) for pair in _SHORT_ENDS if set(pair) <= set(names))
    if pair := named_ends(names) or next(short, None):
        return columns[pair[0]], columns[pair[1]]
    weights = [column for column in columns if is_weight_name(column.name)]
    if choice.weight not in ("auto", None):
        weights.append(table.find(choice.weight))
    left = [column for column in columns if column not in weights]
    return _ends_by_content(left if len(left) > 1 else columns)


def _ends_by_content(columns: list[Column]) -> tuple[Column, Column]:
    """The first two, unless they have no vertex in common and another two have."""
    if len(columns) == 2:
        return columns[0], columns[1]
    first, second, third = columns[:3]
    kinds = {column: _kind(column) for column in columns[:5]}
    if _top(first).counts_rows() and first.counts_rows() and _overlap(second, third):
        if kinds[second] == "text" or plain_name(first.name) in ("id", "index", "no", "edge"):
            return second, third
        if len(first) >= _MANY_ROWS:
            raise _two_readings((first, second), (second, third))
    if kinds[first] == kinds[second] != "text":
        is_dated = _describes_edges(first) and not plain_name(first.name).endswith("id")
        return (second, third) if is_dated else (first, second)
    if _is_relation(second):
        return first, third
    if _shared_values(_top(first), _top(second)):
        return first, second
    for pair in combinations(kinds, 2):
        are_alike = kinds[pair[0]] == kinds[pair[1]]
        if (
            are_alike
            and (kinds[pair[0]] == "text" or kinds[first] == "fractions")
            and _overlap(*pair)
        ):
            if all(_describes_edges(column) for column in (first, second) if column not in pair):
                return pair
            raise _two_readings((first, second), pair)
    are_words = _is_nameless(second) and kinds[second] == kinds[third] == "text"
    if are_words and len(second.strings.unique()) < len(third.strings.unique()):
        raise _two_readings((first, second), (first, third))  # as in "A activates B"
    return first, second


def _top(column: Column) -> Column:
    return replace(column, cells=column.cells[:_SAMPLE_ROWS])


def _kind(column: Column) -> str:
    top = _top(column)
    if top.number_share <= 0.5:
        return "text"
    has_fractions = pc.any(pc.match_substring_regex(top.strings, r"[.,]0*[1-9]\d*$")).as_py()
    return "fractions" if has_fractions else "whole"


def _describes_edges(column: Column) -> bool:
    return bool(_NOT_A_WEIGHT.fullmatch(plain_name(column.name)))


def _is_relation(middle: Column) -> bool:
    """Whether it says how the ends are linked, as in "A pp B" or "1 -> 2"."""
    kinds = _top(middle).strings.unique().to_pylist()
    is_called_so = re.search("type|interaction|relation", middle.name.lower())
    return bool(is_called_so) or all(re.fullmatch(r"p[pdr]|[-<>=]+", kind) for kind in kinds)


def _is_nameless(column: Column) -> bool:
    return is_unnamed(column.name) or bool(_NAMELESS.fullmatch(plain_name(column.name)))


def _shared_values(one: Column, other: Column) -> int:
    return int(pc.sum(pc.is_in(one.strings.unique(), other.strings), min_count=0).as_py())


def _overlap(one: Column, other: Column) -> bool:
    most = max(len(one.strings.unique()), len(other.strings.unique()))
    return _shared_values(one, other) >= _SHARED * most


def _two_readings(usual: tuple[Column, Column], other: tuple[Column, Column]) -> DataError:
    both = ", or ".join(f"{source.title} and {target.title}" for source, target in (usual, other))
    cause = f"the ends of an edge could be {both}; set ends to the two names or numbers"
    return DataError(usual[0].origin.location, None, cause)


def choose_weight(table: Table, ends: tuple[Column, Column], choice: Choice) -> Column | None:
    if choice.weight is None:
        return None
    others = [column for column in table.columns if column not in ends]
    if choice.weight != "auto":
        column = table.find(choice.weight)
        if column in ends:
            cause = f"{column.title} holds vertices, so it cannot hold the weights; count from 1"
            raise DataError(table.origin.location, None, cause)
        return column
    by_name = {plain_name(column.name): column for column in reversed(others)}
    named = [by_name[name] for name in WEIGHT_NAMES if name in by_name]
    if named := named or [column for column in others if is_weight_name(column.name)]:
        is_plain = "weight" in named[0].name.lower()
        return named[0] if is_plain or _kind(named[0]) != "text" else None
    position = max(table.columns.index(end) for end in ends if end is not table.row_names)
    if position + 1 == len(table.columns):
        return None
    following = table.columns[position + 1]
    if _is_nameless(following):
        _refuse_times(following)
        return following
    if not _describes_edges(following) and _kind(following) != "text":
        doubt = f"{following.title} was not used; if it holds the weights, set weight to its name"
        warn_of_data(f"{table.origin.location}: {doubt}")
    return None


def _refuse_times(column: Column) -> None:
    texts = _top(column).texts()
    if all(text.isdecimal() and len(text) < 14 for text in texts):
        values = np.array([*map(int, texts)])
        for seconds in (values, values / 1000):
            if ((seconds > _UNIX_TIMES[0]) & (seconds < _UNIX_TIMES[1])).all():
                remedy = "set weight to its number, or to none"
                raise column.origin.error(0, f"{column.title} could be weights or times; {remedy}")
