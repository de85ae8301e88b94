"""pysom graph"""

import os
from argparse import Namespace
from collections.abc import Iterator

import numpy as np

from pysom.cli.map_summary import ClassShares, judge_clusters, list_clusters
from pysom.cli.messages import say
from pysom.cli.outputs import Results, describe_map, map_options, write_results
from pysom.cli.tables import Columns, with_fields
from pysom.common.classes import is_missing, parse_classes
from pysom.common.errors import plural
from pysom.graphs.bridges import Ties
from pysom.graphs.description import vertex_title
from pysom.graphs.graph import Graph
from pysom.graphs.graph_som import GraphSOM
from pysom.graphs.readers import find_attribute, read_graph
from pysom.maps.describing.contrast import percent

MOST_LISTED, LISTED_BRIDGES = 12, 5


def run(arguments: Namespace) -> None:
    som = GraphSOM(
        resolution=arguments.resolution or "auto",
        beta="auto" if arguments.beta is None else arguments.beta,
        **map_options(arguments),
    )
    som._check_options()
    graph = _read(arguments)
    say(arguments, *_describe_graph(graph))
    groups = som.fit(graph).clusters()
    say(arguments, f"{describe_map(som)}, beta {som.beta_:g}")
    ties = Ties(graph.adjacency, groups)
    classes = (graph.attributes | graph.ignored).get(arguments.class_attribute)
    if not arguments.quiet:
        name = arguments.class_attribute
        shares = None if classes is None else ClassShares(name, classes, groups)
        say(arguments, *_describe_clusters(som, shares), *_list_bridges(ties, graph.names))
    results = Results(
        model=som,
        tables=lambda: [_table(som, ties, graph)],
        shown=som,
        X=graph,
        classes=classes,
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
        typed = [None if is_missing(own) else str(own) for own in graph.attributes[key].tolist()]
        classes = [None if name is None else str(name) for name in parse_classes(typed).tolist()]
        arguments.class_attribute, graph.attributes[key] = key, np.array(classes, object)
    return graph


def _table(som: GraphSOM, ties: Ties, graph: Graph) -> Columns:
    x, y = som.positions_.round(3).T.tolist()
    table: Columns = {
        "vertex": som.names_,
        "unit": som.labels_.tolist(),
        "x": x,
        "y": y,
        "cluster": ties.clusters.tolist(),
        "degree": ties.degrees.tolist(),
        "leaving_share": ties.leaving.round(4).tolist(),
    }
    own = {
        key: [None if is_missing(value) else value for value in values.tolist()]
        for key, values in (som.attributes_ | graph.ignored).items()
    }
    return with_fields(table, own)


def _describe_graph(graph: Graph) -> Iterator[str]:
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
    sizes = f"{plural(len(graph), 'vertex', 'vertices')}, {plural(graph.n_edges, 'edge')}"
    yield f"Graph: {sizes} ({'; '.join([f'{read} read', *report.notes])})"
    yield f"Weights: {weights}"
    yield f"Merged or dropped: {'; '.join(changes) or 'nothing'}"


def _describe_clusters(som: GraphSOM, shares: ClassShares | None) -> Iterator[str]:
    own, n_clusters = som.clusters(), som.n_clusters
    count = n_clusters or len(np.unique(own[som.is_mapped_]))
    outside = plural(int((~som.is_mapped_).sum()), "vertex", "vertices")
    small = plural(len(np.unique(own[~som.is_mapped_])), "small component")
    extra = (
        "" if som.is_mapped_.all() else f", {'with' if n_clusters else 'and'} {small} ({outside})"
    )
    yield f"Modularity: {som.modularity():.3f}, found at resolution {som.resolution_:.3g}"
    yield f"Clusters: {count:,}{extra}"
    clusters = som.describe(top=min(count, MOST_LISTED))
    yield from list_clusters(clusters, shares)
    if count > MOST_LISTED:
        yield f"      and {plural(count - MOST_LISTED, 'smaller one')}"
    yield from judge_clusters(clusters, shares)


def _list_bridges(ties: Ties, names: list[str]) -> Iterator[str]:
    if bridges := ties.bridges(LISTED_BRIDGES):
        yield "Bridges:"
    for vertex in bridges:
        *first, last = map(str, ties.reached(vertex)[:3])
        reached = f"clusters {', '.join(first)} and {last}" if first else f"cluster {last}"
        share, count = percent(ties.leaving[vertex]), plural(ties.degrees[vertex], "tie")
        yield (
            f"  {vertex_title(names[vertex])}, in cluster {ties.clusters[vertex]}: "
            f"{share} of its {count} leave it, most for {reached}"
        )
