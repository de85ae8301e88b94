import json
import pickle

import numpy as np
import pandas as pd
import pytest
import textbook.smoothed
import textbook.trees
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils import estimator_checks

import pysom
from pysom import Forest, TreeKernel, tree_kernel

KINDS = ["st", "sst", "pt"]
COUNTS = {"decay": 1, "mu": 1, "leaves": "none", "normalize": False}
SOME_TREES = st.lists(textbook.trees.trees("ab"), min_size=1, max_size=6)


@pytest.mark.parametrize("kind", KINDS)
@given(
    SOME_TREES, SOME_TREES, st.sampled_from(["nodes", "words", "none"]), st.sampled_from([0.4, 1.3])
)
def test_it_equals_the_recursive_definition(kind, X, Y, leaves, decay):
    X = X + X[:2]
    options = {"kind": kind, "decay": decay, "mu": 0.7, "leaves": leaves}
    full = textbook.trees.kernel(X + Y, X + Y, *options.values())
    first, second = textbook.trees.forest(X), textbook.trees.forest(Y)
    norms = np.sqrt(full.diagonal()).clip(min=1e-100)
    for normalize, expected in [(False, full), (True, full / norms / norms[:, None])]:
        gram = tree_kernel(first + second, normalize=normalize, **options)
        assert_allclose(gram, expected, rtol=1e-12)
        assert np.linalg.eigvalsh(gram)[0] >= -1e-9 * gram.max()
        cross = tree_kernel(second, first, normalize=normalize, **options)
        assert_allclose(cross, expected[len(X) :, : len(X)], rtol=1e-12)
        if kind == "st":
            fitted = TreeKernel(normalize=normalize, **options).fit(first)
            assert_allclose((fitted.features(second) @ fitted.features(first).T).toarray(), cross)


@pytest.mark.parametrize("kind", KINDS)
@given(textbook.trees.trees("ab", 5), textbook.trees.trees("ab", 5))
def test_it_counts_shared_fragments(kind, x, y):
    first, second = textbook.trees.fragments(x, kind), textbook.trees.fragments(y, kind)
    expected = sum(count * second[fragment] for fragment, count in first.items())
    assert (
        tree_kernel(textbook.trees.forest([x]), textbook.trees.forest([y]), kind, **COUNTS)[0, 0]
        == expected
    )


def test_values_worked_by_hand():
    pair = ["(a (b) (c (d)))", "(a (b) (c (d (e))))"]
    assert tree_kernel(pair, kind="st", **COUNTS)[0].tolist() == [2, 0]
    assert tree_kernel(pair, kind="sst", **COUNTS)[0].tolist() == [3, 3]
    assert tree_kernel(["(S (X x) (Y y))"], **COUNTS)[0, 0] == 6
    assert TreeKernel(**COUNTS).fit(["(S (A a) (B b))"]).transform(["(S (A a) (B z))"])[0, 0] == 3


def test_a_tree_without_fragments_normalises_to_zero():
    kernel, X = TreeKernel(decay=1, leaves="none"), ["(a)", "(a (b))"]
    assert kernel.fit_transform(X).tolist() == kernel.transform(X).tolist() == [[0, 0], [0, 1]]


def wide(count, start=0):
    return "(r " + " ".join(f"(p{i} w{i + start * (i == 0)})" for i in range(count)) + ")"


def test_wide_trees_overflow_only_when_raw():
    assert tree_kernel([wide(30)], **COUNTS)[0, 0] == 2**30 + 30
    X = [wide(1100), wide(1100, 5000), "(p1 w1)"]
    for decay in (0.4, 1):
        gram = tree_kernel(X, decay=decay, leaves="none")
        assert_allclose(gram[0, :2], [1, 1 / (1 + decay)])
        assert_allclose(tree_kernel(X, list(X), decay=decay, leaves="none"), gram, atol=1e-12)
    assert 0 < tree_kernel(X, kind="pt", decay=1, mu=1)[0, 1] < 1
    with pytest.raises(ValueError, match="decay=1"):
        tree_kernel(X, **COUNTS)
    with pytest.raises(ValueError, match="float32"):
        tree_kernel([wide(200)], dtype="float32", **COUNTS)


@pytest.mark.parametrize("decay", [1e-20, 0.1, 0.9, 1.2])
def test_partial_trees_of_many_widths_equal_the_plain_recurrence(decay):
    rng = np.random.default_rng(0)
    rows = [rng.integers(4, size=width) for width in [130, *rng.integers(1, 30, 40), 70, 90]]
    X = [f"(r {' '.join(map(str, row))})" for row in rows]
    gram = tree_kernel(X, kind="pt", decay=decay, normalize=False)
    for at in (0, 17, -1):
        expected = [textbook.smoothed.fan_kernel(rows[at], row, decay, 0.4) for row in rows]
        assert_allclose(gram[at], expected, rtol=1e-11)


def test_scikit_learns_protocols_hold():
    for check in (
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_set_params,
    ):
        check("TreeKernel", TreeKernel())


def test_it_gives_a_data_frame_when_asked():
    pytest.importorskip("sklearn", minversion="1.8")  # Older releases drop a Series' index.
    X = pd.Series(["(a b)", "(a c)"], index=["p", "q"])
    pipeline = make_pipeline(TreeKernel()).set_output(transform="pandas")
    for frame in (pipeline.fit_transform(X), pipeline.transform(X)):
        assert (list(frame.index), list(frame)) == (["p", "q"], ["treekernel0", "treekernel1"])
    with config_context(transform_output="pandas"):
        assert isinstance(tree_kernel(X), np.ndarray)
        assert pysom.TreeClassifier("sst").fit(X, [0, 1]).predict(X).tolist() == [0, 1]


def test_a_chain_of_100_000_labels_needs_no_recursion():
    text = "".join(f"(n{i} " for i in range(99_999)) + "end" + ")" * 99_999
    X = pickle.loads(pickle.dumps(Forest.from_strings([text])))
    assert X.to_strings() == [text]
    assert tree_kernel(X, kind="st", **COUNTS)[0, 0] == 99_999
    assert tree_kernel(X, kind="sst", **COUNTS)[0, 0] == 4_999_950_000


def test_a_matrix_that_cannot_fit_is_refused_at_once():
    with pytest.raises(MemoryError, match=r"1,000,000 x 1,000,000 .* 8,000.0 GB.*auto"):
        tree_kernel(["(a)"] * 1_000_000)


@pytest.mark.parametrize("kind", KINDS)
def test_threads_change_no_bit(documents, kind):
    X = documents[0] + documents[0][::3]
    gram = tree_kernel(X, kind=kind, n_jobs=1)
    assert_array_equal(gram, tree_kernel(X, kind=kind, n_jobs=3))
    assert_array_equal(gram.astype(np.float32), tree_kernel(X, kind=kind, dtype=np.float32))


@pytest.mark.parametrize("container", [Forest.from_strings, list, pd.Series])
def test_it_works_in_a_grid_search(container):
    X = container([f"(S ({'AB'[i % 2]} w{i}) (V v))" for i in range(12)])
    pipeline = make_pipeline(TreeKernel(), SVC(kernel="precomputed"))
    search = GridSearchCV(pipeline, {"treekernel__decay": [0.2, 1.0]}, cv=3).fit(
        X, np.arange(12) % 2
    )
    assert search.best_score_ == 1


def test_it_matches_svmlight_tk(data):
    golden = json.loads((data / "../golden/six-trees.json").read_text())
    for case in golden["cases"]:
        assert_allclose(
            tree_kernel(golden["trees"], normalize=False, **case["parameters"]),
            case["gram"],
            rtol=1e-6,
        )
    X, _ = pysom.read_trees(data / "../golden/inex500.tk")
    i, j, values = np.loadtxt(data / "../golden/inex500-sst-gram.txt.gz").T
    assert_allclose(
        tree_kernel(X, normalize=False)[i.astype(int) - 1, j.astype(int) - 1], values, rtol=1e-8
    )


def test_it_matches_kelp(data, trec):
    expected = np.loadtxt(data / "../golden/trec-sst-kelp.txt")
    assert_allclose(tree_kernel(trec[2], leaves="words").diagonal(1), expected, atol=1e-6)


@pytest.mark.parametrize(("kind", "total"), [("st", 25451034.9134), ("sst", 910460447.308)])
def test_inex_checksums(inex, kind, total):
    gram = tree_kernel(inex[0], kind=kind, normalize=False)
    assert (gram.sum() + gram.trace()) / 2 == pytest.approx(total, rel=1e-8)
