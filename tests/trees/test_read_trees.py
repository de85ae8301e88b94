import pytest
from saved_forms import every_form

from pysom import DataError, DataWarning, read_trees
from pysom.files import streams

FORMATS = {
    "classed brackets": "# note\n1\t(S (é a) b)\n-1 (T 中)\n",
    "svmlight": "+1 |BT| (S (é a) b) |ET|\n-1 qid:2 |BT| (T 中) |ET| # note\n",
    "kelp": "1 |BS:q| a (b |ES| |BT:t| (S(é(a))(b)) |ET|\n-1 |BT:t| (T(中)) |ET|\n",
    "svmlight 1.0": "1 (S (é a) b) |STD| 1:1\n-1 (T 中) |STD|\n",
    "ranking": "1\tqid:1\t|BT| (S (é a) b) |ET|\n-1 qid:1 cost:2\t(T 中)\n",
    "commented": "#-1 |BT| (S c) |ET|\n1 (S (é a) b)\n#+1 (S c)\n#(S c)\n#See (1 a\n-1 (T 中)\n",
    "banner": "*x*x*x*\n*x*  Copyright (C) 1995  *x*\n\n1 (S (é a) b)\n-1 (T 中)\n",
    "inex": "1:S(é(a($)) b($))\n-1:T(中($))\n",
}


@every_form
@pytest.mark.parametrize("text", FORMATS.values(), ids=FORMATS)
def test_every_format_in_every_saved_form(write, text, form):
    X, y = read_trees(write("my trees.TXT", form(text)))
    assert (X.to_strings(), y.tolist()) == (["(S (é a) b)", "(T 中)"], [1, -1])


@pytest.mark.parametrize("block", [7, 1 << 20])
def test_trees_may_span_or_share_lines(write, monkeypatch, block):
    monkeypatch.setattr(streams, "BLOCK", block)
    X, y = read_trees(write("a.mrg", "( (S\r\n  (NP a)\r\n\r\n  (VP b)) )\r\n(x y) (# z)\r\n"))
    assert X.to_strings() == ["( (S (NP a) (VP b)))", "(x y)", "(# z)"]
    assert (X.names, y) == (["a.mrg:1", "a.mrg:5", "a.mrg:5"], None)


def test_classes_that_are_not_plain_integers_stay_text(write):
    assert read_trees(write("a", "007 (a b)\n7 (a c)\n"))[1].tolist() == ["007", "7"]


@pytest.mark.parametrize("separator", ["\t", ",", "; "])
def test_a_name_may_stand_before_the_class(write, separator):
    X, y = read_trees(write("a", "7|ask|(S a)\nq:8|sci fi|(S b)\n".replace("|", separator)))
    assert (X.names, y.tolist()) == (["7", "q:8"], ["ask", "sci fi"])


def test_classes_may_start_with_a_hash(write):
    assert read_trees(write("a", "#news (a b)\n#art (a c)\n"))[1].tolist() == ["#news", "#art"]
    assert read_trees(write("b", "\\#1 (a b)\nart (a c)\n"))[1].tolist() == ["#1", "art"]


def test_one_of_several_labels_must_be_chosen(write):
    path = write("a.klp", "NUM NUM:date |BT:t| (a b) |ET|\nLOC:city LOC |BT:t| (a c) |ET|\n")
    with pytest.raises(DataError, match=r":1: it has several labels: NUM, NUM:date.*class_pattern"):
        read_trees(path)
    assert read_trees(path, class_pattern="[A-Z]+")[1].tolist() == ["NUM", "LOC"]
    assert read_trees(path, class_pattern=".*:.*")[1].tolist() == ["NUM:date", "LOC:city"]
    assert len(read_trees(path, classes=False)[0]) == 2
    with pytest.raises(DataError, match=":2: class_pattern matches 0 of"):
        read_trees(path, class_pattern="NUM")
    with pytest.raises(ValueError, match="not a regular expression"):
        read_trees(path, class_pattern="*")


def parts(forest):
    names = forest.reading.tree_names
    found = {name: tree.to_strings() for name, tree in zip(names, forest.trees(), strict=True)}
    for name, vectors in forest.feature_vectors.items():
        found[name] = vectors.columns, vectors.matrix.toarray().tolist()
    return found


@pytest.mark.parametrize("block", [7, 1 << 20])
def test_all_of_a_line_is_read_even_where_some_is_missing(write, monkeypatch, block):
    monkeypatch.setattr(streams, "BLOCK", block)
    text = (
        "1 |BT| (a b) |ET| 10:1 2:+.5 # note 3:1\n"
        "-1 |BT| |ET| 2:1\n"
        "1 |BT| (a c) |BT| (d e) |ET| |BV| 1:-2e0 |EV|\n"
    )
    assert parts(read_trees(write("a.tk", text))[0]) == {
        "0": ["(a b)", "()", "(a c)"],
        "1": ["()", "()", "(d e)"],
        "vector0": (["2", "10"], [[0.5, 1], [1, 0], [0, 0]]),
        "vector1": (["1"], [[0], [0], [-2]]),
    }


def test_tree_picks_trees_and_vectors_by_name_or_position(write):
    path = write("a.klp", "A |BT:one| (a b) |ET| |BT:two| (c d) |ET| |BV:bow| #:w:1 |EV|\n")
    for choice in ("two", 1, ["two"]):
        X = read_trees(path, tree=choice)[0]
        assert (X.to_strings(), X.feature_vectors) == (["(c d)"], {})
    assert parts(read_trees(path, tree=(0, 1))[0]) == {"0": ["(a b)"], "1": ["(c d)"]}
    assert parts(read_trees(path, tree=["two", "bow"])[0]) == {
        "two": ["(c d)"],
        "bow": (["#:w"], [[1]]),
    }
    with pytest.raises(DataError, match="no tree three; it has: one two bow"):
        read_trees(path, tree="three")
    with pytest.raises(DataError, match="has one tree, but the option tree names several"):
        read_trees(write("b", "(a b)"), tree=(0, 1))


def test_a_pair_is_read_member_by_member(write):
    line = "yes |<| q |BT:t| (a b) |ET||BS:s| x |ES||,| |BT:t|(c d)|ET||>| |BDV:d| 1,0 2 |EDV|"
    X, y = read_trees(path := write("a.klp", line))
    trees = {"left.t": ["(a b)"], "right.t": ["(c d)"]}
    assert (parts(X), y.tolist()) == ({**trees, "d": (["0", "1", "2"], [[1, 0, 2]])}, ["yes"])
    assert parts(read_trees(path, tree="t")[0]) == trees
    assert read_trees(path, tree="right")[0].to_strings() == ["(c d)"]


def test_many_unclosed_trees_are_each_skipped(write):
    """Were each parsed to the end of the file, this would take billions of steps."""
    with pytest.warns(DataWarning):
        X, _ = read_trees(write("a.trees", "1 (a \\( (b c)\n2 (d e)\n" * 30_000), on_error="skip")
    assert (len(X), X.n_subtrees) == (30_000, 2)
    assert [error.line for error in X.skipped] == list(range(1, 60_000, 2))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("(a b)\n(S (NP a)\n(c d)\n", ":2: .*lacks 1"),
        ("(a b))\n", ":1: .*closes nothing"),
        ("Parsed questions\n(a b)\n", ":1: .*holds no tree"),
        ("Parsed questions (2020)\n(a b)\n", ":1: several words"),
        ("1 |BT| (a b) |ET|\n1 |BT| (a b)\n", r":2: .*lacks its \|ET"),
        ("1 |BT| (a b) |ET| 1:x\n", ':1: the vector vector0 holds "1:x"'),
        ("1 |BT| (a b) |ET| 1:nan\n", ':1: the vector vector0 holds "1:nan"'),
        ("1 |BT:t| (a b) |ET| |BV:v| a:1\n", r":1: .*lacks its \|EV"),
        ("1 |BT:t| (a b) |ET| stray |BV:v| a:1 |EV|\n", ":1: text stands outside"),
        ("1 |<| |BT:t| (a b) |ET| |>|\n", ":1: a pair is written"),
        ("1 |<| |BT:t| (a b) |ET| |,|\n", ":1: a pair of this line lacks"),
        ("1 " + "|BT| (a b) " * 300 + "|ET|", ":1: .*limit of 256"),
        ("ask (a b)\n#tell (a c)\n", ':2: its "#" may start a comment or a class'),
        ("ask\t1\t(a b)\nask\t2\t(a c)\n", ":2: two columns .* class_pattern"),
        ("1\task\t(a b)\n2\t\t(a c)\n", ":2: other lines have a name and a class"),
        ("1\task\tWho?\t(a b)\n", ":1: it has several labels"),
        ("1:a(b c($))\n", ":1: expected label"),
        ("1 (a b)\n(a c)\n", ":2: it has no class"),
        ("(a b)\n(é c)\n".encode("cp1252"), ":2: it is not utf-8"),
        ("(a b)".encode("utf-16-le"), ":1: .*UTF-16"),
        ("\n", ": found no trees"),
    ],
)
def test_a_bad_file_is_named_with_its_line(write, content, message):
    with pytest.raises(DataError, match="bad.txt" + message):
        read_trees(write("bad.txt", content))


def test_skipping_leaves_no_trace_of_the_bad_tree(write):
    with pytest.warns(DataWarning, match="a:2"):
        X, y = read_trees(
            write("a", "1 |BT| (a b) |ET|\n2 |BT| (y x) |BT| (a (z q) |ET| 1:1\n3 |BT| (a b) |ET|"),
            on_error="skip",
        )
    assert (y.tolist(), X.n_subtrees) == ([1, 3], 2)


def test_real_files(data, inex):
    assert (len(inex[0]), inex[0].n_nodes, inex[0].n_subtrees) == (4820, 124_359, 5275)
    assert len(read_trees(data / "sentiment-treebank/dev.txt")[0]) == 1095
    X, y = read_trees(data / "svmlight-ddi/DDI-train.txt")
    assert (set(y), X.feature_vectors["vector1"].matrix.shape) == ({-1, 1}, (178, 60))
