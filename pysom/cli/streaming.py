"""Applying a saved model to any number of documents, in bounded memory."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from typing import TypeVar

from pysom.cli.data import choose_reader, open_data, report_strays, title_of
from pysom.common.threads import count_threads
from pysom.files.contents import Contents
from pysom.trees.forest.container import Forest
from pysom.trees.forest.reading import Reading
from pysom.trees.readers.omissions import Omissions

Result = TypeVar("Result")

# Large enough to predict efficiently, and small enough to bound memory.
PIECE_NODES = 400_000


def for_each_piece(
    work: Callable[[Forest], Result], reading: Reading, arguments: Namespace
) -> Iterator[Result]:
    """The results in input order. The command's data are read as the training data were."""
    if arguments.scheduler:
        from pysom.cli import on_dask

        yield from on_dask.for_each_partition(work, reading, arguments)
        return
    with open_data(arguments.data, arguments) as contents:
        yield from map(work, _pieces(contents, reading, arguments))


def _pieces(contents: Contents, reading: Reading, arguments: Namespace) -> Iterator[Forest]:
    reader = choose_reader(contents, arguments.data, arguments, reading, needs_classes=False)
    omissions, count, nodes = Omissions(arguments.skip_bad), 0, 0
    held: list[Forest] = []

    def piece() -> Forest:
        forest = Forest.concatenate(held)
        held.clear()
        return forest.collapse() if reading.collapsed else forest

    for batch in reader.batches(contents, omissions, count_threads(arguments.jobs)):
        held.append(batch.forest)
        count += len(batch.forest)
        nodes += batch.forest.n_nodes
        if nodes >= PIECE_NODES:
            yield piece()
            nodes = 0
    omissions.conclude(count, title_of(arguments.data), reader.what)
    report_strays(omissions)
    if held:
        yield piece()
