"""HTML as it is found on the web."""

import codecs
import re
from collections.abc import Iterator
from typing import Any

import webencodings
from lxml import etree

from pysom.common.errors import DataError
from pysom.files import xml_parsing
from pysom.files.contents import File
from pysom.files.decoding import codec_named
from pysom.files.xml_records import RecordTags
from pysom.trees.readers.formats.xml import add_elements, record_names
from pysom.trees.readers.items import Format, Items
from pysom.trees.readers.options import Options

MAX_PAGE = 128 << 20
_DECLARED = re.compile(
    rb"""<!--.*?-->|<(?:meta\s[^>]*?charset|\?xml\s[^>]*?encoding)\s*=\s*["']?([\w:.-]+)""",
    re.IGNORECASE | re.DOTALL,
)
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
DECLARED_WITHIN = 8192  # bytes; the standard's 1,024 is too few for real pages
_START = re.compile(
    r"(?:<!--.*?-->\s*)*+<(?:!doctype\s+html|(?:html|head|body|div|form|meta|script)[\s>])",
    re.IGNORECASE | re.DOTALL,
)


def read(file: File, options: Options, items: Items) -> Iterator[None]:
    if not file.start:
        items.omissions.notes.append(f"{file.entry.location}: it is empty.")
    data = file.content(MAX_PAGE)
    root = _parse(data, file.entry.location, options)
    elements, names = [root], [file.entry.name]
    if options.records is not None:
        elements = RecordTags([tag.lower() for tag in options.records]).outermost(root)
        names = record_names(file, 0, len(elements))
    classes = add_elements(elements, len(data), items.builder, options, is_html=True)
    items.name_built(file, names, classes)
    yield


def _parse(data: bytes, location: str, options: Options) -> Any:
    encoding = _encoding(data, options)
    if data.startswith(_MARKS) or encoding.name != "utf-8" or not _is_utf8(data):
        data = webencodings.decode(data, encoding)[0].encode()
    parser = etree.HTMLParser(encoding="utf-8", **xml_parsing.LEAN_TREE)
    root = etree.fromstring(data, parser)
    for error in parser.error_log.filter_from_fatals():
        raise DataError(location, error.line, xml_parsing.error_cause(error))
    if root is None:
        return etree.Element("html")
    # libxml2 gives what follows </html> a root of its own. A browser shows it with the rest.
    for later in list(root.itersiblings()):
        root.append(later)
    return root


def _encoding(data: bytes, options: Options) -> Any:
    """As a browser chooses for a saved page. A byte-order mark overrides it."""
    for match in _DECLARED.finditer(data, 0, DECLARED_WITHIN):
        declared = match[1] and webencodings.lookup(match[1].decode())
        # A declaration that could be read as ASCII is not in UTF-16.
        if declared and declared.name not in ("utf-16le", "utf-16be", "replacement"):
            return declared
    if options.encoding:
        return codec_named(options.encoding)
    return webencodings.lookup("utf-8" if _is_utf8(data) else "windows-1252")


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


FORMAT = Format(
    name="html",
    what="HTML pages",
    suffixes=frozenset({".html", ".htm", ".shtml"}),
    options=frozenset({"text", "attributes", "record", "class_attribute"}),
    looks_like=lambda start: bool(_START.match(start)),
    read=read,
    has_one_item_a_file=True,
)
