"""Which leaves of a Forest are text, and which belong to its structure."""

from dataclasses import dataclass, field

import numpy as np

from pysom import _core
from pysom.common.keys import are_among
from pysom.common.types import Array
from pysom.trees.forest.container import Forest
from pysom.trees.forest.reading import DOCUMENT_FORMATS

# Words keep turning up for the first time, and tags do not. Leaves are taken for words if at least
# this share of them have a label that no other item has.
NOVEL_LEAVES = 0.03


@dataclass(frozen=True, eq=False)
class TextRule:
    """Text is the leaves that a reader marked ("marks"), all "leaves", or "nothing".

    Under "marks" a Forest that has none, such as one made from strings, takes each leaf for text
    unless its label's hash is in ``markup``.
    """

    text_is: str = "nothing"
    markup: Array = field(default_factory=lambda: np.empty(0, np.uint64))

    def apply(self, forest: Forest) -> tuple[_core.Forest, Array]:
        """The trees to count in, and for each of their labels whether its leaves are text."""
        if self.text_is == "marks" and _is_marked(forest):
            return forest.marked_core, forest.marked_core.text_labels()
        core = forest.core
        return core, ~are_among(core.label_hashes, self.markup) & (self.text_is != "nothing")


def choose_text_rule(forest: Forest) -> TextRule:
    """The rule that suits these training data."""
    if forest.reading.label_size or (_is_marked(forest) and not forest.has_text):
        return TextRule()
    core = forest.marked_core
    arrays = core.arrays()
    is_leaf = np.diff(arrays["child_offsets"]) == 0
    n_items = np.bincount(arrays["item_nodes"], minlength=len(is_leaf))[is_leaf]
    if not forest.has_text:
        is_open = np.count_nonzero(n_items == 1) >= NOVEL_LEAVES * n_items.sum()
        return TextRule("leaves" if is_open else "nothing")
    # A label that is both a word and a tag is taken for what more items have.
    labels = arrays["node_labels"][is_leaf]
    votes = np.where(core.text_labels()[labels], -n_items, n_items)
    hashes, same = np.unique(_core.unmarked_label_hashes(core)[labels], return_inverse=True)
    return TextRule("marks", hashes[np.bincount(same, votes) > 0])


def _is_marked(forest: Forest) -> bool:
    """Documents are marked even if they happen to hold no text."""
    reading = forest.reading
    return forest.has_text or (reading.format in DOCUMENT_FORMATS and not reading.collapsed)
