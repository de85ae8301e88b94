import csv
import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pysom
from pysom.cli import main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        try:
            found = main([*map(str, arguments)])
        except SystemExit as stop:
            found = stop.code
        output = capsys.readouterr()
        assert found == status, output.err
        return output

    return run


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def archive(write):
    for at in range(12):
        write(f"files/book{at}.xml", f"<book><title/>{'<author/>' * (1 + at % 3)}<isbn/></book>")
    for at in range(8):
        write(f"files/disc{at}.xml", f"<disc><artist/>{'<track/>' * (2 + at % 4)}</disc>")
    return write("files/odd.xml", "<invoice><total/></invoice>").parent


@pytest.fixture
def animals():
    rng, is_big = np.random.default_rng(0), np.arange(80) % 2 == 1
    frame = pd.DataFrame(
        {
            "animal": [f"no. {at}" for at in range(80)],
            "grams": rng.normal(5000, 1000, 80).round(),
            "height": rng.normal(1 + is_big, 0.05).round(3),
            "coat": np.where(is_big, "fur", "scales"),
            "kind": np.where(is_big, "big", "small"),
        }
    )
    frame.loc[7, "height"], frame.loc[9, "grams"] = 999, np.nan
    return frame


def test_documents_are_summed_up_by_clusters_and_strays(run, archive):
    result = run("map", archive)
    table = {row["name"]: row for row in rows(result.out)}
    assert list(table["odd.xml"]) == ["name", "unit", "cluster", "score", "cluster_name"]
    assert {(name[:3], row["cluster"], row["cluster_name"][:4]) for name, row in table.items()} == {
        ("boo", "0", "book"),
        ("dis", "1", "disc"),
        ("odd", "2", "invo"),
    }
    lines = [" ".join(line.split()) for line in result.err.splitlines()]
    assert "Clusters: 3" in lines
    assert f"0. {table['book0.xml']['cluster_name']} (12, stability 1.00)" in lines
    stray = lines[lines.index("Most unusual:") + 1]
    assert stray.startswith("odd.xml")
    assert "It has invoice and total" in stray
    assert run("map", archive, "-q").err == ""


def test_every_kind_of_output_is_written(run, corpus, tmp_path):
    names = ["m.csv", "m.PNG", "m.svg", "m.html", "m.pysom"]
    run("map", corpus, "--shape", "4x5", "--clusters", 3, *(f"-o{name}" for name in names))
    table = rows((tmp_path / "m.csv").read_text())
    assert list(table[0])[:5] == ["name", "unit", "cluster", "score", "class"]
    assert [int(row["unit"]) for row in table] == pysom.load("m.pysom").labels_.tolist()
    assert {row["cluster"] for row in table} == {"0", "1", "2"}
    assert [(tmp_path / name).read_bytes()[1:4] for name in names[1:4]] == [b"PNG", b"?xm", b"!DO"]


@pytest.mark.parametrize("clusters", [(), ("--clusters", 2)])
def test_a_saved_map_places_documents_as_it_did_in_training(run, archive, write, clusters):
    run("map", archive, "-o", "m.pysom", "-o", "m.csv", *clusters)
    assert run("predict", "m.pysom", archive).out == Path("m.csv").read_text()
    new = write("new.xml", "<book><title/><author/><isbn/><price/></book>")
    (row,) = rows(run("predict", "m.pysom", new, "--explain").out)
    assert row["cluster_name"].startswith("book")
    assert row["reasons"].startswith("It has price, which no other document has.")


def test_a_saved_map_keeps_the_number_of_clusters_that_was_asked_for(run, corpus):
    run("map", corpus, "--clusters", 5, "-o", "m.pysom", "-o", "m.csv")
    mapped = [row["cluster"] for row in rows(Path("m.csv").read_text())]
    assert set(mapped) == set("01234")
    assert [row["cluster"] for row in rows(run("predict", "m.pysom", corpus).out)] == mapped
    fewer = rows(run("predict", "m.pysom", corpus, "--clusters", 2).out)
    assert {row["cluster"] for row in fewer} == set("01")


def test_a_map_of_format_1_places_documents_too(run, write):
    model = Path(__file__).parent / "models/v1/TreeSOM.pysom"
    table = rows(run("predict", model, write("new.trees", "(a (b c) e)\n(q r r)\n")).out)
    assert [(row["unit"], row["score"]) for row in table] == [("0", "-0.7771"), ("4", "-0.982")]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "parquet"])
def test_a_table_is_scaled_described_and_placed_again(run, animals, suffix):
    path = f"animals.{suffix}"
    if suffix == "parquet":
        animals.to_parquet(path)
    else:
        animals.to_csv(path, index=False, sep="," if suffix == "csv" else "\t")
    options = "--class-attribute", "kind", "--clusters", 3, "-o", "m.pysom", "-o", "m.csv"
    summary = run("map", path, *options, "-o", "m.html").err
    for fact in [
        "Used as the classes: kind.",
        "Used as numbers: grams, height.",
        "Used as 2 categories: coat.",
        "Used as the rows' names: animal.",
    ]:
        assert fact in summary.splitlines()
    assert "height is 999, against" in summary.partition("Most unusual:\n  no. 7 ")[2]
    table = rows(Path("m.csv").read_text())
    pairs = {(row["class"], row["cluster"]) for row in table if row["name"] != "no. 7"}
    assert pairs == {("small", "0"), ("big", "1")}
    placed = rows(run("predict", "m.pysom", path, "--explain").out)
    assert placed[7].pop("reasons").startswith("height is 999")
    assert placed[7] == table[7]


def test_options_for_tables_reach_the_map(run, write):
    path = write("t.csv", "".join(f"{at % 7};{at % 5},5;{at % 2}\n" for at in range(30)))
    options = "--no-scale", "--toroidal", "--no-header", "--decimal", ",", "--class-attribute", 3
    run("map", path, *options, "-o", "m.pysom", "-o", "m.csv")
    som = pysom.load("m.pysom")
    assert (som.scale, som.toroidal_, som.column_names()) == (False, True, ["column 1", "column 2"])
    assert "for documents" in run("predict", "m.pysom", path, "--record", "x", status=2).err
    first = rows(Path("m.csv").read_text())[0]
    assert (first["name"], first["class"]) == ("row 1", "0")


@pytest.mark.parametrize(("head", "line"), [("x,y\n", "{0},{0}.5\n"), ("", "(a (b c{0}))\n")])
def test_a_pipe_is_read_whole(head, line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # In a checkout, the sources would hide an installed package.
    text = head + "".join(line.format(at % 9) for at in range(20_000))
    command = [sys.executable, "-m", "pysom", "map", "/dev/stdin", "--shape", "3x3", "-j", "1"]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    assert len(rows(done.stdout)) == 20_000


def test_text_from_the_data_does_not_steer_the_terminal(run, write):
    path = write("t.trees", "(a b)\n" * 9 + "(x\x1b[2J y)\n")
    summary = run("map", path).err
    assert "[2J" in summary
    assert "\x1b" not in summary


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("files", "--clusters", 0), "at least 1"),
        (("files", "--shape", "0x3"), "ROWSxCOLUMNS"),
        (("files", "--shape", "2x2", "--clusters", 5), "more than the 2 x 2 units"),
        (("files", "-o", "map.doc"), "must end in"),
        (("files", "--no-scale"), "--scale is for tables"),
        (("t.csv", "--attributes"), "--attributes is for documents"),
        (("t.csv", "--labels", "l.txt", "--class-attribute", "x"), "choose one"),
    ],
)
def test_wrong_options_exit_with_status_2(run, archive, write, arguments, cause):
    write("t.csv", "x,y\n1,2\n3,4\n")
    result = run("map", *arguments, status=2)
    assert result.out == ""
    assert cause in result.err


def test_ids_and_left_out_columns_stay_with_their_rows(run, animals):
    frame = animals.assign(tag=np.arange(80) * 7 + 500, score=np.arange(80) % 3, same="x")
    frame.to_csv("t.csv", index=False)
    options = "--name-attribute", "tag", "--ignore", "score,kind", "-q"
    notes = run("map", "t.csv", *options, "-o", "m.csv", "-o", "m.pysom").err
    assert notes.splitlines() == [
        "note: Left out, as text that seldom repeats: animal.",
        "note: Left out, having one value: same.",
    ]
    row = rows(Path("m.csv").read_text())[1]
    assert [row[key] for key in ("name", "original_score", "kind", "animal")] == [
        "507",
        "1",
        "big",
        "no. 1",
    ]
    assert run("predict", "m.pysom", "t.csv").out == Path("m.csv").read_text()
    frame.drop(columns=["score", "kind"]).iloc[1:2, ::-1].to_csv("new.csv", index=False)
    (placed,) = rows(run("predict", "m.pysom", "new.csv").out)
    assert (placed["name"], placed["unit"]) == ("507", row["unit"])


def test_a_saved_map_repeats_how_its_table_was_read(run, write):
    text = "".join(f"№{at};{at % 7 + 1}.200;{'да' if at % 2 else 'нет'}\n" for at in range(30))
    path = write("t.csv", text.encode("cp1251"))
    options = "--encoding", "cp1251", "--decimal", ",", "--columns", "who,pay,ok"
    run("map", path, *options, "-o", "m.pysom", "-o", "m.csv")
    assert pysom.load("m.pysom").codebook_[:, 0].min() > 1000
    assert run("predict", "m.pysom", path).out == Path("m.csv").read_text()


def test_a_table_of_prose_says_so(run, write):
    lines = "".join(f"my card number {at} has not come yet,{'ab'[at % 2]}\n" for at in range(30))
    path = write("t.csv", "text,label\n" + lines)
    assert "mostly prose, in text; to map" in run("map", path, "-q").err
    assert "--text" in run("map", path, "--class-attribute", "label", status=1).err


def test_a_folder_of_parquet_parts_is_mapped(run, animals, write):
    write("t/_SUCCESS", "")
    for at in (0, 40):
        animals[at : at + 40].to_parquet(f"t/part-{at:05}.snappy.parquet", index=False)
    assert [row["name"] for row in rows(run("map", "t").out)] == animals.animal.tolist()


def test_a_graph_keeps_its_vertices_columns_as_text(run, write):
    links = [(a, b) for a in range(30) for b in range(a) if a // 15 == b // 15] + [(0, 29)]
    write("e.csv", "".join(f"{a},{b}\n" for a, b in links))
    people = "".join(f"{at},p{at},{at // 15 * 40 + at % 15},{at // 15}\n" for at in range(30))
    write("v.csv", "id,who,dept,=1+1\n" + people)
    options = "--class-attribute", "dept", "--ignore", "=1+1", "--name-attribute", "who"
    result = run("graph", "e.csv", "--vertices", "v.csv", "--columns", "from,to", *options)
    assert not any(word in result.err for word in ("high dept", "low dept", "=1+1"))
    row = rows(result.out)[0]
    assert (row["vertex"], row["dept"], row["'=1+1"]) == ("p1", "1", "0")


def test_lines_of_text_in_one_file_lead_to_the_option_that_reads_them(run, write):
    write("ragged.log", "started job one\n" * 20 + "job one ended with an error\nstopped\n")
    assert "--record line" in run("map", "ragged.log", status=1).err
    assert "--record line" in run("map", "ragged.log", "--format", "text").err
    assert "--record" not in run("map", "ragged.log", "--record", "line").err
    write("ragged.csv", "a,b\n1,2\n3,4\n5,6,7\n")
    assert "--record" not in run("map", "ragged.csv", status=1).err
