"""Vertices or edges as the core's parsers of GML and XML give them."""

from itertools import repeat

import numpy as np

from pysom.common.memory import require_memory
from pysom.common.types import Array
from pysom.graphs.readers.graph_file import GraphFile

MISSING = -1


class Records:
    """Records of one kind. A column holds positions in ``texts``, whose last entry is None."""

    def __init__(self, parts: tuple[Array, ...], keys: list[str], texts: Array) -> None:
        self.lines, self._records, self._keys, self._values = parts
        self.keys = {keys[key]: key for key in np.flatnonzero(np.bincount(self._keys)).tolist()}
        self.texts = texts

    def __len__(self) -> int:
        return len(self.lines)

    def column(self, *keys: str) -> Array:
        """Each record's value under the first of these keys that it has."""
        column = np.full(len(self), MISSING)
        for key in reversed(keys):
            if key in self.keys:
                chosen = self._keys == self.keys[key]
                column[self._records[chosen]] = self._values[chosen]
        return column

    def repeated(self, key: str) -> tuple[Array, Array]:
        """The records that have several values under this key, and those values."""
        chosen = self._keys == self.keys.get(key, MISSING)
        chosen &= np.bincount(self._records[chosen], minlength=len(self))[self._records] > 1
        return self._records[chosen], self._values[chosen]

    def strings(self, *keys: str) -> list[str | None]:
        return list(self.texts[self.column(*keys)].tolist())

    def check_room(self, file: GraphFile) -> None:
        require_memory(8 * len(self) * len(self.keys), f"{file.path}'s table of attributes", "")


def find_ends(
    nodes: Records, ids: Array, edges: Records, ends: list[Array], file: GraphFile
) -> list[Array]:
    """The positions of the vertices that the columns ``ends`` name by the column ``ids``."""
    names = nodes.texts[ids].tolist()
    index = dict(zip(names, range(len(names)), strict=True))
    if None in index or len(index) < len(names):
        _refuse_ids(names, nodes.lines, file)
    vertices = np.fromiter(map(index.get, nodes.texts.tolist(), repeat(MISSING)), np.int32)
    for column in ends:
        if (unknown := np.flatnonzero(vertices[column] == MISSING)).size:
            raise file.no_such_vertex(edges.lines[unknown[0]], edges.texts[column[unknown[0]]])
    return [vertices[column] for column in ends]


def _refuse_ids(names: list[str | None], lines: Array, file: GraphFile) -> None:
    first_lines: dict[str, int] = {}
    for name, line in zip(names, lines.tolist(), strict=True):
        if name is None:
            raise file.error(line, "this vertex has no id")
        if name in first_lines:
            raise file.error(line, f"the id {name} is already taken, on line {first_lines[name]}")
        first_lines[name] = line
