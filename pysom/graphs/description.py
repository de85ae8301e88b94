"""What can be said of vertices: the values of their attributes, and who is central."""

import re
from collections.abc import Mapping
from numbers import Real

import numpy as np
from scipy import sparse

from pysom.common.classes import is_number
from pysom.common.types import Array
from pysom.maps.describing.amounts import Amounts
from pysom.maps.describing.contrast import Facts, Trait
from pysom.maps.describing.limits import TraitLimits
from pysom.maps.describing.marks import Categories

LONGEST_TEXT = 40

_IDENTIFIER = re.compile(r"(^|[\W_])id$|Id$|ID$")
_PLAIN = {str, int, float, bool, type(None)}


def plain_attributes(attributes: Mapping[str, Array]) -> dict[str, Array]:
    """Columns that a model file can hold: any value but text, a number or None becomes text."""
    return {str(key): _plain_column(values) for key, values in attributes.items()}


def _plain_column(values: Array) -> Array:
    if values.ndim == 1 and (values.dtype != object or set(map(type, values)) <= _PLAIN):
        return values
    items = (value.item() if isinstance(value, np.number | np.bool_) else value for value in values)
    return np.fromiter((v if type(v) in _PLAIN else str(v) for v in items), object, len(values))


def vertex_facts(attributes: Mapping[str, Array], limits: TraitLimits) -> list[Facts]:
    found = (_facts_of(key, values, limits) for key, values in attributes.items())
    return [facts for facts in found if facts is not None]


def name_community(traits: list[Trait], examples: list[str], taken: set[str]) -> str | None:
    """What most members have, if anything, and the members that it is gathered around."""
    hubs = [*map(vertex_title, examples[:2])]
    name = ", ".join(hubs)
    if usual := [trait.words for trait in traits if trait.share > 0.5]:
        name = f"{usual[0]}, around {hubs[0]}"
    return None if name in taken else name


def vertex_title(name: str) -> str:
    """A bare number could be taken for a count."""
    return f"vertex {name}" if is_number(name) else _short(name)


def _short(value: object) -> str:
    text = " ".join(str(value).split())
    return text if len(text) <= LONGEST_TEXT else f"{text[: LONGEST_TEXT - 1]}…"


def _facts_of(key: str, values: Array, limits: TraitLimits) -> Facts | None:
    items = values.tolist()
    known = [at for at, item in enumerate(items) if item not in (None, "") and item == item]
    numbers: dict[object, int] = {}
    codes = np.array([numbers.setdefault(items[at], len(numbers)) for at in known], dtype=np.int64)
    distinct = list(numbers)
    if len(distinct) < 2:
        return None
    if all(isinstance(value, Real) for value in distinct):
        levels = np.array(distinct, dtype=np.float64)
        is_whole = bool((np.isfinite(levels) & (levels == levels.round())).all())
        if not is_whole or len(levels) > limits.most_codes:
            is_row_number = is_whole and len(levels) == len(codes) == np.ptp(levels) + 1
            column = np.full((len(items), 1), np.nan)
            column[known, 0] = np.where(np.isfinite(levels), levels, np.nan)[codes]
            return None if is_row_number or _IDENTIFIER.search(key) else Amounts(column, [key])
        distinct = [int(v) if isinstance(v, float) else v for v in distinct]
    has = sparse.csr_matrix(
        (np.ones(len(known), bool), (known, codes)), (len(items), len(distinct))
    )
    shared = np.flatnonzero(np.bincount(codes) >= limits.fewest_holders)
    return Categories(has[:, shared], [f"{key} = {_short(distinct[at])}" for at in shared.tolist()])
