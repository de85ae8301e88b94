"""From whatever a model is given to a Forest."""

import os
import re
import reprlib
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from pysom.trees.forest.container import Forest
from pysom.trees.forest.reading import Reading

# Outside brackets, a string is a tree of one node only if it is a plain label.
_LABEL = re.compile(r"\s*+(?:[\w#$@:+*=-]|\\[ ()\\])++\s*+", re.ASCII)


def as_forest(X: Any, trained_on: Reading | None = None) -> Forest:
    """X as a Forest: to train on, or to give to a model whose training data were read so."""
    forest = X if isinstance(X, Forest) else _from_sequence(X)
    if trained_on is None:
        if not len(forest):
            raise ValueError("X is empty; at least one tree is needed.")
    elif len(forest) and (conflict := trained_on.conflict(forest.reading)):
        raise ValueError(
            f"The training data and X were read differently: {conflict}. Read X the same way"
            + (", and call X.collapse() on both or neither." if "collapsed" in conflict else ".")
        )
    return forest if trained_on is None else forest.arranged_as(trained_on)


def _from_sequence(X: Any) -> Forest:
    if isinstance(X, str | bytes) or not isinstance(X, Iterable) or _is_nltk_tree(X):
        raise TypeError(
            f"X must be a Forest or a list of trees; got {type(X).__name__}. "
            "Files are read by pysom.read, and texts by Forest.from_texts."
        )
    if getattr(X, "shape", ())[1:] == (1,):
        X = np.asarray(X)[:, 0]
    elif len(getattr(X, "shape", [0])) != 1:
        raise TypeError(
            "X must have one tree in each row; pick the column that holds the trees. "
            "pysom.read(X) makes a document of each row of a DataFrame."
        )
    items: Sequence[Any] = list(X)
    if items and all(isinstance(item, Forest) for item in items):
        return Forest.concatenate(items)
    if items and all(map(_is_nltk_tree, items)):
        return Forest.from_objects(items, label=_nltk_label, children=_nltk_children)
    if items and all(hasattr(item, "successors") for item in items):
        return Forest.from_dags(items)
    for index, item in enumerate(items):
        _refuse_document(index, item)
    return Forest.from_strings(items)


def _refuse_document(index: int, item: Any) -> None:
    """A text, a path or a document could pass for a tree of one node, and train unseen."""
    is_bare = isinstance(item, str) and not item.lstrip().startswith("(")
    if isinstance(item, os.PathLike) or (is_bare and not _LABEL.fullmatch(item)):
        raise ValueError(
            f"X[{index}] is {reprlib.repr(item)}, which is not a bracketed tree. For plain text, "
            "use pysom.Forest.from_texts(X). Read files with pysom.read. For a tree of one node, "
            "put its label in brackets."
        )


def _is_nltk_tree(item: Any) -> bool:
    trees = sys.modules.get("nltk.tree")  # no such object exists unless NLTK was imported
    return trees is not None and isinstance(item, trees.Tree)


def _nltk_label(node: Any) -> str:
    if _is_nltk_tree(node):
        return str(node.label())
    # A chunker's leaf is (word, tag), which NLTK writes as word/tag.
    return "/".join(map(str, node)) if isinstance(node, tuple) else str(node)


def _nltk_children(node: Any) -> Any:
    return node if _is_nltk_tree(node) else ()
