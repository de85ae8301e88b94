"""GraphSOM beside igraph's Leiden and scikit-learn's spectral clustering."""

import tempfile
import warnings
from pathlib import Path

import igraph
import networkit
import networkx
import numpy as np
from scipy import sparse
from sklearn.cluster import SpectralClustering
from sklearn.metrics import normalized_mutual_info_score as nmi

import pysom
from bench import data
from bench.baselines import leiden
from bench.measure import (
    command,
    duration,
    fastest,
    in_new_process,
    memory_mb,
    ratio,
    row,
    table,
    timed,
)

CLASSES = {"football": "value", "polbooks": "value", "polblogs": "value", "cora": "gt"}
SEEDS = range(5)


def spectral(graph, count, seed):
    model = SpectralClustering(count, affinity="precomputed", random_state=seed)
    with warnings.catch_warnings(action="ignore"):
        return model.fit_predict(graph.adjacency.sign())


def edge_locality(graph, som, seed=None):
    """Of all edges, and of those between units, the share that span at most neighbouring units.

    With a seed, the units are first shuffled on the grid.
    """
    places = np.arange(len(som.hits_))
    places = places if seed is None else np.random.default_rng(seed).permutation(places)
    edges, units = graph.adjacency.tocoo(), places[som.labels_]
    is_short = som.grid_.touch(units[edges.row], units[edges.col])
    return is_short.mean(), is_short[units[edges.row] != units[edges.col]].mean()


def _scores(name, seed):
    whole = data.graph(f"{name}.gml")
    components = sparse.csgraph.connected_components(whole.adjacency)[1]
    is_inside = components == np.bincount(components).argmax()
    graph = whole.subgraph(is_inside)
    truth = graph.attributes[CLASSES[name]]
    count = len(set(truth))
    som, of_whole = (pysom.GraphSOM(random_state=seed).fit(g) for g in (graph, whole))
    found = [
        som.clusters(count),
        spectral(graph, count, seed),
        som.clusters(),
        leiden(graph, seed)[1],
        of_whole.clusters(count)[is_inside],
        of_whole.clusters()[is_inside],
    ]
    locality = np.ravel([edge_locality(graph, som), edge_locality(graph, som, seed)], "F")
    return [*(nmi(truth, groups) for groups in found), *locality]


def real_graphs():
    scores = [np.mean([_scores(name, seed) for seed in SEEDS], axis=0) for name in CLASSES]
    rows = dict(zip([*CLASSES, "Mean"], [*scores, np.mean(scores, axis=0)], strict=True))
    header = "`clusters(k)`", "Spectral", "`clusters()`", "Leiden", "Whole graph, k", "Whole graph"
    table("NMI on the largest component, over 5 seeds", "Graph", *header)
    for name, values in rows.items():
        row(name, *(f"{value:.3f}" for value in values[:6]))
    header = "Of all edges", "Units shuffled", "Of edges between units", "Units shuffled"
    table("Edges within a unit or between neighbours", "Graph", *header)
    for name, values in rows.items():
        row(name, *(f"{value:.0%}" for value in values[6:]))


def lfr_graph(size, mixing, seed):
    networkit.setSeed(seed, False)
    networkit.setNumberOfThreads(1)
    generator = networkit.generators.LFRGenerator(size)
    generator.generatePowerlawDegreeSequence(20, 50, -2)
    generator.generatePowerlawCommunitySizeSequence(20, 100, -1)
    generator.setMu(mixing)
    adjacency = networkit.algebraic.adjacencyMatrix(generator.generate())
    return pysom.Graph(adjacency), generator.getPartition().getVector()


def lfr_graphs():
    mixings = [0.1, 0.2, 0.3, 0.4, 0.5]
    table("NMI on LFR graphs by mixing, over 5 seeds", "Vertices", "Method", *mixings, "Mean")
    for size in (1000, 5000):
        scores = np.empty((2, len(mixings), len(SEEDS)))
        for at, seed in np.ndindex(scores.shape[1:]):
            graph, truth = lfr_graph(size, mixings[at], seed)
            ours = pysom.GraphSOM(random_state=seed).fit(graph).clusters()
            scores[:, at, seed] = nmi(truth, ours), nmi(truth, leiden(graph, seed)[1])
        for name, values in zip(["`clusters()`", "Leiden"], scores.mean(axis=2), strict=True):
            row(f"{size:,}", name, *(f"{value:.3f}" for value in [*values, values.mean()]))


def _fit_saved(path):
    som = pysom.GraphSOM(random_state=0)
    seconds = timed(som.fit, pysom.Graph(sparse.load_npz(path)))[0]
    return seconds, som.clusters(), som.modularity_, memory_mb()


def _race(name, graph, truth, folder):
    sparse.save_npz(folder / "graph.npz", graph.adjacency, compressed=False)
    seconds, ours, modularity, peak = in_new_process(_fit_saved, folder / "graph.npz")
    slow, theirs, their_modularity = leiden(graph)
    scores = "" if truth is None else f"{nmi(truth, ours):.3f} ({nmi(truth, theirs):.3f})"
    times = f"{duration(seconds)} ({duration(slow)})", ratio(slow, seconds)
    row(name, *times, scores, f"{modularity:.3f} ({their_modularity:.3f})", f"{peak:,.0f} MB")
    return seconds


def large_graphs(folder):
    header = "Fit", "Against Leiden", "NMI", "Modularity", "Peak memory"
    table("Larger graphs on two cores; Leiden's figures in brackets", "Graph", *header)
    _race("cora", data.graph("cora.gml"), None, folder)
    _race(
        "WordNet, 82,670 vertices",
        pysom.Graph(data.graph("wordnet3.net").adjacency.sign()),
        None,
        folder,
    )
    times = []
    for size in (100_000, 1_000_000):
        planted = pysom.datasets.make_planted_partition(size, 10 * size, 50, random_state=0)
        times.append(_race(f"Planted, {size:,} vertices, {10 * size:,} edges", *planted, folder))
    row("Ten times the edges", ratio(*times[::-1]), *[""] * 4)


def reading(folder):
    header = "`read_graph`", "igraph", "networkx", "Against the faster", "`pysom graph`, whole"
    table("Reading", "File", *header)
    graph = pysom.datasets.make_planted_partition(100_000, 1_000_000, 50, random_state=0)[0]
    edges = sparse.triu(graph.adjacency).tocoo()
    np.savetxt(folder / "million-edges.txt", np.c_[edges.row, edges.col], "v%d")
    medium = networkx.gnm_random_graph(20_000, 100_000, seed=0)
    networkx.write_gml(medium, folder / "100k-edges.gml")
    networkx.write_graphml(medium, folder / "100k-edges.graphml")
    read = igraph.Graph
    for path, *peers in [
        (folder / "million-edges.txt", read.Read_Ncol, networkx.read_edgelist),
        (folder / "100k-edges.gml", read.Read_GML, networkx.read_gml),
        (folder / "100k-edges.graphml", read.Read_GraphML, networkx.read_graphml),
        (data.folder() / "graphs/wordnet3.net",),  # igraph refuses it, networkx misreads it
    ]:
        ours, times = fastest(pysom.read_graph, path)[0], []
        for peer in peers:
            with warnings.catch_warnings(action="ignore"):
                times.append(fastest(peer, str(path))[0])
        cells = [*map(duration, times), ratio(min(times), ours)] if times else [""] * 3
        row(path.name, duration(ours), *cells, duration(command("graph", path)))


def run():
    real_graphs()
    lfr_graphs()
    with tempfile.TemporaryDirectory() as folder:
        reading(Path(folder))
        large_graphs(Path(folder))
