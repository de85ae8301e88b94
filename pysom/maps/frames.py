"""DataFrames of pandas and Polars, handled without importing either."""

import sys
from typing import Any

import numpy as np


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


def with_columns(frame: Any, changed: dict[int, list[Any]]) -> Any:
    """A copy, with new cells in the columns at these positions. Text may turn into numbers."""
    copy = frame.copy() if _is_pandas(frame) else frame.clone()
    for at, cells in changed.items():
        old = frame.iloc[:, at] if _is_pandas(frame) else frame[:, at]
        dtype, name = old.dtype, str(old.dtype).lower()
        if name == "category":  # which may lack some of the new ones
            dtype = old.cat.add_categories(sorted(set(cells) - set(dtype.categories))).dtype
        elif (
            name == "null"
            or (name.startswith(("obj", "str")) and isinstance(cells[0], float))
            or ("float" in name and isinstance(cells[0], str))
        ):
            dtype = None
        if _is_pandas(frame):
            copy.isetitem(at, type(old)(cells, old.index, dtype))
        else:
            copy.replace_column(at, type(old)(old.name, cells, dtype))
    return copy
