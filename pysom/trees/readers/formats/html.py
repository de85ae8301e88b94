"""HTML as a browser parses it, by Lexbor. See also cpp/trees/readers/html.hpp."""

import re
from collections.abc import Iterator
from typing import Any

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from pysom.common.errors import DataError
from pysom.files import decoding
from pysom.files.contents import File
from pysom.trees.readers._builder import add_page_parts, check_page
from pysom.trees.readers.items import Format, Items, outermost, record_names

MAX_PAGE = 128 << 20
_START = re.compile(
    r"(?:<!--(?>.*?-->)\s*+)*+<(?:!doctype\s++html|(?:html|head|body|div|form|meta|script)[\s>])",
    re.IGNORECASE | re.DOTALL,
)
_XML_DECLARATION = re.compile(rb"<\?xml\s[^>]*+")
_LABEL = re.compile(
    r"""(?:charset|encoding)\s*+=\s*+(?:["' ]|&quot;)*+([\w:.-]++)""", re.IGNORECASE
)


def read(file: File, items: Items) -> Iterator[None]:
    reading = items.reading
    if not file.start:
        items.omissions.notes.append(f"{file.entry.location}: it is empty.")
    page = _parse(file, items)
    elements: list[Any] = [page.root]
    names = [file.entry.name]
    if reading.record is not None:
        tags = {tag.lower() for tag in reading.record}
        elements = outermost(
            page.root, lambda each: (each.tag or "").lower() in tags, lambda each: [*each.iter()]
        )
        names = record_names(file, 0, len(elements))
    values = {name: [_take_out(each, name.lower()) for each in elements] for name in items.left_out}
    parts = [element.html.encode() for element in elements]
    add_page_parts(items.builder, parts, reading.text, reading.attributes)
    items.name_built(file, names, values)
    yield


def _parse(file: File, items: Items) -> LexborHTMLParser:
    """As in a browser, a page is parsed again if it turns out to declare another encoding."""
    location, given = file.entry.location, file.encoding(items.reading)
    data = file.content(MAX_PAGE)

    def parse(content: bytes) -> LexborHTMLParser:
        line, cause = check_page(content)
        if line:
            raise DataError(location, line, cause.decode())
        return LexborHTMLParser(content, options=LexborDocumentOptions.WO_EVENTS)

    content, fault = decoding.to_utf8(data, location, given)
    page = parse(content)
    encoding = given or _declared(page, data) or ("cp1252" if fault else "utf-8")
    if encoding != (given or "utf-8"):
        first, (content, fault) = content, decoding.to_utf8(data, location, encoding)
        page = page if content == first else parse(content)
    if fault:
        items.omissions.notes.append(f"{fault}. Such bytes were read as \ufffd.")
    return page


def _declared(page: LexborHTMLParser, data: bytes) -> str | None:
    """Python's name for the encoding. Lexbor's own decoding does not know the web's names."""
    meta = page.css_first('meta[charset], meta[http-equiv="content-type" i][content*="charset" i]')
    start = _XML_DECLARATION.match(data)
    for claim in (meta.html if meta else "", start[0].decode("latin-1") if start else ""):
        if (label := _LABEL.search(claim or "")) and (encoding := decoding.web_encoding(label[1])):
            # A declaration that could be read as ASCII is not in UTF-16.
            return "utf-8" if encoding.startswith("utf") else encoding
    return None


def _take_out(element: Any, attribute: str) -> str | None:
    value: str | None = element.attrs.get(attribute)
    if attribute in element.attrs:
        del element.attrs[attribute]
    return value


FORMAT = Format(
    name="html",
    what="HTML pages",
    suffixes=frozenset({".html", ".htm", ".shtml"}),
    read=read,
    looks_like=lambda start: bool(_START.match(start)),
    has_one_item_a_file=True,
)
