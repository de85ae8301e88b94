"""Reading the data that a command names, and saying what was read."""

import os
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from pysom.cli import safety
from pysom.cli.arguments.reading import given_options
from pysom.cli.messages import UsageError, note, say
from pysom.common.errors import DataError, plural
from pysom.common.threads import count_threads
from pysom.common.types import Array
from pysom.files.contents import Contents, File
from pysom.files.options import OPTIONS, Options
from pysom.files.sources import Entry, list_files
from pysom.trees.forest.container import Forest
from pysom.trees.forest.reading import Reading
from pysom.trees.readers.detection import belongs, find_format
from pysom.trees.readers.gathering import find_classes, gather, report_absent_fields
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
    for entry, same in pairs:
        if (
            same
            and same in outputs
            and _is_input(entry, contents, reading or given_options(arguments))
        ):
            raise safety.refuse_output(outputs[same])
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
    paths: Sequence[str],
    arguments: Namespace,
    trained: Reading | None,
    needs_classes: bool,
) -> Reader:
    """As the options say or, given a model's reading, as its training data were read."""
    source = title_of(paths)
    try:
        given = given_options(arguments)
        if trained is None:
            format = given.format or find_format(contents, given, source)
            reading = settle(given, format, arguments.reads_content)
        else:
            reading = as_trained(trained, given, contents, source)
    except DataError:
        raise
    except ValueError as error:
        raise UsageError(str(error)) from None
    reader = Reader(reading, source, "skip" if arguments.skip_bad else "raise", needs_classes)
    for name in ("text", "attributes"):
        if getattr(given, name) and reading.format not in OPTIONS[name].formats:
            raise UsageError(f"--{name} does not apply to {reader.format.what}.")
    return reader


def collapses(arguments: Namespace, reading: Reading | None) -> bool:
    return bool(arguments.collapse) if reading is None else reading.collapsed


def read_data(
    paths: Sequence[str],
    arguments: Namespace,
    labels: str | None,
    reading: Reading | None = None,
    needs_classes: bool = True,
) -> tuple[Forest, Array | None]:
    with open_data(paths, arguments, reading) as contents:
        return read_contents(contents, paths, arguments, labels, reading, needs_classes)


def read_contents(
    contents: Contents,
    paths: Sequence[str],
    arguments: Namespace,
    labels: str | None,
    reading: Reading | None = None,
    needs_classes: bool = True,
) -> tuple[Forest, Array | None]:
    reader = choose_reader(contents, paths, arguments, reading, needs_classes and labels is None)
    omissions, threads = Omissions(arguments.skip_bad), count_threads(arguments.jobs)
    forest = gather(reader, contents, omissions, threads, arguments.verbose)
    attribute = reader.reading.class_attribute
    if reading is None:
        report_absent_fields(forest)
    if labels is not None:
        classes: Array | None = classes_from_file(labels, forest.names, reader.reading)
    else:
        classes = find_classes(forest, allows_gaps=not needs_classes)
    if classes is None and (needs_classes or attribute):
        raise _no_classes(paths, attribute)
    count = 0 if classes is None else len(set(classes.tolist()) - {None})
    kinds = f" in {plural(count, 'class', 'classes')}" if count else ""
    sizes = f"{plural(len(forest), 'tree')} ({plural(forest.n_nodes, 'node')})"
    columns = some_of(list(forest.reading.column_names))
    how = f"the words in {columns}" if columns else reader.format.name
    say(arguments, f"Read {sizes}{kinds}, as {how}.")
    report_strays(omissions)
    return forest.collapse() if collapses(arguments, reading) else forest, classes


def _no_classes(paths: Sequence[str], class_attribute: str | None) -> DataError:
    cause = (
        f"no item has the class attribute {class_attribute!r}"
        if class_attribute
        else "it has no classes; put each in a sub-folder, or use --labels or --class-attribute"
    )
    return DataError(title_of(paths), None, cause)


def classes_from_file(path: str, names: Sequence[str], options: Options) -> Array:
    from pysom.trees.readers.label_file import read_labels  # which loads Arrow

    classes = read_labels(path, names, encoding=options.encoding or "utf-8")
    report_unlabelled(classes)
    return classes


def report_unlabelled(classes: Array) -> None:
    if count := classes.tolist().count(None):
        note(f"The label file gives no class to {count:,} of the {len(classes):,} items.")


def report_strays(omissions: Omissions) -> None:
    """The files that were passed over, if no warning has counted them."""
    if omissions.passed_over and not omissions.unused_data:
        note(f"Passed over {by_type(omissions.passed_over)}")
