"""The one rule for where a table's header and rows are, whatever the table is of.

An option decides; else names that are known; else how the first row differs from those below.
What that leaves in doubt goes to the table's ``Kind``, which may know its items, or ask.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pysom.common.memory import require_memory
from pysom.files.options import Options
from pysom.files.tables import header
from pysom.files.tables.columns import Column, Origin, text_bytes
from pysom.files.tables.delimited import ONE_COLUMN, SPACES, split
from pysom.files.tables.header import MOST_TITLES, Kind, cells_at, number_columns
from pysom.files.tables.numbers import is_number, is_word, shown_decimal_mark
from pysom.files.tables.rows import HEAD_ROWS, Rows, commonest
from pysom.files.tables.table import Table, is_unnamed, plain_name

_TOTALS = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)


def lay_out(rows: Rows, kind: Kind, options: Options) -> Table:
    """``options.columns`` name those of a table without a header."""
    names = [name for name in options.columns or () if not name.isdecimal()]
    given = map(plain_name, (*names, *options.left_out, *kind.given))
    kind = replace(kind, given={name for name in given if name and not name.isdecimal()})
    comments, rows = _without_comments(rows)
    n_titles, has_header = 0, False
    if len(rows) and options.header is not False:
        if len(names) == rows.usual_width:
            kind = replace(kind, settle=lambda rows, looks_so: False)
        n_titles, has_header = header.find_header(rows, kind, bool(options.header))
    if n_titles and kind.reports_titles:
        rows.warn(0, "the text above the header was skipped")
    rows = rows[n_titles:]
    width = commonest(rows.widths[: 1 if has_header else HEAD_ROWS].tolist())
    width = min(width, rows.filled[:HEAD_ROWS].max(initial=0))
    if has_header:
        names, rows = _take_header(rows, kind)
        rows = _without_repeats(rows, names)
    elif len(names) < width:
        names = _commented_header(comments, width, kind)
    width = max(width, len(names))
    if kind.optional_cells and (names or width <= kind.optional_cells):
        rows.check_width(1, width if names else kind.optional_cells)
    else:
        rows.check_width(width, width)
    return from_rows(rows if kind.optional_cells else _without_totals(rows), names, options.decimal)


def from_rows(rows: Rows, names: Sequence[str], decimal: str | None = None) -> Table:
    """The rows below a header. Columns that have neither a name nor a value are dropped."""
    sample = (cell for cells in rows.head for cell in cells[: header.ENOUGH_COLUMNS])
    origin = Origin(rows.location, rows.lines, rows.separator, decimal, shown_decimal_mark(sample))
    names, has_header = [*names, *[""] * (rows.filled.max(initial=0) - len(names))], bool(names)
    require_memory(4 * len(rows) * len(names), f"{rows.location}, as a table,", "")
    columns, row_names = [], None
    for at, name in enumerate(names):
        column = Column(name or f"column {at + 1}", rows.column(at), origin)
        if not name and not text_bytes(column.cells):
            continue
        if at == 0 and has_header and is_unnamed(name):
            row_names = column
        elif not (name and is_unnamed(name)):  # an older index, saved again by pandas
            columns.append(column)
    return Table(origin, columns, row_names, has_header)


def _without_comments(rows: Rows) -> tuple[Rows, Rows]:
    """Those above the table, and its rows. A marked line is a row if it fits the others."""
    is_comment = rows.is_marked.copy()
    if rows.separator == ONE_COLUMN:  # where every line below the first row has the right width
        rows = replace(rows, widths=rows.widths | np.logical_or.accumulate(~is_comment))
    if is_comment.any():
        plain, marked = rows[~is_comment], rows[is_comment]
        fits = marked.widths == (plain if len(plain) else rows[rows.widths > 0]).usual_width
        for at in number_columns(plain.head):
            fits &= np.array([not is_word(cell) for cell in marked.column(at).to_pylist()])
        is_comment[rows.is_marked] = ~fits | (marked.widths == 0)
    return rows[: np.append(is_comment, False).argmin()][-MOST_TITLES:], rows[~is_comment]


def _take_header(rows: Rows, kind: Kind) -> tuple[list[str], Rows]:
    """Further rows of words above the numbers belong to it, as pandas' levels and units do."""
    head, count = rows.head, 1
    names = [""] * header.lacks_first_heading(rows, kind) + [head[0][0].lstrip("# "), *head[0][1:]]
    numeric = number_columns(head[len(head) // 2 :])
    for cells, below in pairwise(head[1 : MOST_TITLES + 1]):
        over, is_repeated = cells_at(cells, numeric), len(set(names)) < len(names)
        least = 2 if cells[0] and len(below) > 1 else 1  # a single word may be a typing error
        is_units = not cells[0] and [*filter(None, cells)] == [*filter(None, over)]
        is_words = (is_units or sum(map(is_word, over)) >= least) and not any(map(is_number, over))
        if count > 1 and len(cells) < len(names) and not any(over):
            names[: len(cells)] = cells  # of pandas' index
        elif not is_words and (cells[0] or names[0] or not is_repeated):
            break
        elif is_repeated and len(cells) == len(names):
            names = [" ".join(parts).strip() for parts in zip(names, cells, strict=True)]
        elif cells != head[0]:
            rows.warn(count, "this line was taken for part of the header")
        count += 1
    return names, rows[count:]


def _commented_header(comments: Rows, width: int, kind: Kind) -> list[str]:
    """A comment above the rows that has a word for each column, as NumPy and SNAP write."""
    texts = [comments.separator.join(cells).lstrip("#% \t") for cells in comments.head]
    for at, mark in product(reversed(range(len(texts))), [comments.separator, ",", SPACES]):
        cells = next(iter(split([texts[at]], "", mark, most_rows=1).head), [])
        is_last = at == len(texts) - 1
        if len(cells) != width or is_number(cells[0]):
            continue
        # Where a wrong name would change the reading, any three words will not do.
        is_tabular = not kind.words or (mark != SPACES and " " not in "".join(cells))
        if not any(map(is_number, cells)):
            if kind.has_given(cells) or kind.has_usual(cells) or (is_tabular and is_last):
                return cells
        elif is_last and mark == comments.separator != SPACES:
            comments.warn(at, "this line was taken for a comment; if it is a row, quote its name")
            break
    return []


def _without_repeats(rows: Rows, names: list[str]) -> Rows:
    """Where several exports were joined, each has the header."""
    if len(names) < 2 or is_number(names[-1]):
        return rows
    spellings = [fold(name) for name in names if name for fold in (str, str.lower, str.title)]
    is_repeat = np.array(pc.is_in(rows.column(len(names) - 1), pa.array(spellings, pa.string())))
    own = [*map(plain_name, names)]
    suspects = [rows[is_repeat].column(at).to_pylist() for at in range(len(own) * is_repeat.any())]
    for row, *cells in zip(np.flatnonzero(is_repeat), *suspects, strict=True):
        is_repeat[row] = (found := [*map(plain_name, cells)]) == own
        if found != own and sorted(found) == sorted(own):
            raise rows.error(row, "this line is a header with the columns in another order")
    return rows[~is_repeat]


def _without_totals(rows: Rows) -> Rows:
    first, *others = rows[-1:].head[0] if len(rows) > 2 else [""]
    is_total = _TOTALS.fullmatch(first) and any(map(is_number, others))
    if not is_total or pc.index(rows.column(0), first).as_py() < len(rows) - 1:  # a category
        return rows
    rows.warn(-1, "this row of totals was skipped")
    return rows[:-1]
