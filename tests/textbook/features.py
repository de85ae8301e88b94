"""The blocks of features by their definitions. A tree is (label, children), and text a string."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np


def words(text):
    """For ASCII."""
    found = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[?!$%]", text)
    return [word.lower() for word in found] or [text]


def all_words(tree):
    if isinstance(tree, str):
        return words(tree)
    return [word for child in tree[1] for word in all_words(child)]


def subtrees(tree):
    return [] if isinstance(tree, str) else [tree, *(s for c in tree[1] for s in subtrees(c))]


def bare(tree):
    return tree[0], tuple(bare(child) for child in tree[1] if not isinstance(child, str))


def folded(tree):
    return tuple(words(tree)) if isinstance(tree, str) else (tree[0], tuple(map(folded, tree[1])))


def paths(node):
    for child, below in bare(node)[1]:
        yield node[0], child
        yield from ((node[0], child, label) for label, _ in below)


def placed_words(node):
    return [(node[0], word) for text in node[1] if isinstance(text, str) for word in words(text)]


def fragments(word):
    text = f"<{word}>"
    is_cut = len(word) <= 24 and not word[0].isdigit()
    return [text[at : at + 4] for at in range(len(text) - 3)] if is_cut else []


def count(tree, block):
    nodes, text = subtrees(tree), all_words(tree)
    found = {
        "labels": (label for label, _ in nodes),
        "paths": (path for node in nodes for path in paths(node)),
        "siblings": (
            (node[0], *pair)
            for node in nodes
            for pair in pairwise([*(label for label, _ in bare(node)[1]), None])
        ),
        "shapes": map(bare, nodes),
        "top": [tree[0], *paths(tree)],
        "words": text,
        "fragments": (fragment for word in text for fragment in fragments(word)),
        "placed_words": (pair for node in nodes for pair in placed_words(node)),
        "deep_words": (
            (node[0], *pair)
            for node in nodes
            for child in node[1]
            if not isinstance(child, str) and len(all_words(child)) <= 20
            for pair in placed_words(child)
        ),
        "word_pairs": pairwise(text),
        "phrases": (folded(node) for node in nodes if 1 <= len(all_words(node)) <= 8),
        "ends": {("first", *text[:1]), ("first", *text[:2]), ("last", *text[-1:])} if text else [],
    }
    return Counter(found[block])


def gram(trees, block):
    counts = [count(tree, block) for tree in trees]
    return np.array([[sum(n * b[key] for key, n in a.items()) for b in counts] for a in counts])
