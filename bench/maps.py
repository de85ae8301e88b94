"""The maps for vectors, matrices and documents, and the diffusion kernel."""

import tracemalloc
from contextlib import suppress

import numpy as np
from minisom import MiniSom
from scipy.linalg import expm
from scipy.sparse.csgraph import laplacian
from sklearn.datasets import make_blobs
from sklearn.metrics import euclidean_distances, roc_auc_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.metrics.pairwise import rbf_kernel
from xpysom import XPySom

import pysom
from bench import baselines, data
from bench.measure import duration, fastest, one_thread, ratio, row, speedups, table, timed
from pysom.maps.grid import Grid

Somoclu = None
with suppress(ImportError):
    from somoclu import Somoclu

SIDE, EPOCHS = 20, 10


def _xpysom(X, seed):
    som = XPySom(SIDE, SIDE, X.shape[1], random_seed=seed, xp=np)
    som.train(X, EPOCHS)
    return som.get_weights()


def _somoclu(X, _):
    som = Somoclu(SIDE, SIDE)
    som.train(X, epochs=EPOCHS)
    return som.codebook


def _minisom(X, seed):
    som = MiniSom(SIDE, SIDE, X.shape[1], sigma=SIDE / 5, random_seed=seed)
    som.train(X, EPOCHS, use_epochs=True)
    return som.get_weights()


def _pysom(X, seed, n_jobs):
    som = pysom.SOM(shape=(SIDE, SIDE), n_epochs=EPOCHS, random_state=seed, n_jobs=n_jobs)
    return som.fit(X).codebook_


def map_errors(X, codebook):
    """Quantization and topographic error, by one definition for every library."""
    distances = euclidean_distances(X.astype(np.float64), codebook.reshape(SIDE * SIDE, -1))
    best = np.argpartition(distances, 1, axis=1)
    misplaced = ~Grid((SIDE, SIDE)).touch(best[:, 0], best[:, 1])
    return distances.min(axis=1).mean(), misplaced.mean()


def vectors():
    header = "Library", "Time", "Against xpysom", "Quantization error", "Topographic error"
    table("20,000 float32 vectors in 30 blobs, 20 x 20, 10 epochs", "Features", *header)
    for width in (3, 64, 784):
        X = make_blobs(20_000, width, centers=30, random_state=0)[0].astype(np.float32)
        runs = {"xpysom": [_xpysom], "pysom": [_pysom, 1], "pysom, two threads": [_pysom, 2]}
        if width == 64:
            runs["MiniSom"] = [_minisom]
            if Somoclu:
                runs["somoclu"] = [_somoclu]
        times = []
        for name, (fit, *arguments) in runs.items():
            seeds = range(1 if name in ("MiniSom", "somoclu") else 5)
            with one_thread():
                fits = [timed(fit, X, seed, *arguments) for seed in seeds]
            times.append(seconds := min(seconds for seconds, _ in fits))
            errors = np.mean([map_errors(X, codebook) for _, codebook in fits], axis=0)
            cells = (
                duration(seconds),
                ratio(times[0], seconds),
                f"{errors[0]:.4g}",
                f"{errors[1]:.3f}",
            )
            row(width, name, *cells)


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


def documents():
    table("`TreeSOM`", "Task", "Mean of 5 seeds", "Range", "Fit")
    X, y, X_test, y_test = data.inex()
    errors, times = [], []
    for seed in range(5):
        seconds, som = timed(pysom.TreeSOM(shape=(20, 20), random_state=seed).fit, X, y)
        used = np.unique(som.labels_)
        majority = np.full(400, -1)  # an item on a unit with no name counts as an error
        majority[used] = np.unique(y)[contingency_matrix(y, som.labels_).argmax(axis=0)]
        errors.append(np.mean(majority[som.predict(X_test)] != y_test))
        times.append(seconds)
    spread = f"{min(errors):.2%} to {max(errors):.2%}"
    name = "INEX 2005 test error at 20 x 20, units named by majority"
    row(name, f"{np.mean(errors):.2%}", spread, duration(np.median(times)))


def outliers():
    title = "`score_samples`: ROC area for a few items of each class, planted among the others"
    table(title, "Corpus", "Planted", "Mean", "Range")
    for name, (X, y), count in [
        ("444 real XML files of 11 kinds", pysom.read_xml(data.folder() / "xml-kinds"), 3),
        ("INEX 2005 train", data.inex()[:2], 10),
    ]:
        rng, areas = np.random.default_rng(0), []
        for kind in np.unique(y):
            usual, odd = np.flatnonzero(y != kind), rng.permutation(np.flatnonzero(y == kind))
            items = X[np.r_[usual, odd[:count]]]
            scores = pysom.TreeSOM(random_state=0).fit(items).score_samples(items)
            areas.append(roc_auc_score(np.arange(len(items)) < len(usual), scores))
        row(name, count, f"{np.mean(areas):.2f}", f"{min(areas):.2f} to {max(areas):.2f}")


def run():
    vectors()
    matrices()
    diffusion()
    documents()
    outliers()
