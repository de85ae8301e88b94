"""Matching the names in a label file to the names of the items."""

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pysom.common.types import Array
from pysom.files.tables.columns import encode
from pysom.files.tables.rows import Cells
from pysom.trees.forest.metadata import ItemNames

NO_ITEM = -1
# Arrow's own pool keeps what it has freed, which doubles the peak on millions of names.
_RETURNING_POOL = pa.system_memory_pool()
_BATCH = 1 << 16  # names at a time, so that the steps in between take little memory
_DEEPEST_PATH = 256  # text with more slashes is no path, and each would cost a search
_COMPRESSED = r"\.(gz|bz2|xz)$"
_EXTENSION = r"[^/]\.[^./:#]+$"
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"000000000")
_RECORD = re.compile(r"[:#][0-9]+$")  # one of a file's many trees

Form = tuple[Cells, Array]  # a way to spell names, and the items that it applies to


class NameFinder:
    """Finds items by their exact name, or else without case, folders or extension."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self._known_tails: dict[int, list[Form]] = {}
        try:
            self._exact = pa.array(names, pa.string())
        except UnicodeEncodeError:  # a file's name need not be valid text
            self._exact = pa.array([name.encode(errors="replace") for name in names], pa.string())

    def find_exactly(self, typed: Cells) -> tuple[Array, Array]:
        """The first and the last item that each name could be, or NO_ITEM."""
        return _match(typed, [(self._exact, np.arange(len(self._exact), dtype=np.int32))])

    def find(self, typed: Cells) -> tuple[Array, Array]:
        """Like ``find_exactly``, with the looser forms for the names that are left."""
        first, last = self.find_exactly(typed)
        rows = np.flatnonzero(first == NO_ITEM)
        paths = _fold(pc.replace_substring(typed.take(rows), "\\", "/"))
        depths = pc.count_substring(paths, "/").unique().to_pylist()
        forms = [form for depth in depths for form in self._tails(depth)]
        folders = pa.chunked_array([pa.repeat("", len(rows))])  # those that were cut off
        while len(rows):
            first[rows], last[rows] = _match(paths, forms)
            is_found = first[rows] != NO_ITEM
            elsewhere = rows[is_found][
                self._lie_elsewhere(folders.filter(is_found), first[rows[is_found]])
            ]
            first[elsewhere] = last[elsewhere] = NO_ITEM
            # A path may also be longer than the item's whole name, as an absolute one is.
            depths = np.asarray(pc.count_substring(paths, "/"))
            is_left = ~is_found & (depths > 0) & (depths < _DEEPEST_PATH)
            parts = pc.split_pattern(paths.filter(is_left), "/", max_splits=1)
            rows, paths = rows[is_left], pc.list_element(parts, 1)
            folders = pc.binary_join_element_wise(
                folders.filter(is_left), pc.list_element(parts, 0), "/"
            )
            forms = list(self._folded()) if len(rows) else []
        return first, last

    def _lie_elsewhere(self, folders: Cells, items: Array) -> Array:
        """Whether these folders are not the items' own, as train/ is not that of test/0.xml."""
        files = self.names.files if isinstance(self.names, ItemNames) else None
        if files is None:
            return np.zeros(len(items), bool)
        distinct, codes = encode(folders)
        examples = items[np.unique(codes, return_index=True)[1]].tolist()
        verdicts = [
            files[item] is not None and not _leads_to(folder[1:], files[item], self.names[item])
            for folder, item in zip(distinct, examples, strict=True)
        ]
        return np.array(verdicts, bool)[codes]

    def _folded(self) -> Iterator[Form]:
        for start in range(0, len(self._exact), _BATCH):
            names = self._exact[start : start + _BATCH]
            yield _fold(names), np.arange(start, start + len(names), dtype=np.int32)

    def _tails(self, depth: int) -> list[Form]:
        """The names with only their last ``depth`` folders, with and without extensions."""
        if depth not in self._known_tails:
            forms = [tail for whole in self._folded() for tail in _cut_to_depth(*whole, depth)]
            for ending in (_COMPRESSED, _EXTENSION):
                for paths, items in list(forms):
                    if (has_it := np.asarray(pc.match_substring_regex(paths, ending))).any():
                        forms.append((_without_extension(paths.filter(has_it)), items[has_it]))
            self._known_tails[depth] = forms
        return self._known_tails[depth]

    def doubtful_order(self) -> tuple[str, str] | None:
        """Two files that are sorted one way by the alphabet, and the other way by people."""
        shapes = (name.encode(errors="replace").translate(_DIGITS_TO_ZERO) for name in self.names)
        for at, (shape, next_shape) in enumerate(pairwise(shapes)):
            if shape != next_shape:  # else they differ only in numbers of equal length
                before, after = (_RECORD.sub("", name) for name in self.names[at : at + 2])
                if before < after and _natural_key(before) > _natural_key(after):
                    return before, after
        return None


def _leads_to(folder: str, file: str, name: str) -> bool:
    """An absolute path may be of another machine, and then only its last folder can agree."""
    typed = [part for part in folder.split("/") if part not in ("", ".", "..")]
    if re.match("/|~|[a-z]+:", folder) and not os.path.isdir(folder):
        typed = typed[-1:]
    for path in (os.path.abspath(file), os.path.realpath(file)):
        own = unicodedata.normalize("NFKD", path).lower().split(os.sep)[: -1 - name.count("/")]
        if not typed or own[-len(typed) :] == typed:
            return True
    return False


def _natural_key(name: str) -> str:
    """As a file manager sorts: without case, and numbers by their value."""
    parts = re.split("([0-9]+)", name.casefold())
    parts[1::2] = [digits.zfill(30) for digits in parts[1::2]]
    return "".join(parts)


def _match(typed: Cells, forms: Sequence[Form]) -> tuple[Array, Array]:
    # One call, so that the names are hashed once. Each is known by the first row that has it.
    chunks = typed.chunks if isinstance(typed, pa.ChunkedArray) else [typed]
    known = pa.chunked_array([*(names for names, _ in forms), *chunks])
    found = pc.index_in(known, value_set=typed, memory_pool=_RETURNING_POOL)
    first = np.full(len(typed), np.iinfo(np.int32).max, np.int32)
    last = np.full(len(typed), NO_ITEM, np.int32)
    for names, items in forms:
        rows, found = np.asarray(found[: len(names)].fill_null(NO_ITEM)), found[len(names) :]
        is_typed = rows != NO_ITEM
        np.minimum.at(first, rows[is_typed], items[is_typed])
        np.maximum.at(last, rows[is_typed], items[is_typed])
    rows = np.asarray(found)
    return np.minimum(first, last)[rows], last[rows]


def _cut_to_depth(paths: Cells, items: Array, depth: int) -> Iterator[Form]:
    while len(items):
        depths = np.asarray(pc.count_substring(paths, "/"))
        yield paths.filter(depths == depth), items[depths == depth]
        paths, items = _without_first_folder(paths.filter(depths > depth)), items[depths > depth]


def _fold(cells: Cells) -> Cells:
    """macOS stores an accent apart from its letter, and a spreadsheet together with it."""
    return pc.utf8_lower(pc.utf8_normalize(cells, "NFKD"))


def _without_first_folder(paths: Cells) -> Cells:
    return pc.list_element(pc.split_pattern(paths, "/", max_splits=1), 1)


def _without_extension(paths: Cells) -> Cells:
    return pc.list_element(pc.split_pattern(paths, ".", max_splits=1, reverse=True), 0)
