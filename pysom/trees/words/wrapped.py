"""A sentence-embedding model of another library: any object with ``encode``."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from pysom.common.types import Array
from pysom.maps.rows import unit_rows
from pysom.trees.words.memory import Memory

PIECE_CHARACTERS = 1000  # about the 256 tokens that the common models read
_TEXTS_AT_ONCE = 256
# A saved model holds this text's vector, so it is part of the file format.
_PROBE = "Which model gave these numbers? One that knows 3 rivers, a bank and a bicycle."


class Wrapped:
    """``model.encode`` takes a list of strings, and returns a row of numbers for each."""

    def __init__(self, model: Any) -> None:
        self.model = model
        (self.probe,) = self._encode([_PROBE])  # by which the model is known again
        self.size, self.checksum = len(self.probe), hashlib.sha256(self.probe.tobytes()).hexdigest()
        self._memory = Memory(self.size)

    def embed(self, words: Sequence[str], longest: int, threads: int) -> Array:
        return self.embed_texts(words, longest, threads, 0)

    def embed_texts(self, texts: Sequence[str], longest: int, threads: int, verbose: int) -> Array:
        """A long text is the mean of its pieces, weighted by length."""
        return self._memory.recall(texts, partial(self._embed, longest), verbose)

    def _embed(self, longest: int, texts: list[str]) -> Iterator[Array]:
        # A piece ends with a word, if it can.
        pattern = re.compile(rf"\S(?:.{{0,{longest - 2}}}\S)?(?!\S)|\S{{{longest}}}", re.DOTALL)
        for first in range(0, len(texts), _TEXTS_AT_ONCE):
            cut = [pattern.findall(text) for text in texts[first : first + _TEXTS_AT_ONCE]]
            pieces = [piece for own in cut for piece in own]
            vectors: Iterator[Array] = iter(self._encode(pieces) if pieces else [])
            for own in cut:
                yield sum((len(piece) * next(vectors) for piece in own), np.zeros(self.size))

    def _encode(self, texts: list[str]) -> Array:
        vectors = np.asarray(self.model.encode(texts), np.float64)
        if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size:
            raise ValueError(
                "vectors.encode must return a row of numbers for each string of a list; for "
                f"{len(texts):,} it returned the shape {vectors.shape}."
            )
        if not np.isfinite(vectors).all():
            raise ValueError("vectors.encode returned a value that is not finite.")
        return np.asarray(unit_rows(vectors))
