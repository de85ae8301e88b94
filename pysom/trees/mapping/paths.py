"""The paths from the root that documents have. The walk is cpp/trees/forest/paths.cpp."""

import json
import re
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
from scipy import sparse

from pysom import _core
from pysom.common.types import Array, Sparse
from pysom.trees.features.text import TextRule
from pysom.trees.forest.container import Forest
from pysom.trees.forest.metadata import About
from pysom.trees.forest.outline import without_namespaces
from pysom.trees.forest.reading import Reading

# Deep in a page, a program or a sentence, hardly two documents share a path.
MOST_LEVELS, MOST_LEVELS_OF_DATA = 5, 24
_PLAIN_KEY = re.compile(r'[^\s.\["]+')


class Step(IntEnum):
    NAME, ELEMENT, OBJECT, ARRAY, STRING, NUMBER, BOOLEAN, NULL, EMPTY = range(9)


class Typing(IntEnum):
    NONE, BY_TEXT, JSON = range(3)

    @classmethod
    def of(cls, reading: Reading) -> "Typing":
        if reading.collapsed:
            return cls.NONE
        if reading.format == "json":
            return cls.JSON
        return cls.BY_TEXT if reading.format in ("xml", "table") and reading.text else cls.NONE


@dataclass(frozen=True)
class PathTree:
    """Each array has a value for each path; see paths.hpp."""

    parents: Array
    names: Array
    steps: Array
    keys: Array
    texts: list[str]

    @property
    def is_json(self) -> bool:
        return bool(self.steps[0] == Step.ELEMENT)

    def spell(self, path: int) -> tuple[str, str]:
        """With its root and without: /book/@lang and @lang. In JSON both are like a.tags[].id."""
        steps: list[str | None] = []
        parents, labels = self._walk
        while path >= 0:
            steps += labels[path]
            path = parents[path]
        root, *below = reversed(steps)
        if root is None:
            short = "".join(map(_json_step, below)).removeprefix(".") or "."
            return short, short
        short = "/".join(map(str, below))
        full = short if root == "#row" else f"/{root}/{short}".removesuffix("/")
        return full, short or root

    @cached_property
    def _walk(self) -> tuple[list[int], list[tuple[str | None, ...]]]:
        """Each path's parent, and what it adds: its name, None for an element, or else nothing."""
        texts = [*self.texts, None]
        pairs = zip(self.names.tolist(), (self.steps <= Step.ELEMENT).tolist(), strict=True)
        return self.parents.tolist(), [(texts[at],) if is_said else () for at, is_said in pairs]

    def only(self, kept: Array) -> "PathTree":
        """``kept`` are sorted positions, and hold the parent of each."""
        parents, names = self.parents[kept], self.names[kept]
        used = np.unique(names[names >= 0])
        return PathTree(
            np.where(parents < 0, -1, np.searchsorted(kept, parents)).astype(np.int32),
            np.where(names < 0, -1, np.searchsorted(used, names)).astype(np.int32),
            self.steps[kept],
            self.keys[kept],
            [self.texts[at] for at in used.tolist()],
        )


def with_descendants(is_marked: Array, parents: Array) -> Array:
    while (is_below := is_marked[parents] & (parents >= 0) & ~is_marked).any():
        is_marked = is_marked | is_below
    return is_marked


def _json_step(key: str | None) -> str:
    if key is None:
        return "[]"
    return f".{key}" if _PLAIN_KEY.fullmatch(key) else f"[{json.dumps(key, ensure_ascii=False)}]"


@dataclass(frozen=True)
class Shapes:
    """The distinct sets of paths that some documents have. An *entry* is one path of one shape."""

    tree: PathTree
    n_levels: int  # to which paths were followed
    # For each path.
    levels: Array
    places: Array
    links: Array
    of_items: Array
    offsets: Array
    # For each entry.
    paths: Array
    lacking: Array
    fewest: Array
    most: Array

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def owners(self) -> Array:
        """Each entry's shape."""
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    @cached_property
    def copies(self) -> Array:
        """How many documents have each shape."""
        return np.bincount(self.of_items)

    def names_of(self, shape: int) -> list[str]:
        """Its tags or keys, in order of appearance."""
        names = self.tree.names[self.paths[self.offsets[shape] : self.offsets[shape + 1]]]
        texts = dict.fromkeys(self.tree.texts[at] for at in names[names >= 0].tolist())
        return [text for text in texts if text not in ("", "#row", "#text")]

    def count_documents(self, things: Array, n_things: int) -> Array:
        """How many documents have each thing, given each entry's thing or -1."""
        has = self.matrix(things >= 0, things, n_things)
        has.sum_duplicates()
        return np.asarray(self.copies @ has, np.int32)

    def matrix(self, values: Array, columns: Array, n_columns: int) -> Sparse:
        """(shapes, n_columns), from a value and a column for each entry; 0 or -1 leave it out."""
        kept = np.flatnonzero((values != 0) & (columns >= 0))
        starts = np.searchsorted(kept, self.offsets)
        return sparse.csr_matrix((values[kept], columns[kept], starts), (len(self), n_columns))


def find_shapes(
    forest: Forest, rule: TextRule, reading: Reading, n_levels: int | None = None
) -> Shapes:
    """Of each item's first tree. ``reading`` is that of the training documents."""
    typing, (core, is_text) = Typing.of(reading), rule.apply(forest.trees()[0])
    types = [own or b"" for own in forest.about(About.TYPES)] if typing == Typing.JSON else []
    if n_levels is None:
        n_levels = MOST_LEVELS_OF_DATA if reading.format in ("xml", "json") else MOST_LEVELS
    found = _core.find_paths(core, is_text, typing, types, n_levels)
    texts = found.pop("texts")
    tree = PathTree(
        **{name: found.pop(name) for name in ("parents", "names", "steps", "keys")},
        texts=texts if typing == Typing.JSON else [*map(without_namespaces, texts)],
    )
    return Shapes(tree, n_levels, of_items=found.pop("shapes"), **found)
