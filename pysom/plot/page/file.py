"""The HTML file: its markup, style, script and data joined into one text."""

import base64
import html
import json
import re
import zlib
from dataclasses import dataclass
from importlib import resources
from string import Template
from typing import Any

import numpy as np

from pysom.common.types import Array, PathLike
from pysom.files.writing import atomic_write
from pysom.trees.forest.outline import shorten

_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+\.js)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)
_INTEGERS = (np.uint8, np.int8, np.uint16, np.int16, np.uint32, np.int32)
TITLE_LENGTH = 160
COMPRESSION = 4  # higher levels take several times as long, to save a few per cent


@dataclass(frozen=True)
class Explorer:
    """A page. A notebook shows it inline."""

    html: str

    def save(self, path: PathLike) -> None:
        with atomic_write(path, "w", encoding="utf-8") as stream:
            stream.write(self.html)

    def _repr_html_(self) -> str:
        return (
            f'<iframe srcdoc="{html.escape(self.html)}" sandbox="allow-scripts allow-downloads" '
            'title="pysom map" style="width:100%;height:680px;border:0"></iframe>'
        )

    def __repr__(self) -> str:
        return f"<Explorer of {len(self.html):,} bytes>"


def join_page(kind: str, title: str, data: dict[str, Any]) -> Explorer:
    """``kind`` names the markup and the script."""
    page = Template(_asset("page.html")).substitute(
        kind=kind,
        body=_asset(f"{kind}.html"),
        title=html.escape(shorten(str(title), TITLE_LENGTH).encode(errors="replace").decode()),
        style=_asset("page.css"),
        script=_script(f"{kind}.js", set()),
        data=_pack(data),
    )
    return Explorer(page)


def _asset(path: str) -> str:
    return resources.files("pysom.plot.page").joinpath(path).read_text("utf-8")


def _script(name: str, joined: set[str]) -> str:
    """A module after those that it imports, as one module. So they share their top-level names."""
    if name in joined:
        return ""
    joined.add(name)
    source = _asset(f"script/{name}")
    imported = [_script(other, joined) for other in _IMPORT.findall(source)]
    return "".join(imported) + _EXPORT.sub("", _IMPORT.sub("", source))


def _pack(data: dict[str, Any]) -> str:
    """JSON, a zero byte and the arrays' bytes, deflated, in base64. script/packed.js undoes it.

    The browser's HTML parser thus never sees a user's text. An array's first bytes stand together,
    then its second bytes and so on, which deflates much better.
    """
    body = bytearray()

    def set_aside(array: Array) -> dict[str, Any]:
        array = _narrowest(array.ravel())
        place = {"array": array.dtype.name, "start": len(body), "length": len(array)}
        little = np.ascontiguousarray(array, array.dtype.newbyteorder("<"))
        body.extend(little.view(np.uint8).reshape(-1, array.itemsize).T.tobytes())
        return place

    head = json.dumps(data, separators=(",", ":"), default=set_aside, allow_nan=False).encode()
    return base64.b64encode(zlib.compress(head + b"\0" + body, COMPRESSION)).decode()


def _narrowest(array: Array) -> Array:
    if array.dtype.kind == "f":
        return array
    least, most = int(array.min(initial=0)), int(array.max(initial=0))
    for kind in _INTEGERS:
        if np.iinfo(kind).min <= least and most <= np.iinfo(kind).max:
            return array.astype(kind)
    return array.astype(np.float64)
