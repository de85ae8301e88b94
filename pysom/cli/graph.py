"""pysom graph"""

import os
from argparse import Namespace
from collections.abc import Sequence

import numpy as np

from pysom.cli.arguments.maps import OUTPUT_SUFFIXES, suffix_of
from pysom.cli.map_tables import with_others
from pysom.cli.messages import UsageError, printable, say
from pysom.cli.outputs import changed, describe_map, map_options, write_results
from pysom.common.classes import parse_classes
from pysom.common.errors import plural
from pysom.common.types import Array
from pysom.graphs import writing
from pysom.graphs.graph import Graph
from pysom.graphs.graph_som import GraphSOM
from pysom.graphs.readers import find_attribute, read_graph

MOST_LISTED = 12


def run(arguments: Namespace) -> None:
    graph_files, others = _sort_outputs(arguments.output or [])
    som = GraphSOM(
        resolution=arguments.resolution or "auto",
        beta="auto" if arguments.beta is None else arguments.beta,
        # Unlike other maps, this one can have more clusters than units.
        **map_options(changed(arguments, output=others, clusters=None))
        | {"n_clusters": arguments.clusters},
    )
    som.check_options()
    graph = _read(arguments)
    say(arguments, _describe_graph(graph))
    groups = som.fit(graph).clusters(arguments.clusters)
    say(arguments, f"{describe_map(som)}, beta {som.beta_:g}")
    if not arguments.quiet:
        say(arguments, _describe_clusters(som, arguments.clusters))
    if others or not graph_files:
        classes, title = (
            (graph.attributes | graph.ignored).get(arguments.classes),
            os.path.basename(arguments.file),
        )
        table = _table(som, groups, graph)
        write_results(som, graph, classes, table, title, changed(arguments, output=others))
    for path in graph_files:
        _write_graph(path, graph, som, arguments.clusters)
        say(arguments, f"Wrote {path}")


def _sort_outputs(paths: list[str]) -> tuple[list[str], list[str]]:
    """Those that are graph files, and those that every map has."""
    graphs = [path for path in paths if suffix_of(path.removesuffix(".gz")) in writing.SUFFIXES]
    others = [path for path in paths if path not in graphs]
    for path in others:
        if suffix_of(path) not in OUTPUT_SUFFIXES:
            allowed = ", ".join([*OUTPUT_SUFFIXES, *writing.SUFFIXES])
            raise UsageError(f"{path}: the name must end in {allowed}.")
    return graphs, others


def _read(arguments: Namespace) -> Graph:
    graph = read_graph(
        arguments.file,
        vertices=arguments.vertices,
        format=arguments.format,
        weight=None if arguments.weight.lower() == "none" else arguments.weight,
        ends=arguments.ends,
        bipartite=arguments.bipartite,
        columns=arguments.columns,
        ignore=arguments.ignore,
        name_attribute=arguments.name_attribute,
        header=arguments.header,
        decimal=arguments.decimal,
        comments=arguments.comments,
        encoding=arguments.encoding,
    )
    if arguments.classes is not None and arguments.classes not in graph.ignored:
        key = find_attribute(graph, arguments.classes, arguments.vertices or arguments.file)
        # Classes such as the numbers of departments are no amounts.
        typed = [
            None if value is None or value != value else str(value)
            for value in graph.attributes[key].tolist()
        ]
        classes = [None if name is None else str(name) for name in parse_classes(typed).tolist()]
        arguments.classes, graph.attributes[key] = key, np.array(classes, object)
    return graph


def _table(som: GraphSOM, groups: Array, graph: Graph) -> dict[str, Sequence[object]]:
    x, y = som.positions_.round(3).T.tolist()
    table: dict[str, Sequence[object]] = {
        "vertex": som.names_,
        "unit": som.labels_.tolist(),
        "x": x,
        "y": y,
        "cluster": groups.tolist(),
    }
    own = {
        key: [None if value != value else value for value in values.tolist()]
        for key, values in (som.attributes_ | graph.ignored).items()
    }
    return with_others(table, own)


def _write_graph(path: str, graph: Graph, som: GraphSOM, n_clusters: int | None) -> None:
    from pysom.plot.groups import cluster_groups

    groups = cluster_groups(som, n_clusters)
    writing.write_graph(
        path,
        graph,
        communities=groups.numbers,
        positions=som.positions_ * [1, -1],  # pictures have the first row at the top
        colors=np.array(groups.colours)[groups.of_items],
        attributes={"unit": som.labels_},
    )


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
    outside = plural(int((~som.is_mapped_).sum()), "vertex", "vertices")
    small = plural(len(np.unique(own[~som.is_mapped_])), "small component")
    extra = (
        "" if som.is_mapped_.all() else f", {'with' if n_clusters else 'and'} {small} ({outside})"
    )
    lines = [
        f"Modularity: {som.modularity(n_clusters):.3f}, found at resolution {som.resolution_:.3g}",
        f"Clusters: {count:,}{extra}",
    ]
    for cluster in som.describe(n_clusters, top=min(count, MOST_LISTED)):
        traits = f": {'; '.join(cluster.traits[:2])}" if cluster.traits else ""
        line = f"  {cluster.number}. {cluster.name} ({cluster.size:,}){traits}"
        lines.append(printable(line))
    if count > MOST_LISTED:
        lines.append(f"  and {count - MOST_LISTED:,} smaller ones")
    return "\n".join(lines)
