"""Splitting items so that validation does not flatter.

Items are held out a group at a time, and training never has a copy of an item that is held out.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from pysom.common.classes import is_missing
from pysom.common.errors import plural
from pysom.common.types import Array
from pysom.trees.forest.container import Forest

MANY_FILES = 10  # a few files are shards of one collection, and too few to deal into folds
NO_GROUP = -1


def check_groups(groups: Any, n_items: int) -> Array:
    """A number for each item's group: NO_GROUP for None and NaN."""
    values = np.asarray(groups, dtype=object)
    if values.shape != (n_items,):
        raise ValueError(
            f"groups must have one value for each of the {plural(n_items, 'item')}; got the shape "
            f"{values.shape}."
        )
    return _numbered(values.tolist())


def file_groups(names: Array, classes: Array) -> Array | None:
    """A number for each item's file, if there are many files of records to learn from.

    That is not so if one file has most of the items, or if most classes are one file each.
    """
    if len(set(names)) == len(names):  # each item is a file
        return None
    files = _numbered(names.tolist())
    sizes = np.bincount(files[files != NO_GROUP], minlength=1)
    if len(sizes) < MANY_FILES or not 1 < sizes.max() <= len(files) / 2:
        return None
    _, firsts, places = np.unique(classes, return_index=True, return_inverse=True)
    is_spread = np.bincount(places, files != files[firsts][places]) > 0
    return files if is_spread[places].mean() > 0.5 else None


def _numbered(values: list[Any]) -> Array:
    present: Iterable[Any] = (value for value in dict.fromkeys(values) if not is_missing(value))
    numbers = {value: number for number, value in enumerate(present)}
    return np.array([numbers.get(value, NO_GROUP) for value in values], np.intp)


def with_copies(groups: Array | None, rows: Array) -> Array:
    """Groups for all items: one that has no other in its group goes with the items equal to it.

    Equal items have the same number in ``rows``.
    """
    if groups is None:
        return rows
    is_alone = (groups == NO_GROUP) | (np.bincount(groups + 1)[groups + 1] == 1)
    return np.where(is_alone, groups.max() + 1 + rows, groups)


def _by_class(
    groups: Array, classes: Array, rng: np.random.Generator
) -> tuple[Array, Array, Array]:
    """The groups in random order within each class: each item's place, their classes and sizes.

    A group counts for its rarest class, which has the most to lose.
    """
    _, places, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    by_rarity = np.argsort(np.bincount(classes), kind="stable")
    rarest = np.full(len(sizes), len(by_rarity))
    np.minimum.at(rarest, places, np.argsort(by_rarity)[classes])
    own = by_rarity[rarest]
    order = rng.permutation(len(sizes))
    order = order[np.argsort(own[order], kind="stable")]
    return np.argsort(order)[places], own[order], sizes[order]


def hold_out(groups: Array, classes: Array, fraction: float, rng: np.random.Generator) -> Array:
    """True for the items of that fraction of each class's groups, but never of its last group."""
    places, own, _ = _by_class(groups, classes, rng)
    counts = np.bincount(own)
    ranks = np.arange(len(own)) - (np.cumsum(counts) - counts)[own]
    is_held: Array = ranks < np.minimum(np.round(fraction * counts), counts - 1)[own]
    return np.asarray(is_held[places])


def deal_folds(groups: Array, classes: Array, n_folds: int, rng: np.random.Generator) -> Array:
    """Each item's fold. Dealing out each class in turn stratifies, however small the classes."""
    places, own, sizes = _by_class(groups, classes, rng)
    folds = np.empty(len(own), np.intp)
    folds[np.lexsort((-sizes, own))] = np.arange(len(own)) % n_folds
    return np.asarray(folds[places])


def item_hashes(forest: Forest) -> Array:
    """Equal for equal items, in any Forests that were read the same way."""
    arrays = forest.marked_core.arrays()
    roots = arrays["item_nodes"][arrays["item_offsets"][1:] - 1]
    hashes: Array = forest.marked_core.node_hashes[roots]
    for vectors in forest.feature_vectors.values():
        entries = vectors.matrix.tocoo()
        bits = entries.data.astype(np.float64).view(np.uint64)
        np.add.at(hashes, entries.row, vectors.keys[entries.col] * (bits ^ bits >> 32))
    return hashes
