"""Source code, as the syntax trees of tree-sitter."""

import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import Any

from pysom.common.errors import DataError
from pysom.common.extras import import_extra
from pysom.files import decoding
from pysom.files.contents import File
from pysom.files.options import LANGUAGES
from pysom.trees.forest.metadata import About
from pysom.trees.readers._builder import add_syntax
from pysom.trees.readers.items import Format, Items, outermost

MAX_SOURCE = 16 << 20
THREADED_SOURCE = 1 << 14  # tree-sitter keeps the GIL while it parses a shorter one
UNDECODED_TRIED = 1000  # bytes of a file, to see whether any lies outside a comment
_SUFFIXES = {
    "python": ".py .pyi .pyw",
    "c": ".c",
    "cpp": ".cc .cpp .cxx .c++ .h .hh .hpp .hxx",  # its grammar reads a C header too
    "csharp": ".cs",
    "java": ".java",
    "javascript": ".js .cjs .mjs .jsx",
    "typescript": ".ts .cts .mts",
    "tsx": ".tsx",
    "go": ".go",
    "rust": ".rs",
    "ruby": ".rb .rake",
    "php": ".php",
}
LANGUAGE_OF = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_PACKAGES = {"csharp": "c_sharp", "tsx": "typescript"}

# What the walk in _syntax.pxi does with a kind of node.
_SKIP, _TOKEN, _NAMED, _ATOM, _MACRO = range(5)
# A string's escapes are its only children, so the rest of it would be lost.
_ROLES = {
    "string_start": _SKIP,
    "string_end": _SKIP,
    "string_content": _ATOM,
    "preproc_arg": _MACRO,
}
# The shape of the tree says all that these do.
_PUNCTUATION = frozenset([*"(){}[],;\"'`\n\0", ""])


def read(file: File, items: Items) -> Iterator[None]:
    name, location, reading = file.entry.name, file.entry.location, items.reading
    language = reading.language or LANGUAGE_OF.get(file.suffix)
    if language is None:
        cause = f"its extension names no language; set language to one of {', '.join(LANGUAGES)}"
        raise DataError(location, None, cause)
    encoding, data = file.encoding(reading), file.content(MAX_SOURCE)
    if encoding is None and language == "python":
        with suppress(SyntaxError):
            encoding = tokenize.detect_encoding(iter(data.splitlines()[:2]).__next__)[0]
    source, fault = decoding.to_utf8(data, location, encoding)
    source = source.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    grammar, kinds = _grammar(language)
    root = _parse(source, grammar)
    # Old code has comments in old encodings, and comments are dropped.
    for lost in islice(re.finditer("\ufffd".encode(), source), UNDECODED_TRIED if fault else 0):
        if fault and "comment" not in root.descendant_for_byte_range(*lost.span()).type:
            line = source.count(b"\n", 0, lost.start()) + 1
            items.omissions.notes.append(f"{location}:{line}: {fault.cause}.")
            break
    nodes = [root]
    if record := reading.record:
        nodes = outermost(root, lambda node: node.type in record, lambda node: node.named_children)
    for node in nodes:
        add_syntax(items.builder, node, source, kinds, reading.text)
    names = [f"{name}:{node.start_point[0] + 1}" for node in nodes] if record else [name]
    originals = [source[slice(*node.byte_range)].decode(errors="replace") for node in nodes]
    items.name_built(file, names, {About.ORIGINAL: originals})
    yield


def _parse(source: bytes, grammar: Any) -> Any:
    """The root. A short source is padded, outside the range that is parsed, to let threads run."""
    library, end = import_extra("code", "tree_sitter"), len(source)
    last = source.count(b"\n"), end - source.rfind(b"\n") - 1
    parser = library.Parser(grammar, included_ranges=[library.Range((0, 0), last, 0, end)])
    return parser.parse(source.ljust(THREADED_SOURCE)).root_node


@cache
def _grammar(language: str) -> tuple[Any, tuple[tuple[bytes, int], ...]]:
    """The grammar, and a label and a role for each of its kinds of node."""
    package = import_extra("code", f"tree_sitter_{_PACKAGES.get(language, language)}")
    load = getattr(package, f"language_{language}", None) or package.language
    grammar = import_extra("code", "tree_sitter").Language(load())
    kinds = []
    for kind in range(grammar.node_kind_count):
        label = grammar.node_kind_for_id(kind) or ""
        if not grammar.node_kind_is_named(kind):
            role = _SKIP if label in _PUNCTUATION else _TOKEN
        else:
            role = _SKIP if label.endswith("comment") else _ROLES.get(label, _NAMED)
        kinds.append((label.encode(), role))
    return grammar, (*kinds, (b"ERROR", _NAMED))


FORMAT = Format(
    name="code",
    what="source files",
    suffixes=frozenset(LANGUAGE_OF),
    read=read,
    has_one_item_a_file=True,
)
