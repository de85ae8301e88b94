"""The content of one file as blocks of bytes: opened once, never rewound, and decompressed."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import IO, Any

from pysom.common.errors import DataError

BLOCK, _PACKED_BLOCK = 1 << 20, 1 << 16
# Real XML shrinks by up to about 200 times, and a decompression bomb by 1,000 or more.
MAX_EXPANSION, EXPANSION_ALLOWANCE = 500, 256 << 20

_COMPRESSED = re.compile(rb"\x1f\x8b|BZh\d(?:1AY&SY|\x17rE8P)|\xfd7zXZ\0|\x28\xb5\x2f\xfd")
_DECOMPRESSORS: dict[bytes, Any] = {b"B": bz2.BZ2Decompressor, b"\xfd": lzma.LZMADecompressor}
DAMAGE = (
    *(OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError),
    # zipfile and tarfile raise these for a wrong name, version, offset or size.
    *(ValueError, NotImplementedError, OverflowError),
)
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")


def plain_suffix(name: str) -> str:
    """The extension in lower case, looking past that of a compressor."""
    name = name.lower()
    if name.endswith(COMPRESSED_SUFFIXES):
        name = name.rpartition(".")[0]
    stem, dot, suffix = name.rpartition("/")[2].rpartition(".")
    return dot + suffix if stem else ""


def is_compressed(start: bytes) -> bool:
    return bool(_COMPRESSED.match(start))


def check_expansion(location: str, unpacked: int, packed: int) -> None:
    if unpacked > max(EXPANSION_ALLOWANCE, MAX_EXPANSION * packed):
        raise DataError(
            location,
            None,
            f"it unpacks to over {MAX_EXPANSION} times its size, which is the limit; "
            "if it is genuine, unpack it first",
        )


def as_data_error(error: Exception, location: str) -> DataError:
    """For what the system and the decompressors raise."""
    if isinstance(error, DataError):
        return error
    # gzip and bzip2 raise an OSError that has no number.
    cause = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
    return DataError(location, None, cause)


@contextmanager
def reporting_damage(location: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise
    except DAMAGE as error:
        raise as_data_error(error, location) from None


class BlockReader(io.RawIOBase):
    """Blocks as a file that can be read once. ``count`` is the bytes read so far."""

    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._blocks, self._rest, self.count = filter(None, blocks), memoryview(b""), 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        self.count += size
        return size


def peek(blocks: Iterable[bytes], size: int = 1) -> tuple[bytes, Iterator[bytes]]:
    """The first ``size`` bytes or more, if there are so many, and all the blocks again."""
    rest, first, held = iter(blocks), [], 0
    while held < size and (block := next(rest, b"")):
        first.append(block)
        held += len(block)
    start = b"".join(first)
    return start, chain([start] if start else [], rest)


def read_blocks(stream: IO[bytes], location: str) -> Iterator[bytes]:
    """The content of a stream, decompressed. The stream is closed afterwards."""
    with reporting_damage(location), stream:
        # Waiting on a pipe for a whole block would put off Ctrl-C.
        read = getattr(stream, "read1", stream.read)
        start, blocks = peek(iter(lambda: read(BLOCK), b""), 10)
        if not is_compressed(start):
            yield from blocks
            return
        if start[:1] == b"\x28":
            raise DataError(location, None, "it is compressed with Zstandard; use zstd -dc on it")
        packed, held, size = BlockReader(blocks), [], 0
        for block in _decompress(io.BufferedReader(packed), start[:1]):
            size += len(block)
            check_expansion(location, size, packed.count)
            held.append(block)
            # What may yet prove to be a bomb is held back, to spare the time of parsing it.
            if size <= MAX_EXPANSION * packed.count:
                yield from held
                held = []
        yield from held


def _decompress(packed: IO[bytes], magic: bytes) -> Iterator[bytes]:
    """Every stream. ``bz2.open`` and ``lzma.open`` would stop unseen at padding or damage."""
    if magic not in _DECOMPRESSORS:
        with gzip.open(packed) as content:
            yield from iter(lambda: content.read(BLOCK), b"")
        return
    rest = b""
    while rest := rest or packed.read(_PACKED_BLOCK):
        if rest := rest.lstrip(b"\0"):
            stream = _DECOMPRESSORS[magic]()
            while not stream.eof:
                if stream.needs_input and not (rest := rest or packed.read(_PACKED_BLOCK)):
                    raise EOFError("it ends inside a stream")
                if block := stream.decompress(rest, BLOCK):
                    yield block
                rest = b""
            rest = stream.unused_data
