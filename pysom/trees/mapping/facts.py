"""What can be said of documents: the tags, paths and words that each has."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import compress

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
LONGEST_WORDS = 32
_ANSWERS = frozenset(["no", *"0123456789"])
_NOT = re.compile("(is|are|was|were|has|have|had|do|does|did|(c|w|sh)ould)n")  # cut from "hasn't"
_WORD = re.compile(r'"([^"]*)"$')


@dataclass(frozen=True)
class DocumentFacts(Marks):
    blocks: Array = field(kw_only=True)  # each fact's position in PLAINNESS
    plainness: tuple[float, ...] = tuple(PLAINNESS.values())
    path_merit: float = 0.85  # for each step of a path
    scrap_merit: float = 0.5

    @cached_property
    def known_words(self) -> frozenset[str]:
        """Those of enough documents, in quotes."""
        columns = np.flatnonzero(self.blocks == [*PLAINNESS].index("words"))
        return frozenset(self.facts[at] for at in columns.tolist())

    def merits(self, columns: Array) -> Array:
        plainness = np.take(self.plainness, self.blocks[columns])
        merits: Array = plainness * [self.merit_of(self.facts[at]) for at in columns.tolist()]
        return merits

    def merit_of(self, fact: str) -> float:
        word = _WORD.search(fact)
        steps = fact[: word and word.start()].strip("/").split("/")
        if word and _says_nothing(word[1]):
            return self.path_merit if _is_name(steps[-1]) and word[1] in _ANSWERS else 0.0
        if not word and not _is_name(steps[-1]):
            return 0.0
        merit = self.path_merit ** max(sum(map(_is_name, steps)) - 1, 0)
        # Such words are mostly pieces of ids and of encoded data.
        is_scrap = word and word[1].isascii() and (len(word[1]) < 3 or word[1].isdigit())
        return self.scrap_merit * merit if is_scrap else merit

    def phrase(self, column: int) -> str:
        """Such as "root book", "track in disc", "attribute lang" and '"open" in state'."""
        fact = self.facts[column]
        word = _WORD.search(fact)
        steps = fact[: word and word.start()].split("/")
        labels = [label.removesuffix("[]") for label in steps if _is_name(label)]
        labels = [re.sub("^@", "attribute ", label) for label in labels]
        said = " in ".join([*([word[0]] if word else []), *reversed(labels)]) or fact
        if not fact.startswith("/"):
            return said
        if len(steps) == 2:
            return f"root {said}"
        return said if _is_name(steps[1]) else f"{said} at the top"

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


def _says_nothing(word: str) -> bool:
    return (len(word) == 1 and word.isascii()) or word in stop_words() or bool(_NOT.fullmatch(word))


@cache
def stop_words() -> frozenset[str]:
    # It is slow to import, and only words need it.
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return frozenset(ENGLISH_STOP_WORDS)


def find_facts(
    features: Features, rows: Array, tags: Collection[str] | None, threads: int
) -> DocumentFacts:
    """``rows`` gives each training document's row among the features.

    What only a few documents have may be private, and is kept only if it is made of these ``tags``.
    With None, all is kept.
    """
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
    has = sparse.hstack(tables, "csr")
    if tags is None:
        return DocumentFacts(has, names, rows, blocks=np.concatenate(kinds))
    is_kept = np.bincount(has.indices, minlength=len(names)) >= FEWEST_DOCUMENTS
    for at in np.flatnonzero(~is_kept).tolist():
        labels = filter(_is_name, names[at].split("/"))
        is_kept[at] = all(label.removesuffix("[]") in tags for label in labels)
    names = [*compress(names, is_kept)]
    return DocumentFacts(has[:, is_kept], names, rows, blocks=np.concatenate(kinds)[is_kept])
