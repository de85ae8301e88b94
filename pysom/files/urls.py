"""Files behind a URL, through fsspec."""

import io
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

from pysom.common.errors import DataError
from pysom.files import streams


def is_url(location: str) -> bool:
    return "://" in location


@contextmanager
def _reporting_failure(url: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise DataError(url, None, "there is no such file") from None
    except MemoryError:
        raise
    except Exception as error:  # each protocol's library has errors of its own
        raise DataError(url, None, f"it cannot be fetched ({error})") from None


class Remote(NamedTuple):
    system: Any  # an fsspec file system
    path: str

    def open(self, url: str) -> IO[bytes]:
        return io.BufferedReader(streams.BlockReader(self._blocks(url)))

    def _blocks(self, url: str) -> Iterator[bytes]:
        # With these, HTTP makes one plain request, and needs neither a length nor ranges.
        options = {"block_size": 0, "size": -1} if _is_web(self.path) else {}
        with _reporting_failure(url), self.system.open(self.path, "rb", **options) as stream:
            yield from iter(lambda: stream.read(streams.BLOCK), b"")


def _is_web(path: str) -> bool:
    return path.startswith(("http://", "https://"))


def list_url(url: str, options: Mapping[str, Any]) -> Remote | dict[str, tuple[str, Remote]]:
    """The file that the URL names; or, by relative name, the URL of each file that it covers."""
    import fsspec

    with _reporting_failure(url):
        system, path = fsspec.url_to_fs(url, **options)
        # On the web, "?" starts a query.
        pattern = re.search(r"\*" if _is_web(path) else r"[*?\[]", path)
        if _is_web(path) and ("?" in path or not (pattern or path.endswith("/"))):
            return Remote(system, path)
        if not _is_web(path) and system.isfile(path):
            return Remote(system, path)
        found: set[str] = set()
        if pattern:
            base = path[: path.rfind("/", 0, pattern.start()) + 1]
            for match, info in system.glob(path, detail=True).items():
                found.update([match] if info["type"] == "file" else system.find(match))
        else:
            base, found = path and path.rstrip("/") + "/", set(system.find(path))
    # The URL's head may hold a host, which the listed paths lack, and its tail another URL.
    first, chained, rest = url.partition("::")
    head = first.rstrip("/").removesuffix(path.rstrip("/")[len(base) :]).rstrip("/")
    names = {each.removeprefix(base): each for each in found}
    return {
        name: (f"{head}/{name}{chained}{rest}", Remote(system, each))
        for name, each in names.items()
    }
