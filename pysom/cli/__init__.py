"""The ``pysom`` command. Nothing heavy is imported until the arguments are known to be good."""

import importlib
import io
import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from pysom.cli.arguments import make_parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = make_parser().parse_args(argv)
    arguments.verbose = int(sys.stderr.isatty() and not arguments.quiet)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = _show_note
            _check_outputs(getattr(arguments, "output", None))
            module = importlib.import_module(f"pysom.cli.{arguments.command}")
            with _connection(getattr(arguments, "scheduler", None)):
                module.run(arguments)
            sys.stdout.flush()
    except KeyboardInterrupt:
        print("pysom: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:
        # Python would fail again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (OSError, ValueError, MemoryError, ImportError) as error:
        print(f"pysom: error: {_describe(error)}", file=sys.stderr)
        return 1
    return 0


def _connection(scheduler: str | None) -> AbstractContextManager[None]:
    if scheduler is None:
        return nullcontext()
    from pysom.cli.on_dask import connect

    return connect(scheduler)


def _check_outputs(outputs: str | list[str] | None) -> None:
    """Find a mistyped folder before the work, not after it."""
    for path in [outputs] if isinstance(outputs, str) else outputs or []:
        if os.path.isdir(path):
            raise ValueError(f"{path} is a folder; name a file to write.")
        if not os.path.isdir(os.path.dirname(path) or "."):
            raise ValueError(f"{path}: its folder does not exist.")


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    return str(error) or "out of memory"


def _show_note(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"note: {message}", file=sys.stderr)
