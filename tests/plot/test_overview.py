import io
import tracemalloc
from collections import defaultdict
from itertools import combinations
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import LineCollection
from matplotlib.colors import to_hex
from scipy import sparse
from sklearn.datasets import make_blobs

import pysom
from pysom.plot import explorer, overview
from pysom.plot.colours import PALETTE

MODELS = Path(__file__).parents[1] / "models"


def table_lines(figure):
    lines = defaultdict(list)
    for text in figure.axes[1].texts:
        if text.get_text():
            lines[round(text.get_position()[1], 1)].append(text.get_text())
    return [lines[place] for place in sorted(lines)]


@pytest.fixture(scope="module")
def customers():
    rng = np.random.default_rng(0)
    is_old = np.arange(300) < 100
    X = pd.DataFrame(
        {
            "age": np.where(is_old, 70, 30) + rng.integers(-2, 3, 300),
            "income": np.where(is_old, 20_000, 90_000),
            "town": np.where(is_old & (np.arange(300) % 4 > 0), "Ayr", "Ely"),
        }
    )
    left = pd.Series(np.arange(300) < 80, name="left").astype(int)
    return pysom.SOM(shape=(5, 5), random_state=0).fit(X), X, left


def test_a_table_has_each_clusters_size_share_of_the_rarer_class_and_profile(customers):
    som, X, left = customers
    heading, young, old, everyone = table_lines(overview(som, left, n_clusters=2))[:4]
    assert heading == ["cluster", "rows", "left = 1", "age", "income", "town = Ayr"]
    assert young[2:] == ["200", "0%", f"{X.age[100:].median():g}", "90k", "0%"]
    assert old[2:] == ["100", "80%", f"{X.age[:100].median():g}", "20k", "75%"]
    assert everyone[:3] == ["all", "300", "27%"]


def test_with_classes_a_colour_means_a_class_and_nothing_else(customers):
    som, _, left = customers
    figure = overview(som, left, n_clusters=5)
    legend = figure.axes[0].get_legend()
    assert legend.get_title().get_text() == "left"
    colours = {to_hex(patch.get_facecolor()) for patch in figure.axes[1].patches}
    colours |= {to_hex(c) for each in figure.axes[0].collections for c in each.get_facecolor()}
    assert colours & set(PALETTE) == {to_hex(each.get_facecolor()) for each in legend.get_patches()}


def test_small_clusters_go_into_other_and_the_page_stays_one_page():
    X, _ = make_blobs(1200, 30, centers=60, random_state=0)
    som = pysom.SOM(shape=(12, 12), random_state=0).fit(X)
    figure = overview(som, n_clusters=60)
    other = next(line for line in table_lines(figure) if line[0].startswith("other"))
    assert other[:2] == ["other: 36 smaller clusters", str((som.clusters(60) >= 24).sum())]
    assert figure.get_figheight() < 1.45 * figure.get_figwidth()
    figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in figure.axes[1].texts if not text.get_rotation()]
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
    assert max(text.get_window_extent().x1 for text in figure.axes[1].texts) <= figure.bbox.x1


def test_documents_have_their_traits(documents):
    som = pysom.TreeSOM(shape=(4, 4), random_state=0).fit(documents[0])
    first, line = som.describe()[0], table_lines(overview(som))[1]
    assert line[:3] == ["0", first.name, str(first.size)]
    assert line[3].startswith(first.traits[0])


def test_a_graph_with_classes_keeps_its_communities():
    som = pysom.GraphSOM(random_state=0).fit(nx.ring_of_cliques(4, 8))
    figure = overview(som, np.arange(32) % 2)
    figure.draw_without_rendering()
    ax = figure.axes[0]
    assert {text.get_text() for text in ax.texts if text.get_bbox_patch()} == {*"0123"}
    borders = next(each for each in ax.collections if isinstance(each, LineCollection))
    sides = som.unit_clusters()[som.grid_.pairs()]
    assert len(borders.get_segments()) == (sides[:, 0] != sides[:, 1]).sum()


def test_names_and_titles_stay_text():
    X = pd.DataFrame({r"$\bad{$": [0, 0, 1, 5], "b\0": [1, 2, 3, 4]})
    som = pysom.SOM(shape=(2, 2), random_state=0).fit(X)
    figure = overview(som, [r"$\x$", "b", "c", "b"], title=r"$\y$", class_name=r"$\z$")
    figure.savefig(io.BytesIO(), format="svg")
    assert figure.texts[0].get_text().startswith(r"$\y$: 4 rows")


def test_many_separate_pairs_take_little_memory():
    pairs = sparse.kron(sparse.identity(20_000), [[0, 1], [1, 0]], "csr")
    som = pysom.GraphSOM(random_state=0).fit(pairs)
    tracemalloc.start()
    overview(som)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60e6


@pytest.mark.parametrize(
    "path",
    sorted(path for path in MODELS.glob("v*/*SOM*.pysom") if "Classifier" not in path.name),
    ids=lambda path: f"{path.parent.name}-{path.stem}",
)
def test_a_saved_map_of_any_format_makes_a_picture_and_a_page(path):
    som = pysom.load(path)
    assert str((som.clusters() == 0).sum()) in table_lines(overview(som))[1]
    assert explorer(som).html.startswith("<!DOCTYPE html>")
