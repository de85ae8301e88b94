"""From whatever a model is given to a Forest."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from pysom.trees.forest.container import Forest
from pysom.trees.forest.reading import Reading


def as_forest(X: Any, trained_on: Reading | None = None) -> Forest:
    """X as a Forest: to train on, or to give to a model whose training data were read so."""
    forest = X if isinstance(X, Forest) else _from_sequence(X)
    if trained_on is None:
        if not len(forest):
            raise ValueError("X is empty; at least one tree is needed.")
    elif len(forest) and (conflict := trained_on.conflict(forest.reading)):
        raise ValueError(
            f"The training data and X were read differently: {conflict}. Read X the same way"
            + (", and call X.collapse() on both or neither." if "collapsed" in conflict else ".")
        )
    return forest


def _from_sequence(X: Any) -> Forest:
    if isinstance(X, str) or not isinstance(X, Iterable):
        raise TypeError(
            f"X must be a Forest or a list of bracketed strings; got {type(X).__name__}. "
            "Files are read by read_xml and read_trees."
        )
    if getattr(X, "ndim", 1) == 2 and getattr(X, "shape", ())[1:] == (1,):
        X = np.asarray(X)[:, 0]
    elif getattr(X, "ndim", 1) != 1:
        raise TypeError("X must have one tree in each row; pick the column that holds the trees.")
    items: Sequence[Any] = list(X)
    if items and all(isinstance(item, Forest) for item in items):
        return Forest.concatenate(items)
    if items and all(hasattr(item, "successors") for item in items):
        return Forest.from_dags(items)
    return Forest.from_strings(items)
