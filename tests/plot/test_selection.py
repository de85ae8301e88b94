"""The explorer's selection: what the map, the panel, the traits and the download share."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import pysom
from pysom.cli import main
from pysom.files.tables import read_table
from pysom.plot import Explorer, explorer
from pysom.plot.page import facts, training_page

pytestmark = pytest.mark.processes


def described(som, is_chosen):
    return som.describe(groups=np.where(is_chosen, "chosen", None))[0].traits


@pytest.fixture(scope="module")
def customers():
    rng = np.random.default_rng(0)
    left = rng.random(600) < 0.3
    frame = pd.DataFrame(
        {
            "name": [f"person {row}" for row in range(600)],
            "age": rng.normal(40 + 12 * left, 8).round(),
            "balance": rng.lognormal(18 + left, 1).round(2),
            "rate": np.where(rng.random(600) < 0.1, np.nan, rng.normal(-2e-7 * left, 1e-7)),
            "cards": rng.integers(3, size=600) * ~left,
            "sex": np.where(rng.random(600) < 0.3 + 0.4 * left, "Female", "Male"),
            "account": [f"00{row}" for row in range(600)],
            "left": left.astype(int),
        }
    )
    table = read_table(frame, ignore=["account"], class_attribute="left")
    som = pysom.SOM(shape=(4, 4), scale=True, random_state=0).fit(table)
    return som, frame, explorer(som, table, frame["left"])


@pytest.fixture(scope="module")
def news():
    topics = ["rice wheat harvest grain", "price market shares bank", "goal match team coach"]
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(f"{topics[at % 3]} the new said".split(), 5)) for at in range(90)]
    texts += ["Brown RICE, at the Café (c++)", "brown bread; rice", "東京都の米"]
    X = pysom.Forest.from_texts(texts, names=[f"rice/{at}.txt" for at in range(len(texts))])
    som = pysom.TreeSOM(shape=(3, 3), random_state=0).fit(X)
    return som, X, texts, explorer(som, X, np.arange(len(X)) % 3)


def test_a_class_is_named_after_its_column_and_has_the_traits_of_describe(visitor, customers):
    som, frame, page = customers
    visitor.open(page).click("#legend button", 1)
    assert (visitor.text("#legend b"), visitor.heading()) == ("left", "left = 1")
    assert len(visitor.traits()) == 5
    assert visitor.traits() == described(som, frame["left"] == 1)


@pytest.mark.parametrize("kind", ["table", "float32", "sparse", "xml", "texts", "graph"])
def test_any_units_have_the_traits_of_describe(visitor, customers, wines, archive, news, kind):
    if kind == "graph":
        X = nx.karate_club_graph()
        nx.set_node_attributes(X, {at: at * 1.5 for at in X}, "height")
        som = pysom.GraphSOM(shape=(3, 3), random_state=0).fit(X)
    elif kind in ("float32", "sparse"):
        X = wines[1].to_numpy(np.float32)
        X = X if kind == "float32" else sparse.csr_matrix(X * (X.mean(axis=0) < X))
        som = pysom.SOM(shape=(3, 3), random_state=0).fit(X)
    else:
        som, X = {"table": customers, "xml": archive, "texts": news}[kind][:2]
    visitor.open(training_page(som, X))
    used, rng, count = np.flatnonzero(som.hits_), np.random.default_rng(0), 0
    for size in [1, 1, 1, 2, 2, 3, 3, 4, 5, len(used) - 1]:
        units = rng.choice(used, min(size, len(used) - 1), replace=False)
        address = f"#units={','.join(map(str, units))}"
        visitor.run("address => { location.hash = address }", address)
        assert visitor.wait().traits() == described(som, np.isin(som.labels_, units))
        count += len(visitor.traits())
    assert count >= 3


def test_new_documents_have_their_own_traits(visitor, news):
    texts = ["rice wheat"] * 20 + ["goal team"] * 10 + ["goal bank"] * 10
    X = pysom.Forest.from_texts([f"{text} word{at}" for at, text in enumerate(texts)])
    visitor.open(explorer(news[0], X), "#query=team")
    assert visitor.traits() == ['"team" (100% against 0%)', '"goal" (100% against 33%)']


def test_facts_that_are_left_out_are_owned_up_to(visitor, news, monkeypatch):
    monkeypatch.setattr(facts, "MAX_MARKS", 100)
    visitor.open(explorer(*news[:2]), "#query=rice")
    assert "not every column or word" in visitor.text("#panel")


def test_two_classes_are_both_chosen_and_a_second_click_lets_one_go(visitor, wines):
    som, X, y, page = wines
    visitor.open(page).click("#legend button", 0)
    visitor.click("#legend button", 2)
    assert visitor.heading() == "grape = 0 or 2"
    assert visitor.traits() == described(som, y != 1)
    assert sorted(row["name"] for row in visitor.download()) == sorted(X.index[y != 1])
    visitor.click("#legend button", 0)
    assert visitor.texts("#legend [aria-pressed=true]") == ["2 (48)"]


def test_the_download_is_what_the_panel_says_with_the_users_columns(visitor, customers):
    som, frame, page = customers
    unit = frame["left"].groupby(som.labels_).var().idxmax()
    visitor.open(page).click("#legend button", 0)
    visitor.click_unit(som, unit)
    wanted = frame[(som.labels_ == unit) & (frame["left"] == 0)].set_index("name").sort_index()
    assert 0 < len(wanted) < som.hits_[unit]
    assert visitor.heading() == f"{len(wanted)} rows"
    assert visitor.text("#download") == f"Download {len(wanted)} rows"
    assert visitor.traits() == described(som, frame["name"].isin(wanted.index))
    saved = pd.DataFrame(visitor.download()).set_index("name").sort_index().replace("", "nan")
    pd.testing.assert_frame_equal(
        saved[wanted.columns].astype(wanted.dtypes), wanted, check_exact=True
    )


def test_rows_that_were_read_as_words_download_with_their_cells(visitor):
    frame = pd.DataFrame({"title": ["Late card", ""], "body": ["Where, pray?", "Hi"], "id": [7, 8]})
    X, _ = pysom.read(frame, text=True, ignore=["id"])
    saved = pd.DataFrame(visitor.open(explorer(pysom.TreeSOM().fit(X), X)).download())
    assert saved.sort_values("id")[frame.columns].to_numpy().tolist() == (
        frame.astype(str).to_numpy().tolist()
    )


@pytest.mark.parametrize("command", ["documents", "table", "graph"])
def test_the_download_equals_the_commands_table(visitor, corpus, wines, network, tmp_path, command):
    wines[1].assign(kind=wines[2].to_numpy()).to_csv(tmp_path / "wines.csv")
    nx.write_gml(network[1], tmp_path / "people.gml")
    arguments = {
        "documents": ["map", corpus],
        "table": ["map", tmp_path / "wines.csv", "--class-attribute", "15"],
        "graph": ["graph", tmp_path / "people.gml"],
    }[command]
    outputs = ["-o", tmp_path / "out.html", "-o", tmp_path / "out.csv", "-q"]
    assert main([*map(str, arguments + outputs)]) == 0
    visitor.open(Explorer((tmp_path / "out.html").read_text("utf-8")))
    assert visitor.text("#legend b") == {"documents": "class", "table": "kind"}.get(
        command, "cluster"
    )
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


def test_contents_are_searched_by_whole_words_and_phrases_with_the_match_shown(visitor, news):
    _, X, texts, page = news
    visitor.open(page).search("rice")
    assert sorted(row["name"] for row in visitor.download()) == sorted(
        name for name, text in zip(X.names, texts, strict=True) if " rice" in f" {text.lower()}"
    )
    for query, items, marks in [
        ('"brown rice"', [90], {"Brown RICE"}),
        ("brown rice", [90, 91], {"Brown", "RICE", "brown", "rice"}),
        ("cafe (C++)", [90], {"Café", "(c++)"}),
        ("brea*", [91], {"bread"}),
        ("京都", [92], {"京都"}),
        ("brea", [], set()),
    ]:
        visitor.search(query)
        assert sorted(visitor.names("results")) == X[np.array(items, int)].names
        assert set(visitor.texts(".results mark")) == marks


def test_male_finds_no_women(visitor, customers):
    visitor.open(customers[-1]).search("male")
    visitor.press(f"{(customers[1].sex == 'Male').sum()} found in the contents")
    assert {row["sex"] for row in visitor.download()} == {"Male"}
    assert visitor.text(".results td.note") == "sex: Male"


def test_tags_are_searched_only_where_the_page_says_that_it_lacks_the_text(visitor, write):
    write("in/1.xml", "<note><to>Dear old Ann</to><rice/></note>")
    folder = write("in/2.xml", "<note><to>rice</to></note>").parent
    for has_text, found in [(True, "2.xml"), (False, "1.xml")]:
        X, _ = pysom.read_xml(folder, text=has_text)
        visitor.open(explorer(pysom.TreeSOM().fit(X), X), "#inside=true&query=rice")
        assert visitor.names("results") == [found]
        assert ("text is not on this page" in visitor.text("#panel")) != has_text


def test_a_class_and_a_search_hold_together(visitor, wines):
    visitor.open(wines[-1]).click("#legend button", 1)
    visitor.search("wine 5")
    assert visitor.names("results") == ["wine 59"]
    visitor.press("10 more found elsewhere")
    assert visitor.heading() == "11 rows found"


def test_only_what_colours_the_map_has_colours_in_the_panel(visitor, wines):
    visitor.open(wines[-1], "#units=0,1,2,3")
    for mode, expected in [("grape", "class"), ("Cluster", "cluster"), ("Hits", None)]:
        visitor.press(mode)
        coloured = [key for key in ("class", "cluster") if visitor.texts(f".of-{key} .swatch")]
        assert coloured == [expected] * bool(expected)


def test_coloured_by_unusual_a_unit_lists_its_most_unusual_first(visitor, wines):
    som, X, _, page = wines
    scores = som.score_samples()
    unit = som.labels_[scores.argmin()]
    visitor.open(page).press("Unusual")
    visitor.click_unit(som, unit)
    members = np.flatnonzero(som.labels_ == unit)
    assert visitor.names("members")[:3] == X.index[members[scores[members].argsort()[:3]]].tolist()


def test_a_small_community_is_shown_under_its_own_name_and_not_covered(visitor):
    graph = nx.connected_caveman_graph(30, 4)
    som = pysom.GraphSOM(shape=(3, 3), random_state=0).fit(graph)
    number = max(set(range(som.clusters().max() + 1)) - set(som.unit_clusters()))
    visitor.open(explorer(som), f"#cluster={number}")
    assert [" ".join(text.split()) for text in visitor.texts("#captions .region")] == [
        som.describe()[number].name
    ]
    box = visitor.boxes("#captions .region")[0]
    for unit in set(som.labels_[som.clusters() == number]):
        assert not box["top"] < visitor.point(som, unit)[1] < box["bottom"]
