"""JSON documents, JSON Lines, and the records of one large array."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from pysom.common.errors import DataError
from pysom.files import decoding
from pysom.files.contents import File
from pysom.trees.readers._builder import add_json
from pysom.trees.readers.items import AmbiguityError, Format, Items
from pysom.trees.readers.options import Options

# As records: each value at the top, even an array of objects; and each element of such an array.
WHOLE_FILE, EACH_ELEMENT = "$", "[]"
FILES_TRIED = 20
MAX_VALUE = 256 << 20
ITEMS_BETWEEN_PAUSES = 2000
_LINE_SUFFIXES = frozenset({".jsonl", ".ndjson"})
# An object becomes a tuple of pairs, which keeps a repeated key.
_DECODER = json.JSONDecoder(object_pairs_hook=tuple, strict=False)
_SPACE = re.compile(r"[\s\x1e\ufeff]*")  # with what parts a JSON sequence, or joined files
# A value that is only cut short fails within this many characters of the end, or in a string.
_LONGEST_TOKEN = 16


class _Text:
    """The text of a file from ``at`` on, read as far as is needed."""

    def __init__(self, pieces: Iterator[str], location: str) -> None:
        self.pieces, self.location = pieces, location
        self.text, self.at = "", 0
        self._line, self._counted = 1, 0

    @property
    def line(self) -> int:
        self._line += self.text.count("\n", self._counted, self.at)
        self._counted = self.at
        return self._line

    def error(self, cause: str) -> DataError:
        return DataError(self.location, self.line, cause)

    def _read_more(self) -> bool:
        """Double what is held, so that a long value is parsed only a few times."""
        held = len(self.text) - self.at
        if held > MAX_VALUE:
            raise self.error("this value is past the limit of 256 MiB; use record to stream it")
        more, size = [], 0
        while size <= held and (piece := next(self.pieces, "")):
            more.append(piece)
            size += len(piece)
        if more:
            self._line, self._counted = self.line, 0
            self.text, self.at = "".join([self.text[self.at :], *more]), 0
        return bool(more)

    def next_mark(self) -> str:
        """Go to the next character that is not space, and return it; nothing at the end."""
        while True:
            self.at = self._space_end(self.at)
            if self.at < len(self.text) or not self._read_more():
                return self.text[self.at : self.at + 1]

    def _space_end(self, start: int) -> int:
        space = _SPACE.match(self.text, start)
        return space.end() if space else start

    def starts_array_of_objects(self) -> bool:
        if self.next_mark() != "[":
            return False
        while self._space_end(self.at + 1) == len(self.text) and self._read_more():
            pass
        return self.text.startswith("{", self._space_end(self.at + 1))

    def expect(self, marks: str) -> str:
        mark = self.next_mark()
        if not mark or mark not in marks:
            raise self.error("expected " + " or ".join(map(repr, marks)))
        self.at += 1
        return mark

    def value(self) -> Any:
        self.next_mark()
        while True:
            try:
                value, end = _DECODER.raw_decode(self.text, self.at)
            except json.JSONDecodeError as error:
                is_at_end = error.pos >= len(self.text) - _LONGEST_TOKEN
                if (is_at_end or error.msg.startswith("Unterminated")) and self._read_more():
                    continue
                line = self.line + self.text.count("\n", self.at, error.pos)
                found = self.text[error.pos : error.pos + 20].partition("\n")[0]
                cause = f"{error.msg.removesuffix(' at')}, at {repr(found) if found else 'the end'}"
                raise DataError(self.location, line, cause) from None
            except RecursionError:
                raise self.error("it is nested past Python's limit of about 900 levels") from None
            except ValueError:
                raise self.error("a number is past the limit of 4,300 digits") from None
            # A number may go on in the next piece.
            if end < len(self.text) - _LONGEST_TOKEN or not self._read_more():
                self.at = end
                return value

    def parts(self, opening: str, closing: str) -> Iterator[None]:
        """Pause before each part of an array or object, which the caller must read."""
        self.expect(opening)
        if self.next_mark() == closing:
            self.at += 1
            return
        yield
        while self.expect("," + closing) == ",":
            yield

    def take_line(self) -> str:
        while (end := self.text.find("\n", self.at)) < 0 and self._read_more():
            pass
        start, self.at = self.at, len(self.text) if end < 0 else end
        return self.text[start : self.at]


def read(file: File, options: Options, items: Items) -> Iterator[None]:
    location = file.entry.location
    text = _Text(decoding.decode(file.blocks(), location, options.text_encoding), location)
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
    text: _Text, file: File, options: Options, items: Items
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
                continue
            is_only = is_first and not text.next_mark()
            has_lines, is_first = has_lines or not is_only, False
            if may_split and is_only and type(value) is list and value and type(value[0]) is tuple:
                yield from ((None, element) for element in value)  # an array named as lines
            else:
                yield (f":{line}" if has_lines else ""), value


def _streamed_records(text: _Text, keys: Sequence[str], depth: int = 0) -> Iterator[Any]:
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


_STREAMED_DEPTH = 8  # a large array lies near the top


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
