"""Packages that only some users install."""

import importlib
from types import ModuleType

_PURPOSES = {
    "code": "Reading code",
    "vectors": "A sentence-embedding model",
    "dask": "Running on a cluster",
}


def import_extra(extra: str, module: str) -> ModuleType:
    """A module that comes with this extra; if it is missing, the error says how to get it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f"{_PURPOSES[extra]} needs the package {module}. "
            f'In a checkout of pysom, run: pip install ".[{extra}]"'
        ) from error
