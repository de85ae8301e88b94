"""Tree kernels beside the pairwise baseline."""

import numpy as np

import pysom
from bench import data
from bench.measure import duration, fastest, in_new_process, memory_mb, ratio, row, speedups, table
from bench.pairwise import pairwise_kernel


def compare(name, X, kinds):
    for kind in kinds:
        baseline, expected = pairwise_kernel(X, kind)
        raw = pysom.tree_kernel(X, kind=kind, normalize=False)
        np.testing.assert_allclose(np.tril(raw), expected, rtol=1e-9)
        del raw, expected
        one, two = (fastest(pysom.tree_kernel, X, kind=kind, n_jobs=n)[0] for n in (1, 2))
        row(name, kind.upper(), duration(baseline), *speedups(baseline, one, two))


def unshared_trees(count):
    """Parse-like trees with a few common productions, in which every leaf is unique."""
    rng, words = np.random.default_rng(0), iter(range(10**9))

    def grow(depth):
        width = rng.integers(1, 4) if depth else 0
        if not width:
            return f"(P{rng.integers(12)} w{next(words)})"
        return f"(N{rng.integers(6)} {' '.join(grow(depth - 1) for _ in range(width))})"

    return pysom.Forest.from_strings([grow(3) for _ in range(count)])


def wide_trees(count, width, n_labels):
    labels = np.random.default_rng(0).integers(n_labels, size=(count, width))
    return pysom.Forest.from_strings(f"(r t{' t'.join(map(str, row))})" for row in labels)


def one_against_many(name, X):
    baseline = pairwise_kernel(X, "sst", len(X) - 1)[0]
    kernel, last = pysom.TreeKernel(n_jobs=1).fit(X[:-1]), X[-1]
    seconds = fastest(kernel.transform, last)[0]
    row(name, "SST", duration(baseline), duration(seconds), ratio(baseline, seconds), "", "")


def _memory_beyond_result(kind):
    """On 20,000 distinct parse trees: each is two questions under one root."""
    strings, rng = data.trec()[0].to_strings(), np.random.default_rng(0)
    pairs = rng.integers(len(strings), size=(20_000, 2))
    X = pysom.Forest.from_strings(f"(R {strings[a]} {strings[b]})" for a, b in pairs)
    kernel, before = pysom.TreeKernel(kind, dtype="float32"), memory_mb("VmRSS")
    size = kernel.fit_transform(X).nbytes / 1e6
    return memory_mb() - before - size


def run():
    header = "Baseline", "One thread", "Against baseline", "Two threads", "Against one"
    table("Normalised Gram matrices", "Trees", "Kernel", *header)
    inex, trec = data.inex()[0], data.trec()[0]
    compare("INEX 2005 train", inex, ["st", "sst", "pt"])
    compare("TREC train", trec, ["st", "sst", "pt"])
    compare("3,000 that share no subtree", unshared_trees(3000), ["st", "sst", "pt"])
    compare("50 of 600 children, 20 labels", wide_trees(50, 600, 20), ["pt"])
    compare("50 of 600 children, 2 labels", wide_trees(50, 600, 2), ["pt"])
    one_against_many("One against INEX 2005, fitted", inex)
    one_against_many("One against TREC, fitted", trec)
    table("Memory at 20,000 parse trees", "Kernel", "Beyond the result")
    for kind in ("sst", "pt"):
        row(kind.upper(), f"{in_new_process(_memory_beyond_result, kind):.0f} MB")
