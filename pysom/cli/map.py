"""pysom map"""

import os
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from pysom.cli import map_tables
from pysom.cli.data import open_data, read_contents
from pysom.cli.map_summary import Scored, summarise
from pysom.cli.messages import UsageError, printable, say
from pysom.cli.outputs import map_options, write_results
from pysom.cli.placing import placement_columns, with_classes
from pysom.common.errors import plural
from pysom.common.types import Array
from pysom.files.contents import Contents
from pysom.maps.member_map import MemberMap, Placed
from pysom.maps.vector import SOM
from pysom.trees.mapping.estimator import TreeSOM
from pysom.trees.readers.detection import is_table
from pysom.trees.readers.label_file import read_labels

TABLE_OPTIONS = ("scale",)
DOCUMENT_OPTIONS = (
    *("attributes", "record", "tree", "class_pattern"),
    *("language", "vectors", "collapse", "skip_bad", "scheduler"),
)


@dataclass(frozen=True)
class Mapped:
    """A fitted map, and what the command knows of its items."""

    som: MemberMap
    X: Any
    names: list[str]
    classes: Array | None
    others: dict[str, list[str]] = field(default_factory=dict)  # the columns that were left out


def run(arguments: Namespace) -> None:
    options = map_options(arguments) | {"toroidal": arguments.toroidal}
    title = ", ".join(os.path.basename(os.path.abspath(path)) for path in arguments.data[:3])
    with open_data(arguments.data, arguments) as contents:
        if arguments.format is None and not arguments.record and is_table(contents):
            arguments.format = "table"
        if arguments.format == "table" and not arguments.text:
            mapped = _map_table(contents, options, arguments)
        else:
            _refuse_options(arguments, TABLE_OPTIONS, "tables, but the data are documents")
            tree_som = TreeSOM(vectors=arguments.vectors, **options)
            if arguments.scheduler:
                from pysom.cli import map_on_dask

                map_on_dask.run(tree_som, contents, title, arguments)
                return
            mapped = _map_documents(tree_som, contents, arguments)
    som, names = mapped.som, mapped.names
    clusters, scores = som.describe(), som.score_samples()
    scored = Scored(names, scores, partial(som.explain, mapped.X), float(np.nanmedian(scores)))
    summarise(som, clusters, scored, arguments)
    table = placement_columns(names, Placed(som.labels_, som.clusters(), scores), clusters)
    table = with_classes(table, None if mapped.classes is None else mapped.classes.tolist())
    table = map_tables.with_others(table, mapped.others)
    write_results(
        som, mapped.X, mapped.classes, table, title, arguments, scores=scores, names=names
    )


def _map_documents(som: TreeSOM, contents: Contents, arguments: Namespace) -> Mapped:
    forest, classes = read_contents(
        contents, arguments.data, arguments, arguments.labels, needs_classes=False
    )
    return Mapped(som.fit(forest), forest, forest.names, classes)


def _map_table(contents: Contents, options: dict[str, Any], arguments: Namespace) -> Mapped:
    _refuse_options(arguments, DOCUMENT_OPTIONS, "documents; --text maps rows as documents")
    if arguments.labels and arguments.class_attribute:
        raise UsageError("--labels and --class-attribute both give the classes; choose one.")
    table = map_tables.read(contents, arguments)
    classes = table.classes()
    n_columns = len(table.columns) + len(table.left_out) + (classes is not None)
    say(arguments, f"Read {plural(len(table), 'row')} of {plural(n_columns, 'column')}.")
    if table.class_column is not None:
        say(arguments, printable(f"Used as the classes: {table.class_column.name}."))
    som = SOM(scale=arguments.scale is not False, **options).fit(table)
    for sentence in som.layout_.notes if som.layout_ else []:
        if sentence.startswith("Used"):  # what was left out has been noted
            say(arguments, printable(sentence))
    names = map_tables.row_names(som, table)
    if arguments.labels:
        classes = read_labels(arguments.labels, names, encoding=arguments.encoding)
    return Mapped(som, table, names, classes, map_tables.other_columns(som, table))


def _refuse_options(arguments: Namespace, names: Sequence[str], purpose: str) -> None:
    for name in names:
        value = getattr(arguments, name)
        if value or (value is False and name not in ("collapse", "skip_bad")):
            raise UsageError(f"--{name.replace('_', '-')} is for {purpose}.")
