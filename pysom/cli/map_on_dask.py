"""``pysom map --scheduler``. The table has every document, and the pictures have a sample."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np

from pysom.cli import on_dask
from pysom.cli.arguments.maps import TABLE_SUFFIXES, suffix_of
from pysom.cli.map_summary import Scored, lowest, summarise
from pysom.cli.messages import say
from pysom.cli.outputs import changed, write_results
from pysom.cli.placing import placement_columns, with_classes
from pysom.common.types import Array
from pysom.distributed import tasks
from pysom.distributed.classes import own_classes, parsed_classes
from pysom.distributed.partitions import Partition
from pysom.distributed.tree_som import adopt_corpus, fit_sample
from pysom.files.contents import Contents
from pysom.files.writing import write_table
from pysom.trees.forest.container import Forest
from pysom.trees.mapping.estimator import TreeSOM


@dataclass(frozen=True)
class _Placed:
    units: Array
    scores: Array
    strays: Forest  # the most unusual


def _place(som: TreeSOM, part: Partition) -> _Placed:
    units, scores = som.predict_with_scores(part.forest)
    return _Placed(units, scores, part.forest[lowest(scores)])


def run(som: TreeSOM, contents: Contents, title: str, arguments: Namespace) -> None:
    parts = on_dask.load_unclassed(contents, arguments)
    sample, parsed = fit_sample(som, parts), parsed_classes(parts)
    shared = tasks.share_model(som)
    placed: list[_Placed] = tasks.compute([tasks.lazy(_place, shared, part) for part in parts])
    of_sample, scores = copy(som), np.concatenate([each.scores for each in placed])
    if not sample.is_everything:
        adopt_corpus(som, sample, np.concatenate([each.units for each in placed]))
        say(
            arguments, f"The map is laid out on {len(sample.items):,} of them, which pictures show."
        )
    clusters = som.describe(arguments.clusters)
    unit_clusters = som.unit_clusters(arguments.clusters)
    strays = Forest.concatenate(each.strays for each in placed)
    stray_scores = np.concatenate([each.scores[lowest(each.scores)] for each in placed])
    usual = float(np.median(scores))
    scored = Scored(strays.names, stray_scores, lambda at: som.explain(strays[at]), usual)
    summarise(som, clusters, scored, arguments)

    def tables() -> Iterator[dict[str, Sequence[object]]]:
        """One partition at a time, so that the client never holds all the names."""
        for part, own in zip(parts, placed, strict=True):
            names, typed = tasks.compute([part.forest.names, tasks.lazy(own_classes, part)])
            groups = unit_clusters[own.units]
            table = placement_columns(names, own.units, groups, clusters, own.scores)
            yield with_classes(table, [parsed.get(each) for each in typed] if parsed else None)

    classes = None
    if parsed and sample.classes is not None:
        classes = np.array([parsed.get(each) for each in sample.classes.tolist()])
    for path in arguments.output or [None]:
        if path is None or suffix_of(path) in TABLE_SUFFIXES:
            rows = (row for table in tables() for row in zip(*table.values(), strict=True))
            write_table(path, list(next(tables())), rows)
            if path:
                say(arguments, f"Wrote {path}")
        else:
            shown = som if suffix_of(path) == ".pysom" else of_sample
            only = changed(arguments, output=[path])
            own_scores = scores[sample.items]
            write_results(shown, sample.forest, classes, {}, title, only, scores=own_scores)
