import csv
import warnings
from contextlib import suppress

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from listed_edges import edges
from saved_forms import line_ends, with_line_ends

from pysom import DataError, DataWarning, Graph, read_graph

KARATE, NOVEL = nx.karate_club_graph(), nx.les_miserables_graph()


def weights(graph):
    return {tuple(sorted(map(str, ends))): w for *ends, w in graph.edges(data="weight", default=1)}


def listed(text):
    """From "a-b b-c:2"."""
    parts = (edge.partition(":") for edge in text.split())
    return {
        tuple(sorted(ends.replace("_", " ").split("-"))): float(weight or 1)
        for ends, _, weight in parts
    }


def as_r_does(frame, path, **options):
    frame.set_axis(map(str, range(1, len(frame) + 1))).to_csv(
        path, quoting=csv.QUOTE_NONNUMERIC, **options
    )


@pytest.mark.parametrize("graph", [KARATE, NOVEL])
@pytest.mark.parametrize(
    "save",
    [
        lambda frame, path: frame.to_csv(path),
        lambda frame, path: frame.to_csv(path, sep=";", decimal=",", index=False),
        lambda frame, path: frame.to_csv(path, sep="\t", header=False, index=False),
        lambda frame, path: frame.iloc[:, ::-1].to_csv(path, sep="|"),
        lambda frame, path: frame.set_axis(range(3), axis=1).to_csv(path),
        lambda frame, path: (
            frame.set_axis(["a", "b", "Count"], axis=1).rename_axis("id").to_csv(path)
        ),
        lambda frame, path: frame.set_index("source").to_parquet(path),
        lambda frame, path: path.write_text(frame.to_string(index=False)),
        lambda frame, path: as_r_does(frame.set_axis(["V1", "V2", "V3"], axis=1), path),
        lambda frame, path: as_r_does(frame, path, sep=" ", index_label=False),
        lambda frame, path: pl.DataFrame(frame.values.tolist(), orient="row").write_csv(path),
    ],
)
def test_edge_lists_that_pandas_polars_and_r_write(tmp_path, graph, save):
    save(nx.to_pandas_edgelist(graph), tmp_path / "a")
    assert edges(read_graph(tmp_path / "a")) == weights(graph)


@pytest.mark.parametrize("graph", [KARATE, NOVEL, nx.cycle_graph(3), nx.star_graph("abcd")])
@pytest.mark.parametrize(
    "save",
    [
        lambda frame, path: frame.to_csv(path),
        lambda frame, path: frame.to_csv(path, index=False),
        lambda frame, path: frame.to_csv(path, header=False),
        lambda frame, path: frame.rename_axis("who").to_csv(path, sep="\t"),
        lambda frame, path: frame.iloc[:, ::-1].to_csv(path, sep=";", decimal=","),
        lambda frame, path: frame.replace(0, np.nan).to_csv(path),
        lambda frame, path: frame.to_csv(path, sep=" ", index_label=False),
        lambda frame, path: frame.rename(columns="X{}".format).to_csv(path),
        lambda frame, path: frame.rename(columns=str).to_parquet(path),
    ],
)
def test_matrices_keep_their_names(tmp_path, graph, save):
    save(nx.to_pandas_adjacency(graph), tmp_path / "a")
    assert edges(read_graph(tmp_path / "a")) == weights(graph)


@pytest.mark.parametrize("options", [{}, {"fmt": "%d", "delimiter": ","}, {"header": "a graph"}])
def test_what_numpy_saves(tmp_path, options):
    for array in (nx.to_numpy_array(KARATE), list(KARATE.edges(data="weight"))):
        np.savetxt(tmp_path / "a", array, **options)
        assert edges(read_graph(tmp_path / "a")) == weights(KARATE)


@pytest.mark.parametrize("delimiter", [" ", "\t", ","])
def test_the_dictionaries_that_networkx_writes(tmp_path, delimiter):
    graph = nx.path_graph(4)
    graph[0][1].update(kind="a, b", weight=np.float64(2.5), cost=7)
    nx.write_edgelist(graph, tmp_path / "a", delimiter=delimiter)
    assert edges(read_graph(tmp_path / "a")) == listed("0-1:2.5 1-2 2-3")
    assert edges(read_graph(tmp_path / "a", weight="cost")) == listed("0-1:7 1-2 2-3")
    with pytest.raises(DataError, match="no edge has the attribute 'typo'"):
        read_graph(tmp_path / "a", weight="typo")


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ('"","V1","V2"\n"1",5,6\n"2",6,7\n', {}, "5-6 6-7"),
        ('"V1" "V2"\n"1" 5 6\n"2" 6 7\n', {}, "5-6 6-7"),
        ("from,to,edgeweight\na,b,2\n", {}, "a-b:2"),
        ("weight,u,v\n2,a,b\n3,b,c\n", {}, "a-b:2 b-c:3"),
        ("source,target,timestamp\na,b,0\nb,c,5\n", {}, "a-b b-c"),
        ("source,target,key\n1,2,0\n1,2,1\n", {}, "1-2:2"),
        ("# source, target, time, weight\n1 2 0 3\n2 3 9 4\n", {}, "1-2:3 2-3:4"),
        ("# my fine graph\n1 2 3\n2 3 4\n", {}, "1-2:3 2-3:4"),
        ("#node1\tnode2\tx\tscore\nA\tB\t0\t.5\nB\tC\t0\t2\n", {"weight": "score"}, "A-B:.5 B-C:2"),
        ("year,exporter,importer\n1990,a,b\n1991,b,c\n1991,c,a\n", {}, "a-b b-c a-c"),
        ("user,friend\nann,bob\nbob,cy\ncy,ann\n", {}, "ann-bob bob-cy ann-cy"),
        ("0,1,2\nann,bob,3\nbob,cy,4\n", {}, "ann-bob:3 bob-cy:4"),
        ("id,a,b\n0,5,6\n1,6,7\n2,7,5\n", {}, "5-6 6-7 5-7"),
        ("0,a,b\n1,b,c\n", {}, "a-b b-c"),
        ("citing cited\n1 2\n2 3\n", {}, "1-2 2-3"),
        ("v1 v2\nv3 v4\nv4 v5\nv5 v3\n", {}, "v1-v2 v3-v4 v4-v5 v3-v5"),
        ("a b\nc d\n", {}, "a-b c-d"),
        ("a b 1\nc d\ne f\n", {}, "a-b c-d e-f"),
        ("from to\na b\n", {"header": False}, "from-to a-b"),
        ("p,q\na,b\n", {"header": True}, "a-b"),
        ("from,to,x,y\na,b,1,2\n", {"weight": "y"}, "a-b:2"),
        ("x,y,z\na,b,c\n", {"ends": ("z", 1), "header": True}, "a-c"),
        ("source,target\n0,1.0\n1,2.0\n2,0.0\n", {}, "0-1 1-2 0-2"),
        ("1e+05 7\n100000 007\n", {}, "100000-7 100000-007"),
        ("1.1 1.10\n1.10 1.0\n", {}, "1.1-1.10 1.0-1.10"),
        ("\xe9,a b\ne\u0301,c\nc,a\xa0b\n", {"header": False}, "é-a_b é-c c-a_b"),
        ("from,to,more\na,b,{}\n", {}, "a-b"),
        ("1 2\t5\n2 3\t4\n", {}, "1-2:5 2-3:4"),
        ("1 2 5\n2 3 4\n3 1 1\n", {}, "1-2:5 2-3:4 1-3"),
        ("1 2\n2 3\n", {}, "1-2 2-3"),
        ("4 6\n1 2\n1 3\n1 4\n2 3\n2 4\n3 4\n", {}, "1-2 1-3 1-4 2-3 2-4 3-4"),
        (":START_ID,role,:END_ID\nann,Neo,m1\nbob,Cy,m1\n", {}, "ann-m1 bob-m1"),
        ("~id,~start_node_id,~end_node_id,~relationship_type\n9,5,6,K\n4,6,7,K\n", {}, "5-6 6-7"),
        ("source_type,target_type,source_id,target_id\np,q,1,2\n", {}, "1-2"),
        ("who,firm,from,to\na,x,2001-01-01,2003-01-01\nb,x,2002-01-01,2005-01-01\n", {}, "a-x b-x"),
        ("source,target\na,b\n\ufeffSource,Target\nb,c\n", {}, "a-b b-c"),
        ("gene,trait,evidence\ng,tall,IEA\ng,red,IEA\n", {}, "g-tall g-red"),
        ("x,a,b,2\ny,b,c,3\n", {"columns": ["k", "to", "from", "weight"]}, "a-b:2 b-c:3"),
        ("k,p,q,n\nx,a,b,2\ny,b,c,3\n", {"columns": ["p", "q"]}, "a-b b-c"),
        ("k,p,q,n\nx,a,b,2\ny,b,c,3\n", {"ignore": ["k"], "weight": 4}, "a-b:2 b-c:3"),
        ("from,to,weight\na,b,5\n", {"ignore": "weight"}, "a-b"),
        ("user,film\n1,1\n2,1\n", {"bipartite": True}, "left_1-right_1 left_2-right_1"),
        (",e,f,g\na,1,0,2\nb,0,1,0\n", {"bipartite": True, "format": "matrix"}, "a-e a-g:2 b-f"),
        ("SUID,interaction,name\n70,pp,A (pp) B\n71,pp,B (pp) C\n", {}, "A-B B-C"),
        ("A\tpp\tB\nB\tpp\tC\n", {}, "A-B B-C"),
        ("1 -> 2\n2 -> 3\n", {}, "1-2 2-3"),
        ("from,to,weight\na,b,NA\nb,c,\nc,d,2\n", {}, "a-b b-c c-d:2"),
        ("# note\r\nC# F#\r\na#1 b\r\n\r\nb c 2.5 # sure\r\n", {}, "C#-F# a#1-b b-c:2.5"),
        ("#a #b\n#b #c\n", {}, "#a-#b #b-#c"),
        ("1 2\n#2 3\n3 4\n", {}, "1-2 3-4"),
        ("a b\n#c d\n", {"comments": True}, "a-b"),
        ("a b\n#c d\n", {"comments": False, "header": False}, "a-b #c-d"),
        ("a\tb\t1,234\n", {"decimal": "."}, "a-b:1234"),
        ("0 1 1\n1 0 2\n3 2 0\n", {"format": "edgelist"}, "0-1:3"),
        ("0 1 0\n0 0 2\n0 0 0\n", {"format": "matrix"}, "0-1 1-2:2"),
    ],
)
def test_each_column_gets_its_meaning(write, text, options, expected):
    assert edges(read_graph(write("a", text), **options)) == listed(expected)


def test_the_two_sides_of_a_konect_file_are_numbered_apart(write):
    graph = read_graph(write("out.a", "% bip unweighted\n1 1\n1 2\n2 2\n2 3\n"))
    assert graph.names == ["left 1", "right 1", "right 2", "left 2", "right 3"]
    assert (graph.n_edges, graph.report.loops) == (4, 0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Letters of 1850\n\nsource,target\na,b\n", "above the header"),
        ("Letters,\nuser,friend\na,b\n", "above the header"),
        ("My friends\na,b\nb,a\n", "above the header"),
        ("source,target,correlation\na,b,0.5\n", "'correlation' was not used"),
        ("source,target,heavyweight\na,b,0\n", "'heavyweight' was not used"),
        ("from,to,distance\na,b,5\n", "'distance' was not used"),
        ("hunter,prey\na,b\nb,a\n", "taken for a header"),
    ],
)
def test_what_is_left_out_is_reported(write, text, message):
    with pytest.warns(DataWarning, match=message):
        assert read_graph(write("a", text)).names == ["a", "b"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a b\nc\nd e\n", ":2: an edge needs two"),
        ("a,b\nb,\n", ":2: an edge needs two"),
        ("a b 1\nc d -2\n", ':2: the weight "-2" is negative'),
        ("a b 1\nc d heavy\n", ":2: .*not a number; correct it"),
        ("a b heavy\nb c 1\n", ":1: .*not a number"),
        ("a\tb\t1,234\n", ":1: .*decimals or thousands"),
        ("a;b;1.5\nb;c;2,5\n", ":2: .*one decimal mark"),
        ("a,b,2\nb,c,3\nc,d,2,5\n", ":3: .*4 fields"),
        ('a,b\n"c,d\n', ":2: a quote is left open"),
        ("a b\n#c d\n", ":2: .*a comment or an edge; set comments"),
        ("from,to\na,b\n# of cars,b\n", ":3: .*a comment or an edge; set comments"),
        ("from;to;weight\na;b;950\nb;c;1.200\n", ":3: .*decimals or thousands"),
        (
            "tx,payer,payee\n901,5,6\n907,6,7\n911,7,5\n",
            ": .*'payer' and the column 'payee'; set ends",
        ),
        (
            "order,buyer,good\n17,ann,pen\n19,bob,pen\n",
            ": .*'buyer' and the column 'good'; set ends",
        ),
        ("p,q,from_city,to_city\na,b,X,Y\nb,a,Y,Z\n", ": .*'from_city'.*set ends"),
        ("hunter,prey\nfox,hare\nowl,mouse\n", ":1: .*a header or an edge; set header"),
        ("1 2 1082040961\n2 3 1082155839\n", ":1: .*weights or times; set weight"),
        ("0 1 0\n0 0 2\n0 0 0\n", ": .*3 x 3 matrix or a list of 3 edges; set format"),
        ("ann likes bob\nbob likes cy\ncy knows ann\n", ": .*column 1 and column 3; set ends"),
        ("A\tbinds\tB\nC\tbinds\tD\n", ": .*column 1 and column 3; set ends"),
        ("0.5,1,2\n0.25,2,3\n1.5,3,1\n2.5,1,3\n", ": .*column 2 and column 3; set ends"),
        ("".join(f"{i},{i % 7},{i * 3 % 7}\n" for i in range(12)), ": .*set ends"),
        (",e1,e2,e3,e4,e5\nann,1,0,0,1,1\nbob,0,1,0,0,1\ncy,1,1,1,0,0\n", ": .*not square"),
        (",a,b,c,d\na,0,1,0,1\nb,1,0,1,0\nc,0,1,0,0\ne,1,0,0,0\n", ": .*same names.*'e'"),
        (",a,b,c\na,0,2,3\nb,2,0,0\nc,3,0,0\nTotal,5,2,3\n", ": .*not square"),
        (",a,b\na,0,-1\nb,1,0\n", ':2: the weight "-1" is negative'),
    ],
)
def test_a_bad_or_doubtful_table_is_refused(write, content, message):
    with pytest.raises(DataError, match="bad" + message):
        read_graph(write("bad", content))


@given(
    st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9), st.integers(1, 9)), min_size=1),
    st.sampled_from(["{}", "v{}", '"v, {}"']),
    st.sampled_from(",;\t| "),
)
def test_a_list_gives_the_sums_and_the_order_of_a_plain_loop(tmp_path_factory, rows, form, mark):
    lines = [
        ["from", "to", "weight"],
        *([form.format(a), form.format(b), str(w)] for a, b, w in rows),
    ]
    path = tmp_path_factory.mktemp("edges") / "a"
    path.write_text("\n".join(map(mark.join, lines)))
    expected, order = {}, {}
    for *ends, weight in lines[1:]:
        ends = [end.strip('"') for end in ends]
        order |= dict.fromkeys(ends)
        expected[tuple(sorted(ends))] = expected.get(tuple(sorted(ends)), 0) + int(weight)
    graph = read_graph(path)
    assert (edges(graph), graph.names) == (expected, list(order))


def test_a_fault_far_down_a_large_file_has_its_line(write):
    lines = [f"{number}\t{number + 1}" for number in range(200_000)]
    lines[100_000], lines[150_000], lines[180_000] = "", "# note", "7"
    with pytest.raises(DataError, match=":180001: an edge needs two"):
        read_graph(write("a", "\n".join(lines)))


@pytest.mark.parametrize("graph", [KARATE, NOVEL])
def test_frames_are_edge_lists_or_matrices(graph):
    frame, matrix = nx.to_pandas_edgelist(graph), nx.to_pandas_adjacency(graph)
    for data in (
        frame,
        frame.sample(frac=1, random_state=0),
        pl.from_pandas(frame),
        matrix.iloc[:, ::-1],
        matrix.iloc[::-1],
        pl.from_pandas(matrix.rename(columns=str)),
        igraph.Graph.from_networkx(graph),
    ):
        assert edges(Graph(data)) == weights(graph)
    assert set(edges(Graph(frame, weight=None)).values()) == {1}
    assert edges(Graph(pd.DataFrame([[1, 2], [2, 0]]))) == listed("0-0 0-1:2")
    assert edges(Graph(pd.DataFrame({"u": [1, 2], "v": [2.0, 3.0]}))) == listed("1-2 2-3")


@pytest.mark.parametrize("convert", [nx.Graph, igraph.Graph.from_networkx, nx.to_pandas_edgelist])
def test_a_weight_that_no_edge_has_is_refused(convert):
    with pytest.raises(ValueError, match="'typo'"):
        Graph(convert(KARATE), weight="typo")


PEOPLE = pd.DataFrame({"age": [2, 3, 1, 9], "id": [3, 1, 2, 4], "name": ["cy", "ann", "bob", "di"]})


@pytest.mark.parametrize(
    "give",
    [
        lambda path: PEOPLE,
        lambda path: PEOPLE.set_index("id"),
        lambda path: pl.from_pandas(PEOPLE),
        lambda path: as_r_does(PEOPLE, path) or path,
        lambda path: PEOPLE.astype({"id": float}).to_csv(path, sep=";") or path,
        lambda path: PEOPLE.to_parquet(path) or path,
    ],
)
def test_a_table_of_vertices_gives_names_and_attributes(write, tmp_path, give):
    path, vertices = write("edges.csv", "from,to\n1,2\n2,3\n"), give(tmp_path / "people")
    for graph in (read_graph(path, vertices=vertices), Graph(pd.read_csv(path), vertices=vertices)):
        assert (graph.names, edges(graph)) == (["ann", "bob", "cy", "di"], listed("ann-bob bob-cy"))
        assert graph.adjacency.shape == (4, 4)
        assert graph.attributes["age"].tolist() == [3, 1, 2, 9]
        assert graph.attributes["id"].tolist() == ["1", "2", "3", "4"]


def test_a_table_of_vertices_that_does_not_fit_is_reported(write):
    path = write("edges", "a b\nb c\n")
    with pytest.warns(DataWarning, match="no row for 1 vertex, such as 'b'"):
        graph = read_graph(path, vertices=write("v", "c,Rome\na,Oslo\n"))
    assert graph.attributes["column 2"].tolist() == ["Oslo", None, "Rome"]
    for text, message in [
        ("id,x\nq,1\n", "none of its columns"),
        ("id,x\na,1\na,2\n", ":3: .*already"),
    ]:
        with pytest.raises(DataError, match=message):
            read_graph(path, vertices=write("v", text))


def test_real_edges_and_vertices(data):
    folder = data / "graphs"
    graph = read_graph(folder / "facebook_edges.csv.gz", vertices=folder / "facebook_target.csv.gz")
    assert (len(graph), graph.n_edges, len(set(graph.attributes["page_type"]))) == (
        22470,
        171002,
        4,
    )
    assert graph.names[0] == "The Voice of China 中国好声音"


# Many hold, or are, a word that says something of other columns.
HEADINGS = ["player1", "player2", "phenotype", "gene", "games", "candidate", "topic", "fromage"]
HEADINGS += ["tomato", "keyword", "designer", "yearbook", "cell_type", "label", "type", "time"]


@pytest.mark.filterwarnings("ignore:.*was not used")
@given(
    st.lists(st.sampled_from(HEADINGS), min_size=3, max_size=3, unique=True),
    st.sampled_from(["{}", "v{}"]),
    st.integers(0, 1000),
    st.booleans(),
)
def test_renaming_columns_changes_no_graph(tmp_path_factory, names, form, seed, has_two_sides):
    graph = nx.gnm_random_graph(40, 150, seed=seed)
    pairs = [(form.format(a), form.format(b + 100 * has_two_sides)) for a, b in graph.edges]
    frame = pd.DataFrame([(*pair, 1000 + at % 7) for at, pair in enumerate(pairs)], columns=names)
    frame.to_csv(path := tmp_path_factory.mktemp("edges") / "a.csv", index=False)
    assert edges(read_graph(path)) == edges(Graph(frame)) == weights(nx.Graph(pairs))


WRITERS = [nx.write_gml, nx.write_graphml, nx.write_gexf, nx.write_pajek, nx.write_adjlist]
WRITERS += [nx.write_edgelist, nx.write_weighted_edgelist]


@given(st.sampled_from(WRITERS), st.integers(5, 1500), line_ends)
def test_line_endings_change_no_graph(tmp_path_factory, writer, n_edges, ends):
    graph = nx.gnm_random_graph(n_edges, n_edges, seed=0)
    writer(graph, path := tmp_path_factory.mktemp("graph") / "a")
    path.write_bytes(with_line_ends(path.read_text().rstrip() + "\n", ends).encode())
    assert edges(read_graph(path)) == weights(graph)


@pytest.mark.parametrize("start", ["", "1 2 ", "*Vertices 2\n1 ", "1,2\n"])
@pytest.mark.parametrize("piece", [" ", "\n", " {'", " #", "1", ' "', "1 a\r\n", "graph ", "$ "])
def test_a_long_run_of_anything_is_read_or_refused(write, start, piece):
    """A pattern that backtracks would not end."""
    with warnings.catch_warnings(action="ignore"), suppress(DataError):
        assert len(read_graph(write("a", start + piece * 250_000 + '"x'))) > 0


def test_the_levels_of_an_index_are_columns(tmp_path):
    frame = pd.DataFrame({"source": list("aab"), "target": list("bbc"), "weight": [1, 2, 4]})
    groups = frame.groupby(["source", "target"])
    groups.sum().to_parquet(tmp_path / "a")
    for graph in (Graph(groups.sum()), Graph(groups["weight"].sum()), read_graph(tmp_path / "a")):
        assert edges(graph) == listed("a-b:3 b-c:4")


def test_a_table_of_vertices_may_be_of_one_side(write):
    films = write("films.csv", "film,title,year\n1,Up,2009\n2,It,2017\n")
    path = write("ratings.csv", "user,film\n1,1\n2,1\n2,2\n")
    graph = read_graph(
        path, bipartite=True, vertices=films, name_attribute="title", ignore=["year"]
    )
    assert graph.names == ["left 1", "Up", "left 2", "It"]
    assert graph.attributes["side"].tolist() == ["user", "film"] * 2
    assert "year" not in graph.attributes
    assert graph.ignored["year"].tolist() == [None, 2009, None, 2017]
    with pytest.raises(DataError, match="no vertex has the attribute 'typo'"):
        read_graph(path, ignore=["typo"])


def test_a_table_of_counts_is_a_bipartite_matrix():
    visits = pd.DataFrame({"who": list("aaabbc"), "where": list("xxyyzz")})
    counts = pd.crosstab(visits["who"], visits["where"])
    assert edges(Graph(counts, bipartite=True)) == listed("a-x:2 a-y b-y b-z c-z")
    numbered = pd.DataFrame({"p": [1, 1, 2], "q": [7, 8, 8]})[::-1]
    assert Graph(numbered, bipartite=True).n_edges == 3


@pytest.mark.parametrize("declaration", ["", '<?xml version="1.0" encoding="UTF-8"?>'])
def test_the_option_encoding_wins_in_graphml(write, declaration):
    text = declaration + '<graphml><graph><node id="я"/></graph></graphml>'
    assert read_graph(write("a", text.encode("cp1251")), encoding="cp1251").names == ["я"]
