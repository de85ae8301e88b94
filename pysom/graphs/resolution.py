"""Choosing the resolution.

Plain modularity, at resolution 1, merges the small communities of a large graph. The resolution
that fits best finds those, but cuts real sparse graphs far too finely. So it is taken only where
its groups lose almost no modularity, or are plainly distinct.
"""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from pysom.common.types import Array
from pysom.graphs.pieces import MOST_PIECES
from pysom.maps.communities.network import Level, Network, count_of, groups_of_parts

# An estimated resolution is taken if it loses at most this much of the best modularity, and given
# up once it loses far more.
AFFORDABLE_LOSS, HOPELESS_LOSS = 0.005, 0.03
# Estimating ends when the resolution changes by under this share.
SETTLED_CHANGE, MOST_ESTIMATES = 0.05, 6
# A fresh start splits groups more surely, and on a network this small it costs little.
RESTARTED_TIES = 40_000
# Another resolution must change the number of groups by this share to be worth its loss.
SAME_FINENESS = 0.01
# Groups are distinct if they are too many for chance, and at half their own resolution those that
# stay apart have this share of the edges.
FEWEST_DISTINCT, DISTINCT_SHARE = 20, 0.95
# Knots with fewer vertices than this, on average, are fragments; testing many would be slow.
SMALLEST_DISTINCT = 10
# With fewer ties a vertex, a graph is nearly a tree, whose stars seem distinct but are not dense.
TREE_LIKE_DEGREE = 2.5


def better_resolution(
    vertices: Network, pieces: Level, cells: Level, rng: np.random.Generator
) -> Level | None:
    """The pieces' groups at the estimated resolution, if those differ and are sound."""
    # Cells are few, so they tell cheaply whether another resolution has a chance.
    best = cells.network.modularity(cells.groups)
    other = _follow_estimates(cells, best - HOPELESS_LOSS, rng)
    if other is None or _are_as_fine(cells, other):
        return None
    if len(pieces.network) > len(cells.network):
        groups = other.groups[groups_of_parts(cells.of_vertices, pieces.of_vertices)]
        other = _follow_estimates(replace(pieces, groups=groups), best - HOPELESS_LOSS, rng)
    if other is None or other.network.modularity(other.groups) >= best - AFFORDABLE_LOSS:
        return other
    return other if not _is_tree_like(vertices) and _are_distinct(other, rng) else None


def estimate_resolution(network: Network, groups: Array) -> float | None:
    """The resolution at which modularity is the likelihood of these groups (Newman 2016).

    It is the logarithmic mean of the densities within and between them, each relative to chance.
    None if no edge is between them, or they are no denser within.
    """
    within, by_chance = network.shares(groups)
    if not 0 < by_chance < within < 1 - 1e-12:
        return None
    inner, outer = within / by_chance, (1 - within) / (1 - by_chance)
    return (inner - outer) / math.log(inner / outer) if inner / outer > 1 else None


def distinct_knots(vertices: Network, knots: Level, rng: np.random.Generator) -> Level | None:
    """The knots at their own resolution, if a few merges make them distinct."""
    network = knots.network
    most_knots = max(MOST_PIECES, len(vertices) / SMALLEST_DISTINCT)
    if len(network) > most_knots or _is_tree_like(vertices):
        return None
    if not (estimate := estimate_resolution(network, knots.groups)):
        return None
    groups = network.move_nodes(knots.groups, estimate, rng)
    merged = replace(knots, groups=groups, resolution=estimate)
    return merged if 2 * count_of(groups) > len(network) and _are_distinct(merged, rng) else None


def _are_distinct(level: Level, rng: np.random.Generator) -> bool:
    groups = level.network.contracted(level.groups)
    # A component has nothing to merge with, so it is no evidence.
    is_tied = groups.core.degrees > 0
    if np.count_nonzero(is_tied) < FEWEST_DISTINCT:
        return False
    merged = groups.move_nodes(groups.singletons(), level.resolution / 2, rng)
    is_apart, volumes = np.bincount(merged)[merged] == 1, groups.volumes() * is_tied
    return bool(volumes[is_apart].sum() >= DISTINCT_SHARE * volumes.sum())


def _are_as_fine(first: Level, second: Level) -> bool:
    # The share that chance puts within groups is 1 / their number, if tiny ones are not counted.
    chances = [level.network.shares(level.groups)[1] for level in (first, second)]
    return min(chances) >= (1 - SAME_FINENESS) * max(chances)


def _follow_estimates(
    level: Level, least_modularity: float, rng: np.random.Generator
) -> Level | None:
    """Estimate the resolution and regroup, in turn. None if modularity falls too low."""
    network = level.network
    for _ in range(MOST_ESTIMATES):
        estimate = estimate_resolution(network, level.groups)
        if not estimate or abs(estimate / level.resolution - 1) < SETTLED_CHANGE:
            break
        groups = network.improve(level.groups, estimate, rng)
        if network.core.n_ties <= RESTARTED_TIES and network.modularity(groups) >= least_modularity:
            fresh = network.improve(network.singletons(), estimate, rng)
            groups = max(groups, fresh, key=partial(network.modularity, resolution=estimate))
        if network.modularity(groups) < least_modularity:
            return None
        level = replace(level, groups=groups, resolution=estimate)
    return level


def _is_tree_like(vertices: Network) -> bool:
    return vertices.core.n_ties < TREE_LIKE_DEGREE * len(vertices)
