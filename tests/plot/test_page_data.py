"""What goes into the explorer's page, without a browser."""

from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import cdist

import pysom
from pysom.files.tables import read_table
from pysom.plot import explorer
from pysom.plot.page import columns, look_alikes, trees
from pysom.plot.page.items import Items
from pysom.plot.page.rows import with_rows


def nearest_by_hand(points, count):
    distances = cdist(points, points)
    np.fill_diagonal(distances, np.inf)
    return np.sort(distances, axis=1)[:, :count]


@given(st.integers(1, 600), st.sampled_from([0, 1e9]), st.integers(0, 9))
def test_look_alikes_are_the_nearest_others(size, offset, seed):
    points = np.random.default_rng(seed).integers(9, size=(size, 4)) + float(offset)
    distances, nearest = look_alikes.look_alikes(points, np.zeros(size, int), 1)
    assert_allclose(distances, nearest_by_hand(points, min(5, size - 1)), rtol=1e-6)
    assert_allclose(distances, np.linalg.norm(points[nearest] - points[:, None], axis=2), 1e-6)
    assert (nearest != np.arange(size)[:, None]).all()


def test_sparse_rows_have_the_look_alikes_of_dense_ones():
    points = sparse.random(300, 40, 0.2, "csr", random_state=0)
    distances, _ = look_alikes.look_alikes(points, np.zeros(300, int), 1)
    assert_allclose(distances, nearest_by_hand(points.toarray(), 5), rtol=1e-5)


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize(("shape", "least_share"), [((10, 10), 0.98), ((1, 2), 0.8)])
def test_a_large_table_finds_most_look_alikes_among_similar_units(
    monkeypatch, shape, least_share, kind
):
    monkeypatch.setattr(look_alikes, "MAX_PAIRS", 0)
    monkeypatch.setattr(look_alikes, "SMALLEST_POOL", 300)
    points = np.random.default_rng(0).random((2000, 3))
    units = pysom.SOM(shape=shape, random_state=0).fit_predict(points)
    distances, nearest = look_alikes.look_alikes(kind(points), units, 3)
    assert (distances <= nearest_by_hand(points, 5)[:, -1:] + 1e-6).mean() > least_share
    assert (nearest != np.arange(2000)[:, None]).all()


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
        patch.setattr(trees, "MAX_CHILDREN", most)
        data = trees.tree_data(X)
    assert all(
        is_top_of(unfolded(data, root), tree)
        for root, tree in zip(data["roots"], objects, strict=True)
    )
    assert len(data["children"]) <= max(most, trees.FEWEST_NODES * len(X))
    assert most < 10**6 or not data["leftOut"].any()


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_matrix])
def test_a_wide_table_keeps_the_values_of_the_columns_that_vary_most(monkeypatch, kind):
    monkeypatch.setattr(columns, "MAX_CELLS", 0)
    table = np.outer([0, 2, 4, 6], [1, 9, 0, 8, 7, 6])
    kept = columns.table_columns(kind(table), [*"abcdef"], np.array([0, 0, 2, 2]), 3, np.ones(6))
    assert [column.name for column in kept if column.values is not None] == [*"bdef"]
    assert_allclose(kept[0].of_units, [1, np.nan, 5])


def test_long_numbers_keep_their_digits():
    attributes = {"id": np.array([2**60 + 1, 3]), "time": np.array([1_700_000_001, None])}
    identifiers, times = columns.attribute_columns(attributes, np.array([0, 0]), 1)
    assert identifiers.values == [str(2**60 + 1), "3"]
    assert times.values[0] == times.of_units[0] == 1_700_000_001


def test_another_graph_or_an_unknown_attribute_is_refused():
    G = nx.karate_club_graph()
    som = pysom.GraphSOM(random_state=0).fit(G)
    with pytest.raises(ValueError, match="X has 3 vertices, but the map was fitted on 34"):
        explorer(som, nx.path_graph(3))
    with pytest.raises(ValueError, match=r"y='clubs' must name an attribute.*\['club'\]"):
        explorer(som, G, "clubs")


@pytest.mark.parametrize("kind", ["SOM", "TreeSOM", "GraphSOM", "SOMSD", "KernelSOM"])
def test_a_model_of_format_1_still_makes_a_page_and_a_picture(kind):
    som = pysom.load(Path(__file__).parents[1] / "models" / "v1" / f"{kind}.pysom")
    assert explorer(som).html.startswith("<!DOCTYPE html>")
    legend = pysom.plot.overview(som).axes[0].get_legend()
    assert f"({(som.clusters() == 0).sum()})" in legend.get_texts()[0].get_text()


def test_the_columns_that_are_not_on_the_map_are_on_the_page():
    frame = pd.DataFrame({"who": list("abcd"), "x": [1, 2, 3, 4], "tag": [7, 8, 9, 9]})
    table = read_table(frame, ignore=["tag"])
    som = pysom.SOM(shape=(1, 2)).fit(table)
    items = with_rows(Items(None, som.labels_), som, table)
    assert (items.columns[-1].name, items.columns[-1].values) == ("tag", ["7", "8", "9", "9"])
