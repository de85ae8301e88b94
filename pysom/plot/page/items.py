"""The items on the page, with whatever their map can tell about them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pysom.common.types import Array, Sparse
from pysom.maps.describing.contrast import Facts
from pysom.maps.member_map import Placed
from pysom.plot.page.columns import Column
from pysom.trees.forest.container import Forest

# The items that are listed as unusual, with reasons.
UNUSUAL_SHARE, FEWEST_UNUSUAL, MOST_UNUSUAL = 0.1, 10, 200


@dataclass(frozen=True)
class Items:
    names: list[str] | None  # None: they go by number
    units: Array
    classes: Any = None
    class_name: str | None = None
    placed: Placed | None = None  # unless they are the training items
    ranks: Array | None = None  # the highest is listed first; without them, the highest score
    forest: Forest | None = None
    scores: Array | None = None  # lower is more unusual
    reasons: dict[int, str] = field(default_factory=dict)
    look_alikes: tuple[Array, Array] | None = None
    columns: list[Column] = field(default_factory=list)
    columns_left_out: int = 0
    adjacency: Sparse | None = None
    facts: Sequence[Facts] = ()


def most_unusual(scores: Array) -> list[int]:
    count = min(max(round(UNUSUAL_SHARE * len(scores)), FEWEST_UNUSUAL), MOST_UNUSUAL)
    return [int(item) for item in np.argsort(scores, kind="stable")[:count]]
