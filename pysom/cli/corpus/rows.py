"""The rows of one table, as numbers and categories."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from pysom.cli.corpus.base import Corpus, Mapped, Piece, Result
from pysom.cli.corpus.sources import classes_from_file, title_of
from pysom.cli.messages import UsageError, say
from pysom.common.errors import DataError, plural
from pysom.files.contents import Contents
from pysom.files.options import OPTIONS
from pysom.files.streams import plain_suffix
from pysom.trees.readers.detection import is_table
from pysom.trees.readers.formats import FORMATS

if TYPE_CHECKING:
    from pysom.files.tables import Table
    from pysom.maps.tables import TableLayout

_FOR_DOCUMENTS = (
    *("attributes", "record", "tree", "class_pattern"),
    *("language", "vectors", "collapse", "scheduler"),
)


class TableRows(Corpus):
    """The map's fit finds which column names the rows, so there is a piece only after it."""

    _piece: Piece

    def __init__(self, contents: Contents, arguments: Namespace) -> None:
        _refuse_options(arguments, (*_FOR_DOCUMENTS, "skip_bad"), "--text maps rows as documents")
        if arguments.labels and arguments.class_attribute:
            raise UsageError("--labels and --class-attribute both give the classes; choose one.")
        try:
            self._table, self._arguments = _read(contents, arguments, None), arguments
        except DataError as error:
            if not error.line or plain_suffix(error.file) in FORMATS["table"].suffixes:
                raise
            cause = f"{error.cause} (if it is no table but lines of text, use --record line)"
            raise DataError(error.file, error.line, cause) from None
        table, of_classes = self._table, self._table.class_column
        n_columns = len(table.columns) + len(table.left_out) + (of_classes is not None)
        say(arguments, f"Read {plural(len(table), 'row')} of {plural(n_columns, 'column')}.")
        if of_classes is not None:
            say(arguments, f"Used as the classes: {of_classes.name}.")

    def each(self, work: Callable[[Piece], Result]) -> Iterator[Result]:
        yield work(self._piece)

    def fit_map(self, **options: Any) -> Mapped:
        from pysom.maps.vector import SOM

        arguments, table = self._arguments, self._table
        som = SOM(scale=arguments.scale is not False, **options).fit(table)
        for sentence in som.layout_.notes if som.layout_ else []:
            if sentence.startswith("Used"):  # what was left out has been noted
                say(arguments, sentence)
        piece = _as_piece(table, som.layout_)
        if arguments.labels:
            classes = classes_from_file(arguments.labels, piece.names, arguments.encoding)
            piece = replace(piece, classes=classes)
        self._piece = piece.trained_into(som)
        return Mapped(som, som, self._piece, self._piece)


def read_new(contents: Contents, som: Any, arguments: Namespace) -> Piece:
    """Rows for a saved map."""
    _refuse_options(arguments, _FOR_DOCUMENTS, "the map is of a table")
    if not is_table(contents):
        cause = "the map is of a table, but this is not one"
        raise DataError(title_of(arguments.data), None, cause)
    return _as_piece(_read(contents, arguments, som.layout_), som.layout_)


def _refuse_options(arguments: Namespace, names: tuple[str, ...], advice: str) -> None:
    for name in names:
        value = getattr(arguments, name)
        if value or (name == "attributes" and value is False):
            raise UsageError(f"--{name.replace('_', '-')} is for documents; {advice}.")


def _read(contents: Contents, arguments: Namespace, layout: "TableLayout | None") -> "Table":
    """As the options say and, where they say nothing, as a map's training rows were."""
    from pysom.files.tables import from_parts, parse_table

    names = [name for name, option in OPTIONS.items() if "table" in option.formats]
    given = {name: value for name in names if (value := getattr(arguments, name)) is not None}
    if layout is not None:
        given = layout.reading | given
    files, location, is_strict = contents.survey(), arguments.data[0], layout is None
    if (table := from_parts(files, location)) is not None:
        return parse_table(table, location, is_strict=is_strict, **given)
    if len(files) != 1:
        cause = "a map of rows takes one table, or the parts of one in Parquet"
        raise DataError(location, None, cause)
    return parse_table(files[0].blocks(), files[0].entry.location, is_strict=is_strict, **given)


def _as_piece(table: "Table", layout: "TableLayout | None") -> Piece:
    """The rows are named by the column that named the training rows, or else numbered from 1."""
    names = layout.item_names(table) if layout else None
    fields = {column.name: column.texts() for column in layout.others(table)} if layout else {}
    names = names or [f"row {number}" for number in range(1, len(table) + 1)]
    return Piece(table, names, fields, table.classes())
