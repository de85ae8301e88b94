"""The commands' work under ``--scheduler``."""

from argparse import Namespace
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pysom.cli import data
from pysom.cli.messages import say
from pysom.common.errors import plural
from pysom.distributed import tasks
from pysom.distributed.classes import own_classes
from pysom.distributed.classifier import fit_classifier
from pysom.distributed.fitting import load
from pysom.distributed.partitions import Partition, Partitions
from pysom.distributed.reading import partition, with_found_classes
from pysom.files.contents import Contents
from pysom.trees.classify.estimator import TreeClassifier
from pysom.trees.forest.container import Forest
from pysom.trees.forest.reading import Reading
from pysom.trees.readers.omissions import Omissions


@contextmanager
def connect(address: str) -> Iterator[None]:
    from distributed import Client

    try:
        client = Client(address, timeout=10)
    except OSError:
        raise OSError(f"No Dask scheduler answers at {address}.") from None
    with client:
        yield


def _partitions(
    contents: Contents,
    paths: Sequence[str],
    arguments: Namespace,
    reading: Reading | None,
    needs_classes: bool,
) -> Partitions:
    reader = data.choose_reader(contents, paths, arguments, reading, needs_classes)
    partitions = partition(contents, reader)
    return partitions.collapse() if data.collapses(arguments, reading) else partitions


def _read(
    partitions: Partitions, labels: str | None, arguments: Namespace, needs_classes: bool
) -> list[tasks.Lazy]:
    partitions = partitions.persist()
    assert partitions.reader is not None
    reading = partitions.reader.reading
    y = None if labels is None else data.classes_from_file(labels, partitions.names(), reading)
    parts = load(partitions, y, needs_classes)
    count = tasks.add_up([tasks.lazy(len, part.forest) for part in parts])
    say(arguments, f"Read {plural(count, 'tree')} in {plural(len(parts), 'partition')}.")
    data.report_strays(partitions.leftovers())
    return parts


def _load(
    paths: Sequence[str], arguments: Namespace, labels: str | None, reading: Reading | None = None
) -> list[tasks.Lazy]:
    with data.open_data(paths, arguments, reading) as contents:
        partitions = _partitions(contents, paths, arguments, reading, labels is None)
    return _read(partitions, labels, arguments, needs_classes=True)


def load_unclassed(contents: Contents, arguments: Namespace) -> list[tasks.Lazy]:
    """The command's data, of which some or all items may have no class."""
    partitions = _partitions(contents, arguments.data, arguments, None, needs_classes=False)
    parts = _read(partitions, arguments.labels, arguments, needs_classes=False)
    assert partitions.reader is not None
    return (
        parts
        if arguments.labels
        else with_found_classes(parts, partitions.reader, allows_gaps=True)
    )


def train(
    model: TreeClassifier,
    paths: Sequence[str],
    arguments: Namespace,
    check_classes: Callable[[Counter[Any]], None],
) -> None:
    parts = _load(paths, arguments, arguments.labels)
    check_classes(tasks.add_up([tasks.lazy(Counter, tasks.lazy(own_classes, p)) for p in parts]))
    fit_classifier(model, parts)


def test(
    work: Callable[[Forest, list[Any]], Any],
    reading: Reading,
    path: str,
    labels: str | None,
    arguments: Namespace,
) -> list[Any]:
    """The result of the work on each partition's items and true classes."""
    parts, shared = _load([path], arguments, labels, reading), tasks.share(work)
    return tasks.compute([shared(part.forest, tasks.lazy(own_classes, part)) for part in parts])


def _apply(work: Callable[[Forest], Any], part: Partition) -> tuple[Any, int, Omissions]:
    return work(part.forest) if len(part.forest) else None, len(part.forest), part.omissions


def for_each_partition(
    work: Callable[[Forest], Any], reading: Reading, arguments: Namespace
) -> Iterator[Any]:
    """Results in input order, with only a few partitions under way at a time."""
    from distributed import get_client

    ahead = 2 * max(1, sum(get_client().nthreads().values()))
    (shared,) = tasks.persist([tasks.share(work)])
    with data.open_data(arguments.data, arguments, reading) as contents:
        partitions = _partitions(contents, arguments.data, arguments, reading, needs_classes=False)
    waiting, omissions, count = deque(partitions.parts), Omissions(arguments.skip_bad), 0
    running: deque[tasks.Lazy] = deque()
    while waiting or running:
        while waiting and len(running) < ahead:
            running += tasks.persist([tasks.lazy(_apply, shared, waiting.popleft())])
        result, size, left = tasks.compute([running.popleft()])[0]
        omissions.absorb(left)
        count += size
        if size:
            yield result
    partitions.conclude(omissions, count)
    data.report_strays(omissions)


def run_all(work: Callable[[int], Any], count: int) -> list[Any]:
    shared = tasks.share(work)
    return tasks.compute([shared(number) for number in range(count)])
