"""An adjacency matrix in a table, and how to tell it from an edge list."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from pysom.common.errors import DataError
from pysom.common.types import Array, Sparse
from pysom.files.tables import Column, Table
from pysom.files.tables.headers import plain_name
from pysom.graphs.edges import Listing
from pysom.graphs.tables.choice import Choice, is_weight_name, named_ends
from pysom.graphs.tables.edge_table import plain_names, read_weights

# An edge list may by chance have as many rows as columns, but seldom has this many columns.
_SURELY_WIDE = 6
_CHOOSE = 'set format to "matrix" or "edgelist"'


def _parts(table: Table) -> tuple[Column | None, list[Column]]:
    """The rows' names, if there are any, and the columns of values."""
    if table.row_names is None and len(table.columns) == len(table) + 1:
        return table.columns[0], table.columns[1:]
    return table.row_names, table.columns


def _counted(names: Sequence[str]) -> bool:
    return any(list(names) == [str(at + start) for at in range(len(names))] for start in (0, 1))


def is_matrix(table: Table, choice: Choice) -> bool:
    if choice.is_matrix is not None or choice.ends is not None:
        return bool(choice.is_matrix)
    side, columns = _parts(table)
    names, size = [column.name for column in columns], len(columns)
    is_square = size == len(table) > 0
    if is_square and any(column.number_share <= 0.5 for column in columns):
        return False
    is_labelled = is_square and side is not None and set(names) == set(side.texts())
    if is_labelled and size > 1 and not _counted(names):
        return True
    if named_ends(table.names) or any(map(is_weight_name, names[:_SURELY_WIDE])):
        return False
    if not size:
        return False
    if not is_square:
        _refuse_oblong(table)
        return False
    if size >= _SURELY_WIDE or (table.origin.lines is None and _counted(names)):
        return True
    if size < 2 or any(column.number_share < 1 for column in columns):
        return False
    values = np.column_stack([column.numbers() for column in columns])
    return _is_small_matrix(np.nan_to_num(values), side is not None, table)


def _is_small_matrix(values: Array, has_side: bool, table: Table) -> bool:
    size, is_symmetric = len(values), bool((values == values.T).all())
    is_hollow = not values.diagonal().any()
    has_fractions = bool((values[:, :2] % 1).any())
    if size == 2:  # "0 1" and "1 0" link the same two vertices either way
        return is_hollow and has_fractions
    if is_symmetric and (is_hollow or has_fractions or size > 3):
        return True
    is_binary = np.isin(values, (0, 1)).all()
    if size > 3 and (is_hollow or is_binary):
        return True
    if is_hollow or is_binary or (size > 3 and not has_side):
        cause = f"it could be a {size} x {size} matrix or a list of {size} edges; {_CHOOSE}"
        raise DataError(table.origin.location, None, cause)
    return False


def _refuse_oblong(table: Table) -> None:
    """People by events, or a matrix that is cut short or has a row of totals."""
    columns = table.columns[1:_SURELY_WIDE]
    cells = [cell for column in columns for cell in column.strings[:200].to_pylist()]
    is_binary = len(columns) > 2 and set(plain_names([*filter(None, cells)])) <= {"0", "1"}
    side = table.every_column[0]
    shared = set(table.names) & set(side.strings[: 2 * len(table.names)].to_pylist())
    has_names_twice = not _counted(table.names) and len(shared) > max(1, len(table.names) / 2)
    if len(table) > 2 and (is_binary or has_names_twice):
        shape = f"{len(table):,} rows and {len(table.columns):,} columns"
        cause = f"it looks like a matrix, but is not square: it has {shape}"
        raise DataError(table.origin.location, None, f"{cause}; if it lists edges, set ends")


def list_matrix(table: Table, choice: Choice) -> Listing:
    side, columns = _parts(table)
    location, size = table.origin.location, len(table)
    if len(columns) != size:
        cause = f"the matrix is {size} x {len(columns)}, but a graph's is square"
        raise DataError(location, None, cause)
    if choice.weight not in ("auto", None):
        raise DataError(location, None, f"it is a matrix, so it has no column {choice.weight!r}")
    top = [column.name for column in columns] if table.has_header else None
    names = top if side is None else side.texts()
    if top is not None and side is not None:
        names, order = _align(side.texts(), top, location)
        columns = [columns[at] for at in order]
    matrix = _gather(columns, size)
    return Listing(matrix if choice.weight else matrix > 0, names, notes=["it is a matrix"])


def _align(side: list[str], top: list[str], location: str) -> tuple[list[str], Sequence[int]]:
    """The vertices' names, and the column that goes with each row."""
    in_order = range(len(top))
    if side == top:
        return side, in_order
    # R turns "Jean Valjean" into Jean.Valjean, and 1 into X1.
    for spell in (str, plain_name, lambda name: plain_name(name).removeprefix("x")):
        places = {spell(name): at for at, name in enumerate(top)}
        if len(places) == len(top) and places.keys() == set(map(spell, side)):
            return side, [places[spell(name)] for name in side]
    if _counted([name.removeprefix("V") for name in top]):
        return side, in_order
    if _counted(side):
        return top, in_order
    odd = next((name for name in side if name not in top), side[0])
    cause = f"its rows and columns must have the same names, once each, but see the row {odd!r}"
    raise DataError(location, None, cause)


def _gather(columns: list[Column], size: int) -> Sparse:
    """Column by column, so that the zeros are never all held. A gap is no edge."""
    rows, values = [], []
    for column in columns:
        weights = read_weights(column)
        rows.append(np.flatnonzero(weights > 0))
        values.append(weights[rows[-1]])
    starts = np.cumsum([0, *map(len, rows)])
    parts = np.concatenate([[], *values]), np.concatenate([np.zeros(0, int), *rows]), starts
    return sparse.csc_matrix(parts, shape=(size, size)).tocsr()
