"""Reading files of bracketed trees."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass

from pysom import _core
from pysom.common.errors import DataError
from pysom.common.options import NONE, TEXT, check_options, one_of, whole
from pysom.common.types import Array
from pysom.files import decoding, sources
from pysom.files.sources import Entry, Source
from pysom.trees.forest.container import Forest
from pysom.trees.forest.reading import Reading
from pysom.trees.readers.batches import Batch, Leftovers, gather

_RULES = {
    "tree": NONE | TEXT | whole(0, 1_000_000),
    "encoding": TEXT,
    "on_error": one_of("raise", "skip"),
}
_STRAY_NAMES = ("readme", "license", "licence", "copying", "changelog", "thumbs.db", "desktop.ini")


def read_trees(
    source: Source,
    *,
    tree: str | int | None = None,
    encoding: str = "utf-8",
    classes: bool = True,
    on_error: str = "raise",
    verbose: int = 0,
) -> tuple[Forest, Array | None]:
    """Read trees in Penn brackets, or in the format of SVM-light-TK, KeLP or INEX.

    Parameters
    ----------
    source : path, glob or list of them
        Files, folders and archives, plain or gzipped.
    tree : str or int, optional
        Where a line holds several trees, the one to read: its name, or its position from 0.
    encoding : str
        Used unless the file starts with a byte-order mark.
    classes : bool
        If False, return None for y without looking for classes.
    on_error : "raise" or "skip"
        Whether a malformed tree raises :class:`~pysom.DataError`, or is listed in a warning and
        in ``X.skipped``.

    Returns
    -------
    X : Forest
        Its names are ``file:line``.
    y : array or None
        The class before each tree, else its file's sub-folder. Integers if all are integers.

    Examples
    --------
    >>> import pathlib, pysom, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "train.tk")
    ...     _ = path.write_text("+1 |BT| (S a) |ET|\\n-1 |BT| (S b) |ET|")
    ...     X, y = pysom.read_trees(path)
    >>> X.names, y
    (['train.tk:1', 'train.tk:2'], array([ 1, -1]))
    """
    check_options(_RULES, locals())
    reader = TreeReader(tree, encoding)
    entries, leftovers = sources.list_files(source), Leftovers(on_error == "skip")
    return gather(
        reader.batches(entries, leftovers),
        entries,
        leftovers,
        source=source,
        what=reader.what,
        classes=classes,
        from_folders=True,
        verbose=verbose,
    )


@dataclass(frozen=True)
class TreeReader:
    tree: str | int | None = None
    encoding: str = "utf-8"

    what = "trees"

    def __post_init__(self) -> None:
        check_options(_RULES, vars(self))

    def batches(
        self, entries: list[Entry], leftovers: Leftovers, threads: int = 1
    ) -> Iterator[Batch]:
        for entry in sources.unpack(entries, leftovers.fail):
            name = posixpath.basename(entry.name).lower()
            is_stray = name.startswith(_STRAY_NAMES) or name.endswith(".md")
            if entry.is_hidden or (is_stray and not entry.is_named):
                leftovers.passed_over.append(entry.name)
                continue
            try:
                yield from self._read_file(entry, leftovers)
            except DataError as error:
                leftovers.fail(error)

    def _read_file(self, entry: Entry, leftovers: Leftovers) -> Iterator[Batch]:
        pieces = decoding.decode_blocks(entry.blocks(), entry.location, self.encoding)
        name, position = (self.tree, None) if isinstance(self.tree, str) else (None, self.tree)
        text, line, retry_at, is_last = b"", 1, 0, False
        while not is_last:
            piece = next(pieces, None)
            is_last = piece is None
            text += (piece or "").encode()
            if not text or (len(text) < retry_at and not is_last):
                continue
            block = _core.parse_tree_file(
                text, name, position, line, is_last, leftovers.skips_errors
            )
            if block.ambiguous:
                raise ValueError(
                    f"{entry.location}:{block.next_line}: this line holds {len(block.ambiguous)} "
                    f"trees. Choose one with the option tree: {', '.join(block.ambiguous)}."
                )
            for error in block.errors:
                leftovers.fail(DataError(entry.location, error.line, error.cause))
            if block.has_vectors:
                leftovers.notes.append(
                    f"{entry.location}: its feature vectors are ignored; only trees are read."
                )
            reading = Reading("trees", tree=self.tree if block.has_choice else None)
            names = [f"{entry.name}:{number}" for number in block.lines]
            if names:
                forest = Forest(block.release_forest(), names, reading)
                yield Batch(forest, block.classes, [entry.name] * len(names))
            # An unfinished tree is parsed again only when its text has doubled.
            text, line = text[block.consumed :], block.next_line
            retry_at = 2 * len(text)
            if len(text) > decoding.MAX_LINE:
                raise DataError(entry.location, line, "this tree is past the limit of 512 MiB")
