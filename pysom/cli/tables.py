"""The tables that the commands write. A long one comes in parts, which are written as they come."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from pysom.files.writing import write_table

Columns = dict[str, Sequence[object]]


def with_fields(columns: Columns, fields: Mapping[str, Any]) -> Columns:
    """A command's columns, followed by the user's own."""
    joined = dict(columns)
    for name, values in fields.items():
        while name in joined:
            name = f"original_{name}"
        joined[name] = values.tolist() if isinstance(values, np.ndarray) else values
    return joined


def write_parts(path: str | None, parts: Iterable[Columns]) -> None:
    """The first part sets the header. It is made first, so that bad input prints no table."""
    rest = iter(parts)
    first = next(rest)
    header = list(first)

    def rows(part: Columns) -> Iterator[Sequence[object]]:
        blank = [None] * count_rows(part)
        return zip(*(part.get(name, blank) for name in header), strict=True)

    write_table(path, header, chain.from_iterable(map(rows, chain([first], rest))))


def count_rows(columns: Columns) -> int:
    return len(next(iter(columns.values())))
