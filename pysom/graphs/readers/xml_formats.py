"""GraphML and GEXF. networkx would invent the vertices that a wrong edge names."""

from dataclasses import dataclass, field
from typing import Any

from pysom.common.xml_parsing import stream_records
from pysom.graphs.graph import Edges, Graph, attribute_array
from pysom.graphs.readers.request import Request, as_number

_NUMERIC_TYPES = {"int", "integer", "long", "float", "double"}


@dataclass
class _Records:
    """Vertices or edges: the line of each, and its values by attribute id or XML attribute."""

    lines: list[int] = field(default_factory=list)
    own: list[dict[str, str]] = field(default_factory=list)
    data: list[dict[str, str | None]] = field(default_factory=list)
    declared: dict[str, tuple[str, bool, str | None]] = field(default_factory=dict)

    def add(self, element: Any) -> None:
        data: dict[str, str | None] = {}
        for child in element:
            if (key := child.get("key")) is not None:
                data[key] = child.text if not len(child) else " ".join(child.itertext()).strip()
            elif _name(child) == "attvalues":
                data |= {value.get("for", value.get("id")): value.get("value") for value in child}
        self.lines.append(element.sourceline)
        self.own.append(dict(element.items()))
        self.data.append(data)

    def declare(self, element: Any) -> None:
        key = element.get("id")
        name = element.get("attr.name") or element.get("title") or key
        is_numeric = element.get("attr.type", element.get("type")) in _NUMERIC_TYPES
        self.declared[key] = str(name), is_numeric, element.findtext("{*}default")

    def columns(self) -> dict[str, tuple[list[str | None], bool]]:
        """Each attribute that some record has: its texts, and whether they are numbers."""
        used = dict.fromkeys(key for data in self.data for key in data)
        used |= dict.fromkeys(key for key, (_, _, default) in self.declared.items() if default)
        columns: dict[str, tuple[list[str | None], bool]] = {}
        for key in used:
            name, is_numeric, default = self.declared.get(key, (str(key), False, None))
            # networkx declares one name twice where its values are of two types.
            earlier = columns[name][0] if name in columns else [default] * len(self.data)
            texts = [data.get(key, old) for data, old in zip(self.data, earlier, strict=True)]
            columns[name] = texts, is_numeric
        return columns

    def attribute(self, name: str) -> list[str | None]:
        return [own.get(name) for own in self.own]


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def read(request: Request) -> Graph:
    kinds = {"node": _Records(), "edge": _Records()}
    graphs: dict[Any, bool] = {}
    tags = ["node", "edge", "key", "attribute", "hyperedge"]
    for records in stream_records(request.blocks, request.path, tags, reads_content=True):
        for record in records:
            name = _name(record)
            if name == "hyperedge":
                raise request.error(record.sourceline, "hyperedges cannot be read as edges")
            if name not in kinds:
                target = record.get("for") or record.getparent().get("class", "all")
                for kind in kinds if target == "all" else kinds.keys() & {target}:
                    kinds[kind].declare(record)
                continue
            if (parent := record.getparent()) not in graphs:
                graphs[parent] = _check_graph(parent, graphs, request)
            for element in record.iter("{*}node", "{*}edge") if len(record) else [record]:
                kinds[_name(element)].add(element)
    return _build(kinds["node"], kinds["edge"], any(graphs.values()), request)


def _check_graph(parent: Any, seen: dict[Any, bool], request: Request) -> bool:
    """Whether the graph that holds this element is directed."""

    def graph_of(element: Any) -> Any:
        graphs = [] if element is None else [element, *element.iterancestors()]
        return next((graph for graph in graphs if _name(graph) == "graph"), None)

    graph = graph_of(parent)
    if graph is None:
        raise request.error(None, "it is XML, but neither GraphML nor GEXF")
    if any(graph_of(other) is not graph for other in seen):
        raise request.error(graph.sourceline, "a second graph starts here; exactly one is needed")
    return bool(graph.get("edgedefault", graph.get("defaultedgetype")) == "directed")


def _build(nodes: _Records, edges: _Records, is_directed: bool, request: Request) -> Graph:
    ids = nodes.attribute("id")
    index = request.index_vertices(ids, nodes.lines)
    sources, targets = (
        request.find_vertices(edges.attribute(side), index, edges.lines)
        for side in ("source", "target")
    )
    values = {name: texts for name, (texts, _) in edges.columns().items()}
    if any(own_weights := edges.attribute("weight")):
        values["weight"] = own_weights
    key = request.weight_key(list(values), ["weight"])
    weights = None if key is None else request.parse_weights(values[key], edges.lines)

    columns = nodes.columns()
    attributes = {
        name: attribute_array([as_number(t.strip()) if t and is_numeric else t for t in texts])
        for name, (texts, is_numeric) in columns.items()
    }
    key_of_names = next((name for name in ("label", "Label", "name") if name in columns), None)
    labels = nodes.attribute("label") if key_of_names is None else columns[key_of_names][0]
    return Graph(
        Edges(len(ids), sources, targets, weights, key, is_directed),
        names=[label or own for label, own in zip(labels, ids, strict=True)],
        attributes={"id": attribute_array(ids), **attributes},
    )
