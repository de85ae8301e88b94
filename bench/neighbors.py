"""The graph of neighbours, and the whole jobs that rest on it, beside the fastest peers.

The images are those of mnist_5k, each turned and moved in ten ways, and the texts are all those of
texts/. Peers are timed after a first call, which compiles them.
"""

import igraph
import numba
import numpy as np
from evoc import EVoC
from pynndescent import NNDescent
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_mutual_info_score, pairwise_distances

import pysom
from bench import panels
from bench.measure import duration, fastest, one_thread, ratio, row, table

COUNT, ASKED, WARM_UP = 15, 500, 5000


def recall(X, neighbors):
    """On a sample of the rows. A tie with the last true neighbour counts."""
    asked = np.arange(ASKED) * (X.shape[0] // ASKED)
    distances = pairwise_distances(X[asked], X)
    distances[np.arange(ASKED), asked] = np.inf
    reach = np.partition(distances, COUNT - 1, axis=1)[:, [COUNT - 1]]
    return np.mean(np.take_along_axis(distances, neighbors[asked], 1) <= reach * (1 + 1e-4) + 1e-3)


def own_neighbors(X):
    return pysom.neighbor_graph(X, COUNT, n_jobs=1).indices.reshape(-1, COUNT)


def peer_neighbors(X):
    metric = "cosine" if sparse.issparse(X) else "euclidean"
    return NNDescent(X, metric, n_neighbors=COUNT + 1, random_state=0, n_jobs=1).neighbor_graph[0][
        :, 1:
    ]


def leiden(neighbors):
    starts = np.arange(len(neighbors)).repeat(neighbors.shape[1])
    edges = np.column_stack([starts, neighbors.ravel()])
    graph = igraph.Graph(len(neighbors), edges[edges[:, 1] >= 0])
    return np.array(graph.community_leiden("modularity").membership)


def tfidf(texts):
    return TfidfVectorizer(sublinear_tf=True, dtype=np.float32).fit_transform(texts)


def race(own, peer, items):
    """The peer is first called on a few items, which compiles it."""
    peer(items[:WARM_UP])
    return fastest(own, items), fastest(peer, items)


def graphs():
    header = "pysom", "Recall", "PyNNDescent", "Recall", "Speed"
    table(f"`neighbor_graph`, {COUNT} neighbours, one thread", "Rows", *header)
    sets = {
        "Images": panels.images(),
        "Embeddings": panels.embeddings(),
        "TF-IDF": tfidf(panels.all_texts()[0]),
    }
    for name, X in sets.items():
        own, peer = race(own_neighbors, peer_neighbors, X)
        cells = [
            cell
            for time, found in (own, peer)
            for cell in (duration(time), f"{recall(X, found):.3f}")
        ]
        row(f"{name}, {X.shape[0]:,} x {X.shape[1]:,}", *cells, ratio(peer[0], own[0]))


def jobs():
    texts, y = panels.all_texts()
    title = f"Clusters of {len(texts):,} texts, one thread; only pysom also makes a map"
    table(title, "Job", "Time", "AMI", "Peer", "Time", "AMI", "Speed")
    options = {"random_state": 0, "n_jobs": 1}
    for name, own_job, peer_name, peer_job, items in [
        (
            "`SOM` on their embeddings",
            lambda X: pysom.SOM(**options).fit(X).clusters(),
            "EVoC",
            lambda X: EVoC(random_state=0).fit_predict(X),
            panels.embeddings(),
        ),
        (
            "`TreeSOM` on the strings",
            lambda X: pysom.TreeSOM(**options).fit(pysom.Forest.from_texts(X)).clusters(),
            "TF-IDF, PyNNDescent, Leiden",
            lambda X: leiden(peer_neighbors(tfidf(X))),
            texts,
        ),
    ]:
        runs = race(own_job, peer_job, items)
        own, peer = (
            (duration(time), f"{adjusted_mutual_info_score(y, found):.3f}") for time, found in runs
        )
        row(name, *own, peer_name, *peer, ratio(runs[1][0], runs[0][0]))


def run():
    numba.set_num_threads(1)
    with one_thread():
        graphs()
        jobs()
