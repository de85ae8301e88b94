"""Counts as TF-IDF."""

import numpy as np
from scipy import sparse

from pysom import _core
from pysom.common.types import Sparse
from pysom.trees.features.counting import Counts


def shared_tfidf(blocks: list[Counts], threads: int) -> Sparse:
    """Rows of length 1 or 0, in the features that at least two items have."""
    matrix = sparse.hstack([counts.matrix for counts in blocks], "csr")
    sizes = np.bincount(matrix.indices, minlength=matrix.shape[1])
    shared = np.flatnonzero(sizes > 1)
    rarities = (1 + np.log((1 + matrix.shape[0]) / (1 + sizes[shared]))).astype(np.float32)
    scaled = _core.ScaledBlock(matrix[:, shared], _core.Damping.log, 1.0, rarities, 1.0)
    return _core.scale_blocks([scaled], threads)
