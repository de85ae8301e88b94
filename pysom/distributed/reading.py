"""Reading on the workers, by the same pipeline as on one machine."""

import io
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pysom.common.errors import DataError
from pysom.common.options import NONE, whole
from pysom.distributed import tasks
from pysom.distributed.partitions import Partition, Partitions
from pysom.distributed.spans import Span, split
from pysom.distributed.tasks import Lazy
from pysom.files.archives import is_archive_name
from pysom.files.contents import Contents, File
from pysom.files.sources import Entry, Source, StorageOptions, list_files
from pysom.files.streams import BlockReader
from pysom.trees.readers.functions import name_source
from pysom.trees.readers.gathering import join_batches, report_unclassed
from pysom.trees.readers.omissions import Omissions
from pysom.trees.readers.options import Options, TreeChoice
from pysom.trees.readers.pipeline import Reader

FILES_PER_PARTITION, FEWEST_PARTITIONS = 5000, 8
# Files that each hold many items are spread over up to this many partitions.
MOST_PARTITIONS = 1000


def read(
    source: Source,
    format: str = "auto",
    *,
    text: bool = True,
    attributes: bool = True,
    record: str | Sequence[str] | None = None,
    class_attribute: str | None = None,
    tree: TreeChoice = None,
    class_pattern: str | None = None,
    encoding: str | None = None,
    language: str | None = None,
    on_error: str = "raise",
    storage_options: StorageOptions = None,
    files_per_partition: int | None = None,
) -> Partitions:
    """Like :func:`pysom.read`, but lazy. Every worker must be able to open the files.

    Here they are only listed, and a few are looked into to find the format.
    """
    options = Options.among(locals())
    source, title = name_source(source)
    with Contents(list_files(source, storage_options)) as contents:
        reader = Reader.choose(format, options, contents, title)
        return partition(contents, reader, title, files_per_partition)


def read_xml(
    source: Source,
    *,
    text: bool = False,
    attributes: bool = False,
    record: str | Sequence[str] | None = None,
    class_attribute: str | None = None,
    on_error: str = "raise",
    storage_options: StorageOptions = None,
    files_per_partition: int | None = None,
) -> Partitions:
    """Like :func:`pysom.read_xml`, but lazy."""
    return read(format="xml", **locals())


def read_trees(
    source: Source,
    *,
    tree: TreeChoice = None,
    class_pattern: str | None = None,
    encoding: str = "utf-8",
    on_error: str = "raise",
    storage_options: StorageOptions = None,
    files_per_partition: int | None = None,
) -> Partitions:
    """Like :func:`pysom.read_trees`, but lazy."""
    return read(format="trees", **locals())


def partition(
    contents: Contents, reader: Reader, title: str, files_per_partition: int | None = None
) -> Partitions:
    (NONE | whole(1)).check("files_per_partition", files_per_partition)
    entries = contents.entries
    if any(entry.is_pipe for entry in entries):  # which no worker could open
        return Partitions([tasks.share(_read_contents(reader, contents))], title, reader)
    are_collections = reader.options.record or not reader.format.has_one_item_a_file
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
    return Partitions([tasks.lazy(_read_job, tasks.share(job)) for job in jobs], title, reader)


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
    omissions = Omissions(reader.options.skips_errors)
    batch = join_batches(reader.batches(contents, omissions, threads=1))
    stated = np.array(batch.stated, dtype=object)
    return Partition(batch.forest, stated, True, batch.folders, omissions)


def with_found_classes(
    parts: Sequence[Lazy], reader: Reader, allows_gaps: bool = False
) -> list[Lazy]:
    """Partitions whose classes are those that a local reading of them all would give."""
    attribute = reader.options.class_attribute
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
    return replace(part, classes=np.array(part.folders, dtype=object))


def _unclassed(part: Partition) -> tuple[str, int, int]:
    """The name of the first item that has no class, how many have none, and how many there are."""
    assert part.classes is not None
    names = [name for name, own in zip(part.forest.names, part.classes, strict=True) if not own]
    return names[0] if names else "", len(names), len(part.forest)
