"""Where vertices stand: small components on the map, and each vertex within its unit."""

import numpy as np

from pysom.common.types import Array, Sparse
from pysom.maps.grid import Grid

GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
DISC_RADIUS = 0.42


def deal_components(components: Array, units: Array) -> Array:
    """Give each vertex one of ``units``: components whole, largest first, in about equal shares."""
    _, places, sizes = np.unique(components, return_inverse=True, return_counts=True)
    order = np.argsort(-sizes, kind="stable")
    before = np.empty(len(sizes), dtype=np.int64)
    before[order] = np.cumsum(sizes[order]) - sizes[order]
    dealt: Array = units[before * len(units) // len(components)][places]
    return dealt


def vertex_positions(edges: Sparse, degrees: Array, units: Array, grid: Grid) -> Array:
    """A sunflower pattern in each unit's disc, with each vertex on the side of its neighbours."""
    centres = grid.positions[units]
    pull = edges @ centres - degrees[:, None] * centres
    hits = np.bincount(units)
    owners = np.repeat(np.arange(len(hits)), hits)
    slots = np.arange(len(units)) - (np.cumsum(hits) - hits)[owners]
    angles = slots * GOLDEN_ANGLE % (2 * np.pi)
    radii = (
        DISC_RADIUS * (hits / hits.max())[owners] ** 0.25 * np.sqrt((slots + 0.5) / hits[owners])
    )
    offsets = (radii * (hits[owners] > 1))[:, None] * np.column_stack(
        [np.cos(angles), np.sin(angles)]
    )
    # An angle is below 8, so these keys sort by unit and then by angle.
    wanted = np.arctan2(pull[:, 1], pull[:, 0]) % (2 * np.pi)
    vertices = np.argsort(8.0 * units + wanted, kind="stable")
    centres[vertices] += offsets[np.argsort(8.0 * owners + angles, kind="stable")]
    return centres
