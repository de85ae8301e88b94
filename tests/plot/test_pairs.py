import numpy as np
import pytest

import pysom
from pysom.plot.page import write_pairs

pytestmark = pytest.mark.processes


def test_a_pair_stands_side_by_side_with_its_differences_marked(visitor, tmp_path):
    texts = ["a secret", "the cat sat\non <b>mats</b>", "the dog sat\nand slept\non <b>mats</b>"]
    X = pysom.Forest.from_texts([*texts, texts[1]], names=[*"wxyz"])
    write_pairs(tmp_path / "pairs.html", X, [(1, 2, 0.25), (3, 1, 0.0)])
    visitor.open_file(tmp_path / "pairs.html")
    assert visitor.texts("#pair th") == ["x", "y"]
    assert visitor.texts("#pair mark") == ["cat", "dog", "and slept"]
    visitor.key("ArrowDown")
    assert visitor.texts("#pair th") == ["z", "x"]
    assert visitor.text("#pair .note") == "They read the same."


def test_documents_without_a_source_are_compared_as_outlines(visitor, tmp_path):
    X = pysom.Forest.from_strings(["(a (b c) d)", "(a (b e) d)"])
    write_pairs(tmp_path / "pairs.html", X, [(0, 1, 0.5)])
    assert visitor.open_file(tmp_path / "pairs.html").texts("#pair mark") == ["c", "e"]


def common_length(first, second):
    lengths = np.zeros((len(first) + 1, len(second) + 1), int)
    for i, j in np.ndindex(len(first), len(second)):
        both = lengths[i, j] + (first[i] == second[j])
        lengths[i + 1, j + 1] = max(both, lengths[i, j + 1], lengths[i + 1, j])
    return lengths[-1, -1]


def test_as_few_words_are_marked_as_can_be_and_none_is_lost(visitor, tmp_path):
    rng = np.random.default_rng(0)
    words = [rng.choice([*"abc"], rng.integers(1, 15)).tolist() for _ in range(24)]
    X = pysom.Forest.from_texts([f" {' '.join(each)}" for each in words])
    write_pairs(tmp_path / "pairs.html", X, [(at, at + 1, 1.0) for at in range(0, 24, 2)])
    visitor.open_file(tmp_path / "pairs.html")
    for first, second in zip(words[::2], words[1::2], strict=True):
        assert [text.split() for text in visitor.texts("#pair td")] == [first, second]
        n_marked = len(" ".join(visitor.texts("#pair mark")).split())
        assert n_marked == len(first) + len(second) - 2 * common_length(first, second)
        visitor.key("ArrowDown")


def test_no_pairs_make_a_page_that_says_so(visitor, tmp_path):
    write_pairs(tmp_path / "pairs.html", pysom.Forest.from_texts(["a"]), [])
    assert visitor.open_file(tmp_path / "pairs.html").heading().startswith("No two documents")
