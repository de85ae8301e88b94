"""An estimate of one machine's Hessian, which spares the descent most of its passes.

The Hessian is I + sum_i cost_i x_i x_i', over the items inside the margin. The workers send its
diagonal, which serves for rare features. Common features go together, and a sample of the items
shows how. The estimate is a diagonal matrix D plus B'B, where B has a row for each sampled item.
The more of those rows have a feature, the more of its curvature moves from D to B.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from pysom.common.types import Array, Sparse

MOST_ROWS = 1000  # of B; the cost is their cube
# The sample is trusted with half of a feature's curvature once this many of its rows have it.
TRUSTED_COUNT = 10
DENSE_SHARE = 0.05  # a column that more of the rows have is multiplied faster as a dense one


@dataclass(frozen=True)
class SampleRows:
    matrix: Sparse  # (items, weights)
    codes: Array
    costs: Array

    def standing_for(self, n_in_corpus: int, chosen: Array) -> "SampleRows":
        """The chosen rows, which must come in random order, with the costs of a whole corpus."""
        costs = self.costs[chosen] * n_in_corpus / len(chosen)
        return SampleRows(self.matrix[chosen], self.codes[chosen], costs)


class Curvature:
    def __init__(self, sample: SampleRows, weights: Array, target: int, diagonal: Array) -> None:
        signs = np.where(sample.codes == target, 1, -1)
        inside = np.flatnonzero(signs * (sample.matrix @ weights) < 1)
        chosen = inside[:MOST_ROWS]
        rows = sample.matrix[chosen]
        counts = np.bincount(rows.indices, minlength=len(weights))
        trust = counts / (counts + TRUSTED_COUNT)
        self.scales = ((1 + (1 - trust) * diagonal) ** -0.5).astype(np.float32)
        # With B's columns scaled by D^-1/2, the matrix to invert is I + B'B.
        lengths = np.sqrt(sample.costs[chosen] * len(inside) / max(len(chosen), 1))
        rows.data *= np.repeat(lengths, np.diff(rows.indptr))
        rows.data *= (np.sqrt(trust) * self.scales)[rows.indices]
        self.columns = np.flatnonzero(counts)
        self.rows = rows[:, self.columns].astype(np.float64)
        self.factor = linalg.cholesky(np.eye(len(chosen)) + _gram(self.rows, counts[self.columns]))

    def divide(self, vector: Array) -> Array:
        """The inverse of the estimate times the vector, by Woodbury's identity."""
        result: Array = self.scales * vector
        if len(self.factor):
            inner = linalg.cho_solve((self.factor, False), self.rows @ result[self.columns])
            result[self.columns] -= self.rows.T @ inner
        result *= self.scales
        return result


def _gram(rows: Sparse, counts: Array) -> Array:
    is_common = counts > DENSE_SHARE * rows.shape[0]
    common, rare = rows[:, is_common].toarray(), rows[:, ~is_common]
    gram: Array = common @ common.T + (rare @ rare.T.tocsr()).toarray()
    return gram
