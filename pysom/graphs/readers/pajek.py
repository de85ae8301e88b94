"""Pajek. networkx reads no list sections, and merges vertices of equal name."""

import re
from collections.abc import Iterator

import numpy as np

from pysom import _core
from pysom.common.types import Array
from pysom.graphs.graph import Edges, Graph, attribute_array
from pysom.graphs.readers.request import Request, as_number, numbered_vertex, whole_numbers

_SECTION = re.compile(r"^[ \t]*\*(\w+)(.*)\n?", re.MULTILINE)
_VERTEX = re.compile(r'\s*([0-9]{1,18})(?:\s+(?:"(.*?)"(?!\S)|([^\s"]\S*))(.*))?\s*')
_RELATION = re.compile(r"^[ \t]*[0-9]+:[ \t]*", re.MULTILINE)

Listed = tuple[Array, Array, Array]  # sources, targets and weights


def read(request: Request) -> Graph:
    names: list[str] | None = None
    attributes: dict[str, Array] = {}
    parts: list[Listed] = []
    is_directed, has_weights = False, request.uses_own_weights()
    sections = _sections("".join(request.pieces()), request)
    for kind, arguments, body, line in sections:
        if kind == "vertices" and names is None:
            names, attributes = _vertices(arguments, body, line, request)
        elif kind in ("partition", "vector", "permutation", "cluster", "hierarchy"):
            values = next(sections, ("", "", "", 0))[2].split()
            if names and len(values) == len(names):
                attributes[arguments.strip(' "') or kind] = attribute_array(
                    [*map(as_number, values)]
                )
        elif kind in _EDGE_SECTIONS and names is not None:
            sources, targets, weights = _EDGE_SECTIONS[kind](body, line + 1, len(names), request)
            parts.append((sources, targets, weights))
            is_directed |= kind.startswith("arcs") and len(sources) > 0
        elif kind != "network" or names is not None:
            cause = f"*{kind} is not expected here: a file has one *Vertices, then its edges"
            raise request.error(line, cause)
    if names is None:
        raise request.error(None, "it has no *Vertices line")
    sources, targets, weights = (
        np.concatenate(part) for part in zip(_listed([], []), *parts, strict=True)
    )
    edges = Edges(
        len(names), sources, targets, weights if has_weights else None, "column 3", is_directed
    )
    return Graph(edges, names=names, attributes=attributes)


def _sections(text: str, request: Request) -> Iterator[tuple[str, str, str, int]]:
    """(kind, the rest of its line, its body, its line)"""
    preamble, *parts = _SECTION.split(text)
    for number, _ in _lines(preamble, 1):
        request.warn(number, "the text above the first section was skipped")
        break
    line = 1 + preamble.count("\n")
    for kind, arguments, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        yield kind.lower(), arguments, body, line
        line += 1 + body.count("\n")


def _lines(body: str, first: int) -> Iterator[tuple[int, str]]:
    numbered = enumerate(body.split("\n"), first)
    return ((number, line) for number, line in numbered if line.lstrip()[:1] not in ("", "%", "#"))


def _vertices(
    arguments: str, body: str, line: int, request: Request
) -> tuple[list[str], dict[str, Array]]:
    if not (match := re.match(r"\s*([0-9]{1,100})(\s|$)", arguments)):
        raise request.error(line, "*Vertices must be followed by their number")
    request.check_size(count := int(match[1]), line)
    names = [str(number) for number in range(1, count + 1)]
    places, seen = np.full((count, 2), np.nan), set()
    for number, text in _lines(body, line + 1):
        if not (match := _VERTEX.fullmatch(text)) or not 1 <= (vertex := int(match[1])) <= count:
            raise request.error(number, f"expected a vertex's number, from 1 to {count}, and name")
        if vertex in seen:
            raise request.error(
                number, f"vertex {vertex} is listed twice; is *Edges missing above?"
            )
        seen.add(vertex)
        names[vertex - 1] = match[2] or match[3] or names[vertex - 1]
        if match[4] and len(place := [*map(as_number, match[4].split()[:2])]) == 2:
            places[vertex - 1] = [np.nan if isinstance(value, str) else value for value in place]
    return names, {} if np.isnan(places).all() else {"x": places[:, 0], "y": places[:, 1]}


def _listed(sources: list[int], targets: list[int]) -> Listed:
    return np.array(sources, np.int32), np.array(targets, np.int32), np.full(len(sources), np.nan)


def _pairs(body: str, line: int, count: int, request: Request) -> Listed:
    """Lines of source, target, weight and drawing options. The weight may be left out."""
    if re.search(r"[:A-Za-z]", body):
        body = re.sub(
            r"[ \t](?:[abcklps]|[ahkl][a-z12]{1,3}|w|fos|font)[ \t].*", "", _RELATION.sub("", body)
        )
    parser = _core.EdgeListParser(" ", 0, 1, 2 if request.weight else -1, 2, 1000, False)
    parser.feed(body, line)
    return whole_numbers(parser, count, request)


def _lists(body: str, line: int, count: int, request: Request) -> Listed:
    """Lines of a source and all its targets."""
    sources: list[int] = []
    targets: list[int] = []
    for number, text in _lines(body, line):
        source, *others = (numbered_vertex(word, count, number, request) for word in text.split())
        sources += [source] * len(others)
        targets += others
    return _listed(sources, targets)


def _matrix(body: str, line: int, count: int, request: Request) -> Listed:
    cells = [(word, number) for number, text in _lines(body, line) for word in text.split()]
    if len(cells) != count**2:
        raise request.error(line - 1, f"this matrix has {len(cells)} values, not {count} x {count}")
    words, lines = [word for word, _ in cells], [number for _, number in cells]
    matrix = request.parse_weights(words, lines).reshape(count, count)
    sources, targets = np.nonzero(np.triu(matrix) if (matrix == matrix.T).all() else matrix)
    return sources, targets, matrix[sources, targets]


_EDGE_SECTIONS = {
    "edges": _pairs,
    "arcs": _pairs,
    "edgeslist": _lists,
    "arcslist": _lists,
    "matrix": _matrix,
}
