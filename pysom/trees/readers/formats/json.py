"""JSON documents, JSON Lines, and the records within. The parser is cpp/trees/readers/json.cpp."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, pairwise
from typing import Any

from pysom import _core
from pysom.common.errors import DataError
from pysom.common.threads import ordered_map
from pysom.files import decoding
from pysom.files.contents import File
from pysom.trees.forest.container import Forest
from pysom.trees.forest.metadata import About
from pysom.trees.forest.reading import Reading
from pysom.trees.readers._builder import Builder, JsonParser, JsonRecords, add_json_files
from pysom.trees.readers.items import Format, Items, finish

# As records: each value at the top, even an array of objects; and each element of any array there.
WHOLE_FILE, EACH_ELEMENT = ("$",), ("[]",)
_LINE_SUFFIXES = frozenset({".jsonl", ".ndjson"})
# How pandas starts a table whose orient is "columns", "index" or "split".
_PANDAS = re.compile(
    rb'\{\s*+(?:"[^"]*+":\s*+\{\s*+"\d++":|"\d++":\s*+\{|"columns":\s*+\[[^]]*+],\s*+"index")'
)
# Some records, and their trees unless those are in the builder of the Items.
Part = tuple[JsonRecords, _core.Forest | None]


def read(file: File, items: Items) -> Iterator[None]:
    def build(records: JsonRecords) -> Part:
        builder = items.builder if items.threads == 1 else Builder()
        records.add_to(builder, items.reading.text)
        return records, None if items.threads == 1 else finish(builder)

    return _keep(file, ordered_map(build, _parse(file, items), items.threads), items)


def read_held(files: Sequence[File], items: Items) -> Iterator[Iterator[None]]:
    """Handing the GIL over for each small file would cost more than parsing it."""
    texts = {file: _whole_text(file, items.reading) for file in files}
    runs = groupby(files, lambda file: (bool(texts[file]), file.suffix in _LINE_SUFFIXES))
    for (is_sound, has_lines), group in runs:
        run = list(group)
        if not is_sound:
            yield from (read(file, items) for file in run)  # which says what is wrong
            continue
        options, contents = _options(items, has_lines), [texts[file] for file in run]
        found = add_json_files(items.builder, contents, items.reading.text, options)
        for file, records in zip(run, found, strict=True):
            yield _keep(file, [(records, None)], items)


def _whole_text(file: File, reading: Reading) -> bytes:
    """As UTF-8; nothing if it is blank, or cannot be decoded."""
    content, encoding = file.held, file.encoding(reading)
    if encoding or not decoding.is_plain_ascii(content):
        try:
            content = b"".join(decoding.as_utf8([content], file.entry.location, encoding))
        except DataError:
            return b""
    return b"" if content.isspace() else content


def _keep(file: File, parts: Iterable[Part], items: Items) -> Iterator[None]:
    """Name the records, and report those that were left out."""
    name, location, reading = file.entry.name, file.entry.location, items.reading
    may_be_table = file.entry.is_named and not reading.record and _PANDAS.match(file.start)
    for records, core in parts:
        names = [
            f"{name}:{at}" if at > 0 else f"{name}#{-at}" if at else name for at in records.places
        ]
        values: dict[Any, Any] = dict(zip(items.left_out, records.fields, strict=True))
        values[About.TYPES] = records.types
        if core is None:
            items.name_built(file, names, values)
        else:
            items.add_forest(file, Forest(core, names, reading), values)
        for line, cause in records.errors:
            if records.is_stopped and (line, cause) == records.errors[-1]:
                raise DataError(location, line, cause)
            items.omissions.fail(DataError(location, line, cause))
        if may_be_table and names == [name]:
            advice = 'if it is a table from pandas, save it with orient="records"'
            items.omissions.notes.append(f"{location}: it is read as one tree; {advice}.")
        yield


def _options(items: Items, has_lines: bool) -> dict[str, Any]:
    """The fields of JsonOptions in json.hpp."""
    record = items.reading.record
    keys = () if record in (WHOLE_FILE, EACH_ELEMENT) else record or ()
    return {
        "keys": [key.encode(errors="replace") for key in keys],
        "fields": [name.encode(errors="replace") for name in items.left_out],
        "first_field_is_class": items.reading.class_attribute is not None,
        # Each of JSON Lines' lines is an item, unless fields are asked for: no array has any.
        "splits_objects": record is None and (not has_lines or bool(items.left_out)),
        "splits_any": record == EACH_ELEMENT,
        "has_lines": has_lines,
    }


def _parse(file: File, items: Items) -> Iterator[JsonRecords]:
    has_lines = file.suffix in _LINE_SUFFIXES
    parser, is_empty = JsonParser(_options(items, has_lines)), True
    pieces = decoding.as_utf8(file.blocks(), file.entry.location, file.encoding(items.reading))
    for piece, following in pairwise(chain(pieces, [b""])):
        is_empty = is_empty and piece.isspace()
        yield parser.feed(piece, not following)
    if is_empty and not has_lines:
        raise DataError(file.entry.location, 1, "it is empty")


def find_break(start: bytes, suffix: str, reading: Reading) -> bytes | None:
    has_lines = suffix in _LINE_SUFFIXES and b"}\n{" in start.replace(b"\r", b"")
    return rb"\}\r?\n(?=\{)" if has_lines and reading.record is None else None


FORMAT = Format(
    name="json",
    what="JSON values",
    suffixes=frozenset({".json", ".geojson", ".jsonld", ".ipynb", *_LINE_SUFFIXES}),
    read=read,
    read_held=read_held,
    looks_like=lambda start: bool(re.match(r'\{\s*+["}]|\[\s*+[\[{"\]]', start)),
    find_break=find_break,
)
