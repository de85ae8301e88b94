"""From a document's many sparse features to a short dense vector.

The vector has two parts. The first is the document's position along the main directions of the
training data, from a truncated SVD. The second is a *sketch* of all that those directions miss:
each feature is added, with a sign, to one of a few columns that its key picks. A kind that was too
rare for the SVD, or that training never saw, thus still has a direction of its own.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pysom import _core
from pysom.common.keys import find_keys
from pysom.common.threads import serial_blas
from pysom.common.types import Array, Sparse
from pysom.maps.rows import blocks_of

SVD_ITEMS, SVD_FEATURES = 10_000, 30_000
# A feature of fewer documents shows no direction. It may be somebody's name or number, so a model
# holds neither the feature nor its key.
FEWEST_DOCUMENTS = 4
# In ordinary documents the sketch is mostly noise, so it counts for less.
SKETCH_SHARE, SKETCH_WEIGHT = 0.75, 0.5
KEY_MIXER = np.uint64(0xD6E8FEB86659FD93)  # some keys are small numbers, and not hashes


@dataclass(frozen=True)
class Projection:
    keys: Array  # sorted
    components: Array  # (keys, directions), with orthonormal columns
    sketched_components: Array  # (directions, columns of the sketch)
    sketch_weight: float

    @property
    def n_directions(self) -> int:
        return int(self.components.shape[1])

    def apply(self, features: Sparse, keys: Array, threads: int) -> Array:
        """(items, directions + columns of the sketch), not yet of length 1."""
        columns, places = find_keys(keys, self.keys)
        main = _core.multiply_sparse(features[:, columns], self.components[places], threads)
        if not (width := self.sketched_components.shape[1]):
            return main
        sketches = _sketch(features, keys, width)
        result = np.empty((len(main), self.n_directions + width), np.float32)
        for block in blocks_of(len(main)):
            found = _core.multiply_sparse(
                sparse.csr_matrix(main[block]), self.sketched_components, 1
            )
            missed = sketches[block].toarray() - found
            result[block] = np.hstack([main[block], self.sketch_weight * missed])
        return result


@serial_blas()
def fit_projection(
    features: Sparse, keys: Array, items: Array, size: int, rng: np.random.Generator, threads: int
) -> Projection:
    """A randomized SVD of a sample of these items, over its strongest features."""
    sample, width = np.sort(rng.permutation(items)[:SVD_ITEMS]), math.ceil(size * SKETCH_SHARE)
    rows = features[sample]
    strengths = np.bincount(rows.indices, np.square(rows.data), len(keys))
    kept = np.flatnonzero(np.bincount(rows.indices, minlength=len(keys)) >= FEWEST_DOCUMENTS)
    kept = kept[np.lexsort((keys[kept], -strengths[kept]))[:SVD_FEATURES]]
    kept = kept[np.argsort(keys[kept])]
    rows = rows[:, kept]
    columns = rows.T.tocsr()

    def times(matrix: Sparse, dense: Array) -> Array:
        return _core.multiply_sparse(matrix, np.ascontiguousarray(dense), threads)

    components = np.empty((len(kept), 0), np.float32)
    if rank := min(size - width, *rows.shape):
        start = rng.standard_normal((len(sample), rank), np.float32)
        components = _orthonormal(times(columns, _orthonormal(times(rows, times(columns, start)))))
    each_feature = _sketch(sparse.identity(len(kept), np.float32, "csr"), keys[kept], width)
    sketched = np.ascontiguousarray((each_feature.T @ components).T)
    return Projection(keys[kept], components, sketched, SKETCH_WEIGHT)


def _orthonormal(vectors: Array) -> Array:
    """The left singular vectors, the strongest first, without those lost in rounding."""
    values, axes = np.linalg.eigh((vectors.T @ vectors).astype(np.float64))
    kept = np.flatnonzero(values > 1e-6 * values[-1])[::-1]
    basis: Array = vectors @ (axes[:, kept] / np.sqrt(values[kept])).astype(np.float32)
    return basis


def _sketch(features: Sparse, keys: Array, width: int) -> Sparse:
    mixed = ((keys ^ (keys >> np.uint64(32))) * KEY_MIXER >> np.uint64(33)).astype(np.int32)
    signs, columns = (1 - 2 * (mixed & 1)).astype(np.float32), (mixed >> 1) % width
    return sparse.csr_matrix(
        (features.data * signs[features.indices], columns[features.indices], features.indptr),
        shape=(features.shape[0], width),
    )
