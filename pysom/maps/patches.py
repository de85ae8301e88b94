"""A map on which each cluster has one patch of units to itself.

A plain SOM of the rows shows where the clusters belong. Each then grows a patch from there, with
units by its weight. Last, the SOM is trained again, with every row kept on its own patch
and no prototype drawn by another patch's rows.
"""

import heapq
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy import sparse

from pysom.common.types import Array, Sparse
from pysom.maps.clusters import members_of
from pysom.maps.grid import Grid
from pysom.maps.rows import blocks_of, group_means, squared_between, squared_lengths
from pysom.maps.training import Plan, Stage, Trained, run_epochs, sum_up
from pysom.maps.vector_training import fit_plainly, nearest_units

ROWS_PER_UNIT = 20  # that training sees; the last assignment sees all
# The neighbourhood ends at so many radii, where the Gaussian is 1%, or so many units.
REACH, WIDEST_REACH = 3.0, 6.0


def fit_patches(
    points: Array, masses: Array, clusters: Array, plan: Plan, rng: np.random.Generator
) -> tuple[Array, Trained]:
    """The codebook and the other results. The points are distinct, and the units are enough."""
    grid, means = plan.grid, group_means(points, clusters, masses)
    sample = _sample(clusters, ROWS_PER_UNIT * grid.n_units, rng)
    few = sample[:: 1 + len(sample) // (4 * grid.n_units)]
    codebook, _ = fit_plainly(points[few], np.ones(len(few)), replace(plan, verbose=0), rng)

    sizes, weights = np.bincount(clusters), np.bincount(clusters, masses)
    owners = grow_patches(squared_between(means, codebook), sizes, weights, grid)
    learner = _PatchLearner(
        points[sample], masses[sample], clusters[sample], owners, codebook, plan
    )
    totals = run_epochs(learner, plan)[0]
    learner = _PatchLearner(points, masses, clusters, owners, codebook, plan)
    totals[-1] = learner.finish().sum(axis=0)
    return codebook, sum_up(learner, plan, totals)


def _sample(clusters: Array, size: int, rng: np.random.Generator) -> Array:
    """About that many rows, with some of every cluster; sorted by cluster."""
    share = min(1, size / len(clusters))
    parts = [rng.permutation(own)[: 1 + int(share * len(own))] for own in members_of(clusters)]
    return np.concatenate(parts)


def grow_patches(misfits: Array, sizes: Array, weights: Array, grid: Grid) -> Array:
    """Each unit's cluster or -1, given how ill each cluster (row) suits each unit (column).

    A cluster starts on its best free unit. Then the one with the most weight for each of its units
    takes the best free unit that touches its patch, until it is walled in or has one for each row.
    """
    pairs = grid.pairs()
    around = grid.symmetric(pairs, np.ones(len(pairs))).tolil().rows
    owners, frontiers = np.full(grid.n_units, -1), [list[tuple[float, int]]() for _ in sizes]

    def take(cluster: int, unit: int) -> None:
        owners[unit] = cluster
        for other in around[unit]:
            heapq.heappush(frontiers[cluster], (misfits[cluster, other], other))

    for cluster in np.argsort(-sizes, kind="stable").tolist():
        take(cluster, int(np.where(owners < 0, misfits[cluster], np.inf).argmin()))
    waiting = [(-weights[cluster], cluster, 1) for cluster, size in enumerate(sizes) if size > 1]
    heapq.heapify(waiting)
    while waiting:
        _, cluster, count = heapq.heappop(waiting)
        frontier = frontiers[cluster]
        while frontier and owners[frontier[0][1]] >= 0:
            heapq.heappop(frontier)
        if frontier:
            take(cluster, heapq.heappop(frontier)[1])
            if count + 1 < sizes[cluster]:
                heapq.heappush(waiting, (-weights[cluster] / (count + 1), cluster, count + 1))
    return owners


class _PatchLearner:
    def __init__(
        self,
        points: Array,
        masses: Array,
        clusters: Array,
        owners: Array,
        codebook: Array,
        plan: Plan,
    ) -> None:
        self.points, self.masses, self.owners, self.codebook = points, masses, owners, codebook
        self.plan, self.grid = plan, plan.grid
        patches = list(zip(members_of(clusters), members_of(owners), strict=True))
        # A patch of one unit needs no search, and there may be thousands.
        self.patches = [(rows, units) for rows, units in patches if len(units) > 1]
        self.lone_rows = np.flatnonzero(
            np.array([len(units) == 1 for _, units in patches])[clusters]
        )
        self.units = np.array([units[0] for _, units in patches])[clusters]
        self.runners_up = self.units.copy()
        self.distances = np.empty(len(points))

    def assign(self) -> Array:
        for rows, units in self.patches:
            found = nearest_units(self.points[rows], self.codebook[units], self.plan.threads)
            self.units[rows], self.distances[rows] = units[found.winners], found.distances
            self.runners_up[rows] = units[found.runners_up]
        self._measure(self.lone_rows)
        return self._tallies()

    def _measure(self, rows: Array) -> None:
        for block in blocks_of(len(rows)):
            gaps = self.points[rows[block]] - self.codebook[self.units[rows[block]]]
            self.distances[rows[block]] = np.sqrt(squared_lengths(gaps))

    def _tallies(self) -> Array:
        is_misplaced = ~self.grid.touch(self.units, self.runners_up)
        terms = 1, self.distances, np.square(self.distances), is_misplaced
        size = self.grid.n_units
        return np.column_stack(
            [np.bincount(self.units, self.masses * term, size) for term in terms]
        )

    def represent(self, stage: Stage) -> None:
        self._move_prototypes(stage.radius)

    def _move_prototypes(self, radius: float) -> None:
        reach, (hits, sums) = self._neighbourhoods(radius), self._sums()
        totals = reach @ hits
        self.codebook[totals > 0] = (reach @ sums)[totals > 0] / totals[totals > 0, None]

    def _sums(self) -> tuple[Array, Array]:
        size, starts = self.grid.n_units, np.arange(len(self.units) + 1)
        summing = sparse.csc_matrix(
            (self.masses.astype(np.float32), self.units, starts), (size, len(self.units))
        )
        return np.bincount(self.units, self.masses, size), summing @ self.points

    def _neighbourhoods(self, radius: float) -> Sparse:
        """(units, units): the Gaussian, within each patch."""
        first, second, squares = self._pairs
        is_near = squares <= (REACH * radius) ** 2
        values = np.exp(-squares[is_near] / (2 * radius**2)).astype(np.float32)
        return sparse.csr_matrix(
            (values, (first[is_near], second[is_near])), (self.grid.n_units,) * 2
        )

    @cached_property
    def _pairs(self) -> tuple[Array, Array, Array]:
        """The units of one patch that the widest neighbourhood reaches, and squared distances."""
        pairs = self.grid.pairs(min(REACH * max(self.plan.radii), WIDEST_REACH))
        pairs = pairs[
            (self.owners[pairs[:, 0]] == self.owners[pairs[:, 1]]) & (self.owners[pairs[:, 0]] >= 0)
        ]
        own = np.arange(self.grid.n_units)
        first, second = (np.concatenate([pairs[:, at], pairs[:, 1 - at], own]) for at in (0, 1))
        return first, second, np.square(self.grid.distances(first, second))

    def finish(self) -> Array:
        """Leave no unit of a patch empty, and bring the prototypes to their last rows."""
        self.assign()
        counts = np.bincount(self.units, minlength=self.grid.n_units)
        for rows, units in self.patches:
            if not len(empty := units[counts[units] == 0]):
                continue
            distances = squared_between(self.codebook[empty], self.points[rows])
            for unit, squares in zip(empty, distances, strict=True):
                row = rows[np.where(counts[self.units[rows]] > 1, squares, np.inf).argmin()]
                counts[self.units[row]] -= 1
                self.units[row], self.runners_up[row], counts[unit] = unit, self.units[row], 1
        self._move_prototypes(self.plan.radii[1])
        self._measure(np.arange(len(self.points)))
        return self._tallies()

    def winners(self) -> tuple[Array, Array]:
        return self.units, np.bincount(self.units, self.masses, self.grid.n_units)

    def energy(self, radius: float) -> float:
        reach, (hits, sums) = self._neighbourhoods(radius), self._sums()
        squares = np.bincount(self.units, self.masses * squared_lengths(self.points), len(hits))
        terms = reach @ squares + (reach @ hits) * squared_lengths(self.codebook)
        return max(0.0, float(terms.sum() - 2 * np.einsum("ij,ij->", reach @ sums, self.codebook)))
