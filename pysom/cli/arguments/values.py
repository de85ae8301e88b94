"""The values that options take. A wrong one stops the command before any work, with status 2."""

import codecs
import math
from argparse import ArgumentTypeError
from collections.abc import Callable
from contextlib import suppress


def whole_number(least: int, most: float = math.inf) -> Callable[[str], int]:
    def parse(text: str) -> int:
        with suppress(ValueError):
            if least <= int(text) <= most:
                return int(text)
        bounds = f"of at least {least}" if most == math.inf else f"from {least} to {most:,}"
        raise ArgumentTypeError(f"expected a whole number {bounds}; got {text!r}")

    return parse


def positive_number(text: str) -> float:
    with suppress(ValueError):
        if 1e-12 <= float(text) <= 1e12:
            return float(text)
    raise ArgumentTypeError(f"expected a number from 1e-12 to 1e12; got {text!r}")


def fraction(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) <= 1:
            return float(text)
    raise ArgumentTypeError(f"expected a number from 0 to 1; got {text!r}")


def threads(text: str) -> int:
    if count := whole_number(-1024, 1024)(text):
        return count
    raise ArgumentTypeError("expected a number of threads, or -1 for all; got 0")


def encoding_name(text: str) -> str:
    try:
        codecs.lookup(text)
    except LookupError:
        raise ArgumentTypeError(f"{text!r} is unknown; try utf-8 or cp1252") from None
    return text
