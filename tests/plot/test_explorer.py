"""The explorer in a real browser. One Chromium serves all of these tests."""

import shutil
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib import colormaps
from matplotlib.colors import to_hex
from page_visitor import Visitor
from scipy.spatial.distance import cdist
from sklearn.datasets import load_wine

import pysom
from pysom.cli import main
from pysom.files.writing import as_cell
from pysom.plot import Explorer, explorer
from pysom.plot.groups import cluster_groups
from pysom.plot.page import documents as trees
from pysom.plot.page import links

pytestmark = pytest.mark.processes
MARKUP = "</script><script>window.ran=1</script><img src=x onerror=window.ran=1> $title <!--"


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


def visiting(browser, folder, **options):
    page, faults = browser.new_page(offline=True, **options), []
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on(
        "request",
        lambda request: request.url.startswith(("file:", "blob:")) or faults.append(request),
    )
    yield Visitor(page, folder)
    page.close()
    assert not faults


@pytest.fixture
def visitor(browser, tmp_path):
    yield from visiting(browser, tmp_path, viewport={"width": 1200, "height": 760})


@pytest.fixture
def phone(browser, tmp_path):
    yield from visiting(browser, tmp_path, viewport={"width": 390, "height": 800}, has_touch=True)


@pytest.fixture(scope="module")
def archive(documents):
    X, y = documents
    som = pysom.TreeSOM(shape=(4, 5), topology="hexagonal", random_state=0).fit(X)
    return som, X, y, explorer(som, X, y)


@pytest.fixture(scope="module")
def wines():
    X, y = load_wine(return_X_y=True, as_frame=True)
    X.index = [f"wine {row}" for row in range(len(X))]
    som = pysom.SOM(shape=(4, 5), random_state=0).fit(X)
    return som, X, y, explorer(som, X, y, n_clusters=4)


@pytest.fixture(scope="module")
def network():
    G = nx.les_miserables_graph()
    G.add_edges_from([("Ann", "Bob"), ("Cy", "Di"), ("Di", "Ed")])
    G.add_node("Hermit")
    nx.set_node_attributes(G, {name: name[0] for name in G}, "initial")
    return pysom.GraphSOM(random_state=0).fit(G), G


def named_rows(names, classes=None):
    X = pd.DataFrame(np.random.default_rng(0).random((len(names), 2)), index=names)
    return explorer(pysom.SOM(shape=(2, 2), random_state=0).fit(X), X, classes)


def test_each_colouring_draws_another_picture(visitor, archive):
    visitor.open(archive[-1])
    pictures = set()
    for mode in ("Hits", "U-matrix", "Unusual", "Class"):
        visitor.press(mode)
        pictures.add(visitor.picture())
    assert len(pictures) == 4


def test_a_cluster_has_the_colour_of_the_static_pictures(visitor, wines):
    som = wines[0]
    visitor.open(wines[-1], "#colour=cluster&labels=false")
    groups = cluster_groups(som, 4)
    for unit in np.flatnonzero(som.hits_):
        point = visitor.point(som, unit)
        point["x"] += 0.44 * (visitor.point(som, 1)["x"] - visitor.point(som, 0)["x"])
        point["y"] += 0.3 * (visitor.point(som, 1)["x"] - visitor.point(som, 0)["x"])
        full = np.array(list(bytes.fromhex(groups.colours[groups.of_units[unit]][1:])))
        tint = list(bytes.fromhex(visitor.colour_at(point)[1:]))
        assert np.abs(255 - 0.3 * (255 - full) - tint).max() <= 1


def test_a_unit_lists_its_members_and_shift_adds_another(visitor, archive):
    som, X, y, page = archive
    first, second = np.flatnonzero(som.hits_)[[0, -1]]
    visitor.open(page).click_unit(som, first)
    assert visitor.heading() == f"Unit {first}"
    assert set(visitor.names("members")) <= set(X[som.labels_ == first].names)
    visitor.click_unit(som, second, modifiers=["Shift"])
    chosen = np.flatnonzero(np.isin(som.labels_, [first, second]))
    assert sorted((row["name"], row["class"]) for row in visitor.download()) == sorted(
        (X.names[item], str(y[item])) for item in chosen
    )


def test_a_document_opens_to_its_own_tree(visitor):
    X = pysom.Forest.from_strings(
        ["(a (b c) d d d)", "(a (b e))", "(x y)"], names=["one", "two", "three"]
    )
    visitor.open(explorer(pysom.TreeSOM(random_state=0).fit(X), X)).find("one")
    assert visitor[".tree"].inner_text().split("\n") == ["a", "b", "c", "d \u00d73"]
    assert visitor.names("related") == ["two", "three"]
    visitor[".related .name"].first.click()
    assert visitor[".tree"].inner_text().split("\n") == ["a", "b", "e"]
    visitor.press("← Back")
    visitor.frame.wait_for_selector("h2:text-is('one')")


def test_words_read_as_text_and_contents_can_be_searched(visitor, write):
    write("in/1.xml", "<note><to>Dear old Ann</to><b/></note>")
    X, _ = pysom.read_xml(write("in/2.xml", "<note><to>Bob</to></note>").parent, text=True)
    visitor.open(explorer(pysom.TreeSOM(random_state=0).fit(X), X))["#search"].fill("dear old")
    assert visitor.heading() == "0 documents found"
    visitor.press("Search their contents too")
    assert visitor.names("results") == X.names[:1]
    visitor["#search"].press("Enter")
    assert visitor[".tree .words"].inner_text().lower() == "dear old ann"


def test_trees_that_are_cut_short_say_so(visitor, monkeypatch):
    monkeypatch.setattr(trees, "MAX_CHILDREN", 16)
    X = pysom.Forest.from_strings([f"({root} {' '.join('abcdefghijkl')})" for root in "xy"])
    visitor.open(explorer(pysom.TreeSOM(random_state=0).fit(X), X), "#item=1")
    *lines, last = visitor[".tree"].inner_text().split("\n")
    assert lines == [*"yabcd"]
    assert last.startswith("… 8 more")


def test_the_typical_tree_is_of_the_commonest_class(visitor):
    X = pysom.Forest.from_strings(["(a b)", "(a b)", "(a c)", "(a d)", "(a e)"], names=[*"pqrst"])
    som = pysom.SOMSD(shape=(1, 1)).fit(X)
    visitor.open(explorer(som, X, ["few"] * 2 + ["many"] * 3)).click_unit(som, 0)
    assert visitor[".typical"].inner_text() == "r"


def test_a_row_opens_to_its_values_and_its_nearest_rows(visitor, wines):
    _, X, _, page = wines
    visitor.open(page).find("wine 17")
    assert [float(text) for text in visitor[".values .figure"].all_inner_texts()] == X.iloc[
        17
    ].tolist()
    assert visitor.names("related") == X.index[cdist(X, X)[17].argsort()[1:6]].tolist()


def test_any_column_colours_the_map(visitor, wines):
    som, X, _, page = wines
    visitor.open(page)
    assert visitor["#column option:enabled"].all_text_contents() == X.columns.tolist()
    visitor["#column"].select_option(label="hue")
    means = X["hue"].groupby(som.labels_).mean()
    assert visitor["#legend"].inner_text().split()[:2] == [
        f"{means.min():.3g}",
        f"{means.max():.3g}",
    ]
    ends = [
        visitor.colour_at(visitor.point(som, unit)) for unit in (means.idxmin(), means.idxmax())
    ]
    assert ends == [to_hex(colormaps["viridis"](share)) for share in (0.04, 0.96)]


def test_a_vertex_opens_to_its_neighbours(visitor, network):
    som, G = network
    visitor.open(explorer(som, G)).find("Cosette")
    weights = map(float, visitor[".related .figure"].all_inner_texts())
    shown = list(zip(visitor.names("related"), weights, strict=True))
    assert dict(shown) == {name: edge["weight"] for name, edge in G["Cosette"].items()}
    assert shown[0] == ("Valjean", 31)
    assert visitor[".values tr"].all_inner_texts() == ["initial\tC"]


def test_long_lists_of_neighbours_keep_the_strongest(visitor, network, monkeypatch):
    monkeypatch.setattr(links, "MAX_NEIGHBOURS", 10)
    visitor.open(explorer(*network)).find("Valjean")
    assert visitor.names("related")[:3] == ["Cosette", "Marius", "Javert"]
    assert "it has the 5 strongest" in visitor["#panel"].inner_text()
    assert visitor["h3:text-is('36 neighbours')"].count() == 1


def test_links_between_units_can_be_hidden(visitor, network):
    linked = visitor.open(explorer(network[0])).picture()
    visitor["#links"].uncheck()
    assert visitor.picture() != linked


@pytest.mark.parametrize("n_clusters", [None, 3])
def test_the_page_agrees_with_clusters_for_small_components_too(visitor, network, n_clusters):
    som, G = network
    visitor.open(explorer(som, G, "initial", n_clusters=n_clusters))
    clusters = dict(zip(som.names_, som.clusters(n_clusters).tolist(), strict=True))
    assert {row["vertex"]: int(row["cluster"]) for row in visitor.download()} == clusters
    for name in ("Ann", "Ed", "Hermit"):
        visitor.find(name)
        assert visitor[".facts td"].nth(1).inner_text().split()[0].rstrip(",") == str(
            clusters[name]
        )


def test_enter_opens_the_name_as_typed_and_marks_it_in_its_list(visitor):
    names = [f"item {number}" for number in range(900)] + ["advent", "Advent", "Adventé"]
    visitor.open(named_rows(names))
    for typed, opened in [("Advent",) * 2, ("advent",) * 2, ("ADVENTE", "Adventé")]:
        visitor.find(typed)
        assert visitor.heading() == opened
        assert visitor[".members [aria-current] .name"].all_text_contents() == [opened]


def test_a_legend_filter_and_a_search_hold_together(visitor, wines):
    som, X, y, page = wines
    visitor.open(page)["#legend button"].nth(1).click()
    visitor["#search"].fill("wine 5")
    assert visitor.names("results") == ["wine 59"]
    assert visitor["#legend [aria-pressed=true]"].inner_text() == "1 (71)"
    visitor["#legend button"].nth(0).click()
    assert sorted(visitor.names("results")) == [
        name for name in X.index[y == 0] if "wine 5" in name
    ]
    visitor.click_unit(som, som.labels_[5])
    assert "wine 5" in visitor[".found .name"].all_text_contents()
    assert all("wine 5" in name for name in visitor[".found .name"].all_text_contents())


def test_the_panel_starts_at_the_top_for_a_new_unit(visitor, archive):
    som = archive[0]
    first, second = np.argsort(-som.hits_)[:2]
    visitor.open(archive[-1]).click_unit(som, first)
    assert (
        visitor["#panel"].evaluate("panel => { panel.scrollTop = 99; return panel.scrollTop }") > 0
    )
    visitor.click_unit(som, second)
    assert visitor["#panel"].evaluate("panel => panel.scrollTop") == 0


def test_name_and_class_stay_apart_when_copied(visitor):
    visitor.open(named_rows(["ann", "bob"], ["cat", "dog"]), "#query=ann")
    copied = visitor[".results table"].evaluate(
        "list => { getSelection().selectAllChildren(list); return String(getSelection()) }"
    )
    assert copied.split() == ["ann", "cat"]


def test_the_keyboard_shows_its_focus_and_stops_at_the_edges(visitor, wines):
    visitor.open(wines[-1], "#units=5")["#zoom-fit"].focus()
    visitor.page.keyboard.press("Tab")
    assert visitor["#map:focus"].evaluate("map => getComputedStyle(map).outlineStyle") == "solid"
    reached = []
    for key in ("Left", "Up", "Up", "Right", "Down"):
        visitor.page.keyboard.press(f"Arrow{key}")
        reached.append(visitor.heading())
    assert reached == [f"Unit {unit}" for unit in (5, 0, 0, 1, 6)]


def test_zoom_keeps_what_is_under_the_pointer_and_a_drag_pans(visitor, wines):
    som, mouse = wines[0], visitor.page.mouse
    whole = visitor.open(wines[-1]).picture()
    point, box = visitor.point(som, 6), visitor["#map"].bounding_box()
    x, y = box["x"] + point["x"], box["y"] + point["y"]
    mouse.move(x, y)
    mouse.wheel(0, -300)
    visitor.frame.wait_for_selector("#map.zoomed")
    mouse.down()
    mouse.move(x - 150, y, steps=3)
    mouse.up()
    assert visitor.heading() == "4 clusters"
    mouse.move(x - 151, y)
    assert visitor["#tip b"].inner_text() == "Unit 6"
    visitor.press("Fit")
    assert visitor.picture() == whole


def test_labels_name_the_regions_and_never_overlap(visitor, network):
    som, G = network
    visitor.open(explorer(som, G, "initial"))
    for _ in range(2):
        boxes = visitor.wait()["#captions span"].evaluate_all(
            "labels => labels.map(label => label.getBoundingClientRect().toJSON())"
        )
        assert len(boxes) > 5
        for a, b in combinations(boxes, 2):
            assert (
                max(
                    a["left"] - b["right"],
                    b["left"] - a["right"],
                    a["top"] - b["bottom"],
                    b["top"] - a["bottom"],
                )
                >= 0
            )
        visitor.press("Zoom in")
    assert set(visitor["#captions .region"].all_text_contents()) <= {name[0] for name in G}


def test_the_view_survives_a_reload(visitor, wines):
    visitor.open(wines[-1]).press("Zoom in")
    visitor["#legend button"].first.click()
    visitor["#column"].select_option(label="hue")
    visitor.find("wine 3")
    before = visitor.picture(), visitor["#panel"].inner_text()
    visitor.page.reload()
    assert (visitor.picture(), visitor["#panel"].inner_text()) == before
    assert visitor["#search"].input_value() == "wine 3"


def test_the_address_of_another_map_opens_the_overview(visitor, wines):
    visitor.open(
        wines[-1], "#item=999&units=77,x&cluster=9&colour=odd&tab=odd&zoom=-3&x=1e99&column=99"
    )
    assert visitor.heading() == "4 clusters"


def test_names_stay_text_in_a_notebook_and_in_its_download(visitor):
    names = [MARKUP, "=1+1", " @a", "-5", 'a "b", c;=d\nnext', "__proto__", "\U0001f600"]
    X = pysom.Forest.from_objects(names, label=str, children=lambda _: [], names=names)
    som = pysom.TreeSOM(random_state=0).fit(X)
    visitor.open_in_notebook(explorer(som, X, names, title=MARKUP))
    rows = visitor.download()
    assert sorted((row["name"], row["class"]) for row in rows) == sorted(
        (as_cell(name),) * 2 for name in names
    )
    assert all(as_cell(row["cluster_name"]) == row["cluster_name"] for row in rows)
    visitor.find("window.ran")
    assert (
        visitor.heading() == visitor["h1"].inner_text() == visitor[".tree"].inner_text() == MARKUP
    )
    assert [frame.evaluate("window.ran") for frame in visitor.page.frames] == [None, None]


def test_a_notebook_keeps_the_view_and_its_own_history(visitor, wines):
    visitor.open_in_notebook(wines[-1]).find("wine 3")
    entries = visitor.page.evaluate("history.length")
    visitor[".related .name"].first.click()
    assert visitor.page.evaluate("history.length") == entries
    visitor.press("← Back")
    with visitor.frame.expect_navigation():
        visitor.frame.evaluate("location.reload()")
    assert visitor.wait().heading() == "wine 3"


def test_a_phone_shows_the_whole_legend_and_takes_taps(phone, wines):
    som, X, _, _ = wines
    phone.open(explorer(som, X, [f"a class with a long name {row % 11}" for row in range(len(X))]))
    assert phone["#legend button"].count() == 11
    assert phone["#legend"].evaluate("legend => legend.scrollHeight <= legend.clientHeight")
    phone["#map"].tap(position=phone.point(som, 7))
    assert phone.heading() == "Unit 7"
    assert 0 < phone["#panel h2"].bounding_box()["y"] < 800
    assert phone.page.evaluate("document.documentElement.scrollWidth") == 390


def test_two_fingers_zoom(phone, wines):
    box = phone.open(wines[-1])["#map"].bounding_box()
    touch = phone.page.context.new_cdp_session(phone.page)
    for kind, apart in [("touchStart", 30), ("touchMove", 60), ("touchMove", 90)]:
        points = [
            {"x": 195 + side * apart, "y": box["y"] + 150, "id": side + 1} for side in (-1, 1)
        ]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    phone.frame.wait_for_function("() => location.hash.includes('zoom=3')")


def test_every_one_of_100_000_items_is_found_and_opens(visitor):
    values = np.random.default_rng(0).random((100_000, 3)).round(3)
    X = pd.DataFrame(
        values, index=[f"архив/box {row % 97}/letter {row}.xml" for row in range(100_000)]
    )
    som = pysom.SOM(shape=(12, 12), n_epochs=3, random_state=0).fit(X)
    page = explorer(som, X)
    assert len(page.html) < 10_000_000
    visitor.open(page)["#search"].fill("LETTER")
    assert visitor.heading() == "100,000 rows found"
    assert visitor["#panel tr"].count() == 50
    rows = visitor.download()
    assert {row["name"]: int(row["cluster"]) for row in rows} == dict(
        zip(X.index, som.clusters(), strict=True)
    )
    visitor.find("letter 99999.")
    assert [float(text) for text in visitor[".values .figure"].all_inner_texts()] == values[
        -1
    ].tolist()
    assert len(visitor.names("related")) == 5


@pytest.mark.parametrize("kind", ["SOM", "KernelSOM", "MedianSOM", "SOMSD", "TreeSOM"])
def test_any_map_opens_without_its_items(visitor, kind):
    strings = [f"(a b{row % 7})" for row in range(30)]
    X = {"MedianSOM": 1 - np.eye(30), "SOMSD": strings, "TreeSOM": strings}.get(kind, np.eye(30))
    som = getattr(pysom, kind)(shape=(3, 4), random_state=0).fit(X)
    visitor.open(explorer(som)).find("29")
    assert visitor[".facts tr"].nth(1).inner_text().split() == ["Unit", str(som.labels_[29])]


@pytest.fixture(scope="module")
def survey():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"height": rng.normal(170, 5, 400).round(), "weight": rng.normal(70, 5, 400).round()}
    )
    X["town"] = rng.choice(["Ayr", "Ely"], 400)
    X.loc[7, "height"], X.loc[8, "weight"] = 99999, np.nan
    som = pysom.SOM(shape=(5, 5), random_state=0).fit(X)
    return som, X, explorer(som, X)


def test_a_wild_row_heads_the_unusual_with_its_reason_and_spares_the_colours(visitor, survey):
    visitor.open(survey[-1]).press("Most unusual")
    assert visitor.names("unusual")[0] == "7"
    assert visitor[".unusual td.note"].first.inner_text().startswith("height is 99999, against 1")
    visitor["#column"].select_option(label="height")
    least, _, most = visitor["#legend"].inner_text().removeprefix("≤ ").split()[:3]
    assert 150 < float(least) < float(most) < 190


def test_a_row_shows_its_gaps_and_categories(visitor, survey):
    _, X, page = survey
    visitor.open(page, "#item=8")
    rows = [text.split() for text in visitor[".values tr"].all_inner_texts()]
    assert rows == [["height", f"{X.height[8]:g}"], ["weight", "missing"], ["town", X.town[8]]]


def test_a_cluster_opens_to_its_traits_classes_and_members(visitor, wines):
    som, X, y, page = wines
    cluster, is_member = som.describe(4)[1], som.clusters(4) == 1
    visitor.open(page)[".clusters td .link"].nth(1).click()
    assert visitor.heading() == cluster.name
    assert visitor[".traits li"].all_text_contents() == cluster.traits
    shares = [text.split() for text in visitor[".of-class tr"].all_inner_texts()]
    assert {int(name): int(count) for name, count in shares} == y[
        is_member
    ].value_counts().to_dict()
    assert sorted(row["name"] for row in visitor.download()) == sorted(X.index[is_member])


def test_the_arrows_go_round_a_torus(visitor):
    X = np.random.default_rng(0).random((50, 2))
    visitor.open(explorer(pysom.SOM(shape=(4, 5), toroidal=True).fit(X), X), "#units=5")
    visitor["#map"].press("ArrowLeft")
    assert visitor.heading() == "Unit 9"


def test_an_unusual_document_has_the_models_reasons_and_look_alikes(visitor, archive):
    som, X, _, page = archive
    oddest = int(som.score_samples().argmin())
    visitor.open(page).press("Most unusual")
    visitor[".unusual .name"].first.click()
    assert visitor.heading() == X.names[oddest]
    assert visitor[".reasons"].text_content() == str(som.explain(X[oddest])[0])
    assert visitor.names("related") == X[som.kneighbors()[1][oddest]].names


def test_new_documents_resemble_each_other_in_the_training_clusters(visitor, archive):
    som, X, _, _ = archive
    visitor.open(explorer(som, X[:4]), "#item=0")
    assert sorted(visitor.names("related")) == sorted(X.names[1:4])
    clusters = dict(zip(X.names[:4], som.unit_clusters()[som.predict(X[:4])], strict=True))
    assert {row["name"]: int(row["cluster"]) for row in visitor.download()} == clusters


@pytest.mark.parametrize("command", ["documents", "table", "graph"])
def test_the_download_equals_the_commands_table(visitor, corpus, wines, network, tmp_path, command):
    wines[1].assign(kind=wines[2].to_numpy()).to_csv(tmp_path / "wines.csv")
    nx.write_gml(network[1], tmp_path / "people.gml")
    arguments = {
        "documents": ["map", corpus],
        "table": ["map", tmp_path / "wines.csv", "--class-attribute", "kind"],
        "graph": ["graph", tmp_path / "people.gml"],
    }[command]
    outputs = ["-o", tmp_path / "out.html", "-o", tmp_path / "out.csv", "-q"]
    assert main([*map(str, arguments + outputs)]) == 0
    visitor.open(Explorer((tmp_path / "out.html").read_text("utf-8")))
    shown = pd.DataFrame(visitor.download()).pipe(lambda rows: rows.set_index(rows.columns[0]))
    written = pd.read_csv(tmp_path / "out.csv", dtype=str, index_col=0)
    shared = shown.columns.intersection(written.columns)
    assert {"unit", "cluster"} <= set(shared)
    numeric = {"score": float} if "score" in shared else {}
    pd.testing.assert_frame_equal(
        shown.loc[written.index, shared].astype(numeric),
        written[shared].astype(numeric),
        check_exact=True,
    )
