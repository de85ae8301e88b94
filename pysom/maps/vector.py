"""The SOM for vectors."""

from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted, validate_data

from pysom import _core
from pysom.common.options import check_weights, make_rng
from pysom.common.threads import count_threads
from pysom.common.types import Array, Seed
from pysom.maps import start
from pysom.maps.base import BaseMap, Radius, Shape
from pysom.maps.codebook import CodebookLearner, Data, LocalData
from pysom.maps.grid import Grid
from pysom.maps.matrices import check_range
from pysom.maps.training import WEIGHT, Stage

# While the radius is wide, many units share each item, so fewer items serve.
ITEMS_PER_UNIT, EARLY_SHARE, WIDE_RADIUS = 40, 0.2, 1.0


class VectorData(LocalData):
    def __init__(self, items: Array, weights: Array, grid: Grid, threads: int) -> None:
        super().__init__(grid, items.shape[1], threads)
        self.items, self.weights = items, weights

    def accumulate(self, codebook: Array) -> tuple[Array, Array]:
        self.assignment = _core.assign_vectors(self.items, codebook, self.threads)
        _core.accumulate_vectors(
            self.grid.core, self.items, self.assignment, self.weights, *self.totals, self.threads
        )
        return self.totals

    def winners(self) -> tuple[Array, Array]:
        return self.assignment.winners.astype(np.intp), self.totals[0][:, WEIGHT].copy()


class _SampleLearner(CodebookLearner):
    sample: Data
    whole: Data

    def represent(self, stage: Stage) -> None:
        super().represent(stage)
        if stage.is_last:
            self.data = self.whole
        elif stage.radius <= WIDE_RADIUS:
            self.data = self.sample


class CodebookMap(BaseMap):
    """A map trained on vectors, be they the user's or made from trees or a graph."""

    init: Any

    def _prototype_points(self) -> Array:
        return self.codebook_

    def _first_codebook(
        self, items: Any, weights: Array, grid: Grid, rng: np.random.Generator
    ) -> Array:
        if not isinstance(self.init, str):
            codebook = start.given_start(self.init, grid, items.shape[1], "features")
        elif self.init == "random":
            codebook = np.asarray(items[start.random_items(weights, grid.n_units, rng)])
        else:
            sample, shares = start.pca_sample(weights, rng)
            codebook = start.principal_plane(np.asarray(items[sample]), shares, grid, rng)
        largest = np.finfo(items.dtype).max
        return np.ascontiguousarray(codebook.clip(-largest, largest), dtype=items.dtype)

    def _fit_data(self, data: Data, codebook: Array, grid: Grid, threads: int) -> None:
        self._train(CodebookLearner(data, codebook, grid, threads), grid)
        self.codebook_ = codebook
        self.labels_, self.hits_ = data.winners()

    def _fit_vectors(
        self, items: Array, weights: Array, grid: Grid, rng: np.random.Generator, threads: int
    ) -> None:
        data = VectorData(items, weights, grid, threads)
        self._fit_data(data, self._first_codebook(items, weights, grid, rng), grid, threads)

    def _fit_vectors_on_sample(
        self, items: Array, weights: Array, grid: Grid, rng: np.random.Generator, threads: int
    ) -> None:
        """Train on ITEMS_PER_UNIT items for each unit; only the last assignment sees them all."""
        if np.count_nonzero(weights) <= (size := max(ITEMS_PER_UNIT * grid.n_units, 20_000)):
            return self._fit_vectors(items, weights, grid, rng, threads)
        drawn = rng.choice(len(items), size, p=weights / weights.sum())

        def data_of(draws: Array) -> VectorData:
            sample, counts = np.unique(draws, return_counts=True)
            return VectorData(items[sample], counts.astype(np.float64), grid, threads)

        early = data_of(drawn[: int(EARLY_SHARE * size)])
        codebook = self._first_codebook(early.items, early.weights, grid, rng)
        learner = _SampleLearner(early, codebook, grid, threads)
        learner.sample, learner.whole = data_of(drawn), VectorData(items, weights, grid, threads)
        self._train(learner, grid)
        self.codebook_ = codebook
        self.labels_, self.hits_ = learner.whole.winners()


class SOM(CodebookMap):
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
        self._store(locals())

    def _vectors(self, X: Any, reset: bool) -> Array:
        items: Array = validate_data(
            self, X, reset=reset, dtype=[np.float64, np.float32], order="C", ensure_all_finite=False
        )
        check_range(items, "X", count_threads(self.n_jobs))
        return items

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Train on X, (items, features). ``y`` is ignored."""
        self._check_options()
        items = self._vectors(X, reset=True)
        weights = check_weights(sample_weight, len(items))
        n_items = int(np.count_nonzero(weights))
        if isinstance(self.shape, str) and n_items <= 10_000:
            # A repeated row and a weight of 2 must give the same map.
            n_items = len({hash(row.tobytes()) for row in items[weights > 0]})
        rng, threads = make_rng(self.random_state), count_threads(self.n_jobs)
        self._fit_vectors(items, weights, self._make_grid(n_items), rng, threads)
        return self

    def _assign(self, X: Any) -> _core.Assignment:
        check_is_fitted(self)
        items = self._vectors(X, reset=False)
        items = items.astype(np.result_type(items, self.codebook_), copy=False)
        return _core.assign_vectors(items, self.codebook_, count_threads(self.n_jobs))

    def predict(self, X: Any) -> Array:
        """Each item's unit."""
        return self._assign(X).winners.astype(np.intp)

    def score(self, X: Any, y: Any = None) -> float:
        """The quantization error on X, negated so that higher is better."""
        return -float(self._assign(X).distances.mean())
