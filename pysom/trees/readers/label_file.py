"""Classes from a separate file, by name or by line."""

import re
from collections.abc import Sequence

import numpy as np

from pysom.common.classes import parse_classes
from pysom.common.errors import DataError, plural, warn_of_data
from pysom.common.types import Array, PathLike
from pysom.files.tables import Column, Table, open_source, open_table
from pysom.files.tables.numbers import is_number
from pysom.files.tables.table import plain_name
from pysom.trees.readers import label_layout as layout
from pysom.trees.readers.label_names import NO_ITEM, NameFinder

_NO_CLASS = -1
_BATCH = 1 << 16  # names at a time, as Python strings


def read_labels(path: PathLike, names: Sequence[str], *, encoding: str | None = None) -> Array:
    """Read a class for each of ``names``, which are usually ``X.names``.

    The file is a table with a column of names and a column of classes; a header is optional. A name
    may leave out folders and the extension if it stays unique. An item that the file does not name,
    or whose class is blank or NA, gets None. Rows that match no item are reported in a
    ``DataWarning``.

    The file may instead have one class on each line, in the order of the items. That is refused
    where the names can be sorted in two ways, as doc2 and doc10 can.

    Examples
    --------
    >>> import pathlib, pysom, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "labels.csv")
    ...     _ = path.write_text("file,class\\nc,spam\\na.xml,ham")
    ...     pysom.read_labels(path, ["mail/a.xml", "mail/b.xml", "mail/c.xml"]).tolist()
    ['ham', None, 'spam']
    """
    (source, location), finder = open_source(path), NameFinder(names)
    content = open_table(source, location, encoding)
    table = layout.without_row_numbers(
        content if isinstance(content, Table) else layout.tabulate(content, finder)
    )
    if not len(table):
        raise DataError(location, None, "it holds no classes")
    if len(table.columns) == 1 and table.row_names is None:
        typed, codes = _by_line(table.columns[0], table.has_header, finder)
    else:
        named = layout.name_column(table, finder)
        typed, codes = _by_name(named, layout.class_column(table, named), finder)
    used, codes = np.unique(codes, return_inverse=True)
    return parse_classes([None if code == _NO_CLASS else typed[code] for code in used])[codes]


def _by_name(named: Column, classes: Column, finder: NameFinder) -> tuple[list[str], Array]:
    """The classes as typed, and each item's position among them."""
    origin = named.origin
    batches = (named.strings[top : top + _BATCH] for top in range(0, len(named), _BATCH))
    items = np.concatenate([finder.find(chunk.to_pylist()) for chunk in batches])
    if (unclear := np.flatnonzero(items >= len(finder.names))).size:
        row = int(unclear[0])
        both = " and ".join(finder.names[at] for at in finder.pairs[items[row] - len(finder.names)])
        raise origin.error(row, f"{named.text(row)!r} could be {both}; give its whole name")
    typed, codes = classes.categories()
    spellings = parse_classes(typed).tolist()
    first_codes = {spelling: code for code, spelling in reversed(list(enumerate(spellings)))}
    codes = np.array([*map(first_codes.get, spellings), _NO_CLASS])[codes]

    rows = np.flatnonzero((items != NO_ITEM) & (codes != _NO_CLASS))
    if not len(rows):
        row = int(np.argmax(items != NO_ITEM))
        raise origin.error(row, f"{named.text(row)!r} has no class, nor has any other item")
    labelled, firsts = np.unique(items[rows], return_index=True)
    chosen = np.full(len(finder.names), _NO_CLASS)
    chosen[labelled] = codes[rows[firsts]]
    if (clashes := rows[chosen[items[rows]] != codes[rows]]).size:
        row = int(clashes[0])
        earlier = typed[chosen[items[row]]]
        raise origin.error(row, f"{named.text(row)!r} already has the class {earlier!r}")
    if len(unmatched := np.flatnonzero(items == NO_ITEM).tolist()):
        example = named.text(unmatched[0])
        cause = f"no item matches {plural(len(unmatched), 'row')}, such as {example!r}"
        warn_of_data(str(origin.error(unmatched[0], cause)))
    return typed, chosen


def _by_line(column: Column, has_header: bool, finder: NameFinder) -> tuple[list[str], Array]:
    origin, n_items = column.origin, len(finder.names)
    typed, codes = column.categories()
    if len(typed) > 1 and all(not is_number(name) and name in finder.names for name in typed[:2]):
        raise origin.error(0, f"{typed[0]!r} has no class, nor has any other name")
    start = 0 if has_header else _count_headings(typed, codes, n_items)
    codes = codes[start:]
    lines = np.zeros(0, int) if origin.lines is None else origin.lines[start:]
    is_double_spaced = len(lines) > 2 and (np.diff(lines) == 2).all()
    if len(lines) and lines[-1] - lines[0] + 1 == n_items and not is_double_spaced:
        codes, filled = np.full(n_items, _NO_CLASS), codes  # blank lines are items without a class
        codes[lines - lines[0]] = filled
    if len(codes) != n_items:
        raise origin.error(
            None,
            f"it has {plural(len(codes), 'class', 'classes')}, one on each line, but there "
            f"are {n_items:,} items; remove any title, or give a name and a class on each line",
        )
    if pair := finder.doubtful_order():
        raise origin.error(
            None,
            f"it has one class on each line, but {pair[0]} comes before {pair[1]} in alphabetical "
            "order and after it in natural order; give a name and a class on each line",
        )
    return typed, codes


def _count_headings(typed: list[str], codes: Array, n_items: int) -> int:
    """The lines down to a header. pandas calls a column without a name 0, and R calls it x."""
    for at, code in enumerate(codes[:10].tolist()):
        name = "" if code == _NO_CLASS else plain_name(typed[code])
        is_unique = np.count_nonzero(codes == code) == 1
        if is_unique and name in ("class", "label"):
            return at + 1
        is_heading = name in layout.CLASS_HEADERS or re.fullmatch("x|v1|0", name)
        if is_unique and is_heading and len(codes) != n_items:
            return at + 1
    return 0
