"""Wild values, strays, and groups that are many for the map."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.datasets import load_wine, make_blobs
from sklearn.metrics import adjusted_rand_score

from pysom import SOM, KernelSOM, MedianSOM, RelationalSOM
from pysom.maps import vector_training
from pysom.maps.vector_data import LocalRows

MAPS = [
    SOM(),
    KernelSOM(kernel="linear"),
    RelationalSOM(metric="sqeuclidean"),
    MedianSOM(metric="sqeuclidean"),
]
every_map = pytest.mark.parametrize("som", MAPS, ids=repr)


def five_blobs(size=2000):
    return make_blobs(size, centers=10 * np.eye(5), random_state=0)


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize(("value", "dtype"), [(999, float), (9999999, np.float32), (1e12, float)])
def test_one_wild_cell_leaves_the_map_as_it_was(value, dtype, scale):
    X, y = five_blobs()
    X = X.astype(dtype)
    clean = SOM(scale=scale, random_state=0).fit(X)
    X[5, 2], y[5] = value, 5
    som = SOM(scale=scale, random_state=0).fit(X)
    divisors = som.scale_ if scale else 1
    assert_array_equal(som.labels_, cdist(X / divisors, som.codebook_ / divisors).argmin(axis=1))
    assert np.count_nonzero(som.hits_) > 0.9 * np.count_nonzero(clean.hits_)
    assert som.quantization_error_ < 1.05 * clean.quantization_error_
    assert adjusted_rand_score(y, som.clusters()) == 1
    assert som.score_samples(X).argmin() == 5


@pytest.mark.parametrize("dtype", [np.float32, float])
@pytest.mark.parametrize("width", [5, 40])
def test_a_code_for_no_value_leaves_winners_nearest(dtype, width):
    X = np.tile(five_blobs()[0], width // 5).astype(dtype)
    X[np.random.default_rng(0).random(len(X)) < 0.3, 1] = -99999
    som = SOM(random_state=0).fit(X)
    distances = cdist(X, som.codebook_)
    assert_allclose(distances[np.arange(len(X)), som.labels_], distances.min(axis=1), rtol=1e-6)
    assert np.count_nonzero(som.hits_) > 50


@every_map
@pytest.mark.parametrize("values", [[120], [999], [999, -5000, 1e6]])
def test_strays_do_not_take_over_the_clusters(som, values):
    X, y = five_blobs(500)
    for at, value in enumerate(values):
        X[at, at], y[at] = value, 5 + at
    som = clone(som).set_params(random_state=0).fit(X)
    assert adjusted_rand_score(y, som.clusters()) == 1
    assert adjusted_rand_score(y, som.clusters(5 + len(values))) == 1
    assert adjusted_rand_score(y[3:], som.clusters(5)[3:]) == 1
    assert_array_equal(som.labels_, som.predict(X))


def test_training_on_a_sample_sets_strays_apart_too():
    X = five_blobs(25_000)[0]
    X[3, 0] = 1e9
    som = SOM(shape=(8, 8), n_epochs=6, random_state=0).fit(X)
    assert som.hits_.sum() == len(X)
    assert som.hits_[som.labels_[3]] == 1
    assert som.quantization_error_ < 2.5


@every_map
@pytest.mark.parametrize("shape", [(1, 3), (1, 5), (2, 2), (3, 3), (4, 4)])
def test_each_far_blob_gets_a_unit_of_a_small_map(som, shape):
    count = shape[0] * shape[1]
    for seed in range(10 if isinstance(som, SOM) else 3):
        X, y = make_blobs(20 * count, 16, centers=count, random_state=seed)
        units = clone(som).set_params(shape=shape, random_state=seed).fit_predict(X)
        assert adjusted_rand_score(y, units) == 1, seed


@every_map
@pytest.mark.parametrize("count", [2, 3, 8, 20])
def test_a_few_rows_that_repeat_are_as_many_clusters(som, count):
    X, y = np.eye(count).repeat(25, axis=0), np.arange(count).repeat(25)
    som = clone(som).set_params(random_state=0).fit(X)
    assert adjusted_rand_score(y, som.clusters()) == 1
    assert adjusted_rand_score(y, som.clusters(count)) == 1


def test_ordinary_data_follow_the_batch_rule_alone():
    X = load_wine().data
    X = X / X.std(axis=0)
    som = SOM(random_state=0).fit(X)
    start = vector_training.first_codebook(
        LocalRows(X, 1), np.ones(len(X)), som._make_plan(som.grid_), np.random.default_rng(0)
    )
    assert_array_equal(SOM(init=start).fit(X).codebook_, som.codebook_)
