"""Training a map on which rare kinds of document have units of their own.

A SOM spends its units where the data are dense. Here documents in a crowd weigh less, and after
training those that no prototype resembles are given the units that the map can best spare.
"""

import math
from dataclasses import replace

import numpy as np

from pysom.common.threads import serial_blas
from pysom.common.types import Array
from pysom.maps.codebook import CodebookLearner
from pysom.maps.grid import Grid, automatic_shape
from pysom.maps.training import Plan, Trained, sum_up
from pysom.maps.vector_data import LocalRows
from pysom.maps.vector_training import fit_vectors_on_sample, nearest_units
from pysom.trees.mapping.geometry import LEAST_KINSHIP, blocks_of, draw

# Weights are divided by this power of the crowding. More would blur the kinds that are large.
CROWD_POWER = 0.25
FOUNDER_SAMPLE, MOST_FOUNDERS, UNITS_PER_FOUNDER = 4000, 500, 3
# A document is badly placed if its squared distance to its prototype exceeds both this number and
# this multiple of the median. Two unrelated documents that share a unit are each 0.5 from it.
LEAST_MISFIT, MEDIAN_MULTIPLE = 0.45, 2.0
MOST_CANDIDATES = 4000
SPARED_SHARE = 1 / 3  # of the units, so that most of the map stays in order


@serial_blas()
def find_founders(points: Array, weights: Array, crowds: Array, rng: np.random.Generator) -> Array:
    """Documents of which no two are akin: about one of each kind, and a typical one."""
    left = draw(weights / crowds, FOUNDER_SAMPLE, rng)
    left = left[np.argsort(-crowds[left], kind="stable")]
    founders: list[int] = []
    while len(left) and len(founders) < MOST_FOUNDERS:
        founders.append(left[0])
        left = left[1:][points[left[1:]] @ points[left[0]] < LEAST_KINSHIP]
    return np.array(founders)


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
        _make_room(codebook, points, weights, trained.labels.copy(), founders, plan.grid)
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
) -> None:
    """Move spare prototypes to founders that share a unit, and to badly placed documents."""
    errors = _squared_errors(points, codebook, labels)
    limit = max(LEAST_MISFIT, MEDIAN_MULTIPLE * float(np.median(errors[weights > 0])))
    sharing = np.delete(founders, np.unique(labels[founders], return_index=True)[1])
    misfits = np.flatnonzero((errors > limit) & (weights > 0))
    misfits = misfits[np.argsort(-errors[misfits], kind="stable")[:MOST_CANDIDATES]]
    items = np.concatenate([sharing, misfits[~np.isin(misfits, sharing)]])
    candidates, errors = points[items], errors[items]
    spare = _SpareUnits(codebook, np.bincount(labels[weights > 0], minlength=grid.n_units), grid)
    seats = np.full(len(items), -1)
    for at, item in enumerate(items.tolist()):
        if at >= len(sharing) and errors[at] <= limit:
            continue
        if (unit := spare.take(labels[item], errors[at])) is None:
            continue
        to_new = 2 - 2 * candidates @ candidates[at]
        is_nearer = to_new < errors
        is_nearer[at] = True
        seats[is_nearer], errors[is_nearer], codebook[unit] = unit, to_new[is_nearer], points[item]
    for unit in np.unique(seats[seats >= 0]).tolist():
        codebook[unit] = candidates[seats == unit].mean(axis=0)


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
