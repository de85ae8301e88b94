"""The documents of million.py on one machine, to compare with. A million need about 8 GB."""

import pysom
from bench.cluster import ARCHIVES, PER_ARCHIVE
from bench.measure import duration, in_new_process, memory_mb, row, table, timed
from bench.million import ERROR_HEADER, error_of, training_and_test_paths


def _train(paths, test_paths):
    model = pysom.TreeClassifier(random_state=0, n_jobs=2)
    seconds = timed(lambda: model.fit(*pysom.read_xml(paths, n_jobs=2)))[0]
    return duration(seconds), f"{memory_mb():,.0f} MB", error_of(model, test_paths)


def run():
    paths, test_paths = training_and_test_paths()
    title = "`TreeClassifier()` without Dask, on two threads"
    table(title, "Documents", "Read and fit", "Peak", ERROR_HEADER)
    for count in (ARCHIVES // 10, ARCHIVES):
        row(f"{count * PER_ARCHIVE:,}", *in_new_process(_train, paths[:count], test_paths))
