"""Reading JSON a value at a time, from text that comes in pieces."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pysom.common.errors import DataError
from pysom.trees.readers._builder import is_json_closed

MAX_VALUE = 256 << 20
LONG_VALUE = 4 << 20  # past this, a value is parsed again only once its end is in sight
# An object becomes a tuple of pairs, which keeps a repeated key.
_DECODER = json.JSONDecoder(object_pairs_hook=tuple, strict=False)
_SPACE = re.compile(r"[\s\x1e\ufeff]*")  # with what parts a JSON sequence, or joined files
# A value that is only cut short fails within this many characters of the end, or in a string.
_LONGEST_TOKEN = 16


class JsonText:
    """The text of a file from ``at`` on, read as far as is needed."""

    def __init__(self, pieces: Iterator[str], location: str, line: int = 1) -> None:
        self.pieces, self.location = pieces, location
        self.text, self.at = "", 0
        self._line, self._counted = line, 0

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

    def _read_on(self) -> bool:
        """For a value that is cut short. Returns whether there was any more."""
        has_more = self._read_more()
        while len(self.text) - self.at > LONG_VALUE:
            if is_json_closed(self.text[self.at : self.at + MAX_VALUE]) or not self._read_more():
                break
        return has_more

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
                if (is_at_end or error.msg.startswith("Unterminated")) and self._read_on():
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
