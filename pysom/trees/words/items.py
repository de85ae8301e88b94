"""One vector for what each item says."""

import re

from pysom.common.types import Array
from pysom.trees.forest.container import Forest
from pysom.trees.forest.reading import DOCUMENT_FORMATS
from pysom.trees.words.vectors import WordVectors

# KeLP writes a word as LEX##cat::n or cat::n, with its part of speech, and a tag as POS##NN.
TAGGED_WORD = re.compile(r"(?:LEX##)?(?P<word>(?:(?!##).)+)::(?P<tag>[^:>]{1,5})")
TYPED_LABEL = re.compile(r"(?:POS|SYNT|COMP)##")


def item_vectors(vectors: WordVectors, forest: Forest, threads: int, verbose: int = 0) -> Array:
    """(items, vectors.size) in float32: rows of length 1, and of 0 for items without text.

    ``vectors`` comes from ``open_vectors(option)`` in a fit, and afterwards from
    ``vectors.found_at(option)``. A sentence model embeds each distinct text once in a process.

    >>> import pysom
    >>> from pysom.trees.words.vectors import open_vectors
    >>> vectors = open_vectors({"cat": [2, 0], "dog": [0, 1]})
    >>> item_vectors(vectors, pysom.Forest.from_texts(["A cat.", "Rain"]), threads=1).tolist()
    [[1.0, 0.0], [0.0, 0.0]]
    """
    forest.require_text_labels("The option vectors")
    return vectors.embed_texts(_texts(forest), threads, verbose)


def _texts(forest: Forest) -> list[str]:
    if forest.reading.format in DOCUMENT_FORMATS:
        return forest.texts()
    return [" ".join(filter(None, map(_word, text.split()))) for text in forest.texts()]


def _word(leaf: str) -> str:
    if TYPED_LABEL.match(leaf):
        return ""
    return match["word"] if (match := TAGGED_WORD.fullmatch(leaf)) else leaf
