import random

import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import normalized_mutual_info_score as nmi

import pysom
from pysom import Graph, GraphSOM
from pysom.datasets import make_planted_partition
from pysom.graphs.communities import find_communities
from pysom.graphs.resolution import estimate_resolution
from pysom.maps.communities.network import Network
from tests.textbook import graphs as textbook

seeds = st.integers(0, 10_000)


def random_adjacency(seed, size, density):
    """Weighted, with loops, and with at least one edge."""
    arcs = sparse.random(size, size, density / 2, random_state=seed).toarray()
    arcs[0, -1] += 0.5
    return arcs + arcs.T


def network_of(data, threads=1):
    return Network.of_vertices(Graph(data).adjacency, threads)


def communities_of(data, resolution=None, threads=1):
    found = find_communities(network_of(data, threads), resolution, np.random.default_rng(0))
    return found.groups[found.of_vertices]


def count_pieces(adjacency, groups):
    edges = sparse.coo_matrix(adjacency)
    edges.data = edges.data * (groups[edges.row] == groups[edges.col])
    edges.eliminate_zeros()
    return connected_components(edges, directed=False)[0]


def cliques(*sizes):
    return nx.disjoint_union_all(map(nx.complete_graph, sizes))


@given(seeds, st.integers(2, 60), st.sampled_from([0.03, 0.2, 0.9]))
def test_a_networks_sums_follow_their_definitions(seed, size, density):
    adjacency = random_adjacency(seed, size, density)
    groups = np.random.default_rng(seed).integers(min(size, 5), size=size)
    network, members = network_of(adjacency), np.eye(5)[groups]
    ends = adjacency + np.diag(adjacency.diagonal())
    edges = network.contracted(groups, 5).edges()
    assert_allclose(edges.toarray(), members.T @ ends @ members)
    assert_allclose(Network.of_groups(edges, 1).edges().toarray(), edges.toarray())
    assert_allclose(network.modularity(groups, 2), textbook.modularity(adjacency, groups, 2))
    pieces = network.connected_pieces(groups)
    assert pieces.max() + 1 == count_pieces(adjacency, pieces) == count_pieces(adjacency, groups)


@given(seeds, st.integers(2, 14), st.sampled_from([0.1, 0.5]))
def test_merging_is_wards_method_along_edges(seed, size, density):
    adjacency, rng = random_adjacency(seed, size, density), np.random.default_rng(seed)
    points, sizes = rng.random((size, 3), np.float32), rng.integers(1, 9, size).astype(float)
    merges = network_of(adjacency).ward_merges(np.zeros(size), points, sizes)
    assert merges.tolist() == textbook.ward_along_edges(adjacency, points, sizes)


def test_the_best_partition_of_tiny_graphs_is_nearly_always_found():
    every, losses = np.array(list(textbook.partitions(7))), []
    for seed in range(30):
        adjacency, resolution = random_adjacency(seed, 7, 0.5), [0.5, 1, 2][seed % 3]
        best = max(textbook.modularity(adjacency, groups, resolution) for groups in every)
        found = communities_of(adjacency, resolution)
        losses.append(best - textbook.modularity(adjacency, found, resolution))
    assert np.count_nonzero(np.array(losses) > 1e-12) <= 2
    assert max(losses) < 0.02


def test_newmans_estimate_by_hand():
    # Two triangles and a bridge: 12/14 of the ends are within, where chance gives 1/2.
    network = network_of(nx.barbell_graph(3, 0))
    estimate = estimate_resolution(network, np.repeat([0, 1], 3))
    assert estimate == pytest.approx((12 / 7 - 2 / 7) / np.log(6))
    assert estimate_resolution(network, np.zeros(6, int)) is None


@given(seeds, st.integers(2, 120), st.sampled_from([0.01, 0.04, 0.3]), st.integers(1, 120))
def test_clusters_are_connected_and_respect_components(seed, size, density, count):
    adjacency, count = random_adjacency(seed, size, density), min(count, size)
    som = GraphSOM(n_epochs=3, random_state=seed).fit(adjacency)
    own, groups = som.clusters(), som.clusters(count)
    assert count_pieces(adjacency, own) == own.max() + 1
    assert_array_equal(np.unique(groups), np.arange(count))
    assert (np.diff(np.bincount(groups)) <= 0).all()
    assert som.modularity(count) == pytest.approx(textbook.modularity(adjacency, groups))
    n_components, components = connected_components(adjacency)
    if count >= n_components:
        assert count_pieces(adjacency, groups) == count
    elif np.bincount(components).max() <= 50 or n_components <= 20:  # few crumbs, if any
        assert count_pieces(adjacency, groups) == n_components


@pytest.mark.parametrize(("count", "size"), [(50, 10), (200, 20), (30, 5), (1500, 5)])
def test_every_clique_of_a_ring_is_found(count, size):
    groups = GraphSOM(random_state=0).fit(nx.ring_of_cliques(count, size)).clusters()
    assert groups.max() + 1 == count
    assert (groups.reshape(count, size) == groups[::size, None]).all()


@pytest.mark.parametrize("method", ["auto", "kernel"])
def test_components_are_kept_apart_before_any_is_cut(method):
    som = GraphSOM(method=method, random_state=0).fit(cliques(60, 5, 5))
    assert np.bincount(som.clusters(3)).tolist() == [60, 5, 5]
    assert np.bincount(som.clusters(2)).tolist() == [60, 10]


def test_a_few_small_components_never_cause_a_cut():
    graph = nx.disjoint_union(nx.barbell_graph(50, 0), nx.empty_graph(4))
    assert np.bincount(GraphSOM(random_state=0).fit(graph).clusters(2)).tolist() == [100, 4]


def test_many_crumbs_take_no_cluster_unless_there_is_one_for_each():
    graph = nx.disjoint_union(nx.barbell_graph(50, 0), nx.empty_graph(24))
    som = GraphSOM(random_state=0).fit(graph)
    assert np.bincount(som.clusters(2)).tolist() == [74, 50]
    assert np.bincount(som.clusters(25)).tolist() == [100] + [1] * 24
    with pytest.raises(ValueError, match="at most 124"):
        som.clusters(125)


def test_communities_do_not_depend_on_the_map():
    graph = nx.ring_of_cliques(40, 6)
    small, large = (GraphSOM(shape=(n, n), random_state=0).fit(graph) for n in (2, 12))
    assert_array_equal(small.clusters(), large.clusters())
    assert small.clusters().max() == 39


def test_a_higher_resolution_gives_more_communities():
    graph = nx.random_geometric_graph(1500, 0.05, seed=0)
    counts = [communities_of(graph, 4.0**power).max() for power in range(-2, 5)]
    assert (np.diff(counts) > 0).all()
    assert GraphSOM(resolution=3).fit(nx.karate_club_graph()).resolution_ == 3


@pytest.mark.parametrize(
    "graph",
    [
        igraph.Graph.Tree(6000, 8),
        igraph.Graph.Ring(6000),
        igraph.Graph.Lattice([80, 80]),
        igraph.Graph.from_networkx(nx.barabasi_albert_graph(5000, 3, seed=0)),
    ],
    ids=["tree", "ring", "lattice", "scale-free"],
)
def test_auto_keeps_modularity_where_no_small_communities_are_real(graph):
    random.seed(0)
    leiden = graph.community_leiden("modularity").modularity
    assert graph.modularity(communities_of(graph).tolist()) > leiden - 0.005


def test_auto_finds_groups_that_modularity_would_merge():
    graph, truth = make_planted_partition(15_000, 120_000, 500, mixing=0.3, random_state=0)
    assert nmi(truth, communities_of(graph.adjacency)) > 0.99
    assert nmi(truth, communities_of(graph.adjacency, 1)) < 0.95


def test_two_large_faint_groups_are_not_left_in_shreds():
    graph, truth = make_planted_partition(12_000, 85_000, 2, mixing=0.2, random_state=0)
    assert nmi(truth, communities_of(graph.adjacency)) > 0.85


def test_threads_change_no_bit_of_a_large_graphs_map():
    graph = make_planted_partition(70_000, 300_000, 40, random_state=0)[0]
    first, second = (GraphSOM(n_epochs=4, random_state=0, n_jobs=n).fit(graph) for n in (1, 3))
    assert_array_equal(first.clusters(), second.clusters())
    assert_array_equal(first.positions_, second.positions_)
    assert first.modularity_ == second.modularity_


@pytest.mark.parametrize("scale", [1e-200, 1e90])
def test_the_scale_of_the_weights_does_not_matter(scale):
    adjacency = Graph(nx.les_miserables_graph()).adjacency
    assert nmi(communities_of(adjacency * scale), communities_of(adjacency)) > 0.95


@pytest.mark.parametrize(
    ("name", "leiden"),
    [("cora.gml", 0.822), ("facebook_edges.csv.gz", 0.816), ("netscience.mtx", 0.955)],
)
def test_real_graphs_get_leidens_modularity_in_connected_communities(data, name, leiden):
    graph = pysom.read_graph(data / "graphs" / name)
    som = GraphSOM(random_state=0).fit(graph)
    assert som.modularity_ > leiden - 0.003
    assert count_pieces(graph.adjacency, som.clusters()) == som.clusters().max() + 1
