"""The quality of GraphSOM's communities and maps, beside Leiden and spectral clustering."""

import warnings

import networkit
import numpy as np
from scipy import sparse
from sklearn.cluster import SpectralClustering
from sklearn.metrics import normalized_mutual_info_score as nmi

import pysom
from bench import data
from bench.baselines import leiden
from bench.measure import row, table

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
    ends = np.array(list(generator.generate().iterEdges())).T
    arcs = sparse.csr_matrix((np.ones(ends.shape[1]), ends), shape=(size, size))
    return pysom.Graph(arcs + arcs.T), generator.getPartition().getVector()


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


def run():
    real_graphs()
    lfr_graphs()
