"""Two things that the batch rule cannot do by itself.

A *stray* is an item so far from the rest that it would drag every prototype towards it. Strays sit
the training out, and then get units of their own. And a unit between two far groups stays empty
for good, even while two other groups share a unit: it is given one of them.

Only distances between items are used, so vectors, kernels and dissimilarities share the code. A map
that starts from given prototypes follows the batch rule and nothing else.
"""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from pysom.common.types import Array
from pysom.maps.grid import Grid
from pysom.maps.search import spread_rows
from pysom.maps.training import SQUARED_DISTANCE, WEIGHT, Learner, Plan, Trained, run_epochs, sum_up

# A stray lies this many times as far from the middle as all but a few items.
STRAY_FACTOR = 5.0
# Strays get at most one unit in this many, and a map with fewer units gives up none in use.
UNITS_PER_STRAY_SEAT = 16
# A unit is looked into if it has this share of the map's squared error.
TROUBLED_SHARE = 0.04
# It holds separate groups if parting them removes this share of its scatter, and the squared gap
# between them is this many times the scatter of the tighter group. A few items can be close by
# chance, so they must lie STRAY_FACTOR times the map's usual error away.
LEAST_GAIN, LEAST_GAP = 0.2, 8.0
# On a small map with no empty unit, one is spare if its loss is under this share of the gain.
SMALL_MAP, MOST_LOSS = 36, 0.25
SAMPLED_ITEMS, MIDDLE_ITEMS, MOST_ROUNDS = 64, 48, 12


class ItemSpace(Protocol):
    def squared_between(self, items: Array) -> Array:
        """(len(items), len(items)), for a few items."""

    def distances_from(self, item: int) -> Array:
        """To every item."""


class Repairable(Learner, Protocol):
    def squared_to_units(self, items: Array) -> Array:
        """(len(items), units), for a few items."""

    def seat(self, unit: int, items: Array, shares: Array) -> None:
        """Put a prototype at the middle of a few items."""

    def reweigh(self, weights: Array) -> None:
        """Use these weights from the next assignment on."""


@dataclass(frozen=True)
class Strays:
    items: Array
    reach: float  # the other items lie within this distance of the middle

    def left_out_of(self, weights: Array) -> Array:
        if not len(self.items):
            return weights
        calm = weights.copy()
        calm[self.items] = 0
        return calm


NO_STRAYS = Strays(np.empty(0, np.intp), np.inf)


def stray_weight(total: float) -> float:
    """What "a few" items weigh at most: 1% of all, or up to three of a small set."""
    return max(0.01 * total, min(3.0, 0.05 * total))


def find_strays(space: ItemSpace, weights: Array, plan: Plan) -> Strays:
    if not isinstance(plan.init, str):
        return NO_STRAYS
    items = np.flatnonzero(weights)
    sample = spread_rows(items, MIDDLE_ITEMS)
    middle = sample[np.median(space.squared_between(sample), axis=1).argmin()]
    distances = space.distances_from(int(middle))[items]
    # Mostly, more than a few items are near enough to the farthest, and no sort is needed.
    if weights[items[STRAY_FACTOR * distances >= distances.max()]].sum() > stray_weight(
        weights.sum()
    ):
        return NO_STRAYS
    order = np.argsort(-distances)
    heavier = np.cumsum(weights[items[order]])
    reach = distances[order[np.searchsorted(heavier, stray_weight(heavier[-1]), "right")]]
    return Strays(items[distances > STRAY_FACTOR * reach], float(reach)) if reach else NO_STRAYS


def train_and_repair(
    learner: Repairable, space: ItemSpace, weights: Array, strays: Strays, plan: Plan
) -> Trained:
    """``learner`` starts with the strays left out of ``weights``."""
    totals, tallies = run_epochs(learner, plan)
    for _ in range(MOST_ROUNDS if isinstance(plan.init, str) else 0):
        if not _part_groups(learner, space, strays.left_out_of(weights), tallies, plan.grid):
            break
        tallies = learner.assign()
    # Clusters are judged against the scatter of the ordinary items.
    scatter = float(tallies[:, SQUARED_DISTANCE].sum() / tallies[:, WEIGHT].sum())
    seats = np.empty(0, np.intp)
    if len(strays.items):
        seats = _seat_strays(learner, space, weights, strays, plan.grid)
        learner.reweigh(weights)
        tallies = learner.assign()
    totals[-1] = tallies.sum(axis=0)
    return replace(sum_up(learner, plan, totals), mean_squared_distance=scatter, stray_units=seats)


def _part_groups(
    learner: Repairable, space: ItemSpace, weights: Array, tallies: Array, grid: Grid
) -> bool:
    """Give spare units to separate groups that share one. Returns whether any were."""
    errors, hits = tallies[:, SQUARED_DISTANCE], tallies[:, WEIGHT]
    troubled = np.flatnonzero(errors > TROUBLED_SHARE * errors.sum())
    empty = np.flatnonzero(hits == 0)
    if not len(troubled) or not (len(empty) or 2 < grid.n_units <= SMALL_MAP):
        return False
    labels, has_parted = np.where(weights > 0, learner.winners()[0], -1), False
    mean_error, one_item = errors.sum() / hits.sum(), min(1, weights[weights > 0].mean())
    few = max(stray_weight(hits.sum()), 2.5 * one_item)
    for unit in troubled[np.argsort(-errors[troubled], kind="stable")]:
        items, shares = _members(labels, weights, unit)
        is_apart, gain = _separate_group(
            space.squared_between(items), shares, few / hits[unit], mean_error
        )
        if not gain:
            continue
        if len(empty):
            spare = empty[grid.distances(empty, unit).argmin()]
            empty = empty[empty != spare]
        else:
            losses = hits * [_loss(learner, labels, weights, other) for other in range(len(hits))]
            losses[unit] = np.inf
            if losses[spare := losses.argmin()] > MOST_LOSS * gain * hits[unit]:
                continue
        # The group that is nearer to the spare prototype moves, which keeps the map in order.
        squared = learner.squared_to_units(items)[:, spare]
        means = [np.average(squared[side], weights=shares[side]) for side in (is_apart, ~is_apart)]
        moves = is_apart if means[0] <= means[1] else ~is_apart
        for target, side in ((spare, moves), (unit, ~moves)):
            learner.seat(target, items[side], shares[side] / shares[side].sum())
        has_parted = True
        if not len(empty):
            break
    return has_parted


def _members(labels: Array, weights: Array, unit: int) -> tuple[Array, Array]:
    items = spread_rows(np.flatnonzero(labels == unit), SAMPLED_ITEMS)
    return items, weights[items] / weights[items].sum()


def _loss(learner: Repairable, labels: Array, weights: Array, unit: int) -> float:
    """How much the mean squared error of a unit's items would grow without it."""
    items, shares = _members(labels, weights, unit)
    nearest = np.sort(learner.squared_to_units(items), axis=1)
    return float(shares @ (nearest[:, 1] - nearest[:, 0]))


def _separate_group(
    squared: Array, shares: Array, few: float, mean_error: float
) -> tuple[Array, float]:
    """Which items form a group apart, and the scatter that parting removes: 0 if there is none.

    ``few`` is the share of this unit that a few items make up.
    """
    if len(shares) < 2:
        return np.zeros(len(shares), bool), 0.0
    # The group is sought around the outermost item.
    order = np.argsort(squared[(squared * shares).sum(axis=1).argmax()], kind="stable")
    terms = (squared * shares * shares[:, None])[np.ix_(order, order)]

    def scatters(terms: Array, shares: Array) -> Array:
        """Of the first item, the first two, and so on."""
        return np.asarray(
            np.tril(terms, -1).sum(axis=1).cumsum() / shares.cumsum().clip(min=1e-300)
        )

    near, far = scatters(terms, shares[order]), scatters(terms[::-1, ::-1], shares[order][::-1])
    whole, parted = near[-1], near[:-1] + far[-2::-1]
    last = int(parted.argmin())
    is_apart = np.isin(np.arange(len(order)), order[: last + 1])
    gap, share = squared[np.ix_(is_apart, ~is_apart)].min(), shares[is_apart].sum()
    least_gap = STRAY_FACTOR**2 * mean_error
    if few < share < 1 - few:
        least_gap = LEAST_GAP * min(near[last] / share, far[-2 - last] / (1 - share))
    is_separate = parted[last] < (1 - LEAST_GAIN) * whole and gap > max(
        whole, mean_error, least_gap
    )
    return is_apart, float(whole - parted[last]) if is_separate else 0.0


def _seat_strays(
    learner: Repairable, space: ItemSpace, weights: Array, strays: Strays, grid: Grid
) -> Array:
    """Each heap of strays takes an empty unit near its winner or, failing that, the least used."""
    labels, hits = learner.winners()
    n_seats = grid.n_units // UNITS_PER_STRAY_SEAT or int(not hits.all())
    items = spread_rows(strays.items, SAMPLED_ITEMS)
    squared, heads = space.squared_between(items), [0]
    while len(heads) < n_seats and (gaps := squared[heads].min(axis=0)).max() > strays.reach**2:
        heads.append(int(gaps.argmax()))
    heaps = squared[heads].argmin(axis=0)
    for heap, head in enumerate(heads[:n_seats]):
        free = np.flatnonzero(hits == hits.min())
        unit = free[grid.distances(free, labels[items[head]]).argmin()]
        hits[unit] = np.inf
        members = items[heaps == heap]
        learner.seat(unit, members, weights[members] / weights[members].sum())
    return np.flatnonzero(np.isinf(hits))
