"""A file to read, with the options and checks that all graph formats share."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np

from pysom import _core
from pysom.common.errors import DataError, warn_of_data
from pysom.common.memory import require_memory
from pysom.common.types import Array
from pysom.files import decoding, streams
from pysom.graphs.graph import LARGEST_WEIGHT, weight_fault

MAX_VERTICES = 50_000_000
_INTEGER = re.compile(r"[+-]?(0|[1-9][0-9]{0,17})")
_REAL = re.compile(r"[+-]?([0-9]+\.[0-9]*|\.[0-9]+|[1-9][0-9]*(?=[eE]))([eE][+-]?[0-9]+)?")


@dataclass
class Request:
    path: str
    weight: str | int | None
    header: bool | None
    encoding: str
    notes: list[str] = field(default_factory=list)
    _started: Iterator[bytes] | None = None

    def start(self) -> bytes:
        """The first block. It is kept for ``blocks``, since a pipe can be read only once."""
        blocks = self.blocks()
        first = next(blocks, b"")
        self._started = chain([first] if first else [], blocks)
        return first

    def blocks(self) -> Iterator[bytes]:
        started, self._started = self._started, None
        return started or streams.file_blocks(self.path)

    def pieces(self) -> Iterator[str]:
        return decoding.decode_blocks(self.blocks(), self.path, self.encoding)

    def error(self, line: Any, cause: str) -> DataError:
        return DataError(self.path, None if line is None else int(line), cause)

    def warn(self, line: int, doubt: str) -> None:
        warn_of_data(str(self.error(line, doubt)))

    def check_size(self, n_vertices: int, line: int) -> None:
        if n_vertices > MAX_VERTICES:
            cause = f"it claims {n_vertices:,} vertices, past the limit of {MAX_VERTICES:,}"
            raise self.error(line, cause)
        require_memory(120 * n_vertices, f"{self.path}, with {n_vertices:,} vertices,", "")

    def weight_key(self, keys: Sequence[str], usual: Sequence[str]) -> str | None:
        """Which of the edges' attributes holds the weights."""
        by_lower = {key.lower(): key for key in reversed(keys)}
        if self.weight is None or self.weight == "auto":
            return next((by_lower[key] for key in usual if key in by_lower and self.weight), None)
        wanted = str(self.weight)
        if wanted not in keys and wanted.lower() not in by_lower:
            raise self.error(None, f"no edge has the attribute {wanted!r}; they have {list(keys)}")
        return wanted if wanted in keys else by_lower[wanted.lower()]

    def uses_own_weights(self) -> bool:
        """For formats whose weights have no name."""
        return self.weight_key(["weight"], ["weight"]) is not None

    def parse_weights(self, texts: Sequence[str | None], lines: Sequence[int] | Array) -> Array:
        """NaN where there is no text."""
        values = {text: _to_float(text) for text in set(texts) if text is not None}
        if bad := {text for text, value in values.items() if not 0 <= value <= LARGEST_WEIGHT}:
            at, text = next((at, text) for at, text in enumerate(texts) if text in bad)
            assert text is not None
            raise self.bad_weight(lines[at], text, values[text])
        return np.array([np.nan if text is None else values[text] for text in texts])

    def bad_weight(self, line: Any, text: str, value: float) -> DataError:
        remedy = "correct it, or choose another weight or none"
        return self.error(line, f'the weight "{text}" is {weight_fault(value)}; {remedy}')

    def index_vertices(self, ids: Sequence[Any], lines: Sequence[int] | Array) -> dict[Any, int]:
        index: dict[Any, int] = {}
        for position, vertex in enumerate(ids):
            if vertex is None:
                raise self.error(lines[position], "this vertex has no id")
            if index.setdefault(vertex, position) != position:
                cause = f"the id {vertex} is already taken, on line {lines[index[vertex]]}"
                raise self.error(lines[position], cause)
        return index

    def find_vertices(
        self, ends: Sequence[Any], index: dict[Any, int], lines: Sequence[int] | Array
    ) -> Array:
        try:
            return np.array([index[end] for end in ends], dtype=np.int32)
        except KeyError as error:
            raise self.no_such_vertex(
                lines[list(ends).index(error.args[0])], error.args[0]
            ) from None

    def no_such_vertex(self, line: Any, vertex: object) -> DataError:
        if vertex is None:
            return self.error(line, "this edge lacks its source or target")
        return self.error(line, f"this edge names the vertex {vertex}, which does not exist")


def numbered_vertex(text: str, count: int, line: int, request: Request) -> int:
    if not (text.isdecimal() and len(text) < 19 and 1 <= (vertex := int(text)) <= count):
        raise request.no_such_vertex(line, text)
    return vertex - 1


def whole_numbers(
    parser: _core.EdgeListParser, count: int, request: Request
) -> tuple[Array, Array, Array]:
    """The sources, targets and weights of edges whose ends are numbered from 1 to ``count``."""
    names = parser.names()
    sources, targets, weights, lines = parser.release()
    pairs = zip(names, lines.tolist(), strict=True)
    vertices = np.array([numbered_vertex(name, count, at, request) for name, at in pairs], np.int32)
    weights = weights if len(weights) else np.full(len(sources), np.nan)
    return vertices[sources], vertices[targets], weights


def _to_float(text: str) -> float:
    try:
        return np.nan if "_" in text else float(text)
    except ValueError:
        return np.nan


def as_number(text: str) -> Any:
    """The number that the text plainly is, or else the text."""
    return int(text) if _INTEGER.fullmatch(text) else float(text) if _REAL.fullmatch(text) else text
