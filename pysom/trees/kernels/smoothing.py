"""Which nodes are words, for the kernel that compares words by their vectors."""

import numpy as np

from pysom import _core
from pysom.trees.forest.container import Forest
from pysom.trees.forest.reading import DOCUMENT_FORMATS
from pysom.trees.words.items import TAGGED_WORD, TYPED_LABEL
from pysom.trees.words.vectors import WordVectors


def input_with_words(forest: Forest, vectors: WordVectors, threads: int) -> _core.KernelInput:
    """A word that has no vector stays a plain label, which matches only itself."""
    forest.require_text_labels("The option vectors")
    core = forest.marked_core
    arrays, labels = core.arrays(), core.labels()
    node_labels = arrays["node_labels"]
    words, tags = list(labels), [""] * len(labels)
    if forest.reading.format in DOCUMENT_FORMATS:
        is_word = core.text_labels()[node_labels]
    else:
        is_tagged, is_typed = np.zeros((2, len(labels)), bool)
        for at, label in enumerate(labels):
            if TYPED_LABEL.match(label):
                is_typed[at] = True
            elif match := TAGGED_WORD.fullmatch(label):
                words[at], tags[at], is_tagged[at] = match["word"], match["tag"], True
        is_leaf = np.diff(arrays["child_offsets"]) == 0
        is_word = is_tagged[node_labels] | (is_leaf & ~is_typed[node_labels])
    candidates = np.unique(node_labels[is_word])
    spellings = [words[label] for label in candidates.tolist()]
    # KeLP's own tables of vectors are keyed by word and tag together.
    keyed = [labels[label].removeprefix("LEX##") for label in candidates.tolist()]
    table = vectors.embed(spellings, threads, preferred=keyed)
    is_known = table.any(axis=1)
    label_words = np.full(len(labels), -1)
    label_words[candidates[is_known]] = np.arange(is_known.sum())
    classes = _core.hash_strings("", [tags[label] for label in candidates[is_known].tolist()])
    node_words = np.where(is_word, label_words[node_labels], -1)
    return _core.KernelInput(core, node_words, classes, table[is_known])
