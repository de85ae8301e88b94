"""pysom map"""

import os
from argparse import Namespace
from collections.abc import Iterator
from functools import partial

import numpy as np

from pysom.cli.corpus import Piece, read_for_map
from pysom.cli.corpus.base import Mapped
from pysom.cli.map_summary import ClassShares, judge_clusters, list_clusters
from pysom.cli.messages import UsageError, say
from pysom.cli.outputs import Results, describe_map, map_options, write_results
from pysom.cli.tables import Columns
from pysom.common.types import Array
from pysom.maps.describing.cluster import Cluster

LISTED_UNUSUAL = 5
# Tukey's "far out" on a scale of logarithms, with limits for scores that hardly vary, or are 0.
FAR_SPREADS, LEAST_SPREAD, MOST_SPREAD = 3, 1.1, 2.0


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
    class_column = getattr(shown.X, "class_column", None)  # it may have been given by number
    class_name = class_column.name if class_column else arguments.class_attribute
    if not arguments.quiet:
        shares = None
        if shown.classes is not None:
            shares = ClassShares(class_name, shown.classes, shown.placed.clusters)
        say(arguments, describe_map(som), f"Clusters: {len(clusters)}")
        say(arguments, *list_clusters(clusters, shares), *judge_clusters(clusters, shares))
        say(arguments, *_list_unusual(mapped, shown.placed.scores))
    results = Results(
        model=som,
        tables=partial(corpus.each, partial(_table, clusters)),
        shown=mapped.shown_som,
        X=shown.X,
        classes=shown.classes,
        title=", ".join(os.path.basename(os.path.abspath(path)) for path in arguments.data[:3]),
        class_name=class_name,
        names=shown.names,
        scores=shown.placed.scores,
    )
    write_results(results, arguments)


def _list_unusual(mapped: Mapped, usual_scores: Array) -> Iterator[str]:
    """An item stands out if it is far from all others, or has or lacks what they do not."""
    candidates = mapped.candidates
    assert candidates.placed
    scores = candidates.placed.scores
    near, middle, far = np.nanquantile(-usual_scores, [0.25, 0.5, 0.75])
    spread = np.clip(far / near, LEAST_SPREAD, MOST_SPREAD) if near else MOST_SPREAD
    items = np.argsort(scores, kind="stable")[:LISTED_UNUSUAL]
    items = items[-scores[items] > middle + 1e-6]
    reasons = mapped.som.explain(candidates.X, items) if len(items) else []
    is_far = -scores > far * spread**FAR_SPREADS
    lines = [
        f"  {candidates.names[item]} ({scores[item]:.2f}): {why}"
        for item, why in zip(items.tolist(), reasons, strict=True)
        if is_far[item] or why.rare or why.missing or why.nearest is None
    ]
    yield from ["Most unusual:", *lines] if lines else ["No item stands out as unusual."]


def _table(clusters: list[Cluster], piece: Piece) -> Columns:
    assert piece.placed
    return piece.table(piece.placement(piece.placed, clusters))
