"""From the text of a file of bracketed trees to Forests and classes."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from pysom import _core
from pysom.common.errors import DataError
from pysom.common.options import NONE, TEXT, Rule, whole
from pysom.trees.forest.container import Forest
from pysom.trees.forest.feature_vectors import gather_vectors
from pysom.trees.forest.reading import ONE_TREE, Reading
from pysom.trees.readers.heads import HeadReader

MAX_TREE_BYTES = 512 << 20

TreeOption: TypeAlias = str | int | Sequence[str | int] | None
_ONE_CHOICE = TEXT | whole(0, 1_000_000)


def _is_pattern(value: object) -> bool:
    try:
        return isinstance(value, str) and bool(re.compile(value))
    except re.error:
        return False


RULES = {
    "tree": NONE
    | _ONE_CHOICE
    | Rule(
        "a list of these",
        lambda value: isinstance(value, list | tuple) and all(map(_ONE_CHOICE.accepts, value)),
    ),
    "class_pattern": NONE | Rule("a regular expression", _is_pattern),
}


def read_records(
    pieces: Iterator[str],
    *,
    name: str,
    location: str,
    tree: TreeOption,
    class_pattern: str | None,
    needs_classes: bool,
    skip: Callable[[DataError], None] | None,
) -> Iterator[tuple[Forest, list[str | None]]]:
    """Each piece ends with a whole line. A bad record goes to ``skip``, or else is raised.

    Items are named after ``name``, and errors after ``location``.
    """
    choices = _choices(tree)
    heads = HeadReader(location, class_pattern, needs_classes)
    reading = Reading("trees", class_pattern=class_pattern)
    chosen = replace(reading, tree=choices[0] if len(choices) == 1 else choices or None)
    text, line, retry_at, is_last = b"", 1, 0, False
    while not is_last:
        piece = next(pieces, None)
        is_last = piece is None
        text += (piece or "").encode()
        if len(text) > MAX_TREE_BYTES and retry_at:
            raise DataError(location, line, "this tree is past the limit of 512 MiB")
        if not text or (len(text) < retry_at and not is_last):
            continue
        block = _core.parse_records(text, choices, line, is_last, skip is not None)
        for number, cause in block.errors:
            if skip is None:
                raise DataError(location, number, cause)
            skip(DataError(location, number, cause))
        if lines := block.lines:
            are_marked = block.are_marked
            try:
                stated, classes = heads.read(block.heads, are_marked, lines)
            except DataError as error:
                if skip is None:
                    raise
                # A question about the whole file is not settled by skipping a line.
                raise ValueError(str(error)) from None
            names = [own or f"{name}:{at}" for own, at in zip(stated, lines, strict=True)]
            yield _forest(block, names, chosen if any(are_marked) else reading), classes
        # An unfinished tree is parsed again only when its text has doubled.
        text, line = text[block.consumed :], block.next_line
        retry_at = 2 * len(text)


def _choices(tree: TreeOption) -> tuple[str | int, ...]:
    if tree is None:
        return ()
    listed = [tree] if isinstance(tree, str) or not isinstance(tree, Sequence) else tree
    return tuple(dict.fromkeys(one if isinstance(one, str) else int(one) for one in listed))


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
