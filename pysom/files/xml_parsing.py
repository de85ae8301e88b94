"""XML to elements with lxml, safely: no DTD or external entity is ever opened."""

import re
import threading
from collections.abc import Callable
from typing import Any

from lxml import etree

from pysom.common.errors import DataError
from pysom.files import decoding
from pysom.files.xml_prolog import Prolog, read_prolog

MAX_DOCUMENT = 512 << 20
TOO_LARGE = " for one tree; use record to stream its records"
UTF16_STARTS = {
    b"\xff\xfe": "utf-16-le",
    b"\xfe\xff": "utf-16-be",
    b"<\0": "utf-16-le",
    b"\0<": "utf-16-be",
}
Note = Callable[[str], None]

# Space between elements parts no words that the elements do not part already.
_LEAN_TREE = {
    "huge_tree": True,
    "collect_ids": False,
    "remove_blank_text": True,
    "remove_comments": True,
    "remove_pis": True,
}
# `recover` lets the harmless errors pass; every other one that is logged is refused.
_SAFE = {"resolve_entities": "internal", "load_dtd": False, "no_network": True, "recover": True}
_UNDECLARED = " (declare it in the file; external entities are never opened)"
_REMEDIES = {
    "ERR_UNDECLARED_ENTITY": _UNDECLARED,
    "WAR_UNDECLARED_ENTITY": _UNDECLARED,
    "ERR_DOCUMENT_END": " (an XML file has one root element; set record to read several)",
    "ERR_INVALID_ENCODING": " (save it as UTF-8, declare its encoding, or set encoding)",
}
_parsers = threading.local()


class _NoFiles(etree.Resolver):
    """Whatever libxml2 may still ask for, it is never given a file."""

    def resolve(self, url: str, public_id: str, context: Any) -> Any:
        return self.resolve_string(" ", context)


def _error_cause(error: Any) -> str:
    """libxml2's message, without its advice to programmers."""
    if error.type_name == "ERR_NO_MEMORY":
        raise MemoryError("There is not enough memory to parse the document.")
    cause = re.split(r",? (?:use|try|see) (?:XML_PARSE|xmlCtxt)", error.message.strip())[0]
    return cause + _REMEDIES.get(error.type_name, "")


def _refuse_errors(log: Any, location: str, prolog: Prolog) -> None:
    for error in log.filter_from_errors():
        # A namespace such as "my format" is still a name, and a DTD may declare a prefix.
        is_harmless = error.type_name == "WAR_NS_URI" or (
            error.type_name == "NS_ERR_UNDEFINED_NAMESPACE" and prolog.has_unopened_dtd
        )
        if not is_harmless:
            raise DataError(location, error.line, _error_cause(error))


def _parser(encoding: str | None) -> Any:
    """Each thread keeps its own, since making one costs as much as a small document."""
    parsers, key = vars(_parsers), encoding or "declared"
    if key not in parsers:
        parsers[key] = etree.XMLParser(**_SAFE, **_LEAN_TREE, encoding=encoding)
        parsers[key].resolvers.add(_NoFiles())
    return parsers[key]


def parse_document(data: bytes, location: str, note: Note, encoding: str | None = None) -> Any:
    """The root element. ``encoding`` overrides the one that the document declares."""
    prolog = Prolog()
    encoding = UTF16_STARTS.get(data[:2], encoding)
    if encoding not in (None, "utf-8"):
        data, encoding = b"".join(decoding.as_utf8([data], location, encoding)), "utf-8"
    if b"<!DOCTYPE" in data and (found := read_prolog(data)):
        prolog = found
        data = prolog.text + prolog.rewrite(data[prolog.end :])
    parser = _parser(encoding)
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError:
        root = None
    if log := parser.error_log:
        _refuse_errors(log, location, prolog)
    if root is None:
        raise DataError(location, 1, "Document is empty")
    if prolog.left_out:
        names = ", ".join(f"&{name.decode(errors='replace')};" for name in sorted(prolog.left_out))
        note(f"{location}: external entities are never opened, so it was read without {names}")
    return root
