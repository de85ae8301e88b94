"""What the maps on matrices share with every other map."""

import numpy as np
import pandas as pd
import pytest

from pysom import KernelSOM, MedianSOM, RelationalSOM

every_map = pytest.mark.parametrize(
    ("kind", "measure"),
    [
        (KernelSOM, {"kernel": "linear"}),
        (RelationalSOM, {"metric": "sqeuclidean"}),
        (MedianSOM, {"metric": "sqeuclidean"}),
    ],
)


@every_map
@pytest.mark.parametrize("size", [450, 1500])
def test_an_item_lies_in_its_unit_on_the_side_of_its_neighbours(kind, measure, size):
    X = np.random.default_rng(0).random((size, 2))
    som = kind(shape=(5, 5), random_state=0, **measure).fit(X)
    centres = som.grid_.positions[som.labels_]
    assert np.abs(som.positions_ - centres).max() < 0.5
    nearest = np.argsort(np.linalg.norm(X[:, None] - X, axis=2), axis=1)[:, 1:9]
    pulls = centres[nearest].mean(axis=1) - centres
    agreement = (pulls * (som.positions_ - centres)).sum(axis=1)[pulls.any(axis=1)]
    assert (agreement > 0).mean() > 0.7


@every_map
def test_clusters_have_the_number_asked_for_and_named_examples(kind, measure):
    X = pd.DataFrame({"x": [0, 1, 2, 50, 51, 52, 90, 91]}, index=list("abcdefgh"))
    clusters = kind(shape=(2, 3), n_clusters=2, random_state=0, **measure).fit(X).describe()
    assert [sorted(cluster.examples) for cluster in clusters] == [list("defgh"), list("abc")]


@every_map
def test_one_item_has_a_position(kind, measure):
    assert kind(shape=(1, 1), **measure).fit([[1.0]]).positions_.tolist() == [[0, 0]]
