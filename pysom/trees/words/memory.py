"""Keeping the vectors of texts, so that folds and repeated fits embed each text once."""

from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from hashlib import blake2b
from threading import Lock

import numpy as np

from pysom.common.progress import progress
from pysom.common.types import Array

# The latest are kept: this many, or as many as were ever asked for at once.
FEWEST_KEPT = 100_000

Embedding = Callable[[list[str]], Iterator[Array]]  # yields each text's vector


class Memory:
    def __init__(self, size: int) -> None:
        self._size, self._room = size, FEWEST_KEPT
        self._vectors: OrderedDict[bytes, Array] = OrderedDict()
        self._lock = Lock()

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return Memory, (self._size,)  # a pickled model holds nothing of the texts that it saw

    def recall(self, texts: Sequence[str], embed: Embedding, verbose: int = 0) -> Array:
        """(texts, size). The texts that are new go to ``embed``, the shortest first."""
        keys = [blake2b(text.encode(errors="replace"), digest_size=16).digest() for text in texts]
        with self._lock:
            found = {key: self._vectors[key] for key in keys if key in self._vectors}
        new = {key: text for key, text in zip(keys, texts, strict=True) if key not in found}
        order = sorted(new, key=lambda key: len(new[key]))
        vectors = embed([new[key] for key in order])
        for key in progress(order, "Embedding", verbose and bool(order)):
            found[key] = next(vectors).astype(np.float32)
        with self._lock:
            self._room = max(self._room, len(found))
            for key, vector in found.items():
                self._vectors[key] = vector
                self._vectors.move_to_end(key)
            while len(self._vectors) > self._room:
                self._vectors.popitem(last=False)
        return np.array([found[key] for key in keys], np.float32).reshape(-1, self._size)
