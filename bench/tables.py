"""SOM's clusters and scores on real tables beside their peers, and with each part switched off."""

from itertools import combinations
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.ensemble import IsolationForest
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score, roc_auc_score
from sklearn.preprocessing import scale

import pysom
from bench import data, panels
from bench.measure import row, table
from pysom.maps import members, repairs
from pysom.maps.communities import hierarchy, joining, ties

WITHOUT = {
    "the choice by stability": lambda: patch.object(
        hierarchy, "choose_clusters", lambda tied, communities, *_: communities
    ),
    "the bonus for sure groups": lambda: patch.object(hierarchy, "trust_in_rows", np.square),
    "dropping far ties": lambda: patch.object(ties, "FAR_FACTOR", 1e30),
    "the loops of copies": lambda: patch.object(ties, "MOST_COPIES", 0),
    "joining crumbs first": lambda: patch.object(joining, "CRUMB_SHARE", 0),
    "the nearest 5%": lambda: patch.object(members.LookAlikes, "_wide_distances", lambda *_: 0),
    "the repair of the map": lambda: patch.multiple(repairs, STRAY_FACTOR=1e30, MOST_ROUNDS=0),
}


def _agreements(seed=0):
    """(tables, 2): the AMI untold, and told the number of classes."""
    found = []
    for name in panels.TABLES:
        X, y = panels.table(name)
        som = pysom.SOM(scale=name not in panels.IMAGES, random_state=seed).fit(X)
        found.append([adjusted_mutual_info_score(y, som.clusters(k)) for k in (None, len(set(y)))])
    return np.array(found)


def _peer_agreements(model_for):
    found = []
    for name in panels.TABLES:
        X, y = panels.table(name)
        groups = model_for(len(set(y))).fit_predict(X if name in panels.IMAGES else scale(X))
        found.append(adjusted_mutual_info_score(y, groups))
    return found


def _steadiness():
    rows = pd.read_csv(data.folder() / "tables/churn.csv.gz").iloc[:, 3:-1]
    runs = [pysom.SOM(scale=True, random_state=seed).fit(rows).clusters() for seed in range(4)]
    return np.mean([adjusted_rand_score(*pair) for pair in combinations(runs, 2)])


def _outliers(score=lambda X: pysom.SOM(scale=True, random_state=0).fit(X).score_samples()):
    return np.mean([roc_auc_score(is_odd, -score(X)) for X, is_odd in panels.outliers()])


def run():
    table("Tables: AMI with the classes", "Method", *panels.TABLES, "Mean")
    untold, told = np.mean([_agreements(seed) for seed in range(3)], axis=0).T
    for name, values in {
        "`SOM`": untold,
        "HDBSCAN": _peer_agreements(lambda _: HDBSCAN(min_cluster_size=10, copy=True)),
        "`SOM`, told k": told,
        "k-means, told k": _peer_agreements(lambda k: KMeans(k, n_init=10, random_state=0)),
    }.items():
        row(name, *(f"{value:.2f}" for value in values), f"{np.mean(values):.3f}")

    table("Outliers: mean ROC area over 18 tables", "`SOM`", "IsolationForest")
    forest = _outliers(lambda X: IsolationForest(random_state=0).fit(X).score_samples(X))
    row(f"{_outliers():.3f}", f"{forest:.3f}")

    def figures():
        return (f"{each:.3f}" for each in (*_agreements().mean(axis=0), _steadiness(), _outliers()))

    header = "AMI", "AMI, told k", "churn: ARI between seeds", "Outliers"
    table("`SOM` with one part switched off; seed 0", "Without", *header)
    row("nothing", *figures())
    for name, switched_off in WITHOUT.items():
        with switched_off():
            row(name, *figures())
