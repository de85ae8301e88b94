import dask
import dask.array
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from textbook.maps import present_distances

from pysom import SOM, distributed
from pysom.maps import drafts, vector_training
from pysom.maps.grid import Grid
from pysom.maps.training import Plan


def sheet(size, width):
    """Rows near a plane, sorted, so that the first are no fair sample."""
    rng = np.random.default_rng(0)
    places = rng.random((size, 2)) * [3, 2]
    places = places[np.argsort(places[:, 0])]
    return places @ rng.normal(size=(2, width)) + 0.1 * rng.normal(size=(size, width))


def with_gaps(X):
    return np.where(np.random.default_rng(0).random(X.shape) < 0.2, np.nan, X)


def without_drafts(som, X, monkeypatch, **options):
    with monkeypatch.context() as patch:
        patch.setattr(vector_training, "draft_sizes", lambda *_: [])
        return SOM(**som.get_params()).fit(X, **options)


@pytest.mark.parametrize(
    ("X", "options"),
    [
        (sheet(12_000, 5), {}),
        (sheet(12_000, 5), {"topology": "hexagonal"}),
        (sheet(12_000, 5), {"shape": (1, 8)}),
        (sheet(12_000, 5), {"radius": (1, 4)}),
        (with_gaps(sheet(6000, 20)), {}),
        (sparse.csr_matrix(sheet(6000, 20)), {}),
        (sheet(3000, 130), {}),
        (sheet(3000, 130) * 1e60 + 1e63, {}),
        ((sheet(12_000, 130) * 1e-25).astype(np.float32), {}),
    ],
)
def test_drafts_give_the_errors_of_epochs_on_all_rows(X, options, monkeypatch):
    som = SOM(shape=(6, 16), n_epochs=10, random_state=0).set_params(**options).fit(X)
    plain = without_drafts(som, X, monkeypatch)
    assert not np.array_equal(som.codebook_, plain.codebook_)
    assert som.quantization_error_ < 1.02 * plain.quantization_error_
    assert som.topographic_error_ < plain.topographic_error_ + 0.02
    errors = [each.history_["quantization_error"] for each in (som, plain)]
    assert_allclose(*errors, rtol=0.15)
    distances = present_distances(X.toarray() if sparse.issparse(X) else X, som.codebook_)
    assert_allclose(distances[np.arange(X.shape[0]), som.labels_], distances.min(axis=1), 1e-5)


@pytest.mark.parametrize("width", [5, 130])
def test_drafts_follow_the_weights(width, monkeypatch):
    X = sheet(8000, width)
    weights = np.repeat([0, 1, 20, 1], 2000)
    X[:2000] = 1e30
    som = SOM(shape=(6, 6), random_state=0).fit(X, sample_weight=weights)
    plain = without_drafts(som, X, monkeypatch, sample_weight=weights)
    assert som.quantization_error_ == pytest.approx(plain.quantization_error_, rel=0.03)
    assert som.hits_.sum() == weights.sum()


def test_rows_too_far_out_to_sketch_leave_the_map_finite():
    X = sheet(3000, 130)
    X[::10, 0] = 1e40
    som = SOM(shape=(10, 10), random_state=0).fit(X)
    assert np.isfinite([*som.codebook_.ravel(), *som.history_["quantization_error"]]).all()
    assert not set(som.labels_[::10]) & set(som.labels_[1::10])


@pytest.mark.parametrize(("size", "width"), [(9000, 5), (1500, 130), (9000, 130)])
def test_threads_and_clusters_draw_the_same_drafts(size, width):
    X, options = sheet(size, width), {"shape": (5, 14), "n_epochs": 6, "random_state": 0}
    local = SOM(n_jobs=1, **options).fit(X)
    assert_array_equal(SOM(n_jobs=3, **options).fit(X).codebook_, local.codebook_)
    with dask.config.set(scheduler="synchronous"):
        remote = distributed.fit(SOM(**options), dask.array.from_array(X, chunks=(1100, width)))
    assert_allclose(remote.codebook_, local.codebook_, atol=1e-8)
    assert_array_equal(remote.labels_, local.labels_)


def test_the_last_tenth_of_the_epochs_and_given_prototypes_take_all_rows():
    grid = Grid((20, 20))
    sizes = drafts.draft_sizes(10**6, Plan(grid, (5, 0.64), n_epochs=20))
    assert (len(sizes), sizes[0]) == (18, drafts.FEWEST_ROWS)
    assert sizes == sorted(sizes)
    assert not drafts.draft_sizes(10**6, Plan(grid, (5, 0.64), n_epochs=1))
    assert not drafts.draft_sizes(10**6, Plan(grid, (5, 0.64), init=np.zeros((400, 2))))


def test_a_draw_keeps_each_row_within_two_of_its_share():
    weights = np.random.default_rng(0).choice([0, 0.1, 1, 50], 300)
    drawn, counts = drafts.draw(weights, 1000, np.random.default_rng(0))
    assert weights[drawn].all()
    assert_allclose(np.bincount(drawn, counts, 300), 1000 * weights / weights.sum(), atol=2)
