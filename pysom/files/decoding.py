"""Bytes to text."""

import codecs
import io
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import webencodings

from pysom.common.errors import DataError

MAX_LINE = 512 << 20


@cache
def codec_named(encoding: str | None) -> Any:
    name = encoding or "utf-8"
    try:
        "".encode(name)
        return webencodings.Encoding(name, codecs.lookup(name))
    except LookupError:
        raise ValueError(f"encoding={encoding!r} is unknown; try utf-8 or cp1252.") from None


def web_encoding(label: str | None) -> str | None:
    """Python's name for what a browser takes a label to mean: latin1 is cp1252 there."""
    encoding = webencodings.lookup(label or "")
    if encoding is None or encoding.name in ("replacement", "x-user-defined"):
        return None
    return str(encoding.codec_info.name)


def _undecodable(error: UnicodeDecodeError, location: str, first_line: int) -> DataError:
    return DataError(
        location,
        first_line + error.object.count(b"\n", 0, error.start),
        f"it is not {error.encoding} text; save it as UTF-8, or set encoding "
        '(often "cp1252" on Windows)',
    )


def to_utf8(data: bytes, location: str, encoding: str | None) -> tuple[bytes, DataError | None]:
    """With U+FFFD for whatever cannot be decoded, and the error that the first such byte is."""
    codec, fault = codec_named(encoding), None
    try:
        text = webencodings.decode(data, codec, errors="strict")[0]
    except UnicodeDecodeError as error:
        text, fault = webencodings.decode(data, codec)[0], _undecodable(error, location, 1)
    return text.encode(errors="replace"), fault


def decode(blocks: Iterable[bytes], location: str, encoding: str | None) -> Iterator[str]:
    """Text in pieces, with "\\n" for every line end. A byte-order mark overrides ``encoding``."""
    codec, newlines = codec_named(encoding), io.IncrementalNewlineDecoder(None, translate=True)
    line = 1
    try:
        for piece in webencodings.iter_decode(blocks, codec, errors="strict")[0]:
            text = newlines.decode(piece)
            if "\0" in text:
                raise DataError(
                    location,
                    line + text.count("\n", 0, text.index("\0")),
                    "it has NUL bytes: it is binary, or UTF-16 without a byte-order mark "
                    '(then set encoding to "utf-16-le")',
                )
            line += text.count("\n")
            if text:
                yield text
    except UnicodeDecodeError as error:
        raise _undecodable(error, location, line) from None
    if last := newlines.decode("", final=True):
        yield last


def as_utf8(blocks: Iterable[bytes], location: str, encoding: str | None) -> Iterator[bytes]:
    """Like ``decode``, for parsers that work on bytes."""
    return (text.encode(errors="replace") for text in decode(blocks, location, encoding))


def is_plain_ascii(data: bytes) -> bool:
    """Whether ``as_utf8`` would, by default, give it back as it is."""
    return data.isascii() and 0 not in data and ord("\r") not in data


def decode_blocks(blocks: Iterable[bytes], location: str, encoding: str | None) -> Iterator[str]:
    """Like ``decode``, but each piece ends with a whole line."""
    rest = io.StringIO(newline="")
    for text in decode(blocks, location, encoding):
        if cut := text.rfind("\n") + 1:
            whole, rest = rest.getvalue() + text[:cut], io.StringIO(newline="")
            yield whole
        rest.write(text[cut:])
        if rest.tell() > MAX_LINE:
            raise DataError(location, None, "a line is past the limit of 512 MiB")
    if rest.tell():
        yield rest.getvalue()
