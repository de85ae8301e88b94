"""The members of zip and tar archives, as the folder that unpacking would give."""

import posixpath
import stat
import tarfile
import zipfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import PurePosixPath
from typing import IO

from pysom.common.errors import DataError
from pysom.files import streams
from pysom.files.sources import Entry, common_folder, first_folder, is_hidden, typical_files

Opener = Callable[[], IO[bytes] | bytes]  # a small file may come whole
Members = tuple[dict[str, Opener], dict[str, str]]  # by path: the files, and the links' targets

SUFFIXES = frozenset({".zip", ".tar", ".tgz", ".tbz", ".tbz2", ".txz"})
_ZIP_MAGIC = (b"PK\3\4", b"PK\5\6")
_UTF8_NAME_FLAG = 0x800


def is_archive_name(name: str) -> bool:
    return streams.plain_suffix(name) in SUFFIXES


def looks_like_archive(start: bytes) -> bool:
    return start.startswith(_ZIP_MAGIC) or start[257:263] in (b"ustar\0", b"ustar ")


def list_members(
    stream: IO[bytes], archive: Entry, is_alone: bool, closing: ExitStack
) -> list[tuple[Entry, Opener]]:
    """Sorted by name. ``stream`` can seek, and the members can be opened until ``closing`` ends."""
    with streams.reporting_damage(archive.location):
        is_zip = stream.read(4) in _ZIP_MAGIC or archive.name.lower().endswith(".zip")
        stream.seek(0)
        read_members = _zip_members if is_zip else _tar_members
        openers, links = read_members(stream, archive.location, closing)
    repeats = _follow_links(openers, links)
    paths = sorted(openers)
    plain = [Entry(path, path, is_hidden=is_hidden(path) or path in repeats) for path in paths]
    # Folders that wrap all the data are not classes, nor are they hidden.
    wrapper = common_folder([entry.name for entry in typical_files(plain)] or paths)
    stem = posixpath.splitext(posixpath.basename(archive.name))[0].removesuffix(".tar")
    own_name = posixpath.basename(wrapper[:-1]) or stem
    members = []
    for path in paths:
        inner = path.removeprefix(wrapper)
        folder = archive.folder or first_folder(inner) or (None if is_alone else own_name)
        names = f"{archive.name}/{path}", f"{archive.location}/{path}"
        members.append(
            (Entry(*names, False, is_hidden(inner) or path in repeats, folder), openers[path])
        )
    return members


def _follow_links(openers: dict[str, Opener], links: dict[str, str]) -> set[str]:
    """Give each link an opener. Returns those that lead to what is read under another name."""
    repeats, visible = set(), {path for path in openers if not is_hidden(path)}
    visible |= {str(folder) for path in visible if links for folder in PurePosixPath(path).parents}
    for path, target in sorted(links.items()):
        if (target or ".") in visible or target in links:
            repeats.add(path)
        elif target in openers:
            visible.add(target)
        openers[path] = openers.get(target, _open_nothing)
    return repeats


def _open_nothing() -> bytes:
    raise FileNotFoundError


def _link_target(path: str, target: str) -> str:
    return _clean(posixpath.join(posixpath.dirname(path), target))


def _clean(path: str) -> str:
    return posixpath.normpath("/" + path.replace("\\", "/")).lstrip("/")


def _zip_members(stream: IO[bytes], location: str, closing: ExitStack) -> Members:
    packed_size = stream.seek(0, 2)
    archive = closing.enter_context(zipfile.ZipFile(stream))
    members = [each for each in archive.infolist() if not each.filename.endswith(("/", "\\"))]
    streams.check_expansion(location, sum(member.file_size for member in members), packed_size)

    def open_member(member: zipfile.ZipInfo) -> IO[bytes] | bytes:
        try:
            content = archive.open(member)
            return content.read(streams.BLOCK) if member.file_size < streams.BLOCK else content
        except RuntimeError as error:  # encrypted, or packed by an unknown method
            raise DataError(location, None, f"{member.filename}: {error}") from None

    files: dict[str, Opener] = {}
    links = {}
    for member in members:
        path, opener = _clean(_zip_name(member)), partial(open_member, member)
        if stat.S_ISLNK(member.external_attr >> 16) and isinstance(target := opener(), bytes):
            links[path] = _link_target(path, target.decode(errors="replace"))
        else:
            files[path] = opener
    return files, links


def _zip_name(member: zipfile.ZipInfo) -> str:
    """``zip`` and macOS write names in UTF-8 without the flag that says so."""
    if not member.filename.isascii() and not member.flag_bits & _UTF8_NAME_FLAG:
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename


def _tar_members(stream: IO[bytes], location: str, closing: ExitStack) -> Members:
    archive = closing.enter_context(tarfile.open(fileobj=stream, mode="r:"))  # noqa: SIM115
    members = {_clean(member.name): member for member in archive}
    # tarfile takes a cut between members for the end.
    stream.seek(archive.offset)
    if stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise tarfile.ReadError("no end-of-archive mark")
    files = {path: member for path, member in members.items() if member.isfile()}
    links = {
        path: _link_target(path if member.issym() else "", member.linkname)
        for path, member in members.items()
        if member.islnk() or member.issym()
    }
    total = sum(member.size + tarfile.BLOCKSIZE for member in files.values())
    streams.check_expansion(location, total, archive.offset)

    def open_member(member: tarfile.TarInfo) -> IO[bytes] | bytes:
        if member.type == tarfile.REGTYPE and not member.sparse and member.size < streams.BLOCK:
            stream.seek(member.offset_data)  # several times quicker than tarfile's own reader
            return stream.read(member.size)
        return archive.extractfile(member) or b""

    return {path: partial(open_member, member) for path, member in files.items()}, links
