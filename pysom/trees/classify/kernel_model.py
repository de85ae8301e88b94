"""An SVM on a tree kernel."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np
from sklearn.base import clone

from pysom.common.types import Array, Sparse
from pysom.trees.classify import svm
from pysom.trees.forest.container import Forest
from pysom.trees.kernels.estimator import TreeKernel
from pysom.trees.kernels.matrices import require_matrix_memory

# The first of each serves where there is nothing to validate on.
DECAYS = {"st": (0.4, 0.1, 0.8, 1.1), "sst": (0.4, 0.05, 0.15, 0.8), "pt": (0.4, 0.15, 0.8)}
BLOCK_VALUES = 1 << 23


@dataclass(frozen=True)
class KernelModel:
    kernel: TreeKernel  # fitted on the support trees alone
    duals: Sparse  # (machines, support trees)
    intercept: Array

    def scores(self, forest: Forest, threads: int) -> Array:
        kernel = copy(self.kernel).set_params(n_jobs=threads)
        step = max(1, BLOCK_VALUES // self.duals.shape[1])
        scores = np.tile(self.intercept, (len(forest), 1))
        for first in range(0, len(forest), step):
            part = forest if step >= len(forest) else forest[first : first + step]
            scores[first : first + step] += (self.duals @ kernel.transform(part).T).T
        return scores


def fit_kernel_model(
    kernel: TreeKernel,
    decays: Sequence[float],
    forest: Forest,
    examples: svm.Examples,
    search: svm.Search,
) -> tuple[KernelModel, svm.Choice]:
    require_matrix_memory(len(forest), len(forest), np.float32)

    def with_decay(decay: float, dtype: str) -> TreeKernel:
        fresh: TreeKernel = clone(kernel)
        return fresh.set_params(decay=decay, dtype=dtype, n_jobs=search.threads)  # type: ignore[no-any-return]

    choice, _, duals = search.fit(
        examples, decays, lambda decay: with_decay(decay, "float32").fit_transform(forest)
    )
    support = np.unique(duals.indices)
    fitted = with_decay(choice.setting, "float64").fit(forest[support])
    return KernelModel(fitted, duals[:, support], duals.sum(axis=1).A1), choice
