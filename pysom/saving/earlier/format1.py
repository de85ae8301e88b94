"""The scores of a map from a model file of format 1, which holds no documents."""

import numpy as np

from pysom import _core
from pysom.common.threads import ordered_map
from pysom.common.types import Array
from pysom.maps.rows import blocks_of

NEAREST_UNITS = 48


def scores_from_units(
    projections: Array, codebook: Array, hits: Array, n_items: int, threads: int
) -> Array:
    """The negated mean distance to the nearest sqrt(n) training items, each at its prototype."""
    used = np.flatnonzero(hits)
    prototypes = codebook[used].astype(np.float64)
    shares = hits[used] / hits.sum() * np.sqrt(n_items)
    # Features have unit length.
    offsets, nearest = 1 + np.square(prototypes).sum(axis=1), min(len(used), NEAREST_UNITS)

    def score(block: slice) -> Array:
        squared = offsets - 2 * _core.multiply_transposed(projections[block], prototypes, 1)
        units = np.argpartition(squared, nearest - 1, axis=1)[:, :nearest]
        units = np.take_along_axis(units, np.take_along_axis(squared, units, 1).argsort(1), 1)
        distances = np.sqrt(np.take_along_axis(squared, units, 1).clip(min=0))
        weights = np.diff(shares[units].cumsum(axis=1).clip(max=1), axis=1, prepend=0)
        return -np.average(distances, axis=1, weights=weights)

    return np.concatenate([np.empty(0), *ordered_map(score, blocks_of(len(projections)), threads)])
