"""Training a SOM-SD, whether the trees are here or on a cluster."""

from typing import Any

import numpy as np

from pysom.common.types import Array
from pysom.maps import start
from pysom.maps.codebook import CodebookLearner, Data
from pysom.maps.grid import Grid
from pysom.maps.training import WEIGHT, Plan, Stage, Trained, presentation_order, train
from pysom.trees.somsd.inputs import Encoding, InputData, NodeStatistics

AUTOMATIC_MU = {"siblings": 0.4, "positional": 0.1}
# Inputs move with the map, so in one batch epoch all of them can land on one unit. Without a
# little inertia every prototype would then be the same, and the map could never unfold again.
INERTIA = 0.001


def make_encoding(
    nodes: NodeStatistics,
    grid: Grid,
    mu: float | tuple[float, float] | str,
    encoding: str,
    max_labels: int,
) -> Encoding:
    """The last three arguments are SOMSD's options."""
    if np.ndim(mu) == 1:
        label_weight, slot_weight = np.square(np.asarray(mu, dtype=np.float64))
        if not label_weight + slot_weight:
            raise ValueError("mu=(0, 0) makes all inputs equal; give one part some weight.")
    else:
        share = AUTOMATIC_MU[encoding] if isinstance(mu, str) else np.asarray(mu, np.float64)
        label_weight = share / nodes.label_variance
        slot_weight = (1 - share) / max(grid.shape) ** 2
    siblings = encoding == "siblings"
    return Encoding(
        vocabulary=nodes.commonest(max_labels),
        label_size=nodes.reading.label_size,
        siblings=siblings,
        n_slots=2 if siblings else nodes.max_children,
        label_weight=float(label_weight),
        slot_weight=float(slot_weight),
    )


def fit_codebook(
    data: Data,
    nodes: NodeStatistics,
    encoding: Encoding,
    plan: Plan,
    rng: np.random.Generator,
    is_online: bool,
) -> tuple[Array, Trained]:
    """The codebook and the other results. Online training needs an InputData."""
    dtype = np.float64 if is_online or encoding.label_size else np.float32
    codebook = _first_codebook(data, nodes, encoding, plan, rng).astype(dtype, order="C")
    given = data, codebook, plan.grid, plan.threads, encoding.metric
    learner = _OnlineLearner(rng, *given) if is_online else CodebookLearner(*given, INERTIA)
    return codebook, train(learner, plan)


class _OnlineLearner(CodebookLearner):
    data: InputData

    def __init__(self, rng: np.random.Generator, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.rng = rng

    def represent(self, stage: Stage) -> None:
        order = presentation_order(self.data.item_weights, self.rng)
        by_feature = self.codebook.T.copy()
        self.data.inputs.train_online(self.data.space, order, stage.online, by_feature)
        self.codebook[:] = by_feature.T


def _first_codebook(
    data: Data, nodes: NodeStatistics, encoding: Encoding, plan: Plan, rng: np.random.Generator
) -> Array:
    if not isinstance(plan.init, str):
        return start.given_start(plan.init, plan.grid, encoding.n_features, "features")
    codebook = nodes.random_inputs(encoding, plan.grid, rng)
    if plan.init == "pca":
        # Inputs exist only given a map, so the plane is that of a random map's cell means.
        tallies, sums = data.accumulate(codebook)
        units, shares = start.pca_sample(tallies[:, WEIGHT], rng)
        scales = np.sqrt(np.maximum(encoding.metric, 1e-30))
        means = sums[units] / tallies[units, WEIGHT, None]
        codebook = start.principal_plane(means * scales, shares, plan.grid, rng) / scales
    return codebook
