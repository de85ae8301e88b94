"""The cost of 100,000 texts without a class, beside that of the same texts with their classes."""

import time

import numpy as np

import pysom
from bench import corpora
from bench.measure import duration, in_new_process, memory_mb, one_thread, ratio, row, table

COUNT = 100_000


def _texts(name):
    """Each joins the first half of a real text to the second half of another of its class."""
    X, y = corpora.load(name)[:2]
    words, rng = [text.split() for text in X.texts()], np.random.default_rng(0)
    members = {own: np.flatnonzero(y == own) for own in np.unique(y)}
    firsts = rng.integers(len(y), size=COUNT)
    pairs = ((words[first], words[rng.choice(members[y[first]])]) for first in firsts)
    return [" ".join(a[: len(a) // 2] + b[len(b) // 2 :]) for a, b in pairs], y[firsts]


def _fit(name, has_all_classes):
    texts, y = _texts(name)
    X = pysom.Forest.from_texts(texts)
    if not has_all_classes:
        y = np.where(np.isin(np.arange(COUNT), corpora.few_labels(y, 0)), y, None)
    with one_thread():
        start = time.process_time()
        pysom.TreeClassifier(random_state=0, n_jobs=1).fit(X, y)
    return time.process_time() - start, memory_mb()


def run():
    header = "All labelled", "Peak", "10 labels a class", "Peak", "Time", "Memory"
    table(f"A fit of {COUNT:,} texts, in CPU time on one thread", "Made from", *header)
    for name in corpora.TEXTS:
        (full, full_peak), (few, peak) = (in_new_process(_fit, name, has) for has in (True, False))
        cells = duration(full), f"{full_peak:,.0f} MB", duration(few), f"{peak:,.0f} MB"
        row(name, *cells, ratio(few, full), ratio(peak, full_peak))
