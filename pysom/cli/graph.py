"""pysom graph"""

import os
from argparse import Namespace

import numpy as np

from pysom.cli.messages import printable, say
from pysom.cli.outputs import Results, describe_map, map_options, write_results
from pysom.cli.tables import Columns, with_fields
from pysom.common.classes import parse_classes
from pysom.common.errors import plural
from pysom.common.types import Array
from pysom.graphs.graph import Graph
from pysom.graphs.graph_som import GraphSOM
from pysom.graphs.readers import find_attribute, read_graph

MOST_LISTED = 12


def run(arguments: Namespace) -> None:
    som = GraphSOM(
        resolution=arguments.resolution or "auto",
        beta="auto" if arguments.beta is None else arguments.beta,
        **map_options(arguments),
    )
    som._check_options()
    graph = _read(arguments)
    say(arguments, _describe_graph(graph))
    groups = som.fit(graph).clusters(arguments.clusters)
    say(arguments, f"{describe_map(som)}, beta {som.beta_:g}")
    if not arguments.quiet:
        say(arguments, _describe_clusters(som, arguments.clusters))
    results = Results(
        model=som,
        tables=lambda: [_table(som, groups, graph)],
        shown=som,
        X=graph,
        classes=(graph.attributes | graph.ignored).get(arguments.class_attribute),
        title=os.path.basename(arguments.file),
        class_name=arguments.class_attribute,
    )
    write_results(results, arguments)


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
    if arguments.class_attribute is not None and arguments.class_attribute not in graph.ignored:
        key = find_attribute(graph, arguments.class_attribute, arguments.vertices or arguments.file)
        # Classes such as the numbers of departments are no amounts.
        typed = [
            None if value is None or value != value else str(value)
            for value in graph.attributes[key].tolist()
        ]
        classes = [None if name is None else str(name) for name in parse_classes(typed).tolist()]
        arguments.class_attribute, graph.attributes[key] = key, np.array(classes, object)
    return graph


def _table(som: GraphSOM, groups: Array, graph: Graph) -> Columns:
    x, y = som.positions_.round(3).T.tolist()
    table: Columns = {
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
    return with_fields(table, own)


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
