"""pysom map"""

import os
from argparse import Namespace
from collections.abc import Iterator
from functools import partial

from pysom.cli.corpus import Piece, read_for_map
from pysom.cli.corpus.base import Mapped
from pysom.cli.map_summary import ClassShares, Scored, judge_clusters, list_clusters, list_unusual
from pysom.cli.messages import UsageError, printable, say
from pysom.cli.outputs import Results, describe_map, map_options, write_results
from pysom.cli.placing import placement_columns
from pysom.cli.tables import Columns
from pysom.maps.describing.cluster import Cluster


def run(arguments: Namespace) -> None:
    shape, count = arguments.shape, arguments.clusters
    if shape != "auto" and count and count > shape[0] * shape[1]:
        raise UsageError(f"--clusters {count} is more than the {shape[0]} x {shape[1]} units.")
    options = map_options(arguments)
    corpus = read_for_map(arguments)
    mapped = corpus.fit_map(toroidal=arguments.toroidal, **options)
    som, shown = mapped.som, mapped.shown
    assert shown.placed
    clusters = som.describe()
    if not arguments.quiet:
        say(
            arguments,
            "\n".join(map(printable, _summary(mapped, clusters, arguments.class_attribute))),
        )
    class_column = getattr(shown.X, "class_column", None)  # it may have been given by number
    results = Results(
        model=som,
        tables=partial(corpus.each, partial(_table, clusters)),
        shown=mapped.shown_som,
        X=shown.X,
        classes=shown.classes,
        title=", ".join(os.path.basename(os.path.abspath(path)) for path in arguments.data[:3]),
        class_name=class_column.name if class_column else arguments.class_attribute,
        page_options={"scores": shown.placed.scores, "names": shown.names},
    )
    write_results(results, arguments)


def _summary(mapped: Mapped, clusters: list[Cluster], class_name: str | None) -> Iterator[str]:
    som, shown, candidates, shares = mapped.som, mapped.shown, mapped.candidates, None
    assert shown.placed
    assert candidates.placed
    if shown.classes is not None:
        shares = ClassShares(class_name, shown.classes, shown.placed.clusters)
    yield describe_map(som)
    yield f"Clusters: {len(clusters)}"
    yield from list_clusters(clusters, shares)
    yield from judge_clusters(clusters, shares)
    reasons = partial(som.explain, candidates.X)
    yield from list_unusual(
        Scored(candidates.names, candidates.placed.scores, reasons, shown.placed.scores)
    )


def _table(clusters: list[Cluster], piece: Piece) -> Columns:
    assert piece.placed
    return piece.table(placement_columns(piece, piece.placed, clusters))
