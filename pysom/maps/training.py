"""The one training loop. Maps differ only in the Learner they hand to it."""

from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from pysom import _core
from pysom.common.progress import progress
from pysom.common.types import Array
from pysom.maps.grid import Grid

# The columns of a Learner's tallies: weighted sums over the items that each unit wins.
WEIGHT, DISTANCE, SQUARED_DISTANCE, MISPLACED = range(4)
LEARNING_RATE = (0.5, 0.02)


@dataclass(frozen=True)
class Stage:
    """One epoch: a batch step uses ``radius``; online steps follow ``online``."""

    radius: float
    online: _core.OnlineStage
    is_last: bool


class Learner(Protocol):
    def assign(self) -> Array:
        """Find every item's winner, and return the tallies, (units, 4)."""

    def represent(self, stage: Stage) -> None:
        """Move the prototypes, given the last assignment."""

    def energy(self, radius: float) -> float:
        """The sum over items and units of weight x neighbourhood x squared distance."""

    def winners(self) -> tuple[Array, Array]:
        """Each item's unit at the last assignment, and the weight on each unit."""


@dataclass(frozen=True)
class Plan:
    """A map's options, with every "auto" settled. ``BaseMap._make_plan`` makes one."""

    grid: Grid
    radii: tuple[float, float]
    n_epochs: int = 20
    init: Any = "pca"
    learning_rate: tuple[float, float] = LEARNING_RATE
    threads: int = 1
    verbose: int = 0


@dataclass(frozen=True)
class Trained:
    """What training any map gives. ``BaseMap._store`` keeps it as the fitted attributes."""

    grid: Grid
    labels: Array
    hits: Array
    history: dict[str, Array]
    energy: float
    mean_squared_distance: float
    stray_units: Array = field(default_factory=lambda: np.empty(0, np.intp))  # see repairs.py


def batch_radii(plan: Plan) -> Array:
    """A single batch epoch takes the last radius."""
    return np.geomspace(plan.radii[1], plan.radii[0], plan.n_epochs)[::-1].copy()


def make_schedule(plan: Plan) -> list[Stage]:
    """Radius and rate fall geometrically."""
    n_epochs, learning_rate, batch = plan.n_epochs, plan.learning_rate, batch_radii(plan)
    radii = np.geomspace(*plan.radii, n_epochs + 1)
    rates = np.geomspace(*learning_rate, n_epochs + 1).clip(max=max(learning_rate))
    return [
        Stage(
            float(batch[i]),
            _core.OnlineStage(*radii[i : i + 2], *rates[i : i + 2]),
            i == n_epochs - 1,
        )
        for i in range(n_epochs)
    ]


def train(learner: Learner, plan: Plan) -> Trained:
    return sum_up(learner, plan, run_epochs(learner, plan)[0])


def run_epochs(learner: Learner, plan: Plan) -> tuple[Array, Array]:
    """The tallies' totals after each epoch, and the last tallies.

    It ends with an assignment, so winners and errors belong to the final prototypes.
    """
    tallies, totals = learner.assign(), []
    for stage in progress(make_schedule(plan), "Training the map", plan.verbose):
        learner.represent(stage)
        tallies = learner.assign()
        totals.append(tallies.sum(axis=0))
    return np.array(totals), tallies


def sum_up(learner: Learner, plan: Plan, totals: Array) -> Trained:
    means, radii = totals / totals[:, [WEIGHT]], batch_radii(plan)
    history = {
        "radius": radii,
        "quantization_error": means[:, DISTANCE].copy(),
        "topographic_error": means[:, MISPLACED].copy(),
    }
    energy = float(learner.energy(radii[-1]) / totals[-1, WEIGHT])
    labels, hits = learner.winners()
    return Trained(plan.grid, labels, hits, history, energy, float(means[-1, SQUARED_DISTANCE]))


def presentation_order(weights: Array, rng: np.random.Generator) -> Array:
    """An online epoch: items in proportion to their weights; with equal weights, each once."""
    order = rng.permutation(len(weights))
    ends = np.cumsum(weights[order] / weights.max())
    steps = np.count_nonzero(weights)
    drawn = order[np.searchsorted(ends, (np.arange(steps) + 0.5) * ends[-1] / steps)]
    return rng.permutation(drawn)
