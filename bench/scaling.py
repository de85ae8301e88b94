"""Each kernel of the classifier, SOM-SD's epochs, and the whole job at growing sizes."""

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
        scaling(Path(folder))
