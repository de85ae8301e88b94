"""Opening and decompressing files."""

import gzip
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

from pysom.common.errors import DataError
from pysom.common.types import PathLike

BLOCK = 1 << 20
GZIP_MAGIC = b"\x1f\x8b"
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
