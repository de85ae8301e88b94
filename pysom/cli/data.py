"""Reading the data that a command names, and saying what was read."""

import os
from argparse import Namespace
from collections.abc import Sequence

from pysom.cli.messages import say
from pysom.common.errors import DataError, plural
from pysom.common.threads import count_threads
from pysom.common.types import Array
from pysom.files import sources
from pysom.files.sources import Entry
from pysom.trees.forest.container import Forest
from pysom.trees.forest.reading import Reading
from pysom.trees.readers.any_reader import XML_OPTIONS, holds_xml, reader_for
from pysom.trees.readers.batches import Leftovers, gather
from pysom.trees.readers.label_file import read_labels


def list_entries(paths: Sequence[str], arguments: Namespace) -> list[Entry]:
    entries = sources.list_files(paths[0] if len(paths) == 1 else paths)
    outputs = getattr(arguments, "output", None) or []
    own = [
        *([outputs] if isinstance(outputs, str) else outputs),
        getattr(arguments, "labels", None),
    ]
    own_names = {os.path.basename(path): path for path in own if path and os.path.exists(path)}
    kept = []
    for entry in entries:
        path = own_names.get(os.path.basename(entry.location)) if own_names else None
        if path is None or not os.path.samefile(path, entry.location):
            kept.append(entry)
        elif path != own[-1] and (entry.is_named or not path.lower().endswith(_RESULT_SUFFIXES)):
            raise ValueError(f"{path} is part of the input; write to another file.")
    return kept


_RESULT_SUFFIXES = (".csv", ".html", ".pdf", ".png", ".pysom")


def requested_reading(entries: list[Entry], arguments: Namespace) -> Reading:
    xml_options = {name: getattr(arguments, name) for name in XML_OPTIONS}
    is_xml = holds_xml(entries) if arguments.format is None else arguments.format == "xml"
    if is_xml and arguments.tree is not None:
        raise ValueError("--tree is for files of bracketed trees, but the data are XML.")
    if not is_xml and (used := [name for name, value in xml_options.items() if value]):
        raise ValueError(f"--{used[0].replace('_', '-')} is for XML, but the data are not XML.")
    form = "xml" if is_xml else "trees"
    return Reading(form, **xml_options, tree=arguments.tree, collapsed=arguments.collapse)


def check_same_format(reading: Reading, entries: list[Entry], paths: Sequence[str]) -> None:
    if reading.format != "xml" and holds_xml(entries):
        raise DataError(paths[0], None, "it is XML, but the model was trained on bracketed trees")


def read_data(
    paths: Sequence[str],
    arguments: Namespace,
    labels: str | None,
    reading: Reading | None = None,
    needs_classes: bool = True,
) -> tuple[Forest, Array | None]:
    """Read as the options say or, given a model's ``reading``, as its training data were."""
    entries = list_entries(paths, arguments)
    if reading is None:
        reading = requested_reading(entries, arguments)
    else:
        check_same_format(reading, entries, paths)
    reader, leftovers = reader_for(reading, arguments.encoding), Leftovers(arguments.skip_bad)
    forest, classes = gather(
        reader.batches(entries, leftovers, count_threads(arguments.jobs)),
        entries,
        leftovers,
        source=" ".join(paths),
        what=reader.what,
        classes=labels is None and (needs_classes or None),
        from_folders=reading.class_attribute is None,
        verbose=arguments.verbose,
    )
    if labels is not None:
        classes = read_labels(labels, forest.names, encoding=arguments.encoding)
    if classes is None and needs_classes:
        raise no_classes(paths, reading)
    kinds = (
        "" if classes is None else f" in {plural(len(set(classes.tolist())), 'class', 'classes')}"
    )
    say(arguments, f"Read {plural(len(forest), 'tree')} ({plural(forest.n_nodes, 'node')}){kinds}.")
    report_strays(arguments, leftovers)
    return forest.collapse() if reading.collapsed else forest, classes


def no_classes(paths: Sequence[str], reading: Reading) -> DataError:
    cause = (
        f"no document has the attribute {reading.class_attribute!r}"
        if reading.class_attribute
        else "it has no classes; put each in a sub-folder, or use --labels or --class-attribute"
    )
    return DataError(" ".join(paths), None, cause)


def report_strays(arguments: Namespace, leftovers: Leftovers) -> None:
    if strays := leftovers.passed_over:
        listing = ", ".join(strays[:5]) + (", ..." if len(strays) > 5 else "")
        say(arguments, f"Passed over {plural(len(strays), 'other file')}: {listing}")
