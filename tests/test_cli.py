import csv
import io
import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from sklearn.metrics import classification_report, confusion_matrix

import pysom
from pysom.cli import arguments as offered
from pysom.cli import main
from pysom.cli.corpus import local
from pysom.cli.outcomes import Outcome
from pysom.cli.report import report_lines
from pysom.files import options
from pysom.trees.classify.answers import Answers
from pysom.trees.classify.estimator import LINEAR_KERNELS
from pysom.trees.kernels.estimator import KINDS
from pysom.trees.readers.formats import FORMATS, code


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        try:
            assert main([*map(str, arguments)]) == status
        except SystemExit as stop:
            assert stop.code == status  # noqa: PT017
        return capsys.readouterr()

    return run


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def errors(report):
    """How many items were wrong, and of how many."""
    return tuple(
        int(n.replace(",", "")) for n in re.search(r"\((\S+) of (\S+) wrong", report).groups()
    )


def test_predict_reads_as_train_did_and_in_pieces(run, corpus, monkeypatch):
    run("train", corpus, "-o", "model", "--no-attributes", "--collapse")
    monkeypatch.setattr(local, "PIECE_NODES", 500)
    table = rows(run("predict", "model", corpus, "--explain").out)
    X = pysom.read_xml(corpus, text=True)[0].collapse()
    assert [row["name"] for row in table] == X.names
    assert [row["class"] for row in table] == pysom.load("model").predict(X).tolist()
    assert all(row["reasons"].startswith("/item") for row in table)
    wrong = sum(not row["name"].startswith(row["class"]) for row in table)
    assert errors(run("evaluate", "model", corpus).out) == (wrong, 240)
    assert wrong < 24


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
    swapped = write("swapped", "y\nx\n")
    for test_labels, wrong in [(labels, 0), (swapped, 2)]:
        report = run("evaluate", trees, trees, "--labels", labels, "--test-labels", test_labels).out
        assert errors(report) == (wrong, 2)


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
        (("graph", write("e.csv", "a,b"), "-o", "e.csv"), "part of the input"),
    ]:
        result = run(*arguments, status=1)
        assert (result.out, result.err.count("\n")) == ("", 1)
        assert cause in result.err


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
    assert errors(run("evaluate", data / "xml-kinds").out) == (0, 444)


def test_a_model_of_format_1_that_read_text_answers_as_it_did(run):
    folder = Path(__file__).parent / "models/v1/command"
    found = rows(run("predict", folder / "text.pysom", folder / "mail").out)
    for row, old in zip(found, rows((folder / "text.csv").read_text()), strict=True):
        assert (row["name"], row["class"]) == (old["name"], old["class"])
        assert float(row["score"]) == pytest.approx(float(old["score"]), abs=2e-4)


def test_no_output_replaces_an_input(run, write, tmp_path):
    write("c/1.html", "<p>a"), write("c/2.html", "<b>b"), write("l.csv", "1.html,x\n2.html,y\n")
    (tmp_path / "link.csv").symlink_to("l.csv")
    write("mixed/index.html", "<p/>"), write("mixed/1.xml", "<a/>"), write("mixed/2.xml", "<b/>")
    shutil.make_archive("c", "zip", "c")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    for arguments in [
        ("train", "c", "--labels", "l.csv", "-o", "l.csv"),
        ("train", "c", "--labels", "l.csv", "-o", "link.csv"),
        ("train", "c/*", "--labels", "l.csv", "-o", "c/2.html"),
        ("train", "zip://*::c.zip", "--labels", "l.csv", "-o", "c.zip"),
        ("map", f"file://{tmp_path}/c", "-o", "c/1.html"),
        ("map", "c", "--labels", "l.csv", "-o", "l.csv"),
        ("map", "mixed", "--format", "html", "-o", "mixed/index.html"),
        ("map", "mixed", "-o", "mixed/index.html"),
    ]:
        assert "part of the input" in run(*arguments, status=1).err
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*.*")}


def test_results_and_labels_may_lie_among_the_data(run, write):
    write("c/1.xml", "<a/>"), write("c/2.xml", "<b/>"), write("c/l.csv", "1.xml,x\n2.xml,y\n")
    for _ in range(2):
        assert not run("train", "c", "--labels", "c/l.csv", "-o", "c/model", "-q").err
    for _ in range(2):
        assert "l.csv" in run("predict", "c/model", "c", "-o", "c/out.csv", "-q").err
        assert "Read 2 trees" in run("map", "c", "-o", "c/map.html").err


@pytest.mark.parametrize(
    "wrong",
    ["evaluate a --folds 1", "evaluate a -C 0", "evaluate a -j 0", "evaluate a --seed -1", "map a --clusters 0",
     "graph a --clusters 0", "evaluate a --encoding x", "evaluate a --decay 0.1", "evaluate a --record r", "evaluate a --text"],
)  # fmt: skip
def test_a_wrong_option_exits_with_2(run, write, wrong):
    write("a", "1 (a b)\n2 (c d)\n")
    assert wrong.split()[2].strip("-") in run(*wrong.split(), status=2).err


def test_a_model_refuses_another_format(run, write):
    run(
        "train",
        write("a.jsonl", '{"k": 1, "a": 1}\n{"k": 2, "b": 1}'),
        "--class-attribute",
        "k",
        "-o",
        "m",
    )
    assert [
        row["class"] for row in rows(run("predict", "m", write("b.json", '[{"b": 1}]')).out)
    ] == ["2"]
    assert (
        "holds XML documents, but the model is for JSON"
        in run("predict", "m", write("a.xml", "<a/>"), status=1).err
    )


@pytest.mark.processes
@pytest.mark.skipif(sys.platform != "linux", reason="needs a shell and /dev/stdin")
def test_standard_streams(run, write, tmp_path):
    def shell(line):
        command = f"{shlex.quote(sys.executable)} -m pysom predict m"
        return subprocess.run(line.format(command), shell=True, capture_output=True, text=True)

    run("train", write("train", "1 (a b)\n2 (c d)\n"), "-o", "m")
    write("many", "(a b some more words to pass the first block)\n" * 50_000), write("log", "old\n")
    assert shell("cat many | {} /dev/stdin -o /dev/stdout >> log").returncode == 0
    lines = (tmp_path / "log").read_text().splitlines()
    assert (lines[0], len(lines)) == ("old", 50_002)
    for line, cause in [("{} - <train >&-", "is closed"), ("{} train >/dev/full", "No space")]:
        done = shell(line)
        assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
        assert cause in done.stderr


def test_the_report_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    truth, given, chances = rng.integers(4, size=200), rng.integers(1, 5, size=200), rng.random(200)
    answers, X = (
        Answers(given, chances, chances, chances > 0.1),
        pysom.Forest.from_texts(["a"] * 200),
    )
    text = "\n".join(report_lines(Outcome.of(X, truth.tolist(), answers)))
    found = [line.split() for line in text.splitlines()]
    for line in classification_report(truth, given, digits=3, zero_division=0).splitlines():
        assert line.split() in found or "accuracy" in line
    sure, is_right = chances >= 0.9, truth == given
    assert [">=", "0.9", f"{sure.mean():.1%}", f"{is_right[sure].mean():.2%}"] in found
    mistakes = confusion_matrix(truth, given) * (1 - np.eye(5, dtype=int))
    count, actual, *_, answer = found[found.index(["Commonest", "confusions"]) + 1]
    assert int(count) == mistakes.max() == mistakes[int(actual), int(answer)]
    assert f"class: {(chances <= 0.1).sum()} items" in text
    assert errors(text) == ((~is_right).sum(), 200)


def test_a_label_file_may_name_only_some_files(run, corpus, write):
    names = sorted(f"{path.parent.name}/{path.name}" for path in corpus.glob("*/*"))[::4]
    labels = write("l.csv", "".join(f"{name},{name[:6]}\n" for name in names))
    assert (
        "no class to 180 of the 240"
        in run("train", corpus, "--labels", labels, "-o", "m", "-q").err
    )
    assert pysom.load("m").classes_.tolist() == ["style1", "style2", "style3"]
    assert errors(run("evaluate", corpus, "--labels", labels, "--folds", 2).out)[1] == 60
    table = rows(run("predict", "m", corpus, write("odd.xml", "<svg><path d='M 1'/></svg>")).out)
    assert [row["familiar"] for row in table].count("True") > 200
    assert table[-1]["familiar"] == "False"
    assert all(1 / 3 <= float(row["probability"]) <= 1 for row in table)


def test_classes_compare_by_value_and_measurements_are_refused(run, write):
    train, test = (
        write("a", "1.0 (a b)\n1.5 (c d)\n2.0 (e f)\n"),
        write("b", "1.0 (a b)\n2.0 (e f)\n"),
    )
    assert errors(run("evaluate", train, test).out) == (0, 2)
    prices = write("c", "".join(f"{number / 8} (a b)\n" for number in range(30)))
    assert "TreeFeatures" in run("train", prices, "-o", "m", status=1).err
    run("train", train, "-o", "m")
    assert "cannot be changed" in run("evaluate", "m", test, "--collapse", status=2).err


WORDS = ["мир дом", "кот лес", "мир сад", "кот пол"] * 3
CLASSES = ["a", "b"] * 6


def lines(form):
    return "".join(form.format(*cells) for cells in zip(WORDS, CLASSES, range(12), strict=True))


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.html", lines("<p k={1}>{0}</p>"), {"record": "p", "class_attribute": "k"}),
        ("a.xml", lines('<r k="{1}" n="{2}">{0}</r>'), {"record": "r", "class_attribute": "k", "name_attribute": "n"}),
        ("a.json", "[" + lines('{{"t": "{0}", "k": "{1}", "n": {2}}},')[:-1] + "]", {"class_attribute": "k", "ignore": "n"}),
        ("a.txt", lines("def f():\n  '{0}'\n"), {"language": "python", "record": "function_definition"}),
        ("a.txt", lines("{0}\n"), {"record": "line"}),
        ("a.txt", "t\tk\tn\n" + lines("{0}\t{1}\t{2}\n"), {"class_attribute": "k", "columns": "t"}),
        ("a.csv", lines("{1};{0};{2},5\n"), {"class_attribute": "1", "header": False, "decimal": ","}),
        ("a.csv", lines("{1},{0}\n"), {"class_attribute": "k", "columns": ["k", "t"], "header": False}),
        ("a.csv", lines("{1},(S {0}),\n").replace(",\n", "\n"), {}),
    ],
    ids=["html", "xml", "json", "code", "lines", "columns", "no header", "named columns", "trees"],
)  # fmt: skip
def test_a_model_answers_its_training_file_as_in_training(run, write, name, content, options):
    path, options = write(name, content.encode("cp1251")), options | {"encoding": "cp1251"}
    flags = [
        f"--no-{key}" if value is False else f"--{key.replace('_', '-')}={','.join(np.atleast_1d(value))}"
        for key, value in options.items()
    ]  # fmt: skip
    X, y = pysom.read(path, **options)
    labels = ["--labels", write("labels", "\n".join(CLASSES))] if y is None else []
    run("train", path, *flags, *labels, "-o", "m")
    table, answers = rows(run("predict", "m", path).out), pysom.load("m").answer(X)
    assert [(row["name"], row["class"]) for row in table] == list(
        zip(X.names, CLASSES, strict=True)
    )
    assert [float(row["score"]) for row in table] == answers.scores.round(4).tolist()


def test_rows_keep_their_own_columns_into_every_output(run, write, tmp_path):
    train = write("a.csv", "text,class,id,agent\n" + lines("{0},{1},t{2},x{2}\n"))
    flags = ["--class-attribute", "class", "--name-attribute", "id", "--ignore", "agent"]
    assert "as the words in text" in run("train", train, *flags, "-o", "m").err
    new = write("b.csv", "score,TEXT\n7,кот лес\n")
    for name in ("out.jsonl", "out.tsv"):
        run("predict", "m", new, "-o", name)
    answer = json.loads((tmp_path / "out.jsonl").read_text())
    assert (answer["name"], answer["class"], answer["original_score"]) == ("b.csv:2", "b", "7")
    assert (tmp_path / "out.tsv").read_text().startswith("name\tclass\t")
    assert ".jsonl" in run("predict", "m", new, "-o", "out.json", status=2).err
    write("texts/1.txt", "кот лес")
    assert rows(run("predict", "m", "texts").out)[0]["score"] == str(answer["score"])
    mapped = rows(run("map", train, "--text", *flags).out)
    assert [mapped[5][key] for key in ("name", "class", "agent")] == ["t5", "b", "x5"]
    for wrong in (["--kernel", "sst"], ["--format", "xml"], ["--no-text"]):
        run("evaluate", "m", train, *wrong, status=2)


def test_a_model_of_one_column_takes_a_text_file_as_one_text(run, write):
    train = write("a.csv", "text,k\n" + lines("{0},{1}\n"))
    run("train", train, "--class-attribute", "k", "-o", "m")
    text, table = write("mail.txt", "Hi, the text\nis here"), write("new.txt", "n\tText\n1\tHi")
    assert [row["name"] for row in rows(run("predict", "m", text).out)] == ["mail.txt"]
    assert [row["name"] for row in rows(run("predict", "m", table).out)] == ["new.txt:2"]


def test_names_and_classes_cannot_steer_the_terminal(run, write):
    for kind in ("a\x1b[2J", "b\x9b"):
        for number in range(3):
            write(f"c/{kind}/\x1b]0;{number}.xml", f"<{kind[0]}/>")
    write("c/\x1b.js", "")
    run("train", "c", "-o", "m")
    for command in (["evaluate", "m", "c"], ["predict", "m", "c"], ["map", "c"]):
        shown = "".join(run(*command))
        assert "[2J" in shown
        assert not {"\x1b", "\x9b"} & set(shown)


def test_archives_past_the_limit_are_called_that(run, write):
    path = write("0/a.csv", "a,b\n1,2\n")
    for depth in range(1, 6):
        path = Path(shutil.make_archive(f"{depth}/a", "zip", path.parent))
    for command in ("map", "graph"):
        assert "past the limit of 4" in run(command, path, status=1).err


@pytest.mark.processes
@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGTERM")
def test_a_terminated_command_leaves_nothing(run, write, tmp_path):
    run("train", write("train", "1 (a b)\n2 (c d)\n"), "-o", "m")
    command = [sys.executable, "-m", "pysom", "predict", "m", "-", "-o", "out.csv", "-j", "1"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        while not list(tmp_path.glob(".*.tmp")):
            process.stdin.write(b"(a b c d e f g h)\n" * 10_000)
        process.stdin.flush()
        process.terminate()
        process.stdin.close()
        assert process.wait() == 143
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m", "train"]


def test_the_commands_offer_every_format_language_and_kernel():
    assert set(options.FORMATS) == set(FORMATS)
    assert set(options.LANGUAGES) == set(code.LANGUAGE_OF.values())
    assert set(offered.KERNELS) == {*LINEAR_KERNELS, *KINDS}


def test_what_an_item_without_a_class_lacks_is_null_in_json_lines(run, write):
    lines = [f"{kind},{kind} number {at}\n" for at in range(6) for kind in ("cat", "dog")]
    table = write("t.csv", "".join(["kind,text\n", *lines, ",cat again\n"]))
    run("evaluate", table, "--class-attribute", "kind", "--folds", 2, "-o", "held.jsonl")
    last = json.loads(Path("held.jsonl").read_text().splitlines()[-1])
    assert (last["class"], last["class_probability"], last["answer"]) == (None, None, "cat")
