import pickle

import networkx as nx
import numpy as np
import pytest
import textbook.trees
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import train_test_split

from pysom import Forest


@given(st.lists(textbook.trees.trees(st.text("a ()\\\n中:", max_size=3)), min_size=1, max_size=4))
def test_any_labels_survive_writing_reading_and_pickling(items):
    X = textbook.trees.forest(items)
    assert X.n_nodes == sum(len(textbook.trees.nodes(tree)) for tree in items)
    assert X.n_subtrees == len({node for tree in items for node in textbook.trees.nodes(tree)})
    for again in (Forest.from_strings(X.to_strings()), pickle.loads(pickle.dumps(X))):
        assert again.core.node_hashes.tolist() == X.core.node_hashes.tolist()


def test_awkward_leaves_are_escaped():
    X = textbook.trees.forest(
        [("S", tuple((leaf, ()) for leaf in [":)", "f(x)", "a b", "\\", "中文"]))]
    )
    assert X.to_strings() == [r"(S :\) f\(x\) a\ b \\ 中文)"]


def test_brackets_as_treebanks_write_them():
    assert Forest.from_strings(["( (S a) (S b) )", r"(CD 1\/2)", "(a (x))", "x"]).to_strings() == [
        "( (S a) (S b))",
        r"(CD 1\\/2)",
        "(a x)",
        "(x)",
    ]


@pytest.mark.parametrize(
    ("text", "position"), [("(S (NP a)", 0), ("(é b))", 5), ("", 0), ("(a) (b)", 4)]
)
def test_a_broken_string_names_its_position(text, position):
    with pytest.raises(ValueError, match=f"string 1, position {position}"):
        Forest.from_strings(["(a)", text])


def test_it_indexes_and_joins_like_an_array():
    strings = [f"(r n{i} (x y))" for i in range(200)]
    X = Forest.from_strings(strings)
    for key in (slice(None, None, -3), [5, 5, -1], np.arange(200) % 2 == 0):
        assert X[key].to_strings() == np.array(strings)[key].tolist()
    assert (X[-1] + X[:1]).names == ["199", "0"]
    assert len(X[[]]) == 0
    first, second = train_test_split(X, test_size=50, random_state=0)
    assert sorted((first + second).to_strings()) == sorted(strings)
    with pytest.raises(IndexError):
        X[200]


def test_a_dag_counts_each_vertex_once_and_several_roots_get_one_more():
    graph = nx.DiGraph([("r", "b"), ("r", "a"), ("a", "c"), ("b", "c")])
    X = Forest.from_dags([graph, nx.DiGraph([("p", "x"), ("q", "x")])])
    assert X.to_strings() == ["(r (b c) (a c))", "(#root (p x) (q x))"]
    assert X.n_nodes == 8
    assert len((X[0] + Forest.from_strings(X[0].to_strings())).distinct()[0]) == 2
    with pytest.raises(ValueError, match="only trees"):
        X.collapse()


def test_a_dag_with_too_many_paths_is_not_written_out():
    X = Forest.from_dags([nx.MultiDiGraph([(i, i + 1) for i in range(80)] * 2)])
    assert X.n_nodes == 81
    with pytest.raises(ValueError, match="would be written"):
        X.to_strings()


def test_cycles_and_bad_labels_are_refused():
    loop = ("a", [])
    loop[1].append(loop)
    for items, cause in [
        ([loop], "cycle"),
        ([([1.0], [([1.0, 2.0], [])])], "length"),
        ([([np.nan], [])], "finite"),
    ]:
        with pytest.raises(ValueError, match=cause):
            textbook.trees.forest(items)
    with pytest.raises(ValueError, match="cycle"):
        Forest.from_dags([nx.DiGraph([(0, 1), (1, 0)])])


@given(textbook.trees.trees("ab", 14))
def test_collapse_follows_its_rule(tree):
    def without_repeats(node):
        kept = []
        for child in map(without_repeats, node[1]):
            kept.append(child)
            runs = [n for n in range(1, len(kept) // 2 + 1) if kept[-n:] == kept[-2 * n : -n]]
            kept = kept[: -runs[0]] if runs else kept
        return node[0], tuple(kept)

    def without_chains(node):
        children = tuple(map(without_chains, node[1]))
        is_chain = len(children) == 1 and not children[0][1]
        return (f"{node[0]}/{children[0][0]}", ()) if is_chain else (node[0], children)

    expected = textbook.trees.forest([without_chains(without_repeats(tree))])
    assert textbook.trees.forest([tree]).collapse().to_strings() == expected.to_strings()
