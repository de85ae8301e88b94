"""Formats that list a vertex's neighbours: networkx's adjacency lists, Cytoscape's SIF, and LGL."""

from collections.abc import Iterator

import numpy as np

from pysom.common.types import Array
from pysom.graphs.edges import Edges, Listing
from pysom.graphs.readers.graph_file import GraphFile


def _lines(file: GraphFile) -> Iterator[tuple[int, str]]:
    lines = (line for piece in file.pieces() for line in piece.removesuffix("\n").split("\n"))
    return ((number, line.strip()) for number, line in enumerate(lines, 1) if line.strip())


def _listing(lists: list[list[str]], file: GraphFile, weights: Array | None = None) -> Listing:
    """Each list has a vertex, then its neighbours."""
    index: dict[str, int] = {}
    numbers = np.array(
        [index.setdefault(name, len(index)) for names in lists for name in names], int
    )
    sizes = np.array([*map(len, lists)], int)
    firsts = np.cumsum(sizes) - sizes
    sources, targets = np.repeat(numbers[firsts], sizes - 1), np.delete(numbers, firsts)
    weights = weights if file.uses_own_weights() else None
    return Listing(Edges(len(index), sources, targets, weights, "column 2"), list(index))


def read_adjacency(file: GraphFile) -> Listing:
    lists = []
    for number, line in _lines(file):
        if line.endswith("}"):
            raise file.error(number, "it is a multiline adjacency list; save it as an edge list")
        if not line.startswith("#"):
            mark = next((mark for mark in "\t,;" if mark in line), None)
            lists.append([name.strip() for name in line.split(mark) if name.strip()] or [line])
    return _listing(lists, file)


def read_sif(file: GraphFile) -> Listing:
    """Each line has a vertex, a kind of link, then its neighbours."""
    lists, lines = [], list(_lines(file))
    mark = "\t" if any("\t" in line for _, line in lines) else None
    for number, line in lines:
        cells = [cell.strip() for cell in line.split(mark) if cell.strip()]
        if len(cells) == 2:
            raise file.error(number, "expected a vertex, a kind of link, and its neighbours")
        lists.append([cells[0], *cells[2:]])
    return _listing(lists, file)


def read_lgl(file: GraphFile) -> Listing:
    """A line "# name" starts a vertex. Each line below has a neighbour, and may have a weight."""
    lists, weights = list[list[str]](), dict[int, str | None]()
    for number, line in _lines(file):
        if line.startswith("#"):
            lists.append([line[1:].strip()])
            continue
        target, *rest = line.split()
        if not lists or len(rest) > 1:
            raise file.error(number, 'expected "# name", or below it a neighbour and a weight')
        lists[-1].append(target)
        weights[number] = rest[0] if rest and file.weight is not None else None
    return _listing(lists, file, file.parse_weights([*weights.values()], np.array([*weights])))
