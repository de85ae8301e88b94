"""CoNLL-U treebanks: a tree for each sentence. The parser is cpp/trees/readers/conllu.cpp."""

import re
from collections.abc import Iterator
from itertools import chain

from pysom import _core
from pysom.common.errors import DataError
from pysom.files import decoding
from pysom.files.contents import File
from pysom.trees.forest.container import Forest
from pysom.trees.forest.reading import Reading
from pysom.trees.readers.items import Format, Items

_START = re.compile(
    r"# ?global\.columns|(?:#.*+\s++)*+[01](?:[-.]\d++)?(?:\t[^\t\n]*+){5}\t(?:\d++|_)\t"
)


def read(file: File, items: Items) -> Iterator[None]:
    location, reading = file.entry.location, items.reading
    parser = _core.ConlluParser(reading.text, reading.attributes, items.left_out)
    pieces = decoding.decode_blocks(file.blocks(), location, file.encoding(reading))
    for piece in chain(pieces, [None]):
        if piece is None:
            parser.finish()
        else:
            parser.feed(piece)
        core, lines, rows, errors = parser.release()
        for line, cause in errors:
            items.omissions.fail(DataError(location, line, cause))
        names = [f"{file.entry.name}:{line}" for line in lines]
        values = {name: [row[at] or None for row in rows] for at, name in enumerate(items.left_out)}
        items.add_forest(file, Forest(core, names, reading), values)
        yield


def find_break(start: bytes, suffix: str, reading: Reading) -> bytes | None:
    """A document is not cut if its comments may give a field, nor a file that names its columns."""
    if b"global.columns" in start:
        return None
    if reading.left_out and (b"newdoc" in start or b"meta::" in start):
        return rb"\n\r?\n(?=# ?newdoc)"
    return rb"\n\r?\n(?=#|1\t)" if b"\n\n2\t" not in start else None


FORMAT = Format(
    name="conllu",
    what="CoNLL-U sentences",
    suffixes=frozenset({".conllu", ".conll", ".conllx", ".conllup"}),
    looks_like=lambda start: bool(_START.match(start)),
    read=read,
    find_break=find_break,
)
