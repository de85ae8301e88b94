"""Where GraphSOM puts things, and what it says of them."""

import csv
import datetime
import json

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import pysom
from pysom import Graph, GraphSOM
from pysom.cli import main
from pysom.cli.arguments.graphs import FORMATS
from pysom.graphs import readers


def fit(graph, **options):
    return GraphSOM(random_state=0, **options).fit(graph)


@pytest.mark.parametrize(
    ("graph", "options"),
    [
        (nx.powerlaw_cluster_graph(900, 2, 0.6, seed=0), {}),
        (nx.powerlaw_cluster_graph(6000, 2, 0.6, seed=0), {"topology": "hexagonal"}),
        (nx.ring_of_cliques(60, 5), {"shape": (4, 5)}),
        (nx.caveman_graph(5000, 3), {"n_epochs": 3}),
    ],
    ids=["vertices", "cells", "more communities than units", "trained on a sample"],
)
def test_each_community_lies_on_one_patch(graph, options):
    som = fit(graph, **options)
    groups = som.clusters()
    for group in range(min(groups.max() + 1, 100)):
        units = np.unique(som.labels_[groups == group])
        first, second = np.meshgrid(units, units)
        touches = som.grid_.touch(first.ravel(), second.ravel()).reshape(first.shape)
        assert connected_components(touches)[0] == 1
    assert np.count_nonzero(som.hits_) > som.grid_.n_units / 2


@pytest.mark.parametrize("size", [800, 6000])
def test_the_map_of_a_plane_keeps_its_distances(size):
    graph = nx.random_geometric_graph(size, (3.5 / size) ** 0.5, seed=0)
    places = np.array([place for _, place in graph.nodes(data="pos")])
    distances = pdist(places[:800]), pdist(fit(graph).positions_[:800])
    assert np.corrcoef(distances)[0, 1] > 0.6


@pytest.mark.parametrize(
    ("name", "least"), [("football", 0.74), ("polbooks", 0.67), ("polblogs", 0.3), ("cora", 0.84)]
)
def test_most_edges_of_real_graphs_are_short(data, name, least):
    graph = pysom.read_graph(data / "graphs" / f"{name}.gml").largest_component()
    som, edges = fit(graph), graph.adjacency.tocoo()
    assert som.grid_.touch(som.labels_[edges.row], som.labels_[edges.col]).mean() > least


def test_ties_between_clusters_and_units_add_up():
    graph = nx.les_miserables_graph()
    graph.add_edge("Valjean", "Valjean", weight=3)
    som, ends = fit(graph), nx.to_numpy_array(graph)
    ends += np.diag(ends.diagonal())
    for edges, groups in [
        (som.cluster_edges(), som.clusters()),
        (som.cluster_edges(9), som.clusters(9)),
        (som.unit_edges_, som.labels_),
    ]:
        members = np.eye(edges.shape[0])[groups]
        assert_allclose(edges.toarray(), members.T @ ends @ members)


@pytest.mark.parametrize("kind", ["gexf", "graphml"])
def test_networkx_writes_the_unit_graph(tmp_path, kind):
    som = fit(nx.les_miserables_graph())
    units = som.unit_graph()
    getattr(nx, f"write_{kind}")(units, tmp_path / "units")
    back = getattr(nx, f"read_{kind}")(tmp_path / "units")
    assert sum(size for _, size in back.nodes(data="size")) == 77
    assert back.size("weight") == units.size("weight")
    unit = int(som.labels_[0])
    own = back.nodes[str(unit)]
    assert (own["x"], own["y"]) == tuple(som.grid_.positions[unit])
    assert json.loads(own["members"])[0] == som.names_[0]


def test_no_state_survives_a_refit():
    graph = nx.karate_club_graph()
    som = fit(graph)
    for options in ({"method": "kernel"}, {"algorithm": "median"}, GraphSOM().get_params()):
        som.set_params(**options).set_params(random_state=0).fit(graph)
        fresh = clone(som).fit(graph)
        assert vars(som).keys() == vars(fresh).keys()
        assert_array_equal(som.u_matrix(), fresh.u_matrix())


def test_the_slides_map_is_the_kernel_som_of_the_diffusion_kernel():
    graph = nx.karate_club_graph()
    plain = pysom.KernelSOM(kernel="precomputed", shape=(3, 3), random_state=0)
    plain.fit(pysom.diffusion_kernel(graph, 0.1))
    som = fit(graph, method="kernel", shape=(3, 3))
    assert_array_equal(som.labels_, plain.labels_)
    assert som.energy_ == plain.energy_


def test_scikit_learn_can_search_and_chain():
    adjacency, whole = Graph(nx.les_miserables_graph()).adjacency, range(77)
    options = {"resolution": [0.1, 1, 8]}
    search = GridSearchCV(GraphSOM(random_state=0), options, cv=[(whole, whole)]).fit(adjacency)
    assert search.best_params_ == {"resolution": 1}
    assert search.best_score_ == pytest.approx(search.best_estimator_.modularity_)
    chain = make_pipeline(FunctionTransformer(Graph), GraphSOM(random_state=0))
    assert_array_equal(chain.fit_predict(adjacency), fit(adjacency).labels_)
    with pytest.raises(ValueError, match="fitted on 77"):
        chain.score(np.ones((3, 3)))


def two_teams():
    graph, rng = nx.barbell_graph(20, 0), np.random.default_rng(0)
    for vertex, own in graph.nodes.items():
        own["team"] = None if vertex == 0 else "red" if vertex < 20 else "blue"
        own["age"] = rng.normal(30 if vertex < 20 else 50, 3)
        own |= {"noise": rng.normal(), "coin": int(rng.integers(2)), "row": vertex}
        own["user_id"] = 1000 + 7 * vertex
    graph.edges[3, 4]["weight"] = 5
    graph.edges[3, 5]["weight"] = 2
    return graph


def test_describe_gives_central_members_and_marking_values():
    red, blue = fit(two_teams()).describe()
    assert (red.number, red.size, red.examples[:3]) == (0, 20, ["3", "4", "5"])
    assert (red.name, blue.name) == ("low age, around vertex 3", "team = blue, around vertex 20")
    assert "team = red (95% against 0%)" in red.traits
    assert [trait.split(" (")[0] for trait in blue.traits] == ["team = blue", "high age"]


def test_describe_needs_no_attributes_and_names_differ():
    som = fit(Graph(nx.ring_of_cliques(4, 5), names=["same"] * 20))
    clusters = som.describe(3)
    assert [cluster.size for cluster in clusters] == np.bincount(som.clusters(3)).tolist()
    assert len({cluster.name for cluster in clusters}) == 3


def test_a_model_with_any_attributes_is_saved_whole(tmp_path):
    graph = two_teams()
    for vertex, own in graph.nodes.items():
        own |= {"born": datetime.date(2000, 1, 1 + vertex // 20), "pos": (vertex, 0), "tags": {1}}
    som = fit(graph)
    pysom.save(som, tmp_path / "model.pysom")
    loaded = pysom.load(tmp_path / "model.pysom")
    assert loaded.describe(3) == som.describe(3)
    assert "born = 2000-01-02 (100% against 0%)" in loaded.describe()[1].traits


def test_a_model_of_format_1_describes_itself(request):
    som = pysom.load(request.config.rootpath / "tests/models/v1/GraphSOM.pysom")
    assert [cluster.size for cluster in som.describe()] == [4, 4]
    assert som.modularity(2) == pytest.approx(som.modularity_)
    assert som.cluster_edges().sum() == som.unit_edges_.sum() == 42
    assert sum(size for _, size in som.unit_graph().nodes(data="size")) == 8


def test_the_command_joins_vertices_and_writes_them_back(tmp_path, capsys):
    edges, people = tmp_path / "edges.csv", tmp_path / "people.csv"
    edges.write_text("source,target\n" + "".join(f"{a},{b}\n" for a, b in two_teams().edges))
    rows = [f"{v},p{v},{'red' if v < 20 else 'blue'},{v % 2 or ''}\n" for v in range(40)]
    people.write_text("id,name,team,x\n" + "".join(rows))
    outputs = [tmp_path / f"out.{suffix}" for suffix in ("csv", "gexf", "graphml")]
    options = [
        "--vertices",
        people,
        "--class-attribute",
        "team",
        *(f"-o{path}" for path in outputs),
    ]
    assert not main(["graph", str(edges), *map(str, options)])
    assert "team: red (100%)" in capsys.readouterr().err
    table = list(csv.DictReader(outputs[0].read_text().splitlines()))
    assert [table[0][key] for key in ("vertex", "team", "original_x")] == ["p0", "red", ""]
    for graph in (nx.read_gexf(outputs[1]), nx.read_graphml(outputs[2])):
        assert graph.number_of_edges() == 381
        pairs = {(own["team"], own["community"]) for own in graph.nodes.values()}
        assert pairs == {("red", 0), ("blue", 1)}
    drawn = [own["viz"] for own in nx.read_gexf(outputs[1]).nodes.values()]
    assert len({str(each["color"]) for each in drawn}) == 2
    assert len({str(each["position"]) for each in drawn}) == 40


def test_the_command_offers_every_format():
    assert set(FORMATS) == set(readers.FORMATS)


def test_only_the_first_clusters_can_be_described():
    som = GraphSOM(random_state=0).fit(nx.les_miserables_graph())
    assert som.describe(top=2) == som.describe()[:2]
