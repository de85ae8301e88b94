"""What ``explain`` returns."""

from dataclasses import dataclass
from typing import Any, NamedTuple


class Contribution(NamedTuple):
    """What all copies of one subtree add to a decision. ``path`` leads to the first of them."""

    path: str
    value: float
    copies: int


@dataclass(frozen=True)
class Explanation:
    """Why one item got its class: ``decision == intercept + rest + sum of the values``.

    ``decision`` is the item's entry of ``decision_function``, for its class where there are
    several columns. ``contributions`` start with those that pushed most towards ``prediction``;
    ``rest`` sums any that ``top`` left out.
    """

    name: str
    prediction: Any
    decision: float
    intercept: float
    contributions: list[Contribution]
    rest: float
    direction: int  # -1 where a negative decision favours the prediction

    def summary(self, top: int = 3) -> str:
        """The strongest pushes, each signed in favour of the prediction."""
        pushes = self.contributions[:top]
        return " | ".join(f"{path} {self.direction * value:+.3f}" for path, value, _ in pushes)

    def __str__(self) -> str:
        return f"{self.name}: {self.prediction}, from {self.summary()}"
