"""Cheap stand-ins for the rows, on which all but a map's last epochs are run.

A wide neighbourhood averages so many rows into each prototype that a sample of them serves. It
makes nearby units alike, so only some need compete. And it keeps the prototypes near the principal
axes, so long rows are replaced by their sketches. The batch rule remembers nothing but the winners,
so those of the last draft are all that is carried over.

Drafts are always made in this process, so a cluster and one machine give the same map.
"""

import math

import numpy as np

from pysom.common.types import Array
from pysom.maps.grid import Grid
from pysom.maps.training import DISTANCE, Plan, batch_radii
from pysom.maps.vector_data import LocalRows, VectorData

# For each square of the map whose side is the radius. About 400 rows then make a prototype; with
# fewer, the topographic error rises.
ROWS_PER_SQUARE = 32
# Fewer rows save no time, and more are left where they lie.
FEWEST_ROWS, MOST_ROWS = 1024, 100_000
# Between units that compete.
STEPS_PER_RADIUS = 1.5
# With fewer, the last epochs cannot make up for the columns that a sketch lacks.
FEWEST_AXES = 32
# Of the epochs, so that more epochs still fit the rows more closely.
FINAL_SHARE = 0.1


def draft_sizes(n_rows: int, plan: Plan) -> list[int]:
    """How many rows each of the first epochs takes. Given prototypes get no drafts."""
    if n_rows <= FEWEST_ROWS or not isinstance(plan.init, str):
        return []
    radii = batch_radii(plan)[: -math.ceil(FINAL_SHARE * plan.n_epochs)]
    sizes = np.maximum.accumulate(ROWS_PER_SQUARE * plan.grid.n_units / np.square(radii))
    sizes = np.where(2 * sizes.clip(min=FEWEST_ROWS) < n_rows, sizes.clip(min=FEWEST_ROWS), n_rows)
    return [int(size) for size in sizes[sizes <= MOST_ROWS]]


def draw(weights: Array, size: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """A row from each of ``size`` runs of equal weight: the rows, and how often each came."""
    ends = np.cumsum(weights)
    places = (np.arange(size) + rng.random(size)) * (ends[-1] / size)
    drawn = np.searchsorted(ends, places.clip(max=np.nextafter(ends[-1], 0)), "right")
    firsts = np.flatnonzero(np.diff(drawn, prepend=-1))
    return drawn[firsts], np.diff(firsts, append=size).astype(np.float64)


class Drafts:
    """The data of the first epochs, each drawn afresh from a pool, which is the last of them."""

    def __init__(
        self, pool: VectorData, sizes: list[int], plan: Plan, rng: np.random.Generator
    ) -> None:
        self.pool, self.grid, self.rng = pool, plan.grid, rng
        self.epochs = list(zip(sizes, batch_radii(plan).tolist(), strict=False))
        self.sketches = pool.search.sketches(pool.weights > 0, FEWEST_AXES)
        items = pool.items if self.sketches is None else self.sketches.coordinates
        self.rows = LocalRows(items, plan.threads, pool.search.has_gaps)
        self.last = pool if self.sketches is None else self.rows.data(pool.weights, self.grid, 0)

    def accumulate(self, codebook: Array) -> tuple[Array, Array]:
        """The next epoch's tallies and sums, in the columns of ``rows``."""
        size, radius = self.epochs.pop(0)
        is_sampled = bool(self.epochs) and size < self.epochs[-1][0]
        coarse, units = _thinned(self.grid, int(radius / STEPS_PER_RADIUS) if self.epochs else 1)
        if not is_sampled and coarse == self.grid:
            return self._totals(self.last, codebook, slice(None))
        drawn: Array | slice = slice(None)
        rows, weights = self.rows, self.pool.weights
        if is_sampled:
            drawn, weights = draw(weights, size, self.rng)
            rows = rows.part(drawn)
        totals = self._totals(rows.data(weights, coarse, 0), codebook[units], drawn)
        tallies, sums = (np.zeros((len(codebook), each.shape[1])) for each in totals)
        tallies[units], sums[units] = totals
        return tallies, sums

    def _totals(
        self, data: VectorData, codebook: Array, drawn: Array | slice
    ) -> tuple[Array, Array]:
        tallies, sums = data.accumulate(codebook)
        if self.sketches is not None:
            found = data.assignment
            distances = np.hypot(found.distances, self.sketches.remainders[drawn])
            tallies[:, DISTANCE] = np.bincount(found.winners, data.weights * distances, len(sums))
        return tallies, sums

    def in_all_columns(self, codebook: Array) -> tuple[Array, Array]:
        """The prototypes and the sums of the last draft."""
        if self.sketches is None:
            return codebook, self.pool.totals[1]
        return self.sketches.restore(codebook), self.pool.add_up(self.last.assignment)[1]


def _thinned(grid: Grid, step: int) -> tuple[Grid, Array]:
    """A grid of every ``step``th row and column, edges included, and the units that it has."""
    if step <= 1:
        return grid, np.arange(grid.n_units)
    rows, columns = (
        np.linspace(0, side - 1, 1 + math.ceil((side - 1) / step)).round().astype(np.intp)
        for side in grid.shape
    )
    units = (rows[:, None] * grid.shape[1] + columns).ravel()
    return Grid((len(rows), len(columns)), toroidal=grid.toroidal), units
