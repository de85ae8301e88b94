from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pysom
from pysom import Forest, find_copies

WORDS = [a + b + c for a in "bcdfghklm" for b in "aeiou" for c in "nprstvz"]


def texts(count, seed=0, length=25):
    rng = np.random.default_rng(seed)
    return [" ".join(rng.choice(WORDS, length)) for _ in range(count)]


def textbook_distance(items, first, second):
    """Of distinct plain texts."""
    counts = []
    for text in items:
        words = text.split()
        parts = [*words, *pairwise(words)]
        counts.append({part: 0.3 * parts.count(part) for part in parts} | {0: 1})  # 0 is the root

    def product(a, b):
        rarities = {
            p: np.log((len(items) + (3 if p else 0.1)) / sum(p in own for own in counts)) for p in a
        }
        return sum(rarities[part] * np.sqrt(a[part] * b[part]) for part in a.keys() & b.keys())

    a, b = counts[first], counts[second]
    return 1 - product(a, b) / np.sqrt(product(a, a) * product(b, b))


@given(
    st.lists(
        st.lists(st.sampled_from(WORDS[:6]), min_size=1, max_size=6).map(" ".join),
        min_size=2,
        max_size=7,
        unique=True,
    )
)
def test_pairs_follow_their_definition_and_link_each_item_to_its_nearest(items):
    pairs = find_copies(Forest.from_texts(items), max_distance=1)
    assert len(pairs) < len(items)
    for item, other, distance in pairs:
        assert distance == pytest.approx(textbook_distance(items, item, other), abs=2e-4)
    for item in range(len(items)):
        least = min(textbook_distance(items, item, at) for at in range(len(items)) if at != item)
        assert min(p.distance for p in pairs if item in p[:2]) == pytest.approx(least, abs=2e-4)


def test_only_copies_are_listed_on_any_number_of_threads():
    items = texts(3000)
    X = Forest.from_texts(items + [f"{text} and one more line" for text in items[:50]])
    pairs = find_copies(X, n_jobs=1)
    assert {pair[:2] for pair in pairs} == {(at, 3000 + at) for at in range(50)}
    assert pairs == find_copies(X, n_jobs=3)
    assert find_copies(X, max_distance=0) == []


def test_many_equal_items_are_one_group_after_larger_copies():
    items = texts(100)
    pairs = find_copies(Forest.from_texts([*["thank you"] * 133, *items, items[7] + " more"]))
    assert pairs[0][:2] == (140, 233)
    assert pairs[1:] == [(0, other, 0) for other in range(1, 133)]


def test_a_renamed_function_comes_before_tiny_ones_that_are_alike(write):
    function = """
def {0}({1}, {2}):
    {3} = {{}}
    for line in open({1}):
        if line.startswith("#") or not line.strip():
            continue
        key, _, value = line.partition("=")
        {3}[key.strip()] = [int(x) for x in value.split({2})]{4}
    return {3}
"""
    source = function.format("load", "path", "mark", "found", "")
    source += "".join(f"def get_{word}(self):\n    return self.{word}\n" for word in WORDS[:133])
    source += function.format("parse", "name", "sep", "table", "\n        print(key)")
    X, _ = pysom.read(write("a.py", source), record="function_definition")
    assert find_copies(X)[0][:2] == (0, 134)


@pytest.mark.parametrize(
    ("suffix", "template", "other_suffix", "other_template"),
    [
        ("js", "const {} = ({}) => new Map(x?.{} ?? []);", "py", "{} = {}({})"),
        ("xml", "<a><b><c/><d/><e/></b><{}/><{}/><{}/></a>", "xml", "<z><{}/><{}/><{}/></z>"),
    ],
)
def test_a_rare_language_is_no_sign_of_copying(
    write, suffix, template, other_suffix, other_template
):
    words = [text.split() for text in texts(310, length=3)]
    few = [write(f"a{n}.{suffix}", template.format(*each)) for n, each in enumerate(words[:10])]
    many = [
        write(f"b{n}.{other_suffix}", other_template.format(*each))
        for n, each in enumerate(words[10:])
    ]

    def least_distance(paths):
        pairs = find_copies(pysom.read(paths, classes=False)[0], max_distance=1)
        return min(pair.distance for pair in pairs if pair.other < len(few))

    assert least_distance(few + many) == pytest.approx(least_distance(few), abs=2e-4)


def test_a_copy_under_another_root_is_found(write):
    pages = [f"<page><p>{text}</p></page>" for text in texts(50)]
    pages.append(pages[7].replace("page>", "draft>"))
    paths = [write(f"{n:02}.xml", page) for n, page in enumerate(pages)]
    assert [pair[:2] for pair in find_copies(pysom.read(paths, classes=False)[0])] == [(7, 50)]


@pytest.mark.parametrize(
    ("items", "pairs"), [(["(a)"], []), (["(a)"] * 2, [(0, 1, 0)]), (["(a)", "(b)"], [])]
)
def test_the_smallest_collections(items, pairs):
    assert find_copies(items) == pairs


def test_a_distance_out_of_range_is_refused():
    with pytest.raises(ValueError, match="max_distance"):
        find_copies(["(a)"], max_distance=2)
