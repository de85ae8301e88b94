import networkx as nx
import numpy as np
import pytest
import textbook.maps
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import pysom
from pysom import SOM, KernelSOM, MedianSOM, RelationalSOM
from pysom.maps import clusters, grouping
from pysom.maps.grid import Grid
from pysom.maps.training import presentation_order

MAPS = [
    SOM(),
    KernelSOM(kernel="linear"),
    KernelSOM(kernel="rbf", algorithm="online"),
    RelationalSOM(metric="sqeuclidean"),
    MedianSOM(metric="sqeuclidean"),
]
every_map = pytest.mark.parametrize("som", MAPS, ids=repr)
RADII = np.geomspace(1.5, 0.7, 3)


@st.composite
def problems(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    shape = draw(st.integers(1, 5)), draw(st.integers(2, 5))
    topology = draw(st.sampled_from(["rectangular", "hexagonal"]))
    X = rng.normal(size=(draw(st.integers(60, 90)), draw(st.sampled_from([2, 7, 40, 130]))))
    start = rng.permutation(len(X))[: shape[0] * shape[1]]
    options = {"shape": shape, "topology": topology, "n_epochs": 3, "radius": (1.5, 0.7)}
    return X, rng.uniform(0.2, 3, len(X)), start, textbook.maps.positions(shape, topology), options


def assert_results(som, squared, weights, places):
    winners, *errors = textbook.maps.errors(squared, weights, places, 0.7)
    assert_array_equal(som.labels_, winners)
    assert_allclose(
        [som.quantization_error_, som.topographic_error_, som.energy_], errors, atol=1e-7
    )
    assert_allclose(som.hits_, np.bincount(winners, weights, len(places)))


@given(problems())
def test_som_equals_the_textbook(problem):
    X, weights, start, places, options = problem
    som = SOM(init=X[start], **options).fit(X, sample_weight=weights)
    codebook = textbook.maps.batch_som(X, weights, X[start], places, RADII)
    assert_allclose(som.codebook_, codebook, atol=1e-10)
    assert_results(som, textbook.maps.squared_distances(X, codebook), weights, places)
    is_next = np.isclose(textbook.maps.squared_distances(places, places), 1)
    assert_allclose(
        som.u_matrix().ravel(),
        (cdist(codebook, codebook) * is_next).sum(1) / is_next.sum(1),
        atol=1e-9,
    )


@given(problems())
def test_batch_kernel_and_relational_soms_equal_the_textbook(problem):
    X, weights, start, places, options = problem
    K = np.exp(-textbook.maps.squared_distances(X, X) / X.shape[1])
    gamma = textbook.maps.batch_kernel_som(K, weights, np.eye(len(K))[start], places, RADII)
    for kind, matrix in [(KernelSOM, K), (RelationalSOM, pysom.kernel_to_dissimilarity(K))]:
        som = kind(init=start, **options).fit(matrix, sample_weight=weights)
        assert_allclose(som.mixtures_, gamma, atol=1e-12)
        assert_results(som, textbook.maps.kernel_distances(K, gamma), weights, places)


@given(problems())
def test_online_kernel_som_equals_the_textbook(problem):
    X, weights, start, places, options = problem
    K, rng, rates = X @ X.T, np.random.default_rng(1), (0.9, 0.1)
    order = np.concatenate([presentation_order(weights, rng) for _ in range(3)])
    steps = (np.geomspace(*ends, len(order), endpoint=False) for ends in (options["radius"], rates))
    gamma = textbook.maps.online_kernel_som(K, np.eye(len(K))[start], places, order, *steps)
    som = KernelSOM(algorithm="online", init=start, learning_rate=rates, random_state=1, **options)
    assert_allclose(som.fit(K, sample_weight=weights).mixtures_, gamma, atol=1e-10)


@given(problems())
def test_median_som_equals_the_textbook(problem):
    X, weights, start, places, options = problem
    D = cdist(X, X, "cityblock")
    som = MedianSOM(init=start, **options).fit(D, sample_weight=weights)
    assert_array_equal(som.medians_, textbook.maps.median_som(D, weights, start, places, RADII))
    assert_results(som, D[:, som.medians_], weights, places)


@pytest.mark.parametrize("init", ["pca", "random"])
@pytest.mark.parametrize("size", [40, 900])
def test_a_linear_kernel_gives_the_vector_som(init, size):
    X = np.random.default_rng(0).normal(size=(size, 5)) * [3, 2, 1, 1, 1] + 4
    som, kernel = (
        m.set_params(shape=(4, 5), init=init, random_state=0).fit(X) for m in map(clone, MAPS[:2])
    )
    assert_allclose(kernel.mixtures_ @ X, som.codebook_, atol=1e-8)
    assert_allclose(kernel.u_matrix(), som.u_matrix(), atol=1e-7)
    assert_array_equal(kernel.predict(X + 0.3), som.predict(X + 0.3))


def test_hexagonal_neighbours_are_all_1_apart():
    grid = Grid((3, 3), "hexagonal")
    assert len(grid.pairs()) == 16
    assert len(grid.pairs(0.999)) == 0


@every_map
@pytest.mark.parametrize("n_epochs", [1, 2])
def test_winners_belong_to_the_final_prototypes(som, n_epochs):
    X = np.random.default_rng(0).normal(size=(200, 3))
    som = clone(som).set_params(n_epochs=n_epochs, random_state=0).fit(X)
    assert_array_equal(som.labels_, som.predict(X))
    assert len(som.history_["quantization_error"]) == n_epochs


@every_map
@pytest.mark.parametrize("X", [[[0], [0], [1]], [[5]], [[2, 2]] * 4])
@pytest.mark.parametrize("radius", [0.001, "auto"])
def test_fewer_items_than_units_stay_finite(som, X, radius):
    som = clone(som).set_params(shape=(10, 10), radius=radius, n_epochs=2, random_state=0).fit(X)
    assert np.isfinite([*som.u_matrix().ravel(), som.quantization_error_, som.energy_]).all()
    assert_array_equal(som.labels_, som.predict(X))
    assert len(som.clusters()) == len(X)


@every_map
def test_threads_change_no_bit(som):
    size = 2500 if isinstance(som, SOM) else 600
    X = np.tile(np.random.default_rng(0).normal(size=(size, 9)), (2, 1))
    first, *others = (
        clone(som).set_params(n_epochs=3, random_state=0, n_jobs=n).fit(X) for n in (1, 2, 3, 8)
    )
    for other in others:
        assert_array_equal(other.u_matrix(), first.u_matrix())
        assert_array_equal(other.labels_, first.labels_)
        assert other.energy_ == first.energy_


@pytest.mark.parametrize("width", [4, 300])
@pytest.mark.parametrize(("scale", "offset"), [(1, 1e4), (1e30, 0), (1e-30, 0)])
def test_float32_finds_true_winners_at_any_scale(scale, offset, width):
    X = (np.random.default_rng(0).normal(size=(300, width)) * scale + offset).astype(np.float32)
    som = SOM(shape=(6, 6), random_state=0).fit(X)
    distances = cdist(X, som.codebook_)
    assert som.codebook_.dtype == np.float32
    assert_allclose(distances[np.arange(300), som.labels_], distances.min(axis=1), rtol=1e-5)
    assert som.quantization_error_ == pytest.approx(distances.min(axis=1).mean(), rel=1e-5)


@pytest.mark.parametrize("som", [MAPS[0], MAPS[1], *MAPS[3:]], ids=repr)
def test_clusters_find_the_number_of_blobs(som):
    X, y = make_blobs(400, 6, centers=5, random_state=0)
    som = clone(som).set_params(random_state=0).fit(X)
    assert adjusted_rand_score(y, som.clusters()) == 1
    assert len(set(som.clusters(3))) == 3


@given(st.integers(0, 1000), st.integers(1, 8))
def test_weighted_ward_is_ward_on_repeated_points(seed, count):
    rng = np.random.default_rng(seed)
    points, weights = rng.normal(size=(15, 3)), rng.integers(1, 5, 15)
    ours = clusters.cut(clusters.ward_merges(cdist(points, points, "sqeuclidean"), weights), count)
    scipys = fcluster(linkage(points.repeat(weights, axis=0), "ward"), count, "maxclust")
    assert adjusted_rand_score(ours.repeat(weights), scipys) == 1


def test_a_dissimilarity_that_is_not_euclidean_still_converges():
    D = nx.floyd_warshall_numpy(nx.connected_watts_strogatz_graph(150, 4, 0.3, seed=0)) ** 2
    assert np.linalg.eigvalsh(D.mean(0) + D.mean(1)[:, None] - D - D.mean())[0] < -1
    for som in (RelationalSOM(shape=(4, 4), n_epochs=40), MedianSOM(shape=(4, 4), n_epochs=40)):
        errors = som.set_params(random_state=0).fit(D).history_["quantization_error"]
        assert errors[-1] < errors[0]
        assert abs(errors[-1] - errors[-2]) < 0.02 * errors[-1]


def test_callables_on_sets_and_on_items_agree():
    X = np.random.default_rng(0).normal(size=(30, 3))
    kernels = ["linear", lambda A, B: A @ B.T, lambda a, b: float(sum(a * b))]
    first, *others = (
        KernelSOM(kernel=kernel, random_state=0).fit(X).predict(X + 0.1) for kernel in kernels
    )
    assert_array_equal(others, [first, first])


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize(
    ("kind", "place", "value", "message"),
    [
        (KernelSOM, (2, 150), np.nan, r"K\[2, 150\] is nan"),
        (KernelSOM, (150, 2), np.inf, r"K\[150, 2\] is inf"),
        (KernelSOM, (199, 3), 7.0, r"not symmetric: K\[3, 199\] is 1.0"),
        (MedianSOM, (4, 1), -1.0, r"D\[4, 1\] is -1.0.*negative"),
        (RelationalSOM, (4, 4), 1.0, r"D\[4, 4\].*must be 0"),
    ],
)
def test_a_bad_matrix_says_where(kind, place, value, message, order):
    matrix = np.array(1 - np.eye(200), order=order)
    kind(n_epochs=1).fit(matrix + np.random.default_rng(0).normal(0, 1e-9, matrix.shape))
    matrix[place] = value
    with pytest.raises(ValueError, match=message):
        kind().fit(matrix)


def test_other_bad_input_is_named():
    with pytest.raises(ValueError, match="must be square"):
        KernelSOM().fit(np.ones((3, 2)))
    with pytest.raises(ValueError, match=r"sample_weight\[1\] is -1"):
        SOM().fit(np.eye(2), sample_weight=[1, -1])
    with pytest.raises(ValueError, match=r"shape must be .*; got \(0, 3\)"):
        SOM(shape=(0, 3)).fit(np.eye(2))


@parametrize_with_checks([SOM(n_epochs=3)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_clusters_follow_each_new_fit_and_cannot_be_spoilt_by_the_caller():
    rng, som = np.random.default_rng(0), SOM(shape=(6, 6), random_state=0)
    for count in (2, 4):
        X = np.eye(4)[np.arange(200) % count] + rng.normal(0, 0.02, (200, 4))
        som.fit(X).unit_clusters()[:] = 0
        assert np.bincount(som.clusters()).tolist() == [200 // count] * count


@given(st.integers(2, 80), st.integers(0, 99))
def test_the_clearest_cut_has_the_best_silhouette_of_the_items(n_units, seed):
    rng = np.random.default_rng(seed)
    points, hits = rng.normal(size=(n_units, 2)), rng.integers(1, 4, n_units)
    squared, units = cdist(points, points, "sqeuclidean"), np.arange(n_units).repeat(hits)
    distances, merges = np.sqrt(squared + 0.1), clusters.ward_merges(squared, hits.astype(float))

    def silhouette(groups):
        own, between = groups[units], distances[np.ix_(units, units)]
        means = np.array([between[:, own == group].mean(axis=1) for group in np.unique(own)]).T
        is_own = own[:, None] == np.unique(own)
        inside, outside = means[is_own], np.where(is_own, np.inf, means).min(axis=1)
        return np.mean((outside - inside) / np.maximum(inside, outside))

    best = max(silhouette(clusters.cut(merges, n)) for n in range(2, min(n_units, 64) + 1))
    assert silhouette(grouping.clearest_cut(merges, distances, hits, 64)) == pytest.approx(best)
