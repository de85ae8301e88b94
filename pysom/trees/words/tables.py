"""Word vectors that are looked up: mappings, and the files of word2vec, fastText and GloVe."""

import codecs
import hashlib
import io
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, takewhile
from pathlib import Path
from typing import IO, Any

import numpy as np

from pysom.common.errors import DataError, plural
from pysom.common.types import Array
from pysom.files.contents import file_blocks
from pysom.files.streams import BlockReader

_LONGEST_LINE = 1 << 20  # holds 50,000 numbers; a longer first line is some other kind of file
_BLOCK = 1 << 20
_WORD = re.compile(r"[^\W\d_]+")
_EXPECTED = "a word2vec or GloVe file has a word and its numbers on each line"


@dataclass(frozen=True)
class Table:
    rows: Mapping[str, int]
    vector: Callable[[int], Array]
    size: int
    checksum: str

    def embed(self, words: Sequence[str], *_: int) -> Array:
        """A word is tried as typed, in lower case, and with a capital. If all fail it is zero."""
        vectors = np.zeros((len(words), self.size), np.float32)
        for at, word in enumerate(words):
            for spelling in (word, word.lower(), word.capitalize()):
                if spelling in self.rows:
                    vectors[at] = self.vector(self.rows[spelling])
                    break
        return vectors

    def embed_texts(self, texts: Sequence[str], *_: int) -> Array:
        """The sum of the unit vectors of each text's distinct words."""
        known: dict[str, Array] = {}
        sums = np.zeros((len(texts), self.size))
        for total, text in zip(sums, texts, strict=True):
            for word in dict.fromkeys(_WORD.findall(text)):
                if word not in known:
                    vector = self.embed([word])[0].astype(np.float64)
                    known[word] = vector / (np.linalg.norm(vector) or 1)
                total += known[word]
        return sums


def arrays_of_mapping(mapping: Any) -> tuple[list[str], Array]:
    """The words and float32 rows of a mapping, or of gensim's KeyedVectors."""
    if isinstance(mapping, Mapping):
        words, rows = list(mapping), list(mapping.values())
    else:
        words, rows = list(mapping.index_to_key), mapping.vectors
    if not words or not all(isinstance(word, str) for word in words):
        raise ValueError("vectors must map at least one word to a vector, and words are strings.")
    shape = np.shape(rows[0])
    for word, row in zip(words, rows, strict=True):
        if np.shape(row) != shape or len(shape) != 1 or not shape[0]:
            raise ValueError(
                f"vectors must hold lists of numbers of one length, but {words[0]!r} has shape "
                f"{shape} and {word!r} has {np.shape(row)}."
            )
    with np.errstate(over="ignore"):
        values = np.array(rows, np.float32)
    if (bad := np.flatnonzero(~np.isfinite(values).all(axis=1))).size:
        raise ValueError(f"vectors[{words[bad[0]]!r}] has a value that is not a finite float32.")
    return words, values


def table_of_arrays(words: list[str], values: Array) -> Table:
    digest = hashlib.sha256("\n".join(words).encode(errors="surrogatepass"))
    digest.update(np.ascontiguousarray(values, "<f4").data)
    rows = {word: row for row, word in enumerate(words)}
    return Table(rows, values.__getitem__, values.shape[1], digest.hexdigest())


def read_table(path: Path) -> Table:
    """Only the words are decoded now: a corpus uses few of a file's vectors."""
    return _read(io.BufferedReader(BlockReader(file_blocks(path)), _BLOCK), path)


def _read(stream: IO[bytes], path: Path) -> Table:
    first = stream.readline(_LONGEST_LINE).removeprefix(codecs.BOM_UTF8)
    fields = first.split()
    if len(fields) == 2 and all(field.isdigit() for field in fields):
        count, size = map(int, fields)
        second = stream.readline(_LONGEST_LINE)
        if _n_last_numbers(second) >= size > 0 or _are_numbers(second.split()[1:]):
            table, found = _read_text(chain([b"", second], stream), size, path)
        else:
            table, found = _read_binary(second, stream, size, path)
        if found != count or not found:
            cause = f"it announces {plural(count, 'vector')}, but holds {found:,}"
            raise DataError(path, 1, cause)
        return table
    if not (size := _n_last_numbers(first)):
        raise DataError(path, 1, f"this is not a vector; {_EXPECTED}, in UTF-8")
    return _read_text(chain([first], stream), size, path)[0]


def _n_last_numbers(line: bytes) -> int:
    """How many numbers follow the word, which may have spaces in it."""
    fields = reversed(line.split()[1:])
    return sum(1 for _ in takewhile(lambda field: _are_numbers([field]), fields))


def _are_numbers(fields: list[bytes]) -> bool:
    try:
        return bool([float(field) for field in fields])
    except ValueError:
        return False


def _read_text(lines: Iterable[bytes], size: int, path: Path) -> tuple[Table, int]:
    digest = hashlib.sha256()
    rows: dict[str, int] = {}
    numbers: dict[int, bytes] = {}
    for number, raw in enumerate(lines, 1):
        line = raw.strip()
        if not line:
            continue
        digest.update(line + b"\n")
        word, _, rest = line.partition(b" ")
        if rest.count(b" ") != size - 1:
            # Some of GloVe's words have spaces in them, as ". . ." has.
            fields = line.split()
            if len(fields) <= size or _are_numbers(fields[1:-size]):
                cause = (
                    f"it has {plural(len(fields) - 1, 'number')}, but the file has {size} a word"
                )
                raise DataError(path, number, cause)
            word, rest = b" ".join(fields[:-size]), b" ".join(fields[-size:])
        rows.setdefault(word.decode(errors="replace"), number)
        numbers[number] = rest

    @cache
    def vector(number: int) -> Array:
        try:
            values = np.array(numbers[number].split(), float).reshape(size)
        except ValueError:
            raise DataError(path, number, f"this is not a vector; {_EXPECTED}") from None
        return _finite(values, path, number).astype(np.float32)

    return Table(rows, vector, size, digest.hexdigest()), len(numbers)


def _read_binary(start: bytes, stream: IO[bytes], size: int, path: Path) -> tuple[Table, int]:
    """Each entry is a word, a space, little-endian floats, and perhaps a line break."""
    data = bytearray(start)
    while block := stream.read(_BLOCK):
        data += block
    rows: dict[str, int] = {}
    at = found = 0
    while size and (space := data.find(b" ", at)) >= 0 and space + 4 * size < len(data):
        rows.setdefault(data[at:space].lstrip(b"\n").decode(errors="replace"), space + 1)
        at = space + 1 + 4 * size
        found += 1

    def vector(offset: int) -> Array:
        return _finite(np.frombuffer(data, "<f4", size, offset), path, None)

    return Table(rows, vector, size, hashlib.sha256(data).hexdigest()), found


def _finite(vector: Array, path: Path, line: int | None) -> Array:
    if not (np.abs(vector) <= np.finfo(np.float32).max).all():
        raise DataError(path, line, "a vector has a value that is not a finite float32")
    return vector
