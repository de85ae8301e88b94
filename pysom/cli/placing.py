"""Placing new documents or rows on a saved map, for ``pysom predict``."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from pysom.cli import map_tables
from pysom.cli.data import open_data, title_of
from pysom.cli.messages import UsageError
from pysom.cli.streaming import for_each_piece, with_fields
from pysom.common.errors import DataError, NotHeldError
from pysom.maps.describing.cluster import Cluster
from pysom.maps.member_map import MemberMap, Placed
from pysom.maps.vector import SOM
from pysom.trees.forest.container import Forest
from pysom.trees.readers.detection import is_table

COLUMNS = ("name", "unit", "cluster", "score", "cluster_name")
Columns = dict[str, Sequence[object]]


def placement_columns(names: list[str], placed: Placed, clusters: list[Cluster]) -> Columns:
    """A row with no value has blanks, and so have the names of ``clusters`` that are not given."""
    cluster_names = {cluster.number: cluster.name for cluster in clusters}
    rounded = placed.scores.astype(np.float64).round(4) + 0
    numbers = [each.astype(object) for each in (placed.units, placed.clusters, rounded)]
    for column in numbers:
        column[placed.clusters < 0] = None
    named = [cluster_names.get(number, "") for number in placed.clusters.tolist()]
    return dict(zip(COLUMNS, [names, *map(list, numbers), named], strict=True))


def with_classes(
    table: dict[str, Sequence[object]], classes: Sequence[object] | None
) -> dict[str, Sequence[object]]:
    """The clusters' names, which are long, stay last."""
    if classes is None:
        return table
    *first, last = table.items()
    return dict([*first, ("class", classes), last])


def pieces(som: MemberMap, arguments: Namespace) -> Iterator[Columns]:
    """The columns of the result, a few thousand rows at a time."""
    som.set_params(n_clusters=arguments.clusters or som.n_clusters)
    clusters: list[Cluster] = []
    with suppress(NotHeldError):
        clusters = som.describe()
    if isinstance(som, SOM):
        table = _read_table(som, arguments)
        columns = _columns(
            som, clusters, arguments.explain, table, map_tables.row_names(som, table)
        )
        return iter([map_tables.with_others(columns, map_tables.other_columns(som, table))])
    work = partial(_place_documents, som, clusters, arguments.explain)
    return for_each_piece(work, som.reading_, arguments)


def _columns(
    som: MemberMap, clusters: list[Cluster], explains: bool, X: Any, names: list[str]
) -> Columns:
    columns = placement_columns(names, som.place(X), clusters)
    if explains:
        columns["reasons"] = [*map(str, som.explain(X))]
    return columns


def _place_documents(
    som: MemberMap, clusters: list[Cluster], explains: bool, forest: Forest
) -> Columns:
    return with_fields(_columns(som, clusters, explains, forest, forest.names), forest)


def _read_table(som: SOM, arguments: Namespace) -> Any:
    if arguments.scheduler:
        raise UsageError("--scheduler is for documents, but the map is of a table.")
    with open_data(arguments.data, arguments) as contents:
        if not is_table(contents):
            cause = "the map is of a table, but this is not one"
            raise DataError(title_of(arguments.data), None, cause)
        return map_tables.read(contents, arguments, som)
