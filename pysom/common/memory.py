"""Allocating large arrays, and refusing work that cannot fit before it starts."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from pysom.common.types import Array


def available_bytes() -> int:
    import psutil

    limits = [psutil.virtual_memory().available]
    used = psutil.Process().memory_info()
    with suppress(OSError, ValueError):  # absent, or "max"
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text()) - used.rss)
    with suppress(AttributeError):  # a limit that only some systems have
        address_space = psutil.Process().rlimit(psutil.RLIMIT_AS)[0]
        if address_space != psutil.RLIM_INFINITY:
            limits.append(address_space - used.vms)
    return int(min(limits))


def require_memory(n_bytes: float, what: str, remedy: str) -> None:
    if n_bytes > 2**27 and n_bytes > (available := available_bytes()):
        raise MemoryError(
            f"{what} needs {n_bytes / 1e9:,.1f} GB, but {available / 1e9:,.1f} GB is available. "
            f"{remedy}"
        )


def aligned_empty(shape: tuple[int, int], dtype: Any) -> Array:
    """Starts on a cache line, so that a row fetched at random touches the fewest lines."""
    n_bytes = shape[0] * shape[1] * np.dtype(dtype).itemsize
    raw = np.empty(n_bytes + 64, np.uint8)
    start = -raw.ctypes.data % 64
    return np.asarray(raw[start : start + n_bytes].view(dtype).reshape(shape))
