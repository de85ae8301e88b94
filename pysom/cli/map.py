"""pysom map"""

import os
from argparse import Namespace
from functools import partial

import numpy as np

from pysom.cli.corpus import Piece, read_for_map
from pysom.cli.map_summary import Scored, summarise
from pysom.cli.messages import UsageError
from pysom.cli.outputs import Results, map_options, write_results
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
    som, shown, candidates = mapped.som, mapped.shown, mapped.candidates
    assert shown.placed and candidates.placed
    clusters, usual = som.describe(), float(np.nanmedian(shown.placed.scores))
    reasons = partial(som.explain, candidates.X)
    summarise(
        som, clusters, Scored(candidates.names, candidates.placed.scores, reasons, usual), arguments
    )
    results = Results(
        model=som,
        tables=partial(corpus.each, partial(_table, clusters)),
        shown=mapped.shown_som,
        X=shown.X,
        classes=shown.classes,
        title=", ".join(os.path.basename(os.path.abspath(path)) for path in arguments.data[:3]),
        class_name=arguments.class_attribute,
        page_options={"scores": shown.placed.scores, "names": shown.names},
    )
    write_results(results, arguments)


def _table(clusters: list[Cluster], piece: Piece) -> Columns:
    assert piece.placed
    return piece.table(placement_columns(piece, piece.placed, clusters))
