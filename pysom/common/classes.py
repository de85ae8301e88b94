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


def is_number(name: str) -> bool:
    return bool(_NUMBER.fullmatch(name))


def class_name(typed: object) -> str:
    """The one spelling of a class: +1, 1 and 1.000 are all "1", and 1.50 is "1.5"."""
    text = unicodedata.normalize("NFC", str(typed).strip())
    if not is_number(text):
        return text
    number = Decimal(text)
    return format(number.normalize(), "f") if number else "0"


def parse_classes(typed: Sequence[str | None]) -> Array:
    """Classes as they were typed, as an array: integers if all are integers, else text.

    None and blank text stand for no class. If there is one, the array holds objects.
    """
    names = {text: class_name(text) for text in set(typed) if text is not None and text.strip()}
    values: dict[str, str] | dict[str, int] = names
    if all(map(_is_integer, names.values())):
        values = {text: int(name) for text, name in names.items()}
    classes = [None if text is None else values.get(text) for text in typed]
    return np.array(classes, dtype=object if None in classes else None)


def _is_integer(name: str) -> bool:
    return bool(re.fullmatch(r"-?(0|[1-9][0-9]{0,18})", name)) and abs(int(name)) < _LARGEST_INTEGER
