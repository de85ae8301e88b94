"""Why a document is unusual, beside the other documents of its kind."""

from dataclasses import replace

import numpy as np

from pysom.common.types import Array
from pysom.maps.describing.company import Company
from pysom.maps.describing.limits import ChangeLimits
from pysom.maps.describing.oddity import Oddity
from pysom.trees.features.space import Block, FeatureSpace
from pysom.trees.features.text import TextRule
from pysom.trees.forest.container import Forest
from pysom.trees.mapping.departures import Comparison, Departure
from pysom.trees.mapping.facts import DocumentFacts
from pysom.trees.mapping.paths import Shapes
from pysom.trees.mapping.schema import Schema


def find_oddities(schema: Schema, shapes: Shapes, company: Company) -> list[Oddity]:
    comparison, sizes = Comparison(schema, shapes), np.bincount(schema.kinds)
    departures, changes, oddities = comparison.departures(), comparison.changes(), []
    for item, shape in enumerate(shapes.of_items.tolist()):
        kind, is_member = (
            comparison.kinds[shape],
            int(company.is_member(item) and not changes[shape]),
        )
        if comparison.is_known[shape] and sizes[kind] > is_member:
            oddity = Oddity(*company.whereabouts(item, among=schema.kinds, group=kind))
            oddity = _with_reasons(oddity, departures[shape], is_member, schema.limits)
        else:
            names, counts = shapes.names_of(shape), schema.name_counts
            rare = [name for name in names if counts.get(name, 0) <= is_member]
            oddity = Oddity(*company.whereabouts(item), rare, is_unique=bool(rare))
            if company.distance(item) > schema.limits.alike_distance:
                oddity = replace(oddity, nearest=None, cluster=None)
            elif not is_member:
                oddity = replace(oddity, differences=["It is of no kind that the map has seen"])
        oddities.append(replace(oddity, changes=[*changes[shape]]))
    return oddities


def _with_reasons(
    oddity: Oddity, departures: list[Departure], is_member: int, limits: ChangeLimits
) -> Oddity:
    """A training document is no witness for itself."""
    rare: list[str] = []
    missing, differences, is_unique = [], [], True
    for each in departures:
        n_others, change = each.n_alike - is_member, each.change.change
        if change == "missing" and n_others <= 0:
            missing.append(each.short_path)
        elif change == "new" and n_others <= limits.rare_share * each.n_witnesses:
            # What lies below a rare path is as rare, and says nothing more.
            if not each.short_path.startswith(
                tuple(above + mark for above in rare[-20:] for mark in "/.[")
            ):
                rare.append(each.short_path)
                is_unique &= each.n_anywhere is not None and bool(each.n_anywhere <= is_member)
        elif change not in ("missing", "new") and n_others <= 0:
            differences.append(each.change.reason)
    is_unique &= bool(rare)
    return replace(oddity, rare=rare, is_unique=is_unique, missing=missing, differences=differences)


def with_rare_words(
    oddities: list[Oddity],
    forest: Forest,
    rules: tuple[TextRule, ...],
    facts: DocumentFacts,
    limits: ChangeLimits,
    threads: int,
) -> list[Oddity]:
    """For the documents that have no other reason."""
    plain = [
        at for at, own in enumerate(oddities) if not (own.rare or own.missing or own.differences)
    ]
    if not plain or not (known := facts.known_words):
        return oddities
    features = FeatureSpace((Block("words"),), rules).features(forest[plain], threads)
    (counts,), words = features.counts, features.names(np.arange(len(features.keys)))
    is_rare: Array = np.array(
        [word not in known and facts.merit_of(word) == 1 for word in words], bool
    )
    oddities = list(oddities)
    for at, start, end in zip(plain, counts.matrix.indptr, counts.matrix.indptr[1:], strict=False):
        own = counts.matrix.indices[start:end]
        if len(own) and is_rare[own].mean() >= limits.rare_words_share:
            times = dict(zip(own.tolist(), counts.matrix.data[start:end].tolist(), strict=True))
            ranked = sorted(
                (-times[each], -len(words[each]), words[each]) for each in own[is_rare[own]]
            )
            rare = [word for *_, word in ranked[: limits.most_words]]
            oddities[at] = replace(oddities[at], rare=rare)
    return oddities
