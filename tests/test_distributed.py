import os
import signal

import dask.array
import dask.dataframe
import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV

import pysom
from pysom import SOM, SOMSD, ActivationMask, TreeClassifier, distributed
from pysom.cli import main
from pysom.common.threads import count_threads
from pysom.distributed import classifier, loss, maps, spans, tree_som
from pysom.distributed.partitions import load

pytestmark = [
    pytest.mark.processes,
    pytest.mark.filterwarnings(
        "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
    ),
]


@pytest.fixture(scope="module", autouse=True)
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


def split(X, count=3):
    return [X[part] for part in np.array_split(np.arange(len(X)), count)]


@pytest.mark.parametrize("encoding", ["siblings", "positional"])
def test_a_map_equals_the_local_one_though_vocabularies_differ(documents, encoding):
    X = documents[0] + pysom.Forest.from_strings(["(only here)"])
    for n_epochs in (1, 6):
        options = {"shape": (8, 8), "encoding": encoding, "n_epochs": n_epochs, "random_state": 0}
        local, remote = (
            SOMSD(**options).fit(X),
            distributed.fit(SOMSD(**options), [*split(X), X[:0]]),
        )
        assert_allclose(remote.codebook_, local.codebook_, atol=1e-6)
        assert remote.quantization_error_ == pytest.approx(local.quantization_error_)
    assert_array_equal(remote.labels_, local.labels_)
    mask = distributed.fit(ActivationMask(SOMSD(**options)), split(X))
    assert_allclose(
        mask.transform(X).toarray(), ActivationMask.from_map(local).transform(X).toarray()
    )


def test_the_vector_som_trains_on_a_dask_array():
    X = np.random.default_rng(0).normal(size=(3000, 6))
    array = dask.array.from_array(X, chunks=(700, 4))
    local, remote = (
        SOM(shape=(5, 6), n_epochs=4, random_state=0).fit(X),
        distributed.fit(SOM(shape=(5, 6), n_epochs=4, random_state=0), array),
    )
    assert_allclose(remote.codebook_, local.codebook_, atol=1e-10)
    assert_array_equal(distributed.predict(remote, array).compute(), local.labels_)


def test_partitions_predict_in_the_order_of_the_files(corpus, documents):
    X, y = documents
    partitions = distributed.read_xml(corpus.as_uri(), files_per_partition=70)
    model = TreeClassifier(random_state=0).fit(X, y)
    assert (len(partitions), partitions.names()) == (4, X.names)
    assert_array_equal(distributed.predict(model, partitions).compute(), model.predict(X))


def test_inex_error_is_the_local_one(inex, monkeypatch):
    monkeypatch.setattr(classifier, "SAMPLE_ITEMS", 2000)
    X, y, *test = inex
    remote = distributed.fit(TreeClassifier(random_state=0), split(X, 4), y)
    assert abs(remote.score(*test) - TreeClassifier(random_state=0).fit(X, y).score(*test)) <= 0.003


def test_a_bad_file_is_reported_by_name(write, tmp_path):
    write("a.tree", "1 (a b)\n2 (c d)\n"), write("b.tree", "1 (a b))\n")
    with pytest.raises(pysom.DataError, match=r"b\.tree:1"):
        distributed.fit(SOMSD(), distributed.read_trees(tmp_path))
    with pytest.warns(pysom.DataWarning, match=r"b\.tree:1"):
        model = distributed.fit(
            TreeClassifier(som=SOMSD(n_epochs=1)), distributed.read_trees(tmp_path, on_error="skip")
        )
    assert model.classes_.tolist() == [1, 2]


SENTENCE = "# newdoc\n# k = {0}\n# sent_id = 1\n1\ta{0}\t_\tX\t_\t_\t0\tr\t_\t_\n\n1\tb\t_\tX\t_\t_\t0\tr\t_\t_\n\n"


@pytest.mark.parametrize(
    ("name", "record", "bad", "attribute"),
    [
        ("a.jsonl", '{{"k": {0}, "a": "é{0}"}}\r\n', "{\n", "k"),
        ("a.conllu", SENTENCE, "1\tx\n\n", "k"),
        ("a.trees", "{0} (S (a é{0}))\n", "1 (a))\n", None),
    ],
    ids=["json", "conllu", "trees"],
)
def test_a_file_of_lines_is_split_and_reads_as_a_whole(
    write, monkeypatch, name, record, bad, attribute
):
    monkeypatch.setattr(spans, "SPAN_BYTES", 1000)
    monkeypatch.setattr(spans, "START_BYTES", 500)  # short of the bad line, as in a large file
    text = "".join(record.format(number % 7) for number in range(250))
    path, options = write(name, text + bad + text), {"class_attribute": attribute}
    with pytest.warns(pysom.DataWarning) as local_warnings:
        X, y = pysom.read(path, on_error="skip", **options)
    partitions = distributed.read(path, on_error="skip", **options)
    with pytest.warns(pysom.DataWarning) as warnings:
        parts = dask.compute(*load(partitions))
    assert str(warnings[0].message) == str(local_warnings[0].message)
    assert len(parts) > 5
    assert partitions.names() == X.names
    assert pysom.Forest.concatenate(part.forest for part in parts).to_strings() == X.to_strings()
    assert [int(own) for part in parts for own in part.classes] == y.tolist()
    with pytest.raises(pysom.DataError, match=f"{name}:{X.skipped[0].line}: "):
        distributed.read(path, **options).names()


def test_classes_and_omissions_are_those_of_a_local_reading(write, tmp_path):
    for number in range(6):
        write(f"{number % 2}.0/{number}.html", f"<p>word{number % 2}")
    write("1.0/data.json", "{}")
    partitions = distributed.read(tmp_path, files_per_partition=2)
    with pytest.warns(pysom.DataWarning, match=r"1\.0/data\.json"):
        model = distributed.fit(TreeClassifier(som=SOMSD(n_epochs=1)), partitions)
    assert (model.classes_.tolist(), model.reading_.format) == ([0, 1], "html")


def test_rows_and_texts_are_read_as_in_one_process(client, write, tmp_path, capsys):
    frame = pd.DataFrame({"a": ["x y", "z"] * 3, "b": list("pqrpqr"), "k": [1, 2] * 3, "n": list("uvwxyz")})  # fmt: skip
    write("rows/1.csv", frame[:3].to_csv(index=False))
    write("rows/2.csv", frame.iloc[3:, ::-1].to_csv(index=False))
    write("texts/a/1.txt", "x y"), write("texts/b/2.md", "z")
    named = {"class_attribute": "k", "name_attribute": "n"}
    for source, local, options in [
        (tmp_path / "rows", frame, named),
        (frame, frame, {"class_attribute": "k", "ignore": "n"}),
        (dask.dataframe.from_pandas(frame, 2), frame, named),
        (tmp_path / "texts", tmp_path / "texts", {}),
    ]:
        X, y = pysom.read(local, **options)
        parts = pysom.distributed.read(source, **options)
        whole = pysom.Forest.concatenate(dask.compute(*(part.forest for part in parts.parts)))
        assert (whole.to_strings(), whole.names) == (X.to_strings(), X.names)
        model = pysom.distributed.fit(pysom.TreeClassifier(random_state=0), parts)
        assert pysom.distributed.predict(model, parts).compute().tolist() == y.tolist()
    cluster, model = ["--scheduler", client.scheduler.address], str(tmp_path / "m")
    flags = ["--class-attribute", "k", "--ignore", "n", "-o", model]
    assert main(["train", str(tmp_path / "rows"), *flags, *cluster]) == 0
    tables = []
    for where in (cluster, []):
        assert main(["predict", model, str(tmp_path / "rows"), *where]) == 0
        tables.append(capsys.readouterr().out)
    assert tables[0] == tables[1]
    assert tables[0].endswith(",z\n")


def test_a_search_runs_on_the_workers_with_one_thread_each(client, documents):
    search = GridSearchCV(TreeClassifier("st", random_state=0), {"decay": [0.1, 0.5]}, cv=2)
    local = search.fit(*documents).best_score_
    with joblib.parallel_config("dask"):
        assert search.fit(*documents).best_score_ == local
    assert client.submit(count_threads, None).result() == 1


def test_the_commands_take_a_scheduler(client, corpus, tmp_path, capsys):
    model, remote = str(tmp_path / "model"), ["--scheduler", client.scheduler.address]
    assert main(["train", str(corpus), "-o", model, *remote]) == 0
    for command in (["predict", model], ["evaluate", model], ["evaluate", "--folds=2"]):
        capsys.readouterr()
        assert main([*command, str(corpus)]) == 0
        local = capsys.readouterr().out
        assert main([*command, str(corpus), *remote]) == 0
        assert capsys.readouterr().out == local


def test_a_map_is_made_and_used_with_a_scheduler(client, corpus, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(tree_som, "SAMPLE_ITEMS", 100)
    model, remote = str(tmp_path / "map.pysom"), ["--scheduler", client.scheduler.address]
    assert main(["map", str(corpus), "-o", model, *remote]) == 0
    assert main(["predict", model, str(corpus)]) == 0
    local = capsys.readouterr().out
    assert main(["predict", model, str(corpus), *remote]) == 0
    assert capsys.readouterr().out == local


def kill_a_worker_on_the_way(client, monkeypatch, owner, name):
    """At the third call of that method. Returns the worker's process id."""
    client.wait_for_workers(2)
    method, calls = getattr(owner, name), []
    busiest = max(client.has_what().items(), key=lambda pair: len(pair[1]))[0]
    victim = client.run(os.getpid)[busiest]

    def killing(*arguments, **options):
        calls.append(None)
        if len(calls) == 3:
            assert client.has_what()[busiest]
            os.kill(victim, signal.SIGKILL)
        return method(*arguments, **options)

    monkeypatch.setattr(owner, name, killing)
    return victim


def test_a_killed_worker_changes_nothing_in_a_map(client, documents, monkeypatch):
    som, parts = SOMSD(shape=(8, 8), n_epochs=5, random_state=0), split(documents[0], 6)
    expected = distributed.fit(som, parts).codebook_.copy()
    victim = kill_a_worker_on_the_way(client, monkeypatch, maps._RemoteData, "accumulate")
    assert_array_equal(distributed.fit(som, parts).codebook_, expected)
    assert victim not in client.run(os.getpid).values()


def test_a_killed_worker_changes_nothing_in_a_classifier(client, corpus, documents, monkeypatch):
    monkeypatch.setattr(classifier, "SAMPLE_ITEMS", 100)
    model = TreeClassifier(random_state=0)
    partitions = distributed.read_xml(corpus, files_per_partition=25)
    expected = distributed.fit(model, partitions).predict_proba(documents[0])
    victim = kill_a_worker_on_the_way(client, monkeypatch, loss.RemoteLoss, "sums")
    assert_array_equal(distributed.fit(model, partitions).predict_proba(documents[0]), expected)
    assert victim not in client.run(os.getpid).values()
