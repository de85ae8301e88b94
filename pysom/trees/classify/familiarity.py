"""Telling items that are unlike all the training data.

An item is judged by how many of its paths, and how many of its words, training has seen. What to
expect is learned by leaving each training item out in turn, which needs no more than the number
of items that have each feature.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pysom.common.keys import find_keys
from pysom.common.types import Array
from pysom.trees.features.counting import Contents, Counts
from pysom.trees.features.text import TextRule

ASPECTS = (("labels", "paths"), ("words",))
# New data of the same kind come from other sites, authors or months, and so are a little stranger
# than a left-out item. The bar is therefore a fraction of what nearly all training items reach.
QUANTILE, SLACK = 0.01, 0.85
BENEFIT_OF_DOUBT = 2  # known features added to each item, since a tiny one proves little


@dataclass(frozen=True)
class Tally:
    """How many items have each feature. Those of several Forests add up."""

    keys: Array  # sorted
    sizes: Array

    @classmethod
    def of(cls, contents: Contents) -> "Tally":
        blocks = [counts for aspect in _aspects(contents) for counts in aspect]
        return cls._summed([c.keys for c in blocks], [c.n_items_with() for c in blocks])

    def __add__(self, other: "Tally") -> "Tally":
        return self._summed([self.keys, other.keys], [self.sizes, other.sizes])

    @classmethod
    def _summed(cls, keys: list[Array], sizes: list[Array]) -> "Tally":
        distinct, places = np.unique(np.concatenate(keys), return_inverse=True)
        return cls(distinct, np.bincount(places, np.concatenate(sizes)))


@dataclass(frozen=True)
class Familiarity:
    text_rules: tuple[TextRule, ...]
    keys: Array  # sorted, of all that training has seen
    least_known: Array  # for each aspect, the share of an item's features that must be among them

    def accepts(self, contents: Contents) -> Array:
        known, totals = _known(contents.by_rules(self.text_rules), self.keys)
        reaches_bar = (_shares(known, totals) >= self.least_known).all(axis=1)
        # A few unrelated training items set no bar at all, but some label must still be known.
        has_known_label = np.where(totals[:, 0] > 0, known[:, 0], known[:, 1]) > 0
        accepted: Array = reaches_bar & has_known_label
        return accepted


def fit_familiarity(tally: Tally, sample: Contents) -> Familiarity:
    """``sample`` is some or all of the distinct items that were tallied."""
    left_out = _shares(*_known(sample, tally.keys[tally.sizes > 1]))
    return Familiarity(sample.rules, tally.keys, SLACK * np.quantile(left_out, QUANTILE, axis=0))


def _aspects(contents: Contents) -> Iterator[list[Counts]]:
    """Of the first tree alone: an item's other trees are views of the same thing."""
    return (contents.trees[0].count(blocks) for blocks in ASPECTS)


def _known(contents: Contents, keys: Array) -> tuple[Array, Array]:
    """(items, aspects) twice: how many of an item's features are among the keys, and all."""
    known, totals = np.zeros((2, len(contents.forest), len(ASPECTS)))
    for at, aspect in enumerate(_aspects(contents)):
        for counts in aspect:
            is_known = np.zeros(len(counts.keys), bool)
            is_known[find_keys(counts.keys, keys)[0]] = True
            offsets = counts.matrix.indptr
            unknown = np.flatnonzero(~is_known[counts.matrix.indices])
            known[:, at] += np.diff(offsets) - np.diff(np.searchsorted(unknown, offsets))
            totals[:, at] += np.diff(offsets)
    return known, totals


def _shares(known: Array, totals: Array) -> Array:
    shares: Array = (known + BENEFIT_OF_DOUBT) / (totals + BENEFIT_OF_DOUBT)
    return shares
