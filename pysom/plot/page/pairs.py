"""A page that shows pairs of documents side by side."""

from collections.abc import Sequence

import numpy as np

from pysom.common.types import PathLike
from pysom.plot.page.documents import text_data, tree_data
from pysom.plot.page.file import join_page
from pysom.trees.forest.container import Forest

MOST_PAIRS = 10_000


def write_pairs(path: PathLike, forest: Forest, pairs: Sequence[tuple[int, int, float]]) -> None:
    """Write a page that lists the pairs, and shows any of them with its differences marked.

    A pair is (item, other, distance), with positions in the forest. The page has the first 10,000
    in their order, and holds no other documents than theirs.
    """
    shown = pairs[:MOST_PAIRS]
    items, ends = np.unique(np.array([pair[:2] for pair in shown], np.intp), return_inverse=True)
    documents = forest[items]
    data = {
        "nouns": ("pair", "pairs"),
        "total": len(pairs),
        "names": documents.names,
        "ends": ends,
        "distances": np.array([pair[2] for pair in shown], np.float64),
        "trees": tree_data(documents) if len(items) else None,
        "texts": text_data(documents),
    }
    join_page("pairs", "Similar documents", data).save(path)
