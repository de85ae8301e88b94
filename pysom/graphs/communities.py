"""Finding a graph's communities.

The vertices are first gathered into tight knots. Most of the search then moves knots, which are
far fewer, and only its last steps look at single vertices again. The communities cut the
knots into connected pieces, and those are grown into the few thousand cells that go on the map.
"""

from dataclasses import replace

import numpy as np

from pysom.common.types import Array
from pysom.graphs.network import Level, Network, groups_of_parts
from pysom.graphs.pieces import cut_oversized, grow
from pysom.graphs.resolution import better_resolution, distinct_knots

# High enough that a knot seldom spreads over two communities, and low enough that it can fill one.
KNOT_RESOLUTION = 16.0
# Rounds on single vertices add a little modularity, so small graphs get as many as this work buys.
POLISHED_TIES, MOST_POLISHINGS = 400_000, 6
# Any graph gets another if moving its pieces gains this much, as where groups are faint.
UNSETTLED_GAIN = 0.003
# Below this modularity, chance alone could have made the groups of a sparse graph.
FAINT_MODULARITY, DETOUR_RESOLUTION = 0.4, 0.7


def find_communities(network: Network, resolution: float | None, rng: np.random.Generator) -> Level:
    """Connected groups of high modularity, made of cells. A resolution of None is chosen here."""
    knots = network.move_nodes(network.singletons(), max(KNOT_RESOLUTION, resolution or 0), rng)
    coarse = network.contracted(knots)
    start = Level(knots, coarse, coarse.singletons(), resolution or 1.0)
    if resolution is None and (distinct := distinct_knots(network, start, rng)):
        return _as_cells(_move_vertices(network, distinct, rng), rng)
    start = replace(start, groups=coarse.improve(start.groups, start.resolution, rng))
    pieces = _move_vertices(network, start, rng)
    del coarse, start  # large, in a large graph
    if better := _try_coarser(network, pieces, rng):
        pieces = better
    cells = _as_cells(pieces, rng)
    if resolution is None and (other := better_resolution(network, pieces, cells, rng)):
        return _as_cells(_move_vertices(network, other, rng), rng)
    return cells


def _move_vertices(network: Network, start: Level, rng: np.random.Generator) -> Level:
    """Better communities, whose nodes are the connected pieces into which they cut the old."""
    groups = network.move_nodes(start.groups[start.of_vertices], start.resolution, rng)
    return _polish(network, start.of_vertices, groups, start.resolution, rng)


def _try_coarser(network: Network, found: Level, rng: np.random.Generator) -> Level | None:
    """Better communities by way of a lower resolution, if the graph's are faint.

    Large faint groups get cut into shreds, each tied too tightly by chance to merge with another.
    """
    resolution, lower = found.resolution, DETOUR_RESOLUTION * found.resolution
    if found.network.modularity(found.groups) > FAINT_MODULARITY:
        return None
    merged = found.network.improve(found.groups, lower, rng)
    groups = network.move_nodes(merged[found.of_vertices], lower, rng)
    groups = network.move_nodes(groups, resolution, rng)
    if network.modularity(groups, resolution) <= found.network.modularity(found.groups, resolution):
        return None
    return _polish(network, found.of_vertices, groups, resolution, rng)


def _polish(
    network: Network, knots: Array, groups: Array, resolution: float, rng: np.random.Generator
) -> Level:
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
