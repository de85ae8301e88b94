"""Reading the data that a command names, and saying what was read."""

import os
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace

from pysom.cli import safety
from pysom.cli.messages import UsageError, note, say
from pysom.common.errors import DataError, plural
from pysom.common.threads import count_threads
from pysom.common.types import Array
from pysom.files.contents import Contents, File
from pysom.files.sources import Entry, list_files, typical_files
from pysom.files.streams import plain_suffix
from pysom.trees.forest.container import Forest
from pysom.trees.forest.reading import Reading
from pysom.trees.readers.detection import format_of
from pysom.trees.readers.gathering import find_classes, gather
from pysom.trees.readers.omissions import Omissions, some_of
from pysom.trees.readers.options import Options
from pysom.trees.readers.pipeline import Reader


def title_of(paths: Sequence[str]) -> str:
    return some_of(list(paths))


def open_data(paths: Sequence[str], arguments: Namespace) -> Contents:
    """The files that the paths cover, without the command's own label file, model and results."""
    entries = list_files(paths)
    outputs = {safety.identity(path): path for path in safety.paths_in(arguments, "output")}
    others = safety.paths_in(arguments, "labels", "test_labels", "model")
    own = {*outputs, *map(safety.identity, others)} - {None}
    if not own:
        return Contents(entries)
    kept = []
    for entry in entries:
        same = None if entry.remote else safety.identity(entry.location)
        if same not in own:
            kept.append(entry)
        elif same in outputs and _may_be_input(entry, entries):
            raise safety.refuse_output(outputs[same])
    return Contents(kept)


def _may_be_input(entry: Entry, entries: Sequence[Entry]) -> bool:
    """Rather than the result of an earlier run, which was written into the folder."""
    file = File(entry._replace(name=os.path.basename(entry.location)))
    if entry.is_named or file.is_archive:
        return True
    if file.suffix in (".csv", ".html"):
        others = typical_files([other for other in entries if other is not entry])
        return not others or plain_suffix(others[0].name)[:4] == file.suffix[:4]
    return format_of(file) is not None


def choose_reader(
    contents: Contents,
    paths: Sequence[str],
    arguments: Namespace,
    reading: Reading | None,
    needs_classes: bool,
) -> Reader:
    """As the options say or, given a model's ``reading``, as its training data were read."""
    options = Options(
        encoding=None if arguments.encoding == "utf-8" else arguments.encoding,
        language=arguments.language,
        on_error="skip" if arguments.skip_bad else "raise",
        classes=needs_classes,
    )
    if reading is not None:
        return Reader.like(reading, options, contents, title_of(paths))
    trees, by_default = arguments.tree or [None], arguments.reads_content
    options = replace(
        options,
        text=by_default if arguments.text is None else arguments.text,
        attributes=by_default if arguments.attributes is None else arguments.attributes,
        record=arguments.record,
        class_attribute=arguments.class_attribute,
        class_pattern=arguments.class_pattern,
        tree=trees[0] if len(trees) == 1 else tuple(trees),
    )
    try:
        reader = Reader.choose(arguments.format or "auto", options, contents, title_of(paths))
    except DataError:
        raise
    except ValueError as error:
        raise UsageError(str(error)) from None
    for name in ("text", "attributes"):
        if getattr(arguments, name) and name not in reader.format.options:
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
    with open_data(paths, arguments) as contents:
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
    batch = gather(reader, contents, title_of(paths), omissions, threads, arguments.verbose)
    forest = batch.forest
    if labels is not None:
        classes: Array | None = classes_from_file(labels, forest.names, arguments)
    else:
        classes = find_classes(batch, reader, allows_gaps=not needs_classes)
    if classes is None and (needs_classes or reader.options.class_attribute):
        raise _no_classes(paths, reader.options.class_attribute)
    count = 0 if classes is None else len(set(classes.tolist()) - {None})
    kinds = f" in {plural(count, 'class', 'classes')}" if count else ""
    sizes = f"{plural(len(forest), 'tree')} ({plural(forest.n_nodes, 'node')})"
    say(arguments, f"Read {sizes}{kinds}, as {reader.format_name}.")
    report_strays(omissions)
    return forest.collapse() if collapses(arguments, reading) else forest, classes


def _no_classes(paths: Sequence[str], class_attribute: str | None) -> DataError:
    cause = (
        f"no item has the class attribute {class_attribute!r}"
        if class_attribute
        else "it has no classes; put each in a sub-folder, or use --labels or --class-attribute"
    )
    return DataError(title_of(paths), None, cause)


def classes_from_file(path: str, names: Sequence[str], arguments: Namespace) -> Array:
    from pysom.trees.readers.label_file import read_labels  # which loads Arrow

    classes = read_labels(path, names, encoding=arguments.encoding)
    report_unlabelled(classes)
    return classes


def report_unlabelled(classes: Array) -> None:
    if count := classes.tolist().count(None):
        note(f"The label file gives no class to {count:,} of the {len(classes):,} items.")


def report_strays(omissions: Omissions) -> None:
    """The files that no warning has named."""
    named = set(omissions.unused_data)
    if strays := [name for name in omissions.passed_over if name not in named]:
        note(f"Passed over {plural(len(strays), 'other file')}: {some_of(strays)}")
