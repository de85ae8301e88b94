"""The defaults on four corpora that played no part in choosing them.

NLTK_DATA names a folder with NLTK's nps_chat, brown_tei, senseval and twitter_samples, unpacked.

The first three are by Forsyth, Lin and Martell; Francis and Kučera; and Leacock and others.
"""

import os
import re
from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score

import pysom
from bench.corpora import best_baseline, few_labels
from bench.documents import with_leiden
from bench.measure import row, table

SEEDS, DRAWS, MOST_MAPPED = range(3), range(5), 6000


def _by_file(X, y):
    """Every third file is for testing."""
    files = np.unique([name.partition("#")[0] for name in X.names], return_inverse=True)[1]
    return X, y, files % 3 == 0


def chat(folder):
    return _by_file(*pysom.read(folder / "nps_chat", record="Post", class_attribute="class"))


def brown(folder):
    X, _ = pysom.read(folder / "brown_tei/[a-r][0-9][0-9].xml", record="body", classes=False)
    return _by_file(X, np.array([name[0] for name in X.names]))


def senses(folder):
    path = folder / "senseval/line.pos"
    X, _ = pysom.read(path, "html", record="context")
    y = np.array(re.findall(r'senseid="(\w+)"', path.read_text("latin-1")))
    return X, y, np.arange(len(y)) % 3 == 0


def tweets(folder):
    paths = [folder / f"twitter_samples/{mood}_tweets.json" for mood in ("negative", "positive")]
    X, y = pysom.read(paths, class_attribute="source")
    is_kept = np.isin(y, [name for name, _ in Counter(y).most_common(6)])
    return X[is_kept], y[is_kept], np.arange(is_kept.sum()) % 3 == 0


CORPORA = {
    "Chat posts in XML: the kind of utterance": chat,
    "The Brown corpus in TEI: the genre": brown,
    'Sentences in SGML: the sense of "line"': senses,
    "Tweets in JSON: the program that sent them": tweets,
}


def _accuracy(corpus, draws):
    X, y, X_test, y_test = corpus
    models = (
        pysom.TreeClassifier(random_state=seed).fit(X[draw], y[draw])
        for seed, draw in enumerate(draws)
    )
    return f"{np.mean([model.score(X_test, y_test) for model in models]):.2%}"


def _agreements(X, y):
    X, y = X[:: -(-len(y) // MOST_MAPPED)], y[:: -(-len(y) // MOST_MAPPED)]
    own = pysom.TreeSOM(random_state=0).fit(X).clusters()
    peer = with_leiden(X)
    return (f"{adjusted_mutual_info_score(y, groups):.2f}" for groups in (own, peer))


def run():
    if "NLTK_DATA" not in os.environ:
        print("\nSet NLTK_DATA to run the section unseen.")
        return
    header = "`TreeClassifier()`", "Best TF-IDF", "10 a class", "Best TF-IDF"
    table("Test accuracy, and AMI of the clusters", "Data", *header, "`TreeSOM`", "Leiden")
    for name, load in CORPORA.items():
        X, y, is_test = load(Path(os.environ["NLTK_DATA"], "corpora"))
        corpus = X[~is_test], y[~is_test], X[is_test], y[is_test]
        everything, few = np.arange(len(corpus[1])), [few_labels(corpus[1], seed) for seed in DRAWS]
        row(
            name,
            _accuracy(corpus, [everything for _ in SEEDS]),
            best_baseline(corpus, [everything]),
            _accuracy(corpus, few),
            best_baseline(corpus, few),
            *_agreements(*corpus[:2]),
        )
