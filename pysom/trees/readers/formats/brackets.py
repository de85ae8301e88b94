"""Files of bracketed trees. The parser is cpp/trees/readers/tree_file.cpp."""

import re
from collections.abc import Iterator
from dataclasses import replace

from pysom import _core
from pysom.common.errors import DataError
from pysom.files import decoding
from pysom.files.contents import File
from pysom.trees.forest.container import Forest
from pysom.trees.readers.items import Format, Items
from pysom.trees.readers.options import Options

# After any comments or banner: a bracket, a class and a whole tree, or a marked tree.
_START = re.compile(r"(?:[#*].*+\s++)*+(?:\(|(?:\S+[ \t:]){1,2}\S*\(.*\)[ \t]*(?:\n|\Z)|.*\|BT)")


def read(file: File, options: Options, items: Items) -> Iterator[None]:
    location, tree = file.entry.location, options.tree
    if not isinstance(tree, str | int | None):
        raise ValueError("Choose one tree.")
    pieces = decoding.decode_blocks(file.blocks(), location, options.text_encoding)
    name, position = (tree, None) if isinstance(tree, str) else (None, tree)
    text, line, retry_at, is_last = b"", 1, 0, False
    while not is_last:
        piece = next(pieces, None)
        is_last = piece is None
        text += (piece or "").encode()
        if not text or (len(text) < retry_at and not is_last):
            continue
        block = _core.parse_tree_file(text, name, position, line, is_last, options.skips_errors)
        if block.ambiguous:
            raise ValueError(
                f"{location}:{block.next_line}: this line holds {len(block.ambiguous)} "
                f"trees. Choose one with the option tree: {', '.join(block.ambiguous)}."
            )
        for error in block.errors:
            items.omissions.fail(DataError(location, error.line, error.cause))
        if block.has_vectors:
            items.omissions.notes.append(
                f"{location}: its feature vectors are ignored; only trees are read."
            )
        reading = replace(items.reading, tree=tree if block.has_choice else None)
        names = [f"{file.entry.name}:{number}" for number in block.lines]
        items.add_forest(file, Forest(block.release_forest(), names, reading), block.classes)
        yield
        # An unfinished tree is parsed again only when its text has doubled.
        text, line = text[block.consumed :], block.next_line
        retry_at = 2 * len(text)
        if len(text) > decoding.MAX_LINE:
            raise DataError(location, line, "this tree is past the limit of 512 MiB")


FORMAT = Format(
    name="trees",
    what="trees",
    suffixes=frozenset({".tree", ".trees", ".tk", ".klp", ".mrg", ".ptb"}),
    options=frozenset({"tree"}),
    looks_like=lambda start: bool(_START.match(start)),
    read=read,
)
