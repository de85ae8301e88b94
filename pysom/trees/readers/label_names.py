"""Matching the names in a label file to the names of the items."""

import os
import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property, partial
from itertools import pairwise, repeat

import numpy as np

from pysom.common.types import Array
from pysom.files.streams import COMPRESSED_SUFFIXES

NO_ITEM = -1
_DEEPEST_PATH = 256  # text with more slashes is no path, and each would cost an index
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"000000000")
_RECORD = re.compile(r"[:#][0-9]+$")  # one of a file's many trees
# macOS stores an accent apart from its letter, and a spreadsheet together with it.
_decomposed = partial(unicodedata.normalize, "NFKD")


class NameFinder:
    """Finds items by their exact name, or else without case, folders or extension."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names, self._files = names, getattr(names, "files", None)
        self.pairs: list[tuple[int, int]] = []  # of items that one name fits
        self._tails: dict[tuple[int, bool], dict[str, int]] = {}
        self._is_own: dict[str, bool] = {}  # of each folder that a longer path starts with

    def find(self, typed: list[str]) -> Array:
        """Each name's item, or NO_ITEM. A name that fits two gets len(names) + their pair."""
        items = [*map(self.exact.get, typed)]
        if None in items:  # most are then found by their bare names, without the cost of a call
            bare = self._shortened(0, "." in "".join(typed))
            items = [bare.get(n) if at is None else at for n, at in zip(typed, items, strict=True)]
        pairs = zip(typed, items, strict=True)
        return np.array([self._loosely(name) if at is None else at for name, at in pairs], int)

    @cached_property
    def exact(self) -> dict[str, int]:
        return self._index(self.names)

    def _index(self, spellings: Sequence[str]) -> dict[str, int]:
        index = dict(zip(spellings, range(len(spellings)), strict=True))
        for item, spelling in enumerate(spellings if len(index) < len(spellings) else ()):
            if item < (last := index[spelling]) < len(self.names):
                index[spelling] = len(self.names) + len(self.pairs)
                self.pairs.append((item, last))
        return index

    def _shortened(self, depth: int, has_dots: bool = True) -> dict[str, int]:
        """The names with only their last ``depth`` folders; with dots, also with extensions."""
        if (depth, has_dots) not in self._tails:
            folded = map(str.lower, map(_decomposed, self.names))
            if depth:
                tails = ["/".join(name.rsplit("/", depth + 1)[-depth - 1 :]) for name in folded]
            else:
                tails = [name.rpartition("/")[2] for name in folded]
            plain = [t.rpartition(".")[0] if t.endswith(COMPRESSED_SUFFIXES) else t for t in tails]
            parts = map(str.rpartition, plain, repeat("."))
            stems = [s if s and end.isalnum() else s + dot + end for s, dot, end in parts]
            index = self._tails[depth, has_dots] = self._index(stems)
            for spellings in ([tails] if plain == tails else [plain, tails]) * has_dots:
                index |= self._index(spellings)
        return self._tails[depth, has_dots]

    def _loosely(self, typed: str) -> int:
        path = _fold(typed := typed.replace("\\", "/"))
        if (depth := path.count("/")) > _DEEPEST_PATH:
            return NO_ITEM
        item = self._shortened(depth, "." in path).get(path, NO_ITEM)
        # A path may also be longer than the item's whole name, as an absolute one is.
        for n_folders in range(1, depth + 1) if item == NO_ITEM else ():
            path = path.partition("/")[2]
            if (item := self._shortened(_DEEPEST_PATH).get(path, NO_ITEM)) != NO_ITEM:
                folder = "/".join(typed.split("/")[:n_folders])
                if folder not in self._is_own:
                    self._is_own[folder] = self._leads_to(folder, item)
                return item if self._is_own[folder] else NO_ITEM
        return item

    def _leads_to(self, folder: str, item: int) -> bool:
        """train/ does not lead to test/0.xml. Of another machine's path, the last folder must."""
        file = self._files[item] if self._files is not None and item < len(self.names) else None
        typed = [part for part in _fold(folder).split("/") if part not in ("", ".", "..")]
        if re.match(r"[/~]|\w+:", folder) and not os.path.isdir(folder):
            typed = typed[-1:]
        if file is None or not typed:
            return True
        paths = (_fold(whole(file)).split(os.sep) for whole in (os.path.abspath, os.path.realpath))
        return any(
            path[: -1 - self.names[item].count("/")][-len(typed) :] == typed for path in paths
        )

    def doubtful_order(self) -> tuple[str, str] | None:
        """Two files that are sorted one way by the alphabet, and the other way by people."""
        shapes = (name.encode(errors="replace").translate(_DIGITS_TO_ZERO) for name in self.names)
        for at, (shape, next_shape) in enumerate(pairwise(shapes)):
            if shape != next_shape:  # else they differ only in numbers of equal length
                before, after = (_RECORD.sub("", name) for name in self.names[at : at + 2])
                if before < after and _natural_key(before) > _natural_key(after):
                    return before, after
        return None


def _natural_key(name: str) -> str:
    """As a file manager sorts: without case, and numbers by their value."""
    parts = re.split("([0-9]+)", name.casefold())
    parts[1::2] = [digits.zfill(30) for digits in parts[1::2]]
    return "".join(parts)


def _fold(name: str) -> str:
    return _decomposed(name).lower()
