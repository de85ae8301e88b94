"""Training a map on which rare kinds of document have units of their own.

A SOM spends its units where the data are dense. Here documents in a crowd weigh less, and after
training those that no prototype resembles are given the units that the map can best spare.
"""

import math
from dataclasses import replace

import numpy as np

from pysom.common.threads import serial_blas
from pysom.common.types import Array, Sparse
from pysom.maps.codebook import CodebookLearner
from pysom.maps.grid import Grid, automatic_shape
from pysom.maps.training import Plan, Trained, sum_up
from pysom.maps.vector_data import LocalRows
from pysom.maps.vector_training import fit_vectors_on_sample, nearest_units
from pysom.trees.mapping.geometry import LEAST_KINSHIP, blocks_of, draw, unit_rows
from pysom.trees.mapping.tags import MOST_WITHOUT_TAGS

# Weights are divided by this power of the crowding. More would blur the kinds that are large.
CROWD_POWER = 0.25
FOUNDER_SAMPLE, MOST_FOUNDERS, UNITS_PER_FOUNDER = 4000, 500, 3
# A document is badly placed if its squared distance to its prototype exceeds both this number and
# this multiple of the median. Two unrelated documents that share a unit are each 0.5 from it.
LEAST_MISFIT, MEDIAN_MULTIPLE = 0.45, 2.0
MOST_CANDIDATES = 3000
FILLED_SHARE = 0.7  # of the units left empty; the others show the borders between kinds
LEAST_ERROR = 0.01  # below it, a document is as good as on its prototype
SPARED_SHARE = 1 / 3  # of the units, so that most of the map stays in order
EMPTY_SHRINKAGE = 0.999
SORTING_RADII = (2.5, 2.0, 1.6, 1.3, 1.0, 1.0, 0.8)
OWN_DISCOUNT = 0.5  # or a prototype would always resemble its present place most
MOST_SORTED_UNITS = 2500  # sorting costs their cube, and a larger map has room close at hand


@serial_blas()
def find_founders(
    points: Array, tags: Sparse, weights: Array, crowds: Array, rng: np.random.Generator
) -> Array:
    """Documents of which no two are akin: about one of each kind, and a typical one."""
    sample = draw(weights / crowds, FOUNDER_SAMPLE, rng)
    sample = sample[np.argsort(-crowds[sample], kind="stable")]
    points, tags, is_left = points[sample], tags[sample], np.ones(len(sample), bool)
    founders: list[int] = []
    while is_left.any() and len(founders) < MOST_FOUNDERS:
        founders.append(at := int(is_left.argmax()))
        by_tags = tags @ tags[at].toarray()[0] + MOST_WITHOUT_TAGS
        is_left &= np.minimum(points @ points[at], by_tags) < LEAST_KINSHIP
        is_left[at] = False
    return sample[founders]


def count_for_shape(n_documents: int, n_founders: int) -> int:
    """A number of items whose automatic map has room for every kind."""
    side, count = math.ceil(math.sqrt(UNITS_PER_FOUNDER * n_founders)), n_documents
    while automatic_shape(count)[0] < side:
        count += 1 + count // 16
    return count


def fit_map(
    points: Array,
    weights: Array,
    crowds: Array,
    founders: Array,
    plan: Plan,
    rng: np.random.Generator,
) -> tuple[Array, Trained]:
    """The codebook, and results that count each document with its own weight."""
    codebook, trained = fit_vectors_on_sample(points, weights / crowds**CROWD_POWER, plan, rng)
    if isinstance(plan.init, str):
        has_moved = _make_room(codebook, points, weights, trained.labels, founders, plan.grid)
        codebook = _rearranged(codebook, plan.grid) if has_moved else codebook
    if len(points) < len(codebook):
        # Empty units are then often copies of used ones, and rounding would choose the winner.
        winners = nearest_units(points, codebook, plan.threads).winners
        codebook[np.bincount(winners, minlength=len(codebook)) == 0] *= EMPTY_SHRINKAGE
    data = LocalRows(points, plan.threads).data(weights, plan.grid, 1)
    learner = CodebookLearner(data, codebook, plan.grid, plan.threads)
    last = sum_up(learner, replace(plan, n_epochs=1), learner.assign().sum(axis=0)[None])
    history = {
        name: np.append(trained.history[name][:-1], end) for name, end in last.history.items()
    }
    return codebook, replace(last, history=history)


@serial_blas()
def _make_room(
    codebook: Array, points: Array, weights: Array, labels: Array, founders: Array, grid: Grid
) -> bool:
    """Move spare prototypes to where they are needed, and return whether any were moved.

    First come founders that share a unit, then badly placed documents, and then, while empty units
    last, those whose errors weigh most.
    """
    errors = _squared_errors(points, codebook, labels) * (weights > 0)
    limit = max(LEAST_MISFIT, MEDIAN_MULTIPLE * float(np.median(errors[weights > 0])))
    sharing = np.delete(founders, np.unique(labels[founders], return_index=True)[1])
    worst, costliest = (
        np.argsort(-e, kind="stable")[:MOST_CANDIDATES] for e in (errors, weights * errors)
    )
    items = np.concatenate([sharing, worst, costliest])
    items = items[np.sort(np.unique(items, return_index=True)[1])]
    items = items[weights[items] > 0]
    spare = _SpareUnits(codebook, np.bincount(labels, weights, grid.n_units), grid)
    candidates, errors, weights = points[items], errors[items], weights[items]
    seats = np.full(len(items), -1)

    def seat(at: int) -> None:
        if (unit := spare.take(labels[items[at]], errors[at])) is not None:
            to_new = 2 - 2 * candidates @ candidates[at]
            is_nearer = to_new < errors
            is_nearer[at] = True
            seats[is_nearer], errors[is_nearer] = unit, to_new[is_nearer]

    for at in range(len(items)):
        if at < len(sharing) or errors[at] > limit:
            seat(at)
    for _ in range(int(FILLED_SHARE * spare.is_empty.sum())):
        if errors[at := int((weights * errors).argmax())] > LEAST_ERROR:
            seat(at)
    for unit in np.unique(seats[seats >= 0]).tolist():
        codebook[unit] = np.average(
            candidates[seats == unit], axis=0, weights=weights[seats == unit]
        )
    return bool((seats >= 0).any())


@serial_blas()
def _rearranged(codebook: Array, grid: Grid) -> Array:
    """The same prototypes, with like ones side by side again.

    The map is blurred, and each prototype is assigned the place whose surroundings it resembles.
    """
    from scipy.optimize import linear_sum_assignment  # slow to import, and only fitting needs it

    for radius in SORTING_RADII if grid.n_units <= MOST_SORTED_UNITS else ():
        directions = unit_rows(codebook)
        blurred = unit_rows(
            grid.smooth(directions.astype(np.float64), radius) - OWN_DISCOUNT * directions
        )
        fits = blurred.astype(np.float32) @ directions.T
        # A constant for each column changes no answer, and this one leaves the solver little to do.
        codebook = codebook[linear_sum_assignment(np.diag(fits) - fits)[1]]
    return codebook


def _squared_errors(points: Array, codebook: Array, labels: Array) -> Array:
    gaps = (points[rows] - codebook[labels[rows]] for rows in blocks_of(len(points)))
    return np.concatenate([np.einsum("ij,ij->i", gap, gap) for gap in gaps])


class _SpareUnits:
    """Empty units, and then those whose documents another prototype would serve nearly as well."""

    def __init__(self, codebook: Array, hits: Array, grid: Grid) -> None:
        self.grid, self.is_empty = grid, hits == 0
        self.budget = math.ceil(SPARED_SHARE * grid.n_units)
        used = np.flatnonzero(hits)
        self.twins, self.losses = np.arange(len(hits)), np.full(len(hits), np.inf)
        if len(used) > 1:
            found = nearest_units(codebook[used], codebook[used], 1)
            self.twins[used] = used[found.runners_up]
            self.losses[used] = np.square(codebook[used] - codebook[self.twins[used]]).sum(axis=1)

    def take(self, near: int, error: float) -> int | None:
        """A unit for a document that lies on the unit ``near``, at this squared distance."""
        if self.is_empty.any():
            empty = np.flatnonzero(self.is_empty)
            unit = int(empty[self.grid.distances(empty, np.asarray(near)).argmin()])
            self.is_empty[unit] = False
            return unit
        unit = int(self.losses.argmin())
        # The twin must be under half as far from the unit as the document is from its own.
        if not self.budget or 4 * self.losses[unit] > error:
            return None
        self.budget -= 1
        self.losses[self.twins == unit] = np.inf
        self.losses[[unit, self.twins[unit]]] = np.inf
        return unit
