import numpy as np
import pytest
import textbook.smoothed
import textbook.trees
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import pysom
from pysom import TreeClassifier, TreeKernel, tree_kernel

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
VECTORS = {"a": [1, 0, 0], "b": [3, 4, 0], "c": [-1, 1, 1]}
LABELS = st.sampled_from(["a", "b", "c", "z", "LEX##a::n", "LEX##b::n", "b::v", "LEX##z::n"])
SOME_TREES = st.lists(textbook.trees.trees(LABELS), min_size=1, max_size=6)


@given(SOME_TREES, SOME_TREES, st.sampled_from([0.4, 1.3]), st.sampled_from([1, 0.2, 5]))
def test_it_equals_the_recursive_definition(X, Y, decay, factor):
    options = {"vectors": VECTORS, "decay": decay, "mu": 0.7, "terminal_factor": factor}
    full = textbook.smoothed.kernel(X + Y, *options.values())
    first, second = textbook.trees.forest(X), textbook.trees.forest(Y)
    norms = np.sqrt(full.diagonal())
    for normalize, expected in [(False, full), (True, (full / norms / norms[:, None]).clip(0, 1))]:
        gram = tree_kernel(first + second, kind="pt", normalize=normalize, **options)
        assert_allclose(gram, expected, rtol=1e-5)
        cross = tree_kernel(second, first, "pt", normalize=normalize, **options)
        assert_allclose(cross, expected[len(X) :, : len(X)], rtol=1e-5)


def test_values_worked_by_hand():
    raw = {"kind": "pt", "decay": 1, "mu": 1, "normalize": False, "vectors": VECTORS}
    # The words give 0.6, and the roots 1 + 0.6.
    assert tree_kernel(["(S a)"], ["(S b)"], **raw)[0, 0] == pytest.approx(2.2)
    assert tree_kernel(["(S a)"], ["(S b)"], terminal_factor=2, **raw)[0, 0] == pytest.approx(3.4)
    assert tree_kernel(["(S a::n)"], ["(S b::v)"], **raw)[0, 0] == 1
    assert tree_kernel(["(S POS##a)"], ["(S POS##b)"], **raw)[0, 0] == 1
    raw["vectors"] = {**VECTORS, "b::n": [1, 0, 0]}
    assert tree_kernel(["(S LEX##a::n)"], ["(S LEX##b::n)"], **raw)[0, 0] == 3


def test_in_documents_only_the_text_is_words(write):
    path = write("d.xml", "<all><r>a</r><r>b</r><r><b/></r></all>")
    X, _ = pysom.read_xml(path, record="r", text=True)
    gram = tree_kernel(X, kind="pt", decay=1, mu=1, normalize=False, vectors=VECTORS)
    assert_allclose(gram[0], [3, 2.2, 1], rtol=1e-6)


def test_more_words_than_are_compared_at_once_on_any_number_of_threads():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(1500, 5))
    vectors = {f"w{at}": row for at, row in enumerate(table)}
    picks = [rng.choice(1500, size, replace=False) for size in [700, *[20] * 199]]
    X = [f"(r{at} w{' w'.join(map(str, pick))})" for at, pick in enumerate(picks)]
    options = {"kind": "pt", "decay": 1, "mu": 1, "normalize": False, "vectors": vectors}
    gram = tree_kernel(X, n_jobs=1, **options)
    assert_array_equal(gram, tree_kernel(X, n_jobs=3, **options))
    table /= np.linalg.norm(table, axis=1, keepdims=True)
    cosines = table @ table.T
    bags = np.array([np.bincount(pick, minlength=1500) for pick in picks])
    expected = bags @ np.where(cosines < 0.01, 0, cosines) @ bags.T
    assert_allclose(np.tril(gram, -1), np.tril(expected, -1), atol=0.03)


def test_smoothed_values_that_overflow_are_still_normalised():
    X = ["(r " + "a " * 700 + ")", "(r " + "a " * 699 + "b)"]
    gram = tree_kernel(X, kind="pt", decay=1, mu=1, vectors=VECTORS)
    assert gram[0, 0] == 1
    assert 0.6 < gram[0, 1] < 1


def test_the_terminal_factor_matches_kelp(data, trec):
    expected = np.loadtxt(data / "../golden/trec-pt-kelp.txt")
    gram = tree_kernel(trec[2], kind="pt", terminal_factor=5)
    assert_allclose(gram.diagonal(1), expected, atol=1e-6)


@pytest.mark.parametrize("option", [{"vectors": VECTORS}, {"terminal_factor": 2}])
def test_other_kernels_refuse_the_options_of_pt(option):
    with pytest.raises(ValueError, match=f'{next(iter(option))} is an option of the kernel "pt"'):
        TreeKernel("sst", **option).fit(["(a b)"])


def test_a_word_never_seen_in_training_counts(tmp_path):
    X = [f"(S (N {word}))" for word in ["dog", "horse", "lion", "violin", "piano", "flute"]]
    model = TreeClassifier("pt", vectors=MODEL, random_state=0).fit(X, [0, 0, 0, 1, 1, 1])
    pysom.save(model, tmp_path / "model")
    new = ["(S (N tiger))", "(S (N trumpet))", "(S (N cow))", "(S (N cello))"]
    assert pysom.load(tmp_path / "model").predict(new).tolist() == [0, 1, 0, 1]


def test_a_saved_model_follows_its_vectors_and_refuses_others(write, tmp_path):
    lines = "a 1 0\nb 0 1\nc 0.9 0.1\n"
    path = write("v.txt", lines)
    pysom.save(TreeClassifier("pt", vectors=path).fit(["(S a)", "(S b)"], [7, 8]), tmp_path / "m")
    model = pysom.load(tmp_path / "m")
    assert model.predict(["(S c)"]).tolist() == [7]
    write("v.txt", "a 1 0\nb 0 1\nc 0 1\n")
    with pytest.raises(pysom.DataError, match="not the word vectors"):
        model.predict(["(S c)"])
    assert model.set_params(vectors=write("moved.txt", lines)).predict(["(S c)"]).tolist() == [7]


def test_an_indefinite_kernel_still_trains():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(600, 2))
    vectors = {f"w{at}": row for at, row in enumerate(table)}
    X, y = list(vectors), table[:, 0] > 0
    assert np.linalg.eigvalsh(tree_kernel(X, kind="pt", vectors=vectors))[0] < -1
    model = TreeClassifier("pt", vectors=vectors, C=100, random_state=0).fit(X[:500], y[:500])
    assert model.score(X[500:], y[500:]) > 0.95
