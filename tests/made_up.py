import numpy as np

from pysom import Forest


def collection(sizes, seed=0):
    """Kinds with tags of their own. Each document has four fixed parts and some of eight more."""
    rng, trees = np.random.default_rng(seed), []
    for kind, size in enumerate(sizes):
        for _ in range(size):
            parts = [*range(4), *(4 + np.flatnonzero(rng.random(8) < 0.5))]
            inside = " ".join(f"(k{kind}p{part} v{kind})" for part in parts)
            trees.append(f"(kind{kind} {inside})")
    return Forest.from_strings(trees), np.repeat(np.arange(len(sizes)), sizes)
