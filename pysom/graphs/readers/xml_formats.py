"""GraphML and GEXF. networkx would invent the vertices that a wrong edge names."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count, groupby
from typing import Any

from pysom.files.xml_parsing import stream_records
from pysom.graphs.edges import Edges, Listing, attribute_array
from pysom.graphs.readers.graph_file import GraphFile, as_number

_NUMERIC_TYPES = {"int", "integer", "long", "float", "double"}


# Few elements at a time, so that they are freed before the garbage collector has to trace them.
_FEED_BYTES = 1 << 13


class _Records:
    """Vertices or edges: the line of each, some XML attributes, and values by attribute id."""

    def __init__(self, *own_names: str) -> None:
        self.lines: list[int] = []
        self.own: dict[str, list[str | None]] = {name: [] for name in own_names}
        self.data: defaultdict[str, dict[int, str | None]] = defaultdict(dict)
        self.drawn_labels: dict[int, str] = {}  # yEd's
        self.declared: dict[str, tuple[str, bool, str | None]] = {}

    def add(self, elements: list[Any]) -> None:
        for at, element in enumerate(elements, len(self.lines)):
            for child in element if len(element) else ():
                if (key := child.get("key")) is not None:
                    if not len(child):
                        self.data[key][at] = child.text
                    elif (drawn := child.find(".//{*}NodeLabel")) is not None:
                        self.drawn_labels[at] = (drawn.text or "").strip()
                elif _name(child.tag) == "attvalues":
                    for value in child:
                        self.data[value.get("for", value.get("id"))][at] = value.get("value")
        self.lines += [element.sourceline for element in elements]
        for name, values in self.own.items():
            key_bytes = name.encode()
            values += [element.get(key_bytes) for element in elements]

    def declare(self, element: Any) -> None:
        key = element.get("id")
        name = element.get("attr.name") or element.get("title") or key
        is_numeric = element.get("attr.type", element.get("type")) in _NUMERIC_TYPES
        self.declared[key] = str(name), is_numeric, element.findtext("{*}default")

    def columns(self) -> dict[str, tuple[list[str | None], bool]]:
        """Each attribute that some record has: its texts, and whether they are numbers."""
        used = dict.fromkeys(self.data)
        used |= dict.fromkeys(key for key, (_, _, default) in self.declared.items() if default)
        columns: dict[str, tuple[list[str | None], bool]] = {}
        for key in used:
            name, is_numeric, default = self.declared.get(key, (str(key), False, None))
            # networkx declares one name twice where its values are of two types.
            earlier = columns[name][0] if name in columns else [default] * len(self.lines)
            columns[name] = [*map(self.data[key].get, count(), earlier)], is_numeric
        return columns


def _name(tag: object) -> str:
    return str(tag).rpartition("}")[2]


def _small_blocks(file: GraphFile) -> Iterator[bytes]:
    for block in file.blocks:
        yield from (block[at : at + _FEED_BYTES] for at in range(0, len(block), _FEED_BYTES))


def read(file: GraphFile) -> Listing:
    kinds = {"node": _Records("id", "label"), "edge": _Records("source", "target", "weight")}
    graphs: dict[Any, bool] = {}
    tags = ["node", "edge", "key", "attribute", "hyperedge"]
    for records in stream_records(_small_blocks(file), file.path, tags, True):
        for (tag, parent), alike in groupby(records, lambda e: (e.tag, e.getparent())):
            name, run = _name(tag), list(alike)
            if name == "hyperedge":
                raise file.error(run[0].sourceline, "hyperedges cannot be read as edges")
            if name not in kinds and parent is not None:
                _declare(run, parent, kinds)
                continue
            if parent not in graphs:
                graphs[parent] = _check_graph(parent, graphs, file)
            _collect(run, name, kinds)
    return _build(kinds["node"], kinds["edge"], any(graphs.values()), file)


def _declare(declarations: list[Any], parent: Any, kinds: dict[str, _Records]) -> None:
    for declaration in declarations:
        target = declaration.get("for") or parent.get("class", "all")
        for kind in kinds if target == "all" else kinds.keys() & {target}:
            kinds[kind].declare(declaration)


def _collect(run: list[Any], name: str, kinds: dict[str, _Records]) -> None:
    """Add vertices or edges, and those of any graph nested in them."""
    children = (child for record in run if len(record) for child in record)
    if any(len(child) or child.get("key") is None for child in children):
        for kind, found in kinds.items():
            found.add([element for record in run for element in record.iter("{*}" + kind)])
    else:  # they hold only values, so the slower search would find nothing more
        kinds[name].add(run)


def _check_graph(parent: Any, seen: dict[Any, bool], file: GraphFile) -> bool:
    """Whether the graph that holds this element is directed."""

    def graph_of(element: Any) -> Any:
        graphs = [] if element is None else [element, *element.iterancestors()]
        return next((graph for graph in graphs if _name(graph.tag) == "graph"), None)

    graph = graph_of(parent)
    if graph is None:
        raise file.error(None, "it is XML, but neither GraphML nor GEXF")
    if any(graph_of(other) is not graph for other in seen):
        raise file.error(graph.sourceline, "a second graph starts here; exactly one is needed")
    return bool(graph.get("edgedefault", graph.get("defaultedgetype")) == "directed")


def _build(nodes: _Records, edges: _Records, is_directed: bool, file: GraphFile) -> Listing:
    ids = nodes.own["id"]
    index = file.index_vertices(ids, nodes.lines)
    sources, targets = (
        file.find_vertices(edges.own[side], index, edges.lines) for side in ("source", "target")
    )
    values = {name: texts for name, (texts, _) in edges.columns().items()}
    if any(own_weights := edges.own["weight"]):
        others = values.get("weight", own_weights)
        values["weight"] = [own or other for own, other in zip(own_weights, others, strict=True)]
    key = file.weight_key(list(values), ["weight"])
    weights = None if key is None else file.parse_weights(values[key], edges.lines)

    columns = nodes.columns()
    attributes = {
        name: attribute_array([as_number(t.strip()) if t and is_numeric else t for t in texts])
        for name, (texts, is_numeric) in columns.items()
    }
    labels = [nodes.own["label"], [*map(nodes.drawn_labels.get, range(len(ids)))]]
    labels += [columns[name][0] for name in ("label", "Label", "name") if name in columns]
    return Listing(
        Edges(len(ids), sources, targets, weights, key, is_directed),
        names=[next(filter(None, texts), "") for texts in zip(*labels, ids, strict=True)],
        attributes={"id": attribute_array(ids), **attributes},
    )
