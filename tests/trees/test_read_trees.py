import pytest
from saved_forms import every_form

from pysom import DataError, DataWarning, read_labels, read_trees
from pysom.files import streams

FORMATS = {
    "classed brackets": "# note\n1\t(S (é a) b)\n-1 (T 中)\n",
    "svmlight": "+1 |BT| (S (é a) b) |ET|\n-1 qid:2 |BT| (T 中) |ET| # note\n",
    "kelp": "1 |BS:q| a (b |ES| |BT:t| (S(é(a))(b)) |ET|\n-1 |BT:t| (T(中)) |ET|\n",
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


def test_one_of_several_trees_must_be_chosen(write):
    path = write("a.klp", "A |BT:one| (a b) |ET| |BT:two| (c d) |ET| |BV:bow| w:1 |EV|\n")
    with pytest.raises(ValueError, match=r"a.klp:1: .* tree: one, two"):
        read_trees(path)
    for choice in ("two", 1):
        with pytest.warns(DataWarning, match="vectors are ignored"):
            assert read_trees(path, tree=choice)[0].to_strings() == ["(c d)"]
    with pytest.raises(DataError, match="no tree three; it has: one two"):
        read_trees(path, tree="three")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("(a b)\n(S (NP a)\n(c d)\n", ":2: .*lacks 1"),
        ("(a b))\n", ":1: .*closes nothing"),
        ("Parsed questions\n(a b)\n", ":1: .*holds no tree"),
        ("Parsed questions (2020)\n(a b)\n", ":1: several words"),
        ("1 |BT| (a b) |ET|\n1 |BT| (a b)\n", r":2: .*lacks its \|ET"),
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
            write("a", "1 |BT| (a b) |ET|\n2 |BT| (a (z q) |ET|\n3 |BT| (a b) |ET|"),
            on_error="skip",
        )
    assert (y.tolist(), X.n_subtrees) == ([1, 3], 2)


def test_real_files(data, inex):
    assert (len(inex[0]), inex[0].n_nodes, inex[0].n_subtrees) == (4820, 124_359, 5275)
    assert len(read_trees(data / "sentiment-treebank/dev.txt")[0]) == 1095
    with pytest.warns(DataWarning, match="vectors"):
        assert set(read_trees(data / "svmlight-ddi/DDI-train.txt")[1]) == {-1, 1}


NAMES = ["x/a 1.xml", "x/b.xml"]


@every_form
@pytest.mark.parametrize(
    "text",
    [
        "sci fi\nété\n",
        "Class\nsci fi\nété\n",
        "x/b.xml,été\nx/a 1.xml,sci fi\n",
        'My labels\nfile;class\n"a 1";"sci fi"\n;\nB.XML;été\n',
        "label\tnote\tname\nsci fi\t-\tC:\\data\\x\\a 1.xml\nété\t-\tb.xml\n",
        '"a 1.xml" sci fi\nb.xml été\n',
    ],
)
def test_labels_by_line_or_by_name(write, text, form):
    assert read_labels(write("labels.csv", form(text)), NAMES).tolist() == ["sci fi", "été"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("p\nq\nr\n", "3 classes"),
        ("b.xml,p\n", "no class for 1 item"),
        ("b.xml,p\nb,q\n", ":2: .*already has"),
        ("c.xml,p\nd.xml,q\n", "no name here"),
    ],
)
def test_labels_that_do_not_fit_are_refused(write, text, message):
    with pytest.raises(DataError, match=message):
        read_labels(write("labels.csv", text), NAMES)


def test_names_match_however_their_accents_are_stored(write):
    path = write("labels.csv", "zo\xe9.xml,p\nb\xa0c.xml,q\n")
    assert read_labels(path, ["b c.xml", "zoe\u0301.xml"]).tolist() == ["q", "p"]
