"""Finding hashed keys among others."""

import numpy as np

from pysom.common.types import Array


def are_among(keys: Array, others: Array) -> Array:
    """NumPy 2.0's own choice of method overflows on a single large key."""
    return np.isin(keys, others, kind="sort")


def find_keys(keys: Array, known: Array) -> tuple[Array, Array]:
    """Which of ``keys`` the sorted array ``known`` has, and where it has them."""
    order = np.argsort(keys)
    places = np.searchsorted(known, keys[order])
    found = places < len(known)
    found[found] = known[places[found]] == keys[order[found]]
    return order[found], places[found]


def positions_in(keys: Array, known: Array) -> Array:
    """Each key's place in the sorted array ``known``, or -1."""
    positions, (own, places) = np.full(len(keys), -1), find_keys(keys, known)
    positions[own] = places
    return positions
