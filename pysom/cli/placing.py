"""Placing new documents or rows on a saved map, for ``pysom predict``."""

from argparse import Namespace
from collections.abc import Iterator, Sequence

import numpy as np

from pysom.cli import map_tables
from pysom.cli.data import open_data, read_in_pieces, title_of
from pysom.cli.messages import UsageError
from pysom.common.errors import DataError
from pysom.common.types import Array
from pysom.files.contents import Contents
from pysom.maps.description import Cluster
from pysom.maps.vector import SOM
from pysom.trees.mapping.estimator import TreeSOM
from pysom.trees.readers.detection import is_table

COLUMNS = ("name", "unit", "cluster", "score", "cluster_name")
# Names, units, scores, and reasons if they were asked for.
Placed = tuple[list[str], Array, Array, Sequence[object]]


def placement_columns(
    names: list[str], units: Array, groups: Array, clusters: list[Cluster], scores: Array
) -> dict[str, Sequence[object]]:
    """A map of format 1 describes no ``clusters``, and leaves their names blank."""
    cluster_names = [clusters[group].name if clusters else "" for group in groups.tolist()]
    rounded = (scores.astype(np.float64).round(4) + 0).tolist()
    values = [names, units.tolist(), groups.tolist(), rounded, cluster_names]
    return dict(zip(COLUMNS, values, strict=True))


def header(arguments: Namespace) -> list[str]:
    return [*COLUMNS, *(["reasons"] if arguments.explain else [])]


def pieces(som: SOM | TreeSOM, arguments: Namespace) -> Iterator[list[Sequence[object]]]:
    """The rows under ``header``, a few thousand at a time."""
    if arguments.scheduler:
        raise UsageError("--scheduler is for classifiers, but the model is a map.")
    unit_clusters = som.unit_clusters(arguments.clusters)
    is_described = isinstance(som, SOM) or som.documents_ is not None
    clusters = som.describe(arguments.clusters) if is_described else []
    with open_data(arguments.data, arguments) as contents:
        placed = (
            _place_rows(som, contents, arguments)
            if isinstance(som, SOM)
            else _place_documents(som, contents, arguments)
        )
        for names, units, scores, reasons in placed:
            table = placement_columns(names, units, unit_clusters[units], clusters, scores)
            columns = [*table.values(), *([map(str, reasons)] if arguments.explain else [])]
            yield list(zip(*columns, strict=True))


def _place_documents(som: TreeSOM, contents: Contents, arguments: Namespace) -> Iterator[Placed]:
    if arguments.header is not None or arguments.decimal:
        raise UsageError("--header and --decimal are for tables, but the map is of documents.")
    for forest in read_in_pieces(contents, som.reading_, arguments):
        reasons = som.explain(forest) if arguments.explain else []
        yield forest.names, *som.predict_with_scores(forest), reasons


def _place_rows(som: SOM, contents: Contents, arguments: Namespace) -> Iterator[Placed]:
    if not is_table(contents):
        raise DataError(
            title_of(arguments.data), None, "the map is of a table, but this is not one"
        )
    table = map_tables.read(contents, arguments)
    reasons = map_tables.reasons(som, np.asarray(som.encode(table))) if arguments.explain else []
    yield map_tables.row_names(som, table), som.predict(table), som.score_samples(table), reasons
