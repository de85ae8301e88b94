import csv
import io

import networkx as nx
import pytest

import pysom
from pysom.cli import data, main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        assert main([*map(str, arguments)]) == status
        return capsys.readouterr()

    return run


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_predict_reads_as_train_did_and_in_pieces(run, corpus, monkeypatch):
    run("train", corpus, "-o", "model", "--no-attributes", "--collapse")
    monkeypatch.setattr(data, "PIECE_NODES", 500)
    table = rows(run("predict", "model", corpus, "--explain").out)
    X = pysom.read_xml(corpus, text=True)[0].collapse()
    assert [row["name"] for row in table] == X.names
    assert [row["class"] for row in table] == pysom.load("model").predict(X).tolist()
    assert all(row["reasons"].startswith("/item") for row in table)
    assert "style3" in run("evaluate", "model", corpus).out


def test_evaluate_cross_validates_without_a_test_set(run, corpus):
    report = run(
        "evaluate", corpus, "--no-text", "--folds", 3, "--kernel", "sst", "--decay", 0.3
    ).out
    assert float(report.split("Accuracy ")[1].split("%")[0]) > 80


def test_classes_from_records_or_a_file(run, write):
    records = "".join(f'<r k="{k}"><{tag}/></r>' for k, tag in [("=1+1", "a"), ("-1", "b")] * 3)
    run(
        "train",
        write("train.xml", f"<all>{records}</all>"),
        "-o",
        "m",
        "--record",
        "r",
        "--class-attribute",
        "k",
        "--attributes",
    )
    table = rows(run("predict", "m", write("new.xml", "<all><r><b/></r><r><a/></r></all>")).out)
    assert [row["class"] for row in table] == ["-1", "'=1+1"]
    trees, labels = write("a.txt", "(a b)\n(c d)\n"), write("labels", "x\ny\n")
    assert (
        "0 of 2 wrong"
        in run("evaluate", trees, trees, "--labels", labels, "--test-labels", labels).out
    )


def test_bad_input_gives_one_line_and_no_output(run, write, tmp_path):
    write("data/a/1.xml", "<a/>"), write("data/b/2.xml", "<b/>"), write("data/b/3.xml", "<b>\n</c>")
    assert "3.xml:2: Opening and ending" in run("train", "data", "-o", "m", status=1).err
    assert not (tmp_path / "m").exists()
    assert "3.xml:2" in run("train", "data", "-o", "m", "--skip-bad").err
    for arguments, cause in [
        (("predict", "m", "absent"), "No such file"),
        (("predict", "data/a/1.xml", "data"), "not a pysom model"),
        (("predict", "m", "data/a", "-o", "m"), "part of the input"),
        (("train", "data", "-o", "data/a/1.xml"), "part of the input"),
        (("train", "data/a", "-o", "m"), "no classes"),
        (("map", "data/a", "-o", "map.doc"), "must end in"),
        (("graph", write("e.csv", "a,b"), "-o", "e.csv"), "part of the input"),
    ]:
        result = run(*arguments, status=1)
        assert (result.out, result.err.count("\n")) == ("", 1)
        assert cause in result.err


def test_map_writes_every_kind_of_output(run, corpus, tmp_path):
    names = ["m.csv", "m.PNG", "m.svg", "m.html", "m.pysom"]
    run("map", corpus, "--shape", "4x5", "--clusters", 3, *(f"-o{name}" for name in names))
    table = rows((tmp_path / "m.csv").read_text())
    assert [int(row["unit"]) for row in table] == pysom.load("m.pysom").labels_.tolist()
    assert {row["cluster"] for row in table} == {"0", "1", "2"}
    assert [(tmp_path / name).read_bytes()[1:4] for name in names[1:4]] == [b"PNG", b"?xm", b"!DO"]


def test_graph_says_what_it_did(run, write):
    lines = [f"v{a},v{b},2" for a, b in nx.ring_of_cliques(4, 6).edges] + ["v0,v1,1", "@x,y;=1,1"]
    result = run("graph", write("g.csv", "\n".join(["from,to,count", *lines])))
    for fact in (
        "26 vertices",
        "from count",
        "1 repeated",
        "beta",
        "Clusters: 4, and 1 small",
        "Modularity: 0.6",
    ):
        assert fact in result.err
    assert [row["vertex"] for row in rows(result.out)[-2:]] == ["'@x", "y;=1"]
    assert '"y;=1"' in result.out


def test_real_corpora(run, data):
    assert "0 of 444 wrong" in run("evaluate", data / "xml-kinds").out
