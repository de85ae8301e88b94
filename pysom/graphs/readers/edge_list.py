"""Edge lists, as programs write them and as spreadsheets save them."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from itertools import chain

from pysom import _core
from pysom.graphs.graph import Edges, Graph
from pysom.graphs.readers.request import Request

_SAMPLE_CHARACTERS, _SAMPLE_LINES, _TITLE_LINES = 1 << 16, 200, 10
_END_NAMES = [
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("src", "dest"),
    ("src", "tgt"),
    ("source", "destination"),
    ("origin", "destination"),
    ("node1", "node2"),
    ("nodea", "nodeb"),
    ("id1", "id2"),
    ("vertex1", "vertex2"),
    ("sourceid", "targetid"),
    ("fromid", "toid"),
    ("fromnode", "tonode"),
    ("sourcenode", "targetnode"),
    ("fromnodeid", "tonodeid"),
]
_WEIGHT_NAMES = ["weight", "weights", "value"]
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_ODD_WEIGHT = re.compile(r"[+\-\d.{]|(nan|inf|na|n/a)$")  # a bad weight, not a column's name
_QUOTED = re.compile(r'"[^"]*"')
_SPACED_FIELD = re.compile(r'"((?:[^"]|"")*)"|(\{.*)|(\S+)')
_COMMENT = re.compile(r"\s*([#%])(\s|\1|$)")

Row = tuple[int, list[str]]


@dataclass
class _Layout:
    separator: str
    first_line: int  # of the edges
    ends: tuple[int, int] = (0, 1)
    weight: int = -1
    weight_name: str | None = None
    fields: tuple[int, int] = (2, 3)
    hash_starts_names: bool = False


def read(request: Request) -> Graph:
    pieces, start = request.pieces(), ""
    while len(start) < _SAMPLE_CHARACTERS and (piece := next(pieces, None)):
        start += piece
    layout = _find_layout(start, request)
    parser = _core.EdgeListParser(
        layout.separator, *layout.ends, layout.weight, *layout.fields, layout.hash_starts_names
    )
    line = layout.first_line
    for piece in chain(start.split("\n", line - 1)[line - 1 :], pieces):
        parser.feed(piece, line)
        line += piece.count("\n")
    _check_number_styles(parser, layout.separator, request)
    names = parser.names()
    if parser.doubtful_comment and not all(name.isdecimal() for name in names):
        doubt = "this line was taken for a comment; if it is an edge, put its names in quotes"
        request.warn(parser.doubtful_comment, doubt)
    sources, targets, weights, _ = parser.release()
    edges = Edges(
        len(names), sources, targets, weights if len(weights) else None, layout.weight_name
    )
    return Graph(edges, names=names)


def _check_number_styles(parser: _core.EdgeListParser, separator: str, request: Request) -> None:
    point, comma, doubtful = parser.number_styles()
    if point and (line := comma or doubtful):
        raise request.error(
            line,
            f"this weight has a comma, but that on line {point} has a point; "
            "use one decimal mark, and no thousands separator",
        )
    if doubtful and not comma and separator != ";":
        raise request.error(
            doubtful,
            "the comma in this weight could mark decimals or thousands; "
            "use a decimal point, and no thousands separator",
        )


def _find_layout(text: str, request: Request) -> _Layout:
    numbered = (
        (number, line)
        for number, line in enumerate(text.split("\n", 20 * _SAMPLE_LINES)[: 20 * _SAMPLE_LINES], 1)
        if line.strip(' \t,;"') and not _COMMENT.match(line) and not line.lower().startswith("sep=")
    )
    lines = [item for item, _ in zip(numbered, range(_SAMPLE_LINES), strict=False)]
    plain = [
        (number, line) for number, line in lines if not line.lstrip().startswith(("#", "%"))
    ] or lines
    separator = _find_separator([line for _, line in plain])
    rows = [(number, _split(line, separator)) for number, line in plain]
    rows = [row for row in rows if row[1]]
    if not rows:
        return _Layout(separator, 1)
    layout = _Layout(separator, 1)
    at = _find_header(rows, request)
    header = [] if at is None else rows[at][1]
    if at is not None:
        layout.first_line = rows[at][0] + 1
        layout.ends = _named_ends(header) or (0, 1)
        request.notes.append(f"line {rows[at][0]} is a header")
        if at:
            request.warn(rows[0][0], "the text above the header was skipped")
        rows = rows[at + 1 :]
    elif text.lower().startswith("sep="):
        layout.first_line = 2
    widths = Counter(len(cells) for _, cells in rows)
    width = len(header) or max((*widths, 2), key=lambda count: (widths[count], -count))
    layout.fields = (2, max(width, 3 * (not header))) if header or width <= 3 else (width, width)
    marked = any(cell.startswith("#") for _, cells in rows for cell in cells[:2])
    layout.hash_starts_names = marked or (bool(header) and separator != " ")
    _choose_weight(layout, header, rows, request)
    return layout


def _find_separator(lines: list[str]) -> str:
    bare = [_QUOTED.sub("_", line).partition(" {")[0] for line in lines]
    for mark in "\t;,|":
        marked = [line for line in bare if mark in line.strip(" ").rstrip("\t")]
        if not marked or 2 * len(marked) < len(bare[-max(len(bare) - 2, 1) :]):
            continue
        if mark == "\t" and _mixes_tabs_and_spaces(bare, marked):
            return " "
        if mark == "," and all(
            re.fullmatch(r"\s*[^\s,]+\s+[^\s,]+\s+\d+,\d+\s*", line) for line in marked
        ):
            return " "  # decimal commas
        return mark
    return " "


def _mixes_tabs_and_spaces(lines: list[str], tabbed: list[str]) -> bool:
    # Lines above a header, which ends in a word, may be titles.
    starts_with_header = not any(map(_NUMBER.fullmatch, tabbed[0].split()[-1:]))
    lines = lines[lines.index(tabbed[0]) :] if starts_with_header else lines
    are_alike = len({len(line.split()) for line in lines}) == 1
    return len(tabbed) < len(lines) and (are_alike or all(" " not in line for line in tabbed))


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        cells = ["".join(groups) for groups in _SPACED_FIELD.findall(line)]
        ends = [at for at, cell in enumerate(cells) if at >= 2 and cell.startswith("#")]
        return cells[: ends[0]] if ends else cells
    reader = csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True)
    cells = [cell.strip() for cell in next(reader)]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _named_ends(cells: list[str]) -> tuple[int, int] | None:
    names = [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]
    pairs = (pair for pair in _END_NAMES if set(pair) <= set(names))
    return next(((names.index(first), names.index(second)) for first, second in pairs), None)


def _is_number(cells: list[str], column: int) -> bool:
    return column < len(cells) and bool(_NUMBER.fullmatch(cells[column]))


def _find_header(rows: list[Row], request: Request) -> int | None:
    """Its position among the rows. Only titles, which hold no numbers, may stand above it."""
    if request.header is False:
        return None
    table = [cells for _, cells in rows]
    for at, cells in enumerate(table[:_TITLE_LINES]):
        below = table[at + 1] if at + 1 < len(table) else []
        if _named_ends(cells):
            return at
        if _has_numbered_ends(cells) or _is_number(cells, 2):
            break
        is_word = len(cells) > 2 and not _ODD_WEIGHT.match(cells[2].lower())
        if is_word and _is_number(below, 2):
            return at
        if len(cells) == len(below) > 1 and (at or len(cells) > 2) and not _named_ends(below):
            break  # two lines alike are edges
    if request.header:
        return next((at for at, cells in enumerate(table) if len(cells) > 1), 0)
    has_words = not _is_number(table[0], 0) and not _is_number(table[0], 1)
    if has_words and len(table) > 3 and all(map(_has_numbered_ends, table[1:])):
        request.warn(rows[0][0], "this line was read as an edge; if it is a header, set header")
    return None


def _has_numbered_ends(cells: list[str]) -> bool:
    return _is_number(cells, 0) and _is_number(cells, 1)


def _choose_weight(layout: _Layout, header: list[str], rows: list[Row], request: Request) -> None:
    wanted = request.weight
    if isinstance(wanted, str) and wanted.isdecimal() and wanted not in header:
        wanted = int(wanted)
    if wanted is None:
        return
    if not isinstance(wanted, str):
        if wanted - 1 in layout.ends or not 0 < wanted <= max(
            len(row) for _, row in [*rows, (0, [])]
        ):
            raise request.error(None, f"column {wanted} cannot hold the weights; count from 1")
        layout.weight = wanted - 1
    elif not header and wanted != "auto":
        raise request.error(None, f"it has no header, so no column is called {wanted!r}")
    elif not header:
        layout.weight = 2
    elif (name := request.weight_key(header, _WEIGHT_NAMES)) is not None:
        layout.weight = header.index(name)
    elif len(header) > 2 and 2 not in layout.ends and header[2].lower() != "id":
        # A column of words, such as Gephi's Type, is not the weights.
        values = (cells[2] for _, cells in rows if len(cells) > 2)
        layout.weight = 2 if any(re.match(r"\W{0,2}\d", value) for value in values) else -1
    if layout.weight >= 0:
        named = 0 <= layout.weight < len(header)
        layout.weight_name = header[layout.weight] if named else f"column {layout.weight + 1}"
