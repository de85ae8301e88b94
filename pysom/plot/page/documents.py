"""What a map of trees can tell the page about its documents."""

from dataclasses import replace

import numpy as np

from pysom.common.threads import count_threads
from pysom.maps.base import BaseMap
from pysom.plot.page.items import Items, most_unusual
from pysom.plot.page.look_alikes import LOOK_ALIKES, look_alikes
from pysom.trees.forest.container import Forest
from pysom.trees.mapping.estimator import TreeSOM


def with_documents(items: Items, som: BaseMap, forest: Forest | None) -> Items:
    """Without a forest they are the training documents, as far as the map remembers them."""
    if forest is not None:
        items = replace(items, names=forest.names, forest=forest, noun="documents")
    if not isinstance(som, TreeSOM):
        return items
    if som.documents_ is not None and _are_training(items, som, som.documents_.names):
        count = min(LOOK_ALIKES, len(items.units) - 1)
        scores = som.score_samples() if items.scores is None else items.scores
        nearest = som.kneighbors(n_neighbors=count) if count else None
        items = replace(items, names=som.documents_.names, noun="documents")
    elif forest is not None:
        scores = som.score_samples(forest)
        nearest = look_alikes(som.transform(forest), items.units, count_threads(som.n_jobs))
    else:
        return items
    unusual = most_unusual(scores)
    reasons = dict.fromkeys(unusual, "")
    if forest is not None and som.documents_ is not None:
        reasons = dict(zip(unusual, map(str, som.explain(forest[unusual])), strict=True))
    return replace(items, scores=scores, reasons=reasons, look_alikes=nearest)


def _are_training(items: Items, som: TreeSOM, names: list[str]) -> bool:
    return items.names in (None, names) and np.array_equal(items.units, som.labels_)
