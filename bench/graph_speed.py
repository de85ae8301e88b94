"""GraphSOM's whole fit, map included, beside igraph's Leiden and NetworKit's PLM."""

import networkit
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order
from sklearn.metrics import normalized_mutual_info_score as nmi

import pysom
from bench import data
from bench.baselines import leiden
from bench.graphs import lfr_graph
from bench.measure import duration, fastest, one_thread, ratio, row, table

REAL = {
    "Facebook pages": "facebook_edges.csv.gz",
    "WordNet": "wordnet3.net",
    "DBLP": "com-dblp.ungraph.txt.gz",
}


def plain(graph):
    """Without weights and loops, so that every program gets the same graph."""
    upper = sparse.triu(graph.adjacency, 1).sign()
    return pysom.Graph(upper + upper.T)


def around_a_vertex(graph, n_edges):
    """The vertices nearest to the first, until they have that many edges."""
    order = breadth_first_order(graph.adjacency, 0, return_predecessors=False)
    earlier = sparse.tril(graph.adjacency[order][:, order], -1, "csr")
    kept = np.sort(order[: np.searchsorted(earlier.indptr, n_edges)])
    return pysom.Graph(graph.adjacency[kept][:, kept])


def plm(graph, threads):
    """Seconds, not counting the conversion, and the communities."""
    edges = sparse.triu(graph.adjacency, 1).tocoo()
    converted = networkit.Graph(len(graph))
    converted.addEdges((edges.row.astype(np.uint64), edges.col.astype(np.uint64)))
    networkit.setNumberOfThreads(threads)
    seconds, found = fastest(lambda: networkit.community.PLM(converted).run().getPartition())
    modularity = networkit.community.Modularity().getQuality(found, converted)
    return seconds, np.array(found.getVector()), modularity


def fit(graph, threads):
    seconds, som = fastest(pysom.GraphSOM(random_state=0, n_jobs=threads).fit, graph)
    return seconds, som.clusters(), som.modularity_


def race(name, graph, truth=None):
    """A row of times, and a row of quality."""
    with one_thread():
        ours, igraphs = fit(graph, 1), leiden(graph)
        if igraphs[0] < 1:
            igraphs = min([igraphs, *(leiden(graph) for _ in range(3))], key=lambda run: run[0])
        networkits = plm(graph, 1)
    two, plm_two = fit(graph, 2), plm(graph, 2)[0]
    if not np.array_equal(ours[1], two[1]):
        raise SystemExit(f"{name}: two threads gave other communities than one.")

    def against(peer, own):
        return f"{duration(peer)} ({ratio(peer, own)})"

    times = [duration(ours[0]), against(igraphs[0], ours[0]), against(networkits[0], ours[0])]
    times += [duration(two[0]), ratio(ours[0], two[0]), against(plm_two, two[0])]
    quality = [
        f"{modularity:.4f}" + ("" if truth is None else f" ({nmi(truth, groups):.3f})")
        for _, groups, modularity in (ours, igraphs, networkits)
    ]
    return [name, f"{graph.n_edges:,}", *times], [name, *quality]


def report(races):
    header = "Edges", "GraphSOM", "Leiden", "PLM", "GraphSOM, two", "Against one", "PLM, two"
    table("Time on one thread and on two; GraphSOM's lead in brackets", "Graph", *header)
    for times, _ in races:
        row(*times)
    table("Modularity, and NMI with the true groups", "Graph", "GraphSOM", "Leiden", "PLM")
    for _, quality in races:
        row(*quality)


def run():
    graphs = {name: plain(data.graph(file)) for name, file in REAL.items()}
    graphs |= {f"Part of {name}": around_a_vertex(each, 50_000) for name, each in graphs.items()}
    races = [race(name, graph) for name, graph in graphs.items()]
    races.append(race("LFR, mixing 0.3", *lfr_graph(100_000, 0.3, 0)))
    planted = pysom.datasets.make_planted_partition(100_000, 1_000_000, 50, random_state=0)
    report([*races, race("Planted, 50 groups", *planted)])
