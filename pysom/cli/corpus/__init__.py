"""The data that a command names: documents or a table's rows, here or on a Dask cluster.

A command reads a ``Corpus``, or streams its data, and hands over work that takes a ``Piece``. It
need not know what kind of data it has, or where the work is done.
"""

from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from pysom.cli.corpus import rows
from pysom.cli.corpus.base import Corpus, Documents, Piece, Result
from pysom.cli.corpus.local import LocalDocuments
from pysom.cli.corpus.sources import choose_reader, open_data, title_of
from pysom.cli.messages import UsageError
from pysom.files.contents import Contents
from pysom.trees.forest.reading import Reading
from pysom.trees.readers.detection import is_table

__all__ = ["Corpus", "Documents", "Piece", "read_documents", "read_for_map", "stream"]


def read_documents(
    paths: Sequence[str],
    arguments: Namespace,
    labels: str | None,
    trained: Reading | None = None,
    needs_classes: bool = True,
) -> Documents:
    """Even a table gives documents. ``trained`` is how a model's training data were read."""
    with open_data(paths, arguments, trained) as contents:
        holds_classes = needs_classes and labels is None
        documents = _documents(contents, paths, arguments, trained, holds_classes)
        return documents.read(labels, needs_classes)


def read_for_map(arguments: Namespace) -> Corpus:
    """The command's DATA, with any classes. One table gives rows of numbers, unless --text."""
    with open_data(arguments.data, arguments) as contents:
        if arguments.format is None and not arguments.record and is_table(contents):
            arguments.format = "table"
        if arguments.format == "table" and not arguments.text:
            return rows.TableRows(contents, arguments)
        if arguments.scale is not None:
            raise UsageError("--scale is for tables, but the data are documents.")
        documents = _documents(contents, arguments.data, arguments, None)
        return documents.read(arguments.labels, needs_classes=False)


def stream(work: Callable[[Piece], Result], model: Any, arguments: Namespace) -> Iterator[Result]:
    """Work on the command's DATA, read as the model's were, in order and in bounded memory."""
    paths, trained = arguments.data, getattr(model, "reading_", None)  # a map of rows has none
    with open_data(paths, arguments, trained) as contents:
        if trained is None:
            yield work(rows.read_new(contents, model, arguments))
        else:
            yield from _documents(contents, paths, arguments, trained).stream(work)


def _documents(
    contents: Contents,
    paths: Sequence[str],
    arguments: Namespace,
    trained: Reading | None,
    holds_classes: bool = False,
) -> Documents:
    reader = choose_reader(contents, title_of(paths), arguments, trained, holds_classes)
    if not arguments.scheduler:
        return LocalDocuments(contents, reader, arguments, trained)
    from pysom.cli.corpus.on_dask import DaskDocuments

    return DaskDocuments(contents, reader, arguments, trained)
