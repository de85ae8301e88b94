"""Values as the text of XML, a whole column at a time."""

import re
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any
from xml.sax.saxutils import escape

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pysom.common.classes import is_missing

Texts = Any  # an Arrow array of escaped text, with a null for a missing value

_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NOT_PLAIN = re.compile('[\0-\x1f&<>"\ud800-\udfff\ufffe\uffff]')
_ENTITIES = {'"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
_KINDS = {"b": "boolean", "i": "long", "f": "double"}


def escape_one(text: str) -> str:
    """XML has no way to write a control character."""
    if not _NOT_PLAIN.search(text):
        return text
    return escape(_NOT_IN_XML.sub("\ufffd", text), _ENTITIES)


def escape_all(texts: list[str]) -> list[str]:
    return [*map(escape_one, texts)] if _NOT_PLAIN.search("".join(texts)) else texts


def as_texts(escaped: Sequence[str | None]) -> Texts:
    return pa.array(escaped, pa.large_string())


def number_texts(values: Any) -> Texts:
    """Each in the fewest digits that give it back. NaN is missing."""
    texts = pa.array(np.ascontiguousarray(values), from_pandas=True).cast(pa.large_string())
    return pc.replace_substring(texts, "inf", "Infinity") if np.isinf(values).any() else texts


def spell(given: Any) -> tuple[str, Texts]:
    """The values' type, as both formats call it, and their texts."""
    if isinstance(given, np.ndarray) and given.ndim == 1 and given.dtype.kind in _KINDS:
        exact = given.astype(np.float64) if given.dtype.kind == "f" else given
        return _KINDS[given.dtype.kind], number_texts(exact)
    values = list(given)
    if set(map(type, values)) == {str}:
        return "string", as_texts(escape_all(values))
    values = [value.item() if isinstance(value, np.generic) else value for value in values]
    values = [None if is_missing(value) else value for value in values]
    present = [value for value in values if value is not None]
    kinds = set(map(type, present))
    if kinds == {bool}:
        return "boolean", pa.array(values).cast(pa.large_string())
    if kinds and bool not in kinds and all(issubclass(one, Real) for one in kinds):
        if not all(issubclass(one, Integral) for one in kinds):
            return "double", number_texts(np.array(values, np.float64))
        if max(map(abs, present)) < 2**63:
            return "long", pa.array(values, pa.int64()).cast(pa.large_string())
    return "string", as_texts([None if v is None else escape_one(str(v)) for v in values])


def join(*parts: str | Texts) -> Texts:
    """Row by row. A row that has a missing part is empty."""
    columns = [
        pa.scalar(part, pa.large_string()) if isinstance(part, str) else part
        for part in (*parts, "")
    ]
    return pc.binary_join_element_wise(*columns).fill_null("")


def as_bytes(piece: str | Texts) -> Any:
    """Text, or all the rows that ``join`` made, in UTF-8."""
    if isinstance(piece, str):
        return piece.encode()
    return piece.buffers()[2][: pc.sum(pc.binary_length(piece)).as_py()]
