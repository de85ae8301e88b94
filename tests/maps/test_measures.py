import numpy as np
import pandas as pd
import pytest
from numpy.linalg import norm
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import nan_euclidean_distances
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import kneighbors_graph
from sklearn.utils.estimator_checks import parametrize_with_checks

import pysom
from pysom import SOM, KernelSOM, MedianSOM, RelationalSOM

X, NEW = np.random.default_rng(0).normal(size=(2, 60, 4)) * [1, 5, 0.1, 2] + 1


def test_a_function_of_items_is_not_taken_for_one_of_sets():
    kernels = ["cosine", lambda a, b: np.inner(a, b) / (norm(a) * norm(b))]
    named, given = (KernelSOM(kernel=kernel, random_state=0).fit(X) for kernel in kernels)
    assert given.quantization_error_ == pytest.approx(named.quantization_error_)
    assert_array_equal(given.predict(NEW[:1]), named.predict(NEW[:1]))
    assert given.score(NEW) == pytest.approx(named.score(NEW))


@pytest.mark.parametrize("labels", [list("abcd"), [3, 1, 2, 0]])
@pytest.mark.parametrize(
    "som",
    [SOM(), KernelSOM(kernel="rbf"), KernelSOM(kernel=np.dot), MedianSOM(metric="cityblock")],
    ids=repr,
)
def test_reordered_columns_are_refused(som, labels):
    frame = pd.DataFrame(X, columns=labels)
    assert_array_equal(som.fit(frame).predict(frame), som.labels_)
    with pytest.raises(ValueError, match="same order"):
        som.predict(frame[labels[::-1]])


def test_a_sparse_dissimilarity_is_refused():
    D = kneighbors_graph(X, 5, mode="distance")
    with pytest.raises(ValueError, match="absent pair"):
        RelationalSOM().fit(D + D.T)
    with pytest.raises(ValueError, match="absent pair"):
        MedianSOM().fit(cdist(X, X)).predict(D)


@pytest.mark.parametrize("metric", ["seuclidean", "mahalanobis", "nan_euclidean"])
def test_metrics_that_depend_on_the_training_data(metric, tmp_path):
    train, new = X.copy(), NEW * 3
    if metric == "nan_euclidean":
        train[::3, 1] = new[::2, 0] = np.nan
        D, D_new = nan_euclidean_distances(train), nan_euclidean_distances(new, train)
    else:
        learnt = (
            {"V": X.var(0, ddof=1)}
            if metric == "seuclidean"
            else {"VI": np.linalg.inv(np.cov(X.T))}
        )
        D, D_new = (cdist(rows, train, metric, **learnt) for rows in (train, new))
    pysom.save(RelationalSOM(metric=metric, random_state=0).fit(train), tmp_path / "m")
    expected = RelationalSOM(random_state=0).fit(D).predict(D_new)
    assert_array_equal(pysom.load(tmp_path / "m").predict(new), expected)


@pytest.mark.parametrize(("own", "expected"), [(None, [1, 3]), (2, [2, 2])])
def test_the_maps_threads_hold_for_its_kernel(own, expected):
    seen = []

    class Spy(pysom.TreeKernel):
        def fit_transform(self, X, y=None):
            seen.append(self.n_jobs)
            return np.eye(len(X))

        def transform(self, X):
            seen.append(self.n_jobs)
            return np.eye(len(X))

    trees = ["(a b)", "(c d)"]
    KernelSOM(kernel=Spy(n_jobs=own), n_jobs=1).fit(trees).set_params(n_jobs=3).predict(trees)
    assert seen == expected


MAPS = [KernelSOM(kernel="rbf"), RelationalSOM(metric="sqeuclidean"), MedianSOM(metric="cityblock")]


@pytest.mark.parametrize("som", MAPS, ids=repr)
def test_the_score_is_the_quantization_error(som):
    assert som.fit(X).score(X) == pytest.approx(-som.quantization_error_)


@pytest.mark.parametrize(
    ("som", "data"),
    [*((som, X) for som in [SOM(), *MAPS]), (KernelSOM(), X @ X.T), (MedianSOM(), cdist(X, X))],
)
def test_a_grid_search_needs_no_scorer(som, data):
    search = GridSearchCV(som, {"shape": [(1, 1), (4, 4)]}, cv=2, error_score="raise").fit(data)
    assert search.best_params_ == {"shape": (4, 4)}


@parametrize_with_checks([SOM(scale=True, n_epochs=3), *MAPS, KernelSOM(), RelationalSOM()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)
