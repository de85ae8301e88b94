"""GEXF and GraphML, as pieces of text."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

from pysom.common.types import Array
from pysom.graphs.graph import Graph
from pysom.graphs.writing.texts import Texts, escape_one, join, number_texts, spell
from pysom.maps.rows import blocks_of

_DRAWN_KINDS = {"x": "float", "y": "float", "r": "int", "g": "int", "b": "int"}
_DRAWN_NAMES = (*_DRAWN_KINDS, "z", "size", "color")  # in GraphML, Gephi takes them for the drawing
_LINES_AT_ONCE = 1 << 14


@dataclass(frozen=True)
class Drawing:
    graph: Graph
    ids: Texts
    labels: Texts
    attributes: dict[str, Any]
    positions: Array | None
    colors: Array | None  # red, green and blue, to 255

    def edges(self) -> Iterator[tuple[Array, Texts, Texts, Texts]]:
        """Some at a time: their numbers, sources, targets and weights."""
        upper = sparse.triu(self.graph.adjacency).tocoo()
        for some in blocks_of(upper.nnz, _LINES_AT_ONCE):
            sources, targets = self.ids.take(upper.row[some]), self.ids.take(upper.col[some])
            numbers = np.arange(some.start, some.stop)
            yield numbers, sources, targets, number_texts(upper.data[some])


def merge_attributes(
    own: Mapping[str, Any], added: Mapping[str, Any], reserved: Iterable[str] = ()
) -> dict[str, Any]:
    """Gephi ignores the case of a name, and keeps id and label for itself."""
    taken = {"id", "label", *reserved} | {name.lower() for name in added}
    merged = {}
    for name, values in own.items():
        while name.lower() in taken:
            name = f"original_{name}"
        taken.add(name.lower())
        merged[name] = values
    return merged | dict(added)


def gexf(drawing: Drawing) -> Iterator[str | Texts]:
    attributes = [spell(values) for values in drawing.attributes.values()]
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<gexf xmlns="http://www.gexf.net/1.2draft" '
    yield 'xmlns:viz="http://www.gexf.net/1.2draft/viz" version="1.2">\n'
    yield '<graph defaultedgetype="undirected" mode="static">\n<attributes class="node">\n'
    for key, (name, (kind, _)) in enumerate(zip(drawing.attributes, attributes, strict=True)):
        yield f'<attribute id="{key}" title="{escape_one(name)}" type="{kind}"/>\n'
    yield "</attributes>\n<nodes>\n"
    for some in blocks_of(len(drawing.ids), _LINES_AT_ONCE):
        parts = ['<node id="', drawing.ids[some], '" label="', drawing.labels[some], '">']
        if attributes:
            values = join(
                *(
                    join(f'<attvalue for="{key}" value="', texts[some], '"/>')
                    for key, (_, texts) in enumerate(attributes)
                )
            )
            present = pc.if_else(pc.equal(values, ""), None, values)
            parts.append(join("<attvalues>", present, "</attvalues>"))
        if drawing.colors is not None:
            red, green, blue = map(number_texts, drawing.colors[some].T)
            parts += ['<viz:color r="', red, '" g="', green, '" b="', blue, '"/>']
        if drawing.positions is not None:
            x, y = map(number_texts, drawing.positions[some].T)
            parts += ['<viz:position x="', x, '" y="', y, '" z="0.0"/>']
        yield join(*parts, "</node>\n")
    yield "</nodes>\n<edges>\n"
    for numbers, sources, targets, weights in drawing.edges():
        ends = '" source="', sources, '" target="', targets
        yield join('<edge id="', number_texts(numbers), *ends, '" weight="', weights, '"/>\n')
    yield "</edges>\n</graph>\n</gexf>\n"


def graphml(drawing: Drawing) -> Iterator[str | Texts]:
    drawn: dict[str, Any] = {}  # under the names that Gephi looks for
    for names, values in (("xy", drawing.positions), ("rgb", drawing.colors)):
        if values is not None:
            drawn |= dict(zip(names, values.T, strict=True))
    others = merge_attributes(drawing.attributes, drawn, _DRAWN_NAMES)
    columns = {"label": ("string", drawing.labels)} | {n: spell(v) for n, v in others.items()}
    keys = [name if name in ("label", *drawn) else f"d{at}" for at, name in enumerate(columns)]
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for key, (name, (own_kind, _)) in zip(keys, columns.items(), strict=True):
        kind = _DRAWN_KINDS.get(key, own_kind)
        yield f'<key id="{key}" for="node" attr.name="{escape_one(name)}" attr.type="{kind}"/>\n'
    yield '<key id="weight" for="edge" attr.name="weight" attr.type="double"/>\n'
    yield '<graph edgedefault="undirected">\n'
    for some in blocks_of(len(drawing.ids), _LINES_AT_ONCE):
        data = (
            join(f'<data key="{key}">', texts[some], "</data>")
            for key, (_, texts) in zip(keys, columns.values(), strict=True)
        )
        yield join('<node id="', drawing.ids[some], '">', *data, "</node>\n")
    for _, sources, targets, weights in drawing.edges():
        ends = '<edge source="', sources, '" target="', targets
        yield join(*ends, '"><data key="weight">', weights, "</data></edge>\n")
    yield "</graph>\n</graphml>\n"
