"""Bytes to text."""

import codecs
import io
import os
from collections.abc import Iterable, Iterator

import webencodings

from pysom.common.errors import DataError
from pysom.common.types import PathLike
from pysom.files.streams import file_blocks

MAX_LINE = 512 << 20


def decode_blocks(blocks: Iterable[bytes], location: str, encoding: str) -> Iterator[str]:
    """Text in pieces that end with whole lines. A byte-order mark overrides ``encoding``."""
    try:
        codec = webencodings.Encoding(encoding, codecs.lookup(encoding))
    except LookupError:
        raise ValueError(f"encoding={encoding!r} is unknown; try utf-8 or cp1252.") from None
    lines, rest = 1, io.StringIO(newline="")
    try:
        for text in webencodings.iter_decode(blocks, codec, errors="strict")[0]:
            if "\0" in text:
                raise DataError(
                    location,
                    lines + text.count("\n", 0, text.index("\0")),
                    "it has NUL bytes: it is binary, or UTF-16 without a byte-order mark "
                    '(then set encoding to "utf-16-le")',
                )
            # A carriage return at the end may be half of a CRLF.
            cut = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1
            if cut:
                whole, rest = _unix_lines(rest.getvalue() + text[:cut]), io.StringIO(newline="")
                lines += whole.count("\n")
                yield whole
            rest.write(text[cut:])
            if rest.tell() > MAX_LINE:
                raise DataError(location, lines, "this line is past the limit of 512 MiB")
    except UnicodeDecodeError as error:
        raise DataError(
            location,
            lines + error.object.count(b"\n", 0, error.start),
            f"it is not {error.encoding} text; save it as UTF-8, or set encoding "
            '(often "cp1252" on Windows)',
        ) from None
    if rest.tell():
        yield _unix_lines(rest.getvalue())


def _unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_text(path: PathLike, encoding: str) -> str:
    return "".join(decode_blocks(file_blocks(path), os.fspath(path), encoding))
