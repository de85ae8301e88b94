"""Files of bracketed trees. The parser is cpp/trees/readers/records.cpp."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pysom import _core
from pysom.common.errors import DataError
from pysom.files import decoding
from pysom.files.contents import File
from pysom.trees.forest.container import Forest
from pysom.trees.forest.feature_vectors import gather_vectors
from pysom.trees.forest.metadata import About
from pysom.trees.forest.reading import ONE_TREE, Reading
from pysom.trees.readers.heads import HeadReader
from pysom.trees.readers.items import Format, Items

_TREE_LINE = re.compile(r"\)\)|\|BT|\|STD\||^(?:[^(\t,;]*+[\t,;] *+)*+[^()\s]*+ *+(?:\(.*\)|\))$")


def read(file: File, items: Items) -> Iterator[None]:
    location, chosen = file.entry.location, items.reading
    heads = HeadReader(location, chosen.class_pattern, items.needs_classes)
    plain = replace(chosen, tree=None)
    for block in _blocks(file, items):
        for line, cause in block.errors:
            items.omissions.fail(DataError(location, line, cause))
        if lines := block.lines:
            are_marked = block.are_marked
            try:
                stated, classes = heads.read(block.heads, are_marked, lines)
            except DataError as error:
                # Skipping lines does not settle a question about the whole file.
                if items.omissions.skips_errors:
                    raise ValueError(str(error)) from None
                raise
            pairs = zip(stated, lines, strict=True)
            names = [name or f"{file.entry.name}:{line}" for name, line in pairs]
            forest = _forest(block, names, chosen if any(are_marked) else plain)
            items.add_forest(file, forest, {About.CLASS: classes})
        yield


def _blocks(file: File, items: Items) -> Iterator[_core.RecordBlock]:
    choices, skips_errors = items.reading.tree or (), items.omissions.skips_errors
    pieces = decoding.decode_blocks(
        file.blocks(), file.entry.location, file.encoding(items.reading)
    )
    text, line, retry_at, is_last = b"", 1, 0, False
    while not is_last:
        piece = next(pieces, None)
        is_last = piece is None
        text += (piece or "").encode()
        if not text or (len(text) < retry_at and not is_last):
            continue
        block = _core.parse_records(text, choices, line, is_last, skips_errors)
        yield block
        # An unfinished tree is parsed again only when its text has doubled.
        text, line = text[block.consumed :], block.next_line
        retry_at = 2 * len(text)
        if len(text) > decoding.MAX_LINE:
            raise DataError(file.entry.location, line, "this tree is past the limit of 512 MiB")


def _forest(block: _core.RecordBlock, names: list[str], reading: Reading) -> Forest:
    trees, kept = block.release_trees(), np.flatnonzero(block.tree_records >= 0)
    used, columns = np.unique(block.tree_name_ids[kept], return_inverse=True)
    records = block.tree_records[kept]
    if np.diff(records).all():  # a lone tree is the same tree under any name
        used, columns = used[:1], np.zeros_like(columns)
    tree_names = tuple(np.array(block.tree_names, object)[used]) or ONE_TREE
    table = np.full((len(names), len(tree_names)), -1)
    table[records, columns] = kept
    is_as_parsed = len(trees) == len(kept) == table.size == len(names)
    vectors = {
        name: gather_vectors(name, [(matrix, features)])
        for name, matrix, features in block.release_vectors()
        if matrix.nnz
    }
    optional = [name for name, column in zip(tree_names, table.T, strict=True) if column.min() < 0]
    optional += [name for name, each in vectors.items() if not np.diff(each.matrix.indptr).all()]
    reading = replace(
        reading,
        tree_names=tree_names,
        vector_names=tuple(vectors),
        optional_names=tuple(sorted(optional)),
    )
    return Forest(trees if is_as_parsed else trees.join_trees(table), names, reading, vectors)


def looks_like(start: str) -> bool:
    """Apart from comments, most lines end a tree. Prose has words before a closing remark."""
    lines = [line for line in map(str.strip, start.split("\n", 200)[:200]) if line[:1] not in "#*"]
    return 2 * sum(bool(_TREE_LINE.search(line)) for line in lines) > len(lines)


def find_break(start: bytes, suffix: str, reading: Reading) -> bytes | None:
    lines = start.split(b"\n")[:-1]
    if lines and all(b"|BT" in line or line.count(b"(") == line.count(b")") for line in lines):
        return rb"\n(?=\S)"  # a record on each line
    return rb"\)[ \t\r]*+(?:\n\r?+){2,}+(?=\()"


FORMAT = Format(
    name="trees",
    what="trees",
    suffixes=frozenset({".tree", ".trees", ".tk", ".klp", ".mrg", ".ptb"}),
    looks_like=looks_like,
    read=read,
    find_break=find_break,
)
