"""What can be said of documents: the tags, paths and words that each has."""

import re
from dataclasses import dataclass, field
from functools import cache, cached_property

import numpy as np
from scipy import sparse

from pysom.common.types import Array
from pysom.maps.describing.marks import Marks
from pysom.trees.features.space import Block, Features, FeatureSpace
from pysom.trees.forest.outline import shorten
from pysom.trees.mapping.projection import FEWEST_DOCUMENTS

# The blocks that people can read. Of two facts that tell as much, the plainer is shown.
PLAINNESS = {"top": 1.0, "labels": 0.97, "words": 0.9, "paths": 0.8, "placed_words": 0.8}
WORD_BLOCKS = ("words", "placed_words")
PATH_MERIT = 0.85  # for each step of a path
LONGEST_WORDS = 32
_WORD = re.compile(r'"([^"]*)"$')


@dataclass(frozen=True)
class DocumentFacts(Marks):
    blocks: Array = field(kw_only=True)  # each fact's position in PLAINNESS

    @cached_property
    def known_words(self) -> frozenset[str]:
        """Those of enough documents, in quotes."""
        columns = np.flatnonzero(self.blocks == [*PLAINNESS].index("words"))
        return frozenset(self.facts[at] for at in columns.tolist())

    def merits(self, columns: Array) -> Array:
        plainness = np.array([*PLAINNESS.values()])[self.blocks[columns]]
        merits: Array = plainness * [_merit(self.facts[at]) for at in columns.tolist()]
        return merits

    def wording(self, column: int) -> tuple[str, frozenset[str]]:
        """Such as "isbn", "track in disc", "wheat" and "state open"."""
        fact = self.facts[column]
        word = _WORD.search(fact)
        labels = [label for label in fact[: word and word.start()].split("/") if _is_name(label)]
        subjects = frozenset([*labels, *([word[0]] if word else [])] or [fact])
        labels = [label.removeprefix("@").removesuffix("[]") for label in labels]
        words = " ".join([*labels[-1:], word[1]]) if word else " in ".join(reversed(labels))
        return shorten(words or fact, LONGEST_WORDS), subjects


def _is_name(label: str) -> bool:
    """Labels such as #object are the reader's, and not the user's."""
    return bool(label) and not label.startswith("#")


def _merit(fact: str) -> float:
    word = _WORD.search(fact)
    steps = fact[: word and word.start()].strip("/").split("/")
    if word and ((len(word[1]) == 1 and word[1].isascii()) or word[1] in _stop_words()):
        return float(PATH_MERIT if _is_name(steps[-1]) and word[1] in _ANSWERS else 0)
    if not word and not _is_name(steps[-1]):
        return 0.0
    return PATH_MERIT ** (len(steps) - 1)


_ANSWERS = frozenset(["no", *"0123456789"])


@cache
def _stop_words() -> frozenset[str]:
    # It brings scipy.stats, which takes half a second to import, and only words need it.
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return frozenset(ENGLISH_STOP_WORDS)


def find_facts(features: Features, rows: Array, threads: int) -> DocumentFacts:
    """``rows`` gives each training document's row among the features."""
    contents = features.contents
    blocks = [block for block in features.space.blocks if block.name in PLAINNESS]
    # Where all words stand in one place, it says nothing.
    blocks += [
        Block("placed_words", part=block.part)
        for block in blocks
        if block.name == "words" and len(contents.trees[block.part].count(["labels"])[0].keys) > 2
    ]
    if not blocks:
        nothing = sparse.csr_matrix((len(contents.forest), 0), dtype=bool)
        return DocumentFacts(nothing, [], rows, blocks=np.empty(0, np.int8))
    readable = Features(FeatureSpace(tuple(blocks), contents.rules), contents, threads)
    tables, columns, kinds = [], [], []
    for block, start, counts in zip(blocks, readable.starts, readable.counts, strict=False):
        fewest = FEWEST_DOCUMENTS if block.name in WORD_BLOCKS else 1
        kept = np.flatnonzero(counts.n_items_with() >= fewest)
        tables.append(counts.matrix[:, kept].astype(bool))
        columns.append(start + kept)
        kinds.append(np.full(len(kept), [*PLAINNESS].index(block.name), np.int8))
    names = readable.names(np.concatenate(columns))
    return DocumentFacts(sparse.hstack(tables, "csr"), names, rows, blocks=np.concatenate(kinds))
