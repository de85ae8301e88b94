"""Which unit each cell stands on: every community on one patch, and small components aside."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from pysom.common.types import Array, Sparse
from pysom.graphs.cells import deal
from pysom.maps.clusters import commonest, renumbered
from pysom.maps.communities.network import Network
from pysom.maps.grid import Grid
from pysom.maps.training import Trained

TOUCHING = 1.45  # diagonal neighbours touch
NOBODY = -1
# A unit of mean load costs a vertex as much as this share of its edges being long.
CROWDING = 0.02


def arrange(
    network: Network,
    units: Array,
    communities: Array,
    sizes: Array,
    points: Array,
    codebook: Array,
    grid: Grid,
) -> Array:
    """Each cell's unit, given its best. Cells of size 0 are not on the map."""
    pairs = grid.pairs(TOUCHING)
    around = grid.symmetric(pairs, np.ones(len(pairs)))
    units, on = units.copy(), sizes > 0
    units[on] = _gather(units[on], communities[on], sizes[on], points[on], codebook, around)
    owners = commonest(units, communities, sizes, grid.n_units)
    return network.core.settle(units, communities, sizes, owners, around, grid.positions, CROWDING)


def _gather(
    units: Array, communities: Array, sizes: Array, points: Array, codebook: Array, around: Sparse
) -> Array:
    """Each cell's unit, once every community lies on one connected patch of units.

    A community keeps the fullest patch in which it is the commonest, and its other cells go to
    their best units there. One without a patch stays whole on the unit that has most of it, or
    takes a free unit next to that.
    """
    owners = commonest(units, communities, sizes, len(codebook))
    same = around.tocoo(copy=True)
    same.data[owners[same.row] != owners[same.col]] = 0
    same.eliminate_zeros()
    patches = connected_components(same, directed=False)[1]
    is_home = owners[units] == communities
    n_communities = int(communities.max()) + 1
    homes = commonest(communities[is_home], patches[units[is_home]], sizes[is_home], n_communities)
    owners[homes[owners] != patches] = NOBODY

    is_guest = homes[communities] == NOBODY
    strays = np.flatnonzero((owners[units] != communities) & ~is_guest)
    gathered = units.copy()
    norms = np.square(codebook).sum(axis=1)
    for community in np.unique(communities[strays]):
        cells, own = strays[communities[strays] == community], np.flatnonzero(owners == community)
        products = np.einsum("ik,jk->ij", points[cells], codebook[own])
        gathered[cells] = own[(norms[own] - 2 * products).argmin(axis=1)]

    hosts = commonest(communities, units, sizes, n_communities)
    around = around + sparse.eye(len(codebook), format="csr")
    has_room = around @ (owners == NOBODY) > 0
    guests = np.unique(communities[is_guest & has_room[hosts[communities]]])
    for guest in guests[np.argsort(-np.bincount(communities, sizes)[guests], kind="stable")]:
        near = around.indices[around.indptr[hosts[guest]] : around.indptr[hosts[guest] + 1]]
        if len(free := near[owners[near] == NOBODY]):
            hosts[guest] = free[np.square(codebook[free] - codebook[hosts[guest]]).sum(1).argmin()]
            owners[hosts[guest]] = guest
    return np.where(is_guest, hosts[communities], gathered)


def add_row(codebook: Array, trained: Trained) -> tuple[Array, Trained]:
    """The same map with a last row of empty units."""
    rows, columns = trained.grid.shape
    grid = replace(trained.grid, shape=(rows + 1, columns))
    hits = np.pad(trained.hits, (0, columns))
    return np.pad(codebook, ((0, columns), (0, 0))), replace(trained, grid=grid, hits=hits)


def deal_components(components: Array, sizes: Array, units: Array) -> Array:
    """Give each cell one of ``units``: components whole, largest first, in about equal shares."""
    places = renumbered(components)
    dealt: Array = units[deal(np.bincount(places, sizes), len(units))][places]
    return dealt
