"""Placing new documents or rows on a saved map, for ``pysom predict``."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from pysom.cli import map_tables
from pysom.cli.data import open_data, title_of
from pysom.cli.messages import UsageError
from pysom.cli.streaming import for_each_piece
from pysom.common.errors import DataError
from pysom.common.types import Array
from pysom.maps.description import Cluster
from pysom.maps.reasons import reasons as row_reasons
from pysom.maps.vector import SOM
from pysom.trees.forest.container import Forest
from pysom.trees.mapping.estimator import TreeSOM
from pysom.trees.readers.detection import is_table

COLUMNS = ("name", "unit", "cluster", "score", "cluster_name")
# Names, units, scores, and reasons if they were asked for.
Placed = tuple[list[str], Array, Array, Sequence[object]]
Columns = dict[str, Sequence[object]]


def placement_columns(
    names: list[str], units: Array, groups: Array, clusters: list[Cluster], scores: Array
) -> dict[str, Sequence[object]]:
    """A map of format 1 describes no ``clusters``, and leaves their names blank."""
    cluster_names = [clusters[group].name if clusters else "" for group in groups.tolist()]
    rounded = (scores.astype(np.float64).round(4) + 0).tolist()
    values = [names, units.tolist(), groups.tolist(), rounded, cluster_names]
    return dict(zip(COLUMNS, values, strict=True))


def with_classes(
    table: dict[str, Sequence[object]], classes: Sequence[object] | None
) -> dict[str, Sequence[object]]:
    """The clusters' names, which are long, stay last."""
    if classes is None:
        return table
    *first, last = table.items()
    return dict([*first, ("class", classes), last])


def pieces(som: SOM | TreeSOM, arguments: Namespace) -> Iterator[Columns]:
    """The columns of the result, a few thousand rows at a time."""
    unit_clusters = som.unit_clusters(arguments.clusters)
    is_described = isinstance(som, SOM) or som.documents_ is not None
    clusters = som.describe(arguments.clusters) if is_described else []
    placed, others = (
        _place_rows(som, arguments)
        if isinstance(som, SOM)
        else (_place_documents(som, arguments), {})
    )
    for names, units, scores, reasons in placed:
        table = placement_columns(names, units, unit_clusters[units], clusters, scores)
        if arguments.explain:
            table["reasons"] = [*map(str, reasons)]
        yield map_tables.with_others(table, others)


def _place_documents(som: TreeSOM, arguments: Namespace) -> Iterator[Placed]:
    work = partial(_place_forest, som, arguments.explain)
    return for_each_piece(work, som.reading_, arguments)


def _place_forest(som: TreeSOM, explains: bool, forest: Forest) -> Placed:
    return forest.names, *som.predict_with_scores(forest), som.explain(forest) if explains else []


def _place_rows(som: SOM, arguments: Namespace) -> tuple[Iterator[Placed], dict[str, list[str]]]:
    if arguments.scheduler:
        raise UsageError("--scheduler is for documents, but the map is of a table.")
    with open_data(arguments.data, arguments) as contents:
        if not is_table(contents):
            cause = "the map is of a table, but this is not one"
            raise DataError(title_of(arguments.data), None, cause)
        table = map_tables.read(contents, arguments, som)
    reasons = row_reasons(som, np.asarray(som.encode(table))) if arguments.explain else []
    placed = map_tables.row_names(som, table), som.predict(table), som.score_samples(table), reasons
    return iter([placed]), map_tables.other_columns(som, table)
