"""Kernel matrices of items that may have several trees and feature vectors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pysom import _core
from pysom.common.keys import find_keys
from pysom.common.memory import require_memory
from pysom.common.threads import ordered_map, serial_blas
from pysom.common.types import Array, Sparse
from pysom.trees.forest.container import Forest
from pysom.trees.forest.feature_vectors import FeatureVectors
from pysom.trees.kernels.smoothing import input_with_words
from pysom.trees.words.vectors import WordVectors

_BLOCK_VALUES = 1 << 21
_DENSE_SHARE = 0.05  # of stored values, above which a dense product is the quicker


@dataclass(frozen=True)
class KernelSettings:
    """The options of TreeKernel, checked and resolved."""

    kind: str
    decay: float
    mu: float
    leaves: str
    normalize: bool
    terminal_factor: float
    vectors: WordVectors | None
    weights: tuple[float, ...]  # of an item's trees, and then of its feature vectors

    @property
    def is_definite(self) -> bool:
        """Whether every Gram matrix is sure to be positive semi-definite."""
        return self.vectors is None and self.terminal_factor <= 1

    def core_options(self) -> _core.KernelOptions:
        return _core.KernelOptions(
            self.kind, self.leaves, self.decay, self.mu, self.terminal_factor
        )

    def overflow(self, dtype: object) -> ValueError:
        return ValueError(
            f"With decay={self.decay}, a raw kernel value is beyond {dtype}. "
            "Use normalize=True, or a smaller decay."
        )


def resolve_weights(option: Any, names: Sequence[str]) -> tuple[float, ...]:
    """A tree or vector that a mapping does not name weighs 1."""
    if option is None:
        return (1.0,) * len(names)
    if isinstance(option, Mapping):
        named = {str(name): weight for name, weight in option.items()}
        if named.keys() <= set(names):
            return tuple(float(named.get(name, 1)) for name in names)
    elif len(option) == len(names):
        return tuple(map(float, option))
    raise ValueError(f"weights is {option!r}, but each item holds: {', '.join(names)}.")


def own_copy(forest: Forest) -> Forest:
    """The same items, with a place of their own for the index that ``kernel_matrix`` keeps."""
    return Forest(forest.marked_core, forest.names, forest.reading, forest.feature_vectors)


def kernel_matrix(
    settings: KernelSettings, rows: Forest | None, columns: Forest, dtype: Any, threads: int
) -> Array:
    """The weighted sum of the kernels of corresponding trees and vectors.

    Without ``rows`` it is the Gram matrix. The index of the columns is kept with their Forest.
    """
    shape = len(columns if rows is None else rows), len(columns)
    used = [(part, weight) for part, weight in enumerate(settings.weights) if weight]
    require_memory(
        min(len(used), 2) * shape[0] * shape[1] * np.dtype(dtype).itemsize,
        f"A {shape[0]:,} x {shape[1]:,} kernel matrix of {np.dtype(dtype)}",
        'TreeClassifier needs no such matrix, and with kernel="auto" its cost is linear, as that '
        "of ActivationMask and TreeSOM is. Or take fewer trees at a time.",
    )
    total = np.empty(shape, dtype) if used else np.zeros(shape, dtype)
    term = np.empty(shape, dtype) if len(used) > 1 else total
    try:
        with np.errstate(over="raise"):
            for count, (part, weight) in enumerate(used):
                out = term if count else total
                _fill(settings, part, rows, columns, out, threads)
                if weight != 1:
                    out *= weight
                if count:
                    total += term
    except (OverflowError, FloatingPointError):
        raise settings.overflow(total.dtype) from None
    return total


def subtree_features(settings: KernelSettings, forest: Forest, dtype: Any = np.float64) -> Sparse:
    """Of the kernel "st", with a column for each distinct subtree. They must fit in ``dtype``."""
    if settings.kind != "st":
        raise ValueError(f'Only kind="st" has explicit features; this is "{settings.kind}".')
    if len(names := forest.reading.part_names) > 1:
        raise ValueError(
            f"Explicit features are those of one tree, but each item holds: "
            f"{', '.join(names)}. Choose one with the reader's option tree."
        )
    features = forest.core.counts().copy()
    logs = _core.subtree_log_weights(forest.core, settings.core_options())[features.indices]
    starts, sizes = features.indptr[:-1], np.diff(features.indptr)
    if settings.normalize:
        logs -= np.maximum.reduceat(logs, starts).clip(min=-1e300).repeat(sizes)
    elif logs.max(initial=0) > np.log(np.finfo(dtype).max) / 2:
        raise settings.overflow(np.dtype(dtype))
    features.data *= np.exp(logs)
    if settings.normalize:
        lengths = np.sqrt(np.add.reduceat(features.data**2, starts))
        features.data /= lengths.clip(min=1).repeat(sizes)
    features.data *= (np.sqrt(settings.weights[0]) * ~forest.core.are_empty()).repeat(sizes)
    features.eliminate_zeros()
    return features


def _fill(
    settings: KernelSettings,
    part: int,
    rows: Forest | None,
    columns: Forest,
    out: Array,
    threads: int,
) -> None:
    if part < len(columns.reading.tree_names):
        items = None if rows is None else _input(settings, rows.trees()[part], threads)
        _index(settings, columns.trees()[part], threads).fill(items, out, threads)
    else:
        name = columns.reading.part_names[part]
        left = (columns if rows is None else rows).feature_vectors[name]
        _fill_products(left, columns.feature_vectors[name], settings.normalize, out, threads)


def _input(settings: KernelSettings, trees: Forest, threads: int) -> _core.KernelInput:
    if settings.vectors is None:
        return _core.KernelInput(trees.core)
    return input_with_words(trees, settings.vectors, threads)


def _index(settings: KernelSettings, trees: Forest, threads: int) -> _core.KernelColumns:
    key = {**vars(settings), "weights": None}
    key["vectors"] = settings.vectors and settings.vectors.checksum
    cached = trees.cache
    if cached is None or cached[0] != key:
        items = _input(settings, trees, threads)
        index = _core.KernelColumns(items, settings.core_options(), settings.normalize, threads)
        cached = trees.cache = key, index
    result: _core.KernelColumns = cached[1]
    return result


def _fill_products(
    rows: FeatureVectors, columns: FeatureVectors, normalize: bool, out: Array, threads: int
) -> None:
    left, right = (each.unit_rows() if normalize else each.matrix for each in (rows, columns))
    order = np.argsort(columns.keys)
    shared, places = find_keys(rows.keys, columns.keys[order])
    left, right = left[:, shared], right[:, order[places]].T.tocsr()
    is_dense = right.nnz > _DENSE_SHARE * right.shape[0] * right.shape[1]
    right = right.toarray() if is_dense else right
    step = max(1, _BLOCK_VALUES // max(*right.shape, 1))

    def product(first: int) -> Array:
        block = left[first : first + step]
        return np.asarray(block.toarray() @ right if is_dense else (block @ right).toarray())

    firsts = range(0, len(out), step)
    with serial_blas():
        for first, values in zip(firsts, ordered_map(product, firsts, threads), strict=True):
            out[first : first + step] = values
