"""TreeSOM on real collections, beside TF-IDF of the tags with HDBSCAN."""

import csv
import os
import random

import igraph
import numpy as np
from sklearn.cluster import HDBSCAN
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_mutual_info_score, roc_auc_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.neighbors import NearestNeighbors, kneighbors_graph
from sklearn.preprocessing import normalize

import pysom
from bench import corpora, data
from bench.measure import duration, one_thread, ratio, row, table, timed
from pysom.trees.features.text import choose_text_rule

SEEDS = range(3)
MOST_ITEMS, PROBLEMS = 20_000, 15  # the peers take time in the square of the items


def archive():
    folder = data.folder() / "xml-archive"
    with (folder / "kinds.csv").open() as stream:
        kinds = dict(csv.reader(stream))
    X, _ = pysom.read_xml(folder / "files.tar.xz", classes=False)
    return X, np.array([kinds[os.path.basename(name)] for name in X.names])


def recovered(y, groups):
    """How many kinds of ten or more have a cluster with F1 above 0.8. Noise, -1, is no cluster."""
    counts = contingency_matrix(y, groups)
    f1 = 2 * counts / (counts.sum(axis=1)[:, None] + counts.sum(axis=0))
    f1[:, np.unique(groups) < 0] = 0
    return int((f1.max(axis=1)[counts.sum(axis=1) >= 10] > 0.8).sum())


def strays_found(y, scores):
    _, kinds, sizes = np.unique(y, return_inverse=True, return_counts=True)
    return int((sizes[kinds][np.argsort(scores)[:30]] <= 2).sum())


def with_tree_som(X, seed):
    som = pysom.TreeSOM(random_state=seed, n_jobs=1).fit(X)
    return som.clusters(), som.score_samples()


def with_hdbscan(texts):
    """With the best of four settings on xml-archive.

    Its scores are the mean distance to the 3 nearest documents.
    """
    tags = TfidfVectorizer(token_pattern=r"[^\s()]+", lowercase=False, sublinear_tf=True)
    vectors = tags.fit_transform(texts)
    groups = HDBSCAN(min_cluster_size=10, copy=True).fit_predict(vectors)
    return groups, -NearestNeighbors(n_neighbors=3).fit(vectors).kneighbors()[0].mean(axis=1)


def spread(values, form="{}"):
    low, high = form.format(min(values)), form.format(max(values))
    return low if low == high else f"{low} to {high}"


def kinds():
    title = "Kinds of document, on one thread; `TreeSOM` with 3 seeds"
    figures = "Clusters", "Kinds of 10 or more recovered", "AMI", "Strays among the 30 lowest"
    table(title, "Collection", "Method", *figures, "Time", "Speed")
    for name, (X, y) in [
        ("xml-archive", archive()),
        ("xml-kinds", pysom.read_xml(data.folder() / "xml-kinds")),
        ("INEX 2005 train", data.inex()[:2]),
    ]:
        sizes = np.unique(y, return_counts=True)[1]
        n_strays = sizes[sizes <= 2].sum()
        with one_thread():
            peer = [timed(with_hdbscan, X.to_strings())]
            own = [timed(with_tree_som, X, seed) for seed in SEEDS]
        for method, runs in [("`TreeSOM`", own), ("Tag TF-IDF, HDBSCAN", peer)]:
            seconds = np.median([time for time, _ in runs])
            groups, scores = zip(*(result for _, result in runs), strict=True)
            row(
                name,
                method,
                spread([each.max() + 1 for each in groups]),
                f"{spread([recovered(y, each) for each in groups])} of {(sizes >= 10).sum()}",
                spread([adjusted_mutual_info_score(y, each) for each in groups], "{:.3f}"),
                f"{spread([strays_found(y, s) for s in scores])} of {n_strays}" if n_strays else "",
                duration(seconds),
                ratio(peer[0][0], seconds),
            )


def with_leiden(texts):
    """On the 15 nearest neighbours of each document, by TF-IDF reduced to 100 numbers."""
    counts = TfidfVectorizer(token_pattern=r"\w+|[^\w\s]", sublinear_tf=True).fit_transform(texts)
    points = normalize(TruncatedSVD(100, random_state=0).fit_transform(counts))
    links = kneighbors_graph(points, 15).tocoo()
    graph = igraph.Graph(len(points), np.column_stack([links.row, links.col]).tolist())
    random.seed(0)
    return np.array(graph.community_leiden("modularity").membership), points


def one_kind():
    title = "Collections of one kind, on one thread: AMI with the classes (clusters), and time"
    table(title, "Training part of", "`TreeSOM`", "Time", "Leiden", "Time", "HDBSCAN")
    for name in ("reuters-r8", "html-forms", "vega-lite", "ud-gum", "trec-qc", "poj104"):
        X, y = corpora.load(name)[:2]
        if len(X) > MOST_ITEMS:
            is_kept = np.isin(y, np.unique(y)[-PROBLEMS:])
            X, y, name = X[is_kept], y[is_kept], f"{name}, {PROBLEMS} problems"
        texts = corpora.as_text(X, choose_text_rule(X), with_tags=True)
        with one_thread():
            seconds, som = timed(pysom.TreeSOM(random_state=0, n_jobs=1).fit, X)
            peer_seconds, (communities, points) = timed(with_leiden, texts)
            dense = HDBSCAN(min_cluster_size=10, copy=True).fit_predict(points)
        own, leiden, hdbscan = (
            f"{adjusted_mutual_info_score(y, groups):.2f} ({groups.max() + 1})"
            for groups in (som.clusters(), communities, dense)
        )
        row(name, own, duration(seconds), leiden, duration(peer_seconds), hdbscan)


def unit_majority():
    table("`TreeSOM` as a classifier", "Task", "Mean of 5 seeds", "Range", "Fit")
    X, y, X_test, y_test = data.inex()
    errors, times = [], []
    for seed in range(5):
        seconds, som = timed(pysom.TreeSOM(shape=(20, 20), random_state=seed).fit, X)
        used = np.unique(som.labels_)
        majority = np.full(400, -1)  # an item on a unit with no name counts as an error
        majority[used] = np.unique(y)[contingency_matrix(y, som.labels_).argmax(axis=0)]
        errors.append(np.mean(majority[som.predict(X_test)] != y_test))
        times.append(seconds)
    name = "INEX 2005 test error at 20 x 20, units named by majority"
    row(name, f"{np.mean(errors):.2%}", spread(errors, "{:.2%}"), duration(np.median(times)))


def planted():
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
            scores = pysom.TreeSOM(random_state=0).fit(items).score_samples()
            areas.append(roc_auc_score(np.arange(len(items)) < len(usual), scores))
        row(name, count, f"{np.mean(areas):.2f}", spread(areas, "{:.2f}"))


def run():
    kinds()
    one_kind()
    unit_majority()
    planted()
