"""Checking the classes that a classifier is given."""

from typing import Any

import numpy as np
from sklearn.utils.validation import column_or_1d

from pysom.common.errors import plural
from pysom.common.types import Array


def check_classes(y: Any, n_items: int, least: int = 2) -> tuple[Array, Array]:
    """The sorted classes, and each item's position among them."""
    if y is None:
        raise ValueError(
            "y is None, so the data have no classes. Put each class in a sub-folder, or pass y."
        )
    values = column_or_1d(y, warn=True)
    if len(values) != n_items:
        raise ValueError(f"X has {plural(n_items, 'tree')}, but y has {len(values):,} entries.")
    if values.dtype.kind in "fO":
        for index, value in enumerate(values.tolist()):
            if not isinstance(value, str | int | np.integer) and not (
                isinstance(value, float) and value.is_integer()
            ):
                raise ValueError(f"y[{index}] is {value!r}; a class is a string or a whole number.")
    try:
        classes, codes = np.unique(values, return_inverse=True)
    except TypeError:
        raise ValueError("y mixes strings and numbers; use one or the other.") from None
    require_classes(classes, least)
    return classes, codes


def require_classes(classes: Array, least: int = 2) -> None:
    if len(classes) < least:
        raise ValueError(
            f"Every item has the class {classes.tolist()[0]!r}; two classes are needed."
        )


def class_weights(option: dict[Any, float] | str | None, classes: Array, totals: Array) -> Array:
    """A factor for each class, given the summed weight of its items."""
    if option is None:
        return np.ones(len(classes))
    if isinstance(option, str):
        factors: Array = totals.sum() / np.count_nonzero(totals) / np.where(totals, totals, np.inf)
        return factors
    names = classes.tolist()
    # A fold may lack a class, so an unknown key is a mistake only if some class has no weight.
    if (unknown := set(option) - set(names)) and set(names) - set(option):
        raise ValueError(f"class_weight names {unknown.pop()!r}, but the classes are {names}.")
    factors = np.array([option.get(name, 1.0) for name in names], dtype=np.float64)
    if not ((factors >= 0) & (factors < 1e12)).all() or not (factors * totals).any():
        raise ValueError(f"class_weight must lie from 0 to 1e12, and not all be 0; got {option}.")
    return factors
