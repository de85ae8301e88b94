"""Reading graph files. Each format's module has a ``read(GraphFile) -> Listing``."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from pysom.common.errors import DataError
from pysom.common.options import FLAG, NONE, TEXT, check_options, one_of, pair_of, whole
from pysom.common.types import PathLike
from pysom.files import streams
from pysom.files.contents import file_blocks
from pysom.graphs.graph import Graph
from pysom.graphs.readers import edge_list, gml, lists, matrix_market, pajek, xml_formats
from pysom.graphs.readers.graph_file import GraphFile
from pysom.graphs.tables.choice import Choice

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
_SIGNATURES = {
    "graphml": rb"\A\s*<(\?xml|!--|!DOCTYPE|graphml|gexf)",
    "mtx": rb"\A\s*%+MatrixMarket",
    "pajek": rb"^\s*\*vertices\s+\d",
    "gml": rb"^\s*graph\s*\[",
    "adjlist": rb"\A#.*\n# GMT \w{3} ",
}
# These would pass for edge lists, of the wrong graph.
_UNREAD = {
    "a Graphviz file": rb"^\s*(strict\s+)?(di)?graph\b[^\n,;]*\s*\{",
    "JSON": rb'\A\s*(\{\s*"|\[\s*[\[{])',
    "a UCINET DL file": rb"\A\s*dl\s+n\s*=",
    "a GDF file": rb"\A\s*nodedef>",
    "a LEDA file": rb"^LEDA\.GRAPH",
    "a DIMACS file": rb"^p (edge|col|max|sp) \d+ \d+",
    "a TGF file": rb"\A(\d++( [^\r\n]*+)?+\r?\n)++#\r?\n\d+ \d+",
}
_COLUMN = TEXT | whole(1, 10_000)
_RULES = {
    "format": NONE | one_of(*_READERS),
    "weight": NONE | _COLUMN,
    "ends": NONE | pair_of(_COLUMN),
    "header": NONE | FLAG,
    "decimal": NONE | one_of(".", ","),
    "comments": NONE | FLAG,
    "encoding": TEXT,
}
_START_BYTES = 8192


def read_graph(
    path: PathLike,
    *,
    vertices: Any = None,
    format: str | None = None,
    weight: str | int | None = "auto",
    ends: Sequence[str | int] | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    comments: bool | None = None,
    encoding: str = "utf-8",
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
        By default it is found from the content and the extension.
    weight : "auto", str, int or None
        "auto" takes ``weight``, ``value`` in GML, a column whose name says that it holds weights,
        or the third column if it has no name. Otherwise, the name of an attribute or column, or a
        column's number from 1. None ignores weights.
    ends : pair of str or int, optional
        The two columns of an edge list that hold its vertices, by name or by number from 1.
    header : bool, optional
        Whether a table starts with a header. By default it does if that row is unlike the rest.
    decimal : "." or ",", optional
        A table's decimal mark, which a number such as 1,234 does not show.
    comments : bool, optional
        Whether a line such as ``#a b`` is a comment, or an edge of the vertex ``#a``.
    encoding : str
        Used unless the file is XML or starts with a byte-order mark.
    storage_options : dict, optional
        Passed to fsspec for a URL.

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
    check_options(_RULES, locals())
    location = os.path.expanduser(os.fspath(path))
    start, blocks = streams.peek(file_blocks(location, storage_options), _START_BYTES)
    choice = Choice(weight, ends, is_matrix=None if format is None else format == "matrix")
    file = GraphFile(location, blocks, choice, header, decimal, comments, encoding)
    format = format or _find_format(start[:_START_BYTES], file)
    if ends is not None and format != "edgelist":
        raise file.error(None, f"its format is {format}, but ends is for edge lists")
    listing = _READERS[format](file)
    pa.default_memory_pool().release_unused()  # Arrow would keep the room that the cells took
    graph = Graph(listing)
    if not len(graph):
        raise DataError(path, None, "it holds no vertices")
    if vertices is not None:
        graph.add_vertex_table(
            vertices, decimal=decimal, encoding=encoding, storage_options=storage_options
        )
    return graph


def _find_format(start: bytes, file: GraphFile) -> str:
    start = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff")
    for name, signature in (_SIGNATURES | _UNREAD).items():
        if re.search(signature, start, re.IGNORECASE | re.MULTILINE):
            if name in _UNREAD:
                raise file.error(None, f"it is {name}; save it as GraphML, GEXF or an edge list")
            return name
    suffix = streams.plain_suffix(file.path).removeprefix(".")
    return suffix if suffix in _READERS else "edgelist"
