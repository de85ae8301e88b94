"""Source code, as the syntax trees of tree-sitter."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any

import webencodings

from pysom.common.errors import DataError
from pysom.common.extras import import_extra
from pysom.files.contents import File
from pysom.files.decoding import codec_named
from pysom.trees.readers._builder import add_syntax
from pysom.trees.readers.items import Format, Items
from pysom.trees.readers.options import LANGUAGES, Options

MAX_SOURCE = 16 << 20
UNDECODED_TRIED = 1000  # bytes of a file, to see whether any lies outside a comment
_SUFFIXES = {
    "python": ".py .pyi .pyw",
    "c": ".c",
    "cpp": ".cc .cpp .cxx .c++ .h .hh .hpp .hxx",  # its grammar reads a C header too
    "java": ".java",
    "javascript": ".js .cjs .mjs .jsx",
    "go": ".go",
    "rust": ".rs",
}
LANGUAGE_OF = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}

# What the walk in _syntax.pxi does with a kind of node.
_SKIP, _TOKEN, _NAMED, _ATOM = range(4)
# The shape of the tree says all that these do.
_PUNCTUATION = frozenset([*"(){}[],;\"'`\n\0", ""])


def read(file: File, options: Options, items: Items) -> Iterator[None]:
    name, location = file.entry.name, file.entry.location
    language = options.language or LANGUAGE_OF.get(file.suffix)
    if language is None:
        cause = f"its extension names no language; set language to one of {', '.join(LANGUAGES)}"
        raise DataError(location, None, cause)
    # Old code has comments in old encodings, and comments are dropped.
    codec = codec_named(options.text_encoding)
    text = webencodings.decode(file.content(MAX_SOURCE), codec, errors="replace")[0]
    source = text.replace("\r\n", "\n").replace("\r", "\n").encode()
    grammar, kinds = _grammar(language)
    root = import_extra("code", "tree_sitter").Parser(grammar).parse(source).root_node
    for lost in islice(re.finditer("\ufffd".encode(), source), UNDECODED_TRIED):
        if "comment" not in root.descendant_for_byte_range(*lost.span()).type:
            line = source.count(b"\n", 0, lost.start()) + 1
            cause = f"some of its text is not {options.text_encoding}; set encoding to read that"
            items.omissions.notes.append(f"{location}:{line}: {cause}.")
            break
    nodes = [root] if options.records is None else _outermost(root, options.records)
    for node in nodes:
        add_syntax(items.builder, node, source, kinds, options.text)
    names = [f"{name}:{node.start_point[0] + 1}" for node in nodes] if options.records else [name]
    items.name_built(file, names, [None] * len(nodes))
    yield


def _outermost(root: Any, wanted: Sequence[str]) -> list[Any]:
    found, pending = [], [root]
    while pending:
        node = pending.pop()
        if node.type in wanted:
            found.append(node)
        else:
            pending += reversed(node.named_children)
    return found


@cache
def _grammar(language: str) -> tuple[Any, list[tuple[bytes, int]]]:
    """The grammar, and a label and a role for each of its kinds of node."""
    tree_sitter = import_extra("code", "tree_sitter")
    grammar = tree_sitter.Language(import_extra("code", f"tree_sitter_{language}").language())
    kinds = []
    for kind in range(grammar.node_kind_count):
        label = grammar.node_kind_for_id(kind) or ""
        if not grammar.node_kind_is_named(kind):
            role = _SKIP if label in _PUNCTUATION else _TOKEN
        elif label.endswith("comment") or label in ("string_start", "string_end"):
            role = _SKIP
        else:
            # A string's escapes are its only children, so the rest of it would be lost.
            role = _ATOM if label == "string_content" else _NAMED
        kinds.append((label.encode(), role))
    return grammar, [*kinds, (b"ERROR", _NAMED)]


FORMAT = Format(
    name="code",
    what="source files",
    suffixes=frozenset(LANGUAGE_OF),
    options=frozenset({"text", "record", "language"}),
    looks_like=lambda start: False,
    read=read,
    has_one_item_a_file=True,
)
