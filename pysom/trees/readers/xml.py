"""Reading XML documents as trees."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from typing import Any

from pysom import _core
from pysom.common.errors import DataError
from pysom.common.options import FLAG, NONE, TEXT, Rule, check_options, one_of
from pysom.common.threads import count_threads, ordered_map
from pysom.common.types import Array
from pysom.files import sources, streams, xml_parsing
from pysom.files.sources import Entry, Source
from pysom.trees.forest.container import Forest
from pysom.trees.forest.reading import Reading
from pysom.trees.readers import _markup
from pysom.trees.readers.batches import Batch, Leftovers, gather

CHUNK_FILES = 128
SMALL_FILE = 1 << 18
# Files that may start with "<" and yet not be XML: they are read if they parse, else passed over.
MAYBE_NOT_XML = frozenset(
    {"", ".dtd", ".ent", ".htm", ".html", ".markdown", ".md", ".mod", ".php", ".rst", ".txt"}
)
_TAGS = Rule(
    "a list of tags",
    lambda tags: isinstance(tags, list | tuple) and bool(tags) and all(map(TEXT.accepts, tags)),
)
_RULES = {
    "text": FLAG,
    "attributes": FLAG,
    "record": NONE | TEXT | _TAGS,
    "class_attribute": NONE | TEXT,
    "on_error": one_of("raise", "skip"),
}


def read_xml(
    source: Source,
    *,
    text: bool = False,
    attributes: bool = False,
    record: str | Sequence[str] | None = None,
    class_attribute: str | None = None,
    classes: bool = True,
    on_error: str = "raise",
    n_jobs: int | None = None,
    verbose: int = 0,
) -> tuple[Forest, Array | None]:
    """Read XML documents as trees. No DTD or external entity is ever opened.

    An element's label is its name, or ``{uri}name`` in a namespace, whatever the prefix.

    Parameters
    ----------
    source : path, glob or list of them
        Files, folders and archives (.zip, .tar, .tar.gz), plain or gzipped. Files that are not
        XML are passed over and listed in ``X.passed_over``.
    text : bool
        Add each word of text as a leaf.
    attributes : bool
        Add ``(@name value)`` for each attribute, sorted by name, before an element's content.
    record : str or list of str, optional
        Stream each file, and make a tree of every outermost element with this tag.
    class_attribute : str, optional
        Take classes from this attribute of each root or record, and keep it out of the tree.
    classes : bool
        If False, return None for y without looking for classes.
    on_error : "raise" or "skip"
        Whether a malformed file raises :class:`~pysom.DataError`, or is listed in a warning and
        in ``X.skipped``.

    Returns
    -------
    X : Forest
    y : array or None
        Each document's sub-folder or ``class_attribute``; None if no document has one.

    Examples
    --------
    >>> import pysom, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = pysom.datasets.make_xml_corpus(folder, 30, n_classes=3, random_state=0)
    ...     X, y = pysom.read_xml(folder)
    >>> len(X), len(set(y))
    (30, 3)
    """
    check_options(_RULES, locals())
    reader = XmlReader.with_options(text, attributes, record, class_attribute)
    entries, leftovers = sources.list_files(source), Leftovers(on_error == "skip")
    return gather(
        reader.batches(entries, leftovers, count_threads(n_jobs)),
        entries,
        leftovers,
        source=source,
        what=reader.what,
        classes=classes,
        from_folders=class_attribute is None,
        verbose=verbose,
    )


def looks_like_xml(start: bytes) -> bool:
    """Whether the first character is "<", in UTF-8, UTF-16 or a legacy encoding."""
    return start.lstrip(b"\xef\xbb\xbf\xfe\xff\0 \t\r\n").startswith(b"<")


@dataclass(frozen=True)
class XmlReader:
    text: bool = False
    attributes: bool = False
    record: tuple[str, ...] | None = None
    class_attribute: str | None = None

    @classmethod
    def with_options(
        cls,
        text: bool = False,
        attributes: bool = False,
        record: str | Sequence[str] | None = None,
        class_attribute: str | None = None,
    ) -> "XmlReader":
        check_options(_RULES, locals())
        tags = None if record is None else {record} if isinstance(record, str) else set(record)
        if class_attribute and class_attribute.startswith("xml:"):
            class_attribute = "{http://www.w3.org/XML/1998/namespace}" + class_attribute[4:]
        records = None if tags is None else tuple(sorted(tags))
        return cls(bool(text), bool(attributes), records, class_attribute)

    @property
    def what(self) -> str:
        return f"<{'> or <'.join(self.record)}> records" if self.record else "XML documents"

    @property
    def _reads_content(self) -> bool:
        return self.text or self.attributes or self.class_attribute is not None

    def batches(self, entries: list[Entry], leftovers: Leftovers, threads: int) -> Iterator[Batch]:
        members = sources.unpack(entries, leftovers.fail)
        if self.record:
            for entry in members:
                yield from self._records(entry, self.record, leftovers)
            return
        size = min(CHUNK_FILES, len(entries) // (8 * threads) + 1) if len(entries) > 1 else 32
        read = partial(self._documents, skips_errors=leftovers.skips_errors)
        for batch, left in ordered_map(read, _chunks(members, size, leftovers), threads):
            leftovers.absorb(left)
            yield batch

    def _documents(self, entries: list[Entry], skips_errors: bool) -> tuple[Batch, Leftovers]:
        leftovers, collector = Leftovers(skips_errors), _Collector(self)
        parser = xml_parsing.DocumentParser(self._reads_content)
        paths = [b"" if e.opener or e.is_named else os.fsencode(e.location) for e in entries]
        roots, names, held = [], [], 0
        for entry, data in zip(entries, _markup.read_small_files(paths, SMALL_FILE), strict=True):
            try:
                if data is None or data.startswith(streams.GZIP_MAGIC):
                    data = (
                        None
                        if _is_stray(entry)
                        else xml_parsing.read_document(entry.blocks(), entry.location)
                    )
                elif _is_stray(entry, data):
                    data = None
                if data is None:
                    leftovers.passed_over.append(entry.name)
                    continue
                roots.append(parser.parse(data, entry.location))
                names.append(entry.name)
                if (held := held + len(data)) > SMALL_FILE // 4:
                    collector.add(roots)
                    roots, held = [], 0
            except DataError as error:
                _fail(entry, error, leftovers)
        collector.add(roots)
        return collector.finish(names, names), leftovers

    def _records(self, entry: Entry, tags: Sequence[str], leftovers: Leftovers) -> Iterator[Batch]:
        count = 0
        try:
            if _is_stray(entry):
                leftovers.passed_over.append(entry.name)
                return
            for records in xml_parsing.stream_records(
                entry.blocks, entry.location, tags, self._reads_content
            ):
                collector = _Collector(self)
                collector.add(records)
                names = [f"{entry.name}#{count + 1 + i}" for i in range(len(records))]
                count += len(names)
                yield collector.finish(names, [entry.name] * len(names))
            if not count:
                leftovers.passed_over.append(entry.name)
        except DataError as error:
            if count and leftovers.skips_errors:
                error.cause += f" (its first {count:,} records were kept)"
            _fail(entry, error, leftovers)


class _Collector:
    def __init__(self, reader: XmlReader) -> None:
        self.reader = reader
        self.builder = _markup.Builder(reader.text, reader.attributes, reader.class_attribute)
        self.classes: list[str | None] = []

    def add(self, elements: list[Any]) -> None:
        self.builder.add(elements)
        key = self.reader.class_attribute
        self.classes += [(e.get(key, "").strip() or None) if key else None for e in elements]

    def finish(self, names: list[str], file_names: list[str]) -> Batch:
        core = _core.Forest.from_capsule(self.builder.finish())
        return Batch(
            Forest(core, names, Reading("xml", **vars(self.reader))), self.classes, file_names
        )


def _is_stray(entry: Entry, start: bytes | None = None) -> bool:
    if entry.is_named:
        return False
    if entry.is_hidden:
        return True
    if entry.name.endswith(".xml") or streams.plain_suffix(entry.name) == ".xml":
        return False
    if start is None:
        start = next(entry.blocks(), b"") if entry.opener or _exists(entry.location) else b""
    return not looks_like_xml(start)


def _exists(location: str) -> bool:
    return streams.is_url(location) or os.path.exists(location)


def _fail(entry: Entry, error: DataError, leftovers: Leftovers) -> None:
    if not entry.is_named and streams.plain_suffix(entry.name) in MAYBE_NOT_XML:
        leftovers.passed_over.append(entry.name)
    else:
        leftovers.fail(error)


def _chunks(entries: Iterable[Entry], size: int, leftovers: Leftovers) -> Iterator[list[Entry]]:
    chunk = []
    for entry in entries:
        is_large_member = entry.opener is not None and not sources.is_in_memory(entry)
        if is_large_member:  # it can be read only now, while its archive stands at it
            try:
                data = (
                    b""
                    if _is_stray(entry)
                    else xml_parsing.read_document(entry.blocks(), entry.location)
                )
            except DataError as error:
                leftovers.fail(error)
                continue
            entry = entry._replace(opener=partial(BytesIO, data))
        chunk.append(entry)
        if len(chunk) >= size or is_large_member:
            yield chunk
            chunk = []
    if chunk:
        yield chunk
