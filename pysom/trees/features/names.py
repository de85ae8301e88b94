"""Features as text for people to read."""

from collections.abc import Callable
from functools import cached_property
from unicodedata import normalize

import numpy as np

from pysom.common.types import Array
from pysom.trees.features.counting import TreeContent
from pysom.trees.forest.outline import Outliner, shorten

SUBTREE_NODES = 12  # that a name shows


class FeatureNamer:
    """Names the columns of a TreeContent's counts. Words stand in quotes.

    ========================  ================================================
    labels, paths, top        ``form``, ``form/input/@type``, ``/html/body``
    siblings                  ``form(label, input, …)``, ``form(…, input)``
    shapes, phrases           ``input(@name @type)``, ``@type("password")``
    words, word_pairs         ``"log"``, ``"log in"``
    placed_words, deep_words  ``@type/"password"``, ``input/@type/"password"``
    fragments, ends           ``"pas*"``, ``starts "who is"``
    ========================  ================================================
    """

    def __init__(self, content: TreeContent) -> None:
        self._content = content
        self._outliner = Outliner(content.forest, content.forest.marked_core)
        self._label_nodes = np.unique(self._outliner.node_labels, return_index=True)[1]
        self._labels: dict[int, str] = {}

    def names(self, block: str, columns: Array) -> list[str]:
        name: Callable[[int, int, int], str] = getattr(self, f"_name_{block}")
        parts = self._content.trace(block).parts[columns]
        return [normalize("NFC", name(*each)) for each in parts.tolist()]

    @cached_property
    def _words(self) -> list[str]:
        return self._content.core.words()

    def _label(self, label: int) -> str:
        if label not in self._labels:
            self._labels[label] = shorten(self._outliner.label(self._label_nodes[label]), 60)
        return self._labels[label]

    def _name_paths(self, *labels: int) -> str:
        return "/".join(self._label(label) for label in labels if label >= 0)

    _name_labels = _name_paths

    def _name_top(self, *labels: int) -> str:
        return "/" + self._name_paths(*labels)

    def _name_siblings(self, parent: int, child: int, following: int) -> str:
        if following < 0:
            return f"{self._label(parent)}(…, {self._label(child)})"
        return f"{self._label(parent)}({self._label(child)}, {self._label(following)}, …)"

    def _name_words(self, *words: int) -> str:
        return '"' + " ".join(shorten(self._words[word], 60) for word in words if word >= 0) + '"'

    _name_word_pairs = _name_words

    def _name_placed_words(self, above: int, parent: int, word: int) -> str:
        return f"{self._name_paths(above, parent)}/{self._name_words(word)}"

    _name_deep_words = _name_placed_words

    def _name_ends(self, first: int, second: int, last: int) -> str:
        return ("starts " if last < 0 else "ends ") + self._name_words(first, second, last)

    def _name_fragments(self, word: int, begin: int, end: int) -> str:
        text = b"^" + self._words[word].encode() + b"$"
        fragment = "*" + text[begin : end + 1].decode() + "*"
        return '"' + fragment.removeprefix("*^").removesuffix("$*") + '"'

    def _name_shapes(self, node: int, *_: int) -> str:
        return self._subtree(node, with_text=False, room=SUBTREE_NODES)[0]

    def _name_phrases(self, node: int, *_: int) -> str:
        return self._subtree(node, with_text=True, room=SUBTREE_NODES)[0]

    def _subtree(self, node: int, with_text: bool, room: int) -> tuple[str, int]:
        """Its text, and how many more nodes there is room for."""
        is_text = self._is_text
        label = shorten(self._outliner.label(node), 60)
        if is_text[node]:
            return f'"{label}"', room - 1
        children, inside, room = self._outliner.children(node), [], room - 1
        for child in children if with_text else children[~is_text[children]]:
            if room <= 0:
                inside.append("…")
                break
            text, room = self._subtree(child, with_text, room)
            inside.append(text)
        return label + (f"({' '.join(inside)})" if inside else ""), room

    @cached_property
    def _is_text(self) -> Array:
        return self._content.skeleton[1] < 0
