import re

import numpy as np
import pytest
from made_up import collection
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import pysom
from pysom import TreeSOM
from pysom.maps.describing.groups import find_traits, name_group
from pysom.maps.describing.limits import TraitLimits
from pysom.maps.describing.marks import Marks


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
        assert cluster.name.startswith(f"kind{kind}")
        assert {y[X.names.index(name)] for name in cluster.examples} == {kind}
    finer = som.describe(30)
    assert len({cluster.name for cluster in finer}) == 30
    groups, tags = som.clusters(30), [set(re.findall(r"\w+", text)) for text in X.to_strings()]
    found = [
        (cluster.number, re.fullmatch(r"(without )?(\w+) \((\d+)% against .*", trait))
        for cluster in finer
        for trait in cluster.traits
    ]
    plain = [(number, *parts.groups()) for number, parts in found if parts]
    assert len(plain) > 100
    for number, without, tag, share in plain:
        holds = [(tag in tags[at]) != bool(without) for at in np.flatnonzero(groups == number)]
        assert abs(100 * np.mean(holds) - int(share)) <= 1


def test_traits_are_worded_without_notation(write):
    lines = [
        '{"order": {"state": "shipped", "items": [N]}}',
        '{"user": {"state": "banned", "n": N}}',
    ]
    lines = [line.replace("N", str(number)) for number in range(20) for line in lines]
    som = fit(pysom.read(write("a.jsonl", "\n".join(lines)))[0])
    order = som.describe(groups=["order", "user"] * 20)[0]
    facts = {trait.partition(" (")[0] for trait in order.traits}
    assert facts >= {"order at the top", "items", '"shipped"'}
    assert not any(re.search(r"[#/\[]", fact) for fact in facts)


def test_half_of_a_contraction_is_no_trait():
    texts = [f"The refund hasn't come, case {n}" for n in range(9)] + ["Reset my PIN"] * 30
    som = pysom.TreeSOM(random_state=0).fit(pysom.Forest.from_texts(texts))
    traits = " ".join(som.describe(groups=[0] * 9 + [1] * 30)[0].traits)
    assert "refund" in traits
    assert "hasn" not in traits


@pytest.mark.parametrize(
    ("n_words", "name"), [(1, "\\w+$"), (7, ".* or "), (20, ".* and the like$")]
)
def test_a_name_claims_no_more_than_most_members_have(n_words, name):
    has = np.vstack([np.tile(np.eye(n_words), (40, 1)), np.zeros((4000, n_words))])
    facts = Marks(sparse.csr_matrix(has > 0), [f"w{at}" for at in range(n_words)])
    traits = find_traits([facts], np.arange(40 * n_words), TraitLimits())
    assert re.match(name, name_group(traits, set(), TraitLimits()))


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
    traits = som.describe(groups=np.arange(400) % 4)[0].traits
    assert not any('"he"' in trait for trait in traits)
    assert sum("wheat" in trait for trait in traits[:3]) >= 2


def test_words_tell_documents_apart_where_the_tags_do_not(write):
    rng, topics = np.random.default_rng(0), ["wheat grain crop farm", "oil crude barrel well"]
    for number in range(60):
        words = [*rng.choice(topics[number % 2].split(), 6), "said", "the"]
        path = write(f"news/{number:02}.xml", f"<story><body>{' '.join(words)}</body></story>")
    som = fit(pysom.read(path.parent, classes=False)[0])
    assert adjusted_rand_score(np.arange(60) % 2, som.clusters(2)) == 1
    cluster = som.describe(2)[som.clusters(2)[0]]
    assert {trait.split('"')[1] for trait in cluster.traits[:4]} == set(topics[0].split())
