"""The table of Villa and Rossi's slides: three algorithms on 50 random graphs of cliques."""

import numpy as np
from sklearn.metrics.cluster import contingency_matrix

import pysom
from bench.measure import duration, row, table, timed

# Energy, classes used, share correctly classified, and time.
ROWS = {
    "Online kernel SOM": ({"algorithm": "online"}, ("0.10", "8.04", "79.84%", "260 min")),
    "Median SOM": ({"algorithm": "median"}, ("0.13", "9", "77.89%", "80 min")),
    "Batch kernel SOM": ({"method": "kernel"}, ("0.10", "6.56", "94.34%", "20 min")),
    "`GraphSOM()`": ({"beta": "auto"}, None),
}


def measure(options, graph, cliques):
    som = pysom.GraphSOM(shape=(3, 3), random_state=0, **({"beta": 0.1} | options))
    seconds = timed(som.fit, graph)[0]
    purity = contingency_matrix(cliques, som.labels_).max(axis=0).sum() / len(graph)
    return som.energy_, np.count_nonzero(som.hits_), purity, seconds


def run():
    graphs = [pysom.datasets.make_clique_graph(random_state=seed) for seed in range(50)]
    header = "Energy", "Classes used", "Correctly classified", "Time for all"
    table("50 toy graphs on a 3 x 3 map; the slides' figures in brackets", "Algorithm", *header)
    for name, (options, slides) in ROWS.items():
        energy, classes, purity, seconds = np.mean([measure(options, *g) for g in graphs], axis=0)
        cells = [
            f"{energy:.2g}",
            f"{classes:.2f}",
            f"{purity:.2%}",
            duration(seconds * len(graphs)),
        ]
        if slides:
            cells = [f"{ours} ({theirs})" for ours, theirs in zip(cells, slides, strict=True)]
        row(name, *cells)
