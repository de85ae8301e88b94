"""The functions that read files as trees."""

import os
from collections.abc import Iterable
from typing import Any

from pysom.common.options import FLAG
from pysom.common.threads import count_threads
from pysom.common.types import Array
from pysom.files.contents import Contents
from pysom.files.options import Options, takes_options
from pysom.files.sources import Source, StorageOptions, list_files
from pysom.trees.forest.container import Forest
from pysom.trees.readers.formats import table
from pysom.trees.readers.gathering import find_classes, gather, report_absent_fields
from pysom.trees.readers.omissions import Omissions, some_of
from pysom.trees.readers.pipeline import Reader, settle

ELEMENTS_ONLY: dict[str, Any] = {"text": False, "attributes": False}


@takes_options
def read(
    source: Source | Any,
    format: str = "auto",
    *,
    classes: bool = True,
    on_error: str = "raise",
    storage_options: StorageOptions = None,
    n_jobs: int | None = None,
    verbose: int = 0,
    **options: Any,
) -> tuple[Forest, Array | None]:
    """Read texts, rows of a table, XML, HTML, JSON, CoNLL-U, source code or bracketed trees.

    ``options`` are those that the manual lists under "Reading documents". Text and attributes are
    read unless you say otherwise.

    Parameters
    ----------
    source : path, glob, URL, list of them, or DataFrame
        Files, folders, pipes and archives (zip, tar), plain or compressed (gzip, bzip2, xz).
        Files of another format are passed over, and listed in ``X.passed_over``.
    format : "auto", "table", "text", "xml", "html", "json", "conllu", "code" or "trees"
        "auto" takes the format of most of the files. "json" covers JSON Lines.
    classes : bool
        If False, return None for y without looking for classes.
    on_error : "raise" or "skip"
        Whether a malformed file or record raises :class:`~pysom.DataError`, or is listed in a
        warning and in ``X.skipped``.
    storage_options : dict, optional
        For a URL: the ``headers`` of an http request, or the keys that fsspec needs.

    Returns
    -------
    X : Forest
    y : array or None
        The class that each item states, or else its sub-folder; None if no item has one. An item
        that lacks ``class_attribute`` has the class None.

    Examples
    --------
    >>> import pathlib, pysom, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "events.jsonl")
    ...     _ = path.write_text('{"level": "bad", "disk": {"state": "nearly full"}}')
    ...     X, y = pysom.read(path, class_attribute="level")
    >>> X.to_strings(), y.tolist()
    (['(#object (disk (state nearly full)))'], ['bad'])
    """
    given, threads = as_options(format, options), count_threads(n_jobs)
    FLAG.check("classes", classes)
    if table.is_frame(source):
        forest = table.read_frame(source, settle(given, "table"), classes)
    else:
        source, title = name_source(source)
        with Contents(list_files(source, storage_options)) as contents:
            reader = Reader.choose(given, contents, title, on_error, classes)
            forest = gather(reader, contents, Omissions(reader.skips_errors), threads, verbose)
    report_absent_fields(forest)
    return forest, find_classes(forest) if classes else None


def as_options(format: str, options: dict[str, Any]) -> Options:
    return Options(format=None if format == "auto" else format, **options)


def name_source(source: Source) -> tuple[Source, str]:
    """The source in a form that can be used again, and a short name of it for messages."""
    is_several = isinstance(source, Iterable) and not isinstance(source, str | bytes | os.PathLike)
    if not is_several or hasattr(source, "read"):
        return source, str(source)
    assert not isinstance(source, os.PathLike)
    paths = list(source)
    return paths, some_of([str(path) for path in paths[:6]]) or "[]"


def read_xml(source: Source, **options: Any) -> tuple[Forest, Array | None]:
    """:func:`read` for XML, which by default takes only the elements.

    Examples
    --------
    >>> import pysom, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = pysom.datasets.make_xml_corpus(folder, 30, n_classes=3, random_state=0)
    ...     X, y = pysom.read_xml(folder)
    >>> len(X), len(set(y))
    (30, 3)
    """
    return read(source, "xml", **ELEMENTS_ONLY | options)


def read_trees(source: Source, **options: Any) -> tuple[Forest, Array | None]:
    """:func:`read` for Penn brackets, and the formats of SVM-light-TK, KeLP and INEX.

    Examples
    --------
    >>> import pathlib, pysom, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "train.tk")
    ...     _ = path.write_text("+1 |BT| (S a) |ET|\\n-1 |BT| (S b) |ET|")
    ...     X, y = pysom.read_trees(path)
    >>> X.names, y
    (['train.tk:1', 'train.tk:2'], array([ 1, -1]))
    """
    return read(source, "trees", **options)
