"""From a map's units to a few groups."""

import numpy as np

from pysom.common.threads import serial_blas
from pysom.common.types import Array
from pysom.maps import clusters
from pysom.maps.spaces import UnitSpace


@serial_blas()
def group_units(space: UnitSpace, hits: Array, spread: float, n_clusters: int | None) -> Array:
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
    merges = clusters.ward_merges(squared, weights)
    if n_clusters is None and len(used) > 1:
        # Items lie around their prototypes, not on them.
        distances = np.sqrt(squared + 2 * spread)
        counts = range(2, min(len(used), clusters.MAX_AUTOMATIC_CLUSTERS) + 1)
        cuts = (clusters.cut(merges, count) for count in counts)
        groups = max(cuts, key=lambda cut: clusters.silhouette(distances, weights, cut))
    else:
        groups = clusters.cut(merges, n_clusters or 1)
    nearest = to_used.argmin(axis=1)
    nearest[used] = np.arange(len(used))
    result: Array = clusters.by_size(groups, weights)[nearest]
    return result
