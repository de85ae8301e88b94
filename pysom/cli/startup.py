"""Starting a command in half the time.

scikit-learn's base classes import pandas and scipy.stats, which most commands never use. While they
load, each of the two has a stand-in, which imports the real module if anything is asked of it.
"""

import importlib
import importlib.util
import sys
from importlib.abc import MetaPathFinder
from types import ModuleType
from typing import Any

_DEFERRED = ("pandas", "scipy.stats")


class _StandIn(ModuleType):
    def __getattr__(self, name: str) -> Any:
        _withdraw(self)
        return getattr(importlib.import_module(self.__name__), name)


def _withdraw(stand_in: ModuleType) -> None:
    if sys.modules.get(stand_in.__name__) is stand_in:
        del sys.modules[stand_in.__name__]


def import_scikit_learn() -> None:
    wanted = [name for name in _DEFERRED if name not in sys.modules]
    stand_ins = [_StandIn(name) for name in wanted if importlib.util.find_spec(name)]
    sys.modules.update({each.__name__: each for each in stand_ins})
    try:
        importlib.import_module("sklearn.base")
    finally:
        for each in stand_ins:
            _withdraw(each)


class _NoPandas(MetaPathFinder):
    def find_spec(self, fullname: str, path: object, target: object = None) -> None:
        if fullname == "pandas":
            raise ModuleNotFoundError("pysom's commands do without pandas", name=fullname)


def do_without_pandas() -> None:
    """Arrow imports it wherever it is installed, only to see that a list is no Series.

    This lasts as long as the process, so it is not for a command that is called from Python.
    """
    sys.meta_path.insert(0, _NoPandas())
