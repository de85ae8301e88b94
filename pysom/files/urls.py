"""Files behind a URL: one download for http and https, and fsspec for the others."""

import base64
import io
import re
import string
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any, NamedTuple, cast
from urllib.parse import quote, unquote, urlsplit

from pysom.common.errors import DataError
from pysom.files import streams

SILENT_SECONDS = 900  # a download may take any time, as long as something arrives
# What a server's Content-Type ends in. Any other says nothing: much is served as plain text.
_SUFFIXES = {"html": ".html", "xhtml+xml": ".html", "xml": ".xml", "json": ".json", "csv": ".csv"}
_SCRIPTS = frozenset({"", ".php", ".asp", ".aspx", ".jsp", ".cgi"})


def is_url(location: str) -> bool:
    return "://" in location


def is_web(location: str) -> bool:
    return location[:8].lower().startswith(("http://", "https://"))


def without_password(url: str) -> str:
    return re.sub(r"(?i)\A(https?://)[^/?#]*@", r"\1", url)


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


class Download(streams.BlockReader):
    """The answer to one request. The URL goes as it is typed, through any proxy that is set."""

    def __init__(self, url: str, headers: Mapping[str, str]) -> None:
        import urllib.request

        shown, parts = without_password(url), urlsplit(url)
        path, query = (quote(part, string.punctuation) for part in (parts.path, parts.query))
        target = urlsplit(shown)._replace(path=path, query=query).geturl()
        request = urllib.request.Request(target, headers={"Accept": "*/*"})
        headers = {"User-Agent": "pysom", **headers}
        if parts.username is not None:
            login = unquote(f"{parts.username}:{parts.password or ''}").encode()
            headers = {"Authorization": f"Basic {base64.b64encode(login).decode()}", **headers}

        class OwnHeaders(urllib.request.BaseHandler):
            """They may hold a key, so they do not follow a redirection to another host."""

            def http_request(self, request: Any) -> Any:
                is_own = urlsplit(request.full_url)[:2] == urlsplit(target)[:2]
                for name, value in headers.items() if is_own else ():
                    request.add_unredirected_header(name, value)
                return request

            https_request = http_request

        with _reporting_failure(shown):
            try:
                response = urllib.request.build_opener(OwnHeaders).open(
                    request, None, SILENT_SECONDS
                )
            except urllib.error.HTTPError as error:
                error.close()
                raise (FileNotFoundError() if error.code == 404 else error) from None
        self.headers = response.headers
        is_script = streams.plain_suffix(path) in _SCRIPTS
        self.suffix = _SUFFIXES.get(self.headers.get_content_subtype()) if is_script else None
        super().__init__(_body(response, shown))


def _body(response: Any, url: str) -> Iterator[bytes]:
    with _reporting_failure(url), response:
        yield from iter(lambda: response.read(streams.BLOCK), b"")
        if response.length:
            raise EOFError(f"its last {response.length:,} bytes did not arrive")


class Remote(NamedTuple):
    system: Any  # an fsspec file system or, on the web, the request's headers
    path: str

    def open(self, url: str) -> IO[bytes]:
        if isinstance(self.system, Mapping):
            return cast(IO[bytes], Download(self.path, self.system))
        return io.BufferedReader(streams.BlockReader(self._blocks(url)))

    def _blocks(self, url: str) -> Iterator[bytes]:
        with _reporting_failure(url), self.system.open(self.path, "rb") as stream:
            yield from iter(lambda: stream.read(streams.BLOCK), b"")


def list_url(url: str, options: Mapping[str, Any]) -> Remote | dict[str, tuple[str, Remote]]:
    """The file that the URL names; or, by relative name, the URL of each file that it covers."""
    if is_web(url):
        if others := sorted(options.keys() - {"headers"}):
            raise ValueError(
                f'For an http URL, storage_options takes only "headers"; got {others}.'
            )
        return Remote(dict(options.get("headers", {})), url)
    import fsspec

    with _reporting_failure(url):
        system, path = fsspec.url_to_fs(url, **options)
        if system.isfile(path):
            return Remote(system, path)
        found: set[str] = set()
        if (pattern := re.search(r"[*?\[]", path)) and not system.isdir(path):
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
