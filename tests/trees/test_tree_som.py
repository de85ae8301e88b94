import csv
import os
import pickle
import zipfile
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import textbook.members
from hypothesis import given
from hypothesis import strategies as st
from made_up import collection
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import pysom
from pysom import SOMSD, Forest, TreeSOM
from pysom.trees.mapping import projection

TREES = st.recursive(
    st.sampled_from("abc"),
    lambda inner: st.builds(
        lambda label, children: f"({label} {' '.join(children)})",
        st.sampled_from("abcd"),
        st.lists(inner, min_size=1, max_size=3),
    ),
    max_leaves=6,
).map(lambda tree: tree if tree.startswith("(") else f"({tree})")


def fit(X, **options):
    return TreeSOM(som=SOMSD(shape=(10, 10)), random_state=0, n_jobs=1, **options).fit(X)


@pytest.fixture(scope="module")
def mixed():
    X, y = collection([900, 300, 12, 6, 3, 1, 1])
    return X, y, fit(X)


def test_rare_kinds_have_units_and_clusters_of_their_own(mixed):
    X, y, som = mixed
    assert_array_equal(som.clusters()[:-2], y[:-2])
    assert adjusted_rand_score(y, som.clusters()) == 1
    assert_array_equal(som.labels_, som.predict(X))
    assert_array_equal(som.hits_, np.bincount(som.labels_, minlength=len(som.hits_)))
    distances = np.linalg.norm(som.transform(X) - som.codebook_[som.labels_], axis=1)
    assert_allclose([som.quantization_error_, -som.score(X)], distances.mean(), rtol=1e-4)


def test_cuts_are_nested_and_strays_are_the_first_to_join_others(mixed):
    _, y, som = mixed
    cuts = [som.clusters(count) for count in range(1, 16)]
    for count, (coarse, fine) in enumerate(pairwise(cuts), 1):
        assert len(set(coarse)) == count
        assert len(set(zip(coarse, fine, strict=True))) == count + 1
    assert_array_equal(cuts[6], som.clusters())
    assert cuts[1][0] != cuts[1][900]
    assert len(set(cuts[-1][y == 1])) > 1  # the largest kind does not take every further cut
    with pytest.raises(ValueError, match="units hold items"):
        som.clusters(1000)


@pytest.mark.parametrize(("n_kinds", "copies"), [(8, 25), (2, 1), (20, 1), (70, 3)])
def test_unrelated_kinds_are_as_many_clusters(n_kinds, copies):
    trees = [f"(r{kind} (a{kind} b{kind}) c{kind})" for kind in range(n_kinds)] * copies
    som = TreeSOM(random_state=0).fit(trees)
    assert adjusted_rand_score(np.tile(np.arange(n_kinds), copies), som.clusters()) == 1
    assert_array_equal(som.clusters(n_kinds), som.clusters())


def test_kinds_that_no_sample_holds_still_stand_apart(monkeypatch):
    monkeypatch.setattr(projection, "SVD_ITEMS", 20)
    X, y = collection([1500, 1500, 1500, *[2] * 8])
    som = fit(X)
    assert adjusted_rand_score(y, som.clusters()) == 1
    assert set(som.score_samples().argsort()[:16]) == set(range(4500, 4516))


def news(n_topics, n_each, seed=0):
    """One set of tags. A sixth of each text's words belong to its topic, and the rest to all."""
    rng, trees, y = np.random.default_rng(seed), [], np.arange(n_topics).repeat(n_each)
    for topic in y:
        numbers = [*rng.integers(60, size=40), *rng.integers(10, size=8) + 100 + 10 * topic]
        words = ["".join(chr(ord("a") + int(digit)) for digit in str(n)) for n in numbers]
        trees.append(f"<news><date/><body>{' '.join(rng.permutation(words))}</body></news>")
    return trees, y


def test_one_kind_is_divided_into_its_variants_and_a_foreign_file_stays_apart(write):
    documents, y = news(6, 120)
    path = write("all.xml", f"<all>{''.join(documents)}<svg><g><path/></g></svg></all>")
    som = TreeSOM(random_state=0).fit(pysom.read(path, record=["news", "svg"])[0])
    groups = som.clusters()
    assert adjusted_rand_score(y, groups[:-1]) > 0.9
    assert groups[-1] not in groups[:-1]
    assert_array_equal(som.clusters(groups.max() + 1), groups)


def test_a_kind_whose_keys_are_data_is_not_shattered():
    trees = [
        f"(package name (needs {' '.join(f'k{at}x{n}' for n in range(9))}))" for at in range(300)
    ]
    assert fit(trees).clusters().max() < 20


def test_each_unit_holds_one_cluster(mixed):
    X, _, som = mixed
    assert_array_equal(som.unit_clusters()[som.predict(X)], som.clusters())
    assert_array_equal(som.place(X).clusters, som.clusters())


def test_documents_of_one_structure_say_that_their_text_was_not_read(write):
    path = write("all.xml", f"<all>{''.join(news(2, 5)[0])}</all>")
    with pytest.warns(pysom.DataWarning, match="text was not read"):
        TreeSOM().fit(pysom.read(path, record="news", text=False)[0])


def test_a_saved_map_holds_no_word_that_few_documents_have(tmp_path):
    texts = [f"card secret{'x' * at}word was declined" for at in range(20)]
    pysom.save(TreeSOM(random_state=0).fit(Forest.from_texts(texts)), tmp_path / "map.pysom")
    with zipfile.ZipFile(tmp_path / "map.pysom") as saved:
        content = b"".join(map(saved.read, saved.namelist()))
    assert b"declined" in content
    assert b"secret" not in content


def test_a_large_collection_is_trained_on_a_sample():
    words = [f"(w{word} x)" for word in range(40)]
    picks = np.random.default_rng(0).integers(40, size=(21_000, 4))
    trees = [f"(usual head {' '.join(words[at] for at in row)})" for row in picks]
    X = Forest.from_strings([*trees, "(odd one out)"])
    som = fit(X, shape=(5, 5), n_components=32, n_epochs=4)
    assert len(som.members_.vectors) > 20_000
    assert som.hits_[som.labels_[-1]] == 1
    assert som.score_samples(X[-50:]).argmin() == 49


@pytest.mark.parametrize("seen_in_training", [False, True])
def test_planted_outliers_score_lowest(documents, seen_in_training):
    odd = Forest.from_strings(
        ["(html (head title) (body p p))"] * 3 + ["(item (links url url url url url))", "(svg g)"]
    )
    X = documents[0] + odd
    som = TreeSOM(random_state=0).fit(X if seen_in_training else documents[0])
    assert set(som.score_samples(X).argsort()[:5]) == set(range(240, 245))


def test_scores_follow_their_definition():
    X = collection([200, 100, 3])[0].distinct()[0]
    som = TreeSOM(random_state=0).fit(X)
    points = som.transform(X)
    expected = textbook.members.scores(points)
    expected -= textbook.members.isolation(points) * (2**0.5 + expected).clip(min=0)
    assert_allclose(som.score_samples(), expected, atol=1e-5)
    assert_allclose(som.score_samples(), som.score_samples(X), atol=1e-5)


@given(st.lists(TREES, min_size=2, max_size=12), st.lists(TREES, max_size=3), st.data())
def test_neighbours_are_those_of_a_full_comparison(trees, new, draw):
    som = TreeSOM(som=SOMSD(shape=(2, 2), n_epochs=1), n_epochs=2, random_state=0).fit(trees)
    count, points = draw.draw(st.integers(1, len(trees) - 1)), som.transform(trees)
    itself = np.diag(np.full(len(trees), np.inf))
    for X, table in [
        (new, cdist(som.transform(new), points)),
        (None, cdist(points, points) + itself),
    ]:
        distances, items = som.kneighbors(X, count)
        assert_allclose(distances, np.sort(table, axis=1)[:, :count], atol=2e-3)
        assert_allclose(distances, np.take_along_axis(table, items, 1), atol=2e-3)
        assert all(len(set(row)) == count for row in items)
    assert np.isfinite(som.score_samples(trees + new)).all()
    assert len(som.explain(new)) == len(new)
    assert_array_equal(som.predict(trees[::-1])[::-1], som.labels_)
    assert sum(cluster.size for cluster in som.describe()) == len(trees)


def test_word_vectors_make_words_of_like_meaning_alike():
    rng, groups = np.random.default_rng(0), ["cat dog fox owl", "car bus van tram"]
    vectors = {
        word: np.eye(8)[group] + rng.normal(0, 0.05, 8)
        for group, words in enumerate(groups)
        for word in words.split()
    }
    trees = [f"(s (n {word}))" for word in ["cat", "dog", "fox", "car", "bus", "van"]]
    _, items = fit(trees, vectors=vectors).kneighbors(["(s (n owl))", "(s (n tram))"], 3)
    assert np.sort(items).tolist() == [[0, 1, 2], [3, 4, 5]]


def test_labels_that_are_vectors_are_compared_by_the_mask():
    rng = np.random.default_rng(0)
    roots = [rng.normal(10 * (at % 2), 0.1, 2) for at in range(40)]
    X = Forest.from_objects(roots, label=lambda node: node, children=lambda _: [])
    som = fit(X)
    assert contingency_matrix(np.arange(40) % 2, som.labels_).min(axis=0).max() == 0
    assert [cluster.traits for cluster in som.describe(2)] == [[], []]
    assert "nothing rare" in str(som.explain(X[0])[0])


@pytest.mark.parametrize("size", [1, 2, 3])
def test_documents_too_few_to_have_directions_are_mapped(size):
    X = Forest.from_objects(list(np.eye(3)[:size]), label=lambda node: node, children=lambda _: [])
    assert sum(cluster.size for cluster in fit(X).describe()) == size


@pytest.mark.parametrize("trees", [["(a)"], ["(a b)"] * 5])
@pytest.mark.parametrize("n_components", [4, 256])
def test_one_document_is_one_cluster(trees, n_components):
    som = fit(trees, n_components=n_components)
    assert [cluster.size for cluster in som.describe()] == [len(trees)]
    assert not som.score_samples().any()
    assert som.score_samples(["(x y)"]) < 0
    with pytest.raises(ValueError, match="n_neighbors"):
        som.kneighbors(trees, len(trees) + 1)


def test_documents_of_no_weight_shape_nothing():
    X, y = collection([40, 40, 30])
    som = TreeSOM(random_state=0).fit(X, sample_weight=(y < 2) * 1e-30)
    assert adjusted_rand_score(y[:80], som.clusters()[:80]) == 1
    assert som.score_samples()[80:].max() < som.score_samples()[:80].min()
    assert sum(cluster.size for cluster in som.describe()) == 110


def test_the_same_on_any_threads_and_after_saving(documents, tmp_path):
    X = documents[0]
    first, second = (TreeSOM(random_state=0, n_jobs=n).fit(X) for n in (1, 3))
    pysom.save(first, tmp_path / "map.pysom")
    for other in (second, pysom.load(tmp_path / "map.pysom"), pickle.loads(pickle.dumps(first))):
        assert_array_equal(first.codebook_, other.codebook_)
        assert_array_equal(first.score_samples(X), other.score_samples(X))
        assert first.describe() == other.describe()
        assert first.explain(X[:9]) == other.explain(X[:9])
    assert [o.rare for o in first.explain(X)] == [o.rare for o in first.explain(X[::-1])[::-1]]


def test_a_map_of_format_1_says_what_it_cannot_do():
    som = pysom.load(Path(__file__).parents[1] / "models/v1/TreeSOM.pysom")
    for call in (som.describe, som.kneighbors, som.score_samples, lambda: som.explain(["(a b)"])):
        with pytest.raises(ValueError, match="Fit the map again"):
            call()


def test_scikit_learn_protocols():
    X, y = collection([20, 20])
    som = TreeSOM(som=SOMSD(shape=(4, 4)), n_components=8, random_state=0)
    search = GridSearchCV(som, {"shape": [(1, 1), (3, 3)]}, cv=4).fit(X)
    assert search.best_params_ == {"shape": (3, 3)}
    pipeline = make_pipeline(clone(som), LogisticRegression()).set_output(transform="pandas")
    assert pipeline.fit(X, y).score(X, y) == 1
    frame = pipeline[0].transform(X)
    assert list(frame.columns) == [f"treesom{at}" for at in range(8)]
    assert_allclose(frame, som.fit_transform(X), atol=1e-6)


def test_the_kinds_of_a_real_archive(data):
    with (data / "xml-archive/kinds.csv").open() as stream:
        kind_of = dict(csv.reader(stream))
    X, _ = pysom.read_xml(data / "xml-archive/files.tar.xz", classes=False)
    _, y = np.unique([kind_of[os.path.basename(name)] for name in X.names], return_inverse=True)
    som, sizes = TreeSOM(random_state=0).fit(X), np.bincount(y)
    counts = contingency_matrix(y, som.clusters())
    f1 = (2 * counts / (sizes[:, None] + counts.sum(axis=0))).max(axis=1)
    assert (f1[sizes >= 10] > 0.8).sum() >= 19
    assert adjusted_mutual_info_score(y, som.clusters()) >= 0.92
    assert (sizes[y][som.score_samples().argsort()[:30]] <= 2).sum() >= 18


def test_real_news_and_forms_are_not_left_in_one_heap(data):
    for name, least in [("reuters-r8", 0.35), ("html-forms", 0.15)]:
        X, y = pysom.read(data / name / "train.tar.xz")
        assert adjusted_mutual_info_score(y, TreeSOM(random_state=0).fit(X).clusters()) >= least


def test_cuts_that_do_not_recur_are_undone_among_few_topics(data):
    X, y = pysom.read(data / "texts/banking77/train.csv.gz", class_attribute="label")
    classes, sizes = np.unique(y, return_counts=True)
    kept = np.flatnonzero(np.isin(y, classes[np.argsort(-sizes, kind="stable")[:3]]))
    counts = [TreeSOM(random_state=seed).fit(X[kept]).clusters().max() + 1 for seed in range(4)]
    assert 3 <= np.mean(counts) < 5  # Leiden alone gives about 6


def test_inex_map_of_documents(inex):
    X, y, X_test, y_test = inex
    som, votes = TreeSOM(shape=(20, 20), random_state=0).fit(X), np.zeros((400, 12))
    np.add.at(votes, (som.labels_, y), 1)
    assert np.mean(votes.argmax(axis=1)[som.predict(X_test)] != y_test) <= 0.08
    assert adjusted_mutual_info_score(y, som.clusters()) >= 0.775
