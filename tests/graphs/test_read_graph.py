import networkx as nx
import pytest
import scipy.io
from numpy.testing import assert_array_equal
from saved_forms import every_form
from scipy import sparse

from pysom import DataError, DataWarning, read_graph


def edges(graph):
    upper = sparse.triu(graph.adjacency).tocoo()
    ends = zip(upper.row, upper.col, upper.data, strict=True)
    return {tuple(sorted((graph.names[a], graph.names[b]))): weight for a, b, weight in ends}


FILES = {
    "a.txt": '% note\n"Zoé B" NA 2.5\nNA\t007 1\n',
    "a.CSV": 'Source;Target;Weight\n"Zoé B";NA;2,5\n;;\nNA;007;1\n',
    "gephi.csv": "Id,Target,Source,Type,weight\n0,Zoé B,NA,Undirected,2.5\n1,NA,007,Undirected,1\n",
    "words.tsv": "who\twhom\tletters\nZoé B\tNA\t2.5\nNA\t007\t1\n",
    "commas.txt": '"Zoé B" NA 2,5\nNA 007 1\n',
    "a.GML": 'graph [\nnode [ id 5 label "Zo&#233; B" ] node [ id 6 label "NA" ]\nnode [ id 0 label "007" ]\n'
    "edge [ source 5 target 6 value 2.5 ] edge [ source 6 target 0 ] ]\n",
    "a.net": '*Vertices 3\n1 "Zoé B" 0.1 0.2\n2 NA\n3 "007"\n*arcs\n1 2 2.5 c Red\n*Edgeslist\n2 3\n',
    "a.graphml": '<graphml>\n<key id="w" for="edge" attr.name="weight"><default>1</default></key>\n<graph>'
    '<node id="Zoé B"/><node id="NA"/><node id="007"/>\n<edge source="NA" target="007"/>'
    '<edge source="Zoé B" target="NA"><data key="w">2.5</data></edge></graph></graphml>\n',
    "a.gexf": '<gexf><graph><nodes>\n<node id="0" label="Zoé B"/><node id="1" label="NA"/><node id="2" label="007"/>'
    '</nodes>\n<edges><edge source="0" target="1" weight="2.5"/><edge source="1" target="2"/></edges></graph></gexf>\n',
}


@every_form
@pytest.mark.parametrize("name", FILES)
def test_every_format_in_every_saved_form(write, name, form):
    path = write(f"my graphs/{name}", form(FILES[name]))
    assert edges(read_graph(path)) == {("NA", "Zoé B"): 2.5, ("007", "NA"): 1}
    assert set(edges(read_graph(path, weight=None)).values()) == {1}


@every_form
def test_matrix_market_in_every_saved_form(write, form):
    text = "%%MatrixMarket matrix coordinate real symmetric\n% note\n3 3 2\n2 1 2.5\n3 3 1\n"
    assert edges(read_graph(write("a.mtx", form(text)))) == {("1", "2"): 2.5, ("3", "3"): 1}


@pytest.mark.parametrize(
    "writer",
    [
        nx.write_gml,
        nx.write_graphml,
        nx.write_gexf,
        nx.write_pajek,
        nx.write_edgelist,
        nx.write_weighted_edgelist,
    ],
)
def test_it_reads_what_networkx_writes(tmp_path, writer):
    graph = nx.les_miserables_graph()
    writer(graph, tmp_path / "graph")
    expected = {tuple(sorted((a, b))): weight for a, b, weight in graph.edges(data="weight")}
    assert edges(read_graph(tmp_path / "graph")) == expected


@pytest.mark.parametrize("writer", [nx.write_gml, nx.write_graphml, nx.write_gexf])
def test_vertex_attributes_are_kept(tmp_path, writer):
    graph = nx.path_graph(2)
    graph.nodes[0].update(age=30, town="007"), graph.nodes[1].update(age=4)
    writer(graph, tmp_path / "graph")
    attributes = read_graph(tmp_path / "graph").attributes
    assert (attributes["age"].tolist(), attributes["town"].tolist()) == ([30, 4], ["007", None])


@pytest.mark.parametrize("container", [sparse.coo_matrix, lambda matrix: matrix])
@pytest.mark.parametrize("is_directed", [False, True])
def test_it_reads_what_scipy_writes(tmp_path, container, is_directed):
    matrix = nx.to_numpy_array(nx.gnm_random_graph(9, 20, seed=0, directed=is_directed)) * 1.5
    scipy.io.mmwrite(tmp_path / "a.mtx", container(matrix))
    assert_array_equal(
        read_graph(tmp_path / "a.mtx").adjacency.toarray(), matrix + is_directed * matrix.T
    )


def test_repeated_gml_edges_add_up(write):
    nodes = "".join(f"node [ id {i} ]" for i in (1, 2, 3))
    links = "".join(f"edge [ source {a} target {b} ]" for a, b in [(1, 2), (1, 2), (2, 1), (2, 3)])
    graph = read_graph(write("a.gml", f"graph [ {nodes} {links} ]"))
    assert (edges(graph), graph.report.merged) == ({("1", "2"): 3, ("2", "3"): 1}, 2)


def test_a_hash_inside_a_name_starts_no_comment(write):
    graph = read_graph(write("a", "# note\r\nC# F#\r\na#1 b\r\n\r\nb c 2.5\r\n"))
    assert edges(graph) == {("C#", "F#"): 1, ("a#1", "b"): 1, ("b", "c"): 2.5}
    assert read_graph(write("tags", "#a #b\n#b #c\n")).n_edges == 2
    with pytest.warns(DataWarning, match="doubt:2: .*comment"):
        read_graph(write("doubt", "a b\n#c d\n"))


def test_headers_are_found_or_overridden(write):
    assert read_graph(write("a", "from to\na b\n")).names == ["a", "b"]
    assert len(read_graph(write("a", "from to\na b\n"), header=False)) == 4
    assert read_graph(write("a", "p,q\na,b\n"), header=True).names == ["a", "b"]
    assert edges(read_graph(write("a", "from,to,x,y\na,b,1,2\n"), weight="y")) == {("a", "b"): 2}
    with pytest.warns(DataWarning, match="above the header"):
        assert read_graph(write("a", "Letters of 1850\n\nsource,target\na,b\n")).names == ["a", "b"]
    with pytest.warns(DataWarning, match="if it is a header"):
        read_graph(write("a", "citing cited\n1 2\n2 3\n3 4\n"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a b\nc\nd e\n", ":2: an edge needs two"),
        ("a b 1\nc d -2\n", ':2: the weight "-2" is negative'),
        ("a b 1\nc d heavy\n", ":2: .*not a number"),
        ("a b nan\nc d 1\n", ":1: .*not a number"),
        ("a\tb\t1,234\n", ":1: .*decimals or thousands"),
        ("a;b;1.5\nb;c;2,5\n", ":2: .*one decimal mark"),
        ("a,b,2\nb,c,3\nc,d,2,5\n", ":3: .*4 fields"),
        ('a,b\n"c,d\n', ":2: a quote is left open"),
        (
            "graph [\nnode [ id 1 ]\nedge [ source 1 target 2 ] ]",
            ":3: .*vertex 2, which does not exist",
        ),
        ("graph [\nnode [ id 1 ]\nnode [ id 1 ] ]", ":3: the id 1 is already taken"),
        ("graph [\nnode [ id 1 ]\nedge [ source 1", ":3: .*cut short"),
        ("*Vertices 2\n*Edges\n1 2\n1 3\n", ":4: .*vertex 3"),
        ("*Vertices 5000000000\n", ":1: .*past the limit"),
        (
            "%%MatrixMarket matrix coordinate real general\n5000000000 5000000000 1\n",
            ":2: .*past the limit",
        ),
        ("%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 1\n", ":2: it promises 2"),
        (
            '<graphml><graph><node id="a"/>\n<edge source="a" target="b"/></graph></graphml>',
            ":2: .*vertex b",
        ),
        ("", ": it holds no vertices"),
        ("\x1d", ":1: an edge needs two"),
    ],
)
def test_a_bad_file_is_named_with_its_line(write, content, message):
    with pytest.raises(DataError, match="bad" + message):
        read_graph(write("bad", content))


@pytest.mark.parametrize(
    ("name", "vertices", "listed"),
    [
        ("football.gml", 115, 613), ("polbooks.gml", 105, 441), ("polbooks.mtx", 105, 441),
        ("polblogs.gml", 1490, 19090), ("polblogs.net", 1490, 19090), ("cora.gml", 2708, 5278),
        ("cora.cites", 2708, 5429), ("citeseer.gml", 3327, 4676), ("lesmiserables.gml", 77, 254),
        ("miserables.graphml", 77, 254), ("out.moreno_lesmis", 77, 254), ("netscience.mtx", 1589, 2742),
        ("wordnet3.net", 82670, 133445),
    ],
)  # fmt: skip
def test_real_files(data, name, vertices, listed):
    graph = read_graph(data / "graphs" / name)
    assert (len(graph), graph.report.edges_read) == (vertices, listed)
    if "lesmis" in name:
        assert graph.adjacency.sum() == 2 * 820


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.txt", "\t\x1f"), ("a.mtx", "2 2 1\n2 1 2.5\n"), ("a.xml", '<?xml version="1.0"?><key/>')],
)
def test_what_only_resembles_a_graph_is_refused(write, name, text):
    with pytest.raises(DataError):
        read_graph(write(name, text))
