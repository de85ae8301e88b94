"""Matrix Market. SciPy's reader takes "2,5" for 2, and cannot name the line of a bad weight."""

import re

import numpy as np
from scipy import sparse

from pysom.graphs.edges import Edges, Listing
from pysom.graphs.readers.graph_file import GraphFile
from pysom.graphs.readers.numbered import read_pairs, read_values

_HEADER = re.compile(
    r"\s*%+MatrixMarket[ \t]+matrix[ \t]+(?P<layout>coordinate|array)[ \t]+"
    r"(?P<field>real|double|(?:unsigned-)?integer|pattern)[ \t]+"
    r"(?P<symmetry>general|symmetric)[ \t]*\n"
    r"(?:[ \t]*(?:%.*)?\n)*+(?P<sizes>.*)\n?",
    re.IGNORECASE,
)


def read(file: GraphFile) -> Listing:
    text = "".join(file.pieces())
    if not (header := _HEADER.match(text)):
        cause = (
            "expected a header like %%MatrixMarket matrix coordinate real|pattern symmetric|general"
        )
        raise file.error(1, cause)
    line = 1 + text.count("\n", 0, header.start("sizes"))
    is_dense, is_half = header["layout"].lower() == "array", header["symmetry"].lower() != "general"
    words = header["sizes"].split()
    are_counts = all(word.isdecimal() and len(word) < 100 for word in words)
    if len(words) != (2 if is_dense else 3) or not are_counts:
        raise file.error(line, "expected the numbers of rows, columns and entries")
    size, columns, *promised = map(int, words)
    file.check_size(max(size, columns), line)
    if size != columns:
        raise file.error(line, f"the matrix is {size} x {columns}, but a graph's is square")
    has_weights, rows = file.uses_own_weights(), file.rows(text[header.end() :], line + 1)
    if is_dense:
        weights, expected = read_values(rows, file), size * (size + 1) // 2 if is_half else size**2
    else:
        rows.check_width(2 if header["field"].lower() == "pattern" else 3, 3)
        (sources, targets, weights), expected = read_pairs(rows, size, file), promised[0]
    if len(weights) != expected:
        raise file.error(line, f"it promises {expected:,} entries, but {len(weights):,} follow")
    if is_dense:
        targets, sources = (
            np.triu_indices(size) if is_half else np.divmod(np.arange(expected), size)
        )
        sources, targets, weights = (part[weights > 0] for part in (sources, targets, weights))
    if not has_weights:
        weights = np.full(len(sources), np.nan)
    names = range(1, size + 1)
    if is_half:
        return Listing(Edges(size, sources, targets, weights, "the matrix's values"), names=names)
    arcs = sparse.coo_matrix(
        (np.nan_to_num(weights, nan=1), (sources, targets)), shape=(size, size)
    )
    return Listing(arcs, names=names)
