"""Reading graph files. Each format's module has a ``read(Request) -> Graph``."""

import os
import re

from pysom import _core
from pysom.common.errors import DataError
from pysom.common.options import FLAG, NONE, TEXT, check_options, one_of, whole
from pysom.common.types import PathLike
from pysom.files import streams
from pysom.graphs.graph import Graph
from pysom.graphs.readers import edge_list, gml, matrix_market, pajek, xml_formats
from pysom.graphs.readers.request import Request

_READERS = {
    "edgelist": edge_list.read,
    "gml": gml.read,
    "graphml": xml_formats.read,
    "gexf": xml_formats.read,
    "pajek": pajek.read,
    "mtx": matrix_market.read,
}
_SUFFIXES = {".gml": "gml", ".graphml": "graphml", ".gexf": "gexf", ".mtx": "mtx"}
_SIGNATURES = {
    "graphml": rb"\A\s*<(\?xml|!--|!DOCTYPE|graphml|gexf)",
    "mtx": rb"\A\s*%+MatrixMarket",
    "pajek": rb"^\s*\*vertices\s+\d",
    "gml": rb"^\s*graph\s*\[",
}
_RULES = {
    "format": NONE | one_of(*_READERS),
    "weight": NONE | TEXT | whole(1, 10_000),
    "header": NONE | FLAG,
    "encoding": TEXT,
}


def read_graph(
    path: PathLike,
    *,
    format: str | None = None,
    weight: str | int | None = "auto",
    header: bool | None = None,
    encoding: str = "utf-8",
) -> Graph:
    """Read an edge list, CSV, TSV, GML, GraphML, GEXF, Pajek or Matrix Market file.

    The file may be gzipped. Arcs and repeated edges are added up; ``G.report`` says how many.

    Parameters
    ----------
    format : "edgelist", "gml", "graphml", "gexf", "pajek" or "mtx", optional
        By default it is found from the content and the extension.
    weight : "auto", str, int or None
        "auto" takes ``weight``, ``value`` in GML, or an edge list's third column. Otherwise, the
        name of an attribute or column, or a column's number from 1. None ignores weights.
    header : bool, optional
        Whether an edge list starts with a header. By default it does if it has the usual column
        names, or a word above numeric weights.
    encoding : str
        Used unless the file is XML or starts with a byte-order mark.

    Examples
    --------
    >>> import pathlib, pysom, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "letters.csv")
    ...     _ = path.write_text("from;to;letters\\nAda;Bo;2,5\\nBo;Ada;1")
    ...     G = pysom.read_graph(path)
    >>> G.names, float(G.adjacency[0, 1])
    (['Ada', 'Bo'], 3.5)
    """
    check_options(_RULES, locals())
    request = Request(os.path.expanduser(os.fspath(path)), weight, header, encoding)
    try:
        graph = _READERS[format or _find_format(request)](request)
    except _core.GraphSyntaxError as error:
        raise request.error(*error.args) from None
    if not len(graph):
        raise DataError(path, None, "it holds no vertices")
    graph.report.notes += request.notes
    return graph


def _find_format(request: Request) -> str:
    start = request.start()[:8192]
    if start.startswith(b"PK\3\4"):
        raise request.error(None, "it is a zip file or a workbook; unpack it, or save it as CSV")
    start = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff")
    for name, signature in _SIGNATURES.items():
        if re.search(signature, start, re.IGNORECASE | re.MULTILINE):
            return name
    return _SUFFIXES.get(streams.plain_suffix(request.path), "edgelist")
