"""Choosing the features that get a weight, in bounded memory however many the corpus has."""

from dataclasses import dataclass

import numpy as np

from pysom.common.types import Array

# The commonest are kept. This bounds the model, and with it the client's memory.
MOST_FEATURES = 1_000_000
# On the way there, more are counted: a feature that is rare in some partitions may yet be common.
MOST_COUNTED = 4 * MOST_FEATURES


@dataclass(frozen=True)
class Frequencies:
    """How many items have each feature. Those of several partitions add up."""

    keys: Array  # sorted
    sizes: Array

    @classmethod
    def of(cls, keys: Array, sizes: Array) -> "Frequencies":
        """The sizes of equal keys are added."""
        order = np.argsort(keys, kind="stable")  # which merges sorted runs in linear time
        keys, is_first = keys[order], np.ones(len(keys), bool)
        is_first[1:] = keys[1:] != keys[:-1]
        return cls(keys[is_first], np.add.reduceat(sizes[order], np.flatnonzero(is_first)))

    def __add__(self, other: "Frequencies") -> "Frequencies":
        keys, sizes = np.append(self.keys, other.keys), np.append(self.sizes, other.sizes)
        return self.of(keys, sizes).commonest(MOST_COUNTED)

    def __sizeof__(self) -> int:
        return self.keys.nbytes + self.sizes.nbytes

    def commonest(self, count: int) -> "Frequencies":
        if len(self.keys) <= count:
            return self
        kept = np.sort(np.argsort(-self.sizes, kind="stable")[:count])
        return Frequencies(self.keys[kept], self.sizes[kept])

    def vocabulary(self) -> Array:
        """Sorted keys. What one item alone has says next to nothing about any other."""
        common = self.commonest(MOST_FEATURES)
        keys: Array = common.keys[common.sizes > 1]
        return keys
