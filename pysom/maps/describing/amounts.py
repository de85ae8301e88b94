"""Facts about columns of numbers: a value, or a range that is high, low or in the middle."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal

import numpy as np

from pysom.common.types import Array
from pysom.maps.describing.contrast import Trait, contrast, strongest
from pysom.maps.describing.limits import TraitLimits

FEW_COLUMNS = 32  # which are quicker to search one by one


def figure(value: float) -> str:
    """As people write it: 1,290,000,000, 0.035 or 1998."""
    if value and not 1e-6 <= abs(value) < 1e15:
        return f"{value:.4g}"
    shortest = float(str(value)) + 0  # a float32 has no more digits than it shows
    text = f"{shortest:,.12g}" if abs(value) < 1e12 else f"{shortest:,.0f}"
    text = f"{shortest:.12f}".rstrip("0") if "e" in text else text
    return text.replace(",", "") if abs(value) < 10_000 else text


def against(value: float, low: float, high: float) -> str:
    """Such as "7.213, against 1.5 to 4", with no more digits than part the value from the range."""
    for digits in range(4, 13):
        shown = [figure(_rounded(each, digits)) for each in (value, low, high)]
        if shown[0] not in shown[1:]:
            break
    return f"{shown[0]}, against {' to '.join(dict.fromkeys(shown[1:]))}"


def _rounded(value: float, digits: int) -> float:
    """No digit before the point is lost."""
    return float(f"{value:.{digits}g}" if abs(value) < 10**digits else f"{value:.0f}")


class Amounts:
    def __init__(self, values: Array, names: Sequence[str]) -> None:
        """``values`` is (items, columns), with NaN for gaps."""
        self.values, self.names = values, names
        self.ordered = np.sort(np.array(values.T, order="C"), axis=1)
        low, high = quantiles(self.ordered, np.array([0.05, 0.95]))
        with np.errstate(divide="ignore", invalid="ignore"):
            self.digits = 2 - np.floor(np.log10(high.astype(np.float64) - low) + 0.5)

    def traits(self, items: Array, limits: TraitLimits) -> Iterator[Trait]:
        own = np.sort(np.array(self.values[items].T, order="C"), axis=1)
        lows, highs = self._ranges(own, limits)
        inside = _count_below(own, highs, "right") - _count_below(own, lows, "left")
        below = _count_below(self.ordered, lows, "left")
        totals = _count_below(self.ordered, highs, "right") - below
        # A column in which the group has no value has no range.
        is_known = ~np.isnan(own[:, 0])
        inside, totals = inside * is_known, totals * is_known
        shares, others, strengths = contrast(inside, len(items), totals, len(self.values), limits)
        is_closed = np.array([None not in ends for ends in limits.ranges])[:, None]
        strengths[is_closed & (inside < limits.fewest_in_range)] = 0
        strengths[-len(limits.ends) :] *= limits.two_ends_merit
        best = strengths.argmax(axis=0)
        for column in strongest(strengths.max(axis=0), limits.most_amounts, limits):
            at = best[column], column
            fact, detail = self._wording(column, lows[at], highs[at], below[at], totals[at])
            holders = partial(self._holders, items, column, lows[at], highs[at])
            subjects = frozenset([self.names[column]])
            yield Trait(
                fact, fact, shares[at], others[at], strengths[at], subjects, holders, detail
            )

    def _ranges(self, own: Array, limits: TraitLimits) -> tuple[Array, Array]:
        """The ends, each (ranges, columns), rounded outwards to what the column's spread merits."""
        ends = []
        for side, (sign, open_end) in enumerate([(1, -np.inf), (-1, np.inf)]):
            levels = np.array([each[side] for each in limits.ranges], np.float64)
            exact = quantiles(own, np.nan_to_num(levels))
            with np.errstate(all="ignore"):
                scale = 10.0**self.digits
                rounded = (sign * np.floor(sign * exact * scale + 1e-6) / scale).astype(own.dtype)
            rounded[0] = exact[0]
            ends.append(np.where(np.isfinite(rounded), rounded, exact))
            ends[-1][np.isnan(levels)] = open_end
        return ends[0], ends[1]

    def _wording(
        self, column: int, low: float, high: float, below: int, inside: int
    ) -> tuple[str, str]:
        name = self.names[column]
        if low == high:
            return f"{name} = {figure(low)}", ""
        if high == np.inf:
            return f"high {name}", f"{figure(low)} or more"
        if low == -np.inf:
            return f"low {name}", f"up to {figure(high)}"
        above = np.count_nonzero(~np.isnan(self.ordered[column])) - below - inside
        word = "low" if 4 * below < above else "high" if 4 * above < below else "middle"
        return f"{word} {name}", f"{figure(low)} to {figure(high)}"

    def _holders(self, items: Array, column: int, low: float, high: float) -> Array:
        values = self.values[items, column]
        holders: Array = (values >= low) & (values <= high)
        return holders


def quantiles(ordered: Array, levels: Array) -> Array:
    """(levels, columns), from sorted columns. Each is one of the values; NaN if there are none."""
    last = (np.count_nonzero(~np.isnan(ordered), axis=1) - 1).clip(min=0)
    return np.asarray(ordered[np.arange(len(ordered)), np.rint(levels[:, None] * last).astype(int)])


def _count_below(ordered: Array, values: Array, side: Literal["left", "right"]) -> Array:
    """(values, columns): ``searchsorted`` in all the sorted columns at once."""
    if 0 < len(ordered) <= FEW_COLUMNS:
        pairs = zip(ordered, values.T, strict=True)
        return np.array([column.searchsorted(own, side) for column, own in pairs]).T
    columns, size = np.arange(len(ordered)), ordered.shape[1]
    is_below = np.less if side == "left" else np.less_equal
    counts = np.zeros(values.shape, np.intp)
    for step in 2 ** np.arange(size.bit_length())[::-1]:
        tried = np.minimum(counts + step, size)
        counts = np.where(is_below(ordered[columns, tried - 1], values), tried, counts)
    return counts
