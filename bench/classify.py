"""The main job: reading documents, training SOM-SD, and classifying."""

import shutil
import tempfile
from pathlib import Path

import numpy as np

import pysom
from bench import baselines, data
from bench.measure import (
    command,
    duration,
    fastest,
    in_new_process,
    memory_mb,
    ratio,
    row,
    speedups,
    table,
    timed,
)


def accuracy():
    table("Accuracy, over 5 seeds", "Data", "Kernel", "Mean error", "Range", "Fit")
    for name, (X, y, *test), kernels in [
        ("INEX 2005", data.inex(), ["auto", "activation_mask"]),
        ("TREC questions", data.trec(), ["auto", "activation_mask", "st", "sst", "pt"]),
    ]:
        for kernel in kernels:
            fits = [timed(pysom.TreeClassifier(kernel, random_state=s).fit, X, y) for s in range(5)]
            errors = [1 - model.score(*test) for _, model in fits]
            spread = f"{min(errors):.2%} to {max(errors):.2%}"
            seconds = np.median([seconds for seconds, _ in fits])
            row(name, f"`{kernel}`", f"{np.mean(errors):.2%}", spread, duration(seconds))


def epochs(dense):
    title = f"A batch SOM-SD epoch on INEX 2005, 40 x 40 (dense epoch: {duration(dense)})"
    table(title, "Encoding", "One thread", "Against dense", "Two threads", "Against one")
    X = data.inex()[0]
    for encoding in ("siblings", "positional"):
        maps = [pysom.SOMSD(encoding=encoding, random_state=0, n_jobs=n) for n in (1, 2)]
        # A whole fit, set-up included, shared among its epochs.
        one, two = (fastest(som.fit, X)[0] / som.n_epochs for som in maps)
        row(encoding, *speedups(dense, one, two))


def _whole_inex():
    model = pysom.TreeClassifier(random_state=0)

    def job():
        X, y, test, _ = data.inex()
        return model.fit(X, y).predict(test)

    return timed(job)[0], memory_mb()


def _whole_corpus(folder):
    model, read = pysom.TreeClassifier(random_state=0), pysom.read_xml
    before = memory_mb()
    reading, (X, y) = timed(read, folder)
    fitting, predicting = timed(model.fit, X, y)[0], timed(model.predict, X)[0]
    return reading, fitting, predicting, memory_mb() - before, len(X.distinct()[0]) / len(X)


def whole_jobs(dense):
    table("INEX 2005 whole: read, fit with selection, predict", "Through", "Time", "Peak memory")
    seconds, peak = in_new_process(_whole_inex)
    row("Python", f"{duration(seconds)} ({seconds / dense:.2f} dense epochs)", f"{peak:.0f} MB")
    files = [data.folder() / f"inex2005/inex05.{name}.elastic.tree" for name in ("train", "test")]
    row("`pysom evaluate`, with start-up", duration(command("evaluate", *files)), "")


def reading(folder):
    small = pysom.datasets.make_xml_corpus(folder / "small", 20_000, random_state=0)
    for copy in range(45):
        shutil.copytree(data.folder() / "xml-kinds", folder / "real" / str(copy))
    header = "lxml with a Python walk", "One thread", "Two threads", "Against lxml"
    table("`read_xml`", "Input", *header)

    def compare(name, source, peer, **options):
        slow = fastest(peer, source)[0]
        one, two = (fastest(pysom.read_xml, source, n_jobs=n, **options)[0] for n in (1, 2))
        row(name, *map(duration, (slow, one, two)), ratio(slow, two))

    compare("20,000 generated files of 0.7 kB", small, baselines.lxml_walk)
    compare("444 real files, 45 times over", folder / "real", baselines.lxml_walk)
    texts = (text for _, text in pysom.datasets.generate_xml(50_000, random_state=0))
    (folder / "records.xml").write_text(f"<all>{''.join(texts)}</all>")
    compare(
        "One file of 50,000 records", folder / "records.xml", baselines.lxml_records, record="item"
    )


def scaling(folder):
    header = "Documents", "Distinct", "Read", "Fit", "Predict", "Total", "Added memory"
    table("Ten times the generated documents", *header)
    totals = []
    for size in (10_000, 100_000):
        corpus = pysom.datasets.make_xml_corpus(folder / str(size), size, random_state=1)
        *times, memory, distinct = in_new_process(_whole_corpus, corpus)
        totals.append((sum(times), memory))
        times = map(duration, [*times, sum(times)])
        row(f"{size:,}", f"{distinct:.1%}", *times, f"{memory:.0f} MB")
    row("Ratio", *[""] * 4, *(ratio(large, small) for small, large in zip(*totals, strict=True)))


def run():
    dense = baselines.dense_epoch()
    accuracy()
    epochs(dense)
    whole_jobs(dense)
    with tempfile.TemporaryDirectory() as folder:
        reading(Path(folder))
        scaling(Path(folder))
