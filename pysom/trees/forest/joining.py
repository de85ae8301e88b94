"""Putting several trees into one item."""

import numpy as np

from pysom import _core


def side_by_side(cores: list[_core.Forest | None], n_items: int) -> _core.Forest:
    """One tree of each core in each item. None stands for a tree that all items lack."""
    present = [core for core in cores if core is not None]
    if len(cores) == len(present) == 1:
        return present[0]
    table = np.full((n_items, len(cores)), -1)
    is_present = [core is not None for core in cores]
    table[:, is_present] = np.arange(n_items * len(present)).reshape(len(present), n_items).T
    return _core.Forest.concatenate(present).join_trees(table)
