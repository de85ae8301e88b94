"""Classes and clusters as every picture and the explorer show them: named, placed and coloured."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy import sparse

from pysom.common.errors import NotHeldError
from pysom.common.types import Array
from pysom.maps.base import BaseMap
from pysom.maps.clusters import commonest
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
    regions: Array  # the same, but an empty unit has the cluster that the map gives it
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

    def keeping(self, kept: Array, rest: str) -> "Groups":
        """With all the other groups made one, under the name ``rest``."""
        if len(kept) == self.count:
            return self
        places = np.append(np.full(len(self.names), len(kept)), -1)
        places[kept] = np.arange(len(kept))
        return replace(
            self,
            names=[*(self.names[group] for group in kept), rest],
            of_units=places[self.of_units],
            regions=places[self.regions],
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
    of_empty, rest = som.unit_clusters(n_clusters), "no values"
    count = int(max(of_empty.max(), trained.max(), numbers.max())) + 1
    if hasattr(som, "is_mapped_") and (n_clusters or som.n_clusters) is None:
        count, rest = int(trained[som.is_mapped_].max(initial=-1)) + 1, "small components"
    described: list[Cluster] = []
    with suppress(NotHeldError):
        described = som.describe(n_clusters, top=count if named is None else min(count, named))
    names = [cluster.name for cluster in described]
    names += [f"cluster {number}" for number in range(len(names), count)]
    # Colours come from the training items, so that they are the same whichever items are shown.
    colours = _colours(trained, som.labels_, som.grid_, count)
    groups = _groups("cluster", names, colours, rest, numbers, units, som.grid_)
    regions = np.where(groups.of_units < 0, of_empty.clip(max=count), groups.of_units)
    return replace(groups, regions=regions, numbers=numbers, descriptions=described)


def _with_rest(numbers: Array, units: Array, grid: Grid, count: int) -> tuple[Array, Array]:
    """The group of each item and of each unit. All but the first ``count`` become one."""
    codes = np.where(numbers < 0, count, numbers.clip(max=count))
    # The rest takes a unit only if nothing else is there.
    votes = np.where(codes < count, 1, 0.5 / max(len(units), 1))
    return codes, commonest(units, codes, votes, grid.n_units)


def _colours(numbers: Array, units: Array, grid: Grid, count: int) -> list[str]:
    codes, of_units = _with_rest(numbers, units, grid, count)
    members = sparse.csr_matrix((np.ones(len(units)), (units, codes)), (grid.n_units, count + 1))
    return choose_colours(members[:, :count], of_units, grid)


def _groups(
    title: str,
    names: list[str],
    colours: list[str],
    rest: str,
    numbers: Array,
    units: Array,
    grid: Grid,
) -> Groups:
    codes, of_units = _with_rest(numbers, units, grid, len(names))
    if has_rest := len(names) in codes:
        names, colours = [*names, rest], [*colours, MINOR]
    return Groups(title, names, of_units, of_units, codes, colours, has_rest)
