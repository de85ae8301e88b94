"""What SOM takes: arrays, sparse rows, DataFrames and the table reader's tables."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sklearn.utils.validation import validate_data

from pysom.common.errors import DataError, warn_of_data
from pysom.common.types import Array, Sparse
from pysom.maps import frames
from pysom.maps.numbers import as_numbers
from pysom.maps.tables import AS_ASKED, TableLayout, lay_out

if TYPE_CHECKING:
    from pysom.files.tables import Table


@dataclass(frozen=True)
class Source:
    """What is known of an input besides its numbers."""

    labels: list[str] | None = None  # the columns of a DataFrame of numbers
    layout: TableLayout | None = None  # for a table or a DataFrame with text
    names: list[str] | None = None  # of the rows
    has_text_labels: bool = False  # scikit-learn knows columns only by text

    def features(self, count: int) -> list[str]:
        if self.layout is not None:
            return self.layout.features
        return list(self.labels or (f"feature {at}" for at in range(count)))


@dataclass(frozen=True)
class Input:
    items: Array | Sparse
    source: Source
    table: "Table | None" = None


def read_training(X: Any, estimator: object) -> Input:
    if frames.is_table(X) or (frames.is_frame(X) and len(X) and frames.has_text(X)):
        table = _as_table(X)
        layout = lay_out(table, finds_row_numbers=table is X)
        for note in layout.notes:
            if note.startswith("Left out") and not note.startswith(f"Left out, {AS_ASKED}"):
                warn_of_data(note)
        return _by_layout(table, layout)
    labels = frames.column_labels(X)
    has_text_labels = labels is not None and all(isinstance(label, str) for label in X.columns)
    source = Source(labels, None, frames.index_names(X), has_text_labels)
    return Input(as_numbers(X, estimator), source)


def read_new(X: Any, estimator: Any, fitted: Source) -> Input:
    """Treat X as the training data were."""
    if frames.is_table(X):
        return _by_layout(X, fitted.layout or _numeric_layout(X, fitted, estimator.n_features_in_))
    if frames.is_frame(X) and fitted.layout is not None:
        return _by_layout(_as_table(X), fitted.layout)
    items = as_numbers(X, estimator)
    validate_data(estimator, X if frames.is_frame(X) else items, reset=False, skip_check_array=True)
    frames.check_column_order(X, fitted.labels)
    return Input(items, Source(names=frames.index_names(X)))


def named_columns(X: Any, fitted: Source) -> "tuple[Table, TableLayout] | None":
    """X as a table, if its columns and those of the training data have names to match."""
    layout = fitted.layout
    if layout is None and fitted.labels and getattr(X, "has_header", True):
        layout = TableLayout({name: [] for name in fitted.labels}, None, {})
    return (_as_table(X), layout) if layout and (frames.is_table(X) or frames.is_frame(X)) else None


def _as_table(frame: Any) -> "Table":
    from pysom.files.tables import from_frame

    return frame if frames.is_table(frame) else from_frame(frame)


def _by_layout(table: "Table", layout: TableLayout) -> Input:
    return Input(layout.matrix(table), Source(None, layout, layout.item_names(table)), table)


def _numeric_layout(table: "Table", fitted: Source, n_features: int) -> TableLayout:
    """For a map that was fitted on numbers alone."""
    names = fitted.labels if fitted.labels and table.has_header else table.names
    if len(names) != n_features:
        cause = f"it has {len(names)} columns, but the map was fitted on {n_features}"
        raise DataError(table.origin.location, None, cause)
    return TableLayout({name: [] for name in names}, None, {})
