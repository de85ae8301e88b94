"""Familiarity as classifiers of format 2 have it: training has seen enough of an item's paths, and
enough of its words.
"""

from dataclasses import dataclass

import numpy as np

from pysom.common.keys import positions_in
from pysom.common.types import Array
from pysom.trees.features.counting import Contents
from pysom.trees.features.text import TextRule
from pysom.trees.forest.container import Forest

ASPECTS = (("labels", "paths"), ("words",))
BENEFIT_OF_DOUBT = 2  # known features added to each item


@dataclass(frozen=True)
class OldFamiliarity:
    text_rules: tuple[TextRule, ...]
    keys: Array  # sorted, of all that training has seen
    least_known: Array  # for each aspect, the share of an item's features that must be among them

    def accepts(self, forest: Forest, *_: object) -> Array:
        tree = Contents(forest, self.text_rules).trees[0]
        known, totals = np.zeros((2, len(forest), len(ASPECTS)))
        for at, blocks in enumerate(ASPECTS):
            for counts in tree.count(blocks):
                is_known = 1.0 * (positions_in(counts.keys, self.keys) >= 0)
                known[:, at] += (counts.matrix != 0) @ is_known
                totals[:, at] += np.diff(counts.matrix.indptr)
        shares = (known + BENEFIT_OF_DOUBT) / (totals + BENEFIT_OF_DOUBT)
        has_known_label = np.where(totals[:, 0] > 0, known[:, 0], known[:, 1]) > 0
        accepted: Array = (shares >= self.least_known).all(axis=1) & has_known_label
        return accepted
