"""One vector for what each item says."""

from pysom.common.types import Array
from pysom.trees.forest.container import Forest
from pysom.trees.words.vectors import WordVectors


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
    return vectors.embed_texts(forest.texts(), threads, verbose)
