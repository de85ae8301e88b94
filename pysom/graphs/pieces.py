"""Cutting groups of vertices into a few thousand connected pieces."""

import numpy as np

from pysom.common.types import Array
from pysom.maps.communities.network import Network, count_of, groups_of_parts

# A piece is grown until it holds 1 / MOST_PIECES of the vertices: about four pieces a unit of the
# largest automatic map. One that is OVERSIZE times larger would overfill a unit.
MOST_PIECES, OVERSIZE = 4000, 8
# Growing ends with a round that leaves more than this share of the pieces.
STALLED_SHARE = 0.9


def grow(
    network: Network, sizes: Array, groups: Array, rng: np.random.Generator
) -> tuple[Array, Network]:
    """Join small nodes to neighbours in their groups. Returns the pieces and their network."""
    pieces, least = network.singletons(), sizes.sum() / MOST_PIECES
    while count_of(joined := network.join_small_nodes(groups, sizes, least, rng)) < len(network):
        is_stalled = count_of(joined) > STALLED_SHARE * len(network)
        pieces, network = joined[pieces], network.contracted(joined)
        sizes, groups = np.bincount(joined, sizes), groups_of_parts(groups, joined)
        if is_stalled:
            break
    return pieces, network


def cut_oversized(
    network: Network, pieces: Array, rng: np.random.Generator
) -> tuple[Array, Network]:
    """The same pieces, with the large ones grown anew from their vertices; and their network."""
    size = len(network)
    if size <= MOST_PIECES:
        return network.singletons(), network
    is_large = np.bincount(pieces) > OVERSIZE * size / MOST_PIECES
    if is_large.any():
        is_cut, least = is_large[pieces], size / MOST_PIECES
        parts = network.join_small_nodes(pieces, np.where(is_cut, 1.0, least), least, rng)
        pieces = _without_gaps(np.where(is_cut, len(is_large) + parts, pieces))
    return pieces, network.contracted(pieces)


def _without_gaps(groups: Array) -> Array:
    numbers: Array = np.cumsum(np.bincount(groups) > 0, dtype=np.int32) - 1
    return numbers[groups]
