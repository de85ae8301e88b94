import bz2
import lzma
import os
import threading
import zipfile

import fsspec
import igraph
import networkx as nx
import numpy as np
import pytest
import scipy.io
from hypothesis import given
from hypothesis import strategies as st
from listed_edges import edges
from lxml import etree
from numpy.testing import assert_array_equal
from saved_forms import every_form
from scipy import sparse

from pysom import DataError, read_graph

FILES = {
    "a.txt": '% note\n"Zoé B" NA 2.5\nNA\t007 1\n',
    "a.CSV": 'Source;Target;Weight\n"Zoé B";NA;2,5\n;;\nNA;007;1\n',
    "gephi.csv": "Id,Target,Source,Type,weight\n0,Zoé B,NA,Undirected,2.5\n1,NA,007,Undirected,1\n",
    "words.tsv": "who\twhom\tcount\nZoé B\tNA\t2.5\nNA\t007\t1\n",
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


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "graph [\nnode [ id 1 ]\nedge [ source 1 target 2 ] ]",
            ":3: .*vertex 2, which does not exist",
        ),
        ("graph [\nnode [ id 1 ]\nnode [ id 1 ] ]", ":3: the id 1 is already taken"),
        ("graph [\nnode [ id 1 ]\nedge [ source 1", ":3: .*cut short"),
        ("*Vertices 2\n*Edges\n1 2\n1 3\n", ":4: .*vertex 3"),
        ("*Vertices 2\n*Arcslist\n*Edgeslist\n1 2\n\n% note\n2 1 x\n", ":7: .*vertex x"),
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
        ("\x1b", ":1: an edge needs two"),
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


@pytest.mark.parametrize("name", FILES)
def test_every_format_comes_packed_piped_or_from_a_url(tmp_path, write, name):
    content, expected = FILES[name].encode(), edges(read_graph(write(name, FILES[name])))
    with zipfile.ZipFile(tmp_path / "one.zip", "w") as archive:
        archive.writestr(name, content)
    fsspec.filesystem("memory").pipe(f"/graphs/{name}", content)
    packed = write("b.bz2", bz2.compress(content)), write("x.xz", lzma.compress(content))
    for path in (*packed, tmp_path / "one.zip", f"memory://graphs/{name}"):
        assert edges(read_graph(path)) == expected
    if hasattr(os, "mkfifo"):
        os.mkfifo(pipe := tmp_path / "pipe")
        threading.Thread(target=pipe.write_bytes, args=[content], daemon=True).start()
        assert edges(read_graph(pipe)) == expected


@pytest.mark.parametrize("format", ["gml", "graphml", "pajek", "ncol", "lgl"])
def test_it_reads_what_igraph_writes(tmp_path, format):
    graph = igraph.Graph.TupleList([("ann", "bob", 2.5), ("bob", "cy", 1)], weights=True)
    graph.write(str(path := tmp_path / f"a.{format}"), format)
    assert edges(read_graph(path)) == {("ann", "bob"): 2.5, ("bob", "cy"): 1}


def test_adjacency_lists_keep_vertices_without_edges(tmp_path, write):
    nx.write_adjlist(nx.Graph({"a": ["b", "c", "d"], "e": []}), tmp_path / "a")
    for path in (tmp_path / "a", write("a.sif", "a pp b c\na pd d\ne\n")):
        graph = read_graph(path)
        assert (graph.names, graph.adjacency[0].nnz, graph.n_edges) == (list("abcde"), 3, 3)


YED = '<node id="n{}"><data key="d"><y:ShapeNode><y:NodeLabel>{}<y:M/></y:NodeLabel></y:ShapeNode></data></node>'
NAMED = '<node id="{}" label="{}"><attvalues><attvalue for="0" value="other"/></attvalues></node>'


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("*Vertices 5 2\n*Matrix\n1 0 2\n0 1 0\n", {("1", "3"): 1, ("1", "5"): 2, ("2", "4"): 1}),
        ("*Vertices 3\n*Arcslist\n1 2 -3\n", {("1", "2"): 1, ("1", "3"): 1}),
        (
            "%%MatrixMarket matrix coordinate unsigned-integer symmetric\n2 2 1\n2 1 3\n",
            {("1", "2"): 3},
        ),
        (
            '<graphml xmlns:y="y"><key for="node" id="d" yfiles.type="nodegraphics"/><graph>'
            f'{YED.format(0, "A")}{YED.format(1, "B")}<edge source="n0" target="n1"/></graph></graphml>',
            {("A", "B"): 1},
        ),
        (
            '<gexf><graph><attributes class="node"><attribute id="0" title="name"/></attributes>'
            '<attributes class="edge"><attribute id="0" title="weight"/></attributes>'
            f"<nodes>{NAMED.format(0, 'A')}{NAMED.format(1, 'B')}</nodes><edges>"
            '<edge source="0" target="1" weight="2"/><edge source="1" target="1">'
            '<attvalues><attvalue for="0" value="5"/></attvalues></edge></edges></graph></gexf>',
            {("A", "B"): 2, ("B", "B"): 5},
        ),
    ],
)
def test_the_less_usual_parts_of_each_format(write, text, expected):
    assert edges(read_graph(write("a", text))) == expected


def test_a_pajek_cluster_does_not_hide_the_partition(write):
    text = "*Vertices 2\n*Edges\n1 2\n*Cluster c\n1\n*Partition side\n*Vertices 2\n7\n8\n"
    assert read_graph(write("a.paj", text)).attributes["side"].tolist() == [7, 8]


def test_gml_has_words_for_numbers(tmp_path):
    graph = nx.path_graph(3)
    nx.set_node_attributes(graph, {0: np.nan, 1: np.inf, 2: 1.5}, "size")
    nx.write_gml(graph, tmp_path / "a.gml")
    assert_array_equal(read_graph(tmp_path / "a.gml").attributes["size"], [np.nan, np.inf, 1.5])


@pytest.mark.parametrize(
    "text", ["graph G {\na -- b\n}", '{"nodes": []}', "p edge 2 1\ne 1 2\n", "1 a\n2 b\n#\n1 2\n"]
)
def test_a_format_that_is_not_read_is_not_taken_for_an_edge_list(write, text):
    with pytest.raises(DataError, match="save it as GraphML"):
        read_graph(write("a", text))


PARTS = [
    "a",
    "é",
    "😀",
    " ",
    "\n",
    "\t",
    ">",
    "&amp;",
    "&lt;",
    "&apos;",
    "&#10;",
    "&#xe9;",
    "&#x1F600;",
]


@given(
    st.lists(st.sampled_from(PARTS)).map("".join),
    st.lists(st.sampled_from([*PARTS, "<![CDATA[&<]]>", "<!-- <a> -->", "<?a >?>"])).map("".join),
)
def test_xml_text_is_what_lxml_finds(tmp_path_factory, own, value):
    text = f"<graphml><graph><node\nid = 'x{own}' ><data key='k'>x{value}</data ></node></graph></graphml>"
    (path := tmp_path_factory.mktemp("xml") / "a").write_bytes(text.encode())
    node, graph = etree.fromstring(text).find(".//node"), read_graph(path)
    assert (graph.names, graph.attributes["k"][0]) == ([node.get("id")], node[0].xpath("string()"))


@pytest.mark.parametrize(
    "content",
    [
        b'<?xml version="1.0" encoding="ISO-8859-1"?><graphml><graph><node id="Zo\xe9"/></graph></graphml>',
        b'<!DOCTYPE graphml [<!ENTITY z "Zo&#233;">]><graphml><graph><node id="&z;"/></graph></graphml>',
        b'<!DOCTYPE graphml SYSTEM "g.dtd"><graphml><graph><node id="Zo&eacute;"/></graph></graphml>',
        b'<?xml version="1.0"?><g:graphml xmlns:g="u"><g:graph><g:node id="Zo&#233;"/></g:graph></g:graphml>',
    ],
)
def test_xml_keeps_its_encoding_entities_and_prefixes(write, content):
    assert read_graph(write("a", content)).names == ["Zoé"]


@pytest.mark.parametrize(
    "fault",
    ['<node id="a"></edge>', '<node id="R&D"/>', "<node id=a/>", '<node id="a" id="b"/>', "<hyperedge/>",
     "</graph><graph>", '<node id="a/><node id="b"/>', "<node/>"],
)  # fmt: skip
def test_faulty_xml_is_refused_at_its_line(write, fault):
    with pytest.raises(DataError, match="a:2: "):
        read_graph(write("a", f"<graphml><graph>\n{fault}</graph></graphml>"))


def test_a_graph_nested_in_a_vertex_joins_the_outer_one(write):
    inner = '<graph><node id="b"><data key="k">2</data></node><edge source="a" target="b"/></graph>'
    text = f'<graphml><graph><node id="a">{inner}<data key="k">1</data></node></graph></graphml>'
    graph = read_graph(write("a", text))
    assert (edges(graph), graph.attributes["k"].tolist()) == ({("a", "b"): 1}, ["1", "2"])


def test_a_marked_line_that_names_the_wanted_weight_is_the_header(write):
    path = write("links.tsv", "#node1\tnode2\tx\tcombined_score\na\tb\t1\t0.5\n")
    assert read_graph(path, weight="combined_score").adjacency[0, 1] == 0.5


def test_a_long_numbered_edge_list_from_windows_is_read(write):
    text = "".join(f"{vertex} {vertex + 1}\r\n" for vertex in range(300))
    assert read_graph(write("snap.txt", text)).adjacency.nnz == 600


def test_a_vertex_has_only_its_own_data_in_their_types(write):
    keys = '<key id="k" attr.name="k"/><key id="b" for="node" attr.name="b" attr.type="boolean"/>'
    inner = (
        '<port name="p"><data key="k">port</data></port><graph><data key="k">graph</data></graph>'
    )
    nodes = f'<node id="a"><data key="k">own</data><data key="b">false</data>{inner}</node>'
    nodes += '<node id="c"><data key="b">True</data></node>'
    graph = read_graph(write("a", f"<graphml>{keys}<graph>{nodes}</graph></graphml>"))
    assert graph.attributes["k"].tolist() == ["own", None]
    assert [*map(repr, graph.attributes["b"].tolist())] == ["False", "True"]


def test_the_weights_of_an_edge_at_several_times_add_up(write):
    values = "".join(f'<attvalue for="weight" value="{w}" start="{w}"/>' for w in (50, 2, 0))
    links = f'<edge source="a" target="b"><attvalues>{values}</attvalues></edge>'
    text = f'<gexf><graph><node id="a"/><node id="b"/>{links}<edge source="b" target="b"/></graph></gexf>'
    assert edges(read_graph(write("a", text))) == {("a", "b"): 52, ("b", "b"): 1}
