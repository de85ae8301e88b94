import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_blobs

import pysom
from pysom.maps.grid import Grid
from pysom.plot.colours import MINOR
from pysom.plot.groups import class_groups, cluster_groups


@given(st.integers(1, 150), st.sampled_from(["rectangular", "hexagonal"]), st.integers(0, 99))
def test_groups_that_touch_differ_in_colour_however_many_and_scattered(count, topology, seed):
    grid, rng = Grid((24, 24), topology), np.random.default_rng(seed)
    groups = class_groups(rng.integers(count, size=grid.n_units), np.arange(grid.n_units), grid)
    pairs = groups.of_units[grid.pairs(1.5)]
    first, second = np.array(groups.colours)[pairs[pairs[:, 0] != pairs[:, 1]].T]
    assert (first != second).all()
    assert count > 20 or len(set(groups.colours)) == len(groups.names)


def test_other_items_see_the_clusters_in_the_same_colours():
    X, _ = make_blobs(600, 6, centers=30, random_state=0)
    som = pysom.SOM(random_state=0).fit(X)
    few = cluster_groups(som, 30, som.place(X[:9], 30))
    assert few.colours == cluster_groups(som, 30).colours
    assert few.of_items.tolist() == som.clusters(30)[:9].tolist()


@pytest.mark.parametrize(
    "y",
    [
        [10, None, 9, None],
        ["10", np.nan, "09", np.nan],
        np.array([10, np.nan, 9, np.nan]),
        pd.array(["b", None, "a", None], "string"),
    ],
)
def test_items_without_a_class_are_grey_and_never_outvote_one(y):
    groups = class_groups(y, np.array([0, 0, 1, 0]), Grid((1, 3)))
    assert groups.of_items.tolist() == [1, 2, 0, 2]
    assert groups.of_units.tolist() == [1, 0, -1]
    assert (groups.names[-1], groups.colours[-1]) == ("(none)", MINOR)
