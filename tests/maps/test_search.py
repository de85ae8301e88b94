import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from textbook.maps import present_distances

from pysom import SOM
from pysom.maps.search import Search


def near_a_subspace(rng, size, width, noise=0.05):
    axes = np.random.default_rng(0).normal(size=(min(5, width), width))
    return rng.normal(size=(size, len(axes))) @ axes + noise * rng.normal(size=(size, width))


def assert_nearest(found, X, codebook):
    """Nearest to within the rounding of one distance."""
    distances, rtol = present_distances(X, codebook), 1e-5 if X.dtype == np.float32 else 1e-9
    rows, ordered = np.arange(len(X)), np.sort(distances, axis=1)
    assert_allclose(distances[rows, found.winners], ordered[:, 0], rtol)
    assert_allclose(found.distances, ordered[:, 0], rtol)
    if len(codebook) > 1:
        assert_allclose(distances[rows, found.runners_up], ordered[:, 1], rtol)
        assert (found.winners != found.runners_up).all()


@pytest.mark.parametrize("width", [1, 6, 16, 17, 70])
@given(
    seed=st.integers(0, 10**6),
    n_units=st.sampled_from([1, 2, 3, 9, 65, 150, 600]),
    dtype=st.sampled_from([np.float32, np.float64]),
    scale=st.sampled_from([1, 1, 1e-30, 1e25]),
    wild=st.sampled_from([0, 9999999, -1e12]),
    has_gaps=st.booleans(),
)
def test_every_search_finds_the_two_nearest(width, seed, n_units, dtype, scale, wild, has_gaps):
    rng = np.random.default_rng(seed)
    X, codebook = near_a_subspace(rng, 37, width), near_a_subspace(rng, n_units, width)
    for rows in (X, codebook):
        rows[rng.random(len(rows)) < 0.3, 0] += wild
    X[0] = codebook[-1]
    X, codebook = (X * scale).astype(dtype), (codebook * scale).astype(dtype)
    if has_gaps:
        X[rng.random(X.shape) < 0.3] = np.nan
    search = Search(X, has_gaps, n_units, 2)
    assert_nearest(found := search.assign(codebook), X, codebook)
    misled = search.assign(codebook, rng.integers(n_units, size=len(X)))
    assert_array_equal([misled.winners, misled.runners_up], [found.winners, found.runners_up])
    if dtype == np.float64 and not has_gaps:
        assert_nearest(Search(sparse.csr_matrix(X), False, 1, 2).assign(codebook), X, codebook)


@pytest.mark.parametrize("width", [3, 20])
def test_ties_go_to_the_lower_unit(width):
    rng = np.random.default_rng(0)
    X, codebook = (rng.integers(3, size=(size, width)).astype(np.float32) for size in (500, 200))
    found = Search(X, False, 1, 1).assign(codebook)
    order = np.argsort(present_distances(X, codebook), axis=1, kind="stable")
    assert_array_equal([found.winners, found.runners_up], order[:, :2].T)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("wild", [0, 1e7, 1e30])
@pytest.mark.parametrize("noise", [0, 0.3])
def test_sketches_change_no_bit(dtype, wild, noise):
    rng = np.random.default_rng(0)
    X = near_a_subspace(rng, 1100, 130, noise).astype(dtype) + 1000
    X[:2, 5] += wild
    codebook = X[:300] + dtype(0.1)
    plain, sketched = (Search(X, False, work, 2).assign(codebook) for work in (0, 10**6))
    for name in ("winners", "runners_up", "distances"):
        assert_array_equal(getattr(sketched, name), getattr(plain, name))
    assert sketched.n_checked < 0.1 * 1100 * 300
    assert sketched.n_checked > plain.n_checked or not noise


def test_a_large_map_of_few_columns_compares_few_pairs():
    X = np.random.default_rng(0).normal(size=(20_000, 3)).astype(np.float32)
    som = SOM(shape=(50, 50), n_epochs=3, random_state=0).fit(X)
    found = Search(X, False, 1, 1).assign(som.codebook_, som.labels_)
    assert found.n_checked < 0.1 * len(X) * 2500
    assert_array_equal(found.winners, som.labels_)


@pytest.mark.parametrize(("width", "gaps"), [(5, 0), (5, 0.2), (130, 0), (40, 0.2)])
def test_threads_change_no_bit(width, gaps):
    rng = np.random.default_rng(0)
    X = near_a_subspace(rng, 40_000 if width == 5 else 2500, width).astype(np.float32)
    X[rng.random(X.shape) < gaps] = np.nan
    X[7, 0] = 1e6
    one, three = (
        SOM(shape=(14, 14), n_epochs=3, scale=True, random_state=0, n_jobs=n).fit(X) for n in (1, 3)
    )
    assert_array_equal(one.codebook_, three.codebook_)
    assert_array_equal(one.labels_, three.predict(X))


def test_narrower_instruction_sets_find_the_same_winners(run_python):
    code = """
import os, zlib
os.environ["PYSOM_SIMD"] = {!r}
import numpy as np
from pysom.maps.search import Search
rng = np.random.default_rng(0)
for width in (5, 70):
    for gaps in (0, 0.2):
        X, codebook = (rng.integers(9, size=(n, width)).astype("f4") for n in (1100, 300))
        X[rng.random(X.shape) < gaps] = np.nan
        print(zlib.crc32(Search(X, gaps > 0, 10**6, 1).assign(codebook).runners_up))
"""
    assert len({run_python(code.format(each)) for each in ("baseline", "avx2", "")}) == 1
