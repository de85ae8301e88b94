import unicodedata

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize
from textbook import features as textbook

import pysom
from pysom import SOMSD, Forest, TreeClassifier, TreeFeatures, _core
from pysom.trees.features import fitting
from pysom.trees.features.counting import Counts, TreeContent
from pysom.trees.features.space import PATTERN_BLOCKS, Block
from pysom.trees.features.text import TextRule

TEXTS = st.sampled_from(["a", "Go", "go!", "logIn", "HTMLPage2", "x-ray", "->", "passwords", "42"])
TAGS = st.sampled_from("abc")
TREES = st.tuples(
    TAGS,
    st.lists(
        st.recursive(
            TEXTS | st.tuples(TAGS, st.just([])),
            lambda inner: st.tuples(TAGS, st.lists(inner, max_size=5)),
            max_leaves=25,
        ),
        max_size=4,
    ),
)


def marked(trees):
    """A Forest of (label, children) pairs, in which strings are text."""
    labels, offsets, children, items = [], [0], [], [0]

    def add(tree):
        is_text = isinstance(tree, str)
        children.extend([] if is_text else [add(child) for child in tree[1]])
        labels.append(b"\xff" + tree.encode() if is_text else tree[0].encode())
        offsets.append(len(children))
        return len(labels) - 1

    for tree in trees:
        items.append(add(tree) + 1)
    return Forest(_core.Forest.from_vertices(labels, *map(np.array, (offsets, children, items))))


def words_of(text):
    features = TreeFeatures({"words": 1}).fit(marked([("p", [text])]))
    return [name.removeprefix("words ")[1:-1] for name in features.get_feature_names_out()]


def noisy_corpus(signal, size=200):
    """The class shows only in the words, or only in the order of the tags."""
    rng, trees, y = np.random.default_rng(0), [], np.arange(size) % 2
    for label in y:
        tags = list(rng.permutation(list("defgh")))
        text = ["".join(rng.choice(list("aeiklmnost"), 2)) for _ in range(8)]
        if signal == "words":
            text.insert(rng.integers(8), ["wheat", "steel"][label])
        tags[2:2] = ["xy", "yx"][label if signal == "siblings" else rng.integers(2)]
        trees.append(("doc", [*((tag, []) for tag in tags), ("p", text)]))
    return marked(trees), y


@given(st.lists(TREES, min_size=1, max_size=4))
def test_every_block_has_the_textbooks_counts(trees):
    content = TreeContent(marked(trees), TextRule("marks", np.empty(0, np.uint64)))
    if not content.forest.has_text:  # then nothing shows that it is marked
        content = TreeContent(marked(trees), TextRule())
    for block, counts in zip(PATTERN_BLOCKS, content.count(PATTERN_BLOCKS, 2), strict=True):
        gram = (counts.matrix @ counts.matrix.T).toarray()
        assert_array_equal(gram, textbook.gram(trees, block), block)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("parseHTMLPage_v2.txt", "parse html page v 2 txt"),
        ("«Привет,МИР»", "привет мир"),
        ("ΟΔΟΣ/Straße", "οδοσ strasse"),
        ("İSTANBUL", "istanbul"),
        (unicodedata.normalize("NFD", "CaféÉté"), "café été"),
        ("co\u00adoperate", "cooperate"),
        ("हिन्दी।भाषा", "हिन्दी भाषा"),
        ("東京都Tower", "東 東京 京 京都 都 tower"),
        ("ｆｕｌｌ٤٢", "full 42"),
        ("why?😀", "why ? 😀"),
        ("+=", "+="),
        ("LEX##run::v", "run"),
    ],
)
def test_words_are_cut_in_any_script(text, words):
    assert words_of(text) == words.split()


@given(st.text(st.characters(exclude_categories=["Cs"]), min_size=1))
def test_any_text_has_features_with_names(text):
    features = TreeFeatures(dict.fromkeys(PATTERN_BLOCKS, 1))
    matrix = features.fit_transform(marked([("p", [("b", [text, text])]), text]))
    assert np.isfinite(matrix.data).all()
    assert len(set(features.get_feature_names_out())) == matrix.shape[1]


def test_names_stand_over_their_columns():
    X = marked([("form", [("input", [("@type", ["PassWord"])]), ("hr", [])]), ("p", ["pass"])])
    features = TreeFeatures(dict.fromkeys(PATTERN_BLOCKS, 1)).fit(X)
    names = features.get_feature_names_out()
    form, paragraph = (set(names[row.indices]) for row in features.transform(X[::-1])[::-1])
    assert form >= {
        *("labels hr", "paths form/input/@type", "siblings form(input, hr, …)", "top /form/hr"),
        *("shapes form(input(@type) hr)", 'phrases input(@type("PassWord"))', 'ends ends "word"'),
        *('word_pairs "pass word"', 'deep_words input/@type/"word"', 'placed_words @type/"pass"'),
    }
    assert form & paragraph == {
        *('words "pass"', 'ends starts "pass"'),
        *('fragments "pas*"', 'fragments "*pass*"', 'fragments "*ass"'),
    }


def test_counts_are_damped_and_scaled_to_the_share():
    counts = Counts(sparse.csr_matrix(np.float32([[0.5, 1, 3, 100], [0, 0, 0, 2]])), np.arange(4))
    block = Block("words", 0.25, 0, "log", 0.5, np.array([1]), np.float32([0.1]))
    expected = normalize([[0.5, 0.1, 1 + np.log(3) / 2, 1 + np.log(100) / 2], [0, 0, 0, 1]]) / 2
    assert_allclose(_core.scale_blocks([block.scaled(counts)], 1).toarray(), expected, 1e-6)
    grams = _core.packed_grams([Block("words").scaled(counts), block.scaled(counts)])
    assert_allclose(grams[3:], (expected @ expected.T)[np.tril_indices(2)], 1e-6)


@pytest.mark.parametrize("size", [40, 700])
def test_shares_follow_the_classes(size):
    by_words, by_order = (
        TreeFeatures(random_state=0).fit(*noisy_corpus(signal, size)).shares_
        for signal in ("words", "siblings")
    )
    assert sum(by_words.values()) == pytest.approx(1)
    assert by_words.get("words", 0) + by_words.get("fragments", 0) > 0.5
    assert by_order.get("siblings", 0) + by_order.get("mask", 0) > 0.4
    assert by_order.get("words", 0) < 0.05 > by_words.get("siblings", 0)


def test_of_many_classes_the_sample_takes_some_whole(monkeypatch):
    monkeypatch.setattr(fitting, "SAMPLE_ITEMS", 100)
    seen, weigh = [], fitting.weigh_kernels
    monkeypatch.setattr(fitting, "weigh_kernels", lambda *a: seen.append(a[2].shape) or weigh(*a))
    X, y = [f"(p c{i % 300} n{i})" for i in range(3000)], np.arange(3000) % 300
    TreeFeatures(random_state=0).fit(X, y)
    assert seen == [(100, 10)]


def test_marked_trees_may_come_as_strings():
    X, y = noisy_corpus("words")
    model = TreeClassifier(random_state=0).fit(X, y)
    assert_allclose(model.decision_function(X.to_strings()), model.decision_function(X), atol=1e-6)


def test_leaves_are_words_only_where_new_ones_keep_coming():
    tags = [f"(r {' '.join('abcdefgh'[k] for k in range(8) if i >> k & 1)})" for i in range(1, 99)]
    assert "words" not in TreeFeatures().fit(tags).shares_
    assert "words" in TreeFeatures().fit([f"(r the w{i})" for i in range(99)]).shares_


def test_transform_is_the_same_in_any_batch_and_after_saving(tmp_path):
    X, y = noisy_corpus("words")
    X, y = X + X[:3], [*y, *y[:3]]
    features = TreeFeatures(min_items=2, epsilon=1, random_state=0, n_jobs=3)
    matrix = features.fit_transform(X, y).toarray()
    assert ((matrix[:200] != 0).sum(axis=0) >= 2).all()
    assert_array_equal(clone(features).set_params(n_jobs=1).fit_transform(X, y).toarray(), matrix)
    pysom.save(features, tmp_path / "features")
    again = pysom.load(tmp_path / "features")
    assert_array_equal(again.transform(X[5:9]).toarray(), matrix[5:9])
    assert_array_equal(again.get_feature_names_out(), features.get_feature_names_out())
    assert again.transform(X[:0]).shape == (0, matrix.shape[1])
    assert "mask" in again.shares_


@pytest.mark.parametrize("form", [np.array, pd.Series, lambda y: np.c_[y > 0.5, y < 0.5]])
def test_pipelines_predict_amounts_and_tables(form):
    X, y = noisy_corpus("words", 90)
    amounts = y + np.random.default_rng(0).normal(0, 0.01, len(y))
    pipeline = make_pipeline(TreeFeatures(random_state=0), Ridge(0.01))
    pipeline.set_output(transform="default")
    search = GridSearchCV(pipeline, {"treefeatures__min_items": [1, 2]}, cv=2)
    assert search.fit(X, 1.0 * form(amounts)).best_score_ > 0.9


def test_word_vectors_let_an_unseen_word_count(tmp_path):
    rng = np.random.default_rng(0)
    groups = [
        ["cat", "dog", "cow", "hen", "pig", "fox"],
        ["red", "blue", "pink", "grey", "teal", "jade"],
    ]
    vectors = {w: 3 * np.eye(8)[g] + rng.normal(0, 0.3, 8) for g in (0, 1) for w in groups[g]}
    X, X_new = ([f"(p a {w})" for g in groups for w in g[part]] for part in (np.s_[:4], np.s_[4:]))
    model = TreeClassifier(vectors=vectors, random_state=0).fit(X, [0] * 4 + [1] * 4)
    pysom.save(model, tmp_path / "model")
    assert pysom.load(tmp_path / "model").predict(X_new).tolist() == [0, 0, 1, 1]
    (answer,) = model.explain(X_new[-1:])
    assert answer.contributions[0].path == "/p/jade"
    total = answer.intercept + sum(part.value for part in answer.contributions)
    assert total == pytest.approx(answer.decision, abs=1e-5)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"blocks": ["wrods"]}, "blocks must be"),
        ({"blocks": {"words": 0}}, "blocks must be"),
        ({"blocks": ["words"], "som": SOMSD()}, 'belong to the block "mask"'),
        ({"blocks": ["word_map"]}, "need each other"),
        ({"blocks": ["paths"]}, "no feature in the blocks"),
        ({"min_items": 9}, "min_items=9"),
        ({"vectors": {"other": [1.0, 0.0]}}, "knows no word"),
    ],
)
def test_options_that_cannot_work_are_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        TreeFeatures(**options).fit(["(a b)", "(a c)"])
