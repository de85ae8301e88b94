"""XML to elements with lxml, safely: no DTD or external entity is ever opened."""

import re
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from lxml import etree

from pysom.common.errors import DataError, warn_of_data
from pysom.files import streams
from pysom.files.xml_prolog import UTF16_STARTS, Prolog, read_prolog, utf16_to_utf8

MAX_DOCUMENT, MAX_PROLOG = 512 << 20, 16 << 20
TOO_LARGE = " for one tree; use record to stream its records"
Note = Callable[[str], None]

# `recover` lets the harmless errors pass; every other one that is logged is refused.
_OPTIONS = {
    "resolve_entities": "internal",
    "load_dtd": False,
    "no_network": True,
    "recover": True,
    "huge_tree": True,
    "collect_ids": False,
    "remove_comments": True,
    "remove_pis": True,
}
_UNDECLARED = " (declare it in the file; external entities are never opened)"
_REMEDIES = {
    "ERR_UNDECLARED_ENTITY": _UNDECLARED,
    "WAR_UNDECLARED_ENTITY": _UNDECLARED,
    "ERR_DOCUMENT_END": " (an XML file has one root element; set record to read several)",
    "ERR_INVALID_ENCODING": " (save it as UTF-8, or declare its encoding in the first line)",
}
_TRAILER = re.compile(rb"(?:\s++|<!--.*?-->|<\?(?!xml\s).*?\?>)*+", re.DOTALL)
_parsers = threading.local()


class _NoFiles(etree.Resolver):
    """Whatever libxml2 may still ask for, it is never given a file."""

    def resolve(self, url: str, public_id: str, context: Any) -> Any:
        return self.resolve_string(" ", context)


def _make_parser(kind: Any, **options: Any) -> Any:
    parser = kind(**_OPTIONS, **options)
    parser.resolvers.add(_NoFiles())
    return parser


def error_cause(error: Any) -> str:
    """libxml2's message, without its advice to programmers."""
    if error.type_name == "ERR_NO_MEMORY":
        raise MemoryError("There is not enough memory to parse the document.")
    cause = re.split(r",? (?:use|try|see) (?:XML_PARSE|xmlCtxt)", error.message.strip())[0]
    return cause + _REMEDIES.get(error.type_name, "")


def _refuse_errors(log: Any, location: str, prolog: Prolog, first_line: int = 1) -> None:
    for error in log.filter_from_errors():
        # A namespace such as "my format" is still a name, and a DTD may declare a prefix.
        is_harmless = error.type_name == "WAR_NS_URI" or (
            error.type_name == "NS_ERR_UNDEFINED_NAMESPACE" and prolog.has_unopened_dtd
        )
        if not is_harmless:
            raise DataError(location, first_line + max(error.line - 1, 0), error_cause(error))


def _note_entities(prolog: Prolog, location: str, note: Note) -> None:
    if prolog.left_out:
        names = ", ".join(f"&{name.decode(errors='replace')};" for name in sorted(prolog.left_out))
        note(f"{location}: external entities are never opened, so it was read without {names}")


def parse_document(
    data: bytes, location: str, keeps_text: bool, note: Note, encoding: str | None = None
) -> Any:
    """The root element. ``encoding`` overrides the one that the document declares."""
    prolog = Prolog()
    if data[:2] in UTF16_STARTS:
        data, encoding = b"".join(as_utf8([data], data, location)), "utf-8"
    if b"<!DOCTYPE" in data and (found := read_prolog(data)):
        prolog = found
        data = prolog.text + prolog.rewrite(data[prolog.end :])
    key = f"{keeps_text}_{encoding}"
    if (parser := getattr(_parsers, key, None)) is None:
        parser = _make_parser(etree.XMLParser, encoding=encoding, remove_blank_text=not keeps_text)
        setattr(_parsers, key, parser)
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError:
        root = None
    if log := parser.error_log:
        _refuse_errors(log, location, prolog)
    if root is None:
        raise DataError(location, 1, "Document is empty")
    _note_entities(prolog, location, note)
    return root


def as_utf8(blocks: Iterable[bytes], start: bytes, location: str) -> Iterator[bytes]:
    try:
        yield from utf16_to_utf8(blocks, start)
    except UnicodeDecodeError:
        raise DataError(location, None, "its UTF-16 text is cut short") from None


class RecordTags:
    """``name`` is in any namespace, ``prefix:name`` and ``{uri}name`` in one."""

    def __init__(self, tags: Sequence[str]) -> None:
        self.tags = tags
        self.patterns = [
            tag if tag.startswith("{") else "{*}" + tag.rpartition(":")[2] for tag in tags
        ]

    def match(self, element: Any) -> bool:
        tag = element.tag
        return (
            tag in self.tags
            or tag.rpartition("}")[2] in self.tags
            or any(expand_name(name, element) == tag for name in self.tags)
        )

    def outermost(self, root: Any) -> list[Any]:
        """Those in a whole document."""
        found = dict.fromkeys(filter(self.match, root.iter(*self.patterns)))
        return [each for each in found if not any(map(found.__contains__, each.iterancestors()))]


def expand_name(name: str, element: Any) -> str:
    """``prefix:name`` as ``{uri}name``, by what the prefix means at this element."""
    prefix, colon, local = name.partition(":")
    if not colon or name.startswith("{"):
        return name
    uri = "http://www.w3.org/XML/1998/namespace" if prefix == "xml" else element.nsmap.get(prefix)
    return f"{{{uri}}}{local}" if uri else name


class _Input:
    """The bytes of one or more documents. Those from ``at`` on have not been parsed."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self.blocks, self.data, self.at, self.line = blocks, b"", 0, 1

    def read_more(self) -> bool:
        block = next(self.blocks, b"")
        self.data, self.at = self.data[self.at :] + block, 0
        return bool(block)

    def take(self, end: int) -> bytes:
        piece, self.at = self.data[self.at : end], end
        self.line += piece.count(b"\n")
        return piece

    def prolog(self) -> Prolog:
        """If it is malformed, an empty one; libxml2 will then say why."""
        while (prolog := read_prolog(self.data, self.at)) is None:
            if len(self.data) - self.at > MAX_PROLOG or not self.read_more():
                return Prolog()
        self.take(prolog.end)
        return prolog

    def pieces(self, prolog: Prolog) -> Iterator[bytes]:
        """Cut after each tag that might close the root, and never within a tag or a reference."""
        closing = re.compile(rb"</%b\s*>" % re.escape(prolog.root))
        while True:
            if match := closing.search(self.data, self.at):
                yield self.take(match.end())
                continue
            end = self.data.rfind(b">", self.at) + 1
            section = self.data.rfind(b"<![CDATA[", self.at, end) if prolog.rewrites else -1
            if section >= 0 and self.data.find(b"]]>", section) < 0:
                end = section
            is_past_limit = len(self.data) - self.at > MAX_PROLOG
            yield self.take(len(self.data) if is_past_limit else max(end, self.at))
            if not self.read_more():
                yield self.take(len(self.data))
                return

    def has_another_document(self) -> bool:
        while True:
            match = _TRAILER.match(self.data, self.at)
            assert match is not None
            self.take(match.end())
            rest = self.data[self.at : self.at + 6]
            may_be_trailer = len(rest) < 6 or re.match(rb"<!--|<\?(?!xml\s)", rest)
            if not may_be_trailer or len(self.data) > MAX_PROLOG or not self.read_more():
                return bool(rest)


def stream_records(
    blocks: Iterable[bytes] | Callable[[], Iterator[bytes]],
    location: str,
    tags: Sequence[str],
    keeps_text: bool,
    note: Note = warn_of_data,
) -> Iterator[list[Any]]:
    """The outermost elements with these tags, some at a time; each list is freed after use.

    The blocks may hold several documents, one after another.
    """
    start, blocks = streams.peek(blocks() if callable(blocks) else blocks, 2)
    is_utf16 = start[:2] in UTF16_STARTS
    source = _Input(as_utf8(blocks, start, location) if is_utf16 else blocks)
    options = {"encoding": "utf-8" if is_utf16 else None, "remove_blank_text": not keeps_text}
    wanted = RecordTags(tags)
    while True:
        first_line, prolog = source.line, source.prolog()
        yield from _records_of_document(source, prolog, wanted, options, location, first_line)
        _note_entities(prolog, location, note)
        if not source.has_another_document():
            return


def _records_of_document(
    source: _Input,
    prolog: Prolog,
    wanted: RecordTags,
    options: dict[str, Any],
    location: str,
    first_line: int,
) -> Iterator[list[Any]]:
    root_name = prolog.root.rpartition(b":")[2]
    root_pattern = "{*}" + root_name.decode() if root_name and root_name.isascii() else "*"
    patterns = [root_pattern, *wanted.patterns]
    parser = _make_parser(etree.XMLPullParser, events=("start", "end"), tag=patterns, **options)

    def parse(piece: bytes | None) -> None:
        try:
            parser.close() if piece is None else parser.feed(piece)
        except etree.XMLSyntaxError as error:
            _refuse_errors(parser.feed_error_log, location, prolog, first_line)
            raise DataError(location, first_line, str(error.msg)) from None
        _refuse_errors(parser.feed_error_log, location, prolog, first_line)

    # libxml2 reports no event for an entity's second copy, so such a document is parsed whole.
    is_streamed = not prolog.has_markup_entities
    body = [] if prolog.is_root_empty else map(prolog.rewrite, source.pieces(prolog))
    root = record = None
    for piece in chain([prolog.text], body, [None]):
        parse(piece)
        records, is_finished = [], False
        for event, element in parser.read_events():
            if event == "start":
                root = element if root is None else root
                if record is None and wanted.match(element):
                    record = element
            elif element is record:
                records.append(record)
                record = None
            is_finished = event == "end" and element is root
        if records and is_streamed:
            yield records
            _free_before(records)
        if is_finished:
            break
    if root is None:
        raise DataError(location, first_line, "Document is empty")
    if not is_streamed:
        yield wanted.outermost(root)


def _free_before(records: list[Any]) -> None:
    node = records[-1]
    records.clear()
    while (parent := node.getparent()) is not None:
        del parent[: parent.index(node)]
        node = parent
