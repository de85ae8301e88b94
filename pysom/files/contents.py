"""The files of a source, with archives replaced by their members. Each is opened once."""

import os
import tempfile
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from io import BytesIO
from itertools import chain
from typing import IO

import webencodings

from pysom import _core
from pysom.common.errors import DataError
from pysom.common.types import PathLike
from pysom.files import archives, decoding, streams, urls
from pysom.files.options import Options
from pysom.files.sources import Entry, StorageOptions, list_files

START_BYTES = 1 << 16
SMALL_FILE, FILES_AT_ONCE = 1 << 18, 128
# An archive up to this size is held in memory, so that its members cost no system calls. A larger
# one is read in place or, if it cannot be, from a temporary file.
ARCHIVE_IN_MEMORY = 64 << 20
MAX_NESTING = 4
_WORKBOOK_PARTS = ("/xl/workbook.xml", "/content.xml")


class File:
    """A file whose start can be looked at before it is read. It can be read once."""

    __slots__ = ("_charset", "_head", "_is_whole", "_opener", "_rest", "entry", "suffix")

    def __init__(self, entry: Entry, opener: archives.Opener | None = None) -> None:
        self.entry, self.suffix, self._opener = entry, entry.suffix, opener
        self._head, self._is_whole = b"", False
        self._rest: Iterator[bytes] | None = None
        self._charset: str | None = None  # as a web server gives it

    def encoding(self, options: Options) -> str | None:
        """The one that overrides whatever the file declares. Its start must have been read."""
        return options.encoding or self._charset

    @property
    def is_on_disk(self) -> bool:
        return self._opener is None and not self.entry.remote and not self.entry.is_pipe

    @property
    def is_untouched(self) -> bool:
        return self._rest is None and not self._is_whole

    @property
    def held(self) -> bytes:
        """As much as has been loaded."""
        return self._head

    def hold(self, content: bytes) -> None:
        """Take all of the file's bytes, as they are stored."""
        if streams.is_compressed(content):
            self._rest = streams.read_blocks(BytesIO(content), self.entry.location)
        else:
            self._head, self._is_whole = content, True

    def load(self, size: int) -> bool:
        """Hold at least the first ``size`` bytes in memory; return whether that is all."""
        if self._is_whole or len(self._head) >= size:
            return self._is_whole
        try:
            if self._rest is None:
                self._open()
            if self._rest is not None:
                self._head += streams.peek(self._rest, size - len(self._head))[0]
                self._is_whole = len(self._head) < size
        except DataError as error:
            self._rest = _failing(error.copy())  # or a later reader would take it for the end
            raise
        return self._is_whole

    def _open(self) -> None:
        location = self.entry.location
        try:
            content = (self._opener or self.entry.open)()
        except FileNotFoundError:
            raise DataError(location, None, "it is gone, or links to nothing") from None
        except streams.DAMAGE as error:
            raise streams.as_data_error(error, location) from None
        if isinstance(content, urls.Download):
            self._charset = decoding.web_encoding(content.headers.get_content_charset())
            self.suffix = content.suffix or self.suffix
        if isinstance(content, bytes):
            self.hold(content)
        else:
            self._rest = streams.read_blocks(content, location)

    @property
    def start(self) -> bytes:
        self.load(START_BYTES)
        return self._head[:START_BYTES]

    @property
    def start_text(self) -> str:
        """The start without leading space, decoded well enough to tell a format by."""
        with suppress(DataError):  # it is reported when the file is read
            text: str = webencodings.decode(self.start, "utf-8")[0]
            return text.replace("\0", "").replace("\r", "\n").lstrip()
        return ""

    @property
    def is_binary(self) -> bool:
        """Text has no NUL, unless it is UTF-16."""
        with suppress(DataError):
            return b"\0" in self.start and self.start[:2] not in (BOM_UTF16_LE, BOM_UTF16_BE)
        return False

    def blocks(self) -> Iterator[bytes]:
        self.load(1)
        head, self._head, size = self._head, b"", streams.BLOCK
        held = (head[at : at + size] for at in range(0, len(head), size))
        return held if self._is_whole else chain(held, self._rest or ())

    def content(self, limit: int, remedy: str = "") -> bytes:
        """All of it, which may be ``limit`` bytes long."""
        if not self.load(limit + 1) or len(self._head) > limit:
            cause = f"it is past the limit of {limit >> 20} MiB{remedy}"
            raise DataError(self.entry.location, None, cause)
        content, self._head = self._head, b""
        return content

    def close(self) -> None:
        self._head, self._rest, self._is_whole = b"", None, True

    @property
    def is_archive(self) -> bool:
        """In a folder only the name tells, or every office document would be unpacked."""
        if self.entry.is_hidden:
            return False
        if self.suffix in archives.SUFFIXES:
            return True
        return self.entry.is_named and archives.looks_like_archive(self.start)


def _failing(error: DataError) -> Iterator[bytes]:
    raise error.copy()
    yield


class Contents:
    """Iterate over it once. A member can be read until the next archive is reached."""

    def __init__(self, entries: Sequence[Entry | File], is_whole_source: bool = True) -> None:
        self._files = [each if isinstance(each, File) else File(each) for each in entries]
        self.entries = [file.entry for file in self._files]
        visible = sum(not entry.is_hidden for entry in self.entries)
        self._is_alone = is_whole_source and visible == 1
        self._opened: dict[File, tuple[list[File], ExitStack]] = {}
        self._closing = ExitStack()

    def __enter__(self) -> "Contents":
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()
        for file in self._files:
            file.close()

    def survey(self) -> list[File]:
        """Enough of the visible files to tell what they are: of archives, only the first's."""
        found: list[File] = []
        has_archive = False
        for file in self._files:
            # A long list of named files is not opened here.
            is_known = file.entry.is_named and len(self._files) > FILES_AT_ONCE
            if not (file.suffix in archives.SUFFIXES if is_known else file.is_archive):
                found.append(file)
            elif not has_archive:
                found += self._first_members(file)
                has_archive = True
        return [file for file in found if not file.entry.is_hidden]

    def _first_members(self, archive: File, depth: int = 0) -> list[File]:
        members = self._members(archive, depth)[0]
        inner = [member for member in members if member.is_archive]
        plain = [member for member in members if not member.is_archive]
        if not inner or (plain and depth + 1 == MAX_NESTING):
            return plain
        return plain + self._first_members(inner[0], depth + 1)

    def files(self, on_damage: Callable[[DataError], None]) -> Iterator[File]:
        for at in range(0, len(self._files), FILES_AT_ONCE):
            some = self._files[at : at + FILES_AT_ONCE]
            _hold_small_files(some)
            yield from self._unpack(some, on_damage, 0)

    def _unpack(
        self, files: list[File], on_damage: Callable[[DataError], None], depth: int
    ) -> Iterator[File]:
        for file in files:
            try:
                is_archive = file in self._opened or file.is_archive
                opened = self._members(file, depth) if is_archive else None
            except DataError as error:
                on_damage(error)
                continue
            if opened is None:
                yield file
            else:
                members, closing = opened
                with closing:
                    yield from self._unpack(members, on_damage, depth + 1)
                del self._opened[file]

    def _members(self, archive: File, depth: int) -> tuple[list[File], ExitStack]:
        if depth == MAX_NESTING:
            cause = f"archives lie within each other past the limit of {MAX_NESTING}"
            raise DataError(archive.entry.location, None, cause)
        if archive not in self._opened:
            closing = self._closing.enter_context(ExitStack())
            stream = _seekable(archive, closing)
            members = archives.list_members(stream, archive.entry, self._is_alone, closing)
            self._opened[archive] = [File(*member) for member in members], closing
        return self._opened[archive]


def _hold_small_files(files: list[File]) -> None:
    """Python takes the GIL back after every system call, which stalls the threads that parse."""
    wanted = [
        file for file in files if file.is_untouched and file.is_on_disk and not file.entry.is_hidden
    ]
    paths = [os.fsencode(file.entry.location) for file in wanted]
    for file, content in zip(wanted, _core.read_small_files(paths, SMALL_FILE), strict=True):
        if content is not None:
            file.hold(content)


def _seekable(archive: File, closing: ExitStack) -> IO[bytes]:
    location = archive.entry.location
    with streams.reporting_damage(location):
        if archive.is_on_disk and os.path.getsize(location) > ARCHIVE_IN_MEMORY:
            stream = closing.enter_context(archive.entry.open())
            if not streams.is_compressed(stream.read(10)):
                stream.seek(0)
                archive.close()
                return stream
        start, blocks = streams.peek(archive.blocks(), ARCHIVE_IN_MEMORY)
        if len(start) < ARCHIVE_IN_MEMORY:
            return closing.enter_context(BytesIO(start))
        copy = closing.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        copy.writelines(blocks)
        copy.seek(0)
        return copy


def file_blocks(path: PathLike, storage_options: StorageOptions = None) -> Iterator[bytes]:
    """The content of one file, pipe or URL, which may be compressed or alone in an archive."""
    entries = list_files(path, storage_options)
    if len(entries) != 1 or os.path.isdir(path):
        raise DataError(path, None, "it is a folder or several files, where one file is needed")
    with Contents([entries[0]._replace(is_named=True, is_hidden=False)]) as contents:
        files = contents.survey()
        if len(files) != 1:
            is_workbook = any(file.entry.name.endswith(_WORKBOOK_PARTS) for file in files)
            cause = (
                "it is a workbook; save it as CSV"
                if is_workbook
                else f"it is an archive of {len(files):,} files, where one file is needed"
            )
            raise DataError(path, None, cause)
        yield from files[0].blocks()
