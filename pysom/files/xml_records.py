"""The records of XML files of any size, parsed a piece at a time."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from pysom import _core
from pysom.common.errors import DataError
from pysom.files import decoding, streams
from pysom.files.xml_parsing import MAX_DOCUMENT, UTF16_STARTS, Note, parse_document

# The elements of a piece of this size still fit the processor's cache.
PIECE_BYTES = 1 << 17


class Piece(NamedTuple):
    """A document of whole records, inside copies of the elements that hold them."""

    data: bytes
    repeated_lines: int
    first_line: int
    encoding: str | None

    def line(self, line_in_piece: int) -> int:
        """In the file."""
        return self.first_line + max(0, line_in_piece - self.repeated_lines - 1)

    def parse(self, location: str, note: Note) -> Any:
        def moved(match: re.Match[str]) -> str:
            line = int(match[1])
            is_own = line > self.repeated_lines + 1 or self.first_line == 1
            return f" line {self.line(line)}" if is_own else ""

        try:
            return parse_document(self.data, location, note, self.encoding)
        except DataError as error:
            cause = re.sub(r" line (\d+)", moved, error.cause)
            raise DataError(location, self.line(error.line or 1), cause) from None


class RecordTags:
    """``name`` is in any namespace, ``prefix:name`` and ``{uri}name`` in one."""

    def __init__(self, tags: Sequence[str]) -> None:
        self.tags = tags
        self.local_names = [tag.rpartition("}")[2].rpartition(":")[2] for tag in tags]

    def _match(self, element: Any) -> bool:
        tag = element.tag
        return (
            tag in self.tags
            or tag.rpartition("}")[2] in self.tags
            or any(expand_name(name, element) == tag for name in self.tags)
        )

    def outermost(self, root: Any) -> list[Any]:
        candidates = root.iter(*("{*}" + name for name in self.local_names))
        if self.local_names != list(self.tags):
            candidates = filter(self._match, candidates)
        found: dict[Any, None] = {}
        free_parent = None  # the last one that is known to lie in no record
        for element in candidates:
            parent = element.getparent()
            if parent is free_parent or found.keys().isdisjoint(element.iterancestors()):
                found[element], free_parent = None, parent
        return list(found)


def expand_name(name: str, element: Any) -> str:
    """``prefix:name`` as ``{uri}name``, by what the prefix means at this element."""
    prefix, colon, local = name.partition(":")
    if not colon or name.startswith("{"):
        return name
    uri = "http://www.w3.org/XML/1998/namespace" if prefix == "xml" else element.nsmap.get(prefix)
    return f"{{{uri}}}{local}" if uri else name


def cut_into_pieces(
    blocks: Iterable[bytes], location: str, tags: RecordTags, encoding: str | None
) -> Iterator[list[Piece]]:
    """Pieces that weigh about PIECE_BYTES together. The blocks may hold several documents."""
    start, blocks = streams.peek(blocks, 2)
    if encoding := UTF16_STARTS.get(start[:2], encoding):
        blocks, encoding = decoding.as_utf8(blocks, location, encoding), "utf-8"
    cutter = _core.XmlCutter(tags.local_names, PIECE_BYTES)
    pieces, size = [], 0
    for block in chain(filter(None, blocks), [b""]):
        for data, repeated_lines, first_line in cutter.feed(block):
            pieces.append(Piece(data, repeated_lines, first_line, encoding))
            size += len(data)
            if size >= PIECE_BYTES:
                yield pieces
                pieces, size = [], 0
        if cutter.held_bytes() > MAX_DOCUMENT:
            raise DataError(location, cutter.line(), "a record is past the limit of 512 MiB")
    if pieces:
        yield pieces
