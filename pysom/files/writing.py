"""Writing files whole, and CSV in which the user's text stays text."""

import csv
import json
import math
import os
import re
import shutil
import sys
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from itertools import chain, islice
from operator import or_
from pathlib import Path
from typing import IO, Any, cast

from pysom.common.terminal import as_plain_text
from pysom.common.types import PathLike

_MAX_LINKS = 8
_ROWS_AT_ONCE = 1024  # a column of them is checked far quicker than each cell
_NUMBER = re.compile(r"[+-]?([0-9]++\.?[0-9]*+|\.[0-9]++)([eE][+-]?[0-9]++)?")
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_SEPARATOR = re.compile(r"[;\t\r]")


@contextmanager
def atomic_write(path: PathLike, mode: str = "wb", **options: Any) -> Iterator[IO[Any]]:
    """Write beside ``path`` and move into place, so that a failure leaves the old file whole."""
    descriptor = _inherited_descriptor(path)
    if descriptor is not None or (os.path.exists(path) and not os.path.isfile(path)):
        # A device or a pipe cannot be replaced, and the shell may have opened a file to append.
        with open(path if descriptor is None else os.dup(descriptor), mode, **options) as stream:
            yield stream
        return
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with open(temporary, mode, **options) as stream:
            with suppress(FileNotFoundError):
                shutil.copymode(target, temporary)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        os.replace(temporary, target)
    except OSError as error:
        if error.errno and error.filename in (None, str(temporary)):
            error.filename, error.filename2 = os.fspath(path), None
        raise
    finally:
        with suppress(OSError):
            temporary.unlink()


def _inherited_descriptor(path: PathLike) -> int | None:
    """The number of the open file that a path such as /dev/stdout stands for."""
    place = os.path.abspath(path)
    for _ in range(_MAX_LINKS):
        if match := re.fullmatch(r"/(?:dev|proc/(?:self|\d+))/fd/(\d+)", place):
            return int(match[1])
        if not os.path.islink(place):
            break
        place = os.path.abspath(os.path.join(os.path.dirname(place), os.readlink(place)))
    return None


def as_cell(value: object) -> object:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe leads it."""
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return "'" + value
    return value


class _PlainOutput:
    """Even a pipe may end at a terminal."""

    def write(self, text: str) -> int:
        return sys.stdout.write(as_plain_text(text))


def standard_output() -> IO[str]:
    if sys.stdout is None:
        raise OSError("Standard output is closed, so there is nowhere to write the result.")
    return cast(IO[str], _PlainOutput())


def write_table(
    path: PathLike | None, header: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    """CSV or, by the extension, TSV or JSON Lines. To standard output if there is no path."""
    suffix = Path(path or "").suffix.lower()
    target = (
        nullcontext(standard_output())
        if path is None
        else atomic_write(path, "w", encoding="utf-8", errors="backslashreplace", newline="")
    )
    with target as stream:
        if suffix == ".jsonl":
            stream.writelines(_json_line(header, row) for row in rows)
            return
        writer = partial(
            csv.writer, delimiter="\t" if suffix == ".tsv" else ",", lineterminator="\n"
        )
        # Where another mark separates cells, unquoted text could start a new one with a formula.
        plain, quoted = writer(stream), writer(stream, quoting=csv.QUOTE_ALL)
        rest = chain([header], rows)
        while columns := list(zip(*islice(rest, _ROWS_AT_ONCE), strict=True)):
            is_risky = [False] * len(columns[0])
            for at, cells in enumerate(columns):
                texts = _texts_among(cells)
                if parted := set(filter(_SEPARATOR.search, texts)):
                    is_risky = list(map(or_, is_risky, map(parted.__contains__, cells)))
                if any(map(_FORMULA.match, texts)):
                    columns[at] = tuple(map(as_cell, cells))
            for row, needs_quotes in zip(zip(*columns, strict=True), is_risky, strict=True):
                (quoted if needs_quotes else plain).writerow(row)


def _json_line(header: Sequence[str], row: Sequence[object]) -> str:
    cells = (None if isinstance(cell, float) and not math.isfinite(cell) else cell for cell in row)
    return json.dumps(dict(zip(header, cells, strict=True)), ensure_ascii=False, default=str) + "\n"


def _texts_among(cells: Sequence[object]) -> set[str]:
    if not any(issubclass(kind, str) for kind in set(map(type, cells))):
        return set()
    return {cell for cell in set(cells) if isinstance(cell, str)}
