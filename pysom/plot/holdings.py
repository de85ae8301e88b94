"""What a fitted map holds. Pictures and pages ask here, and never for the type of a map."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from pysom.common.errors import NotHeldError
from pysom.common.types import Array
from pysom.maps.base import BaseMap
from pysom.maps.describing.contrast import Facts
from pysom.maps.member_map import Placed


def map_of(model: Any) -> BaseMap:
    """The model itself, or the map inside a mask or classifier."""
    check_is_fitted(model)
    if isinstance(model, BaseMap):
        return model
    inner = getattr(model, "som_", None) or getattr(getattr(model, "model_", None), "som", None)
    if not isinstance(inner, BaseMap):
        raise TypeError(f"This {type(model).__name__} has no map to draw.")
    return inner


def has_edges(som: BaseMap) -> bool:
    return hasattr(som, "unit_edges_")


def has_columns(som: BaseMap) -> bool:
    return hasattr(som, "column_names")


def has_look_alikes(som: BaseMap) -> bool:
    """Such a map also has scores and reasons."""
    return hasattr(som, "kneighbors")


def takes_trees(som: BaseMap) -> bool:
    kernel = som.get_params(deep=False).get("kernel")
    return hasattr(som, "reading_") or hasattr(kernel, "leaves")


def nouns_of(som: BaseMap) -> tuple[str, str]:
    """What one item is called, and several."""
    if has_edges(som):
        return "vertex", "vertices"
    noun = "row" if has_columns(som) else "document" if takes_trees(som) else "item"
    return noun, f"{noun}s"


def wild_units(som: BaseMap) -> Array:
    """(units,): those given to a few wild rows, and their neighbours. Colour scales skip them."""
    is_wild = np.zeros(som.grid_.n_units, bool)
    is_wild[getattr(som, "stray_units_", [])] = True
    pairs = som.grid_.pairs()
    is_wild[pairs[is_wild[pairs].any(axis=1)]] = True
    return is_wild & ~is_wild.all()


def place_items(som: Any, X: Any, n_clusters: int | None) -> Placed:
    """A map without look-alikes gives every item the score 0."""
    if has_look_alikes(som):
        placed: Placed = som.place(X, n_clusters)
        return placed
    units = som.predict(X)
    return Placed(units, som.unit_clusters(n_clusters)[units], np.zeros(len(units)))


def training_facts(som: BaseMap) -> tuple[Sequence[Facts], Array]:
    """What ``describe`` draws on, and the training items that it is about: all, or a sample."""
    with suppress(NotHeldError):
        return som._facts(), som._of_members(np.arange(len(som.labels_)))  # noqa: SLF001
    return [], np.empty(0, np.intp)


def document_facts(som: Any, X: Any, has_same_units: bool) -> Sequence[Facts]:
    """About every document of X. If they seem to be the training documents, the map has them."""
    facts, items = training_facts(som)
    if has_same_units and len(items) == len(X) and X.names == som.names_:
        return facts
    with suppress(NotHeldError):
        return som._facts_of(X) if has_look_alikes(som) else []  # noqa: SLF001
    return []
