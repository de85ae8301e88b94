"""The explorer in real browsers."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from browsers import Chromium, until
from matplotlib import colormaps
from matplotlib.colors import to_hex
from scipy.spatial.distance import cdist

import pysom
from pysom.files.writing import as_cell
from pysom.plot import explorer
from pysom.plot.groups import cluster_groups
from pysom.plot.page import documents, links

pytestmark = pytest.mark.processes
MARKUP = "</script><script>window.ran=1</script><img src=x onerror=window.ran=1> $title <!--"


def named_rows(names, classes=None):
    X = pd.DataFrame(np.random.default_rng(0).random((len(names), 2)), index=names)
    return explorer(pysom.SOM(shape=(2, 2), random_state=0).fit(X), X, classes)


def page_of(X):
    return explorer(pysom.TreeSOM(random_state=0).fit(X), X)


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
        full = np.array(list(bytes.fromhex(groups.colours[groups.of_units[unit]][1:])))
        tint = list(bytes.fromhex(visitor.colour_at(visitor.point(som, unit, (0.44, 0.3)))[1:]))
        assert np.abs(255 - 0.3 * (255 - full) - tint).max() <= 1


def test_a_unit_lists_its_members_and_shift_adds_another(visitor, archive):
    som, X, y, page = archive
    first, second = np.flatnonzero(som.hits_)[[0, -1]]
    visitor.open(page).click_unit(som, first)
    assert visitor.heading() == f"Unit {first}"
    assert set(visitor.names("members")) <= set(X[som.labels_ == first].names)
    visitor.click_unit(som, second, shift=True)
    chosen = np.flatnonzero(np.isin(som.labels_, [first, second]))
    assert sorted((row["name"], row["class"]) for row in visitor.download()) == sorted(
        (X.names[item], str(y[item])) for item in chosen
    )


def test_a_document_opens_to_its_own_tree(visitor):
    strings = ["(a (b c) d d d)", "(a (b e))", "(x y)"]
    visitor.open(page_of(pysom.Forest.from_strings(strings, names=["one", "two", "three"])))
    visitor.find("one")
    assert visitor.text(".tree").split("\n") == ["a", "b", "c", "d \u00d73"]
    assert visitor.names("related") == ["two", "three"]
    visitor.click(".related .name")
    assert visitor.text(".tree").split("\n") == ["a", "b", "e"]
    visitor.go_back()
    assert visitor.heading() == "one"


@pytest.mark.parametrize(
    ("name", "content", "text"),
    [
        ("f.py", "def f(x):\n    return x  # same", "def f(x):\n    return x  # same"),
        ("f.html", "<h1>Hi</h1><p class=x>A <b>bold</b> word", "Hi\nA bold word"),
    ],
)
def test_readable_text_comes_first_with_the_tree_behind_it(visitor, write, name, content, text):
    X, _ = pysom.read(write(name, content), text=True, attributes=True)
    visitor.open(page_of(X), "#item=0")
    assert visitor.texts("h2 + .text") == [text]
    assert not visitor.texts(".tree")
    visitor.click(".behind summary")
    assert until(lambda: visitor.texts(".tree"))


def test_a_deep_tree_stays_readable(visitor, write):
    X, _ = pysom.read(write("a.xml", "<a>" * 45 + "some words" + "</a>" * 45), text=True)
    visitor.open(page_of(X), "#item=0")
    assert visitor.boxes(".tree .words")[0]["height"] < 20


def test_trees_that_are_cut_short_say_so(visitor, monkeypatch):
    monkeypatch.setattr(documents, "MAX_CHILDREN", 16)
    X = pysom.Forest.from_strings([f"({root} {' '.join('abcdefghijkl')})" for root in "xy"])
    *lines, last = visitor.open(page_of(X), "#item=1").text(".tree").split("\n")
    assert lines == [*"yabcd"]
    assert last.startswith("… 8 more")


def test_the_typical_tree_is_of_the_commonest_class(visitor):
    X = pysom.Forest.from_strings(["(a b)", "(a b)", "(a c)", "(a d)", "(a e)"], names=[*"pqrst"])
    som = pysom.SOMSD(shape=(1, 1)).fit(X)
    visitor.open(explorer(som, X, ["few"] * 2 + ["many"] * 3)).click_unit(som, 0)
    assert visitor.text(".typical") == "r"


def test_a_row_opens_to_its_values_and_its_nearest_rows(visitor, wines):
    _, X, _, page = wines
    visitor.open(page).find("wine 17")
    assert [*map(float, visitor.texts(".values .figure"))] == X.iloc[17].tolist()
    assert visitor.names("related") == X.index[cdist(X, X)[17].argsort()[1:6]].tolist()


def test_any_column_colours_the_map(visitor, wines):
    som, X, _, page = wines
    assert visitor.open(page).each("#column option:enabled", "it.text") == X.columns.tolist()
    visitor.colour_by("hue")
    means = X["hue"].groupby(som.labels_).mean()
    assert visitor.text("#legend").split()[:2] == [f"{means.min():.3g}", f"{means.max():.3g}"]
    points = [visitor.point(som, unit) for unit in (means.idxmin(), means.idxmax())]
    ends = [to_hex(colormaps["viridis"](share)) for share in (0.04, 0.96)]
    assert [*map(visitor.colour_at, points)] == ends


def test_a_vertex_opens_to_its_neighbours(visitor, network):
    som, G = network
    visitor.open(explorer(som, G)).find("Cosette")
    weights = map(float, visitor.texts(".related td.figure"))
    shown = list(zip(visitor.names("related"), weights, strict=True))
    assert dict(shown) == {name: edge["weight"] for name, edge in G["Cosette"].items()}
    assert shown[0] == ("Valjean", 31)
    assert visitor.texts(".values td") == ["initial", "C"]


def test_long_lists_of_neighbours_keep_the_strongest(visitor, network, monkeypatch):
    monkeypatch.setattr(links, "MAX_NEIGHBOURS", 10)
    visitor.open(explorer(*network)).find("Valjean")
    assert visitor.names("related")[:3] == ["Cosette", "Marius", "Javert"]
    assert "it has the 5 strongest" in visitor.text("#panel")
    assert "36 neighbours" in visitor.texts("h3")


def test_links_between_units_can_be_hidden(visitor, network):
    linked = visitor.open(explorer(network[0])).picture()
    visitor.click("#links")
    assert visitor.picture() != linked


@pytest.mark.parametrize("n_clusters", [None, 3])
def test_the_page_agrees_with_clusters_for_small_components_too(visitor, network, n_clusters):
    som, G = network
    visitor.open(explorer(som, G, "initial", n_clusters=n_clusters))
    clusters = dict(zip(som.names_, som.clusters(n_clusters).tolist(), strict=True))
    assert {row["vertex"]: int(row["cluster"]) for row in visitor.download()} == clusters
    for name in ("Ann", "Ed", "Hermit"):
        visitor.find(name)
        assert visitor.texts(".facts td")[1].split()[0].rstrip(",") == str(clusters[name])


def test_enter_opens_the_name_as_typed_and_marks_it_in_its_list(visitor):
    names = [f"item {number}" for number in range(900)] + ["advent", "Advent", "Adventé"]
    visitor.open(named_rows(names))
    for typed, opened in [("Advent",) * 2, ("advent",) * 2, ("ADVENTE", "Adventé")]:
        visitor.find(typed)
        assert visitor.heading() == opened
        assert visitor.texts(".members [aria-current] .name") == [opened]


def test_the_panel_starts_at_the_top_for_a_new_unit(visitor, archive):
    som = archive[0]
    first, second = np.argsort(-som.hits_)[:2]
    visitor.open(archive[-1]).click_unit(som, first)
    assert visitor.each("#view", "(it.scrollTop = 99, it.scrollTop)") == [99]
    visitor.click_unit(som, second)
    assert visitor.each("#view", "it.scrollTop") == [0]


@pytest.mark.parametrize("screen", ["visitor", "phone"])
def test_back_returns_to_the_same_row_of_a_long_list(browser, request, screen, wines):
    visitor = request.getfixturevalue(screen).open(wines[-1], "#tab=all")
    visitor.press("Show more (128 left)")
    visitor.each(".members tbody tr:nth-child(80)", "it.scrollIntoView({ block: 'center' })")
    before = visitor.boxes(".members .name")[79]
    visitor.click(".members .name", 79)
    visitor.go_back()
    assert visitor.wait().boxes(".members .name")[79] == pytest.approx(before, abs=1)


def test_shift_tab_keeps_the_focus_clear_of_the_bar(visitor, wines):
    visitor.open(wines[-1], "#tab=all").each(".members tr:last-child .name", "it.focus()")
    for _ in range(35):
        visitor.key("Shift", "Tab")
        assert visitor.boxes(":focus")[0]["top"] >= visitor.boxes("#bar")[0]["bottom"] - 1


def test_name_and_class_stay_apart_when_copied(visitor):
    visitor.open(named_rows(["ann", "bob"], ["cat", "dog"]), "#query=ann")
    copy = "(getSelection().selectAllChildren(it), String(getSelection()))"
    assert visitor.each(".results tbody", copy)[0].split() == ["ann", "cat"]


def test_the_keyboard_shows_its_focus_and_stops_at_the_edges(visitor, wines):
    visitor.open(wines[-1], "#units=5").each("#zoom-fit", "it.focus()")
    visitor.key("Tab")
    assert visitor.each("#map:focus", "getComputedStyle(it).outlineStyle") == ["solid"]
    reached = []
    for key in ("Left", "Up", "Up", "Right", "Down"):
        visitor.key(f"Arrow{key}")
        reached.append(visitor.heading())
    assert reached == [f"Unit {unit}" for unit in (5, 0, 0, 1, 6)]


def test_zoom_keeps_what_is_under_the_pointer_and_a_drag_pans(visitor, wines):
    whole = visitor.open(wines[-1]).picture()
    x, y = visitor.point(wines[0], 6)
    visitor.browser.mouse((x, y), -300)
    until(lambda: visitor.texts("#map.zoomed"))
    visitor.browser.mouse((x, y), "down", (x - 70, y), (x - 150, y), "up", (x - 151, y))
    assert visitor.heading() == "4 clusters"
    assert visitor.text("#tip b") == "Unit 6"
    visitor.press("Fit")
    assert visitor.picture() == whole


def test_an_item_that_was_found_stays_in_view_when_zooming(visitor, wines):
    som, X, _, page = wines
    name = X.index[som.labels_.argmax()]
    visitor.open(page).find(name)
    for _ in range(4):
        visitor.press("Zoom in")
    assert name in visitor.wait().texts("#captions span")


def test_labels_name_the_clusters_and_never_overlap(visitor, network):
    som, G = network
    visitor.open(explorer(som, G, "initial"))
    for _ in range(2):
        boxes = visitor.wait().boxes("#captions span")
        assert len(boxes) > 5
        for a, b in combinations(boxes, 2):
            across = max(a["left"] - b["right"], b["left"] - a["right"])
            assert max(across, a["top"] - b["bottom"], b["top"] - a["bottom"]) >= 0
        visitor.press("Zoom in")
    names = {" ".join(text.split()) for text in visitor.texts("#captions .region")}
    assert names & {cluster.name for cluster in som.describe()}


def test_the_view_survives_a_reload(visitor, wines):
    visitor.open(wines[-1]).press("Zoom in")
    visitor.click("#legend button")
    visitor.colour_by("hue")
    visitor.find("wine 3")
    until(lambda: visitor.run("() => location.hash.includes('item')"))
    before = visitor.picture(), visitor.text("#view")
    visitor.browser.reload()
    assert (visitor.picture(), visitor.text("#view")) == before
    assert visitor.each("#search", "it.value") == ["wine 3"]


def test_the_address_of_another_map_opens_the_overview(visitor, wines):
    address = "#item=999&units=77,x&cluster=9&colour=odd&tab=odd&zoom=-3&x=1e99&column=99"
    assert visitor.open(wines[-1], address).heading() == "4 clusters"


def test_names_stay_text_in_a_notebook_and_in_its_download(visitor):
    names = [MARKUP, "=1+1", " @a", "-5", 'a "b", c;=d\nnext', "__proto__", "\U0001f600"]
    X = pysom.Forest.from_objects(names, label=str, children=lambda _: [], names=names)
    som = pysom.TreeSOM(random_state=0).fit(X)
    visitor.open_in_notebook(explorer(som, X, names, title=MARKUP, class_name="=A1"))
    rows = visitor.download()
    assert sorted((row["name"], row["'=A1"]) for row in rows) == sorted(
        (as_cell(name),) * 2 for name in names
    )
    assert all(as_cell(row["cluster_name"]) == row["cluster_name"] for row in rows)
    visitor.find("window.ran")
    assert visitor.heading() == visitor.text("h1") == visitor.text(".tree") == MARKUP
    assert visitor.run("() => window.ran") is None


def test_a_notebook_keeps_the_view_and_its_own_history(visitor, wines):
    visitor.open_in_notebook(wines[-1]).find("wine 3")
    entries = visitor.run("() => history.length")
    visitor.click(".related .name")
    assert visitor.run("() => history.length") == entries
    visitor.go_back()
    assert visitor.heading() == "wine 3"
    assert "item=3" in visitor.run("() => window.name")


def test_a_phone_shows_the_whole_legend_and_what_was_tapped_or_found(phone, wines):
    som, X, _, _ = wines
    phone.open(explorer(som, X, [f"a class with a long name {row % 11}" for row in range(len(X))]))
    assert len(phone.texts("#legend button")) == 11
    assert phone.each("#legend", "it.scrollHeight <= it.clientHeight") == [True]
    phone.click_unit(som, 7)
    assert phone.heading() == "Unit 7"
    assert 0 < phone.boxes("#panel h2")[0]["y"] < 800
    assert phone.each("html", "it.scrollWidth <= innerWidth") == [True]
    phone.search("wine 17")
    assert 0 < phone.boxes("#search")[0]["y"] < phone.boxes(".results .name")[0]["y"] < 400


def test_two_fingers_zoom(browser, phone, wines):
    if not isinstance(browser, Chromium):
        pytest.skip("Only Chromium is sent touches")
    box = phone.open(wines[-1]).boxes("#map")[0]
    touch = browser.page.context.new_cdp_session(browser.page)
    for kind, apart in [("touchStart", 30), ("touchMove", 60), ("touchMove", 90)]:
        points = [
            {"x": 195 + side * apart, "y": box["y"] + 150, "id": side + 1} for side in (-1, 1)
        ]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert until(lambda: phone.run("() => location.hash.includes('zoom=3')"))


@pytest.fixture(scope="module")
def letters():
    values = np.random.default_rng(0).random((100_000, 3)).round(3)
    names = [f"архив/box {row % 97}/letter {row}.xml" for row in range(100_000)]
    X = pd.DataFrame(values, index=names)
    som = pysom.SOM(shape=(12, 12), n_epochs=3, random_state=0).fit(X)
    return som, X, explorer(som, X)


def test_every_one_of_100_000_items_is_found_and_opens(visitor, letters):
    som, X, page = letters
    assert len(page.html) < 10_000_000
    visitor.open(page).search("LETTER")
    assert visitor.heading() == "100,000 rows found"
    assert len(visitor.texts("#panel tr")) < 50
    assert {row["name"]: int(row["cluster"]) for row in visitor.download()} == dict(
        zip(X.index, som.clusters(), strict=True)
    )
    visitor.find("letter 99999.")
    assert [*map(float, visitor.texts(".values .figure"))] == X.iloc[-1].tolist()
    assert len(visitor.names("related")) == 5


@pytest.mark.parametrize("kind", ["SOM", "KernelSOM", "MedianSOM", "SOMSD", "TreeSOM"])
def test_any_map_opens_without_its_items(visitor, kind):
    strings = [f"(a b{row % 7})" for row in range(30)]
    X = {"MedianSOM": 1 - np.eye(30), "SOMSD": strings, "TreeSOM": strings}.get(kind, np.eye(30))
    som = getattr(pysom, kind)(shape=(3, 4), random_state=0).fit(X)
    visitor.open(explorer(som), "#cluster=0").press("Overview")
    visitor.find("29")
    assert visitor.texts(".facts td")[2:4] == ["Unit", str(som.labels_[29])]


@pytest.fixture(scope="module")
def survey():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"height": rng.normal(170, 5, 400).round(), "weight": rng.normal(70, 5, 400).round()}
    )
    X["town"] = rng.choice(["Ayr", "Ely"], 400)
    X.loc[7, "height"], X.loc[8, "weight"], X.loc[9] = 99999, np.nan, np.nan
    som = pysom.SOM(shape=(5, 5), random_state=0).fit(X)
    return som, X, explorer(som, X)


def test_a_wild_row_heads_the_unusual_with_its_reason_and_spares_the_colours(visitor, survey):
    visitor.open(survey[-1]).press("Most unusual")
    assert visitor.names("unusual")[0] == "7"
    assert visitor.text(".unusual td.note") == str(survey[0].explain(survey[1], [7])[0])
    visitor.colour_by("height")
    least, _, most = visitor.text("#legend").removeprefix("≤ ").split()[:3]
    assert 150 < float(least) < float(most) < 190


def test_a_row_shows_its_gaps_and_categories(visitor, survey):
    _, X, page = survey
    rows = [text.split() for text in visitor.open(page, "#item=8").texts(".values tr")]
    assert rows == [["height", f"{X.height[8]:g}"], ["weight", "missing"], ["town", X.town[8]]]


def test_a_row_with_no_value_has_no_cluster_and_comes_last(visitor, survey):
    last = visitor.open(survey[-1]).download()[-1]
    assert {name: cell for name, cell in last.items() if cell} == {"name": "9"}


def test_a_cluster_opens_to_its_traits_classes_and_members(visitor, wines):
    som, X, y, page = wines
    cluster, is_member = som.describe(4)[1], som.clusters(4) == 1
    visitor.open(page).click(".clusters td .link", 1)
    assert (visitor.heading(), visitor.traits()) == (cluster.name, cluster.traits)
    shares = [text.split() for text in visitor.texts(".of-class tr")]
    counts = y[is_member].value_counts().to_dict()
    assert {int(name): int(count) for name, count, _ in shares} == counts
    assert sorted(row["name"] for row in visitor.download()) == sorted(X.index[is_member])


def test_the_arrows_go_round_a_torus(visitor):
    X = np.random.default_rng(0).random((50, 2))
    visitor.open(explorer(pysom.SOM(shape=(4, 5), toroidal=True).fit(X), X), "#units=5")
    visitor.each("#map", "it.focus()")
    visitor.key("ArrowLeft")
    assert visitor.heading() == "Unit 9"


def test_an_unusual_document_has_the_models_reasons_and_look_alikes(visitor, archive):
    som, X, _, page = archive
    oddest = int(som.score_samples().argmin())
    visitor.open(page).press("Most unusual")
    visitor.click(".unusual .name")
    assert visitor.heading() == X.names[oddest]
    assert visitor.text(".reasons") == str(som.explain(X[oddest])[0])
    assert visitor.names("related") == X[som.kneighbors()[1][oddest]].names


def test_new_documents_resemble_each_other_in_the_training_clusters(visitor, archive):
    som, X, _, _ = archive
    visitor.open(explorer(som, X[:4]))
    clusters = dict(zip(X.names[:4], som.unit_clusters()[som.predict(X[:4])], strict=True))
    assert {row["name"]: int(row["cluster"]) for row in visitor.download()} == clusters
    visitor.find(X.names[0])
    assert sorted(visitor.names("related")) == sorted(X.names[1:4])
