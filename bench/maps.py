"""The maps for matrices, and the diffusion kernel."""

import tracemalloc

import numpy as np
from scipy.linalg import expm
from scipy.sparse.csgraph import laplacian
from sklearn.datasets import make_blobs
from sklearn.metrics import euclidean_distances
from sklearn.metrics.pairwise import rbf_kernel

import pysom
from bench import baselines, data
from bench.measure import duration, fastest, one_thread, row, speedups, table


def _compare(name, baseline, ours, *extra):
    with one_thread():
        slow, one = fastest(baseline)[0], fastest(ours, 1)[0]
    two = fastest(ours, 2)[0]
    row(name, duration(slow), *speedups(slow, one, two), *extra)


def _peak_mb(function, *arguments):
    tracemalloc.start()
    function(*arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak / 1e6:.0f} MB"


def matrices():
    header = "NumPy", "One thread", "Against NumPy", "Two threads", "Against one", "Added arrays"
    table("Whole fits on a matrix", "Map", *header)
    X = make_blobs(5000, 10, centers=20, cluster_std=3, random_state=0)[0]
    K, D = rbf_kernel(X, gamma=0.002), euclidean_distances(X, squared=True)
    small, batch = K[:1000, :1000].copy(), {"shape": (10, 10), "n_epochs": 30}
    online = {"shape": (7, 7), "n_epochs": 5, "algorithm": "online"}

    def case(name, kind, options, matrix, baseline):
        def fit(n_jobs):
            kind(**options, random_state=0, n_jobs=n_jobs).fit(matrix)

        _compare(name, baseline, fit, _peak_mb(fit, 1))

    kernel_som, median_som = baselines.batch_kernel_som, baselines.median_som
    case("Batch `KernelSOM`", pysom.KernelSOM, batch, K, lambda: kernel_som(K, 10, 30))
    case("`RelationalSOM`", pysom.RelationalSOM, batch, D, lambda: kernel_som(D, 10, 30, -0.5))
    case("`MedianSOM`", pysom.MedianSOM, batch, D, lambda: median_som(D, 10, 30))
    case(
        "Online `KernelSOM`",
        pysom.KernelSOM,
        online,
        small,
        lambda: baselines.online_kernel_som(small, 7, 5000),
    )


def diffusion():
    header = "`expm`", "One thread", "Against `expm`", "Two threads", "Against one", "Largest gap"
    table("The diffusion kernel", "Graph", *header)
    cora, weights = data.graph("cora.gml").adjacency, np.random.default_rng(0).random((1500, 1500))
    dense = np.triu(weights, 1) + np.triu(weights, 1).T

    def case(name, adjacency, beta):
        graph = pysom.Graph(adjacency)
        exponent = -beta * laplacian(graph.adjacency).toarray()
        gap = np.abs(expm(exponent) - pysom.diffusion_kernel(graph, beta)).max()
        _compare(
            f"{name}, beta {beta}",
            lambda: expm(exponent),
            lambda n_jobs: pysom.diffusion_kernel(graph, beta, n_jobs=n_jobs),
            f"{gap:.0e}",
        )

    case("cora", cora, 0.1)
    case("cora", cora, 10)
    case("Complete, 1,500 vertices", dense, 0.001)
    case("Complete, 1,500 vertices", dense, 0.1)


def run():
    matrices()
    diffusion()
