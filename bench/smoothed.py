"""The smoothed partial-tree kernel on TREC, and lines with several trees and vectors."""

import numpy as np

import pysom
from bench import data
from bench.measure import duration, fastest, row, speedups, table, timed
from bench.pairwise import pairwise_smoothed
from pysom.trees.words.vectors import open_vectors

MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def gram_matrix(X):
    """Both sides are given the vectors, and compute the cosines within their time."""
    labels = [label for label in X.core.labels() if label.startswith("LEX##")]
    words = [label.removeprefix("LEX##").rpartition("::")[0] for label in labels]
    seconds, vectors = timed(open_vectors(MODEL).embed, words)
    print(f"\nEmbedding {len(set(words)):,} words once, on one thread: {duration(seconds)}")
    known = {label: vector for label, vector in zip(labels, vectors, strict=True) if vector.any()}
    baseline, expected = pairwise_smoothed(X, known)
    options = {"kind": "pt", "vectors": dict(zip(words, vectors, strict=True))}
    raw = pysom.tree_kernel(X, normalize=False, **options)
    np.testing.assert_allclose(np.tril(raw), expected, rtol=1e-3, atol=0.01)  # cosines near 0.01
    del raw, expected
    header = "Baseline", "One thread", "Against baseline", "Two threads", "Against one"
    table("Smoothed PT: the Gram matrix of TREC train, lct", *header)
    one, two = (fastest(pysom.tree_kernel, X, n_jobs=n, **options)[0] for n in (1, 2))
    row(duration(baseline), *speedups(baseline, one, two))


def accuracy(name, parts, kernel, vectors=None):
    X, y, test, truth = parts
    model = pysom.TreeClassifier(kernel, vectors=vectors, random_state=0)
    seconds = timed(model.fit, X, y)[0]
    words = "" if vectors is None else "all-MiniLM-L6-v2"
    row(name, kernel.upper(), words, f"{model.score(test, truth):.1%}", duration(seconds))


def ddi(tree):
    train, test = (
        pysom.read_trees(data.folder() / f"svmlight-ddi/DDI-{name}.txt", tree=tree)
        for name in ("train", "test")
    )
    return *train, *test


def run():
    lct = data.trec("lct")
    gram_matrix(lct[0])
    table("TreeClassifier on the test part", "Data", "Kernel", "Vectors", "Accuracy", "Fit")
    accuracy("TREC, lct", lct, "pt")
    accuracy("TREC, lct", lct, "pt", MODEL)
    accuracy("TREC, all five trees and the vector", data.trec(None), "pt", MODEL)
    accuracy("DDI (20 test items), the tree", ddi(0), "sst")
    accuracy("DDI (20 test items), the tree and the vector", ddi(None), "sst")
