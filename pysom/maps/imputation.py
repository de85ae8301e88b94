"""Filling gaps from the prototypes."""

from typing import Any

import numpy as np

from pysom.common.threads import ordered_map, serial_blas
from pysom.common.types import Array
from pysom.maps import frames
from pysom.maps.search import distances_between
from pysom.maps.tables import TableLayout

# A unit's say falls by the factor e for each such share by which its squared distance exceeds the
# winner's. Several near units give a steadier value than the winner alone.
SOFTNESS = 0.25
BLOCK_ITEMS = 64  # their distances to all units stay in the cache


@serial_blas()
def estimates(items: Array, points: Array, codebook: Array, hits: Array, threads: int) -> Array:
    """For each item, a mean of the rows of ``codebook`` whose ``points`` are near it."""
    used = np.flatnonzero(hits)
    points, codebook, hits = points[used], codebook[used], hits[used]

    def estimate(block: Array) -> Array:
        squared = np.square(distances_between(block, points, True, 1))
        least = squared.min(axis=1, keepdims=True)
        with np.errstate(over="ignore"):
            weights = hits * np.exp((least - squared) / (SOFTNESS * least + 1e-300))
        means: Array = weights / weights.sum(axis=1, keepdims=True) @ codebook
        return means

    blocks = (items[top : top + BLOCK_ITEMS] for top in range(0, len(items), BLOCK_ITEMS))
    return np.concatenate(list(ordered_map(estimate, blocks, threads)))


def filled_frame(frame: Any, filled: Array, is_gap: Array, layout: TableLayout | None) -> Any:
    """``frame`` with its gaps taken from the matrix ``filled``. A category is the likeliest."""
    if layout is None:
        gapped = np.flatnonzero(is_gap.any(axis=0)).tolist()
        return frames.with_columns(frame, {at: filled[:, at] for at in gapped})
    labels, changed, sources = frames.column_labels(frame) or [], {}, layout.sources
    for source, (name, categories) in enumerate(layout.columns.items()):
        values = filled[:, sources == source]
        if name in labels and is_gap[:, sources == source].any():
            texts = np.array(categories, dtype=object)
            changed[labels.index(name)] = (
                texts[values.argmax(axis=1)] if categories else values[:, 0]
            )
    return frames.with_columns(frame, changed)
