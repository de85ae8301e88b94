"""``pysom map --scheduler``. The table has every document, and the pictures have a sample."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from copy import copy

import numpy as np

from pysom.cli import on_dask
from pysom.cli.arguments.maps import TABLE_SUFFIXES, suffix_of
from pysom.cli.map_summary import Scored, lowest, summarise
from pysom.cli.messages import say
from pysom.cli.outputs import changed, write_results
from pysom.cli.placing import placement_columns, with_classes
from pysom.distributed import tasks
from pysom.distributed.classes import own_classes, parsed_classes
from pysom.distributed.partitions import Partition
from pysom.distributed.tree_som import adopt_corpus, fit_sample
from pysom.files.contents import Contents
from pysom.files.writing import write_table
from pysom.maps.member_map import Placed
from pysom.trees.forest.container import Forest
from pysom.trees.mapping.estimator import TreeSOM


def _place(som: TreeSOM, part: Partition) -> tuple[Placed, Forest]:
    """With the most unusual documents."""
    placed = som.place(part.forest)
    return placed, part.forest[lowest(placed.scores)]


def run(som: TreeSOM, contents: Contents, title: str, arguments: Namespace) -> None:
    parts = on_dask.load_unclassed(contents, arguments)
    sample, parsed = fit_sample(som, parts), parsed_classes(parts)
    shared = tasks.share_model(som)
    placed, odd = zip(
        *tasks.compute([tasks.lazy(_place, shared, part) for part in parts]), strict=True
    )
    of_sample, scores = copy(som), np.concatenate([each.scores for each in placed])
    if not sample.is_everything:
        adopt_corpus(som, sample, np.concatenate([each.units for each in placed]))
        say(
            arguments, f"The map is laid out on {len(sample.items):,} of them, which pictures show."
        )
    clusters, strays = som.describe(), Forest.concatenate(odd)
    stray_scores = np.concatenate([each.scores[lowest(each.scores)] for each in placed])
    usual = float(np.median(scores))
    scored = Scored(strays.names, stray_scores, lambda at: som.explain(strays[at]), usual)
    summarise(som, clusters, scored, arguments)

    def tables() -> Iterator[dict[str, Sequence[object]]]:
        """One partition at a time, so that the client never holds all the names."""
        for part, own in zip(parts, placed, strict=True):
            names, typed = tasks.compute([part.forest.names, tasks.lazy(own_classes, part)])
            table = placement_columns(names, own, clusters)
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
