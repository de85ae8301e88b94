"""The variants of one kind of document, which shade into each other.

News items, programs or sentences leave no gaps at which to cut. But they do form crowds. So each
document links its unit to the few units that are nearest to it, and the variants are the
communities of that graph (after Tasdemir and Merenyi 2009).
"""

import numpy as np
from scipy import sparse

from pysom.common.types import Array
from pysom.graphs.communities import find_communities
from pysom.graphs.network import Network
from pysom.trees.mapping.geometry import blocks_of

LINKED_UNITS = 4  # for each document; its own is nearly always among them
# At 1, the highest modularity, even an evenly filled region is cut into several patches.
RESOLUTION = 0.5


def link_units(points: Array, masses: Array, units: Array, centres: Array) -> Array:
    """(units, units), symmetric: the mass of the documents on one that are near the other."""
    size, count = len(centres), min(LINKED_UNITS, len(centres))
    centres = centres.astype(points.dtype)
    halves, nearest = np.square(centres).sum(axis=1) / 2, np.empty((len(points), count), np.intp)
    for block in blocks_of(len(points)):
        remoteness = halves - points[block] @ centres.T
        nearest[block] = np.argpartition(remoteness, count - 1)[:, :count]
    pairs = units[:, None] * size + nearest
    links = np.bincount(pairs.ravel(), masses.repeat(count), size**2).reshape(size, size)
    return links + links.T


def find_variants(links: Array, rng: np.random.Generator) -> Array:
    """Each unit's variant. Units that no chain of links joins are never in the same one."""
    found = find_communities(Network.of_groups(sparse.csr_matrix(links), 1), RESOLUTION, rng)
    variants: Array = found.groups[found.of_vertices]
    return variants
