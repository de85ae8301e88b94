"""From what the user names (a file, folder, glob, list or archive) to the files in it."""

import errno
import glob
import io
import os
import posixpath
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from pysom.common.errors import DataError
from pysom.common.types import PathLike
from pysom.files import streams

Source = PathLike | Iterable[PathLike]
ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
SMALL_MEMBER = 16 << 20


class Entry(NamedTuple):
    """A file, or a member of an archive."""

    name: str  # relative to what the user named, with "/" between folders
    location: str  # to open it, and for messages
    is_named: bool = False  # by the user, so it cannot be a stray
    opener: Callable[[], IO[bytes]] | None = None  # of a member, valid until the next member

    def blocks(self) -> Iterator[bytes]:
        if self.opener is None:
            return streams.file_blocks(self.location)
        return streams.read_blocks(self.opener, self.location)

    @property
    def is_hidden(self) -> bool:
        path = "/" + self.name
        return not self.is_named and ("/." in path or "/__MACOSX/" in path)


def is_archive(location: str) -> bool:
    return location.lower().endswith(ARCHIVES)


def is_sole_archive(entries: list[Entry]) -> bool:
    return len(entries) == 1 and is_archive(entries[0].location) and "/" not in entries[0].name


def list_files(source: Source) -> list[Entry]:
    """The files, in the order given and else sorted by name. Archives are not yet opened."""
    if isinstance(source, str | os.PathLike):
        return _expand(os.fspath(source))
    if isinstance(source, bytes) or not isinstance(source, Iterable):
        raise TypeError(f"Expected a path or a list of paths; got {type(source).__name__}.")
    entries = [entry for path in source for entry in _expand(os.fspath(path))]
    paths = [
        entry.location
        if streams.is_url(entry.location)
        else _posix(os.path.abspath(entry.location))
        for entry in entries
    ]
    start = len(common_folder(paths))
    return [entry._replace(name=path[start:]) for entry, path in zip(entries, paths, strict=True)]


def common_folder(names: list[str]) -> str:
    prefix = os.path.commonprefix(names)  # noqa: RUF071  (cut back to a folder below)
    return prefix[: prefix.rfind("/") + 1]


def _posix(path: str) -> str:
    return path.replace(os.sep, "/")


def _expand(location: str) -> list[Entry]:
    if streams.is_url(location):
        return _expand_url(location)
    location = os.path.expanduser(location)
    if os.path.isdir(location):
        return sorted(_walk(location, "", ()))
    if os.path.exists(location):
        return [Entry(os.path.basename(location), location, is_named=True)]
    matches = glob.glob(location, recursive=True) if glob.has_magic(location) else []
    if not matches:
        raise FileNotFoundError(errno.ENOENT, "No such file or folder", location)
    base = next(parent for parent in Path(location).parents if not glob.has_magic(str(parent)))
    entries = {}
    for match in matches:
        name = _posix(os.path.relpath(match, base))
        if not os.path.isdir(match):
            entries[name] = Entry(name, match)
        elif "**" not in location:
            entries |= {entry.name: entry for entry in _walk(match, name + "/", ())}
    return sorted(entries.values())


def _walk(folder: str, prefix: str, ancestors: tuple[str, ...]) -> Iterator[Entry]:
    real = os.path.realpath(folder)
    if real in ancestors:  # a link back up
        return
    with streams.reporting_damage(folder), os.scandir(folder) as scan:
        found = list(scan)
    for child in found:
        if child.is_file() or child.name.startswith(".") or not os.path.exists(child):
            yield Entry(prefix + child.name, child.path)
        elif child.is_dir():
            yield from _walk(child.path, f"{prefix}{child.name}/", (*ancestors, real))


def _expand_url(url: str) -> list[Entry]:
    try:
        import fsspec
    except ImportError:
        raise DataError(url, None, "reading a URL needs fsspec: pip install fsspec") from None

    system, path = fsspec.url_to_fs(url)
    if glob.has_magic(path):
        found = [
            name for name, info in system.glob(path, detail=True).items() if info["type"] == "file"
        ]
        base = common_folder([path[: min(path.find(c) for c in "*?[" if c in path)]])
    elif system.isfile(path):
        return [Entry(posixpath.basename(path), url, is_named=True)]
    else:
        found, base = system.find(path), path.rstrip("/") + "/"
    if not found:
        raise FileNotFoundError(errno.ENOENT, "No such file or folder", url)
    # The URL's head may hold a host and a user, which the listed paths lack.
    head = url.rstrip("/").removesuffix(path.rstrip("/")[len(base) :]).rstrip("/")
    return sorted(Entry(name[len(base) :], f"{head}/{name[len(base) :]}") for name in found)


def unpack(entries: Iterable[Entry], on_damage: Callable[[DataError], None]) -> Iterator[Entry]:
    """Replace archives by their members. Nothing is written to disk."""
    for entry in entries:
        if not is_archive(entry.location) or entry.is_hidden:
            yield entry
            continue
        members = _zip_members if entry.location.lower().endswith(".zip") else _tar_members
        try:
            with (
                streams.reporting_damage(entry.location),
                streams.open_binary(entry.location) as stream,
            ):
                packed_size = stream.seek(0, os.SEEK_END)
                stream.seek(0)
                for path, size, opener in members(stream, entry.location, packed_size):
                    path = posixpath.normpath(path).lstrip("/")
                    if size <= SMALL_MEMBER:
                        with opener() as member:
                            opener = partial(io.BytesIO, member.read())
                    name = f"{entry.name}/{path}".replace("/../", "/")
                    yield Entry(name, f"{entry.location}/{path}", False, opener)
        except DataError as error:
            on_damage(error)


Members = Iterator[tuple[str, int, Callable[[], IO[bytes]]]]


def _zip_members(stream: IO[bytes], location: str, packed_size: int) -> Members:
    with zipfile.ZipFile(stream) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        streams.check_expansion(location, sum(member.file_size for member in members), packed_size)

        def open_member(member: zipfile.ZipInfo) -> IO[bytes]:
            try:
                return archive.open(member)
            except RuntimeError as error:  # encrypted, or packed by an unknown method
                raise DataError(location, None, f"{member.filename}: {error}") from None

        for member in sorted(members, key=lambda member: member.filename):
            yield member.filename, member.file_size, partial(open_member, member)


def _tar_members(stream: IO[bytes], location: str, packed_size: int) -> Members:
    with tarfile.open(fileobj=stream) as archive:
        total = 0

        def open_member(member: tarfile.TarInfo) -> IO[bytes]:
            try:
                if content := archive.extractfile(member):
                    return content
            except (KeyError, RecursionError):
                pass
            raise DataError(location, None, f"{member.name} links to no file in the archive")

        for member in archive:
            total += member.size + tarfile.BLOCKSIZE
            streams.check_expansion(location, total, packed_size)
            if member.isfile() or member.islnk() or member.issym():
                yield member.name, member.size, partial(open_member, member)
        # tarfile takes a cut between members for the end, and never reaches gzip's checksum.
        archive.fileobj.seek(archive.offset)
        end = archive.fileobj.read(streams.BLOCK)
        if len(end) < tarfile.BLOCKSIZE or any(end[: tarfile.BLOCKSIZE]):
            raise tarfile.ReadError("no end-of-archive mark")


def is_in_memory(entry: Entry) -> bool:
    return isinstance(entry.opener, partial) and entry.opener.func is io.BytesIO
