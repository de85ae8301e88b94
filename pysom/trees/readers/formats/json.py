"""JSON documents, JSON Lines, and the records of one large array."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from pysom.common.errors import DataError
from pysom.files import decoding
from pysom.files.contents import File
from pysom.trees.readers._builder import add_json
from pysom.trees.readers.formats.json_text import JsonText
from pysom.trees.readers.items import AmbiguityError, Format, Items
from pysom.trees.readers.options import Options

# As records: each value at the top, even an array of objects; and each element of such an array.
WHOLE_FILE, EACH_ELEMENT = "$", "[]"
FILES_TRIED = 20
ITEMS_BETWEEN_PAUSES = 2000
_LINE_SUFFIXES = frozenset({".jsonl", ".ndjson"})
_STREAMED_DEPTH = 8  # a large array lies near the top


def read(file: File, options: Options, items: Items) -> Iterator[None]:
    location = file.entry.location
    text = JsonText(decoding.decode(file.blocks(), location, options.text_encoding), location)
    if not text.next_mark() and file.suffix not in _LINE_SUFFIXES:
        raise DataError(location, 1, "it is empty")
    for number, (place, value) in enumerate(_values(text, file, options, items), 1):
        try:
            value, stated = _take_class(value, options.class_attribute)
        except ValueError as error:
            items.omissions.fail(text.error(str(error)))
            continue
        add_json(items.builder, value, options.text)
        name = file.entry.name + (f"#{number}" if place is None else place)
        items.name_built(file, [name], [stated])
        if number % ITEMS_BETWEEN_PAUSES == 0:
            yield


def _values(
    text: JsonText, file: File, options: Options, items: Items
) -> Iterator[tuple[str | None, Any]]:
    """Each value that is to be a tree, after the end of its name; None for a numbered record."""
    keys = options.records
    has_lines = file.suffix in _LINE_SUFFIXES
    may_split, is_first = not keys and not options.files_are_items, True
    while text.next_mark():
        if keys and keys not in [(WHOLE_FILE,), (EACH_ELEMENT,)]:
            yield from ((None, record) for record in _streamed_records(text, keys))
        elif (keys == (EACH_ELEMENT,) and text.next_mark() == "[") or (
            may_split and not has_lines and text.starts_array_of_objects()
        ):
            yield from ((None, text.value()) for _ in text.parts("[", "]"))
        else:
            line = text.line
            try:
                value = text.value()
            except DataError as error:
                if not has_lines or not text.take_line():
                    raise
                # A line that is cut short is found wanting only on the next one.
                items.omissions.fail(DataError(error.file, line, error.cause))
                yield from _values_by_line(text, keys == (EACH_ELEMENT,), items)
                return
            is_only = is_first and not text.next_mark()
            has_lines, is_first = has_lines or not is_only, False
            if may_split and is_only and type(value) is list and value and type(value[0]) is tuple:
                yield from ((None, element) for element in value)  # an array named as lines
            else:
                yield (f":{line}" if has_lines else ""), value


def _values_by_line(
    text: JsonText, splits_arrays: bool, items: Items
) -> Iterator[tuple[str | None, Any]]:
    """After a bad line. Each is parsed alone, so that a fault costs no more than its line."""
    while text.next_mark():
        number = text.line
        line = JsonText(iter([text.take_line()]), text.location, number)
        try:
            while line.next_mark():
                value = line.value()
                if splits_arrays and type(value) is list:
                    yield from ((None, element) for element in value)
                else:
                    yield f":{number}", value
        except DataError as error:
            items.omissions.fail(error)


def _streamed_records(text: JsonText, keys: Sequence[str], depth: int = 0) -> Iterator[Any]:
    """The outermost values under these keys; of an array, its elements."""
    mark = text.next_mark()
    if mark == "[":
        for _ in text.parts("[", "]"):
            yield from _records_within(text.value(), keys)
    elif mark == "{" and depth < _STREAMED_DEPTH:
        for _ in text.parts("{", "}"):
            if text.next_mark() != '"':
                raise text.error("expected a key in double quotes")
            key = text.value()
            text.expect(":")
            if key not in keys:
                yield from _streamed_records(text, keys, depth + 1)
            elif text.next_mark() == "[":
                yield from (text.value() for _ in text.parts("[", "]"))
            else:
                yield text.value()
    else:
        yield from _records_within(text.value(), keys)


def _records_within(root: Any, keys: Sequence[str]) -> Iterator[Any]:
    pending: list[tuple[str | None, Any]] = [(None, root)]
    while pending:
        key, value = pending.pop()
        if key in keys:
            yield from value if isinstance(value, list) else [value]
        elif isinstance(value, tuple):
            pending += reversed(value)
        elif isinstance(value, list):
            pending += [(None, element) for element in reversed(value)]


def _take_class(value: Any, path: str | None) -> tuple[Any, str | None]:
    """The value without its class, and the class. Dots in ``path`` lead into inner objects."""
    if path is None or not isinstance(value, tuple):
        return value, None
    found = dict(value)
    if path in found:
        stated = found[path]
        if isinstance(stated, tuple | list):
            raise ValueError(
                f"{path!r} holds several values, but a class is one; name an inner key as "
                f"{path}.key, or see TreeFeatures for several labels"
            )
        if isinstance(stated, bool):
            stated = "true" if stated else "false"
        is_missing = stated is None or stated != stated  # pandas writes NaN
        rest = tuple(pair for pair in value if pair[0] != path)
        return rest, None if is_missing else str(stated)
    outer, _, inner = path.partition(".")
    if not inner or outer not in found:
        return value, None
    below, stated = _take_class(found[outer], inner)
    return (*(pair for pair in value if pair[0] != outer), (outer, below)), stated


def settle(files: Sequence[File], options: Options) -> Options:
    """Among several files, an array of objects may be a batch of records or one document."""
    documents = [file for file in files if file.suffix == ".json"]
    if options.record or options.class_attribute or len(documents) < 2:
        return options
    tried = documents[:: -(-len(documents) // FILES_TRIED)]
    arrays = [file for file in tried if re.match(r"\[\s*\{", file.start_text)]
    if len(arrays) < len(tried):
        return replace(options, files_are_items=True)
    raise AmbiguityError(
        arrays[0].entry.location,
        None,
        f'it is an array of objects, like the other files. Set record to "{EACH_ELEMENT}" for a '
        f'tree of each object, or to "{WHOLE_FILE}" for a tree of each file',
    )


def find_break(start: bytes, suffix: str, options: Options) -> bytes | None:
    has_lines = suffix in _LINE_SUFFIXES and b"}\n{" in start.replace(b"\r", b"")
    return rb"\}\r?\n(?=\{)" if has_lines and options.record is None else None


FORMAT = Format(
    name="json",
    what="JSON values",
    suffixes=frozenset({".json", ".geojson", ".jsonld", ".ipynb", *_LINE_SUFFIXES}),
    options=frozenset({"text", "record", "class_attribute"}),
    looks_like=lambda start: bool(re.match(r'\{\s*["}]|\[\s*[\[{"\]]', start)),
    read=read,
    settle=settle,
    find_break=find_break,
)
