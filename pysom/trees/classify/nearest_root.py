"""The paper's nearest-neighbour classifier on a SOM-SD."""

from typing import Any, Self

import numpy as np
from scipy.spatial import KDTree
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from pysom.common.options import check_weights
from pysom.common.types import Array, Seed
from pysom.maps.grid import Grid
from pysom.trees.classify.classes import ScoresClassed, check_classes, classed_weights
from pysom.trees.forest.conversion import as_forest
from pysom.trees.somsd.estimator import SOMSD
from pysom.trees.somsd.mask import SOM_RULE, fresh_som


def nearest_votes(grid: Grid, units: Array, codes: Array, weights: Array) -> Array:
    """For each unit, the majority class among the items nearest to it on the grid."""
    used, places = np.unique(units[weights > 0], return_inverse=True)
    votes = np.zeros((len(used), codes.max() + 1))
    np.add.at(votes, (places, codes[weights > 0]), weights[weights > 0])
    tree = KDTree(grid.positions[used])
    nearest = tree.query_ball_point(grid.positions, tree.query(grid.positions)[0] + 1e-9)
    return np.array([votes[near].sum(axis=0).argmax() for near in nearest])


class SOMSDClassifier(ScoresClassed, BaseEstimator):
    """Give a tree the class of the training tree whose root lies nearest on the map.

    Equally near trees vote. This is the baseline of Aiolli et al.; :class:`TreeClassifier` is
    far more accurate.

    Parameters
    ----------
    som : SOMSD, optional
        A copy of it is fitted. The paper's is ``SOMSD(encoding="positional")``.

    Attributes
    ----------
    som_ : SOMSD
    classes_ : array
    unit_classes_ : array (units,)
        Each unit's class, as a position in ``classes_``.

    Examples
    --------
    >>> import pysom
    >>> trees = ["(a b c)", "(x (y z))"]
    >>> pysom.SOMSDClassifier(random_state=0).fit(trees, [1, 2]).predict(trees)
    array([1, 2])
    """

    def __init__(
        self,
        som: SOMSD | None = None,
        *,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.som = som
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        SOM_RULE.check("som", self.som)
        forest = as_forest(X)
        classes, codes = check_classes(y, len(forest), least=1)
        weights = classed_weights(check_weights(sample_weight, len(forest)), codes)
        som = fresh_som(self).fit(forest, sample_weight=weights)
        self.unit_classes_ = nearest_votes(som.grid_, som.labels_, codes, weights)
        self.som_, self.classes_, self.reading_ = som, classes, forest.reading
        return self

    def predict(self, X: Any) -> Array:
        """Each item's class."""
        check_is_fitted(self)
        units = self.som_.place(X, n_jobs=self.n_jobs).root_units
        classes: Array = self.classes_[self.unit_classes_[units]]
        return classes
