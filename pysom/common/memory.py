"""Refusing work that cannot fit, before it starts."""

from contextlib import suppress
from pathlib import Path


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
