"""Finding a graph's communities, and the resolution at which to look for them.

The vertices are first gathered into tight knots. Most of the search then moves knots, which are
far fewer, and only its last steps look at single vertices again.
"""

import math
from dataclasses import dataclass

import numpy as np

from pysom.common.types import Array
from pysom.graphs.network import Network, count_of, groups_of_parts
from pysom.graphs.pieces import cut_oversized

# High enough that a knot seldom spreads over two communities, and low enough that it can fill one.
KNOT_RESOLUTION = 16.0
# Rounds on single vertices add a little modularity, so small graphs get as many as this work buys.
POLISHED_TIES, MOST_POLISHINGS = 400_000, 6
# Any graph gets another if moving its pieces gains this much, as where groups are faint.
UNSETTLED_GAIN = 0.003
# An estimated resolution is taken if it loses at most this much of the best modularity, and given
# up once it loses far more.
AFFORDABLE_LOSS, HOPELESS_LOSS = 0.005, 0.03
# Estimating ends when the resolution changes by under this share.
SETTLED_CHANGE, MOST_ESTIMATES = 0.05, 6
# Groups are distinct if they are too many for chance, and at half their own resolution those that
# stay apart have this share of the edges.
FEWEST_DISTINCT, DISTINCT_SHARE = 20, 0.95
# With fewer ties a vertex, a graph is nearly a tree, whose stars seem distinct but are not dense.
TREE_LIKE_DEGREE = 2.5


@dataclass(frozen=True)
class Communities:
    """Connected groups of vertices, made of small connected pieces."""

    pieces: Array  # of the vertices
    network: Network  # of the pieces
    of_pieces: Array
    resolution: float


def find_communities(
    network: Network, resolution: float | None, rng: np.random.Generator
) -> Communities:
    """Groups of high modularity. A ``resolution`` of None is chosen here."""
    knots = network.move_nodes(network.singletons(), max(KNOT_RESOLUTION, resolution or 0), rng)
    knot_network = network.contracted(knots)
    has_cycles = network.core.n_ties > TREE_LIKE_DEGREE * len(network)
    if resolution is None and has_cycles and (distinct := _distinct_knots(knot_network, rng)):
        groups, estimate = distinct
        return _move_vertices(network, knots, groups, estimate, rng)
    groups = knot_network.improve(knot_network.singletons(), resolution or 1, rng)
    usual = _move_vertices(network, knots, groups, resolution or 1, rng)
    if resolution is None and (estimated := _follow_estimates(usual, has_cycles, rng)):
        groups, estimate = estimated
        return _move_vertices(network, usual.pieces, groups, estimate, rng)
    return usual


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


def _move_vertices(
    network: Network, knots: Array, of_knots: Array, resolution: float, rng: np.random.Generator
) -> Communities:
    groups = network.move_nodes(of_knots[knots], resolution, rng)
    for _ in range(min(POLISHED_TIES // (network.core.n_ties + 1), MOST_POLISHINGS)):
        groups = network.move_parts(groups, resolution, rng)
    for _ in range(MOST_POLISHINGS):
        pieces, coarse = cut_oversized(network, network.connected_pieces(groups, knots), rng)
        before = groups_of_parts(groups, pieces)
        after = coarse.connected_pieces(coarse.improve(before, resolution, rng))
        gain = coarse.modularity(after, resolution) - coarse.modularity(before, resolution)
        if gain < UNSETTLED_GAIN:
            break
        groups = network.improve(after[pieces], resolution, rng)
    return Communities(pieces, coarse, after, resolution)


def _distinct_knots(knots: Network, rng: np.random.Generator) -> tuple[Array, float] | None:
    """The knots' groups and their resolution, if the knots are all but distinct already."""
    if not (estimate := estimate_resolution(knots, knots.singletons())):
        return None
    groups = knots.move_nodes(knots.singletons(), estimate / 2, rng)
    return (groups, estimate) if _stay_apart(knots, groups) else None


def _stay_apart(groups: Network, merged: Array) -> bool:
    # A component has nothing to merge with, so it is no evidence.
    is_tied = groups.core.degrees > 0
    volumes = groups.volumes() * is_tied
    is_apart = np.bincount(merged)[merged] == 1
    return bool(
        np.count_nonzero(is_tied) >= FEWEST_DISTINCT
        and volumes[is_apart].sum() >= DISTINCT_SHARE * volumes.sum()
    )


def _follow_estimates(
    usual: Communities, has_cycles: bool, rng: np.random.Generator
) -> tuple[Array, float] | None:
    """The pieces' groups and their resolution, if estimating it leads to other, sound groups."""
    network, groups, resolution = usual.network, usual.of_pieces, usual.resolution
    best = network.modularity(groups)
    for _ in range(MOST_ESTIMATES):
        estimate = estimate_resolution(network, groups)
        if not estimate or abs(estimate / resolution - 1) < SETTLED_CHANGE:
            break
        start = network.singletons() if estimate > resolution else groups
        groups, resolution = network.improve(start, estimate, rng), estimate
        if network.modularity(groups) < best - HOPELESS_LOSS:
            return None
    if count_of(groups) == count_of(usual.of_pieces):
        return None
    found = network.contracted(groups)
    is_sound = network.modularity(groups) >= best - AFFORDABLE_LOSS or (
        has_cycles and _stay_apart(found, found.move_nodes(found.singletons(), resolution / 2, rng))
    )
    return (groups, resolution) if is_sound else None
