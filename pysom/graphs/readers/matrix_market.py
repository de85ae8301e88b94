"""Matrix Market. SciPy's reader takes "2,5" for 2, and cannot name the line of a bad weight."""

import re

import numpy as np
from scipy import sparse

from pysom import _core
from pysom.graphs.graph import Edges, Graph
from pysom.graphs.readers.request import Request, whole_numbers

_HEADER = re.compile(
    r"\s*%+MatrixMarket[ \t]+matrix[ \t]+(?P<layout>coordinate|array)[ \t]+"
    r"(?P<field>real|double|integer|pattern)[ \t]+(?P<symmetry>general|symmetric)[ \t]*\n"
    r"(?:[ \t]*(?:%.*)?\n)*+(?P<sizes>.*)\n?",
    re.IGNORECASE,
)


def read(request: Request) -> Graph:
    text = "".join(request.pieces())
    if not (header := _HEADER.match(text)):
        cause = (
            "expected a header like %%MatrixMarket matrix coordinate real|pattern symmetric|general"
        )
        raise request.error(1, cause)
    line = 1 + text.count("\n", 0, header.start("sizes"))
    is_dense, is_half = header["layout"].lower() == "array", header["symmetry"].lower() != "general"
    words = header["sizes"].split()
    if len(words) != 3 - is_dense or not all(
        word.isdecimal() and len(word) < 100 for word in words
    ):
        raise request.error(line, "expected the numbers of rows, columns and entries")
    size, columns, *promised = map(int, words)
    request.check_size(max(size, columns), line)
    if size != columns:
        raise request.error(line, f"the matrix is {size} x {columns}, but a graph's is square")
    has_weights, body = request.uses_own_weights(), text[header.end() :]
    expected = promised[0] if promised else size * (size + 1) // 2 if is_half else size**2

    def check_count(count: int) -> None:
        if count != expected:
            raise request.error(line, f"it promises {expected:,} entries, but {count:,} follow")

    if is_dense:
        cells = [
            (word, at) for at, row in enumerate(body.split("\n"), line + 1) for word in row.split()
        ]
        check_count(len(cells))
        weights = request.parse_weights([word for word, _ in cells], [at for _, at in cells])
        targets, sources = (
            np.triu_indices(size) if is_half else np.divmod(np.arange(expected), size)
        )
        sources, targets, weights = (part[weights > 0] for part in (sources, targets, weights))
    else:
        least = 2 if header["field"].lower() == "pattern" else 3
        parser = _core.EdgeListParser(" ", 0, 1, 2 if has_weights else -1, least, 3, False)
        parser.feed(body, line + 1)
        sources, targets, weights = whole_numbers(parser, size, request)
        check_count(len(sources))
    if not has_weights:
        weights = np.full(len(sources), np.nan)
    names = range(1, size + 1)
    if is_half:
        return Graph(Edges(size, sources, targets, weights, "the matrix's values"), names=names)
    arcs = sparse.coo_matrix(
        (np.nan_to_num(weights, nan=1), (sources, targets)), shape=(size, size)
    )
    return Graph(arcs, names=names)
