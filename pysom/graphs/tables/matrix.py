"""An adjacency matrix in a table, and how to tell it from an edge list."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from pysom.common.types import Sparse
from pysom.files.tables import Column, Table
from pysom.files.tables.table import plain_name
from pysom.graphs.edges import Edges, Listing, two_sides
from pysom.graphs.tables.choice import Choice, is_nameless, is_weight_name, named_ends
from pysom.graphs.tables.edge_table import plain_names, read_weights

# An edge list may by chance have as many rows as columns, but seldom has this many columns.
_SURELY_WIDE = 6


def _parts(table: Table, bipartite: bool) -> tuple[Column | None, list[Column]]:
    """The rows' names, if there are any, and the columns of values."""
    first, *rest = table.columns
    has_side = not first.is_numeric if bipartite else len(rest) == len(table)
    return (
        (first, rest) if table.row_names is None and has_side else (table.row_names, table.columns)
    )


def _counted(names: Sequence[str]) -> bool:
    return any(list(names) == [str(at + start) for at in range(len(names))] for start in (0, 1))


def is_matrix(table: Table, choice: Choice, is_trial: bool = False) -> bool:
    """A doubt is an error, unless this is only a trial of a header."""
    if choice.is_matrix is not None or choice.ends is not None:
        return bool(choice.is_matrix)
    side, columns = _parts(table, False)
    names, size = [column.name for column in columns], len(columns)
    is_square = size == len(table) and all(column.is_numeric for column in columns)
    if is_square and side and set(names) == set(side.texts()) and size > 1 and not _counted(names):
        return True
    if named_ends(table.names) or any(map(is_weight_name, names[:_SURELY_WIDE])):
        return False
    if is_square and (size >= _SURELY_WIDE or (table.origin.is_typed and _counted(names))):
        return True
    if choice.bipartite and _is_crosstab(table):
        return True
    if is_square and size > 1:
        verdict = _is_small_matrix(columns, side is not None)
        doubt = f"could be a {size} x {size} matrix or a list of {size} edges"
        remedy = 'set format to "matrix" or "edgelist"'
    else:
        verdict = _is_oblong(table) and (choice.bipartite or None)
        doubt = f"looks like a matrix, but is not square: {len(table):,} x {size:,}"
        remedy = "set bipartite if rows and columns are different things, or ends if it lists edges"
    if verdict is None and not is_trial:
        raise table.origin.error(None, f"it {doubt}; {remedy}")
    return bool(verdict)


def _is_crosstab(table: Table) -> bool:
    """Only numbers, in rows that each have a name of their own."""
    side = table.row_names
    if side is None or (side.is_numeric and (is_nameless(side) or side.counts_rows())):
        return False
    return len(side.strings.unique()) == len(side) and all(c.is_numeric for c in table.columns)


def _is_small_matrix(columns: list[Column], has_side: bool) -> bool | None:
    """None if it could be either."""
    values = np.nan_to_num(np.column_stack([column.numbers() for column in columns]))
    size, is_hollow = len(values), not values.diagonal().any()
    has_fractions, is_binary = bool((values[:, :2] % 1).any()), np.isin(values, (0, 1)).all()
    if size == 2:  # "0 1" and "1 0" link the same two vertices either way
        return is_hollow and has_fractions
    if (values == values.T).all() and (is_hollow or has_fractions or size > 3):
        return True
    if is_hollow or is_binary:
        return size > 3 or None
    return None if size > 3 and not has_side else False


def _is_oblong(table: Table) -> bool:
    """People by events, or a matrix that is cut short or has a row of totals."""
    columns = table.columns[1:_SURELY_WIDE]
    cells = [cell for column in columns for cell in column.strings[:200].to_pylist()]
    is_binary = len(columns) > 2 and set(plain_names([*filter(None, cells)])) <= {"0", "1"}
    side = table.every_column[0]
    shared = set(table.names) & set(side.strings[: 2 * len(table.names)].to_pylist())
    has_names_twice = not _counted(table.names) and len(shared) > max(1, len(table.names) / 2)
    return len(table) > 2 and (is_binary or has_names_twice)


def list_matrix(table: Table, choice: Choice) -> Listing:
    (side, columns), size = _parts(table, choice.bipartite), len(table)
    if choice.weight not in ("auto", None):
        raise table.origin.error(None, f"it is a matrix, so it has no column {choice.weight!r}")
    top = [column.name for column in columns] if table.has_header else None
    if choice.bipartite:
        cells = _gather(columns, size).tocoo()
        left = side.texts() if side else [*map(str, range(size))]
        edges = Edges(0, cells.row, cells.col, cells.data if choice.weight else None, "the matrix")
        return two_sides(edges, left, top or [*map(str, range(len(columns)))])
    if len(columns) != size:
        cause = f"the matrix is {size} x {len(columns)}, but a graph's is square unless bipartite"
        raise table.origin.error(None, cause)
    names = top if side is None else side.texts()
    if top is not None and side is not None:
        names, order = _align(side.texts(), top, table)
        columns = [columns[at] for at in order]
    matrix = _gather(columns, size)
    return Listing(matrix if choice.weight else matrix > 0, names, notes=["it is a matrix"])


def _align(side: list[str], top: list[str], table: Table) -> tuple[list[str], Sequence[int]]:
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
    raise table.origin.error(None, f"{cause}; if they are different things, set bipartite")


def _gather(columns: list[Column], size: int) -> Sparse:
    """Column by column, so that the zeros are never all held. A gap is no edge."""
    rows, values = [], []
    for column in columns:
        weights = read_weights(column)
        rows.append(np.flatnonzero(weights > 0))
        values.append(weights[rows[-1]])
    starts = np.cumsum([0, *map(len, rows)])
    parts = np.concatenate([[], *values]), np.concatenate([np.zeros(0, int), *rows]), starts
    return sparse.csc_matrix(parts, shape=(size, len(columns))).tocsr()
