"""GEXF and GraphML files, with all that Gephi needs to draw the graph."""

import gzip
import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from numbers import Integral, Real
from typing import Any
from xml.sax.saxutils import escape

import numpy as np
from scipy import sparse

from pysom.common.types import Array, PathLike
from pysom.files.streams import plain_suffix
from pysom.files.writing import atomic_write
from pysom.graphs.graph import Graph, as_graph

SUFFIXES = (".gexf", ".graphml")
# Gephi's vertices are 10 wide, so a drawing needs this much room for each of them along a side.
_ROOM = 40.0
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ENTITIES = {'"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
_DRAWN_KINDS = {"x": "float", "y": "float", "r": "int", "g": "int", "b": "int"}
_LINES_AT_ONCE = 10_000


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: str  # as both formats call it
    texts: list[str | None]  # escaped


@dataclass(frozen=True)
class _Drawing:
    graph: Graph
    ids: list[str]  # escaped, as are the labels
    labels: list[str]
    attributes: dict[str, Any]
    positions: Array | None
    colors: Array | None  # red, green and blue, to 255

    def edges(self) -> Iterator[tuple[str, str, float]]:
        upper = sparse.triu(self.graph.adjacency).tocoo()
        for start in range(0, upper.nnz, _LINES_AT_ONCE):
            parts = (
                part[start : start + _LINES_AT_ONCE] for part in (upper.row, upper.col, upper.data)
            )
            for source, target, weight in zip(*(part.tolist() for part in parts), strict=True):
                yield self.ids[source], self.ids[target], weight


def write_graph(
    path: PathLike,
    graph: Any,
    *,
    communities: Any = None,
    positions: Any = None,
    colors: Any = None,
    attributes: Mapping[str, Any] | None = None,
) -> None:
    """Write an undirected graph with its names, weights and the attributes of its vertices.

    ``path`` ends in ``.gexf`` or ``.graphml``, and perhaps ``.gz``. An attribute of the graph's
    own whose name is needed for what is given here is kept, with ``original_`` before its name.

    Parameters
    ----------
    communities : array of shape (n_vertices,), optional
        Written as the attribute ``community``.
    positions : array of shape (n_vertices, 2), optional
        In any unit. They are centred, and scaled to suit Gephi.
    colors : sequence of n_vertices matplotlib colours, optional
    attributes : dict of arrays, optional
        Further values for each vertex.

    Examples
    --------
    >>> import networkx, pathlib, pysom, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "path.gexf")
    ...     pysom.write_graph(path, networkx.path_graph("abc"), communities=[0, 0, 1])
    ...     pysom.read_graph(path).attributes["community"].tolist()
    [0, 0, 1]
    """
    name = os.fspath(path)
    suffix = plain_suffix(name)
    if suffix not in SUFFIXES or not name.lower().endswith((suffix, suffix + ".gz")):
        raise ValueError(f"path must end in .gexf or .graphml, and perhaps .gz; got {name!r}.")
    graph = as_graph(graph)
    added = ({} if communities is None else {"community": communities}) | dict(attributes or {})
    for key, values in {**added, "positions": positions, "colors": colors}.items():
        if values is not None and len(values) != len(graph):
            raise ValueError(f"{key} has {len(values)} entries for {len(graph)} vertices.")
    labels = [*map(_escape, graph.names)]
    ids, own = _choose_ids(graph, labels)
    drawing = _Drawing(
        graph,
        ids,
        labels,
        _merge(own, added),
        None if positions is None else _scale(positions),
        None if colors is None else _to_rgb(colors),
    )
    lines = (_gexf if suffix == ".gexf" else _graphml)(drawing)
    with atomic_write(path) as stream:
        while text := "".join(islice(lines, _LINES_AT_ONCE)).encode():
            stream.write(gzip.compress(text, 6, mtime=0) if name.lower().endswith(".gz") else text)


def _escape(text: str) -> str:
    """XML has no way to write a control character."""
    return escape(_NOT_IN_XML.sub("\ufffd", text), _ENTITIES)


def _choose_ids(graph: Graph, labels: list[str]) -> tuple[list[str], dict[str, Any]]:
    """Distinct ids, and the attributes that say more than the ids and labels do."""
    own: dict[str, Any] = dict(graph.attributes)
    if "label" in own and [*map(str, own["label"])] == graph.names:
        del own["label"]
    if "id" in own:
        ids = ["" if value is None else _escape(str(value)) for value in own["id"]]
        if all(ids) and len(set(ids)) == len(ids):
            del own["id"]
            return ids, own
    are_distinct = all(labels) and len(set(labels)) == len(labels)
    return labels if are_distinct else [f"n{number}" for number in range(len(labels))], own


def _merge(own: Mapping[str, Any], added: Mapping[str, Any]) -> dict[str, Any]:
    """Gephi ignores the case of a name, and keeps id and label for itself."""
    taken = {"id", "label"} | {name.lower() for name in added}
    merged = {}
    for name, values in own.items():
        while name.lower() in taken:
            name = f"original_{name}"
        taken.add(name.lower())
        merged[name] = values
    return merged | dict(added)


def _scale(positions: Any) -> Array:
    places = np.array(positions, dtype=np.float64)
    if places.shape[1:] != (2,) or not np.isfinite(places).all():
        raise ValueError("positions must hold two finite numbers for each vertex.")
    places -= (places.min(axis=0) + places.max(axis=0)) / 2
    side = 2 * np.abs(places).max() or 1.0
    return np.asarray(np.round(places * (_ROOM * np.sqrt(len(places)) / side), 3))


def _to_rgb(colors: Any) -> Array:
    from matplotlib.colors import to_rgba_array

    return np.asarray(np.round(255 * to_rgba_array(colors)[:, :3]), dtype=int)


def _describe(name: str, given: Any) -> _Attribute:
    values = [value.item() if isinstance(value, np.generic) else value for value in given]
    values = [None if isinstance(value, float) and np.isnan(value) else value for value in values]
    kinds = {type(value) for value in values if value is not None}
    spell: Callable[[str], str] = _escape
    kind = "string"
    if kinds == {bool}:
        kind, spell = "boolean", str.lower
    elif kinds and bool not in kinds and all(issubclass(one, Real) for one in kinds):
        if not all(issubclass(one, Integral) for one in kinds):
            kind, spell = "double", lambda text: text.replace("inf", "Infinity")
        elif max(abs(value) for value in values if value is not None) < 2**63:
            kind = "long"
    return _Attribute(_escape(name), kind, [None if v is None else spell(str(v)) for v in values])


def _gexf(drawing: _Drawing) -> Iterator[str]:
    attributes = [_describe(name, values) for name, values in drawing.attributes.items()]
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<gexf xmlns="http://www.gexf.net/1.2draft" '
    yield 'xmlns:viz="http://www.gexf.net/1.2draft/viz" version="1.2">\n'
    yield '<graph defaultedgetype="undirected" mode="static">\n<attributes class="node">\n'
    for key, attribute in enumerate(attributes):
        yield f'<attribute id="{key}" title="{attribute.name}" type="{attribute.kind}"/>\n'
    yield "</attributes>\n<nodes>\n"
    for at, (vertex, label) in enumerate(zip(drawing.ids, drawing.labels, strict=True)):
        yield f'<node id="{vertex}" label="{label}">'
        texts = [(key, attribute.texts[at]) for key, attribute in enumerate(attributes)]
        values = [
            f'<attvalue for="{key}" value="{text}"/>' for key, text in texts if text is not None
        ]
        if values:
            yield f"<attvalues>{''.join(values)}</attvalues>"
        if drawing.colors is not None:
            yield '<viz:color r="{}" g="{}" b="{}"/>'.format(*drawing.colors[at])
        if drawing.positions is not None:
            yield '<viz:position x="{}" y="{}" z="0.0"/>'.format(*drawing.positions[at])
        yield "</node>\n"
    yield "</nodes>\n<edges>\n"
    for at, (source, target, weight) in enumerate(drawing.edges()):
        yield f'<edge id="{at}" source="{source}" target="{target}" weight="{weight}"/>\n'
    yield "</edges>\n</graph>\n</gexf>\n"


def _graphml(drawing: _Drawing) -> Iterator[str]:
    drawn: dict[str, Any] = {}  # under the names that Gephi looks for
    for names, values in (("xy", drawing.positions), ("rgb", drawing.colors)):
        if values is not None:
            drawn |= dict(zip(names, values.T, strict=True))
    columns = {"label": drawing.graph.names} | _merge(drawing.attributes, drawn)
    attributes = [_describe(name, values) for name, values in columns.items()]
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    keys = [name if name in ("label", *drawn) else f"d{at}" for at, name in enumerate(columns)]
    for key, attribute in zip(keys, attributes, strict=True):
        kind = _DRAWN_KINDS.get(key, attribute.kind)
        yield f'<key id="{key}" for="node" attr.name="{attribute.name}" attr.type="{kind}"/>\n'
    yield '<key id="weight" for="edge" attr.name="weight" attr.type="double"/>\n'
    yield '<graph edgedefault="undirected">\n'
    for at, vertex in enumerate(drawing.ids):
        texts = ((key, one.texts[at]) for key, one in zip(keys, attributes, strict=True))
        data = "".join(
            f'<data key="{key}">{text}</data>' for key, text in texts if text is not None
        )
        yield f'<node id="{vertex}">{data}</node>\n'
    for source, target, weight in drawing.edges():
        data = f'<data key="weight">{weight}</data>'
        yield f'<edge source="{source}" target="{target}">{data}</edge>\n'
    yield "</graph>\n</graphml>\n"
