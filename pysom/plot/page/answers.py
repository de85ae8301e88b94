"""What a map that keeps its training items can tell the page: scores, reasons and look-alikes."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from pysom.common.errors import NotHeldError
from pysom.maps.member_map import LOOK_ALIKES
from pysom.plot.page.items import Items, most_unusual


def with_answers(items: Items, som: Any, X: Any) -> Items:
    """Without X they are the training items, as far as the map remembers them."""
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
    unusual = most_unusual(scores)
    reasons = dict.fromkeys(unusual, "")
    if X is not None:
        with suppress(NotHeldError):
            reasons = dict(zip(unusual, map(str, som.explain(X, unusual)), strict=True))
    return replace(items, scores=scores, reasons=reasons, look_alikes=nearest)
