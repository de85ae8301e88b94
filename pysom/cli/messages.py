"""Messages go to standard error, which leaves standard output to the results."""

import sys
from argparse import Namespace

from pysom.common.terminal import as_plain_text


class UsageError(ValueError):
    """Options that do not go together. The command exits with status 2."""


def tell(message: str) -> None:
    if sys.stderr:  # if it is closed, print would use standard output
        print(as_plain_text(message), file=sys.stderr)


def say(arguments: Namespace, *lines: str) -> None:
    """A summary, which --quiet hides."""
    if not arguments.quiet:
        tell("\n".join(map(printable, lines)))


def note(message: str) -> None:
    """Something was left out. Nothing hides this."""
    tell(f"note: {message}")


def printable(line: str) -> str:
    """Names and traits come from the data, and must not steer the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in line)
