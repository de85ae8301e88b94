"""GML."""

import html
import re
from typing import Any

import numpy as np

from pysom import _core
from pysom.common.types import Array
from pysom.graphs.edges import Edges, Listing, attribute_array
from pysom.graphs.readers.graph_file import GraphFile, as_number
from pysom.graphs.readers.records import Records, find_ends

_ENTITY = re.compile(r"&#?\w+;")


def _column(records: Records, name: str) -> Array:
    """Some programs write keys in capitals."""
    return records.column(*(key for key in records.keys if name in (key, key.lower())))


def read(file: GraphFile) -> Listing:
    try:
        keys, tokens, *parts = _core.parse_gml("".join(file.pieces()))
    except _core.GraphSyntaxError as error:
        raise file.error(*error.args) from None
    texts = np.array([*map(_text, tokens), None], dtype=object)
    graphs, nodes, edges = (Records(part, keys, texts) for part in parts)
    if len(graphs) != 1:
        line = graphs.lines[1] if len(graphs) else None
        raise file.error(line, f"it holds {len(graphs)} graphs; exactly one is needed")
    ends = [_column(edges, side) for side in ("source", "target")]
    sources, targets = find_ends(nodes, _column(nodes, "id"), edges, ends, file)
    others = [key for key in edges.keys if key.lower() not in ("source", "target")]
    key = file.weight_key(others, ["weight", "value"])
    weights = file.parse_weights(texts[_column(edges, key)].tolist(), edges.lines) if key else None
    is_directed = texts[_column(graphs, "directed")[0]] == "1"

    def typed(name: str) -> Array:
        column = _column(nodes, name).tolist()
        values: dict[int, Any] = {
            at: texts[at] if at < 0 or tokens[at][0] == '"' else as_number(texts[at])
            for at in set(column)
        }
        return attribute_array([values[at] for at in column])

    nodes.check_room(file)
    ids, labels, names = (texts[_column(nodes, own)].tolist() for own in ("id", "label", "name"))
    return Listing(
        Edges(len(ids), sources, targets, weights, key, is_directed),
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
