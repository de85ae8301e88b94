"""Opening, decompressing, decoding and atomically writing files."""

import codecs
import gzip
import io
import lzma
import os
import shutil
import tarfile
import uuid
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import webencodings

from pysom.common.errors import DataError
from pysom.common.types import PathLike

BLOCK = 1 << 20
GZIP_MAGIC = b"\x1f\x8b"
MAX_LINE = 512 << 20
# Real XML shrinks by up to about 200 times, and a decompression bomb by 1,000 or more.
MAX_EXPANSION, EXPANSION_ALLOWANCE = 500, 256 << 20


def is_url(location: str) -> bool:
    return "://" in location


def open_binary(location: str) -> IO[bytes]:
    if is_url(location):
        import fsspec

        stream: IO[bytes] = fsspec.open(location, "rb", expand=False).open()
        return stream
    return open(location, "rb")


def plain_suffix(name: str) -> str:
    """The extension in lower case, looking past ``.gz``."""
    return os.path.splitext(name.lower().removesuffix(".gz"))[1]


def check_expansion(location: str, unpacked: int, packed: int) -> None:
    if unpacked > max(EXPANSION_ALLOWANCE, MAX_EXPANSION * packed):
        raise DataError(
            location,
            None,
            f"it unpacks to over {MAX_EXPANSION} times its size, which is the limit; "
            "if it is genuine, unpack it first",
        )


@contextmanager
def reporting_damage(location: str) -> Iterator[None]:
    """Turn what the system and the decompressors raise into a DataError."""
    damage = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)
    try:
        yield
    except (*damage, gzip.BadGzipFile) as error:
        raise DataError(location, None, f"it is damaged or cut short ({error})") from None
    except FileNotFoundError:
        raise
    except OSError as error:
        raise DataError(location, None, error.strerror or str(error)) from None


def read_blocks(opener: Callable[[], IO[bytes]], location: str) -> Iterator[bytes]:
    """The content of a stream, gunzipped if need be. It is open only while it is being read."""
    with reporting_damage(location), opener() as stream:
        # A pipe cannot be rewound; it is taken as it comes.
        is_packed = stream.seekable() and stream.read(2) == GZIP_MAGIC
        if stream.seekable():
            stream.seek(0)
        content = gzip.GzipFile(fileobj=stream, mode="rb") if is_packed else stream
        while block := content.read(BLOCK):
            if is_packed:
                check_expansion(location, content.tell(), stream.tell())
            yield block


def file_blocks(path: PathLike) -> Iterator[bytes]:
    location = os.fspath(path)
    return read_blocks(lambda: open_binary(location), location)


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


@contextmanager
def atomic_write(path: PathLike, mode: str = "wb", **options: Any) -> Iterator[IO[Any]]:
    """Write beside ``path`` and move into place, so that a failure leaves the old file whole."""
    if os.path.exists(path) and not os.path.isfile(path):  # a device or pipe cannot be replaced
        with open(path, mode, **options) as stream:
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
