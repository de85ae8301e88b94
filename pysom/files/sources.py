"""From what the user names (a file, folder, glob, URL or list of them) to the files in it."""

import errno
import glob
import os
import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple
from urllib.parse import unquote, urlsplit

from pysom.common.types import PathLike
from pysom.files import streams, urls

Source = PathLike | Iterable[PathLike]
StorageOptions = Mapping[str, Any] | None
STANDARD_INPUT = "-"
# These may outnumber the documents beside them, or start as documents do, but are never data.
NOT_DATA = frozenset(
    [
        *(".css", ".dtd", ".ent", ".mod", ".pdf", ".pysom", ".rst"),
        *(".gif", ".ico", ".jpeg", ".jpg", ".png", ".webp", ".ttf", ".woff", ".woff2"),
        *(".class", ".o", ".pyc", ".so"),
    ]
)


class Entry(NamedTuple):
    """A file that has been found, but not opened."""

    name: str  # relative to what the user named, with "/" between folders
    location: str  # for messages and, unless it is remote, to open it
    is_named: bool = False  # by the user, so it cannot be a stray
    is_hidden: bool = False
    folder: str | None = None  # the one that gives its class
    remote: urls.Remote | None = None
    inode: int = 0  # if listing its folder gave it

    @property
    def suffix(self) -> str:
        return streams.plain_suffix(self.name.partition("?")[0] if self.remote else self.name)

    def open(self) -> IO[bytes]:
        if self.remote:
            return self.remote.open(self.location)
        if self.location == STANDARD_INPUT:
            return open(0, "rb", closefd=False)
        return open(self.location, "rb")

    @property
    def is_pipe(self) -> bool:
        """Whether only this process can read it, and only once."""
        if self.remote or not self.is_named:
            return False
        return self.location == STANDARD_INPUT or not os.path.isfile(self.location)


def list_files(source: Source, storage_options: StorageOptions = None) -> list[Entry]:
    """The files, in the order given and else sorted by name. Archives are not yet opened."""
    if isinstance(source, str | os.PathLike):
        return _each_once(_expand(os.fspath(source), storage_options))
    if isinstance(source, bytes) or not isinstance(source, Iterable) or hasattr(source, "read"):
        raise TypeError(f"Expected a path or a list of paths; got {type(source).__name__}.")
    groups = [_expand(os.fspath(path), storage_options) for path in source]
    if len(groups) == 1:
        return _each_once(groups[0])
    entries = _each_once([entry for group in groups for entry in group])
    paths = [_full_path(entry) for entry in entries]
    start = len(common_folder(paths))
    # Folders that all have their data in sub-folders are parts of a corpus, and not its classes.
    are_parts = all(entry.folder is not None for entry in typical_files(entries))
    uses, renamed = Counter(paths), []
    for entry, path in zip(entries, paths, strict=True):
        # A query may hold a key, so it joins a name only to tell two URLs apart.
        query = entry.location.removeprefix(path) if entry.remote and uses[path] > 1 else ""
        folder = entry.folder if are_parts else first_folder(path[start:])
        renamed.append(entry._replace(name=path[start:] + query, folder=folder))
    return renamed


def _each_once(entries: list[Entry]) -> list[Entry]:
    """Of several names for one file, all but the most direct are passed over."""
    uses, seen = Counter(entry.inode for entry in entries), set()
    shared = [at for at, each in enumerate(entries) if each.inode and uses[each.inode] > 1]
    for at in sorted(shared, key=lambda at: _count_links(entries[at].location)):
        if not entries[at].is_hidden:
            status = os.stat(entries[at].location)
            if (same := (status.st_dev, status.st_ino, entries[at].suffix)) in seen:
                entries[at] = entries[at]._replace(is_named=False, is_hidden=True)
            seen.add(same)
    return entries


def _count_links(path: str) -> int:
    return sum(part.is_symlink() for part in (Path(path), *Path(path).parents))


def _inode(path: str) -> int:
    return os.stat(path).st_ino if os.path.isfile(path) else 0


def typical_files(entries: Sequence[Entry]) -> list[Entry]:
    """Those with the commonest extension of data, which leaves out a README and its like."""
    visible = [entry for entry in entries if not entry.is_hidden]
    suffixes = [entry.suffix for entry in visible]
    counts = Counter(suffixes)
    usual = max(
        counts, key=lambda suffix: (suffix not in {*NOT_DATA, ".md"}, counts[suffix]), default=None
    )
    return [entry for entry, suffix in zip(visible, suffixes, strict=True) if suffix == usual]


def common_folder(names: list[str]) -> str:
    prefix = os.path.commonprefix(names)  # noqa: RUF071  (cut back to a folder below)
    return prefix[: prefix.rfind("/") + 1]


def first_folder(name: str) -> str | None:
    folder, slash, _ = name.partition("/")
    return folder if slash else None


def is_hidden(name: str) -> bool:
    path = "/" + name
    return "/." in path or "/__MACOSX/" in path


def local_path(location: str) -> str | None:
    """The path on this machine that a source reads, if it reads one."""
    is_chain = urls.is_url(location) and not urls.is_web(location)
    location = location.rpartition("::")[2] if is_chain else location
    if not urls.is_url(location):
        return os.path.expanduser(location)
    if not location.startswith("file://"):
        return None
    path = location.removeprefix("file://")
    return path if os.path.exists(path) else unquote(path)


def _full_path(entry: Entry) -> str:
    if entry.remote:
        return entry.location.partition("?")[0].partition("::")[0].rstrip("/")
    return os.path.abspath(entry.location).replace(os.sep, "/")


def _found(name: str, location: str, remote: urls.Remote | None = None) -> Entry:
    return Entry(name, location, False, is_hidden(name), first_folder(name), remote)


def _expand(location: str, storage_options: StorageOptions) -> list[Entry]:
    if location == STANDARD_INPUT:
        return [Entry("stdin", location, is_named=True)]
    path = local_path(location)
    if path is None or (urls.is_url(location) and "::" in location):
        return _expand_url(location, storage_options)
    if os.path.isdir(path):
        return sorted(_walk(path, "", ()))
    if os.path.exists(path):
        return [Entry(os.path.basename(path), path, is_named=True, inode=_inode(path))]
    matches = glob.glob(path, recursive=True) if glob.has_magic(path) else []
    if not matches:
        raise FileNotFoundError(errno.ENOENT, "No such file or folder", location)
    base = next(parent for parent in Path(path).parents if not glob.has_magic(str(parent)))
    entries: dict[str, Entry] = {}
    for match in matches:
        name = os.path.relpath(match, base).replace(os.sep, "/")
        if os.path.isdir(match):
            # "**" has matched the files within a folder already.
            if not path.endswith("**"):
                entries |= {entry.name: entry for entry in _walk(match, name + "/", ())}
        else:
            # A glob matches a leading dot only where the user typed one.
            entries[name] = _found(name, match)._replace(
                is_hidden="__MACOSX/" in name, inode=_inode(match)
            )
    return sorted(entries.values())


def _walk(folder: str, prefix: str, ancestors: tuple[str, ...]) -> Iterator[Entry]:
    real = os.path.realpath(folder)
    if real in ancestors:  # a link back up
        return
    with streams.reporting_damage(folder), os.scandir(folder) as scan:
        found = list(scan)
    owner, is_in_hidden = first_folder(prefix), "/__MACOSX/" in "/" + prefix
    for child in found:
        name, is_dotted = prefix + child.name, child.name.startswith(".")
        if child.is_dir() and not is_dotted:
            yield from _walk(child.path, name + "/", (*ancestors, real))
        else:
            # Opening a pipe or a device that lies in a folder might never end.
            is_special = not child.is_file() and os.path.exists(child)
            inode = _inode(child.path) if child.is_symlink() else child.inode()
            is_unseen = is_in_hidden or is_dotted or is_special
            yield Entry(name, child.path, False, is_unseen, owner, None, inode)


def _expand_url(url: str, storage_options: StorageOptions) -> list[Entry]:
    listing = urls.list_url(url, storage_options or {})
    if isinstance(listing, urls.Remote):
        shown = urls.without_password(url)
        parts = urlsplit(shown.partition("::")[0])
        name = posixpath.basename(unquote(parts.netloc + parts.path).rstrip("/"))
        return [Entry(name or posixpath.basename(listing.path), shown, True, remote=listing)]
    if not listing:
        raise FileNotFoundError(errno.ENOENT, "No such file or folder", url)
    return [_found(name, *listing[name]) for name in sorted(listing)]
