import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist

from pysom import neighbor_graph
from pysom.maps import neighbors

FORMS = [np.float32, np.float64, sparse.csr_matrix]


def lists_of(graph):
    return graph.data.reshape(graph.shape[0], -1), graph.indices.reshape(graph.shape[0], -1)


def to_others(X):
    return cdist(X, X) + np.diag(np.full(len(X), np.inf))


def clumps(size, seed=0):
    """Each clump uses a few of the columns, as the texts of one topic do."""
    rng = np.random.default_rng(seed)
    centres = rng.uniform(1, 3, (30, 120)) * (rng.random((30, 120)) < 0.08)
    return centres[rng.integers(30, size=size)] * rng.uniform(0.5, 1.5, (size, 120))


def recall(table, rows):
    reach = np.sort(table, axis=1)[:, [rows.shape[1] - 1]]
    return np.mean(np.take_along_axis(table, rows, 1) <= reach * (1 + 1e-5))


@pytest.fixture
def few_are_many(monkeypatch):
    effort = neighbors.Effort(exact_rows=40, bucket_rows=24, full_bucket=64, entries=150)
    monkeypatch.setattr(neighbors.index_rows, "__defaults__", (effort,))


@given(st.integers(0, 999), st.integers(2, 700), st.integers(1, 40), st.sampled_from(FORMS))
def test_few_rows_get_the_neighbours_of_a_full_comparison(seed, size, width, form):
    rng = np.random.default_rng(seed)
    X = rng.integers(-2, 3, (size, width)) * (rng.random((size, width)) < 0.5)
    count, table = int(rng.integers(1, min(size, 60))), to_others(X)
    distances, rows = lists_of(neighbor_graph(form(X), count))
    assert_allclose(distances, np.sort(table, axis=1)[:, :count], rtol=1e-6)
    assert_allclose(distances, np.take_along_axis(table, rows, 1), rtol=1e-6)
    assert all(len(set(row)) == count for row in rows.tolist())


@pytest.mark.parametrize(("scale", "offset"), [(1, 1e9), (1e-25, 0), (1e25, 0), (1e200, 0)])
def test_neither_the_unit_nor_the_origin_matters(scale, offset):
    X = np.random.default_rng(0).normal(size=(300, 5))
    expected = to_others(X).argsort(axis=1)[:, :4]
    assert_array_equal(lists_of(neighbor_graph(X * scale + offset, 4))[1], expected)


@pytest.mark.usefixtures("few_are_many")
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("count", [5, 40])
def test_many_rows_get_nearly_all_and_the_same_on_any_threads(form, count):
    X = clumps(2500)
    table = to_others(X)
    one, three = (lists_of(neighbor_graph(form(X), count, n_jobs=n)) for n in (1, 3))
    assert_array_equal(one, three)
    assert_allclose(one[0], np.take_along_axis(table, one[1], 1), rtol=1e-4)
    assert recall(table, one[1]) > 0.95
    assert all(len(set(row)) == count for row in one[1].tolist())


@pytest.mark.usefixtures("few_are_many")
@pytest.mark.parametrize("form", FORMS)
def test_a_new_rows_answer_does_not_depend_on_its_company(form):
    X, new = np.split(clumps(2200), [2000])
    index = neighbors.index_rows(neighbors.searchable(form(X)), 15, 2)[0]
    queries = neighbors.searchable(form(new), like=index.points)
    found = index.search(queries, 8, 2).rows
    assert recall(cdist(new, X), found) > 0.95
    assert_array_equal(index.search(queries[7:8], 8, 1).rows[0], found[7])


@pytest.mark.usefixtures("few_are_many")
@pytest.mark.parametrize("form", FORMS)
def test_a_heap_of_copies_lies_at_distance_zero(form):
    X = np.vstack([np.ones((1500, 3)), np.zeros((400, 3)), np.eye(3) * 9])
    distances, rows = lists_of(neighbor_graph(form(X), 6))
    assert not distances[:1900].any()
    assert (rows != np.arange(len(X))[:, None]).all()


@pytest.mark.parametrize(
    ("X", "count", "message"),
    [([[0], [np.nan]], 1, "NaN"), ([[0], [1]], 2, "n_neighbors"), ([[0]], 1, "minimum of 2")],
)
def test_what_has_no_answer_is_refused(X, count, message):
    with pytest.raises(ValueError, match=message):
        neighbor_graph(X, count)
