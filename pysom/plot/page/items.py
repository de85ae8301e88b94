"""The items on the page, with whatever their map can tell about them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from pysom.common.errors import NotHeldError
from pysom.common.types import Array, Sparse
from pysom.maps.describing.contrast import Facts
from pysom.maps.member_map import Placed
from pysom.maps.members import LOOK_ALIKES
from pysom.plot.page.columns import Column
from pysom.trees.forest.container import Forest

# The items that are listed as unusual, with reasons.
UNUSUAL_SHARE, FEWEST_UNUSUAL, MOST_UNUSUAL = 0.1, 10, 200


@dataclass(frozen=True)
class Items:
    names: list[str] | None  # None: they go by number
    units: Array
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


def with_answers(items: Items, som: Any, X: Any) -> Items:
    """With scores, reasons and look-alikes. Without X, those that the map remembers."""
    count = min(LOOK_ALIKES, len(items.units) - 1)
    scores, nearest = items.scores, None
    if items.placed is None:
        with suppress(NotHeldError):
            scores = som.score_samples() if scores is None else scores
            nearest = som.kneighbors(n_neighbors=count) if count else None
    if X is not None and count and nearest is None:
        nearest = som.neighbors_among(X, count)
    if scores is None:
        return items
    n_unusual = min(max(round(UNUSUAL_SHARE * len(scores)), FEWEST_UNUSUAL), MOST_UNUSUAL)
    unusual = np.argsort(scores, kind="stable")[:n_unusual].tolist()
    reasons = dict.fromkeys(unusual, "")
    if X is not None:
        with suppress(NotHeldError):
            reasons = dict(zip(unusual, map(str, som.explain(X, unusual)), strict=True))
    return replace(items, scores=scores, reasons=reasons, look_alikes=nearest)
