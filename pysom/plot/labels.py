"""Users' text in a picture: never read as mathematics, and never on top of other text."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke
from matplotlib.text import Annotation
from matplotlib.transforms import Bbox

from pysom.plot.cells import INK
from pysom.trees.forest.outline import shorten

AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}
# Control characters would make an SVG file malformed.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(value: object, length: int = 28) -> str:
    return shorten(_UNPRINTABLE.sub(" ", str(value)), length)


def set_title(ax: Axes, title: str) -> None:
    ax.set_title(title, fontsize=11, **AS_TEXT)


def add_legend(ax: Axes, handles: Sequence[Artist], labels: Sequence[str], title: str = "") -> None:
    """To the right of the axes, in as many columns as it takes."""
    legend = ax.legend(
        handles,
        ["."] * len(labels),  # matplotlib would drop a label that starts with "_"
        loc="upper left",
        bbox_to_anchor=(1.0, 1.0),
        ncols=-(-len(labels) // 27) or 1,
        fontsize=9 if len(labels) <= 18 else 7,
        frameon=False,
        title=title or None,
        title_fontsize=9,
        alignment="left",
        handlelength=1.1,
        columnspacing=0.8,
        labelspacing=0.4,
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=label, **AS_TEXT)


class _Placer(Artist):
    """Moves or hides labels just before they are drawn, when their true sizes are known."""

    def __init__(self, labels: list[Annotation], moves: list[tuple[float, float]]) -> None:
        super().__init__()
        self.labels, self.moves = labels, moves
        self.set(zorder=-1, in_layout=False)

    def draw(self, renderer: Any) -> None:
        assert self.axes is not None
        frame = self.axes.bbox
        taken: list[Bbox] = []
        points = 1 / renderer.points_to_pixels(1)
        for label in self.labels:
            label.set_visible(True)
            label.xyann = (0, 0)
            box = label.get_window_extent(renderer).padded(1)
            for across, up in self.moves:
                sideways = across * (box.width / 2 + box.height / 2)
                # Past the frame a label could be cut off, or run into the legend.
                sideways = min(max(sideways, frame.x0 - box.x0), frame.x1 - box.x1)
                shift = sideways, up * box.height * 0.6
                if not (moved := box.translated(*shift)).count_overlaps(taken):
                    label.xyann = (shift[0] * points, shift[1] * points)
                    taken.append(moved)
                    break
            else:
                label.set_visible(False)


def add_labels(
    ax: Axes,
    labels: Iterable[tuple[str, Any]],
    size: float = 8,
    may_move: bool = True,
    above: bool = False,
) -> None:
    """(text, position) pairs, the most important first; one that finds no room is left out."""
    style = {
        "ha": "center",
        "va": "center",
        "fontsize": size,
        "color": INK,
        "in_layout": False,
        **AS_TEXT,
    }
    style["path_effects"] = [withStroke(linewidth=2.2, foreground="white", alpha=0.9)]
    texts = [
        ax.annotate(text, tuple(place), (0, 0), textcoords="offset points", zorder=10, **style)
        for text, place in labels
    ]
    moves = [(0.0, 0.0)] * (not above) + [(0, 1.3), (0, -1.3), (1, 0), (-1, 0)] * may_move
    ax.add_artist(_Placer(texts, moves))
