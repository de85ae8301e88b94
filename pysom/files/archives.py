"""The members of zip and tar archives, as the folder that unpacking would give."""

import posixpath
import re
import tarfile
import zipfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from typing import IO

from pysom.common.errors import DataError
from pysom.files import streams
from pysom.files.sources import Entry, common_folder, first_folder, is_hidden, typical_files

Opener = Callable[[], IO[bytes] | bytes]  # a small file may come whole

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
        openers = (_zip_members if is_zip else _tar_members)(stream, archive.location, closing)
    paths = sorted(openers)
    plain = [Entry(path, path, is_hidden=is_hidden(path)) for path in paths]
    # Folders that wrap all the data are not classes, nor are they hidden.
    wrapper = common_folder([entry.name for entry in typical_files(plain)] or paths)
    stem = re.sub(r"(?i)(\.tar)?\.\w+$", "", posixpath.basename(archive.name))
    own_name = posixpath.basename(wrapper[:-1]) or stem
    members = []
    for path in paths:
        inner = path.removeprefix(wrapper)
        folder = archive.folder or first_folder(inner) or (None if is_alone else own_name)
        names = f"{archive.name}/{path}", f"{archive.location}/{path}"
        members.append((Entry(*names, False, is_hidden(inner), folder), openers[path]))
    return members


def _clean(path: str) -> str:
    return posixpath.normpath("/" + path.replace("\\", "/")).lstrip("/")


def _zip_members(stream: IO[bytes], location: str, closing: ExitStack) -> dict[str, Opener]:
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

    return {_clean(_zip_name(member)): partial(open_member, member) for member in members}


def _zip_name(member: zipfile.ZipInfo) -> str:
    """``zip`` and macOS write names in UTF-8 without the flag that says so."""
    if not member.filename.isascii() and not member.flag_bits & _UTF8_NAME_FLAG:
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename


def _tar_members(stream: IO[bytes], location: str, closing: ExitStack) -> dict[str, Opener]:
    archive = closing.enter_context(tarfile.open(fileobj=stream, mode="r:"))  # noqa: SIM115
    members = {_clean(member.name): member for member in archive}
    # tarfile takes a cut between members for the end.
    stream.seek(archive.offset)
    if stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise tarfile.ReadError("no end-of-archive mark")
    files = {path: member for path, member in members.items() if member.isfile()}
    links = {path: member for path, member in members.items() if member.islnk() or member.issym()}
    linked = {}
    for path, link in links.items():
        base = posixpath.dirname(path) if link.issym() else ""
        target = _clean(posixpath.join(base, link.linkname))
        if target in files:
            linked[path] = files[target]
        elif not target or path.startswith(target + "/"):  # a link back up
            continue
        elif below := [name for name in files if name.startswith(target + "/")]:
            linked |= {path + name.removeprefix(target): files[name] for name in below}
        else:
            linked[path] = link
    files |= linked
    total = sum(member.size + tarfile.BLOCKSIZE for member in files.values())
    streams.check_expansion(location, total, archive.offset)

    def open_member(member: tarfile.TarInfo) -> IO[bytes] | bytes:
        if member.type == tarfile.REGTYPE and not member.sparse and member.size < streams.BLOCK:
            stream.seek(member.offset_data)  # several times quicker than tarfile's own reader
            return stream.read(member.size)
        with suppress(KeyError, RecursionError):
            if content := archive.extractfile(member):
                return content
        raise FileNotFoundError(f"{member.name} links to no file in the archive")

    return {path: partial(open_member, member) for path, member in files.items()}
