"""What every map has: its options, its fitted results, and what follows from them."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from pysom.common import options
from pysom.common.options import AUTO, NONE, Rule, number, one_of, pair_of, whole
from pysom.common.threads import count_threads
from pysom.common.types import Array, Sparse
from pysom.maps.clusters import members_of
from pysom.maps.communities.network import Network
from pysom.maps.describing.cluster import Cluster
from pysom.maps.describing.contrast import Facts, Trait
from pysom.maps.describing.groups import find_traits, name_group, number_groups
from pysom.maps.describing.limits import TraitLimits
from pysom.maps.grid import Grid, automatic_radii, automatic_shape
from pysom.maps.grouping import Grouping, group_units, unit_stabilities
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
    n_clusters : int, optional
        How many clusters ``clusters()`` gives. It can be changed after the fit.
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
    positions_ : array (items, 2)
        Each training item's (x, y): inside its unit, on the side of its neighbours.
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
    n_epochs: int | str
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
    n_clusters: int | None = None
    names_: list[str] | None = None
    # For a model file that holds none.
    grouping_, trait_limits_ = Grouping(), TraitLimits()

    _option_rules: ClassVar[dict[str, Rule]] = {
        "shape": AUTO | pair_of(whole(1)),
        "topology": one_of("rectangular", "hexagonal"),
        "init": one_of("pca", "random") | Rule("an array", lambda value: np.ndim(value) > 0),
        "n_clusters": NONE | whole(1),
        "algorithm": one_of("batch", "online"),
        "n_epochs": whole(1, 1_000_000),
        "radius": AUTO | number(1e-100, 1e100) | pair_of(number(1e-100, 1e100)),
        "learning_rate": pair_of(number(1e-100, 0.99)),
    }

    def _check_options(self) -> None:
        """Raise ValueError if an option has a value that is not allowed."""
        options.check_options(self._option_rules, vars(self))

    def _make_grid(self, n_items: float) -> Grid:
        """The lattice for that many training items."""
        rows, columns = automatic_shape(n_items) if isinstance(self.shape, str) else self.shape
        if isinstance(self.shape, str) and self.toroidal and self.topology == "hexagonal":
            rows += rows % 2
        return Grid((int(rows), int(columns)), self.topology, bool(self.toroidal))

    def _automatic_radii(self, grid: Grid) -> tuple[float, float]:
        """What ``radius="auto"`` means for this kind of map."""
        return automatic_radii(grid)

    def _count_epochs(self) -> int:
        return int(self.n_epochs)

    def _make_plan(self, grid: Grid) -> Plan:
        """The options in the form that the training functions take."""
        radius = self._automatic_radii(grid) if isinstance(self.radius, str) else self.radius
        first, last = np.broadcast_to(radius, 2)
        return Plan(
            grid,
            (float(first), float(last)),
            self._count_epochs(),
            self.init,
            self.learning_rate,
            count_threads(self.n_jobs),
            self.verbose,
        )

    def _store(self, trained: Trained) -> None:
        """Keep the result of a training function as the fitted attributes."""
        self._forget()
        grid, history = trained.grid, trained.history
        self.shape_, self.topology_, self.toroidal_ = grid.shape, grid.topology, grid.toroidal
        self.labels_, self.hits_ = trained.labels, trained.hits
        self.history_, self.energy_ = history, trained.energy
        self.grouping_, self.trait_limits_ = Grouping(), TraitLimits()
        self.mean_squared_distance_ = trained.mean_squared_distance
        self.quantization_error_ = float(history["quantization_error"][-1])
        self.topographic_error_ = float(history["topographic_error"][-1])

    def _forget(self) -> None:
        """Drop what was worked out on first use."""
        for name in list(vars(self)):
            if isinstance(getattr(type(self), name, None), cached_property):
                delattr(self, name)

    def _unfit(self) -> None:
        self._forget()
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)

    def _unit_space(self) -> UnitSpace:
        """The distances between the fitted prototypes."""
        raise NotImplementedError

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
        ends, distances = pairs.ravel(), self._unit_space().pair_distances(pairs).repeat(2)
        degrees = np.bincount(ends, minlength=grid.n_units).clip(min=1)
        return np.asarray(
            (np.bincount(ends, distances, grid.n_units) / degrees).reshape(grid.shape)
        )

    def clusters(self, n_clusters: int | None = None) -> Array:
        """Give each training item one of a few groups, numbered from the largest down.

        Without ``n_clusters``, the map's option of that name holds, or else the map chooses.
        """
        return self._item_clusters(self._asked(n_clusters))

    def unit_clusters(self, n_clusters: int | None = None) -> Array:
        """(units,): the commonest cluster on each unit. An empty unit joins the nearest in use."""
        return self._unit_clusters(self._asked(n_clusters))

    def describe(
        self, n_clusters: int | None = None, *, groups: Any = None, top: int | None = None
    ) -> list[Cluster]:
        """The name, size, traits, typical members and stability of each of ``clusters()``.

        ``groups`` has a group for each training item, such as its class or whether it is selected,
        and those are then described in place of the clusters. An item with None is in no group.
        With ``top``, only the first so many are described.
        """
        (NONE | whole(0)).check("top", top)
        asked = self._asked(n_clusters)
        if groups is None:
            given, (numbers, sizes) = None, self._described_clusters(asked)
            stabilities = [each and round(each, 2) for each in self._stabilities(asked).tolist()]
        elif n_clusters is not None:
            raise ValueError("Give n_clusters or groups, but not both.")
        elif np.shape(groups) != self.labels_.shape:
            raise ValueError(
                f"groups must have a group for each of the {len(self.labels_):,} training items; "
                f"got the shape {np.shape(groups)}."
            )
        else:
            given, numbers = number_groups(groups)
            sizes, stabilities = np.bincount(numbers + 1)[1:], [None] * len(given)
            numbers = self._of_members(numbers)

        facts, typicality = self._facts(), self._typicality(numbers)
        clusters, taken = [], set[str]()
        for at, items in enumerate(members_of(numbers, len(sizes))[:top]):
            traits = find_traits(facts, items, self.trait_limits_)
            order = np.argsort(-typicality[items], kind="stable")[
                : self.trait_limits_.most_examples
            ]
            examples = [*map(self._member_name, items[order].tolist())]
            name = given[at] if given else self._name_cluster(traits, examples, taken)
            name = name or f"cluster {at}"
            taken.add(name)
            worded, size = [*map(str, traits)], int(sizes[at])
            clusters.append(Cluster(at, name, size, worded, examples, stabilities[at]))
        return clusters

    @cached_property
    def positions_(self) -> Array:
        check_is_fitted(self)
        return self._positions(self._item_ties())

    def _positions(self, ties: Sparse) -> Array:
        network = Network.of_vertices(ties, count_threads(self.n_jobs))
        return network.vertex_positions(self.labels_, self._item_clusters(None), self.grid_)

    def _asked(self, n_clusters: int | None) -> int | None:
        check_is_fitted(self)
        n_clusters = self.n_clusters if n_clusters is None else n_clusters
        self._option_rules["n_clusters"].check("n_clusters", n_clusters)
        return n_clusters

    # The rest is what a map supplies. As it stands here, it serves those that know only their
    # prototypes: units are merged by Ward's method, and cut where the silhouette is best.

    def _item_clusters(self, n_clusters: int | None) -> Array:
        clusters: Array = self._unit_clusters(n_clusters)[self.labels_]
        return clusters

    def _unit_clusters(self, n_clusters: int | None) -> Array:
        if n_clusters not in self._known_groups:
            space, spread = self._unit_space(), self.mean_squared_distance_
            groups = group_units(space, self._cluster_weights(), spread, self.grouping_, n_clusters)
            self._known_groups[n_clusters] = groups
        return self._known_groups[n_clusters].copy()

    def _stabilities(self, n_clusters: int | None) -> Array:
        clusters, spread = self._unit_clusters(n_clusters), self.mean_squared_distance_
        return unit_stabilities(
            self._unit_space(), self._cluster_weights(), spread, self.grouping_, clusters
        )

    def _cluster_weights(self) -> Array:
        """(units,): how much each unit counts when units are grouped."""
        return self.hits_

    def _item_ties(self) -> Sparse:
        """(items, items), symmetric: towards which others each is drawn on its unit."""
        return sparse.csr_matrix((len(self.labels_), len(self.labels_)))

    def _described_clusters(self, n_clusters: int | None) -> tuple[Array, Array]:
        """The cluster of each item that the map has facts about, and the clusters' sizes."""
        clusters = self._item_clusters(n_clusters)
        return clusters, np.bincount(clusters + 1)[1:]

    def _of_members(self, values: Array) -> Array:
        """From a value for each training item, those of the items that the map has facts about."""
        return values

    def _facts(self) -> Sequence[Facts]:
        return []

    def _typicality(self, groups: Array) -> Array:
        return np.zeros(len(groups))

    def _member_name(self, member: int) -> str:
        return self.names_[member] if self.names_ else str(member)

    def _name_cluster(
        self, traits: list[Trait], examples: list[str], taken: set[str]
    ) -> str | None:
        return name_group(traits, taken, self.trait_limits_)

    @cached_property
    def _known_groups(self) -> dict[int | None, Array]:
        """By their number, until the next fit. One picture asks for them several times."""
        return {}
