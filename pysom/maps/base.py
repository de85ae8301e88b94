"""What every map has: its options, its fitted results, and what follows from them."""

from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from pysom.common import options
from pysom.common.options import AUTO, NONE, Rule, number, one_of, pair_of, whole
from pysom.common.threads import count_threads
from pysom.common.types import Array
from pysom.maps.grid import Grid, automatic_radii, automatic_shape
from pysom.maps.grouping import group_units
from pysom.maps.spaces import UnitSpace
from pysom.maps.training import LEARNING_RATE, Plan, Trained

Shape = tuple[int, int] | str
Radius = tuple[float, float] | float | str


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
    init: Any
    n_jobs: int | None
    verbose: int
    labels_: Array
    hits_: Array
    # For the maps that do not offer these options.
    learning_rate: tuple[float, float] = LEARNING_RATE
    toroidal: bool = False
    toroidal_: bool = False

    option_rules: ClassVar[dict[str, Rule]] = {
        "shape": AUTO | pair_of(whole(1)),
        "topology": one_of("rectangular", "hexagonal"),
        "init": one_of("pca", "random") | Rule("an array", lambda value: np.ndim(value) > 0),
        "algorithm": one_of("batch", "online"),
        "n_epochs": whole(1, 1_000_000),
        "radius": AUTO | number(1e-100, 1e100) | pair_of(number(1e-100, 1e100)),
        "learning_rate": pair_of(number(1e-100, 0.99)),
    }

    def check_options(self) -> None:
        """Raise ValueError if an option has a value that is not allowed."""
        options.check_options(self.option_rules, vars(self))

    def make_grid(self, n_items: float) -> Grid:
        """The lattice for that many training items."""
        rows, columns = automatic_shape(n_items) if isinstance(self.shape, str) else self.shape
        if isinstance(self.shape, str) and self.toroidal and self.topology == "hexagonal":
            rows += rows % 2
        return Grid((int(rows), int(columns)), self.topology, bool(self.toroidal))

    def automatic_radii(self, grid: Grid) -> tuple[float, float]:
        """What ``radius="auto"`` means for this kind of map."""
        return automatic_radii(grid)

    def make_plan(self, grid: Grid) -> Plan:
        """The options in the form that the training functions take."""
        radius = self.automatic_radii(grid) if isinstance(self.radius, str) else self.radius
        first, last = np.broadcast_to(radius, 2)
        return Plan(
            grid,
            (float(first), float(last)),
            self.n_epochs,
            self.init,
            self.learning_rate,
            count_threads(self.n_jobs),
            self.verbose,
        )

    def store(self, trained: Trained) -> None:
        """Keep the result of a training function as the fitted attributes."""
        self.__dict__.pop("_known_groups", None)
        grid, history = trained.grid, trained.history
        self.shape_, self.topology_, self.toroidal_ = grid.shape, grid.topology, grid.toroidal
        self.labels_, self.hits_ = trained.labels, trained.hits
        self.history_, self.energy_ = history, trained.energy
        self.mean_squared_distance_ = trained.mean_squared_distance
        self.quantization_error_ = float(history["quantization_error"][-1])
        self.topographic_error_ = float(history["topographic_error"][-1])

    def unit_space(self) -> UnitSpace:
        """The distances between the fitted prototypes."""
        raise NotImplementedError

    def cluster_weights(self) -> Array:
        """(units,): how much each unit counts when units are grouped."""
        return self.hits_

    @property
    def grid_(self) -> Grid:
        """The fitted lattice; its ``positions`` are the units' (x, y)."""
        return Grid(self.shape_, self.topology_, self.toroidal_)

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
        ends, distances = pairs.ravel(), self.unit_space().pair_distances(pairs).repeat(2)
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

    def unit_clusters(self, n_clusters: int | None = None) -> Array:
        """(units,): each unit's group. An empty unit joins the nearest prototype that has items."""
        check_is_fitted(self)
        (NONE | whole(1)).check("n_clusters", n_clusters)
        if n_clusters not in self._known_groups:
            space, spread = self.unit_space(), self.mean_squared_distance_
            groups = group_units(space, self.cluster_weights(), spread, n_clusters)
            self._known_groups[n_clusters] = groups
        return self._known_groups[n_clusters].copy()

    @cached_property
    def _known_groups(self) -> dict[int | None, Array]:
        """By their number, until the next fit. One picture asks for them several times."""
        return {}
