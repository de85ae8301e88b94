"""Distances between a map's prototypes, whether these are points or known only by a table."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from pysom.common.types import Array
from pysom.maps.search import distances_between


class UnitSpace(Protocol):
    def squared_distances(self, first: Array, second: Array) -> Array:
        """Between the prototypes of two lists of units: (len(first), len(second))."""

    def pair_distances(self, pairs: Array) -> Array:
        """Between the two units of each row of ``pairs``."""


@dataclass(frozen=True)
class Points:
    points: Array  # (units, features), whose Euclidean distances are the map's

    def squared_distances(self, first: Array, second: Array) -> Array:
        rows, others = (self.points[units].astype(np.float64) for units in (first, second))
        return np.square(distances_between(rows, others, False, 1))

    def pair_distances(self, pairs: Array) -> Array:
        points = self.points.astype(np.float64)
        distances: Array = np.linalg.norm(points[pairs[:, 0]] - points[pairs[:, 1]], axis=1)
        return distances


@dataclass(frozen=True)
class DistanceTable:
    squared: Array  # (units, units)

    def squared_distances(self, first: Array, second: Array) -> Array:
        return np.asarray(self.squared[np.ix_(first, second)])

    def pair_distances(self, pairs: Array) -> Array:
        distances: Array = np.sqrt(self.squared[pairs[:, 0], pairs[:, 1]])
        return distances
