"""HTML as it is found on the web."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from lxml import etree
from w3lib.encoding import html_to_unicode

from pysom.common.errors import DataError
from pysom.files import xml_parsing
from pysom.files.contents import File
from pysom.trees.readers.formats.xml import add_elements, record_names
from pysom.trees.readers.items import Format, Items
from pysom.trees.readers.options import Options

MAX_PAGE = 128 << 20
_START = re.compile(
    r"(?:<!--.*?-->\s*)*+<(?:!doctype\s+html|(?:html|head|body|div|form|meta|script)[\s>])",
    re.IGNORECASE | re.DOTALL,
)


def read(file: File, options: Options, items: Items) -> Iterator[None]:
    root = _parse(file.content(MAX_PAGE), file.entry.location, options)
    if options.class_attribute:
        options = replace(options, class_attribute=options.class_attribute.lower())
    if options.records is None:
        add_elements([root], [file.entry.name], file, options, items)
    else:
        records = xml_parsing.RecordTags([tag.lower() for tag in options.records]).outermost(root)
        add_elements(records, record_names(file, 0, len(records)), file, options, items)
    yield


def _parse(data: bytes, location: str, options: Options) -> Any:
    text = html_to_unicode(None, data, auto_detect_fun=lambda _: _undeclared(data, options))[1]
    parser = etree.HTMLParser(
        encoding="utf-8", huge_tree=True, collect_ids=False, remove_comments=True, remove_pis=True
    )
    root = etree.fromstring(text.encode(), parser)
    for error in parser.error_log.filter_from_fatals():
        raise DataError(location, error.line, xml_parsing.error_cause(error))
    if root is None:
        return etree.Element("html")
    # libxml2 gives what follows </html> a root of its own. A browser shows it with the rest.
    for later in list(root.itersiblings()):
        root.append(later)
    return root


def _undeclared(data: bytes, options: Options) -> str:
    """The encoding of a page that declares none, chosen as a browser does for a saved page."""
    if options.encoding:
        return options.encoding
    try:
        data.decode()
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8"


FORMAT = Format(
    name="html",
    what="HTML pages",
    suffixes=frozenset({".html", ".htm", ".shtml"}),
    options=frozenset({"text", "attributes", "record", "class_attribute"}),
    looks_like=lambda start: bool(_START.match(start)),
    read=read,
)
