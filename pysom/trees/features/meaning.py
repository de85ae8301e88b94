"""Features from word vectors, through which a word that training never saw still counts."""

from dataclasses import dataclass
from itertools import compress
from unicodedata import normalize

import numpy as np
from scipy import sparse

from pysom import _core
from pysom.common.types import Array, Sparse
from pysom.maps.grid import Grid, automatic_radii
from pysom.maps.training import Plan
from pysom.maps.vector_data import LocalRows
from pysom.maps.vector_training import fit_rows, nearest_units
from pysom.trees.features.counting import Counts, TreeContent
from pysom.trees.somsd.mask import mask_spread
from pysom.trees.words.vectors import WordVectors

MEANING_BLOCKS = ("mean_vector", "word_map")
MAPPED_WORDS = 20_000  # the commonest; more would not move the map
WORDS_PER_UNIT, LONGEST_SIDE, EPOCHS = 8, 32, 8


@dataclass(frozen=True)
class Meaning:
    """The mean of an item's word vectors, and their Activation Mask on a map of words."""

    vectors: WordVectors
    centre: Array  # of the training words' vectors
    shape: tuple[int, int]
    codebook: Array
    epsilon: float = 2.0

    def by_word(self, block: str, tree: TreeContent, threads: int) -> Sparse | Array:
        """What one occurrence of each column of the block "words" adds to this block."""
        points = _embed(self.vectors, tree, threads)
        is_known = np.count_nonzero(points, axis=1) > 0
        points = (points - self.centre) * is_known[:, None]
        if block == "mean_vector":
            return points
        winners = nearest_units(points, self.codebook, threads).winners
        return (
            sparse.diags(1.0 * is_known).tocsr()
            @ mask_spread(Grid(self.shape), self.epsilon, 1)[winners]
        )

    def count(self, block: str, tree: TreeContent, threads: int) -> Counts:
        by_word, words = self.by_word(block, tree, threads), damped_words(tree)
        if block == "mean_vector":
            matrix = sparse.csr_matrix(_core.multiply_sparse(words, by_word, threads))
        else:
            matrix = _core.spread_counts_float32(words, by_word, threads)
        return Counts(matrix, _core.hash_strings(block, list(map(str, range(matrix.shape[1])))))


def damped_words(tree: TreeContent) -> Sparse:
    words = tree.count(["words"])[0].matrix.copy()
    words.data = 1 + np.log(words.data)
    return words


def _embed(vectors: WordVectors, tree: TreeContent, threads: int) -> Array:
    vocabulary = tree.core.words()
    words = [normalize("NFC", vocabulary[word]) for word in tree.trace("words").parts[:, 0]]
    # Numbers are many, mean little, and are as slow to embed as words.
    is_embedded = np.array([not word.isdecimal() for word in words], bool)
    points = np.zeros((len(words), vectors.size), np.float32)
    points[is_embedded] = vectors.embed(list(compress(words, is_embedded)), threads)
    return points


def fit_meaning(
    vectors: WordVectors, tree: TreeContent, rng: np.random.Generator, threads: int
) -> Meaning:
    points, n_items = _embed(vectors, tree, threads), tree.count(["words"])[0].n_items_with()
    known = np.flatnonzero(points.any(axis=1))
    if not len(known):
        raise ValueError(
            "vectors is given, but it knows no word of X. Read X with text=True, and give vectors "
            "for words in lower case."
        )
    known = known[np.argsort(-n_items[known], kind="stable")[:MAPPED_WORDS]]
    centre = np.average(points[known], axis=0, weights=n_items[known]).astype(np.float32)
    side = int(np.clip(np.sqrt(len(known) / WORDS_PER_UNIT), 2, LONGEST_SIDE))
    grid = Grid((side, side))
    plan = Plan(grid, automatic_radii(grid), n_epochs=EPOCHS, threads=threads)
    codebook, _ = fit_rows(
        LocalRows(points[known] - centre, threads), np.ones(len(known)), plan, rng
    )
    return Meaning(vectors, centre, grid.shape, codebook)
