"""pysom map"""

import os
from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pysom.cli import map_tables
from pysom.cli.data import open_data, read_contents
from pysom.cli.messages import UsageError, say
from pysom.cli.outputs import describe_map, map_options, write_results
from pysom.cli.placing import placement_columns
from pysom.common.errors import plural
from pysom.common.types import Array
from pysom.files.contents import Contents
from pysom.maps.description import Cluster
from pysom.maps.tables import split_classes
from pysom.maps.vector import SOM
from pysom.trees.mapping.estimator import TreeSOM
from pysom.trees.readers.detection import is_table
from pysom.trees.readers.label_file import read_labels

LISTED_CLUSTERS, LISTED_TRAITS, LISTED_STRAYS, TRAITS_WIDTH = 30, 5, 5, 72
TABLE_OPTIONS = ("scale", "header", "decimal")
DOCUMENT_OPTIONS = (
    *("text", "attributes", "record", "tree", "class_pattern"),
    *("language", "vectors", "collapse", "skip_bad"),
)


@dataclass(frozen=True)
class Mapped:
    """A fitted map, and what the command knows of its items."""

    som: SOM | TreeSOM
    X: Any
    names: list[str]
    classes: Array | None
    scores: Array
    reasons: Callable[[Array], Sequence[object]]  # for some of the items
    page_options: dict[str, Any] = field(default_factory=dict)


def run(arguments: Namespace) -> None:
    options = map_options(arguments) | {"toroidal": arguments.toroidal}
    with open_data(arguments.data, arguments) as contents:
        maps_table = arguments.format is None and is_table(contents)
        mapped = (_map_table if maps_table else _map_documents)(contents, options, arguments)
    som = mapped.som
    clusters = som.describe(arguments.clusters)
    if not arguments.quiet:
        summary = [describe_map(som), *_list_clusters(clusters), *_list_strays(mapped)]
        say(arguments, "\n".join(map(_printable, summary)))
    groups = som.clusters(arguments.clusters)
    table = placement_columns(mapped.names, som.labels_, groups, clusters, mapped.scores)
    if mapped.classes is not None:
        table["class"] = mapped.classes.tolist()
    table["cluster_name"] = table.pop("cluster_name")
    title = ", ".join(os.path.basename(os.path.abspath(path)) for path in arguments.data[:3])
    page_options = {"scores": mapped.scores, **mapped.page_options}
    write_results(som, mapped.X, mapped.classes, table, title, arguments, **page_options)


def _map_documents(contents: Contents, options: dict[str, Any], arguments: Namespace) -> Mapped:
    _refuse_options(arguments, TABLE_OPTIONS, "tables, but the data are documents")
    forest, classes = read_contents(
        contents, arguments.data, arguments, arguments.labels, needs_classes=False
    )
    som = TreeSOM(vectors=arguments.vectors, **options).fit(forest)
    scores = som.score_samples()
    return Mapped(som, forest, forest.names, classes, scores, lambda at: som.explain(forest[at]))


def _map_table(contents: Contents, options: dict[str, Any], arguments: Namespace) -> Mapped:
    _refuse_options(arguments, DOCUMENT_OPTIONS, "documents, but the data are a table")
    if arguments.labels and arguments.class_attribute:
        raise UsageError("--labels and --class-attribute both give the classes; choose one.")
    table, classes = map_tables.read(contents, arguments), None
    say(arguments, f"Read {plural(len(table), 'row')} of {plural(len(table.columns), 'column')}.")
    if (column := arguments.class_attribute) is not None:
        wanted = int(column) if column.isdecimal() and column not in table.names else column
        say(arguments, _printable(f"Used as the classes: {table.find(wanted).name}."))
        table, classes = split_classes(table, wanted)
    som = SOM(scale=arguments.scale is not False, **options).fit(table)
    for sentence in som.layout_.notes if som.layout_ else []:
        say(arguments, _printable(sentence))
    names, values = map_tables.row_names(som, table), np.asarray(som.encode(table))
    if arguments.labels:
        classes = read_labels(arguments.labels, names, encoding=arguments.encoding)

    def reasons(rows: Array) -> list[str]:
        return map_tables.reasons(som, values[rows])

    page_options = {"names": names, "columns": som.column_names()}
    return Mapped(som, values, names, classes, som.score_samples(table), reasons, page_options)


def _refuse_options(arguments: Namespace, names: Sequence[str], purpose: str) -> None:
    for name in names:
        value = getattr(arguments, name)
        if value or (value is False and name not in ("collapse", "skip_bad")):
            raise UsageError(f"--{name.replace('_', '-')} is for {purpose}.")


def _list_clusters(clusters: list[Cluster]) -> list[str]:
    listed = clusters[:LISTED_CLUSTERS]
    digits, width = len(f"{listed[0].size:,}"), max(len(cluster.name) for cluster in listed)
    lines = [f"Clusters: {len(clusters)}"]
    for cluster in listed:
        traits = [
            t for t in cluster.traits[:LISTED_TRAITS] if f", {t}, " not in f", {cluster.name}, "
        ]
        while len(traits) > 1 and len("; ".join(traits)) > TRAITS_WIDTH:
            traits.pop()
        size = f"({cluster.size:,})".rjust(digits + 2)
        line = f"{cluster.number:4}. {cluster.name:{width}} {size}  {'; '.join(traits)}"
        lines.append(line.rstrip())
    if rest := clusters[LISTED_CLUSTERS:]:
        items = plural(sum(cluster.size for cluster in rest), "item")
        lines.append(f"      and {len(rest):,} more, with {items} in all")
    return lines


def _list_strays(mapped: Mapped) -> list[str]:
    lowest = np.argsort(mapped.scores, kind="stable")[:LISTED_STRAYS]
    # Where all items fit alike, none is a stray.
    lowest = lowest[mapped.scores[lowest] < np.median(mapped.scores) - 1e-6]
    if not len(lowest):
        return []
    pairs = zip(lowest.tolist(), mapped.reasons(lowest), strict=True)
    lines = [f"  {mapped.names[item]} ({mapped.scores[item]:.2f}): {why}" for item, why in pairs]
    return ["Most unusual:", *lines]


def _printable(line: str) -> str:
    """Names and traits come from the data, and must not steer the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in line)
