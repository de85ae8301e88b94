"""Running pairwise.cpp, the baseline for tree kernels."""

import ctypes
import os
import subprocess
import tempfile
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from bench.measure import fastest, one_thread

DECAY = MU = ctypes.c_double(0.4)


@cache
def _library():
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(__file__).with_suffix(".cpp"), f"{folder}/pairwise.so"
        flags = ["-std=c++17", "-O3", "-shared", "-fPIC"]
        subprocess.run([os.environ.get("CXX", "c++"), *flags, source, "-o", library], check=True)
        return ctypes.CDLL(library)


def _load(forest, keys, words):
    arrays, numbers = forest.core.arrays(), {}
    keys = [numbers.setdefault(key, len(numbers)) for key in keys]
    parts = [keys, words, arrays["child_offsets"], arrays["child_ids"], forest.roots]
    parts = [np.array(part, np.int64) for part in parts]
    _library().load_trees(*(part.ctypes for part in parts), ctypes.c_int64(len(forest)))


def pairwise_kernel(forest, kind, first_row=0):
    """Seconds and the raw lower triangle, at decay 0.4. Preparing the trees is not timed."""
    if kind == "pt":
        return pairwise_smoothed(forest, {})
    arrays = forest.core.arrays()
    labels = arrays["node_labels"]
    below = labels[arrays["child_ids"]].tolist()
    spans = pairwise(arrays["child_offsets"])
    keys = [(label, *below[a:b]) for label, (a, b) in zip(labels, spans, strict=True)]
    _load(forest, keys, [-1] * len(keys))

    def gram():
        out = np.zeros((len(forest) - first_row, len(forest)))
        base = ctypes.c_double(kind == "sst")
        _library().production_gram(DECAY, base, ctypes.c_int64(first_row), out.ctypes)
        return out

    return fastest(gram)


def pairwise_smoothed(forest, vectors):
    """The same for PT. ``vectors`` maps labels such as LEX##cat::n to unit vectors."""
    texts = forest.core.labels()
    labels = [texts[label] for label in forest.core.arrays()["node_labels"]]
    rows = {label: row for row, label in enumerate(vectors)}
    keys = [("word", label.rpartition("::")[2]) if label in rows else label for label in labels]
    _load(forest, keys, [rows.get(label, -1) for label in labels])
    table = np.array(list(vectors.values()), np.float32, ndmin=2)

    def gram():
        out, cosines = np.zeros((len(forest), len(forest))), table @ table.T
        cosines[cosines < 0.01] = 0
        _library().partial_tree_gram(
            DECAY, MU, cosines.ctypes, ctypes.c_int64(len(table)), out.ctypes
        )
        return out

    with one_thread():
        return fastest(gram)
