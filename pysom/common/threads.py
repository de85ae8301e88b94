"""How many threads to use, and where they are needed outside the C++ core."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from threading import RLock
from typing import Any, TypeVar

from pysom.common.options import NONE, whole

Item = TypeVar("Item")
Result = TypeVar("Result")

_blas_lock = RLock()


@cache
def _cores() -> int:
    from joblib import cpu_count

    return int(cpu_count())


def _is_dask_task() -> bool:
    """Dask runs a task on each of a worker's threads, so each must keep to its own."""
    state = getattr(sys.modules.get("distributed.worker"), "thread_state", None)
    return hasattr(state, "execution_state")


def count_threads(n_jobs: int | None) -> int:
    """None and -1 mean every core allowed, which OMP_NUM_THREADS caps; -2 is one fewer."""
    (NONE | whole(1, 1024) | whole(-1024, -1)).check("n_jobs", n_jobs)
    if n_jobs is not None and n_jobs > 0:
        return int(n_jobs)
    if _is_dask_task():
        return 1
    cap = os.environ.get("OMP_NUM_THREADS", "")
    allowed = min(_cores(), int(cap)) if cap.isdecimal() else _cores()
    return max(1, allowed + 1 + (n_jobs or -1))


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Like ``map``, on threads, reading only a few items ahead."""
    if threads == 1:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        running: deque[Future[Result]] = deque()
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


@cache
def _blas() -> Any:
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def serial_blas() -> Iterator[None]:
    """BLAS rounds differently on different numbers of threads, so what a fit uses runs on one."""
    with _blas_lock, _blas().limit(limits=1):
        yield
