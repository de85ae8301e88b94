"""GML."""

import html
import re
from typing import Any

import numpy as np

from pysom import _core
from pysom.common.memory import require_memory
from pysom.common.types import Array
from pysom.graphs.edges import Edges, Listing, attribute_array
from pysom.graphs.readers.graph_file import GraphFile, as_number

_ENTITY = re.compile(r"&#?\w+;")


class _Table:
    """Records of one kind. A column holds positions in the list of values, -1 where missing."""

    def __init__(self, parts: tuple[Array, ...], keys: list[str]) -> None:
        self.lines, self._records, self._keys, self._values = parts
        self.keys = {keys[key]: key for key in np.flatnonzero(np.bincount(self._keys)).tolist()}

    def column(self, name: str | None) -> Array:
        column = np.full(len(self.lines), -1)
        matches = [key for text, key in self.keys.items() if name in (text, text.lower())]
        chosen = np.isin(self._keys, matches)
        column[self._records[chosen]] = self._values[chosen]
        return column


def read(file: GraphFile) -> Listing:
    try:
        keys, tokens, *parts = _core.parse_gml("".join(file.pieces()))
    except _core.GraphSyntaxError as error:
        raise file.error(*error.args) from None
    graphs, nodes, edges = (_Table(part, keys) for part in parts)
    if len(graphs.lines) != 1:
        line = graphs.lines[1] if len(graphs.lines) else None
        raise file.error(line, f"it holds {len(graphs.lines)} graphs; exactly one is needed")
    texts = np.array([*map(_text, tokens), None], dtype=object)

    ids = texts[nodes.column("id")].tolist()
    index = file.index_vertices(ids, nodes.lines)
    vertices = np.array([index.get(text, -1) for text in texts.tolist()], np.int32)
    ends = [edges.column(side) for side in ("source", "target")]
    for column in ends:
        if (unknown := np.flatnonzero(vertices[column] < 0)).size:
            raise file.no_such_vertex(edges.lines[unknown[0]], texts[column[unknown[0]]])
    others = [key for key in edges.keys if key.lower() not in ("source", "target")]
    key = file.weight_key(others, ["weight", "value"])
    weights = file.parse_weights(texts[edges.column(key)].tolist(), edges.lines) if key else None
    is_directed = texts[graphs.column("directed")[0]] == "1"

    def typed(name: str) -> Array:
        column = nodes.column(name).tolist()
        values: dict[int, Any] = {
            at: texts[at] if at < 0 or tokens[at][0] == '"' else as_number(texts[at])
            for at in set(column)
        }
        return attribute_array([values[at] for at in column])

    require_memory(8 * len(ids) * len(nodes.keys), f"{file.path}'s table of attributes", "")
    labels, names = (texts[nodes.column(name)].tolist() for name in ("label", "name"))
    return Listing(
        Edges(len(ids), vertices[ends[0]], vertices[ends[1]], weights, key, is_directed),
        names=[label or name or own for label, name, own in zip(labels, names, ids, strict=True)],
        attributes={name: typed(name) for name in nodes.keys},
    )


def _text(token: str) -> str:
    if token[0] != '"':
        return token
    # html.unescape alone would also turn "&copy" in a URL into a sign.
    return (
        _ENTITY.sub(lambda match: html.unescape(match[0]), token[1:]) if "&" in token else token[1:]
    )
