"""pysom graph"""

import os
from argparse import Namespace
from collections.abc import Sequence

import numpy as np

from pysom.cli.messages import say
from pysom.cli.outputs import describe_map, map_options, write_outputs
from pysom.common.errors import DataError, plural
from pysom.graphs.graph import Graph
from pysom.graphs.graph_som import GraphSOM
from pysom.graphs.readers import read_graph


def run(arguments: Namespace) -> None:
    som = GraphSOM(
        beta="auto" if arguments.beta is None else arguments.beta, **map_options(arguments)
    )
    graph = read_graph(
        arguments.file,
        format=arguments.format,
        weight=None if arguments.weight.lower() == "none" else arguments.weight,
        header=arguments.header,
        encoding=arguments.encoding,
    )
    for path in arguments.output or []:
        if os.path.exists(path) and os.path.samefile(path, arguments.file):
            raise ValueError(f"{path} is the input; write to another file.")
    if arguments.classes is not None and arguments.classes not in graph.attributes:
        cause = (
            f"no vertex has the attribute {arguments.classes!r}; they have {list(graph.attributes)}"
        )
        raise DataError(arguments.file, None, cause)
    say(arguments, _describe_graph(graph))
    groups = som.fit(graph).clusters(arguments.clusters)
    say(arguments, f"{describe_map(som)}, beta {som.beta_:g}")
    say(arguments, _describe_clusters(som, arguments.clusters))
    x, y = som.positions_.round(3).T.tolist()
    table: dict[str, Sequence[object]] = {
        "vertex": graph.names,
        "unit": som.labels_.tolist(),
        "x": x,
        "y": y,
        "cluster": groups.tolist(),
    }
    items = {"names": graph.names, "ranks": som.degrees_, "noun": "vertices"}
    classes = graph.attributes.get(arguments.classes)
    write_outputs(som, table, os.path.basename(arguments.file), arguments, classes=classes, **items)


def _describe_graph(graph: Graph) -> str:
    report = graph.report
    read = plural(report.edges_read, "arc" if report.is_directed else "edge")
    weights = f"from {report.weight}" if report.weight else "none; every edge counts 1"
    changes = [
        f"{plural(count, noun)} {what}"
        for count, noun, what in [
            (report.merged, "repeated or opposite edge", "added to another"),
            (report.zero_weights, "edge", "of weight 0 dropped"),
            (report.missing_weights, "missing weight", "taken as 1"),
            (report.loops, "loop", "left out of the diffusion"),
        ]
        if count
    ]
    return (
        f"Graph: {plural(len(graph), 'vertex', 'vertices')}, {plural(graph.n_edges, 'edge')} "
        f"({'; '.join([f'{read} read', *report.notes])})\nWeights: {weights}\n"
        f"Merged or dropped: {'; '.join(changes) or 'nothing'}"
    )


def _describe_clusters(som: GraphSOM, n_clusters: int | None) -> str:
    own = som.clusters()
    count = n_clusters or len(np.unique(own[som.is_mapped_]))
    small = plural(len(np.unique(own[~som.is_mapped_])), "small component")
    outside = plural(int((~som.is_mapped_).sum()), "vertex", "vertices")
    extra = (
        "" if som.is_mapped_.all() else f", {'with' if n_clusters else 'and'} {small} ({outside})"
    )
    return f"Clusters: {count}{extra}\nModularity: {som.modularity(n_clusters):.3f}"
