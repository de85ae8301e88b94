"""The vectors of numbers that stand beside the trees on a line of SVM-light-TK or KeLP."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from pysom import _core
from pysom.common.types import Array, Sparse


@dataclass(frozen=True, eq=False)
class FeatureVectors:
    """One vector for each item of a Forest.

    Attributes
    ----------
    matrix : CSR matrix (items, columns)
    columns : list of str
        The features that the file names: numbers in rising order, and then words.
    """

    matrix: Sparse
    columns: list[str]
    keys: Array  # a hash of the vector's name and each column's, the same in every file

    @classmethod
    def zeros(cls, n_items: int) -> "FeatureVectors":
        return cls(sparse.csr_matrix((n_items, 0)), [], np.zeros(0, np.uint64))

    def take(self, items: Array) -> "FeatureVectors":
        return replace(self, matrix=self.matrix[items])

    def in_columns(self, columns: Sequence[str]) -> Sparse:
        """The matrix with these columns, such as those of the training data. Others are dropped."""
        return _moved(self.matrix, self.columns, _places(columns))

    def unit_rows(self) -> Sparse:
        """The matrix with each row scaled to length 1, unless it is zero."""
        rows = self.matrix.copy()
        sizes = np.diff(rows.indptr)
        starts, sizes = rows.indptr[:-1][sizes > 0], sizes[sizes > 0]
        # By the largest value first, since the squares of tiny values would vanish.
        rows.data /= np.maximum.reduceat(np.abs(rows.data), starts).repeat(sizes)
        rows.data /= np.sqrt(np.add.reduceat(rows.data**2, starts)).repeat(sizes)
        return rows

    def first_equal_rows(self, groups: Array) -> Array:
        """For each row, the first one of the same group that equals it."""
        columns, values, offsets = self.matrix.indices, self.matrix.data, self.matrix.indptr
        seen: dict[tuple[int, bytes, bytes], int] = {}
        spans = map(slice, offsets[:-1].tolist(), offsets[1:].tolist())
        firsts = [
            seen.setdefault((group, columns[span].tobytes(), values[span].tobytes()), row)
            for row, (group, span) in enumerate(zip(groups.tolist(), spans, strict=True))
        ]
        return np.array(firsts, np.int64)


def gather_vectors(name: str, blocks: Sequence[tuple[Sparse, list[str]]]) -> FeatureVectors:
    """Matrices, each with the names of its own columns, one below another."""
    names = {column for _, own in blocks for column in own}
    columns = sorted(names, key=lambda text: (len(text) if text.isdecimal() else np.inf, text))
    places = _places(columns)
    matrix = sparse.vstack([_moved(rows, own, places) for rows, own in blocks], format="csr")
    return FeatureVectors(matrix, columns, _core.hash_strings(name, columns))


def stack_vectors(name: str, blocks: Sequence[FeatureVectors]) -> FeatureVectors:
    if all(block.columns is blocks[0].columns for block in blocks):  # slices of one Forest
        matrix = sparse.vstack([block.matrix for block in blocks], format="csr")
        return replace(blocks[0], matrix=matrix)
    return gather_vectors(name, [(block.matrix, block.columns) for block in blocks])


def _places(columns: Sequence[str]) -> dict[str, int]:
    return {column: at for at, column in enumerate(columns)}


def _moved(matrix: Sparse, columns: list[str], places: dict[str, int]) -> Sparse:
    """In canonical form: a feature named twice is summed, and zeros are not stored."""
    entries = matrix.tocoo()
    targets = np.array([places.get(column, -1) for column in columns], np.int64)[entries.col]
    kept = targets >= 0
    moved = sparse.csr_matrix(
        (entries.data[kept], (entries.row[kept], targets[kept])), (matrix.shape[0], len(places))
    )
    moved.eliminate_zeros()
    return moved
