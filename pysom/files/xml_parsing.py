"""XML to elements with lxml, safely: no DTD or external entity is ever opened."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from html.entities import html5
from typing import Any

from lxml import etree

from pysom.common.errors import DataError

MAX_DOCUMENT = 512 << 20
# `recover` lets an entity from an unopened DTD pass; every other logged error is refused.
_OPTIONS = {
    "resolve_entities": "internal",
    "no_network": True,
    "recover": True,
    "huge_tree": True,
    "collect_ids": False,
    "remove_comments": True,
    "remove_pis": True,
}
_UNDECLARED = "WAR_UNDECLARED_ENTITY"
_HARMLESS = {"WAR_NS_URI"}  # a namespace such as "my format" is still a name
_PREDEFINED = {"amp", "lt", "gt", "apos", "quot"}
_REMEDIES = {
    "ERR_UNDECLARED_ENTITY": " (declare it in the file; external entities are never opened)",
    _UNDECLARED: " (declare it in the file; external entities are never opened)",
    "ERR_DOCUMENT_END": " (an XML file has one root element)",
    "ERR_INVALID_ENCODING": " (save it as UTF-8, or declare its encoding in the first line)",
}


class _StandInDTD(etree.Resolver):
    """Answers for any external DTD, so that text keeps its entities.

    HTML's names get their characters, and any other stays as typed.
    """

    def __init__(self, blocks: Iterable[bytes]) -> None:
        names: set[bytes] = set()
        tail = b""
        for block in blocks:
            text = tail + block.replace(b"\0", b"")  # UTF-16 then reads as ASCII
            names.update(re.findall(rb"&([A-Za-z_][\w.-]{0,99});", text))
            tail = text[-102:]
        self.declarations = "".join(map(self._declare, set(map(bytes.decode, names)) - _PREDEFINED))

    @staticmethod
    def _declare(name: str) -> str:
        value = "".join(f"&#38;#{ord(c)};" for c in html5.get(f"{name};", f"&{name};"))
        return f'<!ENTITY {name} "{value}">'

    def resolve(self, url: str, public_id: str, context: Any) -> Any:
        return self.resolve_string(self.declarations + " ", context)


def _make_parser(kind: Any, entities_of: Iterable[bytes] | None = None, **extra: Any) -> Any:
    parser = kind(**_OPTIONS, **extra, load_dtd=entities_of is not None)
    # Also without load_dtd, so that whatever libxml2 asks for, it is never given a file.
    parser.resolvers.add(_StandInDTD(entities_of or ()))
    return parser


def _refuse_errors(log: Any, location: str, allows_undeclared: bool) -> bool:
    """Raise the first real error; return whether an undeclared entity was dropped."""
    dropped = False
    for error in log.filter_from_errors():
        if error.type_name == _UNDECLARED and allows_undeclared:
            dropped = True
        elif error.type_name not in _HARMLESS:
            cause = re.split(r",? (?:use|try|see) (?:XML_PARSE|xmlCtxt)", error.message.strip())[0]
            raise DataError(location, error.line, cause + _REMEDIES.get(error.type_name, ""))
    return dropped


class DocumentParser:
    """Parses whole documents. One thread uses it."""

    def __init__(self, reads_content: bool) -> None:
        self.reads_content = reads_content
        self.parser = _make_parser(etree.XMLParser, remove_blank_text=not reads_content)

    def parse(self, data: bytes, location: str) -> Any:
        root, dropped = self._parse(self.parser, data, location, allows_undeclared=True)
        if dropped and self.reads_content:
            parser = _make_parser(etree.XMLParser, [data])
            root, _ = self._parse(parser, data, location, allows_undeclared=False)
        return root

    @staticmethod
    def _parse(
        parser: Any, data: bytes, location: str, allows_undeclared: bool
    ) -> tuple[Any, bool]:
        try:
            root = etree.fromstring(data, parser)
        except etree.XMLSyntaxError:
            root = None
        log = parser.error_log
        dropped = bool(log) and _refuse_errors(log, location, allows_undeclared)
        if root is None:
            raise DataError(location, 1, "Document is empty")
        return root, dropped


def read_document(content: Iterable[bytes], location: str) -> bytes:
    blocks, size = [], 0
    for block in content:
        blocks.append(block)
        if (size := size + len(block)) > MAX_DOCUMENT:
            raise DataError(
                location,
                None,
                "it is past the limit of 512 MiB for one tree; use record to stream its records",
            )
    return b"".join(blocks)


def stream_records(
    open_blocks: Callable[[], Iterator[bytes]],
    location: str,
    tags: Sequence[str],
    reads_content: bool,
) -> Iterator[list[Any]]:
    """The outermost elements with these tags, some at a time; each list is freed after use."""
    patterns = [tag if tag.startswith("{") else "{*}" + tag.rpartition(":")[2] for tag in tags]
    entities_of = open_blocks() if reads_content else None
    parser = _make_parser(
        etree.XMLPullParser,
        entities_of,
        events=("start", "end"),
        tag=patterns,
        remove_blank_text=not reads_content,
    )
    blocks, depth, is_open = open_blocks(), 0, True
    while is_open:
        failure = None
        try:
            if block := next(blocks, b""):
                parser.feed(block)
            else:
                is_open = False
                parser.close()
        except etree.XMLSyntaxError as error:
            failure = DataError(location, error.lineno or 1, str(error.msg))
        _refuse_errors(parser.feed_error_log, location, allows_undeclared=not reads_content)
        if failure:
            raise failure
        records = []
        for event, element in parser.read_events():
            depth += 1 if event == "start" else -1
            if depth == 0:
                records.append(element)
        if records:
            yield records
            node = records[-1]
            records.clear()
            while (parent := node.getparent()) is not None:
                del parent[: parent.index(node)]
                node = parent
