"""Formats that list a vertex's neighbours: networkx's adjacency lists, Cytoscape's SIF, and LGL."""

from collections.abc import Iterator

import numpy as np

from pysom.common.types import Array
from pysom.graphs.edges import Edges, Listing
from pysom.graphs.readers.graph_file import GraphFile


class _Neighbours:
    def __init__(self) -> None:
        self.index: dict[str, int] = {}
        self.sources: list[int] = []
        self.targets: list[int] = []

    def add(self, source: str, targets: list[str]) -> None:
        first, *others = (
            self.index.setdefault(name, len(self.index)) for name in (source, *targets)
        )
        self.sources += [first] * len(others)
        self.targets += others

    def listing(self, weights: Array | None = None) -> Listing:
        ends = np.array([self.sources, self.targets], np.int32)
        edges = Edges(len(self.index), ends[0], ends[1], weights, "column 2")
        return Listing(edges, list(self.index))


def _lines(file: GraphFile) -> Iterator[tuple[int, str]]:
    lines = (line for piece in file.pieces() for line in piece.removesuffix("\n").split("\n"))
    return ((number, line.strip()) for number, line in enumerate(lines, 1) if line.strip())


def read_adjacency(file: GraphFile) -> Listing:
    """Each line has a vertex, then its neighbours."""
    file.uses_own_weights()
    found = _Neighbours()
    for number, line in _lines(file):
        if line.endswith("}"):
            raise file.error(number, "it is a multiline adjacency list; save it as an edge list")
        if not line.startswith("#"):
            mark = next((mark for mark in "\t,;" if mark in line), None)
            source, *targets = [name.strip() for name in line.split(mark) if name.strip()] or [line]
            found.add(source, targets)
    return found.listing()


def read_sif(file: GraphFile) -> Listing:
    """Each line has a vertex, a kind of link, then its neighbours."""
    file.uses_own_weights()
    found, lines = _Neighbours(), list(_lines(file))
    mark = "\t" if any("\t" in line for _, line in lines) else None
    for number, line in lines:
        cells = [cell.strip() for cell in line.split(mark) if cell.strip()]
        if len(cells) == 2:
            raise file.error(number, "expected a vertex, a kind of link, and its neighbours")
        found.add(cells[0], cells[2:])
    return found.listing()


def read_lgl(file: GraphFile) -> Listing:
    """A line "# name" starts a vertex. Each line below has a neighbour, and may have a weight."""
    found, source = _Neighbours(), None
    weights: list[str | None] = []
    numbers: list[int] = []
    for number, line in _lines(file):
        if line.startswith("#"):
            found.add(source := line[1:].strip(), [])
            continue
        target, *rest = line.split()
        if source is None or len(rest) > 1:
            raise file.error(number, 'expected "# name", or below it a neighbour and a weight')
        found.add(source, [target])
        weights.append(rest[0] if rest else None)
        numbers.append(number)
    return found.listing(file.parse_weights(weights, numbers) if file.uses_own_weights() else None)
