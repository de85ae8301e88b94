"""What stands before the trees of a line: a class, several labels, or a name and a class."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from pysom.common.errors import DataError

_CHOOSE = "Choose the class with the option class_pattern, a regular expression that it matches"


@dataclass
class HeadReader:
    """Reads the heads of one file. Where they can be read in two ways, it asks."""

    location: str
    class_pattern: str | None
    needs_classes: bool
    _first_lines: dict[bool, int] = field(default_factory=dict)  # by whether "#" starts the line
    _lines_by_columns: dict[int, int] = field(default_factory=dict)
    _names: set[str] = field(default_factory=set)
    _named_classes: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        try:
            re.compile(self.class_pattern or "")
        except re.error as error:
            raise ValueError(
                f"class_pattern={self.class_pattern!r} is not a regular expression: {error}."
            ) from None

    def read(
        self, heads: Sequence[str], are_marked: Sequence[bool], lines: Sequence[int]
    ) -> tuple[list[str | None], list[str | None]]:
        """Each record's name and class, where it has them."""
        known: dict[tuple[str, bool], tuple[str | None, str | None]] = {}
        pairs = []
        for key, line in zip(zip(heads, are_marked, strict=True), lines, strict=True):
            if key not in known:
                known[key] = self._read_head(*key, line)
            pairs.append(known[key])
        if self.needs_classes and len(self._named_classes) > len(self._names):
            raise DataError(
                self.location,
                lines[-1],
                "two columns stand before the trees, and the second has more values than the "
                f"first, so they may not be a name and then a class. {_CHOOSE}",
            )
        return [name for name, _ in pairs], [label for _, label in pairs]

    def _read_head(self, head: str, is_marked: bool, line: int) -> tuple[str | None, str | None]:
        if not head:
            return None, None
        self._check_comment(head, line)
        columns = _columns(head.removeprefix("\\") if head.startswith("\\#") else head)
        labels = columns[-1].split() if is_marked else columns[-1:]
        if self.class_pattern is not None:
            return self._by_pattern(columns, labels, line)
        if len(columns) > 2 or len(labels) > 1:
            if not self.needs_classes:
                return None, None
            listing = ", ".join(columns[:-1] + labels)
            raise DataError(self.location, line, f"it has several labels: {listing}. {_CHOOSE}")
        if self.needs_classes:
            self._check_columns(len(columns), line)
        if len(columns) == 1:
            return None, columns[0]
        self._names.add(columns[0])
        self._named_classes.add(columns[1])
        return columns[0], columns[1]

    def _by_pattern(
        self, columns: list[str], labels: list[str], line: int
    ) -> tuple[str | None, str | None]:
        pattern = re.compile(self.class_pattern or "")
        labels = list(dict.fromkeys(columns[:-1] + labels))
        # A class of several words is matched whole only if none of them is by itself.
        found = [*filter(pattern.fullmatch, labels)] or [*filter(pattern.fullmatch, columns)]
        if len(found) == 1:
            return None, found[0]
        if not self.needs_classes:
            return None, None
        cause = f"class_pattern matches {len(found)} of its labels, not one: {', '.join(labels)}"
        raise DataError(self.location, line, cause)

    def _check_columns(self, count: int, line: int) -> None:
        self._lines_by_columns.setdefault(count, line)
        if len(self._lines_by_columns) == 2:
            cause = "other lines have a name and a class, but this has only one of the two"
            raise DataError(self.location, self._lines_by_columns[1], cause)

    def _check_comment(self, head: str, line: int) -> None:
        """Classes such as #news are read as such if all lines have one."""
        self._first_lines.setdefault(head.startswith("#"), line)
        if len(self._first_lines) == 2:
            raise DataError(
                self.location,
                self._first_lines[True],
                'its "#" may start a comment or a class, since other classes have none. '
                'Start a comment with "# ", and a class with "\\#"',
            )


def _columns(head: str) -> list[str]:
    """Columns are parted by tabs, or by the comma or semicolon that also ends the last."""
    separator = head[-1] if head[-1] in ",;" else "\t"
    if len(head) > 1 and head[-1] in ",;:":
        head = head[:-1]
    return [column.strip() for column in head.split(separator) if column.strip()] or [head]
