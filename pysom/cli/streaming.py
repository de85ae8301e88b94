"""Applying a saved model to any number of documents, in bounded memory."""

from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import TypeVar

from pysom.cli.data import choose_reader, open_data, report_strays
from pysom.cli.map_tables import with_others
from pysom.common.threads import count_threads
from pysom.files.contents import Contents
from pysom.trees.forest.container import Forest
from pysom.trees.forest.reading import Reading
from pysom.trees.readers.omissions import Omissions

Result = TypeVar("Result")
Rows = list[Sequence[object]]
Table = dict[str, Sequence[object]]  # by column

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
    with open_data(arguments.data, arguments, reading) as contents:
        yield from map(work, _pieces(contents, reading, arguments))


def _pieces(contents: Contents, reading: Reading, arguments: Namespace) -> Iterator[Forest]:
    reader = choose_reader(contents, arguments.data, arguments, reading, needs_classes=False)
    omissions, count, nodes = Omissions(arguments.skip_bad), 0, 0
    held: list[Forest] = []

    def piece() -> Forest:
        forest = Forest.concatenate(held)
        held.clear()
        return forest.collapse() if reading.collapsed else forest

    for forest in reader.batches(contents, omissions, count_threads(arguments.jobs)):
        held.append(forest)
        count += len(forest)
        nodes += forest.n_nodes
        if nodes >= PIECE_NODES:
            yield piece()
            nodes = 0
    omissions.conclude(count, reader.source, reader.what)
    report_strays(omissions)
    if held:
        yield piece()


def with_fields(table: Table, forest: Forest) -> Table:
    return with_others(table, {name: cells.tolist() for name, cells in forest.fields.items()})


def as_rows(tables: Iterator[Table]) -> tuple[list[str], Iterator[Rows]]:
    """The header, which the first table sets, and the rows of each."""
    first = next(tables)
    header = list(first)

    def rows(table: Table) -> Rows:
        blank = [None] * len(table["name"])
        return list(zip(*(table.get(name, blank) for name in header), strict=True))

    return header, map(rows, chain([first], tables))
