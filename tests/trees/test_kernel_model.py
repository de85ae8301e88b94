import numpy as np
import pytest
import textbook.trees
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import cross_val_score

import pysom
from pysom import TreeClassifier, TreeKernel, tree_kernel
from pysom.trees.classify import kernel_model, kernel_search


@pytest.fixture(scope="module")
def noisy():
    """Some trees are equal, and have different classes."""
    rng = np.random.default_rng(0)
    trees = [textbook.trees.random_tree(rng) for _ in range(700)]
    y = np.array([min("abcde".index(tree[0]), 2) for tree in trees])
    return textbook.trees.forest(trees), np.where(rng.random(700) < 0.1, 0, y)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_working_sets_reach_the_solution_of_the_whole_matrix(noisy, monkeypatch, n_classes):
    X, y = noisy[0], noisy[1].clip(max=n_classes - 1)
    model = TreeClassifier("sst", decay=0.4, C=3, random_state=0, n_jobs=1)
    weights = 1 + np.arange(len(y)) % 3
    whole = model.fit(X, y, weights).decision_function(X)
    monkeypatch.setattr(kernel_search, "GRAM_BYTES", 8 * 100**2)
    sizes, matrix = [], kernel_model.kernel_matrix

    def spy(settings, rows, columns, *options, **named):
        sizes.append(len(columns))
        return matrix(settings, rows, columns, *options, **named)

    monkeypatch.setattr(kernel_model, "kernel_matrix", spy)
    model.fit(X, y, weights)
    assert max(sizes) == 100
    in_sets = model.decision_function(X)
    assert_allclose(in_sets, whole, atol=0.1)
    assert_array_equal(model.set_params(n_jobs=3).fit(X, y, weights).decision_function(X), in_sets)


def test_a_sample_keeps_the_rarest_class(noisy, monkeypatch):
    X, y = noisy[0] + pysom.Forest.from_strings(["(rare (x y))"]), np.append(noisy[1], 3)
    monkeypatch.setattr(kernel_search, "GRAM_BYTES", 8 * 150**2)
    assert TreeClassifier("sst", random_state=0).fit(X, y).predict(X[-1]).tolist() == [3]


def test_a_function_and_a_matrix_give_the_named_kernels_model(noisy, tmp_path):
    (X, y), new = (part[:300] for part in noisy), noisy[0][300:]
    expected = TreeClassifier(TreeKernel(), C=3, random_state=0).fit(X, y).decision_function(new)
    by_function = TreeClassifier(tree_kernel, C=3, random_state=0).fit(X, y)
    assert_allclose(by_function.decision_function(new), expected, atol=0.05)
    gram = tree_kernel(X)
    pysom.save(TreeClassifier("precomputed", C=3, random_state=0).fit(gram, y), tmp_path / "model")
    by_matrix = pysom.load(tmp_path / "model")
    assert_allclose(by_matrix.decision_function(tree_kernel(new, X)), expected, atol=0.05)
    by_folds = cross_val_score(TreeClassifier("precomputed", C=3, random_state=0), gram, y, cv=2)
    assert_allclose(
        by_folds,
        cross_val_score(TreeClassifier(TreeKernel(), C=3, random_state=0), X, y, cv=2),
        atol=0.02,
    )
    with pytest.raises(ValueError, match="expecting 300 features"):
        by_matrix.predict(gram[:, :5])


@pytest.mark.parametrize(
    ("matrix", "message"),
    [(np.ones((3, 2)), "shape"), (np.tri(3), "symmetric"), (np.full((3, 3), np.nan), "NaN|finite")],
)
def test_what_is_no_kernel_matrix_is_refused(matrix, message):
    with pytest.raises(ValueError, match=message):
        TreeClassifier("precomputed").fit(matrix, [0, 1, 0])
    with pytest.raises(ValueError, match=message):
        TreeClassifier(lambda X, Y: matrix).fit(["(a)", "(b)", "(c)"], [0, 1, 0])


def test_only_an_indefinite_matrix_is_shifted():
    rows = np.random.default_rng(0).normal(size=(200, 20)).astype(np.float32)
    assert kernel_search.make_definite(rows @ rows.T) == 0
    gram = np.tanh(rows @ rows.T)
    assert kernel_search.make_definite(gram) > 0
    assert np.linalg.eigvalsh(gram)[0] > 0
