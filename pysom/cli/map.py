"""pysom map"""

import os
from argparse import Namespace
from collections.abc import Sequence

from pysom.cli.data import read_data
from pysom.cli.messages import say
from pysom.cli.outputs import describe_map, map_options, write_outputs
from pysom.trees.mapping.estimator import TreeSOM


def run(arguments: Namespace) -> None:
    som = TreeSOM(**map_options(arguments))
    forest, classes = read_data(arguments.data, arguments, arguments.labels, needs_classes=False)
    groups, scores = som.fit(forest).clusters(arguments.clusters), som.score_samples(forest)
    say(arguments, f"{describe_map(som)}\nClusters: {groups.max() + 1}")
    say(
        arguments, "Most unusual: " + ", ".join(forest.names[item] for item in scores.argsort()[:3])
    )
    table: dict[str, Sequence[object]] = {
        "name": forest.names,
        "unit": som.labels_.tolist(),
        "cluster": groups.tolist(),
        "score": scores.round(4).tolist(),
    }
    if classes is not None:
        table["class"] = classes.tolist()
    title = ", ".join(os.path.basename(os.path.abspath(path)) for path in arguments.data[:3])
    items = {"names": forest.names, "ranks": scores, "forest": forest, "noun": "documents"}
    write_outputs(som, table, title, arguments, classes=classes, **items)
