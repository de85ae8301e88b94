"""Classes from a separate file, by name or by line."""

import csv
import io
import posixpath
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence

from pysom.common.classes import parse_classes
from pysom.common.errors import DataError, plural, warn_of_data
from pysom.common.types import Array, PathLike
from pysom.files.decoding import read_text

_CLASS_HEADERS = {"class", "classes", "label", "labels", "category", "target", "kind", "type", "y"}
_SEPARATORS = ",;\t| "

Row = tuple[int, list[str]]


def read_labels(path: PathLike, names: Sequence[str], *, encoding: str = "utf-8") -> Array:
    """Read a class for each of ``names``, which are usually ``X.names``.

    The file has either one class on each line, in the order of the items, or a column of names
    and a column of classes, separated by commas, semicolons, tabs, bars or spaces. A name may
    leave out folders and the extension if it stays unique. A header is optional.
    """
    text, finder = read_text(path, encoding), _NameFinder(names)
    tables = {mark: list(_rows(text, mark, path)) for mark in _SEPARATORS if mark in text}
    matches = {
        (mark, column): sum(
            len(cells) > max(column, 1) and finder.knows(cells[column])
            for _, cells in rows[:20_000]
        )
        for mark, rows in tables.items()
        for column in range(min(8, max((len(cells) for _, cells in rows), default=0)))
    }
    if any(matches.values()):
        mark, column = max(matches, key=matches.__getitem__)
        return parse_classes(_by_name(tables[mark], column, finder, path, mark == " "))
    for mark in ",;\t":
        rows = tables.get(mark, [])
        if rows and all(len(cells) > 1 for _, cells in rows[-3:]):
            line, cells = rows[-1]
            cause = f"no name here, such as {cells[0]!r}, matches an item, such as {names[0]!r}"
            raise DataError(path, line, cause + "; if this is one class, put it in quotes")
    return parse_classes(_by_line(list(_rows(text, "\t", path)), len(names), path))


def _rows(text: str, separator: str, path: PathLike) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=separator != "\t")
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if any(cell.strip(",;") for cell in cells) and not " ".join(cells).startswith("# "):
                yield reader.line_num, cells
    except csv.Error as error:
        raise DataError(path, reader.line_num, f"{error}; is a quote left open?") from None


def _fold(name: str) -> str:
    """macOS stores an accent apart from its letter, and a spreadsheet together with it."""
    return unicodedata.normalize("NFKC", name).casefold()


class _NameFinder:
    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self.exact = {name: index for index, name in enumerate(names)}
        self.loose: dict[str, list[int]] = {}
        for index, name in enumerate(names):
            for form in self._forms(name):
                self.loose.setdefault(form, []).append(index)

    @staticmethod
    def _forms(name: str) -> set[str]:
        parts = _fold(name).split("/")
        tails = {"/".join(parts[start:]) for start in range(len(parts))}
        if ":" in parts[-1] or "#" in parts[-1]:  # one of a file's many trees
            return tails
        return tails | {posixpath.splitext(tail.removesuffix(".gz"))[0] for tail in tails}

    def find(self, typed: str) -> list[int]:
        if typed in self.exact:
            return [self.exact[typed]]
        path = _fold(typed.replace("\\", "/"))
        if path in self.loose:
            return self.loose[path]
        # A longer path than the item's name, such as an absolute one.
        while "/" in path:
            path = path.partition("/")[2]
            if whole := [i for i in self.loose.get(path, []) if _fold(self.names[i]) == path]:
                return whole
        return []

    def knows(self, typed: str) -> bool:
        return bool(self.find(typed))


def _class_column(rows: list[Row], first: int, name_column: int, path: PathLike) -> int:
    width = Counter(len(cells) for _, cells in rows[first:]).most_common(1)[0][0]
    if width <= 2:
        return 1 if name_column == 0 else 0
    header = [cell.lower() for cell in rows[first - 1][1]] if first else []
    found = [at for at, cell in enumerate(header) if cell in _CLASS_HEADERS and at != name_column]
    if len(found) != 1:
        cause = f'it has {width} columns; add a header that calls one of them "class"'
        raise DataError(path, rows[first][0], cause)
    return found[0]


def _by_name(
    rows: list[Row], name_column: int, finder: _NameFinder, path: PathLike, is_spaced: bool
) -> list[str]:
    if is_spaced and name_column == 0 and all(finder.knows(cells[0]) for _, cells in rows):
        rows = [(line, [cells[0], " ".join(cells[1:])]) for line, cells in rows]
    found = [
        finder.find(cells[name_column]) if len(cells) > name_column else [] for _, cells in rows
    ]
    first = next(at for at, items in enumerate(found) if items)
    column = _class_column(rows, first, name_column, path)
    width = max(column + 1, 2, len(rows[first - 1][1]) if first else 0)
    classes: dict[int, str] = {}
    for (line, cells), items in zip(rows, found, strict=True):
        if not items:
            continue
        name = cells[name_column]
        if len(items) > 1:
            both = " and ".join(finder.names[item] for item in items[:2])
            raise DataError(path, line, f"{name!r} could be {both}; give its folder too")
        if len(cells) <= column or not cells[column]:
            raise DataError(path, line, f"{name!r} has no class")
        if len(cells) > max(width, name_column + 1):
            raise DataError(path, line, "it has too many columns; put the class in quotes")
        if classes.setdefault(items[0], cells[column]) != cells[column]:
            raise DataError(path, line, f"{name!r} already has the class {classes[items[0]]!r}")
    if missing := [name for index, name in enumerate(finder.names) if index not in classes]:
        cause = f"it has no class for {plural(len(missing), 'item')}, such as {missing[0]!r}"
        raise DataError(path, None, cause)
    if unused := [
        line for (line, _), items in zip(rows[first:], found[first:], strict=True) if not items
    ]:
        warn_of_data(
            f"{path}: no item matches {plural(len(unused), 'line')}, from line {unused[0]}."
        )
    return [classes[index] for index in range(len(finder.names))]


def _by_line(rows: list[Row], n_items: int, path: PathLike) -> list[str]:
    classes = [" ".join(cells) for _, cells in rows]
    for at, name in enumerate(classes[:10]):
        if name.lower() in _CLASS_HEADERS and classes.count(name) == 1:
            if len(classes) != n_items or name.lower() in ("class", "label"):
                classes = classes[at + 1 :]
            break
    if len(classes) != n_items:
        raise DataError(
            path,
            None,
            f"it has {plural(len(classes), 'class', 'classes')}, one on each line, but there "
            f"are {n_items:,} items; remove any title, or give a name and a class on each line",
        )
    return classes
