"""A table with named columns, and how a name finds its column."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from pysom.common.classes import parse_classes
from pysom.common.types import Array
from pysom.files.options import Options
from pysom.files.tables.columns import Column, Origin
from pysom.files.tables.rows import Cells

Wanted = str | int  # a column's name, or its number in the file from 1
_SAMPLED_ROWS = 2000  # spread over a table, to see which column holds the names
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_UNNAMED = re.compile(r"|Unnamed: 0(\.\d+)?|\.\.\.1|__index_level_0__")


def words_of(name: str) -> list[str]:
    """FromNodeId, from_node_id and "~from node ID" all have the words from, node and id."""
    return _WORD.findall(_WORD_START.sub(" ", name).casefold())


def plain_name(name: str) -> str:
    """A name without case, spaces or punctuation."""
    return "".join(words_of(name))


def is_unnamed(name: str) -> bool:
    """Whether this is what pandas or R call a column of row names."""
    return bool(_UNNAMED.fullmatch(name))


@dataclass(frozen=True)
class Table:
    """Columns of equal length. Without a header they are called "column 1" and so on."""

    origin: Origin
    columns: list[Column]  # the data, without any of those below
    row_names: Column | None = None  # R's, pandas' index, or the column that was named
    has_header: bool = True
    class_column: Column | None = None
    left_out: list[Column] = field(default_factory=list)
    options: Options = field(default_factory=Options)  # that it was read with

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else len(self.row_names or ())

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def every_column(self) -> list[Column]:
        """With the row names first."""
        return self.columns if self.row_names is None else [self.row_names, *self.columns]

    def get(self, wanted: Wanted) -> Column | None:
        """By its name, else by that in any case or spelling, else by its number."""
        every, text = self.every_column, str(wanted)
        for fold in (str, str.casefold, plain_name) if isinstance(wanted, str) else ():
            found = [column for column in every if fold(column.name) == (fold(text) or text)]
            if len(found) > 1:
                cause = f"{len(found)} columns are called {text!r}; give its number, from 1"
                raise self.origin.error(None, cause)
            if found:
                return found[0]
        return every[int(text) - 1] if text.isdecimal() and 1 <= int(text) <= len(every) else None

    def find(self, wanted: Wanted) -> Column:
        if (column := self.get(wanted)) is not None:
            return column
        if str(wanted).isdecimal():
            cause = f"it has no column {wanted}; count from 1 to {len(self.every_column)}"
        elif self.has_header:
            shown = ", ".join(self.names[:20]) + (", ..." if len(self.columns) > 20 else "")
            cause = f"no column is called {wanted!r}; it has {shown}"
        else:
            remedy = "give a number from 1, or name them all with columns"
            cause = f"it has no header, so no column is called {wanted!r}; {remedy}"
        raise self.origin.error(None, cause)

    def key_column(
        self, count: Callable[[Column, Cells], int], usual: Sequence[str]
    ) -> Column | None:
        """The column that names the items of something else, given how many some cells name.

        Numbers match by chance, so a ``usual`` name comes first, and then a column of text.
        """
        for step in dict.fromkeys([-(-len(self) // _SAMPLED_ROWS), 1]):
            rows = np.arange(0, len(self), step)
            counts = {each: count(each, each.strings.take(rows)) for each in self.every_column}
            if any(counts.values()):
                break
        called = [each for each in counts if plain_name(each.name) in usual]
        rivals = [each for each in counts if 2 * counts[each] > max(counts.values())]
        if len(rivals) > 1 and self.row_names in rivals and self.row_names.counts_rows():
            rivals.remove(self.row_names)
        plain = [each for each in called if each in rivals]
        plain = plain or [each for each in rivals if not each.is_numeric]
        best = max(plain or rivals, key=counts.__getitem__, default=None)
        others = [each for each in rivals if each is not best]
        if best is not None and others and not plain and len(counts) > 2:
            cause = f"the names could be in {best.title} or in {others[0].title}"
            raise self.origin.error(None, f'{cause}; call only the right one "{usual[0]}"')
        return best

    def select(self, options: Options, is_strict: bool = True) -> "Table":
        """Give each column its part. Unless ``is_strict``, only those to use have to be there."""
        find = self.find if is_strict else self.get
        asked = options.name_attribute, options.class_attribute
        names, classes = (None if wanted is None else find(wanted) for wanted in asked)
        ignored = [find(wanted) for wanted in options.ignore or ()]
        if names is None and self.row_names not in [classes, *ignored]:
            names = self.row_names
        chosen = self.columns
        if options.columns is not None:
            chosen = [self.find(name) for name in options.columns if name not in options.left_out]
        taken = {names, classes, *ignored}
        used = dict.fromkeys(column for column in chosen if column not in taken)
        if not used:
            raise self.origin.error(None, "no column is left to read")
        rest = [each for each in self.every_column if each not in used]
        left_out = [each for each in rest if each not in (names, classes)]
        return replace(
            self,
            columns=list(used),
            row_names=names,
            class_column=classes,
            left_out=left_out,
            options=options,
        )

    def classes(self) -> Array | None:
        if self.class_column is None:
            return None
        texts, codes = self.class_column.categories()
        return parse_classes([*texts, None] if (codes < 0).any() else texts)[codes]
