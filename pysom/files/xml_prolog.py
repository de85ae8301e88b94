"""What a DOCTYPE says about entities, and how to do without whatever it points to.

No DTD or external entity is ever opened. References that libxml2 could resolve only by opening
one are rewritten before it sees them, always on the same line.
"""

import re
from dataclasses import dataclass, field
from html.entities import html5

_QUOTED = rb"""(?:"[^"]*+"|'[^']*+')"""
# One that is left open takes the rest, or each of many would be followed to the end.
_ASIDE = rb"<!--.*?(?:-->|\Z)|<\?.*?(?:\?>|\Z)"
_PROLOG = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s++|%b)*+" % _ASIDE
    + rb"""(?:<!DOCTYPE(?P<source>(?:[^\["'>]++|%b)*+)""" % _QUOTED
    + rb"""(?:\[(?P<subset>(?:%b|[^\]"'<]++|<|%b)*+)\]\s*+)?>""" % (_ASIDE, _QUOTED)
    + rb"(?:\s++|%b)*+)?" % _ASIDE
    + rb"""<(?P<root>[^\s<>/!?]++)(?P<attributes>(?:[^<>"']++|%b)*+)>""" % _QUOTED,
    re.DOTALL,
)
_DECLARATION = re.compile(
    _ASIDE
    + rb"|<!ENTITY\s++(?P<parameter>%%\s++)?(?P<name>\S++)\s++(?P<value>%b)?" % _QUOTED
    + rb"|%(?P<reference>[^\s;%]++);|"
    + _QUOTED,
    re.DOTALL,
)
_REFERENCE = re.compile(
    rb"[<&](?:(?<=<)!\[CDATA\[.*?(?:\]\]>|\Z)"
    rb"|(?<=&)(?!(?:amp|lt|gt|apos|quot);)(?P<name>[A-Za-z_\x80-\xff][\w.:\x80-\xff-]{0,199});)",
    re.DOTALL,
)
_UNUSUAL_REFERENCE = re.compile(rb"&(?!#|amp;|lt;|gt;|apos;|quot;)")
# The DTD of SVG declares this prefix, and many drawings rely on that.
_XLINK = b' xmlns:xlink="http://www.w3.org/1999/xlink"'
_MAX_PARAMETER_TEXT = 1 << 20


@dataclass
class Prolog:
    """The start of a document, to the end of its root's start tag."""

    text: bytes = b""  # as libxml2 is to see it
    end: int = 0  # in the original
    has_unopened_dtd: bool = False
    internal: set[bytes] = field(default_factory=set)
    external: set[bytes] = field(default_factory=set)
    left_out: set[bytes] = field(default_factory=set)  # the external entities met so far

    def rewrite(self, content: bytes) -> bytes:
        """HTML's entities get their characters, and other undeclared ones stay as typed."""
        if (self.has_unopened_dtd or self.external) and _UNUSUAL_REFERENCE.search(content):
            return _REFERENCE.sub(self._replace, content)
        return content

    def _replace(self, match: re.Match[bytes]) -> bytes:
        name = match["name"]
        if name in self.external:
            self.left_out.add(name)
            return b" "
        if name is None or name in self.internal or not self.has_unopened_dtd:
            return match[0]
        characters = html5.get(name.decode("latin-1") + ";")
        if characters is None:
            return b"&amp;%b;" % name
        return b"".join(b"&#%d;" % ord(character) for character in characters)


def read_prolog(data: bytes) -> Prolog | None:
    """None if there is no DOCTYPE, or if it is malformed, which libxml2 will then report."""
    match = _PROLOG.match(data)
    if match is None or match["source"] is None:
        return None
    prolog = Prolog(end=match.end(), has_unopened_dtd=len(match["source"].split()) > 1)
    subset = _read_subset(match["subset"] or b"", prolog)
    subset_start, subset_end = (
        match.span("subset") if match["subset"] else [match.end("source")] * 2
    )
    lacks_xlink = prolog.has_unopened_dtd and b"xmlns:xlink" not in match["attributes"]
    prolog.text = (
        data[: match.start("source")]
        # The DTD's address goes, and its line ends stay.
        + (b" " + match["root"] + b"\n" * match["source"].count(b"\n"))
        + data[match.end("source") : subset_start]
        + prolog.rewrite(subset)
        + data[subset_end : match.end("root")]
        + (_XLINK if lacks_xlink else b"")
        + prolog.rewrite(data[match.end("root") : match.end()])
    )
    return prolog


def _read_subset(subset: bytes, prolog: Prolog) -> bytes:
    """Note the entities, and write out references to parameter entities, which lxml refuses."""
    parameters: dict[bytes, bytes] = {}
    written = 0

    def visit(match: re.Match[bytes]) -> bytes:
        nonlocal written
        if reference := match["reference"]:
            # Taken out while it is written, so that one that refers to itself ends.
            value = parameters.pop(reference, None)
            written += len(value or b"")
            if value is None or written > _MAX_PARAMETER_TEXT:
                prolog.has_unopened_dtd = True
                return b""
            return _DECLARATION.sub(visit, re.sub(rb"[\r\n]", b" ", value))
        name, value = match["name"], match["value"]
        if match["parameter"] and value:
            parameters.setdefault(name, value[1:-1])
        elif name and not match["parameter"] and name not in prolog.internal:
            if value:
                prolog.internal.add(name)
            else:
                prolog.external.add(name)
        return match[0]

    return _DECLARATION.sub(visit, subset)
