"""Which columns of an edge list hold the ends, and which the weights.

An option decides; else names, as whole words; else position. Where the cells speak for other ends
than position does, the user is asked.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, takewhile

import pyarrow.compute as pc

from pysom.common.errors import DataError, warn_of_data
from pysom.files.tables import Column, Table
from pysom.files.tables.numbers import is_number
from pysom.files.tables.table import Wanted, plain_name, words_of

# Two columns are the ends if their names are the same but for one of these pairs of words...
_SIDES = [
    *(("source", "target"), ("from", "to"), ("src", "dst"), ("src", "dest"), ("src", "tgt")),
    *(("source", "destination"), ("origin", "destination"), ("origin", "dest")),
]
# ...or, if the rest of the names says only "node" or "id", one of these...
_NODE_SIDES, _NODE = [("start", "end"), ("1", "2"), ("a", "b")], {"node", "vertex", "id"}
# ...or, if that is all of the names, one of these.
_BARE_SIDES = [("u", "v"), ("i", "j"), ("head", "tail"), ("subject", "object"), ("row", "col")]
_WEIGHTS = ["weight", "weights", "value", "w", "wt", "strength", "count", "frequency", "freq"]
_WEIGHTS += ["edgeweight", "linkweight"]
# Of columns that say when or how the ends are linked.
_DETAILS = {"time", "timestamp", "t", "ts", "date", "year", "month", "day", "key", "index", "layer"}
_DETAILS |= {"type", "label", "interaction", "relation", "relationship", "sign"}
# With these, what people call a column of vertices.
HEADER_WORDS = {word for pair in _SIDES for word in pair} | _NODE | {"weight", "weights"}
HEADER_WORDS |= {"name", "user", "person", "friend", "follower", "followee", "followed", "u", "v"}
HEADER_WORDS |= {"actor", "author", "gene", "protein", "item", "parent", "child", "sender", "page"}
HEADER_WORDS |= {"receiver", "recipient", "citing", "cited", "paper", "word", "character", "ego"}
HEADER_WORDS |= {"alter", "start", "end", "head", "tail", "member", "group", "employee", "manager"}

_GLUED = re.compile("^(source|target|from|to|src|dst)(?=id$|node|name$)", re.IGNORECASE)
_NAMELESS = re.compile(r"(column|col|v|x|f|c)?\d+")  # as programs call a column
_DATE_OR_LINK = r"^(\d{4}-\d\d-\d\d.*|\d\d?[/.]\d\d?[/.]\d{4}.*|p[pdr]|[-<>=]+)$"
_UNIX_TIMES = (5e8, 2.2e9)  # from 1985 to 2039, in seconds
_SAMPLE_ROWS, _FIRST_COLUMNS = 2000, 8  # enough to see what the columns hold
_MANY_ROWS = 10  # so many are not all different by chance
_SHARED = 0.3  # of its distinct values, which a column of ends has in common with the other


@dataclass(frozen=True)
class Choice:
    """What the user has said of a table."""

    weight: Wanted | None = "auto"
    ends: Sequence[Wanted] | None = None
    is_matrix: bool | None = None
    bipartite: bool = False


def named_ends(header: Sequence[str]) -> tuple[int, int] | None:
    """The positions of the ends, if the names show them. The shortest names come first."""
    names = [tuple(words_of(_GLUED.sub(r"\1 ", name))) for name in header[:100]]
    for name in sorted(names, key=len):
        sides = _SIDES + (_NODE_SIDES if len(set(name) - _NODE) == 1 < len(name) else [])
        for first, second in sides if _DETAILS.isdisjoint(name) else ():
            other = tuple(second if word == first else word for word in name)
            if other != name and other in names:
                return names.index(name), names.index(other)
    bare = (pair for pair in _BARE_SIDES if all((word,) in names for word in pair))
    return next(((names.index((first,)), names.index((second,))) for first, second in bare), None)


def is_weight_name(name: str) -> bool:
    return plain_name(name) in _WEIGHTS or not {"weight", "weights"}.isdisjoint(words_of(name))


def is_nameless(column: Column) -> bool:
    return bool(_NAMELESS.fullmatch(plain_name(column.name))) or column.name.startswith("Unnamed")


def choose_ends(table: Table, choice: Choice) -> tuple[Column, Column]:
    if choice.ends is not None:
        source, target = map(table.find, choice.ends)
        if source is target:
            raise table.origin.error(None, "ends must name two different columns")
        return source, target
    columns = table.columns
    if table.row_names is not None and (len(columns) < 2 or not is_nameless(table.row_names)):
        columns = table.every_column
    if len(columns) < 2:
        raise table.origin.error(0, "an edge needs two vertices, separated as on the other lines")
    others = [each for each in columns if not is_weight_name(each.name) or _kind(each) == "text"]
    if choice.weight not in ("auto", None):
        others = [each for each in others if each is not table.find(choice.weight)]
    if len(others) > 2:
        others = [each for each in others[:100] if not _all_match(each, _DATE_OR_LINK)]
    columns = others if len(others) > 1 else columns
    first, second = columns[:2]
    if (pair := named_ends([column.name for column in columns])) is None:
        return _ends_by_position(columns[:_FIRST_COLUMNS]) if columns[2:] else (first, second)
    ends = columns[pair[0]], columns[pair[1]]
    is_about_ends = min(pair) > 1 and not HEADER_WORDS.issuperset(words_of(ends[0].name))
    if is_about_ends and _kind(first) == "text" and _overlap(first, second) >= _SHARED:
        raise _two_readings((first, second), ends)  # as of buyer, seller, from_city, to_city
    return ends


def _ends_by_position(columns: list[Column]) -> tuple[Column, Column]:
    kinds = {column: _kind(column) for column in columns}
    alike = [(a, b) for a, b in combinations(columns, 2) if kinds[a] == kinds[b] != "fractions"]
    shared, (first, second) = {pair: _overlap(*pair) for pair in alike}, columns[:2]
    # Row numbers and details are passed over, if the next two are more like ends than these.
    is_numbered = first.counts_rows() and (kinds[second] == "text" or _is_id(first))
    rest = [each for each in columns[is_numbered:] if not _DETAILS.issuperset(words_of(each.name))]
    pair, own = tuple(rest[:2]), shared.get((first, second), 0)
    if pair in shared and (kinds[pair[0]] == "text" or shared[pair] > own):
        (first, second), own = pair, shared[pair]
    # A first column whose cells all differ may hold the edges' own ids.
    is_key = all(len(each.strings.unique()) == len(each) > 1 for each in (_top(first), first))
    if kinds[first] == kinds[second] == "whole" and is_nameless(first):
        is_key &= len(first) >= _MANY_ROWS
    if not is_key and (own or kinds[first] == kinds[second] == "whole"):
        return first, second
    rivals = [pair for pair, share in shared.items() if share >= _SHARED and share > own]
    rivals = [
        pair for pair in rivals if kinds[pair[0]] == "text" or kinds[first] != "text" or is_key
    ]
    if is_key and not own:
        later = [each for each in rest[2:] if kinds[each] == "text" or _is_id(each)]
        rivals += [(first if is_nameless(first) else second, each) for each in later]
    if rivals:
        raise _two_readings((first, second), rivals[0])
    return first, second


def _two_readings(*pairs: tuple[Column, Column]) -> DataError:
    both = ", or ".join(f"{source.title} and {target.title}" for source, target in pairs)
    cause = f"the ends of an edge could be {both}; set ends to the two names or numbers"
    return pairs[0][0].origin.error(None, cause)


def _top(column: Column) -> Column:
    return replace(column, cells=column.cells[:_SAMPLE_ROWS])


def _all_match(column: Column, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(_top(column).strings, pattern)).as_py())


def _kind(column: Column) -> str:
    if not _top(column).is_numeric and not is_number(column.text(0)):
        return "text"
    return "whole" if _all_match(column, r"^[^.,]*([.,]0*|.*e\+\d+)?$") else "fractions"


def _is_id(column: Column) -> bool:
    return words_of(column.name)[-1:] in (["id"], ["suid"], ["index"], ["no"], ["edge"])


def _overlap(one: Column, other: Column) -> float:
    first, second = (each.strings[: 10 * _SAMPLE_ROWS].unique() for each in (one, other))
    return int(pc.sum(pc.is_in(first, second)).as_py()) / max(len(first), len(second))


def choose_weight(table: Table, ends: tuple[Column, Column], choice: Choice) -> Column | None:
    if choice.weight is None:
        return None
    if choice.weight != "auto":
        if (column := table.find(choice.weight)) in ends:
            cause = f"{column.title} holds vertices, so it cannot hold the weights; count from 1"
            raise table.origin.error(None, cause)
        return column
    others = [column for column in table.columns if column not in ends]
    by_name = {plain_name(column.name): column for column in reversed(others)}
    named = [by_name[name] for name in _WEIGHTS if name in by_name]
    for column in named + [column for column in others if is_weight_name(column.name)]:
        if "weight" in column.name.lower() or _kind(column) != "text":
            return column
    after = list(takewhile(lambda each: each not in ends, reversed(table.every_column)))[::-1]
    if after and is_nameless(after[0]):
        _refuse_times(after[0])
        return after[0]
    for column in others[:_FIRST_COLUMNS]:
        is_detail = _is_id(column) or not _DETAILS.isdisjoint(words_of(column.name))
        if not is_detail and _kind(column) != "text" and not is_nameless(column):
            doubt = f"{column.title} was not used; if it holds the weights, set weight to its name"
            warn_of_data(f"{table.origin.location}: {doubt}")
            break
    return None


def _refuse_times(column: Column) -> None:
    if _all_match(column, r"^\d{9,13}$"):
        values = _top(column).numbers()
        for seconds in (values, values / 1000):
            if ((seconds > _UNIX_TIMES[0]) & (seconds < _UNIX_TIMES[1])).all():
                remedy = "set weight to its number, or to none"
                raise column.origin.error(0, f"{column.title} could be weights or times; {remedy}")
