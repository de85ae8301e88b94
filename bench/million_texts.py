"""TreeSOM on up to a million short texts, each spliced from two real ones of like class."""

import numpy as np

import pysom
from bench import panels
from bench.measure import duration, in_new_process, memory_mb, row, table, timed


def _map(count):
    texts, y = panels.all_texts()
    words = [texts[at].split()[:14] for at in np.argsort(y, kind="stable")]
    rng = np.random.default_rng(0)
    firsts = rng.integers(len(words) - 30, size=count)
    pairs = zip(firsts, firsts + rng.integers(30, size=count), strict=True)
    X = pysom.Forest.from_texts([" ".join(words[a][:7] + words[b][3:]) for a, b in pairs])
    seconds = timed(pysom.TreeSOM(random_state=0, n_jobs=2).fit, X)[0]
    return f"{len(X.distinct()[0]):,}", duration(seconds), f"{memory_mb():,.0f} MB"


def run():
    table("`TreeSOM` on two threads", "Texts", "Distinct", "Fit", "Peak")
    for count in (100_000, 1_000_000):
        row(f"{count:,}", *in_new_process(_map, count))
