"""Maps of generated documents on a Dask cluster bound to 127.0.0.1.

PYSOM_BENCH_DOCUMENTS lowers the size of this section and of the two named "million". They share
their documents, which stay in build/bench-documents: about 840 MB for a million.
"""

import os
import zipfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import psutil
from distributed import Client, LocalCluster, wait

import pysom
from bench.measure import duration, in_new_process, memory_mb, ratio, row, table, timed
from pysom import distributed

DOCUMENTS = int(os.environ.get("PYSOM_BENCH_DOCUMENTS", 1_000_000))
PER_ARCHIVE = min(10_000, DOCUMENTS // 10)
ARCHIVES = DOCUMENTS // PER_ARCHIVE
FOLDER = Path(__file__).parents[1] / "build" / "bench-documents"


def archive(number):
    start = number * PER_ARCHIVE
    path = FOLDER / f"{start}+{PER_ARCHIVE}.zip"
    if not path.exists():
        documents = pysom.datasets.generate_xml(PER_ARCHIVE, random_state=0, start=start)
        with zipfile.ZipFile(path.with_suffix(".part"), "w") as stream:
            for at, (name, text) in enumerate(documents, start):
                stream.writestr(f"{name}/{at}.xml", text)
        path.with_suffix(".part").rename(path)
    return path


def archives(numbers):
    FOLDER.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor() as pool:
        return list(pool.map(archive, numbers))


@contextmanager
def cluster(n_workers, memory):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(
        n_workers=n_workers, threads_per_worker=1, memory_limit=memory, **options
    ) as workers:
        yield workers.scheduler_address


def bytes_moved():
    """Over the loopback interface, by all programs."""
    return psutil.net_io_counters(pernic=True)["lo"].bytes_sent


def _train_maps(address, paths):
    """In a process that is the client and nothing else."""
    with Client(address):
        parts = distributed.read_xml(paths).persist()
        reading = timed(wait, parts.parts)[0]
        sent, times = [], []
        for n_epochs in (2, 12):
            before = bytes_moved()
            som = pysom.SOMSD(n_epochs=n_epochs, random_state=0)
            times.append(timed(distributed.fit, som, parts)[0])
            sent.append(bytes_moved() - before)
        # The difference between the two fits is ten epochs and nothing else.
        epoch, moved, peak = (times[1] - times[0]) / 10, (sent[1] - sent[0]) / 10, memory_mb()
        documents = timed(distributed.fit, pysom.TreeSOM(random_state=0), parts)[0]
        return (reading, times[1], epoch, documents), (moved / 1e6, peak, memory_mb())


def run():
    paths = archives(range(ARCHIVES // 5))
    times = "Read", "`SOMSD`", "An epoch", "`TreeSOM`"
    sizes = "Moved in an epoch", "Client's peak, `SOMSD`", "Client's peak, `TreeSOM`"
    table(f"Maps of {len(paths) * PER_ARCHIVE:,} documents", "Workers", *times, *sizes)
    totals = []
    for n_workers in (1, 2):
        with cluster(n_workers, memory=0.7e9) as address:
            times, sizes = in_new_process(_train_maps, address, paths)
        row(n_workers, *map(duration, times), *(f"{size:.1f} MB" for size in sizes))
        totals.append(times)
    row("2 against 1", *map(ratio, *totals), "", "", "")
