"""What every map has: its options, its fitted results, and what follows from them."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from pysom.common import options
from pysom.common.options import AUTO, NONE, Rule, number, one_of, pair_of, whole
from pysom.common.threads import serial_blas
from pysom.common.types import Array
from pysom.maps import clusters
from pysom.maps.grid import Grid, automatic_shape
from pysom.maps.training import Learner, make_schedule, train

Shape = tuple[int, int] | str
Radius = tuple[float, float] | float | str
LEARNING_RATE = (0.5, 0.02)


class BaseMap(BaseEstimator):
    """The base of every map.

    Parameters
    ----------
    shape : (rows, columns) or "auto"
        "auto" is a square of about ``5 sqrt(n)`` units for n items, at most 40 x 40.
    topology : "rectangular" or "hexagonal"
    init : "pca", "random" or array
        The first prototypes: spread over the data's principal plane, random items, or given.
    n_epochs : int
    radius : (first, last), float or "auto"
        The deviation of the Gaussian neighbourhood, in units. It falls geometrically.
        "auto" goes from a quarter of the longer side to 0.64, or less on a map under 7 a side.
    random_state : int, generator or None
        The same seed gives the same map on any number of threads.
    n_jobs : int or None
        Threads. None is every core allowed.
    verbose : int
        Whether to show progress bars.

    Attributes
    ----------
    shape_ : (rows, columns)
    labels_ : array (items,)
        Each training item's unit. Units are numbered row by row.
    hits_ : array (units,)
        The summed weight of the items on each unit.
    quantization_error_ : float
        The mean distance to the winner.
    topographic_error_ : float
        The share of items whose two best units are not neighbours.
    energy_ : float
        The mean over items of the neighbourhood-weighted sum of squared distances to all units.
    history_ : dict of arrays (epochs,)
        "radius", "quantization_error" and "topographic_error" after each epoch.
    """

    shape: Shape
    topology: str
    n_epochs: int
    radius: Radius
    verbose: int
    labels_: Array
    hits_: Array

    _rules: ClassVar[dict[str, Rule]] = {
        "shape": AUTO | pair_of(whole(1)),
        "topology": one_of("rectangular", "hexagonal"),
        "init": one_of("pca", "random") | Rule("an array", lambda value: np.ndim(value) > 0),
        "algorithm": one_of("batch", "online"),
        "n_epochs": whole(1, 1_000_000),
        "radius": AUTO | number(1e-100, 1e100) | pair_of(number(1e-100, 1e100)),
        "learning_rate": pair_of(number(1e-100, 0.99)),
    }

    def _store(self, arguments: dict[str, Any]) -> None:
        """Keep a constructor's ``locals()`` unchanged, as scikit-learn requires."""
        for name, value in arguments.items():
            if name != "self":
                setattr(self, name, value)

    def _check_options(self) -> None:
        options.check_options(self._rules, vars(self))

    def _make_grid(self, n_items: float) -> Grid:
        rows, columns = automatic_shape(n_items) if isinstance(self.shape, str) else self.shape
        return Grid((int(rows), int(columns)), self.topology)

    def _automatic_radii(self, grid: Grid) -> tuple[float, float]:
        side = max(grid.shape)
        return max(side / 4, 1.0), min(side / 10, 0.64)

    def _radii(self, grid: Grid) -> tuple[float, float]:
        if isinstance(self.radius, str):
            return self._automatic_radii(grid)
        first, last = np.broadcast_to(self.radius, 2)
        return float(first), float(last)

    def _train(self, learner: Learner, grid: Grid) -> None:
        rates = getattr(self, "learning_rate", LEARNING_RATE)
        schedule = make_schedule(self.n_epochs, self._radii(grid), rates)
        outcome = train(learner, schedule, self.verbose)
        self.shape_, self.topology_ = grid.shape, grid.topology
        self.history_, self.energy_ = outcome.history, outcome.energy
        self.mean_squared_distance_ = outcome.mean_squared_distance
        self.quantization_error_ = float(outcome.history["quantization_error"][-1])
        self.topographic_error_ = float(outcome.history["topographic_error"][-1])

    def _prototype_points(self) -> Array:
        """Prototypes as points whose Euclidean distances are the map's."""
        raise NotImplementedError

    def _squared_distances(self, first: Array, second: Array) -> Array:
        """Between the prototypes of two lists of units: (len(first), len(second))."""
        return clusters.squared_distances(self._prototype_points(), first, second)

    def _pair_distances(self, pairs: Array) -> Array:
        points = self._prototype_points().astype(np.float64)
        distances: Array = np.linalg.norm(points[pairs[:, 0]] - points[pairs[:, 1]], axis=1)
        return distances

    def _cluster_weights(self) -> Array:
        return self.hits_

    @property
    def grid_(self) -> Grid:
        """The fitted lattice; its ``positions`` are the units' (x, y)."""
        return Grid(self.shape_, self.topology_)

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        raise NotImplementedError

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> Array:
        """Fit, and return each item's unit."""
        return self.fit(X, y, sample_weight).labels_

    def u_matrix(self) -> Array:
        """(rows, columns): each prototype's mean distance to those of the units 1 away."""
        check_is_fitted(self)
        grid = self.grid_
        pairs = grid.pairs()
        ends, distances = pairs.ravel(), self._pair_distances(pairs).repeat(2)
        degrees = np.bincount(ends, minlength=grid.n_units).clip(min=1)
        return np.asarray(
            (np.bincount(ends, distances, grid.n_units) / degrees).reshape(grid.shape)
        )

    def clusters(self, n_clusters: int | None = None) -> Array:
        """Give each training item one of a few groups, numbered from the largest down.

        Units are merged by Ward's method, weighted by their hits. Without ``n_clusters``, the
        cut with the best silhouette is taken, from 2 to 64 groups.
        """
        groups: Array = self.unit_clusters(n_clusters)[self.labels_]
        return groups

    @serial_blas()
    def unit_clusters(self, n_clusters: int | None = None) -> Array:
        """(units,): each unit's group. An empty unit joins the nearest prototype that has items."""
        check_is_fitted(self)
        (NONE | whole(1)).check("n_clusters", n_clusters)
        hits = self._cluster_weights()
        used = np.flatnonzero(hits)
        if n_clusters is not None and n_clusters > len(used):
            raise ValueError(
                f"n_clusters={n_clusters}, but only {len(used)} units hold items. "
                "Ask for fewer, or fit a larger map."
            )
        to_used = self._squared_distances(np.arange(len(self.hits_)), used)
        squared, weights = to_used[used], hits[used]
        merges = clusters.ward_merges(squared, weights)
        if n_clusters is None and len(used) > 1:
            # Items lie around their prototypes, not on them.
            distances = np.sqrt(squared + 2 * self.mean_squared_distance_)
            counts = range(2, min(len(used), clusters.MAX_AUTOMATIC_CLUSTERS) + 1)
            cuts = (clusters.cut(merges, count) for count in counts)
            groups = max(cuts, key=lambda cut: clusters.silhouette(distances, weights, cut))
        else:
            groups = clusters.cut(merges, n_clusters or 1)
        nearest = to_used.argmin(axis=1)
        nearest[used] = np.arange(len(used))
        result: Array = clusters.by_size(groups, weights)[nearest]
        return result
