"""Finding a graph's communities, and the resolution at which to look for them.

The vertices are first gathered into tight knots. Most of the search then moves knots, which are
far fewer, and only its last steps look at single vertices again.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from pysom.common.types import Array
from pysom.graphs.network import Network, count_of, groups_of_parts
from pysom.graphs.pieces import MOST_PIECES, cut_oversized, grow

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
# Another resolution must change the number of groups by this share to be worth its loss.
SAME_FINENESS = 0.01
# Groups are distinct if they are too many for chance, and at half their own resolution those that
# stay apart have this share of the edges.
FEWEST_DISTINCT, DISTINCT_SHARE = 20, 0.95
# Knots with fewer vertices than this, on average, are fragments; testing many would be slow.
SMALLEST_DISTINCT = 10
# With fewer ties a vertex, a graph is nearly a tree, whose stars seem distinct but are not dense.
TREE_LIKE_DEGREE = 2.5


@dataclass(frozen=True)
class Level:
    """The communities, as groups of small connected sets of vertices."""

    of_vertices: Array  # each vertex's node
    network: Network
    groups: Array  # each node's community
    resolution: float


def find_communities(network: Network, resolution: float | None, rng: np.random.Generator) -> Level:
    """Connected groups of high modularity, made of cells. A resolution of None is chosen here."""
    knots = network.move_nodes(network.singletons(), max(KNOT_RESOLUTION, resolution or 0), rng)
    coarse = network.contracted(knots)
    start = Level(knots, coarse, coarse.singletons(), resolution or 1.0)
    has_cycles = network.core.n_ties > TREE_LIKE_DEGREE * len(network)
    if resolution is None and has_cycles and (distinct := _distinct_knots(start, rng)):
        return _as_cells(_move_vertices(network, distinct, rng), rng)
    start = replace(start, groups=coarse.improve(start.groups, start.resolution, rng))
    pieces = _move_vertices(network, start, rng)
    del coarse, start  # large, in a large graph
    cells = _as_cells(pieces, rng)
    if resolution is not None:
        return cells

    # Cells are few, so they tell cheaply whether another resolution has a chance.
    best = cells.network.modularity(cells.groups)
    other = _follow_estimates(cells, best - HOPELESS_LOSS, rng)
    if other is None or _are_as_fine(cells, other):
        return cells
    if len(pieces.network) > len(cells.network):
        other = replace(
            pieces, groups=other.groups[groups_of_parts(cells.of_vertices, pieces.of_vertices)]
        )
        other = _follow_estimates(other, best - HOPELESS_LOSS, rng)
    if other and (
        other.network.modularity(other.groups) >= best - AFFORDABLE_LOSS
        or (has_cycles and _are_distinct(other, rng))
    ):
        return _as_cells(_move_vertices(network, other, rng), rng)
    return cells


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


def _move_vertices(network: Network, start: Level, rng: np.random.Generator) -> Level:
    """Better communities, whose nodes are the connected pieces into which they cut the old."""
    knots, resolution = start.of_vertices, start.resolution
    groups = network.move_nodes(start.groups[knots], resolution, rng)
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
    return Level(pieces, coarse, after, resolution)


def _as_cells(pieces: Level, rng: np.random.Generator) -> Level:
    cells, network = grow(pieces.network, np.bincount(pieces.of_vertices), pieces.groups, rng)
    groups = groups_of_parts(pieces.groups, cells)
    return Level(cells[pieces.of_vertices], network, groups, pieces.resolution)


def _distinct_knots(knots: Level, rng: np.random.Generator) -> Level | None:
    """The knots at their own resolution, if a few merges make them distinct."""
    network = knots.network
    if len(network) > max(MOST_PIECES, len(knots.of_vertices) / SMALLEST_DISTINCT):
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
        start = network.singletons() if estimate > level.resolution else level.groups
        level = replace(level, groups=network.improve(start, estimate, rng), resolution=estimate)
        if network.modularity(level.groups) < least_modularity:
            return None
    return level
