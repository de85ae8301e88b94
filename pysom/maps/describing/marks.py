"""Facts that an item has or lacks: a tag, a word, a category."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar

import numpy as np

from pysom.common.types import Array, Sparse
from pysom.maps.describing.contrast import Trait, contrast, strongest
from pysom.maps.describing.limits import TraitLimits


@dataclass(frozen=True)
class Marks:
    """A sparse table of items by named facts."""

    has: Sparse  # (rows, facts), of booleans
    facts: Sequence[str]
    rows: Array | None = None  # each item's row, if equal items share one
    names_absences: ClassVar[bool] = True

    def merits(self, columns: Array) -> Array:
        """From 0 to 1. Of two facts that tell as much, the plainer is shown."""
        return np.ones(len(columns))

    def phrase(self, column: int) -> str:
        """The fact as a trait says it."""
        return self.facts[column]

    def wording(self, column: int) -> tuple[str, frozenset[str]]:
        """The words for a name, and what they speak of."""
        return self.facts[column], frozenset([self.facts[column]])

    def traits(self, items: Array, limits: TraitLimits) -> Iterator[Trait]:
        (totals, usual, n_items), size = self._totals, len(items)
        columns, inside = self._counts(items)
        having = contrast(inside, size, totals[columns], n_items, limits)
        yield from self._best(items, columns, having, limits, are_held=True)
        if self.names_absences:  # only of what most items have
            held = np.zeros(len(usual))
            held[np.isin(usual, columns)] = inside[np.isin(columns, usual)]
            lacking = contrast(size - held, size, n_items - totals[usual], n_items, limits)
            yield from self._best(items, usual, lacking, limits, are_held=False)

    def _best(
        self,
        items: Array,
        columns: Array,
        found: tuple[Array, ...],
        limits: TraitLimits,
        are_held: bool,
    ) -> Iterator[Trait]:
        shares, others, strengths = found
        near = np.array(strongest(strengths, 10 * limits.most_marks, limits), np.intp)
        worth = strengths[near] * self.merits(columns[near])
        worth *= 1 if are_held else limits.absence_merit
        for place in strongest(worth, limits.most_marks, limits):
            at, column = near[place], int(columns[near[place]])
            fact, (words, subjects) = self.phrase(column), self.wording(column)
            if not are_held:
                fact, words = f"without {fact}", f"without {words}"
            holders = partial(self._holders, items, column, are_held)
            yield Trait(fact, words, shares[at], others[at], worth[place], subjects, holders)

    @cached_property
    def _totals(self) -> tuple[Array, Array, int]:
        """How many items have each fact; the facts that most have; and the number of items."""
        n_items = self.has.shape[0] if self.rows is None else len(self.rows)
        totals = np.zeros(self.has.shape[1])
        columns, totals[columns] = self._counts(np.arange(n_items))
        return totals, np.flatnonzero(totals > n_items / 2), n_items

    def _counts(self, items: Array) -> tuple[Array, Array]:
        """The facts that any of these items has, and how many have each."""
        rows, copies = np.unique(self._rows_of(items), return_counts=True)
        # Slicing the matrix would be most of the cost of a small group.
        starts, lengths = self.has.indptr[rows], self.has.indptr[rows + 1] - self.has.indptr[rows]
        places = np.arange(lengths.sum()) + (starts - lengths.cumsum() + lengths).repeat(lengths)
        counts = np.bincount(self.has.indices[places], copies.repeat(lengths))
        return np.flatnonzero(counts), counts[counts > 0]

    def _rows_of(self, items: Array) -> Array:
        return items if self.rows is None else self.rows[items]

    def _holders(self, items: Array, column: int, is_held: bool) -> Array:
        holders: Array = self.has[self._rows_of(items)][:, column].toarray().ravel() == is_held
        return holders


class Categories(Marks):
    """A fact is "column = value". To lack one value is only to have another."""

    names_absences = False

    def wording(self, column: int) -> tuple[str, frozenset[str]]:
        return self.facts[column], frozenset([self.facts[column].partition(" = ")[0]])
