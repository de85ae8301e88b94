"""The functions that read files as trees."""

import os
from collections.abc import Iterable, Sequence

from pysom.common.threads import count_threads
from pysom.common.types import Array
from pysom.files.contents import Contents
from pysom.files.sources import Source, StorageOptions, list_files
from pysom.trees.forest.container import Forest
from pysom.trees.readers.gathering import find_classes, gather
from pysom.trees.readers.omissions import Omissions, some_of
from pysom.trees.readers.options import Options, TreeChoice
from pysom.trees.readers.pipeline import Reader


def read(
    source: Source,
    format: str = "auto",
    *,
    text: bool = True,
    attributes: bool = True,
    record: str | Sequence[str] | None = None,
    class_attribute: str | None = None,
    name_attribute: str | None = None,
    ignore: Sequence[str] | None = None,
    classes: bool = True,
    tree: TreeChoice = None,
    class_pattern: str | None = None,
    encoding: str | None = None,
    language: str | None = None,
    on_error: str = "raise",
    storage_options: StorageOptions = None,
    n_jobs: int | None = None,
    verbose: int = 0,
) -> tuple[Forest, Array | None]:
    """Read XML, HTML, JSON, CoNLL-U, source code or bracketed trees.

    Parameters
    ----------
    source : path, glob, URL or list of them
        Files, folders, pipes and archives (zip, tar), plain or compressed (gzip, bzip2, xz).
        Files of another format are passed over, and listed in ``X.passed_over``.
    format : "auto", "xml", "html", "json", "conllu", "code" or "trees"
        "auto" takes the format of most of the files. "json" covers JSON Lines.
    text : bool
        Add each word of text as a leaf: in JSON the values, in code the names and literals.
    attributes : bool
        Add the attributes of XML and HTML, and the morphological features of CoNLL-U.
    record : str or list of str, optional
        Make a tree of each outermost such part of a file: a tag, a JSON key or a kind of syntax
        node. XML and JSON are then streamed, and may be of any size.
    class_attribute : str, optional
        Take each item's class from this attribute, JSON key or CoNLL-U comment, and keep it out
        of the tree.
    name_attribute : str, optional
        The column that names each row.
    ignore : list of str, optional
        Columns to keep out of the trees. Their values are in ``X.fields``.
    classes : bool
        If False, return None for y without looking for classes.
    tree : str, int or list of them, optional
        The only trees and feature vectors to read from each line of bracketed trees, by name or,
        for a tree, by position from 0. By default all are read.
    class_pattern : str, optional
        Where a KeLP line has several labels, a regular expression for the one that is its class.
    encoding : str, optional
        For a file that has no byte-order mark and declares none. The default is UTF-8.
    language : str, optional
        For code whose extension does not say: "python", "c", "cpp", "java", "javascript", "go"
        or "rust".
    on_error : "raise" or "skip"
        Whether a malformed file or record raises :class:`~pysom.DataError`, or is listed in a
        warning and in ``X.skipped``.
    storage_options : dict, optional
        Passed to fsspec for a URL: headers, keys and the like.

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
    options = Options.among(locals())
    threads = count_threads(n_jobs)
    source, title = name_source(source)
    with Contents(list_files(source, storage_options)) as contents:
        reader = Reader.choose(format, options, contents, title)
        whole = gather(reader, contents, title, Omissions(options.skips_errors), threads, verbose)
    return whole.forest, find_classes(whole, reader) if classes else None


def name_source(source: Source) -> tuple[Source, str]:
    """The source in a form that can be used again, and a short name of it for messages."""
    is_several = isinstance(source, Iterable) and not isinstance(source, str | bytes | os.PathLike)
    if not is_several or hasattr(source, "read"):
        return source, str(source)
    assert not isinstance(source, os.PathLike)
    paths = list(source)
    return paths, some_of([str(path) for path in paths[:6]]) or "[]"


def read_xml(
    source: Source,
    *,
    text: bool = False,
    attributes: bool = False,
    record: str | Sequence[str] | None = None,
    class_attribute: str | None = None,
    classes: bool = True,
    on_error: str = "raise",
    storage_options: StorageOptions = None,
    n_jobs: int | None = None,
    verbose: int = 0,
) -> tuple[Forest, Array | None]:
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
    return read(format="xml", **locals())


def read_trees(
    source: Source,
    *,
    tree: TreeChoice = None,
    class_pattern: str | None = None,
    encoding: str = "utf-8",
    classes: bool = True,
    on_error: str = "raise",
    storage_options: StorageOptions = None,
    n_jobs: int | None = None,
    verbose: int = 0,
) -> tuple[Forest, Array | None]:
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
    return read(format="trees", **locals())
