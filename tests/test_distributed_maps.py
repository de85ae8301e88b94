"""TreeSOM and ``pysom map`` on a cluster, with Dask's tasks run in this process."""

import csv
import json
from collections import Counter
from contextlib import nullcontext

import dask
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pysom
from pysom import TreeSOM, distributed
from pysom.cli import main
from pysom.cli.corpus import on_dask
from pysom.distributed import tree_som

REMOTE = ["--scheduler", "unused"]


@pytest.fixture(autouse=True)
def in_process(monkeypatch):
    monkeypatch.setattr(on_dask, "connect", lambda _: nullcontext())
    with dask.config.set(scheduler="sync"):
        yield


@pytest.fixture
def archive(write, tmp_path):
    """Books and discs in folders with numbers for names, and last a document like no other."""
    for number in range(120):
        extras = "".join(f"<{tag}/>" for bit, tag in enumerate("abc") if number >> bit & 1)
        kind, parts = ("book", "<title/><isbn/><year/>") if number < 80 else ("cd", "<track/>" * 3)
        text = f"<{kind}>{parts}<more>{extras if number < 80 else ''}</more></{kind}>"
        write(f"archive/{number // 80}.0/{number:03}.xml", text)
    write("archive/z.xml", "<invoice><total/><tax/></invoice>")
    return tmp_path / "archive"


def test_a_small_corpus_gives_the_local_map(archive):
    remote = distributed.fit(TreeSOM(random_state=0), distributed.read(archive))
    local = TreeSOM(random_state=0).fit(pysom.read(archive, classes=False)[0])
    assert_array_equal(remote.codebook_, local.codebook_)
    assert_array_equal(remote.score_samples(), local.score_samples())


def test_a_map_of_a_sample_has_every_document(archive, monkeypatch, tmp_path):
    monkeypatch.setattr(tree_som, "SAMPLE_ITEMS", 50)
    X = pysom.read(archive, classes=False)[0]
    pysom.save(distributed.fit(TreeSOM(random_state=0), distributed.read(archive)), tmp_path / "m")
    som = pysom.load(tmp_path / "m")
    assert_array_equal(som.labels_, som.predict(X))
    assert som.hits_.sum() == 121
    groups = som.clusters(2)
    assert len({*groups[:80]}) == len({*groups[80:120]}) == 1
    assert groups[0] != groups[80]
    assert [cluster.size for cluster in som.describe(2)] == [(groups == k).sum() for k in (0, 1)]
    assert set(som.kneighbors(X[[100]], 3)[1][0]) <= set(range(80, 120))
    assert len(som.explain(X[[120]])) == 1
    with pytest.raises(ValueError, match="sample"):
        som.score_samples()


def test_a_kind_that_the_sample_missed_gets_a_cluster_and_is_no_alarm(archive, monkeypatch):
    monkeypatch.setattr(tree_som, "SAMPLE_ITEMS", 30)
    X = pysom.read(archive, classes=False)[0]
    som = distributed.fit(TreeSOM(random_state=0), distributed.read(archive))
    assert len(som.members_) < 60
    assert np.bincount(som.clusters()).tolist() == [80, 40, 1]
    assert not any(som.changes(X))


def test_the_command_gives_the_local_table(archive, capsys):
    assert main(["map", str(archive)]) == 0
    local = capsys.readouterr()
    assert main(["map", str(archive), *REMOTE]) == 0
    remote = capsys.readouterr()
    assert remote.out == local.out
    assert remote.err[remote.err.index("Map:") :] == local.err[local.err.index("Map:") :]


def test_the_command_lists_all_and_finds_a_stray_outside_the_sample(
    archive, monkeypatch, tmp_path, capsys
):
    monkeypatch.setattr(tree_som, "SAMPLE_ITEMS", 30)
    monkeypatch.setattr(tree_som, "MOST_ROUNDS", 0)
    outputs = [tmp_path / f"map.{suffix}" for suffix in ("csv", "pysom", "html", "png")]
    assert main(["map", str(archive), *REMOTE, *(f"-o{path}" for path in outputs)]) == 0
    assert "z.xml" in capsys.readouterr().err.split("Most unusual:\n")[1].splitlines()[0]
    som, rows = pysom.load(outputs[1]), list(csv.DictReader(outputs[0].read_text().splitlines()))
    assert 120 not in som.members_.positions
    assert [int(row["unit"]) for row in rows] == som.labels_.tolist()
    assert Counter(row["class"] for row in rows) == {"0": 80, "1": 40, "": 1}
    assert all(path.stat().st_size > 1000 for path in outputs)


@pytest.mark.parametrize("where", [[], REMOTE], ids=["local", "dask"])
def test_every_table_has_the_ids_and_left_out_columns(where, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tree_som, "SAMPLE_ITEMS", 30)
    for part in range(3):
        records = [
            {"id": f"n{at}", "by": f"clerk {at}", "kind": at % 2, "ab"[at % 2]: {f"k{at}": 1}}
            for at in range(20 * part, 20 * part + 20)
        ]
        write(f"data/{part}.jsonl", "\n".join(map(json.dumps, records)))
    reading = "--name-attribute id --ignore by --class-attribute kind"
    for command in [
        f"map data {reading} -o map.pysom -o 1.csv",
        f"train data {reading} -o model.pysom",
        "predict map.pysom data -o 2.csv",
        "predict model.pysom data -o 3.csv",
        "evaluate model.pysom data -o 4.csv",
        f"evaluate data {reading} --folds 2 -o 5.csv",
    ]:
        assert main([*command.split(), *where]) == 0
    assert (tmp_path / "1.csv").read_text() == (tmp_path / "2.csv").read_text()
    for number in range(1, 6):
        rows = csv.DictReader((tmp_path / f"{number}.csv").read_text().splitlines())
        assert {row["name"]: row["by"] for row in rows} == {
            f"n{at}": f"clerk {at}" for at in range(60)
        }


@pytest.mark.parametrize("where", [[], REMOTE], ids=["local", "dask"])
def test_a_misspelt_name_to_ignore_is_noted(where, write, tmp_path, capsys):
    write("data/1.jsonl", '{"a": 1}\n{"b": 1}\n'), write("data/2.jsonl", '{"a": 1}\n{"id": 7}\n')
    assert main(["map", str(tmp_path / "data"), "--ignore", "id,idd", "-q", *where]) == 0
    (note,) = capsys.readouterr().err.splitlines()
    assert "'idd'" in note


def test_check_gives_the_local_departures(archive, write, tmp_path, capsys):
    model = str(tmp_path / "m.pysom")
    assert main(["map", str(archive), "-o", model]) == 0
    write("new/1.xml", "<cd><track/><track/><track/><more/></cd>")
    new = write("new/2.xml", "<book><title/><year/><more/></book>").parent
    for where in ([], REMOTE):
        capsys.readouterr()
        assert main(["check", model, str(new), *where]) == 3
        assert capsys.readouterr().out == "name,change,path\n2.xml,missing,/book/isbn\n"


def test_a_table_is_refused(write, capsys):
    assert main(["map", str(write("t.csv", "a,b\n1,2\n3,4\n")), *REMOTE]) == 2
    assert "--scheduler is for documents" in capsys.readouterr().err
