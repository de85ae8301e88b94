"""What goes into the explorer's page, without a browser."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse

import pysom
from pysom.cli import main
from pysom.files.tables import read_table
from pysom.plot import explorer
from pysom.plot.page import columns, documents
from pysom.plot.page.items import Items
from pysom.plot.page.rows import with_rows


def unfolded(data, node):
    start = data["counts"][:node].sum()
    children = [unfolded(data, child) for child in data["children"][start:][: data["counts"][node]]]
    return data["labels"][data["nodeLabels"][node]], children, data["leftOut"][node]


def is_top_of(part, tree):
    (label, children, left_out), (whole_label, whole_children) = part, tree
    is_same_node = label == whole_label and len(children) + left_out == len(whole_children)
    return is_same_node and all(map(is_top_of, children, whole_children))


TREES = st.recursive(
    st.tuples(st.sampled_from("ab"), st.just([])),
    lambda below: st.tuples(st.sampled_from("abc"), st.lists(below, max_size=7)),
)


@given(st.lists(TREES, min_size=1, max_size=5), st.sampled_from([1, 40, 10**6]))
def test_a_tree_on_the_page_is_the_whole_tree_or_its_top(objects, most):
    X = pysom.Forest.from_objects(objects, label=lambda n: n[0], children=lambda n: n[1])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(documents, "MAX_CHILDREN", most)
        data = documents.tree_data(X)
    assert all(
        is_top_of(unfolded(data, root), tree)
        for root, tree in zip(data["roots"], objects, strict=True)
    )
    assert len(data["children"]) <= max(most, documents.FEWEST_NODES * len(X))
    assert most < 10**6 or not data["leftOut"].any()


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_matrix])
def test_a_wide_table_keeps_the_values_of_the_columns_that_vary_most(monkeypatch, kind):
    monkeypatch.setattr(columns, "MAX_BYTES", 0)
    table = np.outer([0, 2, 4, 6], [1, 9, 0, 8, 7, 6])
    kept = columns.table_columns(kind(table), [*"abcdef"], np.array([0, 0, 2, 2]), 3, np.ones(6))
    assert [column.name for column in kept if column.has_numbers] == [*"bdef"]
    assert_allclose(kept[0].of_units, [1, np.nan, 5])


def test_long_numbers_keep_their_digits():
    attributes = {"id": np.array([2**60 + 1, 3]), "time": np.array([1_700_000_001, None])}
    identifiers, times = columns.attribute_columns(attributes, np.array([0, 0]), 1)
    assert identifiers.levels == [str(2**60 + 1), "3"]
    assert times.levels[0] == times.of_units[0] == 1_700_000_001


def test_another_graph_or_an_unknown_attribute_is_refused():
    G = nx.karate_club_graph()
    som = pysom.GraphSOM(random_state=0).fit(G)
    with pytest.raises(ValueError, match="X has 3 vertices, but the map was fitted on 34"):
        explorer(som, nx.path_graph(3))
    with pytest.raises(ValueError, match=r"y='clubs' must name an attribute.*\['club'\]"):
        explorer(som, G, "clubs")


def test_the_columns_that_are_not_on_the_map_are_on_the_page():
    frame = pd.DataFrame({"who": list("abcd"), "x": [1, 2, 3, 4], "tag": [7, 8, 9, 9]})
    table = read_table(frame, ignore=["tag"])
    som = pysom.SOM(shape=(1, 2)).fit(table)
    items = with_rows(Items(None, som.labels_), som, table)
    assert (items.columns[-1].name, items.columns[-1].levels) == ("tag", ["7", "8", "9"])


def test_only_the_longest_texts_lose_their_ends(monkeypatch):
    monkeypatch.setattr(documents, "TEXT_CHARACTERS", 1000)
    data = documents.text_data(pysom.Forest.from_texts(["a" * 100, "b" * 900, "c" * 5000]))
    assert ([*map(len, data["originals"])], data["areCut"]) == ([100, 450, 450], True)


def test_a_map_too_large_for_the_page_is_refused_before_any_reading(tmp_path, capsys):
    for command in ("map", "graph"):
        output = str(tmp_path / "map.html")
        assert main([command, "missing.csv", "--shape", "201x200", "-o", output]) != 0
        assert "at most 40,000 units" in capsys.readouterr().err


def test_an_attribute_that_holds_arrays_is_shown_and_only_a_gap_is_blank():
    places = np.fromiter([np.array([1, 2]), pd.NA, np.nan], object)
    (column,) = columns.attribute_columns({"pos": places}, np.array([0, 0, 0]), 1)
    assert (column.levels, column.codes.tolist()) == (["[1 2]", ""], [0, 1, 1])
