"""The ``pysom`` command. Nothing heavy is imported until the arguments are known to be good."""

import importlib
import io
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from pysom.cli.arguments import make_parser
from pysom.cli.messages import UsageError, note, tell


def main(argv: Sequence[str] | None = None) -> int:
    arguments = make_parser().parse_args(argv)
    arguments.verbose = int(bool(sys.stderr) and sys.stderr.isatty() and not arguments.quiet)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with _unwinding_on_signals(), warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = _show_note
            from pysom.cli.safety import check_outputs

            check_outputs(arguments)
            module = importlib.import_module(f"pysom.cli.{arguments.command}")
            with _connection(arguments.scheduler):
                status = module.run(arguments)
            if sys.stdout:
                sys.stdout.flush()
    except KeyboardInterrupt:
        tell("pysom: interrupted")
        return 130
    except BrokenPipeError:
        _abandon_output()
        return 141
    except (OSError, ValueError, MemoryError, ImportError) as error:
        tell(f"pysom: error: {_describe(error)}")
        _abandon_output()
        return 2 if isinstance(error, UsageError) else 1
    return int(status or 0)


@contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """Like Ctrl-C, a request to end lets half-written files be removed."""
    names = ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    numbers = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


def _abandon_output() -> None:
    """If standard output cannot be written, Python would fail again when it flushes at exit."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _connection(scheduler: str | None) -> AbstractContextManager[None]:
    if scheduler is None:
        return nullcontext()
    from pysom.cli.corpus.on_dask import connect

    return connect(scheduler)


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError) and str(error) in ("", "std::bad_alloc"):
        return "out of memory"
    return str(error)


def _show_note(message: Warning | str, *_: Any, **__: Any) -> None:
    note(str(message))
