"""How bad input is reported."""

import sys
import warnings
from pathlib import Path


class DataError(ValueError):
    """A file cannot be read. The message has the form ``file:line: cause``.

    ``file``, ``line`` (None if the whole file is at fault) and ``cause`` are also attributes.
    """

    def __init__(self, file: object, line: int | None, cause: str) -> None:
        super().__init__(str(file), line, cause)
        self.file, self.line, self.cause = str(file), line, cause

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return f"{place}: {self.cause}"

    def copy(self) -> "DataError":
        """One to keep: without the frames that it came through, which hold the file's bytes."""
        return DataError(*self.args)


class NotHeldError(ValueError):
    """A model is asked about training items that it does not hold."""


class DataWarning(UserWarning):
    """Part of the input was left out."""


def warn_of_data(message: str) -> None:
    """Warn, pointing at the first caller outside pysom."""
    package = str(Path(__file__).parents[1])
    frame, level = sys._getframe(), 1  # noqa: SLF001
    while frame.f_back and frame.f_code.co_filename.startswith(package):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, DataWarning, stacklevel=level)


def plural(count: int, noun: str, nouns: str = "") -> str:
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"
