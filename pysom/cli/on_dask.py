"""The commands' work under ``--scheduler``."""

from argparse import Namespace
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from pysom.cli.data import check_same_format, list_entries, report_strays, requested_reading
from pysom.cli.messages import say
from pysom.common.errors import plural
from pysom.common.types import Array
from pysom.distributed import tasks
from pysom.distributed.classifier import fit_classifier, merge_classes
from pysom.distributed.fitting import load, share_model
from pysom.distributed.partitions import Partitions, partition
from pysom.trees.classify.estimator import TreeClassifier
from pysom.trees.forest.container import Forest
from pysom.trees.forest.reading import Reading
from pysom.trees.readers.any_reader import reader_for
from pysom.trees.readers.batches import Leftovers
from pysom.trees.readers.label_file import read_labels


@contextmanager
def connect(address: str) -> Iterator[None]:
    from distributed import Client

    try:
        client = Client(address, timeout=10)
    except OSError:
        raise OSError(f"No Dask scheduler answers at {address}.") from None
    with client:
        yield


def _partitions(paths: Sequence[str], arguments: Namespace, reading: Reading | None) -> Partitions:
    entries = list_entries(paths, arguments)
    if reading is None:
        reading = requested_reading(entries, arguments)
    else:
        check_same_format(reading, entries, paths)
    on_error = "skip" if arguments.skip_bad else "raise"
    partitions = partition(entries, reader_for(reading, arguments.encoding), on_error)
    return partitions.collapse() if reading.collapsed else partitions


def _load(
    paths: Sequence[str],
    arguments: Namespace,
    labels: str | None,
    reading: Reading | None = None,
) -> list[tasks.Lazy]:
    partitions = _partitions(paths, arguments, reading).persist()
    y = (
        None
        if labels is None
        else read_labels(labels, partitions.names(), encoding=arguments.encoding)
    )
    parts = load(partitions, y)
    count = tasks.add_up([tasks.lazy(len, part.forest) for part in parts])
    say(arguments, f"Read {plural(count, 'tree')} in {plural(len(parts), 'partition')}.")
    report_strays(arguments, partitions.leftovers())
    return parts


def train(model: TreeClassifier, paths: Sequence[str], arguments: Namespace) -> None:
    fit_classifier(model, _load(paths, arguments, arguments.labels))


def test(
    model: TreeClassifier, path: str, labels: str | None, arguments: Namespace
) -> tuple[Array, Array]:
    """The true and the predicted classes."""
    parts = _load([path], arguments, labels, model.reading_)
    classes, codes, _ = merge_classes(parts)
    values = np.concatenate(tasks.compute([part.classes for part in parts])).tolist()
    shared = share_model(model)
    predicted = tasks.compute([shared.predict(part.forest) for part in parts])
    return classes[[codes[value] for value in values]], np.concatenate(predicted)


def _apply(work: Callable[[Forest], Any], part: Any) -> tuple[Any, Leftovers]:
    return work(part.forest), part.leftovers


def for_each_partition(
    work: Callable[[Forest], Any],
    reading: Reading,
    arguments: Namespace,
    leftovers: Leftovers,
) -> Iterator[Any]:
    """Results in input order, with only a few partitions under way at a time."""
    from distributed import get_client

    client = get_client()
    ahead = 2 * max(1, sum(client.nthreads().values()))
    (shared,) = tasks.persist([tasks.share(work)])
    waiting = deque(_partitions(arguments.data, arguments, reading).parts)
    running: deque[tasks.Lazy] = deque()
    while waiting or running:
        while waiting and len(running) < ahead:
            running += tasks.persist([tasks.lazy(_apply, shared, waiting.popleft())])
        result, left = tasks.compute([running.popleft()])[0]
        leftovers.absorb(left)
        yield result


def run_all(work: Callable[[int], Array], count: int) -> list[Array]:
    shared = tasks.share(work)
    return tasks.compute([shared(number) for number in range(count)])
