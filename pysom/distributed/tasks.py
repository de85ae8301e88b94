"""The few ways in which Dask is asked to do things.

Nothing is scattered: every value is part of a task, so Dask can remake whatever a dead worker
held, and sums are taken in a fixed order, so remaking them changes no bit.
"""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from itertools import islice
from typing import Any

import dask
from distributed import get_client

Lazy = Any  # a dask Delayed
FAN_IN = 8


class _Opaque:
    """Keeps Dask from searching a value for tasks, or hashing it."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _unwrap(opaque: _Opaque) -> Any:
    return opaque.value


def lazy(function: Callable[..., Any], *arguments: Any) -> Lazy:
    return dask.delayed(function, pure=False)(*arguments)


def share(value: Any) -> Lazy:
    """A value for many tasks; it travels to each worker once."""
    return lazy(_unwrap, _Opaque(value))


def share_model(model: Any) -> Lazy:
    """A copy that uses one thread, and prints nothing."""
    quiet = {"n_jobs": 1, "verbose": 0}
    # The steps of a pipeline keep to one thread by themselves; see count_threads.
    has_both = quiet.keys() <= model.get_params(deep=False).keys()
    return share(copy(model).set_params(**quiet) if has_both else model)


@contextmanager
def _allowing_large_values() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        yield


def compute(tasks: Sequence[Lazy]) -> list[Any]:
    with _allowing_large_values():
        return list(dask.compute(*tasks))


def persist(tasks: Sequence[Lazy]) -> list[Lazy]:
    """Start the tasks, and keep their results on the workers, which may spill them to disk."""
    with _allowing_large_values():
        return list(dask.persist(*tasks))


def in_order(tasks: Iterable[Lazy]) -> Iterator[Any]:
    """Their results. Only one batch runs ahead of the one being read, which bounds the memory."""
    waiting, size = iter(tasks), 2 * _count_worker_threads()
    running = persist([*islice(waiting, size)])
    while running:
        current, running = running, persist([*islice(waiting, size)])
        yield from compute(current)


def _count_worker_threads() -> int:
    try:
        return max(1, sum(get_client().nthreads().values()))
    except ValueError:  # Dask runs the tasks in this process
        return 1


def _sum(first: Any, *others: Any) -> Any:
    return sum(others, first)


def combine(tasks: Sequence[Lazy], function: Callable[..., Any] = _sum) -> Lazy:
    """The results made into one on the workers, a few at a time and in a fixed order."""
    while len(tasks) > 1:
        tasks = [lazy(function, *tasks[at : at + FAN_IN]) for at in range(0, len(tasks), FAN_IN)]
    return tasks[0]


def add_up(tasks: Sequence[Lazy]) -> Any:
    return compute([combine(tasks)])[0]
