"""What each cluster of a table is like, column by column."""

from dataclasses import dataclass

import numpy as np

from pysom.common.types import Array
from pysom.maps.base import BaseMap
from pysom.maps.clusters import members_of
from pysom.maps.describing.amounts import Amounts
from pysom.maps.describing.marks import Categories
from pysom.plot.holdings import has_columns, training_facts

RANKED_ROWS = 20_000  # enough to choose the columns and their colours


@dataclass(frozen=True)
class Profile:
    """One column. ``values`` has an entry for each group, and a last one for all rows."""

    name: str
    values: Array  # medians or, of a column of 0 and 1, shares
    are_shares: bool
    shifts: Array  # from -1 to 1: twice the distance of a group's mean rank from the middle


def find_profiles(som: BaseMap, groups: Array, count: int, most: int) -> tuple[list[Profile], int]:
    """The columns that best part the groups, in their own order; and how many there are in all."""
    if not has_columns(som):
        return [], 0
    facts, items = training_facts(som)
    columns: list[tuple[str, Array]] = []
    for each in facts:
        if isinstance(each, Amounts):
            columns[:0] = zip(each.names, each.values.T, strict=True)
        elif isinstance(each, Categories):
            columns += _without_opposites(each)
    groups = groups[items]
    sample = np.random.default_rng(0).permutation(len(groups))[:RANKED_ROWS]
    shifts = [_shifts(values[sample], groups[sample], count) for _, values in columns]
    sizes = np.bincount(groups, minlength=count)
    best = np.argsort([-(sizes @ each**2) for each in shifts], kind="stable")[:most]
    members = [*members_of(groups, count), np.arange(len(groups))]
    found = [_profile(columns[at][0], columns[at][1], members, shifts[at]) for at in sorted(best)]
    return found, len(columns)


def _without_opposites(categories: Categories) -> list[tuple[str, Array]]:
    """Of two categories, the share of one tells that of the other."""
    has = categories.has.toarray().T
    return [
        (name, has[at])
        for at, name in enumerate(categories.facts)
        if not at or (has[at] == has[at - 1]).any()
    ]


def _shifts(values: Array, groups: Array, count: int) -> Array:
    """Ranks suit any units, and a wild value moves them little."""
    is_known = ~np.isnan(values)
    _, levels, ties = np.unique(values[is_known], return_inverse=True, return_counts=True)
    ranks = (2 * ties.cumsum() - ties)[levels] / max(len(levels), 1) - 1
    sizes = np.bincount(groups[is_known], minlength=count)
    return np.asarray(np.bincount(groups[is_known], ranks, count) / sizes.clip(min=1))


def _profile(name: str, values: Array, members: list[Array], shifts: Array) -> Profile:
    is_known = ~np.isnan(values)
    are_shares = bool(np.isin(values[is_known], [0, 1]).all())
    known = (values[items[is_known[items]]] for items in members)
    usual = [(np.mean if are_shares else np.median)(own) if len(own) else np.nan for own in known]
    return Profile(name, np.array(usual), are_shares, shifts)
