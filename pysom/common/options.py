"""Legal values of options, as tables of rules."""

import math
import reprlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from pysom.common.types import Array, Seed


@dataclass(frozen=True)
class Rule:
    allowed: str
    accepts: Callable[[Any], bool]

    def __or__(self, other: "Rule") -> "Rule":
        return Rule(
            f"{self.allowed}, or {other.allowed}",
            lambda value: self.accepts(value) or other.accepts(value),
        )

    def check(self, name: str, value: object) -> None:
        if not self.accepts(value):
            raise ValueError(f"{name} must be {self.allowed}; got {reprlib.repr(value)}.")


def one_of(*choices: str) -> Rule:
    return Rule(
        " or ".join(f'"{choice}"' for choice in choices),
        lambda value: isinstance(value, str) and value in choices,
    )


def _is(value: object, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


def whole(least: int, most: float = math.inf) -> Rule:
    bounds = f"of at least {least}" if most == math.inf else f"from {least} to {most:,}"
    return Rule(f"a whole number {bounds}", lambda n: _is(n, Integral) and least <= n <= most)


def number(least: float, most: float) -> Rule:
    return Rule(
        f"a number from {least:g} to {most:g}", lambda x: _is(x, Real) and least <= x <= most
    )


def pair_of(rule: Rule) -> Rule:
    return Rule(
        f"a pair, each {rule.allowed}",
        lambda value: (
            (isinstance(value, tuple | list) or np.ndim(value) == 1)
            and len(value) == 2
            and all(map(rule.accepts, value))
        ),
    )


def instance_of(kind: Any, allowed: str) -> Rule:
    return Rule(allowed, lambda value: isinstance(value, kind))


AUTO = one_of("auto")
NONE = Rule("None", lambda value: value is None)
FLAG = instance_of(bool | np.bool_, "True or False")
TEXT = instance_of(str, "a string")
SEED = NONE | whole(0) | instance_of(np.random.RandomState | np.random.Generator, "a generator")


def check_options(rules: Mapping[str, Rule], values: Mapping[str, object]) -> None:
    for name, rule in rules.items():
        if name in values:
            rule.check(name, values[name])


def make_rng(random_state: Seed) -> np.random.Generator:
    SEED.check("random_state", random_state)
    if isinstance(random_state, np.random.RandomState):
        random_state = int(random_state.randint(2**31 - 1))
    return np.random.default_rng(random_state)


def draw_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**31 - 1))


def check_weights(sample_weight: Any, n_items: int) -> Array:
    if sample_weight is None:
        return np.ones(n_items)
    weights = np.asarray(sample_weight, dtype=np.float64)
    if weights.ndim == 0:
        weights = np.full(n_items, weights)
    if weights.shape != (n_items,):
        raise ValueError(f"sample_weight must have shape ({n_items},); got {weights.shape}.")
    bad = np.flatnonzero(~((weights >= 0) & (weights < 1e100)))
    if bad.size:
        raise ValueError(
            f"sample_weight[{bad[0]}] is {weights[bad[0]]}; weights must be finite, not negative "
            "and below 1e100."
        )
    if not weights.any():
        raise ValueError("Every sample_weight is zero; at least one must be positive.")
    return weights
