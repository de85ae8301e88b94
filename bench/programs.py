"""TreeClassifier() on the 52,000 programs of POJ-104, beside TF-IDF."""

import numpy as np

import pysom
from bench import corpora
from bench.measure import duration, in_new_process, memory_mb, one_thread, row, table, timed


def _fit(make, seeds):
    X, y, X_test, y_test = corpora.load("poj104")
    times, accuracies = [], []
    for seed in range(seeds):
        seconds, model = timed(make(random_state=seed, n_jobs=1).fit, X, y)
        times.append(seconds)
        accuracies.append(model.score(X_test, y_test))
        del model
    return f"{np.mean(accuracies):.2%}", duration(min(times)), f"{memory_mb():,.0f} MB"


def run(seeds=2):
    table("POJ-104, one thread", "Method", "Test accuracy", "Fit", "Peak memory, reading included")
    row(f"`TreeClassifier()`, {seeds} seeds", *in_new_process(_fit, pysom.TreeClassifier, seeds))
    row("Without the mask, one seed", *in_new_process(_fit, corpora.without_mask, 1))
    name = "pairs of words and tags"
    with one_thread():
        accuracies = corpora.baseline_accuracies(corpora.load("poj104"), [slice(None)], [name])
    row(f"TF-IDF of {name}", f"{accuracies[name]:.2%}", "", "")
