"""What word vectors add to the default classifier, with few labels and with all."""

import numpy as np

import pysom
from bench import corpora
from bench.measure import row, table
from bench.smoothed import MODEL


def _accuracy(corpus, draws, vectors):
    X, y, *test = corpus
    model = pysom.TreeClassifier(vectors=vectors, random_state=0)
    return np.mean([model.fit(X[draw], y[draw]).score(*test) for draw in draws])


def run(n_draws=10):
    header = "10 a class", "With vectors", "All labels", "With vectors"
    table(f"Test accuracy with {MODEL}; few labels over {n_draws} draws", "Data", *header)
    for name in ("reuters-r8", "html-forms", "trec-qc"):
        corpus = corpora.load(name)
        few = [corpora.few_labels(corpus[1], seed) for seed in range(n_draws)]
        cases = [(draws, vectors) for draws in (few, [slice(None)]) for vectors in (None, MODEL)]
        row(name, *(f"{_accuracy(corpus, *case):.2%}" for case in cases))
