"""The Activation Mask kernel, as explicit features."""

from functools import lru_cache
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils.validation import check_is_fitted

from pysom import _core
from pysom.common.memory import require_memory
from pysom.common.options import NONE, Rule, check_options, instance_of, number
from pysom.common.threads import count_threads
from pysom.common.types import Array, Seed, Sparse
from pysom.maps.grid import Grid
from pysom.trees.somsd.estimator import SOMSD

SOM_RULE = NONE | instance_of(SOMSD, "a SOMSD")


def fresh_som(*owners: Any) -> SOMSD:
    """An unfitted copy of the owners' map, with their seed and threads unless it has its own."""
    given = [owner.som for owner in owners if owner.som is not None]
    som: SOMSD = clone(given[0]) if given else SOMSD()
    for owner in owners:
        for name in ("random_state", "n_jobs"):
            if getattr(som, name) is None:
                setattr(som, name, getattr(owner, name))
        som.verbose = som.verbose or owner.verbose
    return som


@lru_cache(maxsize=8)
def mask_spread(grid: Grid, epsilon: float, eta: float) -> Sparse:
    """(units, units): the paper's Q (equation 4), which is taken as 1 at the winner."""
    reach = min(grid.n_units, 4 * (epsilon + 1) ** 2)
    require_memory(60 * grid.n_units * reach, f"epsilon={epsilon}", "Choose a smaller one.")
    pairs = grid.pairs(epsilon)
    values = 1 - eta * grid.distances(*pairs.T) / (epsilon or 1)
    kept = values > 1e-9
    return (grid.symmetric(pairs[kept], values[kept]) + sparse.identity(grid.n_units)).tocsr()


class ActivationMask(TransformerMixin, BaseEstimator):
    """Turn each tree into the units that its nodes activate (Aiolli et al., section 4).

    Each node adds ``(epsilon - eta * distance) / epsilon`` to every unit within ``epsilon`` of its
    winner. Dot products of the rows are the Activation Mask kernel. The rows are the paper's raw
    sums; classifiers do better on their square roots, scaled to unit length.

    Parameters
    ----------
    som : SOMSD, optional
        A copy of it is fitted. For a map that is fitted already, see :meth:`from_map`.
    epsilon : float
        The radius, in units. At 0 only the winner counts.
    eta : float from 0 to 1
        How fast activation falls with distance. 0 gives the intersection kernel.

    Attributes
    ----------
    som_ : SOMSD

    Examples
    --------
    >>> import pysom
    >>> mask = pysom.ActivationMask(som=pysom.SOMSD(shape=(5, 5)), epsilon=0, random_state=0)
    >>> features = mask.fit_transform(["(S (NP a) (VP b))"])
    >>> features.shape, float(features.sum())
    ((1, 25), 5.0)
    """

    _option_rules: ClassVar[dict[str, Rule]] = {
        "som": SOM_RULE,
        "epsilon": number(0, 1e6),
        "eta": number(0, 1),
    }

    def __init__(
        self,
        som: SOMSD | None = None,
        *,
        epsilon: float = 2,
        eta: float = 1.0,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.som = som
        self.epsilon = epsilon
        self.eta = eta
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    @classmethod
    def from_map(cls, som: SOMSD, *, epsilon: float = 2, eta: float = 1.0) -> Self:
        """A mask that is ready to transform, on a fitted map."""
        check_is_fitted(som)
        mask = cls(clone(som), epsilon=epsilon, eta=eta, n_jobs=som.n_jobs)
        mask.som_ = som
        return mask

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Train the map. ``y`` is ignored."""
        check_options(self._option_rules, vars(self))
        self.som_ = fresh_som(self).fit(X, sample_weight=sample_weight)
        return self

    def transform(self, X: Any) -> Sparse:
        """A CSR matrix, (items, units)."""
        check_is_fitted(self)
        check_options(self._option_rules, vars(self))
        spread = mask_spread(self.som_.grid_, self.epsilon, self.eta)
        hits = self.som_.place(X, n_jobs=self.n_jobs).hits()
        features = _core.spread_counts(hits, spread, count_threads(self.n_jobs))
        features.sort_indices()
        return features

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        check_is_fitted(self)
        return np.array([f"unit{unit}" for unit in range(self.som_.grid_.n_units)], dtype=object)
