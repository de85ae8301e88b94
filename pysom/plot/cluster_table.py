"""The table under the overview's map: a line for each cluster. All lengths are in inches."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Rectangle
from matplotlib.textpath import text_to_path

from pysom.maps.describing.contrast import percent
from pysom.plot import labels
from pysom.plot.cells import INK
from pysom.plot.groups import Groups
from pysom.plot.profiles import Profile

WIDTH, LINE, FONT_SIZE = 9.6, 0.2, 8
NAME_START, SIZE_WIDTH, BAR_WIDTH, CLASS_WIDTH, GAP = 0.36, 0.6, 0.6, 1.6, 0.15
WIDEST_NAME, WIDEST_CELL, NARROWEST_CELL = 3.1, 0.62, 0.34
MOST_COLUMNS = 12
HEADING_LENGTH, HEADING_ANGLE = 1.35, 65  # of a column's name, which slants
GREY, RULE = "#5b6670", "#e3e6e9"
SHIFT_COLOURS, SHIFT_STRENGTH = "RdGy_r", 0.28  # pale enough for text, and unlike any group's


@dataclass(frozen=True)
class ClusterTable:
    clusters: Groups
    nouns: str
    classes: Groups | None  # all of them, so that each cluster's commonest can be named
    coloured: Groups | None  # those that have a colour on the map

    @cached_property
    def names(self) -> list[str]:
        weak = {each.number for each in self.clusters.descriptions if each.is_weak}
        return [
            _fitted(name, WIDEST_NAME - 0.1) + "*" * (at in weak and at < self.clusters.count)
            for at, name in enumerate(self.clusters.names)
        ]

    @cached_property
    def name_width(self) -> float:
        return max(map(_width, self.names))

    @property
    def size_end(self) -> float:
        return NAME_START + max(self.name_width, 0.6) + SIZE_WIDTH

    @property
    def rarer_class(self) -> int | None:
        """If there are just two. Its share says more than which is the commoner."""
        if self.classes is None or self.classes.count != 2:
            return None
        return int(self.classes.sizes[:2].argmin())

    @cached_property
    def details_start(self) -> float:
        """Of the profiles or the traits."""
        if self.classes is None:
            return self.size_end + GAP
        longest = max(_width(f"{labels.printable(name)} (100%)") for name in self.classes.names)
        longest = longest if self.rarer_class is None else _width("under 1%")
        return self.size_end + BAR_WIDTH + min(longest, CLASS_WIDTH) + 1.6 * GAP

    @property
    def room_for_columns(self) -> int:
        return min(int((WIDTH - 2 * GAP - self.details_start) / NARROWEST_CELL), MOST_COLUMNS)

    def draw(self, ax: Axes, profiles: list[Profile], n_columns: int) -> tuple[float, float]:
        """Returns how far it reaches above its first line, and below."""
        pen, clusters, names = _Pen(ax), self.clusters, self.names
        pen.write(0, -1, clusters.title, weight="bold")
        pen.write(self.size_end, -1, self.nouns, weight="bold", ha="right")
        for line, (mark, size) in enumerate(zip(clusters.marks, clusters.sizes, strict=True)):
            if self.classes is None:
                pen.fill(0, line, 0.11, clusters.colours[line], 0.6)
            pen.write(NAME_START - 0.07, line, mark, ha="right", weight="bold")
            pen.write(NAME_START, line, names[line])
            pen.write(self.size_end, line, f"{size:,}", ha="right")
        lines, above = len(names), LINE
        if self.classes is not None or profiles:
            pen.write(NAME_START, lines, "all", style="italic")
            pen.write(self.size_end, lines, f"{len(clusters.of_items):,}", ha="right")
            lines += 1
        ax.hlines(np.arange(lines + 1) * LINE, 0, WIDTH, RULE, linewidth=0.6, clip_on=False)
        self._draw_classes(pen)
        notes = []
        if profiles:
            above = self._draw_profiles(pen, profiles)
            notes.append(
                "Cells give the median or, for a category or a flag, the share. "
                "Red is higher than usual, and grey lower."
            )
            if len(profiles) < n_columns:
                notes[0] += f" The {len(profiles)} of {n_columns:,} columns that differ most."
        elif self._draw_traits(pen):
            notes.append(
                "A trait gives its share among the members, against that among all others."
            )
        if any(cluster.is_weak for cluster in clusters.descriptions[: clusters.count]):
            notes.append("* Weak: less than half of it stays together when the search is repeated.")
        for line, note in enumerate(notes):
            pen.write(0, lines + 0.3 + 0.8 * line, note, color=GREY, fontsize=FONT_SIZE - 0.5)
        return above, (lines + 0.3 + 0.8 * len(notes)) * LINE

    def _draw_classes(self, pen: "_Pen") -> None:
        classes, coloured, start = self.classes, self.coloured, self.size_end + GAP
        if classes is None or coloured is None:
            return
        rarer = self.rarer_class
        heading = classes.title if rarer is None else f"{classes.title} = {classes.names[rarer]}"
        pen.write(start, -1, heading, self.details_start - start, weight="bold")
        for line in range(len(self.clusters.names) + 1):
            is_member = (self.clusters.of_items == line) | (line == len(self.clusters.names))
            if not is_member.any():
                continue
            shares = np.bincount(coloured.of_items[is_member]) / is_member.sum()
            for group in np.flatnonzero(shares):
                left = start + BAR_WIDTH * shares[:group].sum()
                pen.fill(left, line, BAR_WIDTH * shares[group], coloured.colours[group], 0.6)
            shares = np.bincount(classes.of_items[is_member], minlength=2) / is_member.sum()
            left, shown = start + BAR_WIDTH + GAP / 2, shares.argmax() if rarer is None else rarer
            text = percent(shares[shown])
            if rarer is None:
                name = _fitted(classes.names[shown], CLASS_WIDTH - _width(" (100%)"))
                text = f"{name} ({text})"
            pen.write(left, line, text)

    def _draw_profiles(self, pen: "_Pen", profiles: list[Profile]) -> float:
        start = self.details_start + GAP
        cell, tallest = min((WIDTH - GAP - start) / len(profiles), WIDEST_CELL), LINE
        names = [_fitted(profile.name, HEADING_LENGTH) for profile in profiles]
        are_short = max(map(_width, names)) < cell - 0.05
        for at, (profile, name) in enumerate(zip(profiles, names, strict=True)):
            middle = start + (at + 0.5) * cell
            if are_short:
                pen.write(middle, -1, name, ha="center")
            else:
                pen.write(middle - 0.05, -0.9, name, rotation=HEADING_ANGLE, rotation_mode="anchor")
                tallest = max(tallest, LINE + _width(name) * np.sin(np.radians(HEADING_ANGLE)))
            for line, shift in enumerate(profile.shifts):
                colour = colormaps[SHIFT_COLOURS](0.5 + SHIFT_STRENGTH * shift)
                pen.fill(start + at * cell, line, cell, colour, 1)
            for line, value in enumerate(profile.values):
                text = f"{value:.0%}" if profile.are_shares else _brief(value)
                text = "" if np.isnan(value) else text
                pen.write(middle, line, text, ha="center", fontsize=FONT_SIZE - 1)
        return tallest

    def _draw_traits(self, pen: "_Pen") -> bool:
        """As many whole ones as fit. Returns whether there are any; else examples stand in."""
        start = self.details_start + GAP
        described = self.clusters.descriptions[: self.clusters.count]
        has_traits = any(cluster.traits for cluster in described)
        for line, cluster in enumerate(described):
            own = cluster.traits if has_traits else cluster.examples
            texts = ["; ".join(own[:count]) for count in range(len(own), 0, -1)]
            fitting = (
                text for text in texts if _width(labels.printable(text, 200)) < WIDTH - start
            )
            text = next(fitting, texts[-1] if texts else "")
            pen.write(start, line, text, WIDTH - start, color=GREY)
        pen.write(start, -1, "what sets it apart" if has_traits else "for example", weight="bold")
        return has_traits


@dataclass(frozen=True)
class _Pen:
    """Draws at so many inches from the left, on a line of the table."""

    ax: Axes

    def write(self, x: float, line: float, text: str, room: float = 0, **style: Any) -> None:
        text = _fitted(text, room) if room else text
        style = {"fontsize": FONT_SIZE, "color": INK, **labels.as_text(text), **style}
        self.ax.text(x, (line + 0.53) * LINE, text, va="center", **style)

    def fill(self, x: float, line: int, width: float, colour: Any, share: float) -> None:
        corner = x, (line + (1 - share) / 2) * LINE
        self.ax.add_artist(
            Rectangle(corner, width, share * LINE, color=colour, lw=0, clip_on=False)
        )


def _width(text: str) -> float:
    font = FontProperties(family=labels.as_text(text)["family"], size=FONT_SIZE)
    return float(text_to_path.get_text_width_height_descent(text, font, False)[0]) / 72


def _fitted(text: str, room: float) -> str:
    text = labels.printable(text, 200)
    while len(text) > 2 and (width := _width(text)) > room:
        text = labels.printable(text, max(min(int(len(text) * room / width), len(text) - 1), 2))
    return text


def _brief(value: float) -> str:
    """Three digits, as in 0.25, 652 and 127k. A year keeps its four."""
    for size, suffix in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if max(size * 0.9995, 1e4) <= abs(value) < 1e15:
            return f"{value / size:.3g}{suffix}"
    return f"{value:.0f}" if 100 <= abs(value) < 1e4 else f"{value:.{3 if abs(value) >= 1 else 2}g}"
