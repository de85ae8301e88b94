"""Save a small model of every estimator under the current format version, with its answers.

Run it last before a release, or with a release's own Python to add to that release's folder. It
replaces no model and no recorded answer, since later releases must give what earlier ones did.
Then run tests/test_saving.py with PYSOM_SIMD=baseline too: no answer may hang on a tie.
"""

import json
import tempfile
from contextlib import suppress
from pathlib import Path

import networkx as nx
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

# Enough items, of three kinds, for traits and reasons.
TOPICS = {"bank": "card loan fee cash", "farm": "goat hay barn milk", "port": "ship dock sail tide"}
KINDS = [*TOPICS] * 20
FRAME = pd.DataFrame(
    {
        "id": [f"no. {at}" for at in range(60)],
        "size": [10 * (at % 3) + at * 7 % 11 / 4 for at in range(60)],
        "age": [30 + at * 5 % 13 + 20 * (at % 3 == 1) for at in range(60)],
        "kind": KINDS,
    }
)
NEW_FRAME = FRAME[:3].assign(size=[1, 11, 400])


def records(rows):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "records.jsonl")).write_text("\n".join(map(json.dumps, rows)))
        return pysom.read(path, classes=False)[0]


def documents():
    def record(at, kind):
        words = [word for bit, word in enumerate(TOPICS[kind].split()) if (at + 1) >> bit & 1]
        extra = {"tags": ["new"] * (1 + at % 4)} if at % 5 else {}
        return {kind: {"note": " ".join([*words, f"w{at % 7}"])}, **extra}

    return records([record(at, kind) for at, kind in enumerate(KINDS)])


def new_documents():
    return records([{"farm": {"note": "barn w"}}, {"farm": {"note": "hay", "owner": "port"}}])


def club():
    graph = nx.karate_club_graph()
    graph.add_edges_from([(40, 41), (50, 51)])
    return graph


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
        "SOM-frame": pysom.SOM(scale=True, shape=(3, 3), **common).fit(FRAME),
        "GraphSOM-club": pysom.GraphSOM(**common).fit(club()),
        "TreeSOM-documents": pysom.TreeSOM(
            shape=(3, 3), n_components=8, som=pysom.SOMSD(shape=(1, 3)), **common
        ).fit(documents()),
        "TreeClassifier-documents": pysom.TreeClassifier(**common).fit(
            documents(), KINDS[:30] + [None] * 30
        ),
    }


def new_items(model):
    if layout := getattr(model, "layout_", None):
        return NEW_FRAME if "age" in layout.columns else TABLE
    if hasattr(model, "reading_"):
        return new_documents() if model.reading_.format == "json" else NEW_TREES
    return POINTS + 0.25 if hasattr(model, "hits_") else NEW_TREES


def as_list(result):
    return (result.toarray() if hasattr(result, "toarray") else result).tolist()


def described(cluster):
    return [cluster.name, cluster.size, cluster.traits, cluster.examples]


def explained(reason):
    return reason.summary() if hasattr(reason, "summary") else str(reason)


# For each record, the method that it needs, and how to ask.
QUESTIONS = {
    **{
        name: (name, lambda method, X: as_list(method(X)))
        for name in (
            *("predict", "predict_proba", "is_familiar"),
            *("transform", "decision_function", "score_samples"),
        )
    },
    "clusters": ("clusters", lambda method, _: as_list(method(2))),
    "u_matrix": ("u_matrix", lambda method, _: as_list(method())),
    "own_clusters": ("clusters", lambda method, _: as_list(method())),
    "describe": ("describe", lambda method, _: [*map(described, method())]),
    "explain": ("explain", lambda method, X: [*map(explained, method(X))]),
    "changes": ("changes", lambda method, X: [[each.reason for each in own] for own in method(X)]),
    "kneighbors": ("kneighbors", lambda method, X: as_list(method(X, 2)[1])),
    "kneighbors_distances": ("kneighbors", lambda method, X: as_list(method(X, 2)[0])),
}


def answers(model):
    """What the model says, as lists. It may refuse what its kernel or its file does not allow."""
    X, found = new_items(model), {}
    for name, (method, ask) in QUESTIONS.items():
        if hasattr(model, method):
            with suppress(ValueError):
                found[name] = ask(getattr(model, method), X)
    return found


if __name__ == "__main__":
    folder = Path(__file__).parent / f"v{VERSION}"
    folder.mkdir(exist_ok=True)
    for name, model in models().items():
        path, record = folder / f"{name}.pysom", folder / f"{name}.json"
        if not path.exists():
            pysom.save(model, path)
        known = json.loads(record.read_text()) if record.exists() else {}
        record.write_text(json.dumps(answers(pysom.load(path)) | known) + "\n")
