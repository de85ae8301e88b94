"""Pajek. networkx reads no list sections, and merges vertices of equal name."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pysom.common.errors import warn_of_data
from pysom.common.types import Array
from pysom.graphs.edges import Edges, Listing, attribute_array
from pysom.graphs.readers.graph_file import GraphFile, as_number
from pysom.graphs.readers.numbered import Listed, read_lists, read_pairs, read_values

_SECTION = re.compile(r"^[ \t]*\*(\w+)(.*)\n?", re.MULTILINE)
_VERTEX = re.compile(r'\s*([0-9]{1,18})(?:\s+(?:"(.*?)"(?!\S)|([^\s"]\S*+))(.*+))?\s*')
_RELATION = re.compile(r"^[ \t]*[0-9]+:[ \t]*", re.MULTILINE)

_DRAWING = re.compile(r"[ \t](?:[abcklps]|[ahkl][a-z12]{1,3}|w|fos|font)[ \t].*")
_VALUE_SECTIONS = ("partition", "vector", "permutation")  # each is followed by its own *Vertices
_OTHER_SECTIONS = ("cluster", "hierarchy")
_EDGE_SECTIONS = ("edges", "arcs", "edgeslist", "arcslist", "matrix")
_MOST_FIELDS = 1000


class _Counts(NamedTuple):
    vertices: int
    first_mode: int  # in a two-mode network, how many vertices are of the first kind; else 0


def read(file: GraphFile) -> Listing:
    names: list[str] | None = None
    attributes: dict[str, Array] = {}
    parts: list[Listed] = [(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0))]
    is_directed, has_weights = False, file.uses_own_weights()
    counts, title = _Counts(0, 0), None
    for kind, arguments, body, line in _sections("".join(file.pieces()), file):
        if kind in _VALUE_SECTIONS:
            title = arguments.strip(' "') or kind
        elif kind in _OTHER_SECTIONS:
            title = None
        elif kind == "vertices" and names is None:
            counts = _count(arguments, line, file)
            if title is None:
                names, attributes = _vertices(counts, body, line, file)
            title = None
        elif kind == "vertices" and title is not None:
            if len(values := body.split()) == counts.vertices:
                attributes[title] = attribute_array([*map(as_number, values)])
            title = None
        elif kind in _EDGE_SECTIONS and names is not None:
            sources, targets, weights = _edges(kind, body, line + 1, counts, file)
            parts.append((sources, targets, weights))
            is_directed |= kind.startswith("arcs") and len(sources) > 0
        elif kind != "network" or names is not None:
            cause = f"*{kind} is not expected here: a file has one *Vertices, then its edges"
            raise file.error(line, cause)
    if names is None:
        raise file.error(None, "it has no *Vertices line")
    sources, targets, weights = (np.concatenate(part) for part in zip(*parts, strict=True))
    edges = Edges(
        len(names), sources, targets, weights if has_weights else None, "column 3", is_directed
    )
    return Listing(edges, names=names, attributes=attributes)


def _sections(text: str, file: GraphFile) -> Iterator[tuple[str, str, str, int]]:
    """(kind, the rest of its line, its body, its line)"""
    preamble, *parts = _SECTION.split(text)
    if first := next(_lines(preamble, 1), None):
        warn_of_data(str(file.error(first[0], "the text above the first section was skipped")))
    line = 1 + preamble.count("\n")
    for kind, arguments, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        yield kind.lower(), arguments, body, line
        line += 1 + body.count("\n")


def _lines(body: str, first: int) -> Iterator[tuple[int, str]]:
    numbered = enumerate(body.split("\n"), first)
    return ((number, line) for number, line in numbered if line.lstrip()[:1] not in ("", "%", "#"))


def _count(arguments: str, line: int, file: GraphFile) -> _Counts:
    if not (match := re.match(r"\s*([0-9]{1,100})(?:\s+([0-9]{1,100}))?(\s|$)", arguments)):
        raise file.error(line, "*Vertices must be followed by their number")
    counts = _Counts(int(match[1]), int(match[2] or 0))
    file.check_size(counts.vertices, line)
    if counts.first_mode > counts.vertices:
        raise file.error(line, "the first mode has more vertices than the whole network")
    return counts


def _vertices(
    counts: _Counts, body: str, line: int, file: GraphFile
) -> tuple[list[str], dict[str, Array]]:
    count = counts.vertices
    names = [str(number) for number in range(1, count + 1)]
    places, seen = np.full((count, 2), np.nan), set()
    for number, text in _lines(body, line + 1):
        if not (match := _VERTEX.fullmatch(text)) or not 1 <= (vertex := int(match[1])) <= count:
            raise file.error(number, f"expected a vertex's number, from 1 to {count}, and name")
        if vertex in seen:
            raise file.error(number, f"vertex {vertex} is listed twice; is *Edges missing above?")
        seen.add(vertex)
        names[vertex - 1] = match[2] or match[3] or names[vertex - 1]
        if match[4] and len(place := [*map(as_number, match[4].split()[:2])]) == 2:
            places[vertex - 1] = [np.nan if isinstance(value, str) else value for value in place]
    attributes = {} if np.isnan(places).all() else {"x": places[:, 0], "y": places[:, 1]}
    if counts.first_mode:
        attributes["mode"] = 1 + (np.arange(count) >= counts.first_mode)
    return names, attributes


def _edges(kind: str, body: str, line: int, counts: _Counts, file: GraphFile) -> Listed:
    if kind.endswith("list"):
        return read_lists(file.rows(body, line), counts.vertices, file)
    if kind != "matrix":  # lines of source, target, weight and drawing options
        if re.search(r"[:A-Za-z]", body):
            body = _DRAWING.sub("", _RELATION.sub("", body))
        (rows := file.rows(body, line)).check_width(2, _MOST_FIELDS)
        return read_pairs(rows, counts.vertices, file)
    values, size = read_values(file.rows(body, line), file), counts.vertices
    # That of a two-mode network has the first kind down the side, and the second along the top.
    side = 0 if len(values) == size**2 else counts.first_mode
    shape = side or size, size - side
    if len(values) != shape[0] * shape[1]:
        cause = f"this matrix has {len(values)} values, not {shape[0]} x {shape[1]}"
        raise file.error(line - 1, cause)
    matrix = values.reshape(shape)
    is_symmetric = not side and (matrix == matrix.T).all()
    sources, targets = np.nonzero(np.triu(matrix) if is_symmetric else matrix)
    return sources, targets + side, matrix[sources, targets]
