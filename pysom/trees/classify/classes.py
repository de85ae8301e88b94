"""Checking the classes that a classifier is given."""

import reprlib
from itertools import compress
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import column_or_1d

from pysom.common.errors import plural
from pysom.common.options import check_weights
from pysom.common.types import Array

NO_CLASS = -1
_REGRESSION = (
    "A class is a string or a whole number. To predict an amount, or several labels for each item, "
    'put TreeFeatures in a scikit-learn pipeline; see "Regression and several labels" in '
    "the manual."
)


class ScoresClassed(ClassifierMixin):
    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of right answers. Items with None or NaN in y are left out."""
        answers = self.predict(X)
        classes, codes = check_classes(y, len(answers), least=1)
        if isinstance(classes[0], str) != isinstance(answers[0], str):
            raise ValueError("Of y and the model's classes, one has strings and one has numbers.")
        weights = classed_weights(check_weights(sample_weight, len(answers)), codes)
        return float(np.average(answers == classes[codes], weights=weights))


def check_classes(y: Any, n_items: int, least: int = 2) -> tuple[Array, Array]:
    """The sorted classes, and each item's position among them: NO_CLASS for None and NaN."""
    if y is None:
        raise ValueError(
            "y is None, so the data have no classes. Put each class in a sub-folder, or pass y."
        )
    # Among strings, NumPy would turn NaN into the class "nan", and 1 into "1".
    values = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
    if sparse.issparse(y) or (values.ndim == 2 and values.shape[1] > 1):
        raise ValueError(f"y has several columns. {_REGRESSION}")
    values = column_or_1d(values, warn=True)
    if len(values) != n_items:
        raise ValueError(f"X has {plural(n_items, 'tree')}, but y has {len(values):,} entries.")
    has_class = np.ones(n_items, bool)
    if values.dtype.kind in "fO":
        listed = values.tolist()
        has_class[:] = [is_class(value, index) for index, value in enumerate(listed)]
        present = list(compress(listed, has_class))
        if len({isinstance(value, str) for value in present}) > 1:
            raise ValueError("y mixes strings and numbers; use one or the other.")
        values = np.array(present, dtype=values.dtype if values.dtype != object else None)
    codes = np.full(n_items, NO_CLASS)
    classes, codes[has_class] = np.unique(values, return_inverse=True)
    require_classes(classes, least)
    return classes, codes


def positions_among(classes: Array, y: Any, n_items: int) -> Array:
    """Of each item's class; NO_CLASS if it has none, or another."""
    if len(y) != n_items:
        raise ValueError(f"X has {plural(n_items, 'tree')}, but y has {len(y):,} entries.")
    places = {name: place for place, name in enumerate(classes.tolist())}
    return np.array([places.get(name, NO_CLASS) for name in y], np.intp)


def is_class(value: Any, index: int | None = None) -> bool:
    """False for a missing value. What is neither that nor a class is refused."""
    if isinstance(value, str | int | np.integer | np.bool_):
        return True
    is_float = isinstance(value, float | np.floating)
    if is_float and value.is_integer():
        return True
    # pandas has a missing value of its own.
    if value is None or (is_float and np.isnan(value)) or type(value).__name__ == "NAType":
        return False
    place = "y has" if index is None else f"y[{index}] is"
    raise ValueError(f"{place} {reprlib.repr(value)}. {_REGRESSION}")


def classed_weights(weights: Array, codes: Array) -> Array:
    """The weights, with 0 for items that have no class."""
    weights = np.where(codes == NO_CLASS, 0.0, weights)
    if not weights.any():
        raise ValueError("Every item that has a class has the sample_weight 0.")
    return weights


def require_classes(classes: Array, least: int = 2) -> None:
    if not len(classes):
        raise ValueError("No item has a class. Put each class in a sub-folder, or pass y.")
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
