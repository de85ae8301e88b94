import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from test_cli_map import rows, run  # noqa: F401

import pysom
from pysom.cli.corpus import local

# ruff: noqa: F811  (the fixture)


def changes(output):
    return [tuple(row.values())[:3] for row in rows(output.out)]


def lines_of(values):
    return "\n".join(map(json.dumps, values))


def customers(count, seed=0):
    rng = np.random.default_rng(seed)
    is_old = np.arange(count) % 4 == 0
    return pd.DataFrame(
        {
            "id": [f"c{number}" for number in range(count)],
            "age": np.where(is_old, 70, 20) + rng.uniform(0, 10, count).round(1),
            "income": rng.uniform(1.1e9, 1.2e9, count).round(),
            "land": np.where(is_old, "Spain", "France"),
            "left": np.where(is_old, "yes", "no"),
        }
    )


def test_check_lists_departures_and_sets_the_status(run, write, monkeypatch):
    monkeypatch.setattr(local, "PIECE_NODES", 1)
    usual = [
        {"id": f"e{n}", "sum": n, "to": {"bank": "b"}} | ({"note": 1} if n % 2 else {})
        for n in range(30)
    ]
    run("map", write("old.jsonl", lines_of(usual)), "--name-attribute", "id", "-o", "m.pysom")
    clean = run("check", "m.pysom", "old.jsonl")
    assert (clean.out.strip(), clean.err) == ("name,change,path", "Checked 30 items: no change.\n")
    write("new/a.jsonl", lines_of(usual[:3]))
    write("new/b.jsonl", lines_of([usual[3] | {"sum": "3"}, usual[4] | {"to": {}}, {"id": "x"}]))
    result = run("check", "m.pysom", "new", "--explain", status=3)
    expected = [("e3", "type", "sum"), ("e4", "missing", "to.bank"), ("x", "unknown kind", "")]
    assert changes(result) == expected
    assert rows(result.out)[0]["reason"] == "sum is text, not a number"
    assert run("check", "m.pysom", "new", "-q", "-o", "out.jsonl", status=3).err == ""
    assert len(Path("out.jsonl").read_text().splitlines()) == 3


def test_check_names_the_columns_and_cells_of_a_table(run):
    customers(80).to_csv("old.csv", index=False)
    run("map", "old.csv", "--class-attribute", "left", "-o", "m.pysom")
    new = customers(40, seed=1).drop(columns="left").astype(object)
    new.iloc[:, ::-1].to_csv("new.csv", index=False)
    assert changes(run("check", "m.pysom", "new.csv")) == []

    new.rename(columns={"age": "years"}).assign(income="a lot").to_csv("new.csv", index=False)
    expected = [("missing", "age"), ("type", "income"), ("new", "years")]
    assert changes(run("check", "m.pysom", "new.csv", status=3)) == [
        ("new.csv", *each) for each in expected
    ]

    for row, column, value in [
        (1, "age", None),
        (2, "age", "old"),
        (3, "age", 999),
        (4, "land", "Peru"),
    ]:
        new.loc[row, column] = value
    new.to_csv("new.csv", index=False)
    assert changes(run("check", "m.pysom", "new.csv", status=3)) == [
        ("c1", "missing", "age"),
        ("c2", "type", "age"),
        ("c3", "high", "age"),
        ("c4", "new", "land = Peru"),
    ]


def test_check_sees_the_columns_of_a_table_of_texts(run):
    customers(40).to_csv("old.csv", index=False)
    run("map", "old.csv", "--text", "--name-attribute", "id", "--ignore", "left", "-o", "m.pysom")
    run("check", "m.pysom", "old.csv")
    customers(2).assign(age=["old", 30], job="x").to_csv("new.csv", index=False)
    found = changes(run("check", "m.pysom", "new.csv", status=3))
    assert found == [("new.csv", "new", "job"), ("c0", "type", "age")]


def test_a_frame_or_an_array_is_checked_in_python():
    frame = customers(80)[["age", "income"]]
    new = frame[:2].assign(age=[np.nan, 25])
    for som, X, name in [
        (pysom.SOM().fit(frame), new, "age"),
        (pysom.SOM().fit(frame.values), new.values, "feature 0"),
    ]:
        assert [[(c.change, c.path) for c in own] for own in som.changes(X)] == [
            [("missing", name)],
            [],
        ]
        assert som.explain(X)[0].missing == [name]


def test_check_refuses_what_is_no_map_of_today(run, corpus):
    models = Path(__file__).parent / "models/v2"
    assert "needs a map" in run("check", models / "TreeClassifier.pysom", corpus, status=1).err
    Path("a.txt").write_text("(a b)")
    assert "Fit the map again" in run("check", models / "TreeSOM.pysom", "a.txt", status=1).err


def test_similar_lists_pairs_with_the_users_ids(run, write):
    table = "id,owner,text\nt1,ann,My new card has not come yet\nt2,bob,How do I close it?\n"
    write("a.csv", table + "t3,cy,My new card has not come\nt4,di,How do I close it?\n")
    options = "a.csv", "--name-attribute", "id", "--ignore", "owner"
    result = run("similar", *options)
    found = {(row["name"], row["other"], row["other_owner"]) for row in rows(result.out)}
    assert found == {("t1", "t3", "cy"), ("t2", "t4", "di")}
    assert "Found 1 pair of near copies, and 1 group of equal items (2 in all)." in result.err
    run("similar", *options, "--max-distance", 0, "-o", "p.csv", "-o", "p.html")
    assert Path("p.csv").read_text().split() == [
        "name,other,distance,owner,other_owner",
        "t2,t4,0.0,bob,di",
    ]
    assert "<html" in Path("p.html").read_text()
    write("b.csv", table)
    assert run("similar", "b.csv").out.strip() == "name,other,distance"


def test_a_summary_has_class_shares_and_says_that_nothing_stands_out(run):
    customers(200).drop(columns="income").to_csv("a.csv", index=False)
    lines = [
        line.strip()
        for line in run(
            "map", "a.csv", "--class-attribute", "left", "--clusters", 2
        ).err.splitlines()
    ]
    at = next(at for at, line in enumerate(lines) if line.startswith("1. "))
    assert lines[at + 1] == "left: yes (100%)"
    assert lines[-2:] == ["Overall, left: no (75%), yes (25%)", "No item stands out as unusual."]


def test_a_small_cluster_of_one_class_is_listed_among_many(run):
    groups = np.repeat(np.arange(24), [*[30] * 23, 20])
    frame = pd.DataFrame(
        np.eye(24)[groups] * 20 + np.random.default_rng(0).random((len(groups), 24))
    )
    frame.add_prefix("x").assign(left=groups == 23).to_csv("a.csv", index=False)
    summary = run("map", "a.csv", "--class-attribute", "left", "--clusters", 24).err
    assert "left: True (100%)" in summary
    assert "and 3 more, with 90 items in all" in summary


def test_a_summary_says_when_clusters_are_weak(run):
    np.savetxt("a.csv", np.random.default_rng(0).normal(size=(600, 10)), delimiter=",")
    assert "The data fall into no clear groups" in run("map", "a.csv", "--clusters", 8).err


def test_an_unusual_row_is_explained_by_its_look_alikes_in_plain_numbers(run):
    frame = customers(90)[["age", "income"]]
    frame.loc[9, "income"] = 1_900_000_000
    frame.to_csv("a.csv", index=False)
    reason = run("map", "a.csv").err.partition("Most unusual:\n")[2].splitlines()[0]
    assert reason.startswith("  row 10 (")
    assert "income is 1,900,000,000, against 1,1" in reason
    low, high = (int(n.replace(",", "")) for n in reason.split("against ")[1].split()[:3:2])
    assert low <= frame.income[int(reason.removesuffix(".").split()[-1]) - 1] <= high


def test_a_few_far_rows_are_compared_with_all_the_others():
    X = np.random.default_rng(0).random((1000, 2))
    X[:7, 0] = 50
    (oddity,) = pysom.SOM(shape=(3, 3), random_state=0).fit(X).explain(X[:1])
    assert oddity.differences[0].startswith("feature 0 is 50, against 0.0")
    assert oddity.differences[0].endswith("in 98% of all rows")


@pytest.mark.parametrize("weight", [1, 4])
def test_a_graph_has_degrees_leaving_shares_and_bridges(run, write, weight):
    edges = [f"{side}{a},{side}{b},4" for side in "ab" for a in range(6) for b in range(a)]
    write("g.csv", "\n".join(["source,target,weight", *edges, f"a0,b0,{weight}", "a0,a0,9"]))
    result = run("graph", "g.csv")
    table = {
        row["vertex"]: (int(row["degree"]), float(row["leaving_share"])) for row in rows(result.out)
    }
    assert table.pop("a0") == table.pop("b0") == (6, round(weight / (20 + weight), 4))
    assert set(table.values()) == {(5, 0)}
    bridges = result.err.partition("Bridges:\n")[2].splitlines()
    assert sorted(line.split()[0] for line in bridges) == ["a0,", "b0,"]


def test_a_class_column_that_is_given_by_number_is_called_by_its_name(run):
    frame = customers(200)[["age", "income", "left"]]
    frame.to_csv("a.csv", index=False)
    assert "Overall, left: no (75%), yes (25%)" in run("map", "a.csv", "--class-attribute", 3).err
