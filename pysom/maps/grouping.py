"""From a map's units to a few groups: Ward's method on prototypes weighted by their hits."""

from dataclasses import dataclass

import numpy as np

from pysom.common.threads import serial_blas
from pysom.common.types import Array
from pysom.maps.clusters import by_size, cut, renumbered, ward_merges
from pysom.maps.communities.stability import REPEATS, best_matches
from pysom.maps.repairs import stray_weight
from pysom.maps.spaces import UnitSpace


@dataclass(frozen=True)
class Grouping:
    """The constants of the grouping. Units are grouped on demand, so a saved map holds these."""

    most_groups: int = 64  # that are chosen unasked
    # The silhouette that a cut must beat, to be preferred to leaving the ordinary items together.
    clear_silhouette: float = 0.45


@serial_blas()
def group_units(
    space: UnitSpace, hits: Array, spread: float, rule: Grouping, n_clusters: int | None
) -> Array:
    """Each unit's group, numbered from the heaviest down.

    ``spread`` is the mean squared distance from an item to its prototype.
    """
    used = np.flatnonzero(hits)
    if n_clusters is not None and n_clusters > len(used):
        raise ValueError(
            f"n_clusters={n_clusters}, but only {len(used)} units hold items. "
            "Ask for fewer, or fit a larger map."
        )
    to_used = space.squared_distances(np.arange(len(hits)), used)
    squared, weights = to_used[used], hits[used]
    groups = _group(squared, weights, spread, rule, n_clusters)
    nearest = to_used.argmin(axis=1)
    nearest[used] = np.arange(len(used))
    result: Array = by_size(groups, weights)[nearest]
    return result


def unit_stabilities(
    space: UnitSpace, hits: Array, spread: float, rule: Grouping, groups: Array
) -> Array:
    """For each of these groups of units, how much of it recurs if the hits are drawn anew."""
    used, rng = np.flatnonzero(hits), np.random.default_rng(0)
    squared, own, weights = space.squared_distances(used, used), groups[used], hits[used]
    counts = weights / min(np.median(weights), 1)
    with serial_blas():
        draws = (rng.gamma(counts).clip(min=1e-9) for _ in range(REPEATS))
        repeats = [_group(squared, drawn, spread, rule, int(own.max()) + 1) for drawn in draws]
    return np.asarray(np.mean([best_matches(own, each, weights) for each in repeats], axis=0))


def _group(
    squared: Array, weights: Array, spread: float, rule: Grouping, n_clusters: int | None
) -> Array:
    merges = ward_merges(squared, weights)
    if n_clusters == 1 or len(weights) == 1:
        return cut(merges, 1)
    # Items lie around their prototypes, not on them.
    distances = np.sqrt(squared + 2 * spread)
    best = clearest_cut(merges, distances, weights, rule.most_groups)
    # A few far items make "they and the rest" the best cut, whatever the rest looks like.
    is_ordinary = best == np.bincount(best, weights).argmax()
    has_strays = weights[~is_ordinary].sum() <= stray_weight(weights.sum())
    if not has_strays or is_ordinary.sum() < (n_clusters or 2):
        return best if n_clusters is None else cut(merges, n_clusters)
    among = np.ix_(is_ordinary, is_ordinary)
    inner = _group(squared[among], weights[is_ordinary], spread, rule, n_clusters)
    if n_clusters is None:
        best[is_ordinary] = best.max() + 1 + inner
        return renumbered(best)

    def clarity(groups: Array) -> float:
        groups = renumbered(groups[is_ordinary])
        if not groups.any():
            return rule.clear_silhouette
        own = weights[is_ordinary]
        return _silhouette(_summed_distances(distances[among], own, groups), own, groups)

    # Strays get some of the groups asked for only if the other items can spare them.
    joined = inner[squared[:, is_ordinary].argmin(axis=1)]
    joined[is_ordinary] = inner
    return max(cut(merges, n_clusters), joined, key=clarity)


def clearest_cut(merges: Array, distances: Array, weights: Array, most: int) -> Array:
    """Of the cuts into 2 to ``most`` groups, the coarsest with the best silhouette."""
    finest = cut(merges, min(len(weights), most))
    sums = _summed_distances(distances, weights, finest)
    firsts = np.unique(finest, return_index=True)[1]

    def clarity(groups: Array) -> float:
        return _silhouette(sums @ np.eye(groups.max() + 1)[groups[firsts]], weights, groups)

    return max((cut(merges, count) for count in range(2, len(firsts) + 1)), key=clarity)


def _summed_distances(distances: Array, weights: Array, groups: Array) -> Array:
    """(units, groups): to all the items of each group."""
    sums: Array = distances @ (np.eye(groups.max() + 1)[groups] * weights[:, None])
    return sums


def _silhouette(sums: Array, weights: Array, groups: Array) -> float:
    """The mean for items that stand at their units, ``weights`` of them at each."""
    means, rows = sums / np.bincount(groups, weights), np.arange(len(groups))
    inside = means[rows, groups]
    means[rows, groups] = np.inf
    outside = means.min(axis=1)
    widths = (outside - inside) / np.maximum(np.maximum(inside, outside), 1e-300)
    return float(np.average(widths, weights=weights))
