"""The classifier on a million generated documents, on Dask; see cluster.py for the size."""

from unittest import mock

from distributed import Client

import pysom
from bench.cluster import ARCHIVES, PER_ARCHIVE, archives, bytes_moved, cluster
from bench.measure import duration, in_new_process, memory_mb, row, table, timed
from pysom import distributed
from pysom.distributed.loss import RemoteLoss

TEST_ARCHIVES, WORKER_MEMORY = 5, 4e9
ERROR_HEADER = f"Error on {TEST_ARCHIVES * PER_ARCHIVE:,} more"


def training_and_test_paths():
    paths = archives(range(ARCHIVES + TEST_ARCHIVES))
    return paths[:ARCHIVES], paths[ARCHIVES:]


def error_of(model, paths):
    return f"{1 - model.score(*pysom.read_xml(paths)):.2%}"


def _train(address, paths, test_paths):
    """In a process that is the client and nothing else."""
    passes, sums = [], RemoteLoss.sums

    def counted(*arguments, **options):
        passes.append(None)
        return sums(*arguments, **options)

    with Client(address), mock.patch.object(RemoteLoss, "sums", counted):
        model, before = pysom.TreeClassifier(random_state=0), bytes_moved()
        seconds = timed(lambda: distributed.fit(model, distributed.read_xml(paths)))[0]
        moved, peak = bytes_moved() - before, memory_mb()
    return seconds, len(passes), moved, peak, error_of(model, test_paths)


def run():
    paths, test_paths = training_and_test_paths()
    title = f"`TreeClassifier()` on two workers of {WORKER_MEMORY / 1e9:g} GB"
    table(title, "Documents", "Read and fit", "Passes", "Moved", "Client's peak", ERROR_HEADER)
    peaks = []
    for count in (ARCHIVES // 10, ARCHIVES):
        with cluster(2, WORKER_MEMORY) as address:
            seconds, passes, moved, peak, error = in_new_process(
                _train, address, paths[:count], test_paths
            )
        sizes = f"{moved / 1e6:,.0f} MB", f"{peak:,.0f} MB"
        row(f"{count * PER_ARCHIVE:,}", duration(seconds), passes, *sizes, error)
        peaks.append(peak)
    row("Ten times as many", "", "", "", f"{peaks[1] / peaks[0]:.2f}x", "")
