"""Reading graph files. Each format's module has a ``read(GraphFile) -> Listing``."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from pysom.common.errors import DataError
from pysom.common.options import FLAG, NONE, TEXT, check_options, one_of, pair_of, whole
from pysom.common.types import PathLike
from pysom.files import streams
from pysom.files.decoding import codec_named
from pysom.files.options import OPTIONS, Options
from pysom.files.tables import Table, open_source
from pysom.graphs.graph import Graph
from pysom.graphs.readers import edge_list, gml, lists, matrix_market, pajek, xml_formats
from pysom.graphs.readers.graph_file import GraphFile
from pysom.graphs.tables.choice import Choice
from pysom.graphs.tables.vertices import join_vertices

_READERS = {
    "edgelist": edge_list.read,
    "matrix": edge_list.read,
    "adjlist": lists.read_adjacency,
    "sif": lists.read_sif,
    "lgl": lists.read_lgl,
    "gml": gml.read,
    "graphml": xml_formats.read,
    "gexf": xml_formats.read,
    "pajek": pajek.read,
    "mtx": matrix_market.read,
}
FORMATS = tuple(_READERS)
# Matched in a file's start, in lower case, with single spaces and without empty lines.
_SIGNATURES = {
    "graphml": rb"\A<(\?xml|!--|!doctype|graphml|gexf)",
    "mtx": rb"\A%%?matrixmarket",
    "pajek": rb"^\*vertices \d",
    "gml": rb"^graph\s?\[",
    "adjlist": rb"\A#.*+\n# gmt \w{3} ",
    # These would pass for edge lists, of the wrong graph.
    "a Graphviz file": rb"^(strict )?(di)?graph\b[^\n,;{]*+\n?\{",
    "JSON": rb'\A(\{\s?"|\[\s?[\[{])',
    "a UCINET DL file": rb"\Adl\sn ?=",
    "a GDF file": rb"\Anodedef>",
    "a LEDA file": rb"^leda\.graph",
    "a DIMACS file": rb"^p (edge|col|max|sp) \d++ \d",
    "a TGF file": rb"\A\d[^#]*+(?<=\n)#\n\d",
}
_TABLES = ("edgelist", "matrix")
_COLUMN = TEXT | whole(1, 10_000)
_RULES = {
    "bipartite": FLAG,
    "format": NONE | one_of(*FORMATS),
    "weight": NONE | _COLUMN,
    "ends": NONE | pair_of(_COLUMN),
    "comments": NONE | FLAG,
}
_SHARED = OPTIONS.keys() - {"format"}  # with the readers of documents
_START_BYTES = 8192


def read_graph(
    path: PathLike,
    *,
    vertices: Any = None,
    format: str | None = None,
    weight: str | int | None = "auto",
    ends: Sequence[str | int] | None = None,
    bipartite: bool = False,
    columns: Sequence[str | int] | None = None,
    ignore: Sequence[str] | None = None,
    name_attribute: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    comments: bool | None = None,
    encoding: str | None = None,
    storage_options: Mapping[str, Any] | None = None,
) -> Graph:
    """Read an edge list, a matrix, or a GML, GraphML, GEXF, Pajek, Matrix Market or SIF file.

    ``path`` may be compressed, a pipe or a URL. Arcs and repeated edges are added up; ``G.report``
    says how many. Where a table can be read in two ways, the error names the option that chooses.

    Parameters
    ----------
    vertices : path or DataFrame, optional
        A table with a row for each vertex. One column names the vertices as the edges do, and the
        others become ``G.attributes``. A column called ``label`` or ``name`` gives ``G.names``.
    format : str, optional
        "edgelist", "matrix", "adjlist", "sif", "lgl", "gml", "graphml", "gexf", "pajek" or "mtx".
        By default it is found from the signature that the file starts with, or its extension.
    weight : "auto", str, int or None
        "auto" takes ``weight``, ``value`` in GML, a column whose name says that it holds weights,
        or the third column if it has no name. Otherwise, the name of an attribute or column, or a
        column's number from 1. None ignores weights.
    ends : pair of str or int, optional
        The two columns of an edge list that hold its vertices, by name or by number from 1.
    bipartite : bool
        Whether the two ends of an edge list, or a matrix's rows and columns, are different things
        even where their ids are equal. The attribute ``side`` then tells them apart.
    columns : list of str or int, optional
        The columns of an edge list to use. If it has no header, names for all of them, in order.
    ignore : list of str, optional
        Columns of an edge list that are neither ends nor weights, and attributes of the vertices
        that are to describe no community. Those are kept in ``G.ignored``.
    name_attribute : str, optional
        The attribute of the vertices, or the column of their table, that gives ``G.names``.
    header : bool, optional
        Whether a table starts with a header. By default it does if that row is unlike the rest.
    decimal : "." or ",", optional
        A table's decimal mark, which a number such as 1,234 does not show.
    comments : bool, optional
        Whether a line such as ``#a b`` is a comment, or an edge of the vertex ``#a``.
    encoding : str, optional
        Of a file without a byte-order mark. By default the one that XML declares, or UTF-8.
    storage_options : dict, optional
        For a URL: the ``headers`` of an http request, or the keys that fsspec needs.

    Examples
    --------
    >>> import pathlib, pysom, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "letters.csv")
    ...     _ = path.write_text("from;to;letters\\nAda;Bo;2,5\\nBo;Ada;1")
    ...     G = pysom.read_graph(path, weight="letters")
    >>> G.names, float(G.adjacency[0, 1])
    (['Ada', 'Bo'], 3.5)
    """
    given = locals()
    check_options(_RULES, given)
    options = Options(**{name: value for name, value in given.items() if name in _SHARED})
    codec_named(encoding)
    content, location = open_source(path, storage_options)
    if isinstance(content, Table):
        found = format or "edgelist"
    else:
        start, content = streams.peek(content, _START_BYTES)
        found = format or _find_format(start[:_START_BYTES], location)
    is_matrix = None if format is None else format == "matrix"
    choice = Choice(weight, ends, is_matrix, bipartite)
    file = GraphFile(location, content, choice, options, comments)
    for name, value in {"ends": ends, "columns": options.columns, "bipartite": bipartite}.items():
        if value and found not in (_TABLES[:1] if name == "ends" else _TABLES):
            raise file.error(None, f"its format is {found}, but {name} is for edge lists")
    listing = edge_list.read(file) if isinstance(content, Table) else _READERS[found](file)
    pa.default_memory_pool().release_unused()  # Arrow would keep the room that the cells took
    graph = Graph(listing)
    if not len(graph):
        raise file.error(None, "it holds no vertices")
    if vertices is not None:
        shared = {"decimal": decimal, "encoding": encoding, "storage_options": storage_options}
        join_vertices(graph, vertices, name_attribute is not None, **shared)
    if name_attribute is not None:
        values = graph.attributes[find_attribute(graph, name_attribute, location)].tolist()
        named = zip(values, graph.names, strict=True)
        graph.names = [name if value in (None, "") else str(value) for value, name in named]
    for name in options.ignore or ():
        if name not in listing.ignored or name in graph.attributes:
            key = find_attribute(graph, name, location)
            graph.ignored[key] = graph.attributes.pop(key)
    return graph


def find_attribute(graph: Graph, wanted: str, location: str) -> str:
    """As the graph spells it."""
    known = list(graph.attributes)
    if found := [key for key in known if key.casefold() == wanted.casefold()]:
        return wanted if wanted in found else found[0]
    remedy = f"they have {known}" if known else "give a table of them with the option vertices"
    raise DataError(location, None, f"no vertex has the attribute {wanted!r}; {remedy}")


def _find_format(start: bytes, location: str) -> str:
    lines = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff").lower().splitlines()
    text = b"\n".join(b" ".join(words) for words in map(bytes.split, lines) if words)
    suffix = streams.plain_suffix(location).removeprefix(".")
    for name, signature in _SIGNATURES.items():
        # Further down a spreadsheet, anything may start a line.
        search = re.match if suffix in ("csv", "tsv") else re.search
        if search(signature, text, re.MULTILINE):
            if name in _READERS:
                return name
            raise DataError(
                location, None, f"it is {name}; save it as GraphML, GEXF or an edge list"
            )
    return suffix if suffix in _READERS else "edgelist"
