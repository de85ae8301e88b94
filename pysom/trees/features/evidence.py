"""Weighing kernels by how well they explain the targets.

The targets are taken for a Gaussian process whose covariance is a weighted sum of the kernels,
plus noise. MacKay's update (1992) climbs the likelihood of the weights: it multiplies each by the
ratio of what its kernel explains to what the kernel costs. It needs no held-out items, so it
serves with a handful of labels too.
"""

import numpy as np
from scipy.linalg import lapack

from pysom.common.threads import serial_blas
from pysom.common.types import Array

# Stopping early keeps the weights near their start, unless the data are clear.
STEPS = 8
FIRST_NOISE, LEAST_NOISE = 0.1, 0.01


@serial_blas()
def weigh_kernels(grams: Array, start: Array, targets: Array) -> Array:
    """Weights that sum to 1.

    Each row of ``grams`` is the lower triangle of a Gram matrix, in float32, with at most 1 on
    its diagonal. ``targets`` is (items, any), and centred.
    """
    size, noise = len(targets), FIRST_NOISE
    weights: Array = start / start.sum()
    lower = np.tri(size, dtype=bool)
    # An entry below the diagonal stands for two.
    copies = (2 - np.eye(size, dtype=np.float32))[lower]
    targets, covariance = targets.astype(np.float32), np.zeros((size, size), np.float32)
    for _ in range(STEPS):
        covariance[lower] = weights.astype(np.float32) @ grams + 1  # 1 for the intercept
        covariance[np.diag_indices(size)] += noise
        # LAPACK reads the transpose in place, and so calls this triangle the upper one.
        factor, _ = lapack.spotrf(covariance.T)
        duals, _ = lapack.spotrs(factor, targets)
        inverse = lapack.spotri(factor)[0].T
        explained = duals @ duals.T * (size / np.vdot(duals, targets))
        gains, costs = (grams @ (matrix[lower] * copies) for matrix in (explained, inverse))
        # Squared, the update takes half as many steps. A kernel that is constant has neither.
        ratios = np.divide(gains, costs, out=np.zeros(len(costs)), where=costs > 1e-3)
        updated = weights * np.clip(ratios, 0, 4) ** 2
        if not updated.sum() > 0:
            break
        noise *= float(np.trace(explained) / np.trace(inverse))
        weights, noise = updated / updated.sum(), max(noise / updated.sum(), LEAST_NOISE)
    return weights


@serial_blas()
def variances(grams: Array, size: int) -> Array:
    """For each kernel, the items' mean squared distance from their centre."""
    identity = np.eye(size, dtype=np.float32)[np.tri(size, dtype=bool)]
    result: Array = grams @ (identity / size - (2 - identity) / size**2)
    return result.clip(min=0)
