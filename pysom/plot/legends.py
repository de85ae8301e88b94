"""The legend of a picture's clusters or classes."""

import math
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from pysom.plot import labels
from pysom.plot.groups import Groups

MOST_ENTRIES, MOST_ROWS = 80, 34
FEW_ENTRIES = 18  # up to which the type is larger
CHARACTER_WIDTH, LINE_HEIGHT, HANDLE_WIDTH = 0.55, 1.45, 2.7  # in the font's size


@dataclass(frozen=True)
class Legend:
    title: str
    texts: list[str]
    colours: list[str]

    @classmethod
    def of(
        cls, groups: Groups, title: str, most: int = MOST_ENTRIES, has_marks: bool = True
    ) -> "Legend":
        """The largest groups, each with the mark that it may bear on the map."""
        sizes, marks = groups.sizes, groups.marks if has_marks else [""] * len(groups.names)
        shown = np.sort(np.argsort(-sizes, kind="stable")[:most]).tolist()
        names = {group: labels.printable(groups.names[group]) for group in shown}
        texts = [
            f"{marks[group]}. {name}" if marks[group] and not groups.is_numbered(group) else name
            for group, name in names.items()
        ]
        texts = [f"{text} ({sizes[group]:,})" for group, text in zip(shown, texts, strict=True)]
        colours = [groups.colours[group] for group in shown]
        if len(shown) < len(sizes):
            texts.append(f"and {len(sizes) - len(shown):,} smaller ones")
            colours.append("none")
        return cls(title, texts, colours)

    @property
    def font_size(self) -> float:
        return 9 if len(self.texts) <= FEW_ENTRIES else 7.5

    def inches_across(self, n_columns: int) -> float:
        columns = np.array_split([*map(len, self.texts)], n_columns)
        widths = [CHARACTER_WIDTH * column.max() + HANDLE_WIDTH for column in columns]
        return float(sum(widths) * self.font_size / 72)

    @property
    def columns_beside(self) -> int:
        return max(math.ceil(len(self.texts) / MOST_ROWS), 1)

    @property
    def inches_beside(self) -> float:
        return self.inches_across(self.columns_beside)

    def columns_below(self, width: float) -> int:
        counts = range(1, math.ceil(len(self.texts) / 3) + 1)
        return max((count for count in counts if self.inches_across(count) <= width), default=1)

    def inches_below(self, width: float) -> float:
        rows = math.ceil(len(self.texts) / self.columns_below(width))
        return (rows + 2) * LINE_HEIGHT * self.font_size / 72

    def draw(self, ax: Axes, width_below: float | None = None) -> None:
        """To the right of the axes or, given the inches that it may take there, below them."""
        legend = ax.legend(
            [Patch(color=colour) for colour in self.colours],
            ["."] * len(self.texts),  # matplotlib would drop a label that starts with "_"
            loc="upper left" if width_below is None else "upper center",
            bbox_to_anchor=(1, 1) if width_below is None else (0.5, 0),
            ncols=self.columns_beside if width_below is None else self.columns_below(width_below),
            fontsize=self.font_size,
            frameon=False,
            title=self.title,
            title_fontsize=9,
            alignment="left",
            handlelength=1.1,
            handletextpad=0.6,
            columnspacing=1.0,
            labelspacing=0.4,
        )
        for artist, text in zip(legend.get_texts(), self.texts, strict=True):
            artist.set(text=text, **labels.as_text(text))
