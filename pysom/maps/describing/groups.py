"""From the facts about some items to the traits and names of their groups."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

from pysom.common.classes import is_missing
from pysom.common.types import Array
from pysom.maps.describing.contrast import Facts, Trait
from pysom.maps.describing.limits import TraitLimits


def find_traits(facts: Sequence[Facts], items: Array, limits: TraitLimits) -> list[Trait]:
    """The strongest first, without those that say again what an earlier one says."""
    found = [trait for each in facts for trait in each.traits(items, limits)] if len(items) else []
    traits: list[Trait] = []
    for trait in sorted(found, key=lambda trait: -trait.strength):
        if not any(
            earlier.subjects <= trait.subjects or trait.subjects <= earlier.subjects
            for earlier in traits
        ):
            traits.append(trait)
    return traits[: limits.most_traits]


def name_group(traits: list[Trait], taken: set[str], limits: TraitLimits) -> str | None:
    """Words that hold for most members. None if there are none, or all such names are taken."""
    usual = [trait for trait in traits if trait.share > 0.5]
    most, share = limits.naming_traits, limits.naming_share
    strong = [trait for trait in traits if trait.strength >= share * traits[0].strength]
    leading = [trait.words for trait in strong if trait.share > 0.5]
    choices = [] if leading else _alternatives(traits[: most + 2])
    count = min(len(leading) or 1, most)
    while count > 1 and len(", ".join(leading[:count])) > limits.name_length:
        count -= 1
    for more in range(count, len(usual) + 1):
        choices.append(", ".join(trait.words for trait in usual[:more]))
        choices.append(", ".join(map(_with_detail, usual[:more])))
    choices += _alternatives(traits[: most + 2]) if leading else []
    if len(traits) >= most:
        # A broad topic has no few words that most of it uses, and the name claims none.
        choices.append(f"{', '.join(trait.words for trait in traits[:most])} and the like")
    return next((name for name in choices if name not in taken), None)


def _with_detail(trait: Trait) -> str:
    """Several groups may be "middle" in one column, each in a range of its own."""
    return f"{trait.words} ({trait.detail})" if trait.detail else trait.words


def _alternatives(traits: list[Trait]) -> list[str]:
    """Few words of a topic are in most of its documents, but one of several may be."""
    words: list[str] = []
    is_covered: Any = False
    for trait in traits:
        words.append(trait.words)
        is_covered = is_covered | trait.holders()
        if len(words) > 1 and is_covered.mean() > 0.5:
            return [f"{', '.join(words[:-1])} or {words[-1]}"]
    return []


def number_groups(groups: Any) -> tuple[list[str], Array]:
    """The names of the groups in order, and each item's place among them; -1 for None and NaN."""
    values = np.asarray(groups, dtype=object if isinstance(groups, list | tuple) else None)
    if values.dtype == object:
        is_known = np.array([not is_missing(value) for value in values], dtype=bool)
        known = values[is_known]
        are_numbers = all(isinstance(value, Real) for value in known)
        known = np.array(known.tolist()) if are_numbers else np.array([*map(str, known)], object)
    else:
        is_known = values == values
        known = values[is_known]
    numbers = np.full(values.shape, -1)
    names, numbers[is_known] = np.unique(known, return_inverse=True)
    return [*map(str, names.tolist())], numbers
