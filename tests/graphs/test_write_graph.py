import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from listed_edges import edges

from pysom import Graph, read_graph
from pysom.graphs.writing import formats, write_graph

NAMES = ['<b a="1">&amp;', "=1+1\n\t'é😀", "]]><!--"]
WEIGHTS = np.array([[0, 2.5, 0], [2.5, 0, 1e-9], [0, 1e-9, 3]])
OWN = {"age": [30, None, 4], "mass": [0.1, np.inf, 2], 'to"<wn': NAMES, "community": list("pqr")}
DRAWING = {
    "communities": np.array([0, 0, 1]),
    "positions": [[0, 0], [1, 0], [1, 0.5]],
    "colors": ["red", "#000080", (0, 1, 0)],
}
each_format = pytest.mark.parametrize("name", ["a.gexf", "a.graphml", "a.GEXF.gz", "a.graphml.gz"])


@pytest.fixture
def graph():
    return Graph(WEIGHTS, names=NAMES, attributes=OWN)


@each_format
def test_read_graph_gets_everything_back(tmp_path, graph, name):
    write_graph(tmp_path / name, graph, **DRAWING)
    again = read_graph(tmp_path / name)
    assert (again.names, edges(again)) == (NAMES, edges(graph))
    expected = {**OWN, "original_community": OWN["community"], "community": [0, 0, 1]}
    assert {key: again.attributes[key].tolist() for key in expected} == expected


def test_networkx_finds_the_drawing_in_gexf(tmp_path, graph):
    write_graph(tmp_path / "a.gexf", graph, **DRAWING)
    again = nx.read_gexf(tmp_path / "a.gexf")
    assert np.array_equal(nx.to_numpy_array(again, NAMES), WEIGHTS)
    first, second, third = (again.nodes[name] for name in NAMES)
    assert (second["label"], second['to"<wn'], third["community"]) == (NAMES[1], NAMES[1], 1)
    assert [second["viz"]["color"][part] for part in "rgb"] == [0, 0, 128]
    low, high = first["viz"]["position"], third["viz"]["position"]
    assert high["x"] == -low["x"] == pytest.approx(2 * high["y"], abs=0.01)
    assert high["x"] > 10


def test_networkx_and_igraph_read_the_graphml(tmp_path, graph):
    write_graph(path := tmp_path / "a.graphml", graph, **DRAWING, attributes={"ok": [True] * 3})
    assert np.array_equal(nx.to_numpy_array(nx.read_graphml(path), ["n0", "n1", "n2"]), WEIGHTS)
    again = igraph.Graph.Read_GraphML(str(path))
    assert (again.vs["label"], again.vs["b"], again.vs["ok"]) == (NAMES, [0, 128, 0], [True] * 3)
    assert again.es["weight"] == [2.5, 1e-9, 3]


@each_format
def test_equal_names_and_control_characters_make_a_sound_file(tmp_path, name):
    write_graph(tmp_path / name, Graph(WEIGHTS, names=["a", "a", "b\0\udc80"]))
    again = read_graph(tmp_path / name)
    assert again.names == ["a", "a", "b\ufffd\ufffd"]
    assert np.array_equal(again.adjacency.toarray(), WEIGHTS)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.gml", {}, "must end in"),
        ("a.gexf.xz", {}, "must end in"),
        ("a.gexf", {"communities": [1]}, "1 entries for 3"),
        ("a.gexf", {"positions": np.full((3, 2), np.nan)}, "finite"),
    ],
)
def test_bad_arguments_write_nothing(tmp_path, graph, name, options, message):
    with pytest.raises(ValueError, match=message):
        write_graph(tmp_path / name, graph, **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", ["gexf", "graphml"])
def test_a_graph_that_is_written_in_many_blocks_comes_back_exactly(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(formats, "_LINES_AT_ONCE", 7)
    rng, network = np.random.default_rng(0), nx.gnm_random_graph(40, 100, seed=0)
    for edge in network.edges.values():
        edge["weight"] = 10 ** rng.uniform(-30, 30)
    own = {"real": rng.normal(size=40), "count": rng.integers(-(2**50), 2**50, 40)}
    graph = Graph(network, attributes=own)
    write_graph(tmp_path / f"g.{suffix}", graph)
    back = read_graph(tmp_path / f"g.{suffix}")
    assert (back.adjacency != graph.adjacency).nnz == 0
    for name, values in own.items():
        assert back.attributes[name].tolist() == values.tolist()


def test_graphml_has_valid_ids_and_leaves_the_drawing_to_gephi(tmp_path):
    own = {"size": [1, 2, 3], "Color": list("pqr"), "n": np.array([1, pd.NA, 3], object)}
    write_graph(tmp_path / "a.graphml", Graph(WEIGHTS, names=["a b", "c", "d"], attributes=own))
    nodes = nx.read_graphml(tmp_path / "a.graphml").nodes
    assert nodes["n0"] == {"label": "a b", "original_size": 1, "original_Color": "p", "n": 1}
    assert "n" not in nodes["n1"]
