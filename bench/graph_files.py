"""Reading and writing graph files, and reading label files. Everything runs on one thread."""

import tempfile
import warnings
from functools import partial
from pathlib import Path

import igraph
import networkx
import numpy as np
from scipy import sparse

import pysom
from bench import data
from bench.measure import duration, fastest, in_new_process, memory_mb, ratio, row, table, timed
from pysom.graphs.writing import write_graph


def reading(folder, n_edges):
    table("Reading graphs", "File", "`read_graph`", "igraph", "networkx", "Against the faster")
    graph = pysom.datasets.make_planted_partition(n_edges // 10, n_edges, 50, random_state=0)[0]
    edges = sparse.triu(graph.adjacency).tocoo()
    for name, form in (("named", "v%d"), ("numbered", "%d")):
        np.savetxt(folder / f"{name}.txt", np.c_[edges.row, edges.col], form)
    weights = np.random.default_rng(0).random(edges.nnz)
    np.savetxt(folder / "weighted.txt", np.c_[edges.row, edges.col, weights], "v%d v%d %.6f")
    medium = networkx.gnm_random_graph(n_edges // 50, n_edges // 10, seed=0)
    networkx.write_gml(medium, folder / "medium.gml")
    networkx.write_graphml(medium, folder / "medium.graphml")
    read, many, few = igraph.Graph, f"{n_edges:,} edges", f"{n_edges // 10:,} edges"
    for title, name, *peers in [
        (f"{many} between names", "named.txt", read.Read_Ncol, networkx.read_edgelist),
        ("The same, weighted", "weighted.txt", read.Read_Ncol, networkx.read_weighted_edgelist),
        # This reader of igraph's takes only the numbers 0 to n - 1, and keeps no names.
        ("The same, numbered", "numbered.txt", read.Read_Edgelist, networkx.read_edgelist),
        (f"GML, {few}", "medium.gml", read.Read_GML, networkx.read_gml),
        (f"GraphML, {few}", "medium.graphml", read.Read_GraphML, networkx.read_graphml),
    ]:
        ours = fastest(pysom.read_graph, folder / name)[0]
        with warnings.catch_warnings(action="ignore"):
            times = [fastest(peer, str(folder / name))[0] for peer in peers]
        row(title, duration(ours), *map(duration, times), ratio(min(times), ours))
    wordnet = data.folder() / "graphs/wordnet3.net"  # igraph refuses it, networkx misreads it
    row(wordnet.name, duration(fastest(pysom.read_graph, wordnet)[0]), "", "", "")
    return medium


def writing(folder, graph):
    title = f"Writing {graph.number_of_edges():,} edges"
    table(title, "Format", "`write_graph`", "igraph", "networkx", "Against the faster")
    ours, theirs = pysom.Graph(graph), igraph.Graph.from_networkx(graph)
    theirs.es["weight"] = 1.0
    networkx.set_edge_attributes(graph, 1.0, "weight")
    for suffix, *peers in [
        ("graphml", theirs.write_graphml, partial(networkx.write_graphml, graph)),
        ("gexf", partial(networkx.write_gexf, graph)),
    ]:
        path = str(folder / f"written.{suffix}")
        seconds, times = fastest(write_graph, path, ours)[0], [fastest(p, path)[0] for p in peers]
        cells = [""] * (2 - len(times)) + [*map(duration, times)]
        row(suffix, duration(seconds), *cells, ratio(min(times), seconds))


def _read_labels(path, n_items, line):
    names = [f"corpus/part{item // 1000:04}/doc{item:07}.xml" for item in range(n_items)]
    with open(path, "w") as stream:
        stream.writelines(line.format(name, item, item % 7) for item, name in enumerate(names))
    return timed(pysom.read_labels, path, names)[0], memory_mb()


def labels(folder, n_items):
    table(f"A label file of {n_items:,} lines", "Each line", "Time", "The process's peak")
    for title, line in [
        ("A whole name and a class", "{0},c{2}\n"),
        ("A name without folders or extension, and a class", "doc{1:07},c{2}\n"),
        ("A class", "c{2}\n"),
    ]:
        seconds, peak = in_new_process(_read_labels, folder / "labels.csv", n_items, line)
        row(title, duration(seconds), f"{peak:,.0f} MB")


def run(n_edges=1_000_000, n_items=2_000_000):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        writing(folder, reading(folder, n_edges))
        labels(folder, n_items)
