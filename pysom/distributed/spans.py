"""Splitting a large file of lines between partitions.

A span is read as if it were a file, and its line numbers are then moved to where it starts.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from pysom.common.errors import DataError
from pysom.distributed import tasks
from pysom.distributed.partitions import Partition
from pysom.files import streams
from pysom.files.contents import START_BYTES
from pysom.files.sources import Entry
from pysom.trees.readers.pipeline import Reader

SPAN_BYTES = 16 << 20


@dataclass(frozen=True)
class Span:
    location: str
    start: int
    end: int
    lines_before: int = 0

    def blocks(self) -> Iterator[bytes]:
        with open(self.location, "rb") as stream:
            stream.seek(self.start)
            for at in range(self.start, self.end, streams.BLOCK):
                yield stream.read(min(streams.BLOCK, self.end - at))

    def count_lines(self) -> int:
        return sum(block.count(b"\n") for block in self.blocks())

    def moved_error(self, error: DataError) -> DataError:
        return DataError(error.file, error.line and error.line + self.lines_before, error.cause)

    def move(self, part: Partition, file_name: str) -> Partition:
        def moved(name: str) -> str:
            file, _, line = name.rpartition(":")
            is_by_line = file == file_name and line.isdecimal()
            return f"{file}:{int(line) + self.lines_before}" if is_by_line else name

        part.forest.names[:] = [moved(name) for name in part.forest.names]
        part.omissions.skipped = [self.moved_error(error) for error in part.omissions.skipped]
        return part


def split(entry: Entry, reader: Reader) -> list[Span]:
    """None unless the file is large, plain, on disk, and in a format that can be cut."""
    find_break = reader.format.find_break
    if find_break is None or entry.remote or entry.is_hidden or not os.path.isfile(entry.location):
        return []
    size = os.path.getsize(entry.location)
    if size < 2 * SPAN_BYTES:
        return []
    with open(entry.location, "rb") as stream:
        start = stream.read(START_BYTES)
        is_plain_text = b"\0" not in start and not streams.is_compressed(start)
        pattern = find_break(start, entry.suffix, reader.reading)
        if pattern is None or not is_plain_text:
            return []
        cuts = [0]
        for at in range(SPAN_BYTES, size - SPAN_BYTES // 2, SPAN_BYTES):
            stream.seek(at)
            if match := re.search(pattern, stream.read(min(streams.BLOCK, SPAN_BYTES // 2))):
                cuts.append(at + match.end())
    spans = [Span(entry.location, *ends) for ends in pairwise([*cuts, size])]
    counts = tasks.compute([tasks.lazy(Span.count_lines, tasks.share(span)) for span in spans])
    befores = accumulate(counts[:-1], initial=0)
    return [replace(span, lines_before=n) for span, n in zip(spans, befores, strict=True)]
