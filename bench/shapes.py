"""Every feature on awkward shapes of input, small and ten times as large.

A cell is the time on the large input and, in brackets, its ratio to the time on the small one.
"""

import io
import random
import tempfile
from functools import partial
from pathlib import Path

import networkx
import numpy as np
from matplotlib.figure import Figure

import pysom
from bench import baselines
from bench.measure import command, duration, fastest, print_growth, ratio, row, table, timed
from bench.pairwise import pairwise_kernel


def _chain(tags):
    return "".join(f"<{tag}>" for tag in tags) + "".join(f"</{tag}>" for tag in reversed(tags))


def _fan(tags):
    return "<r>" + "".join(f"<{tag}/>" for tag in tags) + "</r>"


def _bushy(tags):
    return (
        "<r>"
        + "".join(f"<s>{_fan(tags[at : at + 4])}</s>" for at in range(0, len(tags), 4))
        + "</r>"
    )


# The form, and the numbers of documents, tags in each, different tags and classes, at scale n.
CORPORA = {
    "Deep": lambda n: (_chain, 100, 200 * n, 20, 2),
    "Wide": lambda n: (_fan, 100, 500 * n, 20, 2),
    "All distinct": lambda n: (_bushy, 500 * n, 40, 50, 2),
    "Huge vocabulary": lambda n: (_bushy, 500 * n, 40, 10**6, 2),
    "Many classes": lambda n: (_bushy, 500 * n, 40, 1000, 200),
}
GRAPHS = {
    "Chain": networkx.path_graph,
    "Star": networkx.star_graph,
    "Grid": lambda n: networkx.grid_2d_graph(*[round(n**0.5)] * 2),
    "Scale-free": partial(networkx.barabasi_albert_graph, m=3, seed=0),
    "Many components": lambda n: networkx.caveman_graph(n // 5, 5),
}
# Items, features, and the items of the maps on a matrix, at scale n.
TABLES = {
    "Tall": lambda n: (50_000 * n, 2, 500 * n),
    "Wide": lambda n: (500, 1000 * n, 500),
}
KERNEL_NODES = 30_000  # a Gram matrix takes time in their square


def write_corpus(folder, form, n_documents, n_tags, n_labels, n_classes):
    rng = random.Random(0)
    for number in range(n_documents):
        kind = number % n_classes
        tags = [
            f"t{kind if rng.random() < 0.1 else rng.randrange(n_labels)}" for _ in range(n_tags)
        ]
        (folder / f"c{kind}").mkdir(parents=True, exist_ok=True)
        (folder / f"c{kind}/{number}.xml").write_text(form(tags))
    return folder


def _draw(som, X=None):
    pysom.plot.explorer(som, X)
    axes = Figure().subplots()
    (pysom.plot.graph if X is None else pysom.plot.hits)(som, ax=axes)
    axes.figure.savefig(io.BytesIO(), format="png")


def time_corpus(folder):
    times, saved = {}, folder.with_suffix(".pysom")
    times["lxml walk (peer)"] = fastest(baselines.lxml_walk, folder)[0]
    times["`read_xml`"], (X, y) = fastest(pysom.read_xml, folder)
    folder.with_suffix(".txt").write_text("\n".join(X.to_strings()))
    times["`read_trees`"] = fastest(pysom.read_trees, folder.with_suffix(".txt"))[0]
    times["`collapse`"] = fastest(X.collapse)[0]
    times["`TreeClassifier.fit`"], model = timed(pysom.TreeClassifier(random_state=0).fit, X, y)
    times["`predict`"] = timed(model.predict, X)[0]
    times["`predict`, one item"] = fastest(model.predict, X[0])[0]
    times["`explain`"] = timed(model.explain, X, top=5)[0]
    times["`save` and `load`"] = timed(pysom.save, model, saved)[0] + timed(pysom.load, saved)[0]
    times["`TreeSOM.fit`"], som = timed(pysom.TreeSOM(random_state=0).fit, X)
    times["`clusters`, `score_samples`"] = timed(som.clusters)[0] + timed(som.score_samples, X)[0]
    times["Picture and explorer"] = timed(_draw, som, X)[0]
    times["`pysom train`"] = command("train", folder, "-o", saved)
    times["`pysom predict`"] = command("predict", saved, folder)
    times["`pysom map`"] = command("map", folder)
    return times


def time_graph(graph, path):
    networkx.write_edgelist(networkx.convert_node_labels_to_integers(graph), path, data=False)
    times = {}
    times["`read_graph`"], graph = fastest(pysom.read_graph, path)
    times["Leiden (peer)"] = baselines.leiden(graph)[0]
    times["`GraphSOM.fit`"], som = timed(pysom.GraphSOM(random_state=0).fit, graph)
    times["Picture and explorer"] = timed(_draw, som)[0]
    times["`pysom graph`"] = command("graph", path)
    return times


def time_table(n_items, n_features, n_pairwise):
    X, times = np.random.default_rng(0).random((n_items, n_features)), {}
    for kind, options, items in [
        (pysom.SOM, {}, X),
        (pysom.KernelSOM, {"kernel": "rbf"}, X[:n_pairwise]),
        (pysom.RelationalSOM, {"metric": "euclidean"}, X[:n_pairwise]),
        (pysom.MedianSOM, {"metric": "euclidean"}, X[:n_pairwise]),
    ]:
        som = kind(shape=(15, 15), random_state=0, **options)
        times[f"`{kind.__name__}.fit`"] = timed(som.fit, items)[0]
        times[f"`{kind.__name__}.predict`, one item"] = fastest(som.predict, X[:1])[0]
    return times


def kernels(folder):
    table("Gram matrices on one thread, against the pairwise baseline", "Trees", "ST", "SST", "PT")
    for name in CORPORA:
        X = pysom.read_xml(folder / f"{name}-1")[0]
        X, cells = X[:: -(-X.n_nodes // KERNEL_NODES)], []
        for kind in ("st", "sst", "pt"):
            seconds = fastest(pysom.tree_kernel, X, kind=kind, n_jobs=1)[0]
            cells.append(f"{duration(seconds)} ({ratio(pairwise_kernel(X, kind)[0], seconds)})")
        row(f"{name}, {len(X)} trees", *cells)


def run():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        corpora = {
            name: [time_corpus(write_corpus(folder / f"{name}-{n}", *plan(n))) for n in (1, 10)]
            for name, plan in CORPORA.items()
        }
        print_growth("Corpora of 200,000 to 500,000 nodes (and against a tenth)", corpora)
        kernels(folder)
        tables = {name: [time_table(*plan(n)) for n in (1, 10)] for name, plan in TABLES.items()}
        print_growth("Vectors on a 15 x 15 map (and against a tenth)", tables)
        graphs = {
            name: [time_graph(make(n), folder / "edges.txt") for n in (10_000, 100_000)]
            for name, make in GRAPHS.items()
        }
        print_growth("Graphs of 100,000 vertices (and against a tenth)", graphs)
