"""DataFrames of pandas and Polars, handled without importing either."""

import sys
from typing import Any

import numpy as np

from pysom.common.types import Array


def is_table(X: object) -> bool:
    """Whether it came from the table reader, which is imported only by those who use it."""
    module = sys.modules.get("pysom.files.tables")
    return module is not None and isinstance(X, module.Table)


def is_frame(X: object) -> bool:
    return hasattr(X, "columns") and hasattr(X, "dtypes")


def _is_pandas(X: object) -> bool:
    return is_frame(X) and hasattr(X, "iloc")


def has_text(frame: Any) -> bool:
    """Whether any column is of another type than numbers or truth values."""
    if _is_pandas(frame):
        return any(dtype.kind not in "biufc" for dtype in frame.dtypes)
    return not all(dtype.is_numeric() or str(dtype) == "Boolean" for dtype in frame.dtypes)


def index_names(X: Any) -> list[str] | None:
    """A pandas index, unless it only counts the rows."""
    if not _is_pandas(X) or np.array_equal(X.index, np.arange(len(X))):
        return None
    return [str(name) for name in X.index]


def column_labels(X: Any) -> list[str] | None:
    return [str(label) for label in X.columns] if is_frame(X) else None


def check_column_order(X: Any, fitted: list[str] | None) -> None:
    """scikit-learn checks only the labels that are text."""
    labels = column_labels(X)
    if labels and fitted and labels != fitted and sorted(labels) == sorted(fitted):
        raise ValueError(
            "X has the columns that the map was fitted on, but in another order. Put them in the "
            f"same order, which starts {', '.join(fitted[:5])}."
        )


def with_columns(frame: Any, changed: dict[int, Array]) -> Any:
    """A copy, with new values in the columns at these positions."""
    if not _is_pandas(frame):
        named = {frame.columns[at]: values.tolist() for at, values in changed.items()}
        return frame.with_columns(*type(frame)(named).get_columns())
    copy = frame.copy()
    for at, values in changed.items():
        copy.isetitem(at, values)
    return copy
