"""What a TreeSOM of format 2 holds of its training documents, and the scores that those give."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pysom.common.types import Array
from pysom.maps.clusters import by_size, cut
from pysom.maps.neighbors import NeighborIndex, index_rows
from pysom.maps.rows import unit_rows
from pysom.trees.mapping.projection import Projection

FEWEST_JUDGES, MOST_JUDGES = 3, 20  # of a score; between these, the root of the collection's size
SAME_DISTANCE = 1e-3  # rounding can part a document from itself by this much


@dataclass(frozen=True)
class Documents:
    """Equal ones share a row of ``points``, ``masses`` and ``units``."""

    points: Array
    masses: Array  # the summed weights, scaled so that an ordinary document has 1
    units: Array
    rows: Array  # of each document
    names: list[str]
    positions: Array | None = None  # in a larger corpus, if the documents are a sample of it

    @cached_property
    def index(self) -> NeighborIndex:
        """Of the points that have weight."""
        return index_rows(self.points[self.masses > 0], 1, 1)[0]


@dataclass(frozen=True)
class Kinds:
    places: Array  # for each unit, the position among the used units of itself or the nearest
    weights: Array  # of the used units
    merges: Array  # of the used units, as ``cut`` takes them
    n_automatic: int

    def unit_clusters(self, n_clusters: int | None) -> Array:
        if n_clusters is not None and n_clusters > len(self.weights):
            raise ValueError(
                f"n_clusters={n_clusters}, but only {len(self.weights)} units hold items. "
                "Ask for fewer, or fit a larger map."
            )
        groups = cut(self.merges, n_clusters or self.n_automatic)
        clusters: Array = by_size(groups, self.weights)[self.places]
        return clusters


def scores_of(queries: Array, held: Documents, projection: Projection, threads: int) -> Array:
    """The negated mean distance to the nearest other documents, with the sketch at full weight."""

    def in_full(points: Array) -> Array:
        full = points.copy()
        full[:, projection.n_directions :] /= projection.sketch_weight
        return np.asarray(unit_rows(full))

    masses, index = held.masses[held.masses > 0], held.index
    judges = np.clip(min(np.sqrt(masses.sum()), masses.sum() - 1), FEWEST_JUDGES, MOST_JUDGES)
    rows = index.search(queries, min(int(judges) + 2, len(masses)), threads).rows
    full = in_full(queries)
    gaps = (in_full(index.points[column]) - full for column in rows.T)
    distances = np.column_stack([np.linalg.norm(gap, axis=1) for gap in gaps]).astype(np.float64)
    distances[distances < SAME_DISTANCE] = 0
    order = np.lexsort((rows, distances))
    distances, rows = np.take_along_axis(distances, order, 1), np.take_along_axis(rows, order, 1)
    # A training document is no witness for itself.
    passed = masses[rows].cumsum(axis=1) - (distances[:, :1] == 0)
    reached = passed.clip(0, judges) / judges
    reached[:, -1] = 1
    scores: Array = 0 - (np.diff(reached, axis=1, prepend=0) * distances).sum(axis=1)
    return scores
