"""The legend of a picture's clusters or classes."""

import math
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from pysom.common.errors import plural
from pysom.plot import labels
from pysom.plot.groups import Groups

MOST_ENTRIES, MOST_ROWS = 80, 34
FEW_ENTRIES = 18  # up to which the type is larger
CHARACTER_WIDTH, HANDLE_WIDTH = 0.55, 2.7  # in the font's size


@dataclass(frozen=True)
class Legend:
    title: str
    texts: list[str]
    colours: list[str]

    @classmethod
    def of(cls, groups: Groups, most: int = MOST_ENTRIES, has_marks: bool = True) -> "Legend":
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
            texts.append(f"and {plural(len(sizes) - len(shown), 'smaller one')}")
            colours.append("none")
        return cls(labels.printable(groups.title), texts, colours)

    @property
    def font_size(self) -> float:
        return 9 if len(self.texts) <= FEW_ENTRIES else 7.5

    @property
    def columns_beside(self) -> int:
        return max(math.ceil(len(self.texts) / MOST_ROWS), 1)

    @property
    def inches_beside(self) -> float:
        columns = np.array_split([*map(len, self.texts)], self.columns_beside)
        widths = [CHARACTER_WIDTH * column.max() + HANDLE_WIDTH for column in columns]
        return float(sum(widths) * self.font_size / 72)

    def draw(self, ax: Axes) -> None:
        """To the right of the axes."""
        legend = ax.legend(
            [Patch(color=colour) for colour in self.colours],
            ["."] * len(self.texts),  # matplotlib would drop a label that starts with "_"
            loc="upper left",
            bbox_to_anchor=(1, 1),
            ncols=self.columns_beside,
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
        legend.get_title().set(**labels.as_text(self.title))
        for artist, text in zip(legend.get_texts(), self.texts, strict=True):
            artist.set(text=text, **labels.as_text(text))
