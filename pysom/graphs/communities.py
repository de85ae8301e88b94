"""Finding a graph's communities.

The vertices are first gathered into tight knots. Most of the search then moves knots, which are
far fewer, and only its last steps look at single vertices again. The communities cut the
knots into connected pieces, and those are grown into the few thousand cells that go on the map.
"""

from dataclasses import dataclass

import numpy as np

from pysom.common.types import Array
from pysom.graphs.pieces import cut_oversized, grow
from pysom.graphs.resolution import better_resolution, distinct_knots
from pysom.maps.communities.network import Level, Network, groups_of_parts

# Rounds on single vertices add a little modularity, so small graphs get as many as this work buys.
POLISHED_TIES, MOST_POLISHINGS = 150_000, 6
# If moving the pieces gains this much, as where a knot has spread over two groups, the vertices
# move again and the pieces are cut anew.
UNSETTLED_GAIN = 0.003
# Below this modularity, chance alone could have made the groups of a sparse graph.
FAINT_MODULARITY, DETOUR_RESOLUTION = 0.4, 0.7


@dataclass(frozen=True)
class _Draft:
    """Each vertex's knot and community. It holds no network, which can rival the graph in size."""

    knots: Array
    groups: Array
    resolution: float

    @classmethod
    def of(cls, level: Level) -> "_Draft":
        return cls(level.of_vertices, level.groups[level.of_vertices], level.resolution)


def find_communities(network: Network, resolution: float | None, rng: np.random.Generator) -> Level:
    """Connected groups of high modularity, made of cells. A resolution of None is chosen here."""
    draft, is_chosen = _move_knots(network, resolution, rng)
    pieces = _polish(network, draft, rng)
    if coarser := _try_coarser(network, pieces, rng):
        del pieces
        pieces = _polish(network, coarser, rng)
    cells = _as_cells(pieces, rng)
    if is_chosen or not (other := better_resolution(network, pieces, cells, rng)):
        return cells
    draft = _Draft.of(other)
    del pieces, other
    return _as_cells(_polish(network, draft, rng), rng)


def draft_communities(network: Network, resolution: float, rng: np.random.Generator) -> Array:
    """Each vertex's community, without the last polish, which changes few."""
    return network.move_nodes(_move_knots(network, resolution, rng)[0].groups, resolution, rng)


def _move_knots(
    network: Network, resolution: float | None, rng: np.random.Generator
) -> tuple[_Draft, bool]:
    """The first communities, and whether their resolution is final."""
    knots = network.move_nodes(network.singletons(), resolution or 1.0, rng)
    coarse = network.contracted(knots)
    level = Level(knots, coarse, coarse.singletons(), resolution or 1.0)
    if resolution is None and (distinct := distinct_knots(network, level, rng)):
        return _Draft.of(distinct), True
    groups = coarse.improve(level.groups, level.resolution, rng)
    return _Draft(knots, groups[knots], level.resolution), resolution is not None


def _polish(network: Network, draft: _Draft, rng: np.random.Generator) -> Level:
    """Better communities, whose nodes are the connected pieces into which they cut the knots."""
    resolution = draft.resolution
    groups = network.move_nodes(draft.groups, resolution, rng)
    for _ in range(min(POLISHED_TIES // (network.core.n_ties + 1), MOST_POLISHINGS)):
        groups = network.move_parts(groups, resolution, rng)
    rounds_left = MOST_POLISHINGS
    while True:
        pieces, coarse = cut_oversized(network, network.connected_pieces(groups, draft.knots), rng)
        before = groups_of_parts(groups, pieces)
        after = coarse.connected_pieces(coarse.improve(before, resolution, rng))
        gain = coarse.modularity(after, resolution) - coarse.modularity(before, resolution)
        if gain < UNSETTLED_GAIN or not rounds_left:
            return Level(pieces, coarse, after, resolution)
        del coarse
        groups, rounds_left = network.move_nodes(after[pieces], resolution, rng), rounds_left - 1


def _try_coarser(network: Network, found: Level, rng: np.random.Generator) -> _Draft | None:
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
    return _Draft(found.of_vertices, groups, resolution)


def _as_cells(pieces: Level, rng: np.random.Generator) -> Level:
    cells, network = grow(pieces.network, np.bincount(pieces.of_vertices), pieces.groups, rng)
    groups = groups_of_parts(pieces.groups, cells)
    return Level(cells[pieces.of_vertices], network, groups, pieces.resolution)
