"""Classes and clusters by unit, and their colours."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from pysom.common.types import Array
from pysom.maps.base import BaseMap
from pysom.maps.grid import Grid

# From the palettes of Okabe and Ito and of Paul Tol, both made for colour-blind readers.
PALETTE = [
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00",
    "#f0e442", "#332288", "#999933", "#882255", "#bbddcc", "#555555",
]  # fmt: skip
MINOR = "#c4c4c4"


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
    names: list[str]
    of_units: Array  # -1 for an empty unit
    of_items: Array
    colours: list[str]

    @property
    def repeats_colours(self) -> bool:
        return len(set(self.colours)) < len(self.colours)

    @property
    def sizes(self) -> Array:
        return np.bincount(self.of_items, minlength=len(self.names))


def class_groups(y: Any, units: Array, grid: Grid) -> Groups:
    """Each unit goes to its commonest class."""
    values = np.asarray(y)
    if values.shape != units.shape:
        raise ValueError(
            f"y must have a class for each of the {len(units):,} items; got {values.shape}."
        )
    if values.dtype == object:
        values = np.array(["(none)" if value is None else str(value) for value in values])
    names, codes = np.unique(values, return_inverse=True)
    votes = sparse.csr_matrix(
        (np.ones(len(units)), (units, codes)), shape=(grid.n_units, len(names))
    )
    majority = np.where(np.diff(votes.indptr), np.asarray(votes.argmax(axis=1)).ravel(), -1)
    return Groups(
        [*map(str, names.tolist())], majority, codes, _colours(len(names), majority, grid)
    )


def cluster_groups(som: BaseMap, units: Array, n_clusters: int | None) -> Groups:
    """A graph's small components, which may be thousands, are shown as one grey group."""
    of_units = som.unit_clusters(n_clusters)
    is_mapped = getattr(som, "is_mapped_", np.ones(len(som.labels_), bool))
    count = int(of_units[som.labels_[is_mapped]].max(initial=-1)) + 1
    of_items = of_units[units]
    if not is_mapped.all() and n_clusters is None:
        of_items = np.where(is_mapped, som.clusters(), count)
        count = int(of_items[is_mapped].max(initial=-1)) + 1
    count = count if n_clusters is None else n_clusters
    of_items = of_items.clip(max=count)
    of_units = np.where(np.bincount(units, minlength=len(of_units)), of_units.clip(max=count), -1)
    names, colours = (
        [*map(str, range(count))],
        _colours(count, np.where(of_units < count, of_units, -1), som.grid_),
    )
    if of_items.max(initial=0) == count:
        names, colours = [*names, "small components"], [*colours, MINOR]
    return Groups(names, of_units, of_items, colours)


def _colours(count: int, of_units: Array, grid: Grid) -> list[str]:
    """With more groups than colours, groups that lie close on the map still differ."""
    if count <= len(PALETTE):
        return PALETTE[:count]
    pairs = of_units[grid.pairs(2.3)]
    pairs = pairs[(pairs >= 0).all(axis=1)]
    contacts = sparse.csr_matrix((np.ones(len(pairs)), tuple(pairs.T)), shape=(count, count))
    contacts = (contacts + contacts.T).tocsr()
    chosen, uses = np.full(count, len(PALETTE)), np.zeros(len(PALETTE))
    for group in range(count):
        row = slice(contacts.indptr[group], contacts.indptr[group + 1])
        clashes = np.bincount(chosen[contacts.indices[row]], contacts.data[row], len(PALETTE) + 1)
        chosen[group] = (clashes[:-1] * count + uses).argmin()
        uses[chosen[group]] += 1
    return [PALETTE[colour] for colour in chosen]
