"""Save a small model of every estimator under the current format version.

Run it once for each new format version or estimator. It never overwrites a file, since later
releases must load what earlier ones wrote.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd

import pysom
from pysom.saving import VERSION

TREES = ["(a (b c) d)", "(a b b)", "(a (b c))", "(x (y z))", "(x y (y z) w)", "(q r)"]
CLASSES = ["first", "first", "first", "second", "second", "third"]
NEW_TREES = ["(a (b c) e)", "(x (y z) z)", "(q r r)"]
POINTS = np.array([[0, 0, 1], [0, 1, 1], [5, 5, 0], [5, 6, 0], [9, 0, 3], [9, 1, 2.5]])
WORDY = ["(a (b c) d)", "(a b f)", "(a (b g))", "(x (y z))", "(x y (y h) w)", "(q r)"]
VECTORS = dict(zip("cdezwr", POINTS.tolist(), strict=True))
TABLE = pd.DataFrame({"size": [1, 2, None, 9, 8, 9], "kind": list("aaabbb")})
GRAPH = np.kron(np.eye(2), np.ones((4, 4))) + np.eye(8)[::-1] * (np.arange(8) % 7 == 0)


def models():
    som, common = pysom.SOMSD(shape=(4, 4)), {"random_state": 0}
    small = {"shape": (2, 3), **common}
    return {
        "SOM": pysom.SOM(**small).fit(POINTS),
        "KernelSOM": pysom.KernelSOM(kernel="rbf", **small).fit(POINTS),
        "MedianSOM": pysom.MedianSOM(metric="cityblock", **small).fit(POINTS),
        "RelationalSOM": pysom.RelationalSOM(metric="sqeuclidean", **small).fit(POINTS),
        "GraphSOM": pysom.GraphSOM(**small).fit(GRAPH),
        "SOMSD": pysom.SOMSD(topology="hexagonal", **small).fit(TREES),
        "SOMSDClassifier": pysom.SOMSDClassifier(som, **common).fit(TREES, CLASSES),
        "ActivationMask": pysom.ActivationMask(som, **common).fit(TREES),
        "TreeKernel": pysom.TreeKernel("pt").fit(TREES),
        "TreeSOM": pysom.TreeSOM(som=som, **small).fit(TREES),
        "TreeClassifier": pysom.TreeClassifier(som=som, **common).fit(TREES, CLASSES),
        "TreeFeatures": pysom.TreeFeatures(som=som, **common).fit(TREES, CLASSES),
        "TreeClassifier-vectors": pysom.TreeClassifier(vectors=VECTORS, **common).fit(
            WORDY, CLASSES
        ),
        "TreeClassifier-smoothed": pysom.TreeClassifier("pt", vectors=VECTORS, **common).fit(
            WORDY, CLASSES
        ),
        "SOM-table": pysom.SOM(scale=True, toroidal=True, **small).fit(TABLE),
        "TreeClassifier-sst": pysom.TreeClassifier("sst", **common).fit(TREES, CLASSES),
    }


def answers(model):
    """What the model says, as lists."""
    X = NEW_TREES if hasattr(model, "reading_") or not hasattr(model, "hits_") else POINTS + 0.25
    if getattr(model, "layout_", None) is not None:
        X = TABLE
    found = {}
    if getattr(model, "sharpness_", None) is not None:
        found |= {
            name: getattr(model, name)(X).tolist() for name in ("predict_proba", "is_familiar")
        }
    for name in ("predict", "transform", "decision_function", "score_samples"):
        if hasattr(model, name):
            result = getattr(model, name)(X)
            found[name] = (result.toarray() if hasattr(result, "toarray") else result).tolist()
    if hasattr(model, "clusters"):
        found |= {"clusters": model.clusters(2).tolist(), "u_matrix": model.u_matrix().tolist()}
    return found


if __name__ == "__main__":
    folder = Path(__file__).parent / f"v{VERSION}"
    folder.mkdir(exist_ok=True)
    for name, model in models().items():
        if not (path := folder / f"{name}.pysom").exists():
            pysom.save(model, path)
            path.with_suffix(".json").write_text(json.dumps(answers(model)) + "\n")
