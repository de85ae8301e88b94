import io
import warnings
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from lxml import etree
from matplotlib import pyplot, rc_context
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from sklearn.datasets import make_blobs

import pysom
from pysom import plot
from pysom.plot.groups import cluster_groups

AWKWARD = ["$x$", r"$\bad{$", "</text>", "_hidden", "a\0b"]


def svg_texts(ax):
    with rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(buffer := io.BytesIO(), format="svg")
    return "\n".join(
        text.text for text in etree.fromstring(buffer.getvalue()).iter("{*}text") if text.text
    )


@pytest.mark.parametrize("topology", ["rectangular", "hexagonal"])
@pytest.mark.parametrize("kind", ["SOM", "MedianSOM", "SOMSD", "GraphSOM"])
def test_any_map_draws_on_the_given_axes(kind, topology):
    points = np.random.default_rng(0).random((30, 3))
    X = {
        "SOM": points,
        "MedianSOM": 1 - np.eye(30),
        "SOMSD": [f"(a b{i % 7})" for i in range(30)],
        "GraphSOM": nx.gnm_random_graph(30, 25, 0),
    }[kind]
    som = getattr(pysom, kind)(shape=(3, 4), topology=topology, random_state=0).fit(X)
    drawn = {}
    for draw in (plot.u_matrix, plot.hits, plot.clusters, plot.cluster_borders, plot.history):
        drawn[draw] = Figure().subplots()
        assert draw(som, ax=drawn[draw]) is drawn[draw]
        drawn[draw].figure.savefig(io.BytesIO(), dpi=30)
    assert_allclose(drawn[plot.u_matrix].collections[0].get_array(), som.u_matrix().ravel())
    assert_allclose(drawn[plot.hits].collections[0].get_array().filled(0), som.hits_)
    groups = som.unit_clusters()[som.grid_.pairs()]
    assert (
        len(drawn[plot.cluster_borders].collections[-1].get_segments())
        == (groups[:, 0] != groups[:, 1]).sum()
    )


def test_without_axes_a_figure_is_made():
    som = pysom.SOM().fit(pd.DataFrame({"$a$": [0, 1, 2], "b": [5, 3, 1]}))
    ax = plot.component_plane(som, "$a$")
    pyplot.close(ax.figure)
    assert "$a$" in svg_texts(ax)
    assert_allclose(ax.collections[0].get_array(), som.codebook_[:, 0])


def test_names_stay_text():
    som = pysom.SOM(shape=(3, 3), random_state=0).fit(np.eye(5))
    graph = nx.path_graph(AWKWARD)
    graph_som = pysom.GraphSOM(shape=(5, 5), random_state=0).fit(graph)
    tree = pysom.Forest.from_dags([nx.path_graph(AWKWARD, nx.DiGraph)], names=["$x$"])
    tree_som = pysom.SOMSD(shape=(5, 5)).fit(tree)
    for draw in (
        lambda ax: plot.classes(som, AWKWARD, ax=ax),
        lambda ax: plot.graph(graph_som, AWKWARD, ax=ax),
        lambda ax: plot.vertices(graph_som, graph, AWKWARD, ax=ax),
        lambda ax: plot.tree(tree_som, tree, ax=ax),
    ):
        texts = svg_texts(draw(Figure().subplots()))
        assert all(name.replace("\0", " ") in texts for name in AWKWARD)


def test_masks_show_the_features(documents):
    X, y = documents
    mask = pysom.ActivationMask(pysom.SOMSD(shape=(9, 9)), random_state=0).fit(X)
    ax = plot.compare_masks(
        mask, X[0], X[y == y[0]], titles=("$one$", "all"), ax=Figure().subplots()
    )
    assert "$one$" in svg_texts(ax)
    for cells, trees in zip(ax.collections, (X[0], X[y == y[0]]), strict=True):
        assert_allclose(cells.get_array().filled(0), mask.transform(trees).toarray().mean(axis=0))


def test_labels_never_overlap_and_70_classes_are_all_named():
    X, y = make_blobs(1500, 8, centers=70, random_state=0)
    graph_som = pysom.GraphSOM(random_state=0).fit(nx.les_miserables_graph())
    classes = plot.classes(pysom.SOM(random_state=0).fit(X), y, ax=Figure().subplots())
    assert len(classes.get_legend().get_texts()) == 70
    for ax in (
        classes,
        *(draw(graph_som, ax=Figure().subplots()) for draw in (plot.graph, plot.vertices)),
    ):
        ax.figure.draw_without_rendering()
        boxes = [text.get_window_extent() for text in ax.texts if text.get_visible()]
        assert len(boxes) > 12
        assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))


def test_long_names_at_the_edge_stay_inside_the_frame():
    graph = nx.relabel_nodes(nx.ring_of_cliques(8, 6), "a rather long name {}".format)
    ax = plot.graph(pysom.GraphSOM(random_state=0).fit(graph), ax=Figure().subplots())
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in ax.texts if text.get_visible()]
    assert ax.bbox.x0 <= min(box.x0 for box in boxes) < max(box.x1 for box in boxes) <= ax.bbox.x1


def visible_texts(ax):
    ax.figure.draw_without_rendering()
    return [text for text in ax.texts if text.get_visible()]


@pytest.mark.parametrize("discs", ["units", "communities"])
def test_names_are_whole_and_stand_clear_of_the_discs(discs):
    graph = nx.relabel_nodes(nx.ring_of_cliques(8, 6), "the rather long name of {}".format)
    som = pysom.GraphSOM(random_state=0).fit(graph)
    ax = plot.graph(som, discs=discs, n_names=1, ax=Figure(figsize=(12, 9)).subplots())
    texts = [text for text in visible_texts(ax) if not text.get_text().isdigit()]
    names = [f"{at}. {name}" for at, name in enumerate(cluster_groups(som, None).names)]
    names = som.names_ if discs == "units" else names
    assert len(texts) >= 8
    assert {" ".join(text.get_text().split()) for text in texts} <= set(names)
    outlines = [ax.transData.transform_path(path) for path in ax.collections[-1].get_paths()]
    assert not any(
        path.intersects_bbox(text.get_window_extent()) for path in outlines for text in texts
    )


def test_a_large_graph_is_drawn_as_communities_and_their_ties():
    som = pysom.GraphSOM(shape=(18, 18), random_state=0).fit(nx.grid_2d_graph(50, 50))
    ax = plot.graph(som, n_clusters=9, ax=Figure().subplots())
    assert ax.get_title().startswith("2,500 vertices in 9 communities")
    ties, discs = ax.collections[-2:]
    assert len(ties.get_segments()) >= 8
    areas = np.array([path.get_extents().width ** 2 for path in discs.get_paths()])
    assert_allclose(areas / areas.sum(), np.bincount(som.clusters(9)) / 2500, rtol=1e-3)


def test_every_region_bears_its_name_or_its_number():
    X, _ = make_blobs(1500, 8, centers=40, random_state=0)
    som = pysom.SOM(random_state=0).fit(X)
    ax = plot.clusters(som, 40, ax=Figure(figsize=(7, 6)).subplots())
    shown = {"".join(text.get_text().split()) for text in visible_texts(ax)}
    legend = [text.get_text() for text in ax.get_legend().get_texts()]
    for number, name in enumerate(cluster_groups(som, 40).names):
        assert shown & {"".join(f"{number}.{name}".split()), str(number)}
        assert name in legend[number]


def test_characters_that_the_font_lacks_come_from_another_or_raise_one_warning():
    som = pysom.SOM(shape=(3, 3), random_state=0).fit(np.eye(3))
    # matplotlib's STIX has the script letter; no font has the unassigned characters.
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        ax = plot.classes(som, ["\U0001d49c", "b\u0378", "c\u0379"], ax=Figure().subplots())
        shown = {text.get_text() for text in visible_texts(ax)}
    assert shown == {"\U0001d49c", "b\ufffd", "c\ufffd"}
    assert [str(each.message)[:17] for each in caught] == ["No installed font"]


@pytest.mark.filterwarnings("error:Glyph")
def test_columns_and_nodes_get_their_characters_from_another_font_too():
    letter = "\U0001d49c"
    table = pd.DataFrame(np.eye(3), columns=[letter, "b", "c"])
    planes = plot.component_planes(pysom.SOM(shape=(3, 3), random_state=0).fit(table))
    tree = f"({letter} b)"
    som = pysom.SOMSD(shape=(3, 3), random_state=0).fit([tree])
    outline = plot.tree(som, tree, ax=Figure().subplots())
    mask = plot.activation_mask(som, tree, title=letter, ax=Figure().subplots())
    for ax in (planes.axes[0], outline, mask):
        assert letter in svg_texts(ax)


def test_a_wild_row_does_not_take_up_the_colours():
    X = np.vstack([make_blobs(500, 3, random_state=0)[0], [1e9, 0, 0]])
    som = pysom.SOM(random_state=0).fit(X)
    for draw in (plot.u_matrix, plot.component_plane):
        assert draw(som, ax=Figure().subplots()).collections[0].norm.vmax < 20
