"""python -m bench [NAME ...]

Peers get as many threads as pysom. Their speed can halve if OpenBLAS takes the processor for an
older one, so the runs in the manual set OPENBLAS_CORETYPE=SkylakeX.
"""

import argparse
import importlib
import warnings
from pathlib import Path

import numpy as np  # noqa: F401  (loads its BLAS)
from threadpoolctl import threadpool_info

import pysom
from pysom import _core
from pysom.common.threads import count_threads

SECTIONS = sorted(Path(__file__).parent.glob("[a-z]*.py"))
NAMES = [path.stem for path in SECTIONS if "\ndef run(" in path.read_text()]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time pysom beside its peers. Needs PYSOM_DATA.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {NAMES}; default: all")
    names = parser.parse_args().names or NAMES
    if unknown := set(names) - set(NAMES):
        parser.error(f"there is no benchmark {unknown.pop()}")
    warnings.simplefilter("ignore", pysom.DataWarning)
    print(f"pysom {pysom.__version__}, {count_threads(None)} cores, {_core.instruction_set()}")
    # Peers lose up to half their speed if OPENBLAS_CORETYPE holds BLAS to older instructions.
    print("BLAS:", *{pool.get("architecture") for pool in threadpool_info()} - {None})
    for name in names:
        importlib.import_module(f"bench.{name}").run()
