"""Reading on the workers, by the same pipeline as on one machine."""

import io
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

from pysom.common.errors import DataError
from pysom.common.options import NONE, whole
from pysom.distributed import tasks
from pysom.distributed.partitions import Partition, Partitions
from pysom.distributed.spans import Span, split
from pysom.distributed.tasks import Lazy
from pysom.files.archives import is_archive_name
from pysom.files.contents import Contents, File
from pysom.files.options import takes_options
from pysom.files.sources import Entry, Source, StorageOptions, list_files
from pysom.files.streams import BlockReader
from pysom.trees.forest.container import Forest
from pysom.trees.forest.metadata import About
from pysom.trees.readers.formats import table
from pysom.trees.readers.functions import ELEMENTS_ONLY, as_options, name_source
from pysom.trees.readers.gathering import report_unclassed
from pysom.trees.readers.omissions import Omissions
from pysom.trees.readers.pipeline import Reader, settle

FILES_PER_PARTITION, FEWEST_PARTITIONS, ROWS_PER_PARTITION = 5000, 8, 20_000
# Files that each hold many items are spread over up to this many partitions.
MOST_PARTITIONS = 1000


@takes_options
def read(
    source: Source | Any,
    format: str = "auto",
    *,
    on_error: str = "raise",
    storage_options: StorageOptions = None,
    files_per_partition: int | None = None,
    **options: Any,
) -> Partitions:
    """Like :func:`pysom.read`, with the same options, but lazy.

    Every worker must be able to open the files. Here they are only listed, and a few are looked
    into to find the format. ``source`` may also be a DataFrame of Dask, pandas or Polars.
    """
    given = as_options(format, options)
    if table.is_frame(source):
        return _partition_frame(source, Reader(settle(given, "table"), "the DataFrame"))
    source, title = name_source(source)
    with Contents(list_files(source, storage_options)) as contents:
        reader = Reader.choose(given, contents, title, on_error, needs_classes=True)
        return partition(contents, reader, files_per_partition)


def read_xml(source: Source, **options: Any) -> Partitions:
    """Like :func:`pysom.read_xml`, but lazy."""
    return read(source, "xml", **ELEMENTS_ONLY | options)


def read_trees(source: Source, **options: Any) -> Partitions:
    """Like :func:`pysom.read_trees`, but lazy."""
    return read(source, "trees", **options)


def _partition_frame(frame: Any, reader: Reader) -> Partitions:
    if hasattr(frame, "to_delayed"):
        pieces, reading = frame.to_delayed(), tasks.share(reader.reading)
        firsts = accumulate(tasks.compute([tasks.lazy(len, each) for each in pieces]), initial=1)
        forests = [
            tasks.lazy(table.read_frame, piece, reading, True, first)
            for piece, first in zip(pieces, firsts, strict=False)
        ]
    else:
        whole, size = table.read_frame(frame, reader.reading, True), ROWS_PER_PARTITION
        forests = [tasks.share(whole[at : at + size]) for at in range(0, len(whole), size)]
    return Partitions([tasks.lazy(_as_read, forest) for forest in forests], reader)


def partition(
    contents: Contents, reader: Reader, files_per_partition: int | None = None
) -> Partitions:
    (NONE | whole(1)).check("files_per_partition", files_per_partition)
    entries = contents.entries
    if any(entry.is_pipe for entry in entries):  # which no worker could open
        return Partitions([tasks.share(_read_contents(reader, contents))], reader)
    are_collections = reader.reading.record or not reader.format.has_one_item_a_file
    usual = len(entries) // (MOST_PARTITIONS if are_collections else FEWEST_PARTITIONS)
    size = files_per_partition or min(max(usual, 1), FILES_PER_PARTITION)
    is_whole = sum(not entry.is_hidden for entry in entries) == 1
    jobs: list[_Job] = []
    for entry in map(_for_workers, entries):
        if spans := split(entry, reader):
            jobs += [_Job(reader, [entry], is_whole, span) for span in spans]
        elif (
            jobs
            and not jobs[-1].span
            and len(jobs[-1].entries) < size
            and not is_archive_name(entry.name)
        ):
            jobs[-1].entries.append(entry)
        else:
            jobs.append(_Job(reader, [entry], is_whole))
    parts = [tasks.lazy(_read_job, tasks.share(job)) for job in jobs]
    if reader.reading.format == "table" and not reader.reading.column_names and parts:
        first_row = parts[0].forest[:1]
        parts[1:] = [tasks.lazy(_with_columns_of, first_row, part) for part in parts[1:]]
    return Partitions(parts, reader)


@dataclass(frozen=True)
class _Job:
    reader: Reader
    entries: list[Entry]
    is_whole_source: bool
    span: Span | None = None  # of the only entry


def _for_workers(entry: Entry) -> Entry:
    """A worker has a current folder, and a /dev/stdin, of its own."""
    if entry.remote:
        return entry
    resolve = os.path.realpath if entry.is_named else os.path.abspath
    return entry._replace(location=resolve(entry.location))


def _read_job(job: _Job) -> Partition:
    span = job.span
    if span is None:
        with Contents(job.entries, job.is_whole_source) as contents:
            return _read_contents(job.reader, contents)
    (entry,) = job.entries
    file = File(entry, lambda: io.BufferedReader(BlockReader(span.blocks())))
    try:
        with Contents([file]) as contents:
            return span.move(_read_contents(job.reader, contents), entry.name)
    except DataError as error:
        raise span.moved_error(error) from None


def _read_contents(reader: Reader, contents: Contents) -> Partition:
    omissions = Omissions(reader.skips_errors)
    forest = Forest.concatenate(reader.batches(contents, omissions, threads=1))
    return replace(_as_read(forest), omissions=omissions)


def _as_read(forest: Forest) -> Partition:
    return Partition(forest, forest.about(About.CLASS), may_be_numbers=True)


def _with_columns_of(first_row: Forest, part: Partition) -> Partition:
    """As in one process, the first file sets the columns and their order."""
    return replace(part, forest=(first_row + part.forest)[len(first_row) :])


def with_found_classes(
    parts: Sequence[Lazy], reader: Reader, allows_gaps: bool = False
) -> list[Lazy]:
    """Partitions whose classes are those that a local reading of them all would give."""
    attribute = reader.reading.class_attribute
    are_stated = bool(attribute) or any(tasks.compute([tasks.lazy(_states, p) for p in parts]))
    if not are_stated:
        parts = tasks.persist([tasks.lazy(_classed_by_folder, part) for part in parts])
    if allows_gaps:
        return list(parts)
    surveys = tasks.compute([tasks.lazy(_unclassed, part) for part in parts])
    lacking, total = (sum(survey[at] for survey in surveys) for at in (1, 2))
    if 0 < lacking < total:
        first = next(name for name, count, _ in surveys if count)
        report_unclassed(first, lacking, attribute, are_stated)
    return list(parts)


def _states(part: Partition) -> bool:
    return part.classes is not None and any(part.classes)


def _classed_by_folder(part: Partition) -> Partition:
    return replace(part, classes=part.forest.about(About.FOLDER))


def _unclassed(part: Partition) -> tuple[str, int, int]:
    """The name of the first item that has no class, how many have none, and how many there are."""
    assert part.classes is not None
    names = [name for name, own in zip(part.forest.names, part.classes, strict=True) if not own]
    return names[0] if names else "", len(names), len(part.forest)
