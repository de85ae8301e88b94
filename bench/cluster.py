"""A million generated documents on a Dask cluster bound to 127.0.0.1."""

import tempfile
import zipfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import psutil
from distributed import Client, LocalCluster, wait

import pysom
from bench.measure import duration, in_new_process, memory_mb, ratio, row, table, timed
from pysom import distributed

PER_ARCHIVE, ARCHIVES, WORKER_MEMORY = 10_000, 100, 0.7e9


def write_archive(path, number):
    start = number * PER_ARCHIVE
    documents = pysom.datasets.generate_xml(PER_ARCHIVE, random_state=0, start=start)
    with zipfile.ZipFile(path, "w") as archive:
        for at, (name, text) in enumerate(documents, start):
            archive.writestr(f"{name}/{at}.xml", text)


@contextmanager
def cluster(n_workers):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(
        n_workers=n_workers, threads_per_worker=1, memory_limit=WORKER_MEMORY, **options
    ) as workers:
        yield workers.scheduler_address


def _train_map(address, paths):
    """In a process that is the client and nothing else."""
    with Client(address):
        parts = distributed.read_xml(paths).persist()
        reading = timed(wait, parts.parts)[0]
        sent, times = [], []
        for n_epochs in (2, 12):
            before = psutil.net_io_counters(pernic=True)["lo"].bytes_sent
            som = pysom.SOMSD(n_epochs=n_epochs, random_state=0)
            times.append(timed(distributed.fit, som, parts)[0])
            sent.append(psutil.net_io_counters(pernic=True)["lo"].bytes_sent - before)
        # The difference between the two fits is ten epochs and nothing else.
        return reading, times[1], (times[1] - times[0]) / 10, (sent[1] - sent[0]) / 10, memory_mb()


def _train_classifier(address, paths, test_path):
    with Client(address):
        model = pysom.TreeClassifier(random_state=0)
        seconds = timed(distributed.fit, model, distributed.read_xml(paths))[0]
    return seconds, 1 - model.score(*pysom.read_xml(test_path)), memory_mb()


def run():
    with tempfile.TemporaryDirectory() as folder:
        *paths, test = (Path(folder, f"part{number:03}.zip") for number in range(ARCHIVES + 1))
        with ProcessPoolExecutor() as pool:
            list(pool.map(write_archive, [*paths, test], range(ARCHIVES + 1)))
        size = sum(path.stat().st_size for path in paths)
        header = "Workers", "Read", "Fit", "An epoch", "Moved in an epoch", "Client's peak"
        title = f"SOM-SD on up to {size / 1e6:.0f} MB, with {WORKER_MEMORY / 1e6:.0f} MB a worker"
        table(title, "Documents", *header)
        for count in (ARCHIVES // 10, ARCHIVES):
            totals = []
            for n_workers in (1, 2):
                with cluster(n_workers) as address:
                    *times, moved, peak = in_new_process(_train_map, address, paths[:count])
                sizes = f"{moved / 1e6:.1f} MB", f"{peak:.0f} MB"
                row(f"{count * PER_ARCHIVE:,}", n_workers, *map(duration, times), *sizes)
                totals.append(times)
            row("", "2 against 1", *map(ratio, *totals), "", "")

        header = "Read and fit", "Error on 10,000 more", "Client's peak"
        table("`TreeClassifier()` on two workers", "Documents", *header)
        for count in (ARCHIVES // 10, ARCHIVES):
            with cluster(2) as address:
                seconds, error, peak = in_new_process(
                    _train_classifier, address, paths[:count], test
                )
            row(f"{count * PER_ARCHIVE:,}", duration(seconds), f"{error:.2%}", f"{peak:,.0f} MB")
