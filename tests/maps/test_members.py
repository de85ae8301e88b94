"""What SOM and TreeSOM share: clusters from the graph of neighbours, scores and look-alikes."""

import numpy as np
import pandas as pd
import pytest
import textbook.members
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, make_blobs, make_moons
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

import pysom
from pysom import SOM
from pysom.maps.communities.network import Network
from pysom.maps.communities.stability import node_stabilities, repeat_search
from pysom.maps.grid import Grid
from pysom.maps.members import LookAlikes, Members
from pysom.maps.patches import grow_patches


@pytest.fixture(scope="module")
def blobs():
    X, y = make_blobs([300, 200, 100, 60], 6, random_state=1)
    return X, y, SOM(random_state=0).fit(X)


@given(st.integers(0, 999), st.integers(2, 14), st.floats(0.1, 1))
def test_communities_merge_by_the_strength_of_their_ties(seed, size, density):
    rng = np.random.default_rng(seed)
    ties = np.triu(rng.random((size, size)) * (rng.random((size, size)) < density), 1)
    ties += ties.T + np.diag(rng.random(size))  # or all leaves of one node would tie
    merges = Network.of_groups(sparse.csr_matrix(ties), 1).strongest_merges(np.zeros(size, int))

    def made(merges):
        members = [{row} for row in range(size)]
        for kept, absorbed in merges:
            members[kept] = members[kept] | members[absorbed]
            yield members[kept]

    assert list(made(merges)) == list(made(textbook.members.strongest_merges(ties)))


@given(st.integers(0, 999), st.integers(10, 80))
def test_stability_is_the_mean_best_match_in_the_repeats(seed, size):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(size, 2))
    tied = LookAlikes(points, Members(points, np.ones(size)), 1).tied()
    cells = tied.network.communities(rng)
    merges = tied.contracted(cells).merges([])
    repeats = repeat_search(tied, tied.network.components(), rng)
    nodes = textbook.members.nodes(cells, merges, np.arange(size))
    expected = [textbook.members.stability(node, repeats) for node in nodes]
    assert_allclose(node_stabilities(cells, merges, repeats), expected, rtol=1e-5)


@given(st.integers(0, 999), st.integers(1, 20), st.sampled_from(["rectangular", "hexagonal"]))
def test_each_cluster_gets_one_connected_patch(seed, count, topology):
    rng, grid = np.random.default_rng(seed), Grid((5, 6), topology)
    sizes = rng.integers(1, 40, count)
    owners, pairs = grow_patches(rng.random((count, 30)), sizes, sizes * 2.0, grid), grid.pairs()
    touching = grid.symmetric(pairs, np.ones(len(pairs))).tocsr()
    for cluster, size in enumerate(sizes):
        units = np.flatnonzero(owners == cluster)
        assert 1 <= len(units) <= size
        assert connected_components(touching[units][:, units])[0] == 1


@given(st.integers(0, 999), st.integers(2, 200))
def test_scores_and_neighbours_follow_their_definitions(seed, size):
    X = np.random.default_rng(seed).normal(size=(size, 3))
    som = SOM(shape=(2, 2), n_epochs=1, random_state=0).fit(X)
    assert_allclose(som.score_samples(), textbook.members.scores(X), rtol=1e-6)
    assert_allclose(som.score_samples(X), som.score_samples(), rtol=1e-6)
    assert_array_equal(som.kneighbors(n_neighbors=1)[1][:, 0], cdist(X, X).argsort()[:, 1])


def test_plain_groups_are_found_and_are_stable(blobs):
    X, y, som = blobs
    assert_array_equal(som.clusters(), y)
    assert all(cluster.stability > 0.95 for cluster in som.describe())
    assert_array_equal(som.place(X + 0.01).clusters, y)
    assert_array_equal(som.labels_, cdist(X, som.codebook_).argmin(axis=1))


def test_groups_need_not_be_round():
    X, y = make_moons(600, noise=0.04, random_state=0)
    assert adjusted_rand_score(y, SOM(random_state=0).fit(X).clusters(2)) == 1
    X, y = load_digits(return_X_y=True)
    assert adjusted_mutual_info_score(y, SOM(random_state=0).fit(X).clusters()) > 0.85


def test_noise_gives_a_few_groups_that_are_called_unstable():
    noise = np.random.default_rng(0).normal(size=(2000, 10))
    clusters = SOM(random_state=0).fit(noise).describe()
    assert len(clusters) <= 8
    assert len(clusters) == 1 or np.mean([cluster.stability for cluster in clusters]) < 0.6


def test_each_item_lies_inside_its_unit(blobs):
    som = blobs[2]
    assert np.abs(som.positions_ - som.grid_.positions[som.labels_]).max() < 0.5


def test_any_groups_are_described(blobs):
    _, y, som = blobs
    described = som.describe(groups=np.array(["a", "b", "c", None])[y])
    assert [(each.name, each.size) for each in described] == [("a", 300), ("b", 200), ("c", 100)]
    assert all(each.traits and each.stability is None for each in described)


def test_a_row_with_no_value_has_no_cluster_and_no_score(blobs):
    X = np.vstack([blobs[0], np.full(6, np.nan)])
    som = SOM(random_state=0).fit(X)
    placed = som.place(X[-2:])
    assert som.clusters()[-2:].tolist() == placed.clusters.tolist() == [blobs[1][-1], -1]
    assert np.isnan(som.score_samples()[-2:]).tolist() == np.isnan(placed.scores).tolist() == [0, 1]


def test_one_more_row_leaves_the_clusters(blobs):
    X, y, _ = blobs
    som = SOM(random_state=0).fit(X).partial_fit(X[:1])
    assert len(som.describe()) == 4
    assert adjusted_rand_score(y, som.place(X).clusters) == 1


def test_threads_and_saving_change_no_answer(tmp_path):
    X = make_blobs(6000, 4, centers=9, random_state=0)[0]
    first, second = (SOM(n_clusters=5, random_state=0, n_jobs=n).fit(X) for n in (1, 3))
    pysom.save(first, tmp_path / "map.pysom")
    for other in (second, pysom.load(tmp_path / "map.pysom")):
        assert other.clusters().max() == 4
        assert other.describe() == first.describe()
        assert_array_equal(other.score_samples(X[:99] + 1), first.score_samples(X[:99] + 1))


def test_a_real_tables_clusters_hardly_depend_on_the_seed(data):
    rows = pd.read_csv(data / "tables/churn.csv.gz").iloc[:, 3:-1]
    first, second = (SOM(scale=True, random_state=seed).fit(rows).clusters() for seed in (0, 1))
    assert adjusted_rand_score(first, second) > 0.8
