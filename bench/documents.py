"""TreeSOM's topics, kinds and map beside their peers, and with each part of it switched off.

Topics are sought in up to 4,000 training items; for poj104, in 30 problems of the test part. A kind
of ten or more files is found if a cluster matches it with an F1 above 0.8. A file of a kind that
has only one or two is found if it is among the 30 most unusual.

Leaving the main kind whole if it is tight, and the choice by stability, do nothing for these means.
They keep a collection of one main kind, or of few topics, from being cut at random.
"""

from unittest.mock import patch

import numpy as np
from evoc import EVoC
from sklearn.cluster import HDBSCAN
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from umap import UMAP

import pysom
from bench import corpora, data, panels
from bench.measure import row, table
from bench.neighbors import leiden
from pysom.trees.features.text import choose_text_rule
from pysom.trees.mapping import embedding, kinds, projection
from pysom.trees.words.items import item_vectors
from pysom.trees.words.vectors import open_vectors

SEEDS = range(3)
MAPPED = "clinc150", "ag-news", "stackoverflow"


def _one_view(at):
    both = kinds.neighbors_in
    return patch.object(kinds, "neighbors_in", lambda views, n: both([views[at]], n))


WITHOUT = {
    "fragments of words": lambda: patch.dict(embedding.TEXT, words=1.0, fragments=1e-9),
    "the view of shared words": lambda: _one_view(1),
    "the view along the main directions": lambda: _one_view(0),
    "the sketch": lambda: patch.object(projection, "SKETCH_WEIGHT", 0),
    "kinship": lambda: patch.multiple(kinds, KINSHIP_POWER=0, LEAST_KINSHIP=-1),
    "leaving a tight main kind whole": lambda: patch.object(kinds, "LOOSE_KINSHIP", 2),
    "the choice by stability": lambda: patch.object(
        kinds, "choose_clusters", lambda tied, communities, *_: communities
    ),
}


def fit(X, seed=0, **options):
    return pysom.TreeSOM(random_state=seed, **options).fit(X)


def tfidf(X):
    """Of the words of plain text; of the tags and signs too in anything else."""
    is_plain = X.reading.format in ("text", "table")
    texts = corpora.as_text(X, choose_text_rule(X), with_tags=not is_plain)
    pattern = r"\w\w+" if is_plain else r"\w+|[^\w\s]"
    return TfidfVectorizer(token_pattern=pattern, sublinear_tf=True, min_df=2).fit_transform(texts)


def with_leiden(X):
    return leiden(NearestNeighbors(n_neighbors=15, metric="cosine").fit(tfidf(X)).kneighbors()[1])


def with_hdbscan(X):
    return HDBSCAN(min_cluster_size=10, copy=True).fit_predict(tfidf(X))


def with_bertopics_method(vectors):
    points = UMAP(n_components=5, min_dist=0, metric="cosine").fit_transform(vectors)
    return _without_noise(HDBSCAN(min_cluster_size=10, copy=True).fit_predict(points), points)


def _without_noise(groups, points):
    return KNeighborsClassifier(1).fit(points[groups >= 0], groups[groups >= 0]).predict(points)


def ten_nearest(y, positions):
    nearest = NearestNeighbors(n_neighbors=10).fit(positions).kneighbors()[1]
    return np.mean(y[nearest] == y[:, None])


def recovered(y, groups):
    """How many kinds of ten or more have a cluster with F1 above 0.8. Noise, -1, is no cluster."""
    counts = contingency_matrix(y, groups)
    f1 = 2 * counts / (counts.sum(axis=1)[:, None] + counts.sum(axis=0))
    f1[:, np.unique(groups) < 0] = 0
    return int((f1.max(axis=1)[counts.sum(axis=1) >= 10] > 0.8).sum())


def strays_found(y, scores):
    """Of the documents whose kind has one or two, how many are among the 30 most unusual."""
    _, own, sizes = np.unique(y, return_inverse=True, return_counts=True)
    return int((sizes[own][np.argsort(scores)[:30]] <= 2).sum())


def panel(title, names, load, methods, measure=adjusted_mutual_info_score):
    """Each method gives a list of results, over which the mean is taken."""
    table(title, "Method", *names, "Mean")
    for name, method in methods.items():
        means = [np.mean([measure(y, each) for each in method(X)]) for X, y in map(load, names)]
        row(name, *(f"{mean:.2f}" for mean in means), f"{np.mean(means):.3f}")


def clusters(X, **options):
    return [fit(X, seed, **options).clusters() for seed in SEEDS]


def beside_peers():
    methods = {"`TreeSOM`": clusters, "TF-IDF, Leiden": lambda X: [with_leiden(X)]}
    panel("Topics: AMI with the classes", panels.TOPICS, panels.topics, methods)
    methods["TF-IDF, HDBSCAN"] = lambda X: [with_hdbscan(X)]
    panel("Kinds: AMI with the classes", panels.KINDS, panels.kinds, methods)

    def embedded(X):
        return item_vectors(open_vectors(panels.MODEL), X, 2)

    methods = {
        "`TreeSOM(vectors=MODEL)`": lambda X: clusters(X, vectors=panels.MODEL),
        "BERTopic's method": lambda X: [with_bertopics_method(embedded(X))],
        "EVoC": lambda X: [_without_noise(EVoC().fit_predict(embedded(X)), embedded(X))],
    }
    panel("Topics with all-MiniLM-L6-v2: AMI", panels.TEXTS, panels.topics, methods)
    methods = {
        "`TreeSOM`": lambda X: [fit(X, seed).positions_ for seed in SEEDS],
        "TF-IDF, UMAP": lambda X: [UMAP(metric="cosine").fit_transform(tfidf(X))],
    }
    title = "The share of the ten nearest on the map that have the item's class"
    panel(title, MAPPED, panels.topics, methods, ten_nearest)


def _figures():
    topics = {name: (fit(X), y) for name in panels.TOPICS for X, y in [panels.topics(name)]}
    sorts = [(fit(X), y) for X, y in map(panels.kinds, panels.KINDS)]
    means = [
        np.mean([adjusted_mutual_info_score(y, som.clusters()) for som, y in fits])
        for fits in (topics.values(), sorts)
    ]
    means.append(np.mean([ten_nearest(y, som.positions_) for som, y in map(topics.get, MAPPED)]))
    som, y = sorts[0]
    counts = recovered(y, som.clusters()), strays_found(y, som.score_samples())
    return *(f"{mean:.3f}" for mean in means), *counts


def parts():
    header = "Topics", "Kinds", "Ten nearest", "The archive's 22 kinds", "Its 20 strays"
    table("`TreeSOM` with one part switched off; seed 0", "Without", *header)
    row("nothing", *_figures())
    for name, switched_off in WITHOUT.items():
        with switched_off():
            row(name, *_figures())


def unit_majority():
    table("INEX 2005 test error at 20 x 20, with units named by majority", "Map", "Mean of 3 seeds")
    X, y, X_test, y_test = data.inex()
    for name, node_map in [("`TreeSOM`", None), ("with `som=SOMSD()`", pysom.SOMSD())]:
        errors = []
        for seed in SEEDS:
            som = fit(X, seed, shape=(20, 20), som=node_map)
            majority = np.full(400, -1)  # an item on a unit with no name counts as an error
            votes = contingency_matrix(y, som.labels_)
            majority[np.unique(som.labels_)] = np.unique(y)[votes.argmax(axis=0)]
            errors.append(np.mean(majority[som.predict(X_test)] != y_test))
        row(name, f"{np.mean(errors):.1%}")


def run():
    beside_peers()
    parts()
    unit_majority()
