"""Items that have several trees and feature vectors."""

import pickle
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.preprocessing import normalize

import pysom
from pysom import Forest, TreeClassifier, TreeKernel, read_trees, tree_kernel

FIRST, SECOND = ["(S (A a) (B b))", "(S (A a) (B z))", "(Q (B b))"], ["(S (A a))", "()", "(S x)"]
VECTORS = np.array([[1.0, 2, 0], [0, -3, 4], [0, 0, 0]])
LINES = (
    f"1 |BT| {FIRST[0]} |BT| {SECOND[0]} |ET| 1:1 2:2\n"
    f"-1 |BT| {FIRST[1]} |BT| |ET| 3:4 2:-3\n"
    f"1 |BT| {FIRST[2]} |BT| {SECOND[2]} |ET|\n"
)


@pytest.fixture
def items(write):
    return read_trees(write("a.tk", LINES))[0]


@pytest.mark.parametrize("kind", ["st", "sst", "pt"])
@pytest.mark.parametrize("is_normalised", [True, False])
def test_the_kernel_is_the_weighted_sum_over_corresponding_parts(items, kind, is_normalised):
    options = {"kind": kind, "normalize": is_normalised}
    rows = normalize(VECTORS) if is_normalised else VECTORS
    terms = [tree_kernel(FIRST, **options), tree_kernel(SECOND, **options), rows @ rows.T]
    assert not terms[1][1].any()
    assert_allclose(tree_kernel(items, **options), sum(terms))
    for weights in ([1, 0, 3], {1: 0, "vector0": 3}):
        cross = tree_kernel(items[1:], items, weights=weights, **options)
        assert_allclose(cross, (terms[0] + 3 * terms[2])[1:])


def test_real_lines_equal_the_sum_made_by_hand(data):
    paths = [data / f"svmlight-ddi/DDI-{name}.txt" for name in ("test", "train")]
    trees, rows = [], []
    for path in paths:
        lines = path.read_text().splitlines()
        trees.append([re.search(r"\|BT\|(.*)\|ET\|", line)[1] for line in lines])
        vectors = np.zeros((len(lines), 61))
        for vector, line in zip(vectors, lines, strict=True):
            for feature, value in re.findall(r"(\d+):(\S+)", line.partition("|BV|")[2]):
                vector[int(feature)] = float(value)
        rows.append(normalize(vectors))
    expected = tree_kernel(*trees) + rows[0] @ rows[1].T
    assert_allclose(tree_kernel(*(read_trees(path)[0] for path in paths)), expected, atol=1e-12)


def test_features_are_matched_by_name_across_files(write):
    names = [f"f{number}" for number in range(40)]
    text = "".join(f"a |BT:t| (x) |ET| |BV:v| {name}:2 |EV|\n" for name in names)
    X = read_trees(write("a.klp", text))[0]
    Y = read_trees(write("b.klp", "a |BV:v| new:3 f7:4 |EV| |BT:t| (y) |ET|"))[0]
    assert_allclose(tree_kernel(Y, X)[0], 0.8 * (np.arange(40) == 7))
    assert Y.feature_vectors["v"].in_columns(["f7", "f8"]).toarray().tolist() == [[4, 0]]


def test_slices_joins_and_pickles_keep_all_parts(items, write):
    gram = tree_kernel(items)
    again = pickle.loads(pickle.dumps(Forest.concatenate([items[2], items[:0], items[:2]])))
    assert_allclose(tree_kernel(again), gram[np.ix_([2, 0, 1], [2, 0, 1])])
    joined = Forest.from_strings([FIRST[0]]) + items
    assert_allclose(tree_kernel(joined)[1:, 1:], gram)
    assert_allclose(tree_kernel(joined)[0, 1:], tree_kernel(FIRST)[0])
    assert [tree.to_strings()[0] for tree in items.collapse().trees()] == ["(S A/a B/b)", "(S/A/a)"]


def test_items_that_differ_only_in_a_vector_are_distinct(write):
    text = "1 |BT| (a) |ET| 1:1 2:1\n2 |BT| (a) |ET| 1:2\n1 |BT| (a) |ET| 2:1 3:0 1:1\n"
    assert read_trees(write("a.tk", text))[0].distinct()[1].tolist() == [0, 1, 0]


def test_data_without_the_parts_that_training_had_is_refused(write):
    path = write("a.klp", "1 |BT:p| (a b) |ET| |BT:q| (c d) |ET| |BV:v| w:1 |EV|")
    whole = read_trees(path)[0]
    for other in (["(a b)"], read_trees(path, tree=["p", "q"])[0]):
        with pytest.raises(ValueError, match="training data had the trees p, q and the vector v"):
            TreeKernel().fit(whole).transform(other)
    with pytest.raises(ValueError, match="training data had one tree"):
        TreeKernel().fit(["(a b)"]).transform(whole)
    assert TreeKernel().fit(read_trees(path, tree="q")[0]).transform(whole) == pytest.approx(1)
    with pytest.raises(ValueError, match="each item holds: p, q, v"):
        tree_kernel(whole, weights={"typo": 1})


def telling_lines(telling, count=240):
    """Only one part of each line tells its class; the others are noise."""
    rng = np.random.default_rng(0)
    lines = []
    for label in np.arange(count) % 2:
        a, b, c = (label if at == telling else rng.integers(2) for at in range(3))
        trees = [f"(S (K k{k}) (W w{rng.integers(9)}) (V v{rng.integers(9)}))" for k in (a, b)]
        vector = f"{c + 1}:1 {rng.integers(3, 9)}:2"
        lines.append(f"{label} |BT| {trees[0]} |BT| {trees[1]} |ET| {vector}\n")
    return "".join(lines)


@pytest.mark.parametrize(("telling", "name"), [(0, "0"), (1, "1"), (2, "vector0")])
def test_validation_gives_the_telling_part_the_most_weight(write, tmp_path, telling, name):
    X, y = read_trees(write("a.tk", telling_lines(telling)))
    pysom.save(TreeClassifier("sst", random_state=0).fit(X[:200], y[:200]), tmp_path / "model")
    model = pysom.load(tmp_path / "model")
    assert model.best_params_["weights"][name] > 0.6
    assert model.score(X[200:], y[200:]) == 1


def test_a_handful_of_items_leaves_the_weights_equal(write):
    X, y = read_trees(write("a.tk", telling_lines(0, count=8)))
    weights = TreeClassifier("sst", random_state=0).fit(X, y).best_params_["weights"]
    assert list(weights.values()) == [1 / 3] * 3


def test_stated_weights_are_kept(items):
    model = TreeClassifier(TreeKernel(weights=[2, 0, 1])).fit(items, [0, 1, 0])
    assert model.best_params_["weights"] == {"0": 2, "1": 0, "vector0": 1}
