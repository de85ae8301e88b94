"""What training on a kernel or dissimilarity matrix shares, whatever the prototypes are."""

from dataclasses import dataclass

import numpy as np

from pysom import _core
from pysom.common.threads import serial_blas
from pysom.common.types import Array
from pysom.maps import start
from pysom.maps.grid import Grid
from pysom.maps.rows import blocks_of
from pysom.maps.training import WEIGHT, Plan

MOST_COMPARED = 500


def kernel_factor(is_kernel: bool) -> float:
    """Squared dissimilarities D act as the kernel -D / 2."""
    return 1.0 if is_kernel else -0.5


@dataclass(frozen=True)
class MatrixSpace:
    """The distances between items that a square matrix implies."""

    matrix: Array
    is_kernel: bool

    @property
    def factor(self) -> float:
        return kernel_factor(self.is_kernel)

    def _squared(self, rows: Array, columns: Array) -> Array:
        selves = self.matrix.diagonal().astype(np.float64)
        terms = selves[rows, None] + selves[columns] - 2.0 * self.matrix[np.ix_(rows, columns)]
        return np.asarray((self.factor * terms).clip(min=0))

    def squared_between(self, items: Array) -> Array:
        return self._squared(items, items)

    def near_items(self, count: int) -> Array:
        """(items, up to count): the nearest others of each, among an even sample of all."""
        size = len(self.matrix)
        known = np.unique(np.linspace(0, size - 1, min(size, MOST_COMPARED)).astype(np.intp))
        count, nearest = min(count, len(known) - 1), []
        for block in blocks_of(size):
            rows = np.arange(size)[block]
            squared = np.where(rows[:, None] == known, np.inf, self._squared(rows, known))
            nearest.append(known[np.argpartition(squared, count, axis=1)[:, :count]])
        return np.concatenate(nearest).astype(np.int32)

    def distances_from(self, item: int) -> Array:
        return np.asarray(np.sqrt(self._squared(np.array([item]), np.arange(len(self.matrix)))[0]))


class MatrixLearner:
    """Keeps the sums of the matrix's rows by winner, which every batch step starts from."""

    assignment: _core.Assignment

    def __init__(self, matrix: Array, weights: Array, grid: Grid, threads: int) -> None:
        self.matrix, self.weights, self.grid, self.threads = matrix, weights, grid, threads
        self.sums = np.empty((grid.n_units, len(matrix)))
        self.summed_winners: Array = np.empty(0, np.int32)
        self._members = np.zeros(self.sums.shape)
        self._member_places: Array = np.empty(0, np.intp)

    def terms(self) -> tuple[Array, float, Array, Array]:
        """(table, factor, unit terms, item terms), whose sum is the squared distances."""
        raise NotImplementedError

    def assign(self) -> Array:
        self.assignment = _core.assign_from_table(*self.terms(), self.threads)
        self.tallies = _core.tally(self.grid.core, self.assignment, self.weights)
        return self.tallies

    def winners(self) -> tuple[Array, Array]:
        return self.assignment.winners.astype(np.intp), self.tallies[:, WEIGHT].copy()

    def squared_to_units(self, items: Array) -> Array:
        table, factor, unit_terms, item_terms = self.terms()
        return np.asarray(factor * table[:, items].T + unit_terms + item_terms[items, None])

    def reweigh(self, weights: Array) -> None:
        self.weights = weights

    def average(self, sums: Array, radius: float, out: Array) -> None:
        weights = self.tallies[:, WEIGHT]
        _core.update_prototypes(self.grid.core, radius, sums, weights, 0.0, out, self.threads)

    def average_rows(self, radius: float, out: Array) -> None:
        """Set each unit's row to the neighbourhood-weighted mean of the matrix's rows."""
        winners = self.assignment.winners
        _core.sum_rows_by_winner(
            self.matrix, self.weights, self.summed_winners, winners, self.sums, self.threads
        )
        self.summed_winners = winners
        self.average(self.sums, radius, out)

    def memberships(self) -> Array:
        """(units, items): each item's weight, in its winner's row. The array is reused."""
        self._members.ravel()[self._member_places] = 0
        self._member_places = self.assignment.winners * np.intp(len(self.weights))
        self._member_places += np.arange(len(self.weights))
        self._members.ravel()[self._member_places] = self.weights
        return self._members

    def energy(self, radius: float) -> float:
        table, factor, unit_terms, item_terms = self.terms()
        squared = factor * table
        squared += unit_terms[:, None]
        squared += item_terms
        reach = self.grid.smooth(self.memberships(), radius, self.threads)
        return float(
            _core.row_products(reach, squared.clip(min=0, out=squared), self.threads).sum()
        )


def first_items(weights: Array, plan: Plan, rng: np.random.Generator) -> Array | None:
    """The item at which each unit starts, unless units start at mixtures."""
    grid = plan.grid
    if isinstance(plan.init, str):
        return start.random_items(weights, grid.n_units, rng) if plan.init == "random" else None
    items = np.asarray(plan.init)
    if items.ndim > 1:
        return None
    is_valid = items.dtype.kind in "iu" and len(items) == grid.n_units
    if not is_valid or items.min() < 0 or items.max() >= len(weights):
        raise ValueError(
            f"A 1-D init must hold {grid.n_units} item numbers, from 0 to {len(weights) - 1}."
        )
    return items


@serial_blas()
def first_mixtures(
    space: MatrixSpace, weights: Array, plan: Plan, rng: np.random.Generator
) -> tuple[Array, Array]:
    """The first prototypes as (units, items) mixtures, and those mixtures of the rows."""
    matrix, grid, threads = space.matrix, plan.grid, plan.threads
    mixtures = np.zeros((grid.n_units, len(matrix)))
    if (items := first_items(weights, plan, rng)) is not None:
        mixtures[np.arange(grid.n_units), items] = 1
        return mixtures, matrix[items].astype(np.float64)
    if not isinstance(plan.init, str):
        mixtures = start.given_start(plan.init, grid, len(matrix), "items")
        if not space.is_kernel and not np.allclose(mixtures.sum(axis=1), 1):
            raise ValueError("Each row of init must sum to 1.")
        return mixtures, _core.multiply_transposed(matrix, mixtures, threads).T.copy()
    sample, shares = start.pca_sample(weights, rng)
    gram = space.factor * matrix[np.ix_(sample, sample)].astype(np.float64)
    coordinates, axes = start.plane_mixtures(gram, shares, grid, rng)
    mixtures[:, sample] = coordinates @ axes
    along_axes = sum(
        axes[:, part] @ matrix[sample[part]]
        for part in (slice(first, first + 16) for first in range(0, len(sample), 16))
    )
    return mixtures, coordinates @ along_axes
