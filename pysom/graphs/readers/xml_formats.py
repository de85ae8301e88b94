"""GraphML and GEXF. networkx would invent the vertices that a wrong edge names."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from lxml import etree

from pysom import _core
from pysom.common.errors import DataError, warn_of_data
from pysom.common.types import Array
from pysom.files.decoding import decode
from pysom.files.streams import peek
from pysom.files.xml_parsing import parse_document
from pysom.graphs.edges import Edges, Listing, attribute_array
from pysom.graphs.readers.graph_file import GraphFile, as_number
from pysom.graphs.readers.records import MISSING, Records, find_ends

_TRUTHS = {"true": True, "1": True, "false": False, "0": False}
_PARSERS: dict[str | None, Callable[[str], Any]] = {
    **dict.fromkeys(["int", "integer", "long", "short", "float", "double"], as_number),
    "boolean": lambda text: _TRUTHS.get(text.lower(), text),
}
_DECLARED_ENCODING = re.compile(rb"\s*<\?xml[^>]*\sencoding\s*=\s*[\"']([\w.-]+)")


@dataclass(frozen=True)
class _Attribute:
    keys: list[str]
    default: int
    parse: Callable[[str], Any] | None

    def column(self, records: Records) -> Array:
        column = records.column(*self.keys)
        return np.where(column == MISSING, self.default, column)


def read(file: GraphFile) -> Listing:
    text = _decode(file)
    try:
        return _build(_core.parse_xml_graph(text), file)
    except _core.GraphSyntaxError as error:
        first_error = file.error(*error.args)
    # libxml2 either says what is wrong, or expands the document's own entities.
    root = parse_document(text.encode(), file.path, warn_of_data, "utf-8")
    try:
        return _build(_core.parse_xml_graph(etree.tostring(root, encoding="unicode")), file)
    except _core.GraphSyntaxError:
        raise first_error from None
    except DataError as error:  # its line is not the file's
        raise file.error(None, error.cause) from None


def _decode(file: GraphFile) -> str:
    start, blocks = peek(file.content, 200)
    declared = _DECLARED_ENCODING.match(start)
    encoding = file.options.encoding or (declared[1].decode() if declared else "utf-8")
    try:
        "".encode(encoding)
    except LookupError:
        raise file.error(1, f"it declares the encoding {encoding}, which is unknown") from None
    return "".join(decode(blocks, file.path, encoding))


def _build(parsed: tuple[Any, ...], file: GraphFile) -> Listing:
    keys, values, *parts = parsed
    texts = np.array([*values, None], dtype=object)
    graphs, nodes, edges, declarations = (Records(part, keys, texts) for part in parts)
    if not len(graphs):
        raise file.error(None, "it is XML, but neither GraphML nor GEXF")
    if len(graphs) > 1:
        raise file.error(graphs.lines[1], "a second graph starts here; exactly one is needed")
    ends = [edges.column("@source"), edges.column("@target")]
    sources, targets = find_ends(nodes, nodes.column("@id"), edges, ends, file)
    is_directed = graphs.strings("@edgedefault", "@defaultedgetype") == ["directed"]

    nodes.check_room(file)
    columns = _attributes(nodes, declarations, "node")
    attributes = {name: _typed(attribute, nodes) for name, attribute in columns.items()}
    ids = nodes.strings("@id")
    labels = [nodes.strings("@label"), [text and text.strip() for text in nodes.strings("drawn")]]
    named = [columns[key].column(nodes) for key in ("label", "Label", "name") if key in columns]
    labels += [texts[column].tolist() for column in named]
    names = ids
    for column in filter(any, reversed(labels)):
        names = [label or name for label, name in zip(column, names, strict=True)]
    return Listing(
        Edges(len(nodes), sources, targets, *_weights(edges, declarations, file), is_directed),
        names,
        {"id": attribute_array(ids), **attributes},
    )


def _attributes(records: Records, declarations: Records, kind: str) -> dict[str, _Attribute]:
    """Each attribute that some record has, or that has a default."""
    keys_by_name: dict[str, list[str]] = {}
    defaults: dict[str, int] = {}
    parsers: dict[str, Callable[[str], Any]] = {}
    undeclared = dict.fromkeys(key for key in records.keys if key.startswith("="))
    for key, name, owner, type_name, default in zip(
        declarations.strings("@id"),
        declarations.strings("@attr.name", "@title", "@id"),
        declarations.strings("@for"),
        declarations.strings("@attr.type", "@type"),
        declarations.column("default").tolist(),
        strict=True,
    ):
        if (
            name
            and owner in (kind, "all", None)
            and (f"={key}" in undeclared or default != MISSING)
        ):
            undeclared.pop(f"={key}", None)
            # networkx declares one name twice where its values are of two types.
            keys_by_name.setdefault(name, []).append(f"={key}")
            defaults[name] = max(default, defaults.get(name, MISSING))
            if type_name in _PARSERS:
                parsers[name] = _PARSERS[type_name]
    for key in undeclared:
        keys_by_name.setdefault(key[1:], []).append(key)
    return {
        name: _Attribute(keys, defaults.get(name, MISSING), parsers.get(name))
        for name, keys in keys_by_name.items()
    }


def _typed(attribute: _Attribute, nodes: Records) -> Array:
    distinct, places = np.unique(attribute.column(nodes), return_inverse=True)
    values = nodes.texts[distinct].tolist()
    if attribute.parse:
        values = [attribute.parse(text.strip()) if text else None for text in values]
    typed: Array = attribute_array(values)[places]
    return typed


def _weights(
    edges: Records, declarations: Records, file: GraphFile
) -> tuple[Array | None, str | None]:
    """The weights that an edge has at several times are added up, as repeated edges are."""
    attributes = _attributes(edges, declarations, "edge")
    if "@weight" in edges.keys:  # in GEXF, an edge may have it either way
        name = next((name for name in attributes if name.lower() == "weight"), "weight")
        attributes.setdefault(name, _Attribute([], MISSING, None)).keys.append("@weight")
    if (key := file.weight_key(list(attributes), ["weight"])) is None:
        return None, None
    weights = file.parse_weights(edges.texts[attributes[key].column(edges)].tolist(), edges.lines)
    owners, values = edges.repeated(attributes[key].keys[0])
    weights = weights.copy()
    weights[owners] = 0
    np.add.at(
        weights, owners, file.parse_weights(edges.texts[values].tolist(), edges.lines[owners])
    )
    return weights, key
