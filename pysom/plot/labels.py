"""Users' text in a picture: never read as mathematics, and never on top of other text."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke
from matplotlib.text import Annotation

from pysom.common.types import Array
from pysom.plot.cells import INK
from pysom.plot.fonts import drawable, families_for
from pysom.trees.forest.outline import shorten

LONGEST_NAME = 60
# Control characters would make an SVG file malformed.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
# Where a label may stand, as steps to the right and up.
ON_TOP = ((0, 0),)
BELOW = ((0, -1),)
NEARBY = ((0, 0), (0, 1), (0, -1), (1, 0), (-1, 0))
AROUND = ((0, -1), (0, 1), (1, 0), (-1, 0), (1, -1), (-1, -1), (1, 1), (-1, 1))


def printable(value: object, length: int = LONGEST_NAME) -> str:
    return drawable(shorten(_UNPRINTABLE.sub(" ", str(value)), length))


def as_text(text: str) -> dict[str, Any]:
    """The style for any text of the user's: plain, and in fonts that have its characters."""
    return {"parse_math": False, "usetex": False, "family": families_for(text)}


def wrappings(name: object) -> list[str]:
    """A name on one line if it is short, and then on ever narrower lines."""
    text = printable(name).replace(" = ", "\xa0=\xa0")
    wrapped = [textwrap.fill(text, width, break_long_words=False) for width in (22, 15, 10)]
    if "\n" in wrapped[0] and max(map(len, text.split(", "))) <= 22:
        wrapped.insert(0, text.replace(", ", ",\n"))
    return [each for each in dict.fromkeys(wrapped) if each.count("\n") < 4] or [text]


def set_title(ax: Axes, title: str) -> None:
    ax.set_title(title, fontsize=11, **as_text(title))


@dataclass(frozen=True)
class Label:
    texts: Sequence[str]  # the first that finds room is shown
    place: Any
    mark: str | None = None  # a short stand-in, such as a number, if none does
    radius: float = 0  # of a disc at the place, in the map's units, for the text to stand beside
    ring: Artist | None = None  # shown only if the text is
    own_discs: Array | None = None  # a mask of the discs that it may cover
    style: dict[str, Any] = field(default_factory=dict)


def place_labels(
    ax: Axes,
    labels: Sequence[Label],
    size: float,
    sides: Sequence[tuple[int, int]] = NEARBY,
    discs: Array | None = None,
    **style: Any,
) -> None:
    """The most important come first. None covers another, or one of ``discs``: (x, y, radius)."""
    style = {"ha": "center", "va": "center", "fontsize": size, "color": INK, **style}
    if "bbox" not in style:
        style["path_effects"] = [withStroke(linewidth=2.2, foreground="white", alpha=0.9)]
    texts = [
        ax.annotate("", tuple(label.place), (0, 0), textcoords="offset points", zorder=10, **style)
        for label in labels
    ]
    for text, label in zip(texts, labels, strict=True):
        text.set(in_layout=False, **as_text("".join(label.texts)), **label.style)
    ax.add_artist(_Placer(labels, texts, sides, np.empty((0, 3)) if discs is None else discs))


class _Placer(Artist):
    """Words, moves or hides labels just before they are drawn, when their true sizes are known.

    Every mark gets its place first, so that a long name never leaves a neighbour without any.
    Boxes are (left, bottom, right, top) in pixels, and NaN for a label that has no place.
    """

    def __init__(
        self,
        labels: Sequence[Label],
        texts: list[Annotation],
        sides: Sequence[tuple[int, int]],
        discs: Array,
    ) -> None:
        super().__init__()
        self.labels, self.texts, self.sides, self.discs = labels, texts, sides, discs
        self.set(zorder=-1, in_layout=False)

    def draw(self, renderer: Any) -> None:
        assert self.axes is not None
        to_pixels, point = self.axes.transData.transform, renderer.points_to_pixels(1)
        scale = abs(to_pixels((1, 0))[0] - to_pixels((0, 0))[0])
        discs = np.column_stack([to_pixels(self.discs[:, :2]), self.discs[:, 2] * scale])
        frame = self.axes.bbox.extents
        taken = np.full((len(self.labels), 4), np.nan)
        shown: dict[int, tuple[str, Array]] = {}

        def attempt(at: int, words: Sequence[str], sides: Any, obstacles: Array) -> None:
            label, others = self.labels[at], np.delete(taken, at, axis=0)
            centre, radius = to_pixels(label.place), label.radius * scale
            halves = {text: _half_size(self.texts[at], text, renderer) + point for text in words}
            for side, text in product(np.array(sides), words):
                half = halves[text]
                middle = centre + side * (half + radius / max(np.hypot(*side), 1) + point / 2)
                # Past the frame a label could be cut off, or run into the legend.
                middle = np.minimum(np.maximum(middle, frame[:2] + half), frame[2:] - half)
                box = np.concatenate([middle - half, middle + half])
                if _is_free(box, others, obstacles):
                    taken[at], shown[at] = box, (text, (middle - centre) / point)
                    return

        for at, label in enumerate(self.labels):
            if label.mark is not None:
                attempt(at, [label.mark], ON_TOP, discs[:0])
        for at, label in enumerate(self.labels):
            others = discs if label.own_discs is None else discs[~label.own_discs]
            attempt(at, label.texts, self.sides, others)
        for at, text in enumerate(self.texts):
            words, shift = shown.get(at, ("", np.zeros(2)))
            text.set(text=words, visible=at in shown)
            text.xyann = tuple(shift)
            if (ring := self.labels[at].ring) is not None:
                ring.set_visible(at in shown)


def _half_size(artist: Annotation, text: str, renderer: Any) -> Array:
    artist.set(text=text, visible=True)
    box = artist.get_window_extent(renderer)
    return np.array([box.width / 2, box.height / 2])


def _is_free(box: Array, boxes: Array, discs: Array) -> bool:
    if ((box[:2] < boxes[:, 2:]) & (boxes[:, :2] < box[2:])).all(axis=1).any():
        return False
    nearest = discs[:, :2].clip(box[:2], box[2:])
    return not (np.linalg.norm(nearest - discs[:, :2], axis=1) < discs[:, 2]).any()
