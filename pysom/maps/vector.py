"""The SOM for vectors."""

from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted, validate_data

from pysom import _core
from pysom.common.options import check_weights, make_rng
from pysom.common.threads import count_threads
from pysom.common.types import Array, Seed
from pysom.maps.base import BaseMap, Radius, Shape
from pysom.maps.matrices import check_range
from pysom.maps.spaces import Points
from pysom.maps.vector_training import fit_vectors, nearest_units


class SOM(BaseMap):
    """The batch self-organizing map for vectors.

    float32 input is trained in float32, which is twice as fast; anything else in float64. An
    epoch costs items x units x features multiply-adds, and no items-by-units table is held.
    Options and results are those of :class:`~pysom.maps.base.BaseMap`.

    Attributes
    ----------
    codebook_ : array (units, features)

    Examples
    --------
    >>> import numpy as np, pysom
    >>> X = np.repeat(np.eye(3), 50, axis=0) + np.random.default_rng(0).normal(0, 0.05, (150, 3))
    >>> som = pysom.SOM(shape=(5, 5), random_state=0).fit(X)
    >>> np.bincount(som.clusters())
    array([50, 50, 50])
    """

    def __init__(
        self,
        *,
        shape: Shape = "auto",
        topology: str = "rectangular",
        init: Any = "pca",
        n_epochs: int = 20,
        radius: Radius = "auto",
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.shape = shape
        self.topology = topology
        self.init = init
        self.n_epochs = n_epochs
        self.radius = radius
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _vectors(self, X: Any, reset: bool) -> Array:
        items: Array = validate_data(
            self, X, reset=reset, dtype=[np.float64, np.float32], order="C", ensure_all_finite=False
        )
        check_range(items, "X", count_threads(self.n_jobs))
        return items

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Train on X, (items, features). ``y`` is ignored."""
        self.check_options()
        items = self._vectors(X, reset=True)
        weights = check_weights(sample_weight, len(items))
        n_items = int(np.count_nonzero(weights))
        if isinstance(self.shape, str) and n_items <= 10_000:
            # A repeated row and a weight of 2 must give the same map.
            n_items = len({hash(row.tobytes()) for row in items[weights > 0]})
        rng, grid = make_rng(self.random_state), self.make_grid(n_items)
        self.codebook_, trained = fit_vectors(items, weights, self.make_plan(grid), rng)
        self.store(trained)
        return self

    def unit_space(self) -> Points:
        return Points(self.codebook_)

    def _assign(self, X: Any) -> _core.Assignment:
        check_is_fitted(self)
        items = self._vectors(X, reset=False)
        items = items.astype(np.result_type(items, self.codebook_), copy=False)
        return nearest_units(items, self.codebook_, count_threads(self.n_jobs))

    def predict(self, X: Any) -> Array:
        """Each item's unit."""
        return self._assign(X).winners.astype(np.intp)

    def score(self, X: Any, y: Any = None) -> float:
        """The quantization error on X, negated so that higher is better."""
        return -float(self._assign(X).distances.mean())
