"""The files that a command names, and how they are to be read."""

import os
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from pysom.cli import safety
from pysom.cli.arguments.reading import given_options
from pysom.cli.messages import UsageError, note
from pysom.common.errors import DataError
from pysom.common.types import Array
from pysom.files.contents import Contents, File
from pysom.files.options import OPTIONS, Options
from pysom.files.sources import Entry, list_files
from pysom.trees.forest.reading import Reading
from pysom.trees.readers.detection import belongs, find_format
from pysom.trees.readers.omissions import Omissions, by_type, some_of
from pysom.trees.readers.pipeline import Reader, as_trained, settle

_EXPLORER = b'<meta name="generator" content="pysom">'


def title_of(paths: Sequence[str]) -> str:
    return some_of(list(paths))


def open_data(
    paths: Sequence[str], arguments: Namespace, reading: Reading | None = None
) -> Contents:
    """The files that the paths cover, without the command's own label file, model and results."""
    entries = list_files(paths)
    outputs = {safety.identity(path): path for path in safety.paths_in(arguments, "output")}
    others = safety.paths_in(arguments, "labels", "test_labels", "model")
    own = {*outputs, *map(safety.identity, others)} - {None}
    if not own:
        return Contents(entries)
    pairs = [
        (entry, None if entry.remote else safety.identity(entry.location)) for entry in entries
    ]
    contents = Contents([entry for entry, same in pairs if same not in own])
    written = [(entry, outputs[same]) for entry, same in pairs if same and same in outputs]
    for entry, path in written:
        if _is_input(entry, contents, reading or given_options(arguments)):
            raise safety.refuse_output(path)
    return contents


def _is_input(entry: Entry, others: Contents, options: Options) -> bool:
    """Whether it would be read with the others. An explorer from an earlier run is no page."""
    file = File(entry._replace(name=os.path.basename(entry.location)))
    if entry.is_named or file.is_archive or not others.survey():
        return True
    with suppress(DataError):
        format = options.format or find_format(others, options, "")
        return belongs(file, replace(options, format=format)) and _EXPLORER not in file.start[:200]
    return True


def choose_reader(
    contents: Contents,
    title: str,
    arguments: Namespace,
    trained: Reading | None,
    needs_classes: bool,
) -> Reader:
    """As the options say or, given a model's reading, as its training data were read."""
    try:
        given = given_options(arguments)
        if trained is None:
            format = given.format or find_format(contents, given, title)
            reading = settle(given, format, arguments.reads_content)
        else:
            reading = as_trained(trained, given, contents, title)
    except DataError:
        raise
    except ValueError as error:
        raise UsageError(str(error)) from None
    reader = Reader(reading, title, "skip" if arguments.skip_bad else "raise", needs_classes)
    for name in ("text", "attributes"):
        if getattr(given, name) and reading.format not in OPTIONS[name].formats:
            raise UsageError(f"--{name} does not apply to {reader.format.what}.")
    return reader


def classes_from_file(path: str, names: Sequence[str], encoding: str | None) -> Array:
    from pysom.trees.readers.label_file import read_labels  # which loads Arrow

    return read_labels(path, names, encoding=encoding)


def report_passed_over(omissions: Omissions) -> None:
    """The files that were passed over, if no warning has counted them."""
    if omissions.passed_over and not omissions.unused_data:
        note(f"Passed over {by_type(omissions.passed_over)}")
