import re

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import pysom
from pysom import Forest, TreeSOM


def collection(sizes, seed=0):
    """Kinds with tags of their own. Each document has four fixed parts and some of eight more."""
    rng, trees = np.random.default_rng(seed), []
    for kind, size in enumerate(sizes):
        for _ in range(size):
            parts = [*range(4), *(4 + np.flatnonzero(rng.random(8) < 0.5))]
            inside = " ".join(f"(k{kind}p{part} v{kind})" for part in parts)
            trees.append(f"(kind{kind} {inside})")
    return Forest.from_strings(trees), np.repeat(np.arange(len(sizes)), sizes)


def fit(X):
    return TreeSOM(random_state=0, n_jobs=1).fit(X)


@pytest.fixture(scope="module")
def mixed():
    X, y = collection([900, 300, 12, 6, 3, 1, 1])
    return X, y, fit(X)


def test_clusters_are_described_by_what_only_they_have(mixed):
    X, y, som = mixed
    clusters = som.describe()
    assert [cluster.size for cluster in clusters] == [900, 300, 12, 6, 3, 1, 1]
    for kind, cluster in enumerate(clusters[:5]):
        assert cluster.name.startswith(f"/kind{kind}")
        assert {y[X.names.index(name)] for name in cluster.examples} == {kind}
    finer = som.describe(30)
    assert len({cluster.name for cluster in finer}) == 30
    groups, texts = som.clusters(30), X.to_strings()
    for cluster in finer:
        for trait in cluster.traits[:3]:
            if (label := trait.removeprefix("no ")).isalnum():
                has, own = (
                    np.array([label in re.findall(r"\w+", text) for text in texts]),
                    groups == cluster.number,
                )
                assert (has[own].mean() > has[~own].mean()) == (label == trait)


def test_explanations_name_what_is_rare_and_what_is_missing(mixed):
    X, _, som = mixed
    usual = X[0].to_strings()[0]
    added, removed = usual[:-1] + " (intruder v0))", usual.replace("(k0p2 v0)", "")
    extra, lacking, foreign, plain = som.explain([added, removed, "(alien being)", usual])
    assert (extra.rare[0], extra.is_unique, extra.missing) == ("intruder", True, [])
    assert str(extra).startswith("It has intruder, which no other document has. It is most like")
    assert (lacking.missing, lacking.cluster) == (["k0p2"], som.describe()[0].name)
    assert (foreign.nearest, foreign.cluster) == (None, None)
    assert (plain.rare, plain.missing) == ([], [])
    (lone,) = som.explain(X[-1])
    assert lone.is_unique
    assert str(lone).endswith("which no other document has. Nothing else resembles it.")


def test_a_cluster_is_named_by_its_own_words_before_common_ones(write):
    rng = np.random.default_rng(0)
    topics = [[topic + end for end in "abcdefgh"] for topic in ("wheat", "oil", "ship", "bank")]
    for number in range(400):
        words = [*rng.choice(topics[number % 4], 4, replace=False)]
        words += ["he"] if number % 4 == 0 and rng.random() < 0.8 else []
        words += ["said"] if number % 4 == 0 or rng.random() < 0.2 else []
        path = write(f"news/{number:03}.xml", f"<story>{' '.join(words)}</story>")
    som = fit(pysom.read(path.parent, classes=False)[0])
    traits = som.describe(4)[som.clusters(4)[0]].traits
    assert all("wheat" in trait for trait in traits[:3])


def test_words_tell_documents_apart_where_the_tags_do_not(write):
    rng, topics = np.random.default_rng(0), ["wheat grain crop farm", "oil crude barrel well"]
    for number in range(60):
        words = [*rng.choice(topics[number % 2].split(), 6), "said", "the"]
        path = write(f"news/{number:02}.xml", f"<story><body>{' '.join(words)}</body></story>")
    som = fit(pysom.read(path.parent, classes=False)[0])
    assert adjusted_rand_score(np.arange(60) % 2, som.clusters()) == 1
    cluster = som.describe()[som.clusters()[0]]
    assert {trait.strip('"') for trait in cluster.traits[:4]} == set(topics[0].split())
