"""Communities in words: their central members, and the attribute values that mark them."""

import re
from collections.abc import Mapping, Sequence
from numbers import Real

import numpy as np

from pysom.common.types import Array
from pysom.maps.description import Cluster

N_EXAMPLES, N_TRAITS = 5, 8
# A trait must lie this many standard errors from the whole graph, or chance would mark everything.
LEAST_SURPRISE = 3.0
# It must also matter: a value by its share over the graph's, a mean in standard deviations.
LEAST_EXCESS, LEAST_SHIFT = 0.1, 0.3
# Whole numbers with so few values are taken as codes, whose mean would say nothing.
MOST_CODES = 20
# A weaker trait is untrue of too many members to name their cluster.
NAMING_STRENGTH = 0.5
LONGEST_TEXT = 40

_IDENTIFIER = re.compile(r"(^|[\W_])id$|Id$|ID$")
_PLAIN = {str, int, float, bool, type(None)}
# How strong it is, from 0 to 1; its cluster; a word for a name; and the trait in full.
Trait = tuple[float, int, str, str]


def plain_attributes(attributes: Mapping[str, Array]) -> dict[str, Array]:
    """Columns that a model file can hold: any value but text, a number or None becomes text."""
    return {str(key): _plain_column(values) for key, values in attributes.items()}


def _plain_column(values: Array) -> Array:
    if values.ndim == 1 and (values.dtype != object or set(map(type, values)) <= _PLAIN):
        return values
    items = (value.item() if isinstance(value, np.number | np.bool_) else value for value in values)
    return np.fromiter((v if type(v) in _PLAIN else str(v) for v in items), object, len(values))


def describe_clusters(
    groups: Array,
    centrality: Array,
    names: Sequence[str],
    attributes: Mapping[str, Array],
    top: int | None,
) -> list[Cluster]:
    """One for each of the first ``top`` groups. Its examples have the highest ``centrality``."""
    sizes = np.bincount(groups)
    traits: list[list[Trait]] = [[] for _ in sizes]
    for key, values in attributes.items():
        for trait in _traits_of(key, values, groups):
            traits[trait[1]].append(trait)
    members = np.lexsort((-centrality, groups))
    clusters, taken, sizes = [], set[str](), sizes[:top]
    for number, (size, end) in enumerate(zip(sizes.tolist(), sizes.cumsum().tolist(), strict=True)):
        examples = [names[vertex] for vertex in members[end - size : end][:N_EXAMPLES].tolist()]
        strongest = sorted(traits[number], key=lambda trait: -trait[0])[:N_TRAITS]
        name = ", ".join(map(_short, examples[:2]))
        if strongest and strongest[0][0] >= NAMING_STRENGTH:
            name = f"{strongest[0][2]}: {_short(examples[0])}"
        name = f"{name} ({number})" if name in taken else name
        taken.add(name)
        clusters.append(Cluster(number, name, size, [trait[3] for trait in strongest], examples))
    return clusters


def _short(value: object) -> str:
    text = " ".join(str(value).split())
    return text if len(text) <= LONGEST_TEXT else f"{text[: LONGEST_TEXT - 1]}…"


def _traits_of(key: str, values: Array, groups: Array) -> list[Trait]:
    items = values.tolist()
    known = [at for at, item in enumerate(items) if item not in (None, "") and item == item]
    numbers: dict[object, int] = {}
    codes = np.array([numbers.setdefault(items[at], len(numbers)) for at in known], dtype=np.int64)
    distinct, groups = list(numbers), groups[known]
    if len(distinct) < 2:
        return []
    if all(isinstance(value, Real) for value in distinct):
        levels = np.array(distinct, dtype=np.float64)
        is_whole = bool((np.isfinite(levels) & (levels == levels.round())).all())
        if not is_whole or len(levels) > MOST_CODES:
            is_row_number = is_whole and len(levels) == len(codes) == np.ptp(levels) + 1
            is_identifier = is_row_number or _IDENTIFIER.search(key)
            return [] if is_identifier else _number_traits(key, levels[codes], groups)
        distinct = [int(v) if isinstance(v, float) else v for v in distinct]
    return _value_traits(key, distinct, codes, groups)


def _value_traits(key: str, distinct: list[object], codes: Array, groups: Array) -> list[Trait]:
    pairs, counts = np.unique(groups.astype(np.int64) * len(distinct) + codes, return_counts=True)
    owners, values = np.divmod(pairs, len(distinct))
    sizes = np.bincount(groups)[owners]
    shares, usual = counts / sizes, np.bincount(codes)[values] / len(codes)
    errors = np.sqrt(usual * (1 - usual)) * _standard_errors(sizes, len(codes))
    strengths = (shares - usual) / (1 - usual)
    is_marked = (
        (counts > 2) & (strengths >= LEAST_EXCESS) & (shares - usual > LEAST_SURPRISE * errors)
    )
    traits = []
    for at in np.flatnonzero(is_marked):
        value = distinct[values[at]]
        word = _short(value) if isinstance(value, str) and len(value) > 2 else f"{key} {value}"
        text = f"{key} = {_short(value)} ({shares[at]:.0%}, against {usual[at]:.0%} overall)"
        traits.append((float(strengths[at]), int(owners[at]), word, text))
    return traits


def _number_traits(key: str, values: Array, groups: Array) -> list[Trait]:
    is_finite = np.abs(values) < 1e150
    values, groups = values[is_finite], groups[is_finite]
    if not len(values) or not values.std():
        return []
    sizes, usual = np.bincount(groups), values.mean()
    means = np.bincount(groups, values) / sizes.clip(min=1)
    shifts = np.abs(means - usual) / values.std()
    errors = _standard_errors(sizes.clip(min=1), len(values))
    traits = []
    for at in np.flatnonzero(
        (sizes > 2) & (shifts > np.maximum(LEAST_SHIFT, LEAST_SURPRISE * errors))
    ):
        word = f"{'high' if means[at] > usual else 'low'} {key}"
        text = f"{word} (mean {means[at]:.4g}, against {usual:.4g} overall)"
        traits.append((float(shifts[at] / (1 + shifts[at])), int(at), word, text))
    return traits


def _standard_errors(sizes: Array, total: int) -> Array:
    """Of the means of samples drawn without replacement, in standard deviations."""
    errors: Array = np.sqrt((total - sizes) / (sizes * (total - 1)))
    return errors
