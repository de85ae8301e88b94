"""Every output can be written, and none replaces an input."""

import os
from argparse import Namespace
from collections.abc import Iterator

from pysom.cli.arguments.suffixes import suffix_of
from pysom.cli.messages import UsageError
from pysom.files.sources import STANDARD_INPUT, local_path

# Every argument, of any command, that names something to read.
_INPUTS = ("data", "model", "train", "test", "labels", "test_labels", "file", "vertices", "vectors")


def paths_in(arguments: Namespace, *names: str) -> Iterator[str]:
    for name in names:
        value = getattr(arguments, name, None)
        yield from [value] if isinstance(value, str) else value or []


def identity(location: str) -> tuple[int, int] | None:
    """The same for every name of one regular file; None for anything else."""
    path = "/dev/stdin" if location == STANDARD_INPUT else local_path(location)
    if path is None or not os.path.isfile(path):
        return None
    status = os.stat(path)
    return status.st_dev, status.st_ino


def refuse_output(path: str) -> ValueError:
    return ValueError(f"{path} is part of the input; write to another file.")


def check_outputs(arguments: Namespace) -> None:
    """Before any work. Outputs that lie in an input folder are checked when it is listed."""
    outputs, suffixes = list(paths_in(arguments, "output")), arguments.suffixes
    for path in outputs:
        if suffixes and suffix_of(path) not in suffixes:
            raise UsageError(f"{path}: the name must end in {', '.join(filter(None, suffixes))}.")
        if os.path.isdir(path):
            raise ValueError(f"{path} is a folder; name a file to write.")
        if not os.path.isdir(os.path.dirname(path) or "."):
            raise ValueError(f"{path}: its folder does not exist.")
    if existing := {identity(path): path for path in outputs if os.path.isfile(path)}:
        for location in paths_in(arguments, *_INPUTS):
            if (same := identity(location)) in existing:
                raise refuse_output(existing[same])
