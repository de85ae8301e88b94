"""CoNLL-U treebanks: a tree for each sentence. The parser is cpp/trees/readers/conllu.cpp."""

import re
from collections.abc import Iterator
from itertools import chain

from pysom import _core
from pysom.common.errors import DataError
from pysom.files import decoding
from pysom.files.contents import File
from pysom.trees.forest.container import Forest
from pysom.trees.readers.items import Format, Items
from pysom.trees.readers.options import Options

_START = re.compile(r"(?:#.*+\s++)*+[01](?:[-.]\d+)?(?:\t[^\t\n]*){5}\t(?:\d+|_)\t")


def read(file: File, options: Options, items: Items) -> Iterator[None]:
    location = file.entry.location
    parser = _core.ConlluParser(options.text, options.attributes, options.class_attribute)
    pieces = decoding.decode_blocks(file.blocks(), location, options.text_encoding)
    for piece in chain(pieces, [None]):
        if piece is None:
            parser.finish()
        else:
            parser.feed(piece)
        core, lines, classes, errors = parser.release()
        for line, cause in errors:
            items.omissions.fail(DataError(location, line, cause))
        names = [f"{file.entry.name}:{line}" for line in lines]
        items.add_forest(file, Forest(core, names, items.reading), classes)
        yield


def find_break(start: bytes, suffix: str, options: Options) -> bytes | None:
    """A document is not cut if its comments may give the class."""
    if options.class_attribute and (b"newdoc" in start or b"meta::" in start):
        return rb"\n\r?\n(?=# ?newdoc)"
    return rb"\n\r?\n(?=#|1\t)" if b"\n\n2\t" not in start else None


FORMAT = Format(
    name="conllu",
    what="CoNLL-U sentences",
    suffixes=frozenset({".conllu", ".conll", ".conllx"}),
    options=frozenset({"text", "attributes", "class_attribute"}),
    looks_like=lambda start: bool(_START.match(start)),
    read=read,
    find_break=find_break,
)
