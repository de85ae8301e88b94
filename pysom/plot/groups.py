"""Classes and clusters as every picture and the explorer show them: named, placed and coloured."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy import sparse

from pysom.common.errors import NotHeldError
from pysom.common.types import Array, Sparse
from pysom.maps.base import BaseMap
from pysom.maps.describing.cluster import Cluster
from pysom.maps.describing.groups import number_groups
from pysom.maps.grid import Grid
from pysom.maps.member_map import Placed
from pysom.plot.colours import MINOR, choose_colours

FEW_CLASSES = 7  # more are hard to tell apart by colour alone


@dataclass(frozen=True)
class Groups:
    """A cluster's place in these lists is its number."""

    title: str  # "cluster", or the column that the classes came from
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
    def count(self) -> int:
        """Without the rest."""
        return len(self.names) - self.has_rest

    @property
    def marks(self) -> list[str]:
        """What stands for each group on a crowded map: a cluster's number, or a class's letters."""
        count = self.count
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

    def with_empty_units(self, unit_clusters: Array) -> Array:
        """``of_units``, with each empty unit in the cluster that the map gives it."""
        return np.where(self.of_units < 0, unit_clusters.clip(max=self.count), self.of_units)

    def keeping(self, kept: Array, rest: str) -> "Groups":
        """With all the other groups made one, under the name ``rest``."""
        if len(kept) == self.count:
            return self
        places = np.full(len(self.names), len(kept))
        places[kept] = np.arange(len(kept))
        return replace(
            self,
            names=[*(self.names[group] for group in kept), rest],
            of_units=np.where(self.of_units < 0, -1, places[self.of_units]),
            of_items=places[self.of_items],
            colours=[*(self.colours[group] for group in kept), MINOR],
            has_rest=True,
        )


def _letters(number: int) -> str:
    """A to Z, then AA. Classes are often numbers themselves, so numbers would mislead."""
    rest, last = divmod(number, 26)
    return (_letters(rest - 1) if rest else "") + chr(ord("A") + last)


def class_groups(y: Any, units: Array, grid: Grid, title: str | None = None) -> Groups:
    """Each unit goes to its commonest class. Without a title, a Series gives its name."""
    if np.shape(y) != units.shape:
        raise ValueError(
            f"y must have a class for each of the {len(units):,} items; got {np.shape(y)}."
        )
    names, codes = number_groups(y)
    codes[codes < 0] = len(names)
    title = str(title or getattr(y, "name", None) or "class")
    colours = _colours(codes, units, grid, len(names))
    return _groups(title, names, colours, "(none)", codes, units, grid)


def cluster_groups(
    som: BaseMap, n_clusters: int | None, placed: Placed | None = None, named: int | None = None
) -> Groups:
    """The clusters of the training items, or of others that were placed on the map.

    A graph's small components, which may be thousands, are shown as one grey group. So are the
    rows of a table that have no value. Past the first ``named``, clusters go by their numbers.
    """
    trained = som.clusters(n_clusters)
    units, numbers = (som.labels_, trained) if placed is None else (placed.units, placed.clusters)
    count, rest = int(som.unit_clusters(n_clusters).max()) + 1, "no values"
    count = max(count, int(trained.max()) + 1, int(numbers.max()) + 1)
    if hasattr(som, "is_mapped_") and (n_clusters or som.n_clusters) is None:
        count, rest = int(trained[som.is_mapped_].max(initial=-1)) + 1, "small components"
    described: list[Cluster] = []
    with suppress(NotHeldError):
        described = som.describe(n_clusters, top=count if named is None else min(count, named))
    names = [cluster.name for cluster in described]
    names += [f"cluster {number}" for number in range(len(names), count)]
    # Colours come from the training items, so that they are the same whichever items are shown.
    colours = _colours(np.where(trained < 0, count, trained), som.labels_, som.grid_, count)
    codes = np.where(numbers < 0, count, numbers)
    groups = _groups("cluster", names, colours, rest, codes, units, som.grid_)
    return replace(groups, numbers=numbers, descriptions=described)


def _members(codes: Array, units: Array, grid: Grid, count: int) -> tuple[Sparse, Array]:
    """(units, count + 1) counts of items, the rest in the last column; and each unit's group."""
    places = (units, codes.clip(max=count))
    members = sparse.csr_matrix((np.ones(len(units)), places), shape=(grid.n_units, count + 1))
    # The rest takes a unit only if nothing else is there.
    votes = members @ sparse.diags(np.append(np.ones(count), 0.5 / max(len(units), 1)))
    commonest = np.asarray(votes.argmax(axis=1)).ravel()
    return members, np.where(np.diff(members.indptr), commonest, -1)


def _colours(codes: Array, units: Array, grid: Grid, count: int) -> list[str]:
    members, of_units = _members(codes, units, grid, count)
    return choose_colours(members[:, :count], of_units, grid)


def _groups(
    title: str,
    names: list[str],
    colours: list[str],
    rest: str,
    codes: Array,
    units: Array,
    grid: Grid,
) -> Groups:
    count = len(names)
    of_units = _members(codes, units, grid, count)[1]
    if has_rest := bool((codes >= count).any()):
        names, colours = [*names, rest], [*colours, MINOR]
    return Groups(title, names, of_units, codes.clip(max=count), colours, has_rest)
