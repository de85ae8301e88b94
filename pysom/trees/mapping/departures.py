"""Where documents depart from their kind, and which departures are sure enough for an alarm.

A departure is sure if no document of the kind does the same, and enough are witnesses against it.
Where all kinds agree, the documents of all are witnesses. In a regular kind a few will do, if no
kind shows that the link varies.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy import sparse

from pysom.common.errors import plural
from pysom.common.keys import positions_in
from pysom.maps.describing.oddity import Change
from pysom.trees.mapping.paths import Shapes, Step
from pysom.trees.mapping.schema import Schema

UNKNOWN_KIND = Change("unknown kind", "", "it is of no kind that the map has seen")
_TYPES = {
    Step.OBJECT: "an object",
    Step.ARRAY: "an array",
    Step.STRING: "text",
    Step.NUMBER: "a number",
    Step.BOOLEAN: "true or false",
    Step.NULL: "null",
    Step.EMPTY: "empty",
}


@dataclass(frozen=True)
class Departure:
    change: Change
    short_path: str  # without the root
    is_sure: bool
    n_alike: int  # training documents of the kind that do the same
    n_witnesses: int  # all those that have the place
    n_anywhere: int | None = None  # of a rare path: the documents of any kind that have its link


Found = Iterator[tuple[int, Departure]]  # with their shapes


class Comparison:
    """Of some shapes with a schema."""

    def __init__(self, schema: Schema, shapes: Shapes) -> None:
        self.schema, self.shapes, self.limits = schema, shapes, schema.limits
        self.kinds, fits = schema.outlines.match(shapes)
        self._links = positions_in(shapes.links, schema.links.keys)
        kinds, known = self.kinds[shapes.owners], schema.paths_of(shapes.tree.keys)
        self._is_unseen = known < 0
        # For each entry, its row and its parent's.
        rows = schema.rows_of(kinds, known[shapes.paths])
        above = schema.rows_of(kinds, np.append(known, -1)[shapes.tree.parents[shapes.paths]])
        has_root = rows[shapes.offsets[:-1]] >= 0
        worst = schema.least_fits[self.kinds]
        least = np.clip(self.limits.bare_fit, self.limits.known_share * worst, 0.9 * worst)
        self.is_known = has_root & (fits >= least)
        self._rows, self._above = np.where(self.is_known[shapes.owners], [rows, above], -1)

    def changes(self) -> list[list[Change]]:
        """For each shape, its sure departures."""
        found = zip(self.departures(only_sure=True), self.is_known, strict=True)
        return [[each.change for each in own] if known else [UNKNOWN_KIND] for own, known in found]

    def departures(self, only_sure: bool = False) -> list[list[Departure]]:
        """For each shape, the topmost ones. A shape of no known kind has none."""
        found: list[list[Departure]] = [[] for _ in range(len(self.shapes))]
        kinds = self._missing(only_sure), self._rare(only_sure), self._repeated(only_sure)
        for shape, departure in chain(*kinds):
            if departure.is_sure or not only_sure:
                found[shape].append(departure)
        return found

    def _missing(self, only_sure: bool) -> Found:
        schema, usage, size = self.schema, self.schema.usage, len(self.schema.row_steps)
        parents, links = schema.row_parents, schema.row_links
        is_general = schema.is_always_held[usage.paths]
        witnesses = np.where(is_general, schema.n_having_path[usage.paths], usage.n_having[parents])
        is_firm = schema.is_regular[usage.kinds] & (schema.row_steps == Step.NAME)
        is_firm &= ~links.is_optional & (links.n_having >= self.limits.fewest_witnesses)
        is_sure = (usage.n_lacking == 0) & (is_firm | (witnesses >= self.limits.enough_items))
        # One document may lack it: the one that is asked about.
        is_usual = is_sure | (
            (usage.n_lacking <= 1) & (witnesses > 2 * usage.n_lacking) & (not only_sure)
        )
        usual = np.flatnonzero(is_usual & (schema.row_steps <= Step.ELEMENT) & (parents >= 0))
        calls_for = sparse.csr_matrix((is_usual[usual], (parents[usual], usual)), (size, size))
        expected = self.shapes.matrix(self._rows >= 0, self._rows, size) @ calls_for
        absent = (expected > self.shapes.matrix(self.shapes.lacking == 0, self._rows, size)).tocoo()
        for shape, row in sorted(zip(absent.row.tolist(), absent.col.tolist(), strict=True)):
            path, short = schema.tree.spell(usage.paths[row])
            reason = f"it lacks {short}, which {_all(witnesses[row])} like it had"
            counts = usage.n_lacking[row], witnesses[row]
            yield shape, Departure(Change("missing", path, reason), short, is_sure[row], *counts)

    def _rare(self, only_sure: bool) -> Found:
        """Names and types that the kind lacks, or that few of it have."""
        shapes, having = self.shapes, self.schema.usage.n_having
        n_alike, witnesses = np.append(having, 0)[self._rows], having[self._above]
        # One of them may be the document that is asked about.
        is_rare = (
            (n_alike == 0)
            if only_sure
            else (n_alike <= 1 + self.limits.rare_share * witnesses) & (n_alike < witnesses)
        )
        for entry in np.flatnonzero(is_rare & (self._above >= 0)).tolist():
            path, above = shapes.paths[entry], self._above[entry]
            if shapes.tree.steps[path] == Step.NAME:
                if (is_sure := not n_alike[entry] and self._is_new(path, above)) or not only_sure:
                    yield shapes.owners[entry], self._new(path, above, n_alike[entry], is_sure)
            elif found := self._retyped(path, above, n_alike[entry]):
                yield shapes.owners[entry], found

    def _count_witnesses(self, path: int, above: int) -> int:
        """If no kind has the path, all that have its parent speak against it."""
        usage, everywhere = self.schema.usage, self.schema.n_having_path
        return int(
            everywhere[usage.paths[above]] if self._is_unseen[path] else usage.n_having[above]
        )

    def _is_new(self, path: int, above: int) -> bool:
        schema, link, tree = self.schema, self._links[path], self.shapes.tree
        has_enough = self._count_witnesses(path, above) >= self.limits.enough_items
        if schema.usage.is_open[above]:
            return False
        if not schema.is_regular[schema.usage.kinds[above]]:
            return has_enough and tree.texts[tree.names[path]] not in schema.name_counts
        if link < 0:
            return bool(schema.row_links.n_having[above] >= self.limits.fewest_witnesses)
        return bool(has_enough and not schema.links.is_optional[link])

    def _new(self, path: int, above: int, n_alike: int, is_sure: bool) -> Departure:
        usage, link = self.schema.usage, self._links[path]
        full, short = self.shapes.tree.spell(path)
        change = Change("new", full, f"it has {short}, which no document like it had")
        n_anywhere = (
            self.schema.links.n_having[link] if link >= 0 else None if usage.is_open[above] else 0
        )
        return Departure(change, short, is_sure, n_alike, usage.n_having[above], n_anywhere)

    def _retyped(self, path: int, above: int, n_alike: int) -> Departure | None:
        schema, step = self.schema, Step(self.shapes.tree.steps[path])
        usual = [each for each in _TYPES if schema.row_types[above] >> each & 1 and each != step]
        # Where there was never a value, its type is not known.
        if step == Step.ELEMENT or not set(usual) - {Step.NULL, Step.EMPTY}:
            return None
        is_json, witnesses = schema.tree.is_json, self._count_witnesses(path, above)
        # In XML all is text, and only what was always a number, or never empty, can change.
        if (
            not is_json
            and (step == Step.NUMBER or Step.STRING in usual)
            and (step != Step.EMPTY or len(usual) > 1)
        ):
            return None
        is_firm = is_json and step != Step.NULL and self._links[path] < 0
        is_firm &= schema.is_regular[schema.usage.kinds[above]]
        is_firm &= schema.row_links.n_having[above] >= self.limits.fewest_witnesses
        is_sure = not n_alike and (is_firm or witnesses >= self.limits.enough_items)
        is_sure &= is_json or self._links[path] < 0
        full, short = self.shapes.tree.spell(path)
        reason = f"{short} is {_TYPES[step]}, not {' or '.join(map(_TYPES.__getitem__, usual))}"
        return Departure(Change("type", full, reason), short, bool(is_sure), n_alike, witnesses)

    def _repeated(self, only_sure: bool) -> Found:
        """Beyond all of the kind or, which is no alarm, beyond all but the most extreme."""
        shapes, rows, (fewest, most, witnesses) = self.shapes, self._rows, self.schema.counts
        # A count that never varies may not change at all; but what is repeated elsewhere may be.
        is_fixed = (fewest == most) & ((most > 1) | ~self.schema.row_links.is_repeated[:, None])
        factors, is_left = np.where(is_fixed, 1, self.limits.far), rows >= 0
        for n_alike in range(1 if only_sure else 2):
            is_more = shapes.most > (most * factors)[rows, n_alike]
            is_far = is_left & (is_more | (shapes.fewest < (fewest / factors)[rows, n_alike]))
            is_left &= ~is_far
            for entry in np.flatnonzero(is_far).tolist():
                row, (full, short) = rows[entry], shapes.tree.spell(shapes.paths[entry])
                word, counts = ("more", shapes.most) if is_more[entry] else ("fewer", shapes.fewest)
                ends = dict.fromkeys(f"{each[row, n_alike]:,}" for each in (fewest, most))
                reason = (
                    f"{short} occurs {plural(counts[entry], 'time')}, against {' to '.join(ends)}"
                )
                is_sure = not n_alike and witnesses[row] >= self.limits.enough_items
                yield (
                    shapes.owners[entry],
                    Departure(Change(word, full, reason), short, is_sure, n_alike, witnesses[row]),
                )


def _all(count: int) -> str:
    return "the one document" if count == 1 else f"all {count:,} documents"
