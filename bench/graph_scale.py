"""GraphSOM on ten million edges: its time beside the peers, and its memory."""

import tempfile
from pathlib import Path

from scipy import sparse

import pysom
from bench.graph_speed import race, report
from bench.measure import in_new_process, memory_mb, row, table


def _peak_memory(path):
    graph = pysom.Graph(sparse.load_npz(path))
    before = memory_mb("VmRSS")
    pysom.GraphSOM(random_state=0).fit(graph)
    return before, memory_mb()


def run(n_edges=10_000_000):
    graph, truth = pysom.datasets.make_planted_partition(n_edges // 10, n_edges, 50, random_state=0)
    with tempfile.TemporaryDirectory() as folder:
        sparse.save_npz(path := Path(folder, "graph.npz"), graph.adjacency, compressed=False)
        sizes = in_new_process(_peak_memory, path)
    table("Memory of the whole process", "Edges", "With the graph loaded", "Peak")
    row(f"{graph.n_edges:,}", *(f"{size:,.0f} MB" for size in sizes))
    report([race("Planted, 50 groups", graph, truth)])
