"""Importing scikit-learn in half the time.

Its base classes import pandas and scipy.stats, which most commands never use. While they load,
each of the two has a stand-in, which imports the real module if anything is asked of it.
"""

import importlib
import importlib.util
import sys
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
