import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, sparse
from scipy.sparse.csgraph import laplacian
from sklearn.metrics import normalized_mutual_info_score as nmi
from sklearn.metrics.cluster import contingency_matrix
from sklearn.preprocessing import normalize

import pysom
from pysom import Graph, GraphSOM, diffusion_kernel
from pysom.datasets import make_clique_graph, make_planted_partition
from pysom.graphs import embedding

laplacians = pytest.mark.parametrize("kind", ["combinatorial", "normalized"])


def test_every_container_gives_the_same_graph():
    arcs = nx.MultiDiGraph([(0, 1), (0, 1), (1, 0), (2, 1, {"weight": 0.5})])
    matrix = nx.to_numpy_array(arcs)
    other = igraph.Graph([(0, 1), (0, 1), (1, 0), (2, 1)], edge_attrs={"weight": [1, 1, 1, 0.5]})
    for data in (arcs, other, matrix, sparse.coo_array(matrix), matrix + matrix.T):
        assert Graph(data).adjacency.toarray().tolist() == [[0, 3, 0], [3, 0, 0.5], [0, 0.5, 0]]
    with pytest.raises(ValueError, match=r"\[1, 0\] is -1.0, which is negative"):
        Graph([[0, 1], [-1, 0]])
    with pytest.raises(ValueError, match=r"edge \(0, 1\).*not a number"):
        Graph(nx.Graph([(0, 1, {"weight": "heavy"})]))


@laplacians
@given(
    st.integers(0, 1000),
    st.integers(1, 200),
    st.sampled_from([0.006, 0.03, 0.7]),
    st.sampled_from([0, 0.1, 2, 60]),
)
def test_diffusion_equals_scipys_exponential(kind, seed, size, density, beta):
    arcs = sparse.random(size, size, density, random_state=seed).toarray()
    expected = linalg.expm(-beta * laplacian(arcs + arcs.T, normed=kind == "normalized"))
    for method in ("auto", "expm"):
        assert_allclose(
            diffusion_kernel(arcs + arcs.T, beta, laplacian=kind, method=method),
            expected,
            atol=1e-11,
        )


@laplacians
def test_isolated_vertices_keep_their_heat(kind):
    K = diffusion_kernel([[0, 1, 0], [1, 0, 0], [0, 0, 0]], 1, laplacian=kind)
    assert_allclose(K, [[0.567668, 0.432332, 0], [0.432332, 0.567668, 0], [0, 0, 1]], atol=1e-6)
    assert_array_equal(diffusion_kernel(np.zeros((3, 3)), laplacian=kind), np.eye(3))


@pytest.mark.parametrize("size", [3, 200])
@pytest.mark.parametrize("weight", [1e6, 1e12])
def test_a_weak_link_between_heavy_rings_stays_accurate(size, weight):
    # Two rings joined rung by rung are a product of graphs, whose kernel is a Kronecker product.
    ring, rung = nx.to_numpy_array(nx.cycle_graph(size)), np.array([[0, 1], [1, 0]])
    graph = np.kron(np.eye(2), weight * ring) + np.kron(rung, np.eye(size))
    expected = np.kron(linalg.expm(-0.5 * laplacian(rung)), np.full((size, size), 1 / size))
    assert_allclose(diffusion_kernel(graph, 0.5), expected, atol=1e-10)


def test_one_step_of_the_embedding_is_the_normalised_kernel():
    graph = make_planted_partition(300, 2000, 4, random_state=0)[0]
    roots = normalize(np.sqrt(graph.adjacency.sum(axis=0).A))
    K = diffusion_kernel(graph, 4, laplacian="normalized") - roots.T @ roots
    expected = K / np.sqrt(np.outer(K.diagonal(), K.diagonal()))
    for is_exact, error in [(True, 0.01), (False, 0.16)]:
        diffusion = embedding.Diffusion(
            graph.adjacency, graph.core().degrees, is_exact, np.random.default_rng(0), 2
        )
        diffusion.advance(4)
        assert np.abs(diffusion.points @ diffusion.points.T - expected).mean() < error


def test_exact_and_matrix_free_agree():
    graph, truth = make_planted_partition(600, 5000, 6, mixing=0.25, random_state=0)
    exact, free = (
        GraphSOM(method=method, random_state=0).fit(graph) for method in ("exact", "matrix_free")
    )
    assert nmi(exact.clusters(), free.clusters()) > 0.98
    assert nmi(truth, free.clusters()) > 0.98


def test_threads_change_no_bit():
    graph = make_planted_partition(3000, 15_000, 8, random_state=0)[0]
    first, second = (GraphSOM(random_state=0, n_jobs=n).fit(graph) for n in (1, 3))
    assert_array_equal(first.positions_, second.positions_)
    assert_array_equal(first.codebook_, second.codebook_)
    for beta in (0.1, 5000):
        assert_array_equal(
            *(diffusion_kernel(graph.subgraph(slice(700)), beta, n_jobs=n) for n in (1, 3))
        )


def test_results_agree_with_networkx():
    graph = nx.disjoint_union(nx.les_miserables_graph(), nx.path_graph(3))
    graph.add_edge(0, 0, weight=4), graph.add_node(99)
    som, vertices = GraphSOM(random_state=0).fit(graph), np.array(graph)
    for count in (None, 3):
        groups = som.clusters(count)
        expected = nx.community.modularity(graph, [vertices[groups == g] for g in set(groups)])
        assert som.modularity(count) == pytest.approx(expected)
    assert len(set(som.clusters(3))) == 3
    units = som.unit_graph()
    assert sum(size for _, size in units.nodes(data="size")) == len(graph)
    assert units.size("weight") + sum(
        w for _, w in units.nodes(data="inside_weight")
    ) == graph.size("weight")
    assert np.abs(som.positions_ - som.grid_.positions[som.labels_]).max() < 0.5
    assert len(np.unique(som.positions_, axis=0)) == len(graph)


def test_small_components_do_not_touch_the_large_one():
    large = make_planted_partition(400, 3000, 4, random_state=0)[0].adjacency
    whole = sparse.block_diag([large, *[[[0, 1], [1, 0]]] * 300, sparse.csr_matrix((500, 500))])
    alone, together = (GraphSOM(random_state=0).fit(graph) for graph in (large, whole))
    assert together.shape_ == (alone.shape_[0] + 1, alone.shape_[1])
    assert nmi(together.clusters(4)[:400], alone.clusters(4)) == 1
    assert together.labels_[:400].max() < alone.grid_.n_units <= together.labels_[400:].min()


@pytest.mark.parametrize("shape", ["auto", (1, 1), (3, 3)])
@pytest.mark.parametrize(
    "graph",
    [
        nx.empty_graph(1),
        nx.empty_graph(5),
        nx.path_graph(2),
        nx.Graph({0: [1], 2: []}),
        nx.star_graph(600),
        nx.complete_graph(9),
        nx.path_graph(700),
        nx.Graph([(0, 0)]),
        nx.caveman_graph(30, 4),
        nx.Graph([(0, 1, {"weight": 1e90}), (1, 2, {"weight": 1e-200}), (2, 3)]),
    ],
    ids=str,
)
def test_every_vertex_of_any_graph_is_placed(graph, shape):
    som = GraphSOM(shape=shape, random_state=0).fit(graph)
    assert som.positions_.shape == (len(graph), 2)
    assert np.isfinite([*som.positions_.ravel(), som.modularity_, *som.u_matrix().ravel()]).all()
    assert len(som.clusters()) == len(som.clusters(1)) == som.hits_.sum() == len(graph)


@pytest.mark.parametrize(
    ("options", "least"),
    [
        ({}, 0.98),
        ({"method": "kernel"}, 0.9434),
        ({"algorithm": "online"}, 0.7984),
        ({"algorithm": "median"}, 0.7789),
    ],
)
def test_purity_on_the_slides_graphs(options, least):
    som, purities = GraphSOM(shape=(3, 3), random_state=0, **options), []
    for graph, cliques in (make_clique_graph(random_state=seed) for seed in range(50)):
        purities.append(
            contingency_matrix(cliques, som.fit(graph).labels_).max(axis=0).sum() / len(graph)
        )
    assert np.mean(purities) >= least


@pytest.mark.parametrize(
    ("name", "key", "least"),
    [
        ("football", "value", 0.894),
        ("polbooks", "value", 0.544),
        ("polblogs", "value", 0.602),
        ("cora", "gt", 0.452),
    ],
)
def test_known_communities_are_found(data, name, key, least):
    graph = pysom.read_graph(data / "graphs" / f"{name}.gml").largest_component()
    truth = graph.attributes[key]
    assert nmi(truth, GraphSOM(random_state=0).fit(graph).clusters(len(set(truth)))) >= least
