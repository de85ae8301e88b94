"""Which kind a document is of, by the paths near its root. Its words have no say."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from pysom.common.keys import find_keys
from pysom.common.types import Array, Sparse
from pysom.maps.clusters import renumbered
from pysom.maps.rows import blocks_of, group_means, unit_rows
from pysom.trees.mapping.paths import Shapes, Step, with_descendants
from pysom.trees.mapping.projection import FEWEST_DOCUMENTS

# What the root and each level below it count for, however many paths they hold.
LEVEL_SHARES = (0.02, 1.0, 0.5, 0.25)
TYPICAL_SHARE = 0.25  # of a kind's documents, which a path needs to be in its outline


@dataclass(frozen=True)
class Outlines:
    keys: Array  # of paths, sorted
    centres: Sparse  # (kinds, keys), each of length 1
    level_shares: tuple[float, ...]

    @classmethod
    def of(cls, shapes: Shapes, clusters: Array) -> "Outlines":
        """From each document's cluster. Those that differ only in their topics become one kind."""
        codes = clusters.astype(np.int64) * len(shapes) + shapes.of_items
        codes, copies = np.unique(codes, return_counts=True)
        groups = renumbered(codes // len(shapes))
        top = _top_paths(shapes, LEVEL_SHARES)[codes % len(shapes)]
        top = top @ sparse.diags(1.0 * ~_are_data(shapes))
        top.eliminate_zeros()
        has = top.astype(bool).astype(np.float64)
        kinds = _join_alike(group_means(has, groups, copies))[groups]
        is_typical = group_means(has, kinds, copies) >= TYPICAL_SHARE
        centres = sparse.csr_matrix(group_means(top, kinds, copies).multiply(is_typical))
        used = np.unique(centres.indices)
        used = used[np.argsort(shapes.tree.keys[used])]
        return cls(shapes.tree.keys[used], unit_rows(centres[:, used]), LEVEL_SHARES)

    def match(self, shapes: Shapes) -> tuple[Array, Array]:
        """Each shape's kind, and its cosine with that kind's centre."""
        own, known = find_keys(shapes.tree.keys, self.keys)
        top, kinds = _top_paths(shapes, self.level_shares)[:, own], np.zeros(len(shapes), np.int64)
        # What few kinds have decides, and not the envelope that they share.
        n_kinds = np.bincount(self.centres.indices, minlength=len(self.keys)).clip(min=1)
        weights = sparse.diags(1 / np.sqrt(n_kinds))
        judges = (unit_rows(self.centres @ weights) @ weights)[:, known].T.tocsr()
        for block in blocks_of(len(shapes)):
            # Rounded, so that the order of the sums cannot decide between equal centres.
            kinds[block] = (top[block] @ judges).toarray().round(9).argmax(axis=1)
        fits = top.multiply(self.centres[:, known][kinds]).sum(axis=1)
        return kinds, np.asarray(fits).ravel()


def _join_alike(shares: Sparse) -> Array:
    """Two groups are of one kind if all that either always has is typical of the other."""
    always = (shares > 1 - 1e-9).astype(np.float32)
    met = (always @ (shares >= TYPICAL_SHARE).astype(np.float32).T).tocoo()
    is_met = met.data == np.diff(always.indptr)[met.row]
    meets = sparse.csr_matrix((is_met[is_met], (met.row[is_met], met.col[is_met])), met.shape)
    return np.asarray(connected_components(meets.multiply(meets.T), directed=False)[1])


def _are_data(shapes: Shapes) -> Array:
    """For each path, whether it is a rare key where most documents have one: an id, and no kind."""
    tree, size = shapes.tree, len(shapes.tree.keys)
    n_having = shapes.count_documents(shapes.paths, size)
    is_rare = (tree.steps == Step.NAME) & (n_having < FEWEST_DOCUMENTS) & (tree.parents >= 0)
    n_coining = shapes.count_documents(np.where(is_rare, tree.parents, -1)[shapes.paths], size)
    is_data = (
        is_rare & ((n_coining > 2 * FEWEST_DOCUMENTS) & (2 * n_coining > n_having))[tree.parents]
    )
    return with_descendants(is_data, tree.parents)


def _top_paths(shapes: Shapes, level_shares: tuple[float, ...]) -> Sparse:
    """(shapes, paths), with rows of length 1."""
    tree, depth = shapes.tree, len(level_shares)
    # Every JSON document has the same root, so there its type stands for it.
    is_step = np.where(shapes.levels == 0, tree.steps != Step.ELEMENT, tree.steps <= Step.ELEMENT)
    is_counted = (is_step & (shapes.levels < depth))[shapes.paths]
    levels = shapes.levels[shapes.paths].clip(max=depth - 1)
    cells = shapes.owners * depth + levels
    shares = np.take(level_shares, levels) / np.bincount(cells, is_counted)[cells].clip(min=1)
    return unit_rows(shapes.matrix(is_counted * np.sqrt(shares), shapes.paths, len(tree.keys)))
