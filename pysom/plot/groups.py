"""Classes and clusters as every picture and the explorer show them: named, placed and coloured."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from pysom.common.errors import NotHeldError
from pysom.common.types import Array, Sparse
from pysom.graphs.graph_som import GraphSOM
from pysom.maps.base import BaseMap
from pysom.maps.describing.cluster import Cluster
from pysom.maps.describing.groups import number_groups
from pysom.maps.grid import Grid
from pysom.maps.member_map import MemberMap, Placed
from pysom.maps.vector import SOM
from pysom.plot.colours import MINOR, PALETTE, choose_colours

__all__ = ["MINOR", "PALETTE", "Groups", "class_groups", "cluster_groups", "map_of", "wild_units"]
FEW_CLASSES = 7  # more are hard to tell apart by colour alone


def map_of(model: Any) -> BaseMap:
    """The model itself, or the map inside a mask or classifier."""
    check_is_fitted(model)
    if isinstance(model, BaseMap):
        return model
    inner = getattr(model, "som_", None) or getattr(getattr(model, "model_", None), "som", None)
    if not isinstance(inner, BaseMap):
        raise TypeError(f"This {type(model).__name__} has no map to draw.")
    return inner


@dataclass(frozen=True)
class Groups:
    """A cluster's place in these lists is its number."""

    names: list[str]
    of_units: Array  # the commonest group of its items; -1 for an empty unit
    of_items: Array
    colours: list[str]
    has_rest: bool  # the last group is grey: items without a class, or small components
    numbers: Array | None = None  # each item's cluster, even where it is one of the rest
    descriptions: list[Cluster] = field(default_factory=list)

    @property
    def are_clusters(self) -> bool:
        return self.numbers is not None

    @property
    def marks(self) -> list[str]:
        """What stands for each group on a crowded map: a cluster's number, or a class's letters."""
        count = len(self.names) - self.has_rest
        if self.are_clusters:
            marks = [*map(str, range(count))]
        else:
            marks = [_letters(group) if count > FEW_CLASSES else "" for group in range(count)]
        return marks + [""] * self.has_rest

    def is_numbered(self, group: int) -> bool:
        """Whether its name is only its number."""
        return self.are_clusters and self.names[group] == f"cluster {group}"

    @property
    def sizes(self) -> Array:
        return np.bincount(self.of_items, minlength=len(self.names))


def _letters(number: int) -> str:
    """A to Z, then AA. Classes are often numbers themselves, so numbers would mislead."""
    rest, last = divmod(number, 26)
    return (_letters(rest - 1) if rest else "") + chr(ord("A") + last)


def wild_units(som: BaseMap) -> Array:
    """(units,): those given to a few wild rows, and their neighbours. Colour scales skip them."""
    is_wild = np.zeros(som.grid_.n_units, bool)
    is_wild[som.stray_units_ if isinstance(som, SOM) else []] = True
    pairs = som.grid_.pairs()
    is_wild[pairs[is_wild[pairs].any(axis=1)]] = True
    return is_wild & ~is_wild.all()


def class_groups(y: Any, units: Array, grid: Grid, like: Groups | None = None) -> Groups:
    """Each unit goes to its commonest class.

    A class takes the colour of the cluster of ``like`` with which it shares most items, so that a
    region keeps its colour from one picture to the next.
    """
    if np.shape(y) != units.shape:
        raise ValueError(
            f"y must have a class for each of the {len(units):,} items; got {np.shape(y)}."
        )
    names, codes = number_groups(y)
    codes[codes < 0] = len(names)
    wishes = {} if like is None else _shared_colours(codes, len(names), like)
    colours = _colours(codes, units, grid, len(names), wishes)
    return _groups(names, colours, "(none)", codes, units, grid)


def place_items(som: Any, X: Any, n_clusters: int | None) -> Placed:
    """Only the maps that keep their training items have scores."""
    if isinstance(som, MemberMap):
        return som.place(X, n_clusters)
    units = som.predict(X)
    return Placed(units, som.unit_clusters(n_clusters)[units], np.zeros(len(units)))


def cluster_groups(som: BaseMap, n_clusters: int | None, placed: Placed | None = None) -> Groups:
    """The clusters of the training items, or of others that were placed on the map.

    A graph's small components, which may be thousands, are shown as one grey group. So are the
    rows of a table that have no value.
    """
    trained = som.clusters(n_clusters)
    units, numbers = (som.labels_, trained) if placed is None else (placed.units, placed.clusters)
    count, rest = int(som.unit_clusters(n_clusters).max()) + 1, "no values"
    count = max(count, int(trained.max()) + 1, int(numbers.max()) + 1)
    if isinstance(som, GraphSOM) and (n_clusters or som.n_clusters) is None:
        count, rest = int(trained[som.is_mapped_].max(initial=-1)) + 1, "small components"
    described: list[Cluster] = []
    with suppress(NotHeldError):
        described = som.describe(n_clusters, top=count)
    names = [cluster.name for cluster in described]
    names += [f"cluster {number}" for number in range(len(names), count)]
    # Colours come from the training items, so that they are the same whichever items are shown.
    colours = _colours(np.where(trained < 0, count, trained), som.labels_, som.grid_, count, {})
    groups = _groups(names, colours, rest, np.where(numbers < 0, count, numbers), units, som.grid_)
    return replace(groups, numbers=numbers, descriptions=described)


def _shared_colours(codes: Array, count: int, like: Groups) -> dict[int, str]:
    """For each class, the colour of its main cluster; the largest overlap comes first."""
    is_plain = (codes < count) & (like.of_items < len(like.names) - like.has_rest)
    pairs = codes[is_plain] * len(like.names) + like.of_items[is_plain]
    pairs, overlaps = np.unique(pairs, return_counts=True)
    wishes: dict[int, str] = {}
    matched: set[int] = set()
    for pair in pairs[np.argsort(-overlaps, kind="stable")].tolist():
        group, cluster = divmod(pair, len(like.names))
        if group not in wishes and cluster not in matched:
            wishes[group] = like.colours[cluster]
            matched.add(cluster)
    return wishes


def _members(codes: Array, units: Array, grid: Grid, count: int) -> tuple[Sparse, Array]:
    """(units, count + 1) counts of items, the rest in the last column; and each unit's group."""
    places = (units, codes.clip(max=count))
    members = sparse.csr_matrix((np.ones(len(units)), places), shape=(grid.n_units, count + 1))
    # The rest takes a unit only if nothing else is there.
    votes = members @ sparse.diags(np.append(np.ones(count), 0.5 / max(len(units), 1)))
    commonest = np.asarray(votes.argmax(axis=1)).ravel()
    return members, np.where(np.diff(members.indptr), commonest, -1)


def _colours(
    codes: Array, units: Array, grid: Grid, count: int, wishes: dict[int, str]
) -> list[str]:
    members, of_units = _members(codes, units, grid, count)
    return choose_colours(members[:, :count], of_units, grid, wishes)


def _groups(
    names: list[str], colours: list[str], rest: str, codes: Array, units: Array, grid: Grid
) -> Groups:
    count = len(names)
    of_units = _members(codes, units, grid, count)[1]
    if (codes >= count).any():
        return Groups([*names, rest], of_units, codes.clip(max=count), [*colours, MINOR], True)
    return Groups(names, of_units, codes, colours, False)
