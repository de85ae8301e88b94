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
from pysom.cli.corpus.sources import Source, open_data
from pysom.cli.messages import UsageError
from pysom.trees.forest.reading import Reading
from pysom.trees.readers.detection import is_table

__all__ = [
    "Corpus",
    "Documents",
    "Piece",
    "read_documents",
    "read_for_map",
    "read_unclassed",
    "stream",
]


def read_documents(
    paths: Sequence[str], arguments: Namespace, labels: str | None, trained: Reading | None = None
) -> Documents:
    """With their classes, as the options say or as a model's training data were read."""
    with open_data(paths, arguments, trained) as contents:
        source = Source.choose(contents, paths, arguments, trained, needs_classes=labels is None)
        return _documents(source).read(labels, needs_classes=True)


def read_for_map(arguments: Namespace) -> Corpus:
    """The command's DATA, with any classes. One table gives rows of numbers, unless --text."""
    with open_data(arguments.data, arguments) as contents:
        if arguments.format is None and not arguments.record and is_table(contents):
            arguments.format = "table"
        if arguments.format == "table" and not arguments.text:
            return rows.TableRows(contents, arguments)
        if getattr(arguments, "scale", None) is not None:
            raise UsageError("--scale is for tables, but the data are documents.")
        source = Source.choose(contents, arguments.data, arguments, None, needs_classes=False)
        return _documents(source).read(arguments.labels, needs_classes=False)


def read_unclassed(arguments: Namespace) -> Documents:
    """The command's DATA as documents, even if it is a table. They need no classes."""
    with open_data(arguments.data, arguments) as contents:
        source = Source.choose(contents, arguments.data, arguments, None, needs_classes=False)
        return _documents(source).read(None, needs_classes=False)


def stream(work: Callable[[Piece], Result], model: Any, arguments: Namespace) -> Iterator[Result]:
    """Work on the command's DATA, read as the model's were, in order and in bounded memory."""
    paths, trained = arguments.data, getattr(model, "reading_", None)  # a map of rows has none
    with open_data(paths, arguments, trained) as contents:
        if trained is None:
            yield work(rows.read_new(contents, model, arguments))
        else:
            source = Source.choose(contents, paths, arguments, trained, needs_classes=False)
            yield from _documents(source).stream(work)


def _documents(source: Source) -> Documents:
    if not source.arguments.scheduler:
        return LocalDocuments(source)
    from pysom.cli.corpus.on_dask import DaskDocuments

    return DaskDocuments(source)
