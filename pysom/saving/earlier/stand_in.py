"""What the stand-ins share."""

from typing import Any, Self

from pysom.common.errors import NotHeldError
from pysom.common.types import Sparse
from pysom.maps.base import BaseMap
from pysom.maps.describing.oddity import Change


class StandIn(BaseMap):
    """It is the first base class of a stand-in, and today's estimator is the second."""

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        return self._as_of_today().fit(X, y, sample_weight)

    def _as_of_today(self) -> Self:
        self._unfit()
        self.__class__ = type(self).__bases__[1]
        return self

    def changes(self, X: Any) -> list[list[Change]]:
        raise not_held("A check for changes", "the training items' paths or columns")

    # Clusters are made of whole units.
    _item_clusters = BaseMap._item_clusters
    _unit_clusters = BaseMap._unit_clusters

    def _item_ties(self) -> Sparse:
        return BaseMap._item_ties(self)


def not_held(action: str, what: str) -> NotHeldError:
    return NotHeldError(
        f"{action} needs {what}, and this model file of an earlier format does not hold them. "
        "Fit the map again."
    )
