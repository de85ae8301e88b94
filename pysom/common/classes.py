"""What a class is, be it a folder's name, a cell of a table or a value in a document."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from pysom.common.types import Array

# Without leading zeros, which mark a code such as 007, and short enough to be held exactly.
_NUMBER = re.compile(r"[+-]?(0|[1-9][0-9]{0,17})(\.[0-9]{1,30})?([eE][+-]?[0-9]{1,2})?")
_LARGEST_INTEGER = 2**63 - 1
_OTHER_SPACES = re.compile("[\xa0\u2000-\u200a\u202f\u205f]")
_INVISIBLE = re.compile("[\xad\u200b\u200e\u200f\u2060\ufeff]")


def is_number(name: str) -> bool:
    return bool(_NUMBER.fullmatch(name))


def is_missing(value: object) -> bool:
    """None, or a value that does not equal itself: NaN, NaT and pandas' NA."""
    is_itself = value == value
    if isinstance(is_itself, bool | np.bool_):
        return value is None or not is_itself
    return is_itself is value  # NA compares as itself, but an array as another array


def plain_texts(texts: list[str]) -> list[str]:
    """One spelling for texts that look alike, or the same list if all have it already.

    An accent may be stored apart from its letter, and a space may be a no-break one.
    """

    def plain(text: str) -> str:
        if text.isascii():
            return text
        return unicodedata.normalize("NFC", _OTHER_SPACES.sub(" ", _INVISIBLE.sub("", text)))

    joined = "\n".join(texts)
    return texts if plain(joined) == joined else [*map(plain, texts)]


def parse_classes(typed: Sequence[str | None]) -> Array:
    """Classes as they were typed, as an array: integers if all are whole numbers, else text.

    Other numbers lose needless zeros, unless that would join two classes, as of 345.1 and 345.10.
    None and blank text stand for no class. If there is one, the array holds objects.
    """
    distinct = [text for text in set(typed) if text is not None]
    spellings = zip(distinct, map(str.strip, plain_texts(distinct)), strict=True)
    names: dict[str, str | int] = {text: name for text, name in spellings if name}
    if all(is_number(str(name)) for name in names.values()):
        values = {text: Decimal(name) for text, name in names.items()}
        if all(value == int(value) and abs(value) < _LARGEST_INTEGER for value in values.values()):
            names = {text: int(value) for text, value in values.items()}
        elif len(set(values.values())) == len(set(names.values())):
            names = {text: format(value.normalize() + 0, "f") for text, value in values.items()}
    classes = [None if text is None else names.get(text) for text in typed]
    return np.array(classes, dtype=object if None in classes else None)
