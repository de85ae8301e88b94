"""A file to read, with the options and checks that all graph formats share."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from pysom.common.errors import DataError
from pysom.common.memory import require_memory
from pysom.common.types import Array
from pysom.files import decoding
from pysom.files.options import Options
from pysom.files.tables.columns import Column, Origin
from pysom.files.tables.delimited import SPACES, split
from pysom.files.tables.rows import Cells, Rows
from pysom.graphs.tables.choice import Choice
from pysom.graphs.tables.edge_table import read_weights

MAX_VERTICES = 50_000_000
_INTEGER = re.compile(r"[+-]?(0|[1-9][0-9]{0,17})")
_REAL = re.compile(
    r"[+-]?(([0-9]+\.[0-9]*|\.[0-9]+|[1-9][0-9]*(?=[eE]))([eE][+-]?[0-9]+)?|nan|inf|infinity)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class GraphFile:
    path: str
    content: Any  # blocks of bytes, which can be read once, or the Table of a folder
    choice: Choice
    options: Options
    comments: bool | None

    @property
    def weight(self) -> str | int | None:
        return self.choice.weight

    def pieces(self) -> Iterator[str]:
        return decoding.decode_blocks(self.content, self.path, self.options.encoding)

    def error(self, line: Any, cause: str) -> DataError:
        return DataError(self.path, None if line is None else int(line), cause)

    def check_size(self, n_vertices: int, line: int) -> None:
        if n_vertices > MAX_VERTICES:
            cause = f"it claims {n_vertices:,} vertices, past the limit of {MAX_VERTICES:,}"
            raise self.error(line, cause)
        require_memory(120 * n_vertices, f"{self.path}, with {n_vertices:,} vertices,", "")

    def weight_key(self, keys: Sequence[str], usual: Sequence[str]) -> str | None:
        """Which of the edges' attributes holds the weights."""
        by_lower = {key.lower(): key for key in reversed(keys)}
        if self.weight is None:
            return None
        if self.weight == "auto":
            return next((by_lower[key] for key in usual if key in by_lower), None)
        wanted = str(self.weight)
        if wanted not in keys and wanted.lower() not in by_lower:
            raise self.error(None, f"no edge has the attribute {wanted!r}; they have {list(keys)}")
        return wanted if wanted in keys else by_lower[wanted.lower()]

    def uses_own_weights(self) -> bool:
        """For formats whose weights have no name."""
        return self.weight_key(["weight"], ["weight"]) is not None

    def rows(self, text: str, line: int) -> Rows:
        """Of a part of the file that starts at this line, parted by spaces and without comments."""
        rows = split([text], self.path, SPACES, line)
        return rows[~rows.is_marked]

    def parse_weights(self, texts: Cells | list[str | None], lines: Array) -> Array:
        """NaN where there is no text, or where it is NaN, as igraph writes a missing weight."""
        if isinstance(texts, list):
            texts = pc.ascii_trim_whitespace(pa.chunked_array([texts], pa.string()))
        origin = Origin(self.path, lines, SPACES, self.options.decimal)
        return read_weights(Column("weight", texts, origin))

    def no_such_vertex(self, line: Any, vertex: object) -> DataError:
        if vertex is None:
            return self.error(line, "this edge lacks its source or target")
        return self.error(line, f"this edge names the vertex {vertex}, which does not exist")


def as_number(text: str) -> Any:
    """The number that the text plainly is, or else the text."""
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _REAL.fullmatch(text) else text
