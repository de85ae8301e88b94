"""Timing, memory and tables."""

import multiprocessing
import re
import subprocess
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from threadpoolctl import threadpool_limits

import pysom

FOUND_CHANGES = 3  # the status of pysom check


def timed(function, *arguments, **options):
    """Wall seconds, and the result."""
    start = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - start, result


def fastest(function, *arguments, **options):
    """The least time of up to 7 calls, fewer once they have taken 3 s; and the result."""
    times = []
    while len(times) < 7 and sum(times) < 3:
        result = None  # a large one is freed before the next is made
        seconds, result = timed(function, *arguments, **options)
        times.append(seconds)
    return min(times), result


def one_thread():
    """For the BLAS and OpenMP of peers."""
    return threadpool_limits(1)


def memory_mb(field="VmHWM"):
    """This process's peak resident memory or, with "VmRSS", its present one. Linux only."""
    status = Path("/proc/self/status").read_text()
    return int(re.search(rf"{field}:\s+(\d+)", status)[1]) * 1024 / 1e6


def _ignore_data_warnings():
    warnings.simplefilter("ignore", pysom.DataWarning)


def in_new_process(function, *arguments):
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, _ignore_data_warnings) as pool:
        return pool.submit(function, *arguments).result()


def command(*arguments):
    """The seconds that a pysom command takes, start-up included."""
    line = [sys.executable, "-m", "pysom", *map(str, arguments)]
    seconds, done = timed(subprocess.run, line, capture_output=True)
    if done.returncode not in (0, FOUND_CHANGES):
        raise SystemExit(done.stderr.decode())
    return seconds


def duration(seconds):
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def ratio(slow, fast):
    return f"{slow / fast:.0f}x" if slow / fast >= 10 else f"{slow / fast:.2g}x"


def speedups(baseline, one, two):
    """Cells for the time on one thread against a baseline, and on two against one."""
    return duration(one), ratio(baseline, one), duration(two), ratio(one, two)


def table(title, *header):
    print(f"\n### {title}\n")
    row(*header)
    print("|---" * len(header) + "|")


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_growth(title, results):
    """``results`` has, for each column, the times by job on a small input and on a large one."""
    table(title, "", *results)
    for job in next(iter(results.values()))[0]:
        pairs = ((small[job], large[job]) for small, large in results.values())
        row(job, *(f"{duration(large)} ({ratio(large, small)})" for small, large in pairs))
