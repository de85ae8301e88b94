"""Colours for groups of items, chosen so that neighbours on the map differ."""

import colorsys

import numpy as np
from matplotlib.colors import to_hex
from scipy import sparse

from pysom.common.types import Array, Sparse
from pysom.maps.grid import Grid

# The first twelve are from the palettes of Okabe and Ito and of Paul Tol, both made for
# colour-blind readers. The others are used only when those have run out.
PALETTE = [
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00",
    "#eedd44", "#332288", "#999933", "#882255", "#99ddc0", "#555555",
    "#ffaabb", "#8c5a2b", "#aa88ee", "#1b5e20", "#ee3377", "#b5d94c", "#ffcc99", "#7b3fb0",
]  # fmt: skip
COLOUR_BLIND = 12
MINOR = "#c4c4c4"
TOUCHING, NEAR = 1.5, 3.1  # on the grid; units that meet at a corner touch
MOST_COMPARED = 1000  # their contacts take the square in memory; smaller groups take turns
_GOLDEN = (5**0.5 - 1) / 2


def colour(index: int) -> str:
    """The palette, and then as many other hues as are asked for."""
    if index < len(PALETTE):
        return PALETTE[index]
    return to_hex(colorsys.hls_to_rgb(index * _GOLDEN % 1, 0.35 + 0.15 * (index % 3), 0.6))


def choose_colours(members: Sparse, of_units: Array, grid: Grid) -> list[str]:
    """A colour for each group. ``members`` is (units, groups), and counts their items.

    The largest groups each have a colour of the palette to themselves. After that, groups whose
    units touch never share one, and groups that lie close seldom do.
    """
    sizes = np.asarray(members.sum(axis=0)).ravel()
    largest = np.argsort(-sizes, kind="stable")[:MOST_COMPARED]
    places = np.full(len(sizes) + 1, -1)
    places[largest] = np.arange(len(largest))
    colours = np.resize(np.array(PALETTE, object), len(sizes))
    colours[largest] = _colours_in_turn(members[:, largest], places[of_units], grid)
    return [*colours]


def _colours_in_turn(members: Sparse, of_units: Array, grid: Grid) -> list[str]:
    count = members.shape[1]
    owned = np.flatnonzero(of_units >= 0)
    owners = sparse.csr_matrix((np.ones(len(owned)), (owned, of_units[owned])), members.shape)
    touching = _contacts(owners, grid, TOUCHING)
    near = _contacts(members.astype(bool).astype(float), grid, NEAR)
    offered = [*map(colour, range(COLOUR_BLIND if count <= COLOUR_BLIND else len(PALETTE)))]
    chosen, uses = np.full(count, -1), np.zeros(len(offered))

    def around(contacts: Sparse, group: int) -> Array:
        """For each colour, how much contact the group has with it."""
        row = slice(contacts.indptr[group], contacts.indptr[group + 1])
        totals = np.bincount(chosen[contacts.indices[row]] + 1, contacts.data[row], len(uses) + 1)
        return totals[1:]

    for group in range(count):
        is_barred = around(touching, group) > 0
        if is_barred.all():
            offered.append(colour(len(offered)))
            chosen[group], uses = len(uses), np.append(uses, 0)
        else:
            chosen[group] = np.lexsort((uses, around(near, group), is_barred))[0]
        uses[chosen[group]] += 1
    return [offered[index] for index in chosen]


def _contacts(members: Sparse, grid: Grid, distance: float) -> Sparse:
    """(groups, groups): how many pairs of their units are at most ``distance`` apart."""
    pairs = grid.pairs(distance)
    within = grid.symmetric(pairs, np.ones(len(pairs))) + sparse.identity(grid.n_units)
    return (members.T @ within @ members).tocsr()
