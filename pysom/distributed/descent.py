"""Minimising |w|^2 / 2 plus a loss, for several machines at once, in few passes over the data.

Each machine runs its own L-BFGS (Nocedal 1980). They go in step, so that one pass serves them all.
"""

from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from pysom.common.types import Array
from pysom.distributed.curvature import Curvature, SampleRows
from pysom.distributed.loss import Sums

MAX_PASSES = 300
HISTORY = 6  # steps that are remembered; each takes twice the memory of the weights
# Items cross the margin mostly at first, so the curvature is estimated anew ever less often.
ESTIMATED_AT = (0, 3, 15, 45, 135)
LEAST_DECREASE = 1e-4  # of what the slope promises, for a step to be taken (Armijo's rule)


class Machine:
    """``trial`` is where it wants the loss next, and ``learn`` takes the answer."""

    def __init__(self, target: int, weights: Array) -> None:
        self.target, self.weights, self.trial = target, weights, weights
        self.value, self.gradient = np.inf, np.zeros_like(weights)
        self.slope = -np.inf  # of the objective, from the weights to the trial
        self.history: deque[tuple[Array, Array, float]] = deque(maxlen=HISTORY)
        self.curvature: Curvature | None = None
        self.gains: deque[float] = deque([np.inf], maxlen=2)
        self.n_passes = 0

    def restart(self) -> None:
        """For a loss that has changed a little. What is known of its curvature still holds."""
        self.trial, self.value, self.slope = self.weights, np.inf, -np.inf

    def is_done(self, tolerance: float) -> bool:
        """Whether the last steps gained little, and the next promises little."""
        least = tolerance * self.value
        return bool(np.isfinite(least)) and max(*self.gains, -self.slope) <= least

    def learn(self, loss: float, loss_gradient: Array) -> None:
        self.n_passes += 1
        value = loss + float(np.square(self.trial).sum(dtype=np.float64)) / 2
        gradient, step = loss_gradient + self.trial, self.trial - self.weights
        if np.isfinite(self.value):
            gain = self.value - value
            if gain < -LEAST_DECREASE * self.slope:
                # Go back to the lowest point of the parabola through what is known.
                share = float(np.clip(self.slope / (2 * (gain + self.slope)), 0.05, 0.5))
                self.trial, self.slope = self.weights + share * step, share * self.slope
                self.gains.append(-self.slope)
                return
            self.gains.append(gain)
            change = gradient - self.gradient
            if (bend := float(step @ change)) > 0:
                self.history.append((step, change, bend))
        self.weights, self.value, self.gradient = self.trial, value, gradient
        direction = self._direction()
        self.trial, self.slope = self.weights + direction, min(float(gradient @ direction), 0)

    def _direction(self) -> Array:
        assert self.curvature is not None
        direction, amounts = -self.gradient, []
        for step, change, bend in reversed(self.history):
            amounts.append(float(step @ direction) / bend)
            direction -= amounts[-1] * change
        direction = self.curvature.divide(direction)
        if self.history:
            _, change, bend = self.history[-1]
            direction *= bend / float(change @ self.curvature.divide(change))
        for (step, change, bend), amount in zip(self.history, reversed(amounts), strict=True):
            direction += (amount - float(change @ direction) / bend) * step
        return direction


def descend(
    machines: Sequence[Machine],
    sums_at: Callable[[Array, Array, bool], Sums],
    sample: SampleRows,
    tolerance: float,
) -> bool:
    """Whether all converged. ``sums_at`` takes weights, targets, and whether to add curvatures."""
    for machine in machines:
        machine.restart()
    for _ in range(MAX_PASSES):
        running = [machine for machine in machines if not machine.is_done(tolerance)]
        if not running:
            return True
        estimates = any(machine.n_passes in ESTIMATED_AT for machine in running)
        trials = np.column_stack([machine.trial for machine in running])
        sums = sums_at(trials, np.array([machine.target for machine in running]), estimates)
        for at, machine in enumerate(running):
            if machine.n_passes in ESTIMATED_AT:
                diagonal = sums.curvatures[:, at]
                machine.curvature = Curvature(sample, machine.trial, machine.target, diagonal)
            machine.learn(float(sums.losses[at]), sums.gradients[:, at])
    return False
