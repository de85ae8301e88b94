"""The names and traits of the clusters of a SOM of formats 1 and 2, from its means by unit."""

from dataclasses import dataclass

import numpy as np

from pysom.common.types import Array
from pysom.maps.describing.cluster import Cluster
from pysom.maps.repairs import stray_weight

MOST_TRAITS, MOST_EXAMPLES = 10, 5
# A cluster's first trait, and each later one, is this many deviations from the other items' mean.
LEAST_FIRST_STRENGTH, LEAST_STRENGTH = 0.1, 0.5


@dataclass(frozen=True)
class UnitSummary:
    """What ``describe`` needs of the training items, for each unit."""

    means: Array  # (units, features), in the columns' own units
    examples: Array  # the item nearest to the prototype, or -1

    @classmethod
    def of(cls, means: Array, labels: Array, distances: Array) -> "UnitSummary":
        least, examples = np.full(len(means), np.inf), np.full(len(means), -1)
        np.minimum.at(least, labels, distances)
        nearest = np.flatnonzero(distances == least[labels])
        units, firsts = np.unique(labels[nearest], return_index=True)
        examples[units] = nearest[firsts]
        return cls(means, examples)


@dataclass(frozen=True)
class Features:
    names: list[str]
    is_category: Array
    scales: Array  # what the map divided them by


def describe_clusters(
    groups: Array,
    hits: Array,
    sizes: Array,
    units: UnitSummary,
    features: Features,
    names: list[str] | None,
) -> list[Cluster]:
    """``groups`` and ``hits`` are by unit, and ``sizes`` by group."""
    means, weights = units.means.astype(np.float64), np.bincount(groups, hits)
    # A few strays would make every other cluster seem low in their column.
    is_ordinary = weights > stray_weight(weights.sum())
    if weights[is_ordinary].sum() < weights.sum() / 2:
        is_ordinary[:] = True
    ordinary_hits = hits * is_ordinary[groups]
    spread = np.average(np.square(means - _mean(means, ordinary_hits)), 0, ordinary_hits)
    clusters: list[Cluster] = []
    for group, size in enumerate(sizes.tolist()):
        is_inside = groups == group
        other_hits = ordinary_hits * ~is_inside
        inside = _mean(means, hits * is_inside)
        outside = _mean(means, other_hits if other_hits.any() else hits)
        columns = _telling_columns(inside, outside, spread, features.is_category)
        worded = [_trait(features, at, inside[at], outside[at]) for at in columns]
        members = np.flatnonzero(is_inside & (units.examples >= 0))
        gaps = np.square((means[members] - inside) / features.scales).sum(axis=1)
        examples = units.examples[members[np.argsort(gaps, kind="stable")[:MOST_EXAMPLES]]]
        clusters.append(
            Cluster(
                group,
                _name([short for short, _ in worded], group, {each.name for each in clusters}),
                size,
                [f"{short} ({figures})" for short, figures in worded],
                [names[item] if names else str(item) for item in examples.tolist()],
            )
        )
    return clusters


def _mean(means: Array, weights: Array) -> Array:
    return np.asarray(np.einsum("i,ij->j", weights / weights.sum(), means))


def _telling_columns(inside: Array, outside: Array, spread: Array, is_category: Array) -> list[int]:
    gaps = np.abs(inside - outside)
    gaps[gaps <= 1e-6 * np.maximum(np.abs(inside), np.abs(outside))] = 0  # rounding
    strengths = gaps / np.maximum(np.sqrt(spread), 1e-9 * gaps + 1e-300)
    # What a cluster is says more than what it is not.
    strengths[is_category & (inside < outside)] *= 0.5
    order = np.argsort(-strengths, kind="stable")[:MOST_TRAITS].tolist()
    if strengths[order[0]] <= LEAST_FIRST_STRENGTH:
        return []
    return [order[0], *(at for at in order[1:] if strengths[at] > LEAST_STRENGTH)]


def _trait(features: Features, at: int, inside: float, outside: float) -> tuple[str, str]:
    name, is_high = features.names[at], inside > outside
    if features.is_category[at]:
        return name if is_high else f"seldom {name}", f"{inside:.0%} against {outside:.0%}"
    # Enough digits to tell the two apart, be they years or concentrations.
    size = max(abs(inside), abs(outside))
    digits = max(3, 2 + int(np.log10(size / abs(inside - outside))))
    own, others = (_figure(value, digits) for value in (inside, outside))
    return f"{'high' if is_high else 'low'} {name}", f"{own} against {others}"


def _figure(value: float, digits: int) -> str:
    return f"{value:.0f}" if 10**digits <= abs(value) < 1e12 else f"{value:.{digits}g}"


def _name(traits: list[str], group: int, taken: set[str]) -> str:
    choices = (", ".join(traits[:count]) for count in (2, 3, 4))
    fallback = ", ".join([*traits[:2], f"cluster {group}"])
    return next((name for name in choices if name and name not in taken), fallback)
