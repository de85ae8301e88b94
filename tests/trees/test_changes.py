import copy
import json
import lzma
import tempfile
import zipfile
from itertools import pairwise
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from textbook.paths import typed_paths

import pysom
from pysom import Forest, TreeSOM
from pysom.trees.features.text import choose_text_rule
from pysom.trees.mapping.paths import Step, find_shapes

VALUES = st.recursive(
    st.sampled_from([None, True, 7, 1.5, "7", "", "two words", "true"]),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(
            st.sampled_from(["a", "b", "a[]", "#object", "x.y", ""]), inner, max_size=3
        )
    ),
    max_leaves=12,
)


def as_json(values, **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "a.jsonl")
        path.write_text("\n".join(map(json.dumps, values)))
        return pysom.read(path, classes=False, **options)[0]


def as_xml(texts):
    with tempfile.TemporaryDirectory() as folder:
        for number, text in enumerate(texts):
            Path(folder, f"{number:03}.xml").write_text(text)
        return pysom.read(folder, classes=False)[0]


def fit(X):
    return TreeSOM(random_state=0, n_jobs=1, n_epochs=2).fit(X)


def found(som, X):
    return [[(each.change, each.path) for each in own] for own in som.changes(X)]


def events(count, seed=0):
    """Orders and refunds in one envelope. The coupon and the note are optional."""
    rng, made = np.random.default_rng(seed), []
    for number in range(count):
        event = {"id": number, "user": {"name": f"n{rng.integers(5)}", "vip": bool(number % 3)}}
        if number % 2:
            event["refund"] = {"amount": 1.5, "why": "late", "bank": {"iban": "x", "bic": "y"}}
        else:
            items = [{"sku": "a", "count": 2} for _ in range(rng.integers(1, 4))]
            event["order"] = {"items": items, "tags": ["new"], "at": [1, 2], "gift": None}
            event["order"] |= {"coupon": "c"} if rng.random() < 0.3 else {}
        made.append(event | ({"note": "hi"} if rng.random() < 0.5 else {}))
    return made


@pytest.fixture(scope="module", params=[True, False], ids=["text", "no text"])
def shop(request):
    return fit(as_json(events(120), text=request.param))


@given(st.lists(VALUES, min_size=1, max_size=4), st.booleans(), st.sampled_from([1, 2]))
def test_paths_are_those_of_a_plain_walk(values, text, threads):
    X = as_json(values, text=text, n_jobs=threads)
    shapes = find_shapes(X, choose_text_rule(X), X.reading)
    tree = shapes.tree

    def spelled(path):
        if tree.parents[path] < 0:
            return ()
        step = Step(tree.steps[path])
        name = tree.texts[tree.names[path]] if step == Step.NAME else None
        return (*spelled(tree.parents[path]), (step.name,) if step > Step.ELEMENT else name)

    for value, shape in zip(values, shapes.of_items, strict=True):
        counts = typed_paths(value)
        expected = {
            path: (sum(counts.get(path[:-1], [1])) - len(own), min(own), max(own))
            for path, own in counts.items()
        }
        entries = range(shapes.offsets[shape] + 1, shapes.offsets[shape + 1])
        assert expected == {
            spelled(shapes.paths[at]): (shapes.lacking[at], shapes.fewest[at], shapes.most[at])
            for at in entries
        }


@given(st.lists(VALUES, min_size=1, max_size=8), st.lists(VALUES, min_size=1, max_size=3))
def test_no_training_document_is_an_alarm_and_company_does_not_matter(values, new):
    X, others = as_json(values * 4), as_json(new)
    som = fit(X)
    assert not any(som.changes(X))
    assert som.changes(others) == [som.changes(each)[0] for each in others]
    assert [each.changes for each in som.explain(others)] == som.changes(others)
    assert all(map(str, som.explain(X)))


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (lambda e: e["user"].pop("name"), [("missing", "user.name")]),
        (lambda e: e.pop("user"), [("missing", "user")]),
        (lambda e: e["order"]["items"].append({"sku": "b"}), [("missing", "order.items[].count")]),
        (lambda e: e.update(ID=e.pop("id")), [("missing", "id"), ("new", "ID")]),
        (lambda e: e["order"].update({"a.b": {"c": 1}}), [("new", 'order["a.b"]')]),
        (lambda e: e.update(id="0"), [("type", "id")]),
        (lambda e: e.update(id=None), [("type", "id")]),
        (lambda e: e["user"].update(vip="false"), [("type", "user.vip")]),
        (lambda e: e.update(user=[e["user"]]), [("type", "user")]),
        (lambda e: e["order"].update(tags=[3]), [("type", "order.tags[]")]),
        (lambda e: e["order"].update(tags="new"), [("type", "order.tags")]),
        (lambda e: e.update(user={}), [("missing", "user.name"), ("missing", "user.vip")]),
        (lambda e: e["order"].update(items=[]), [("missing", "order.items[]")]),
        (
            lambda e: e["order"]["items"].extend(e["order"]["items"] * 20),
            [("more", "order.items[]")],
        ),
        (lambda e: e["order"].update(at=[1]), [("fewer", "order.at[]")]),
        (lambda e: e.clear(), [("unknown kind", "")]),
        (lambda e: e["order"].update(items=e["order"]["items"][:1] * 5), []),
        (lambda e: e["order"].update(gift="card", coupon="d"), []),
        (lambda e: e.update(id=0.5, note="any other words"), []),
    ],
)
def test_each_change_to_a_payload_is_named(shop, edit, expected):
    changed = copy.deepcopy(usual := events(1, seed=5)[0])
    edit(changed)
    X = as_json([usual, changed], text=shop.reading_.text)
    assert found(shop, X) == [[], expected]
    if expected:
        assert shop.score_samples(X)[1] < shop.score_samples().min()
        assert "nothing rare" not in str(shop.explain(X)[1])


def test_untouched_documents_are_no_alarm_and_each_kind_has_its_own_keys(shop):
    new = events(400, seed=1)
    assert not any(shop.changes(as_json(new, text=shop.reading_.text)))
    new[1]["order"] = new[0]["order"]
    (changes,) = found(shop, as_json(new[1:2], text=shop.reading_.text))
    assert changes in ([("new", "order")], [("new", "refund")])


def test_changes_to_xml_are_named():
    book = '<book lang="en"><title>A {0}</title><price>{0}.50</price>{1}</book>'
    som = fit(as_xml(book.format(n, "<author/>" * (n % 3)) for n in range(30)))
    usual = book.format(77, "<author/>")
    edits = {
        (' lang="en"', ""): [("missing", "/book/@lang")],
        ("77.50", "free"): [("type", "/book/price")],
        ("A 77", ""): [("type", "/book/title")],
        ("A 77", "1984"): [],
        ("<author/>", ""): [],
        ("<author/>", "<author/>" * 7): [("more", "/book/author")],
        ("<author/>", "<price>1</price>"): [("more", "/book/price")],
        ("<author/>", "<isbn><a/></isbn>"): [("new", "/book/isbn")],
        ("book", "disc"): [("unknown kind", "")],
    }
    X = as_xml(usual.replace(*edit) for edit in edits)
    assert found(som, X) == [*edits.values()]
    assert som.explain(X[1])[0].differences == ["price is text, not a number"]


def test_a_reason_is_true_of_the_look_alike_which_is_never_the_item_itself():
    made = events(60)
    del made[0]["user"]["vip"]
    made[2]["order"]["items"] *= 30
    X = as_json([*made, made[5], made[5]])
    oddities = fit(X).explain(X)
    assert [(at, each.missing) for at, each in enumerate(oddities) if each.missing] == [
        (0, ["user.vip"])
    ]
    assert oddities[2].differences[0].startswith("order.items[] occurs")
    for at, each in enumerate(oddities[:60]):
        assert X.names.index(each.nearest) % 2 == at % 2 or at == 5
    assert all(each.nearest != name for each, name in zip(oddities, X.names, strict=True))


def test_keys_that_are_data_raise_no_alarm_and_are_not_saved(tmp_path):
    def ledger(number):
        return {"day": 1, "bank": "b", "paid": {f"person{number}@mail": {"sum": 3}}}

    som = fit(as_json([*map(ledger, range(50))], text=False))
    assert found(som, as_json([ledger(99), ledger(98) | {"x": 1}], text=False)) == [
        [],
        [("new", "x")],
    ]
    pysom.save(som, tmp_path / "m.pysom")
    with zipfile.ZipFile(tmp_path / "m.pysom") as saved:
        content = b"".join(map(saved.read, saved.namelist()))
    assert b"bank" in content
    assert b"person" not in content
    new = as_json([{"day": "1", "paid": {}}], text=False)
    assert pysom.load(tmp_path / "m.pysom").changes(new) == som.changes(new) != [[]]


def test_types_stay_in_step_below_the_deepest_level_that_is_checked():
    deep = [1, "a"]
    for _ in range(40):
        deep = {"a": deep, "b": [True]}
    som = fit(as_json([{"a": deep, "z": number} for number in range(20)]))
    assert found(som, as_json([{"a": deep, "z": 1}, {"a": deep, "z": "1"}])) == [
        [],
        [("type", "z")],
    ]


def test_a_dag_is_not_unfolded():
    layers = [[(level, at) for at in range(60)] for level in range(6)]
    edges = [(a, b) for above, below in pairwise(layers) for a in above for b in below]
    X = Forest.from_dags([nx.DiGraph(edges)])
    assert len(fit(X).schema_.tree.keys) <= X.n_nodes + 1


def test_real_payloads_that_are_emptied_or_retyped_are_found(data):
    X, _ = pysom.read(data / "json-events/events.jsonl.xz", ignore="_event", text=False)
    som = fit(X)
    with lzma.open(data / "json-events/events.jsonl.xz") as lines:
        usual = next(each for each in map(json.loads, lines) if each["_event"] == "pull_request")
    edited = [usual, {}, usual | {"pull_request": "x"}, usual | {"pull_request": {}}]
    clean, emptied, retyped, hollow = found(som, as_json(edited, ignore="_event", text=False))
    assert (clean, emptied, retyped) == ([], [("unknown kind", "")], [("type", "pull_request")])
    assert ("missing", "pull_request.title") in hollow


def test_a_map_of_an_earlier_format_asks_to_be_fitted_again():
    som = pysom.load(Path(__file__).parents[1] / "models/v2/TreeSOM.pysom")
    with pytest.raises(ValueError, match="Fit the map again"):
        som.changes(["(a b)"])


def test_outliers_planted_in_inex_stand_out(inex):
    X, y = inex[:2]
    for kind in np.unique(y)[[6, 9]]:  # they differ from their kin in little but order
        usual = np.flatnonzero(y != kind)
        scores = fit(X[np.r_[usual, np.flatnonzero(y == kind)[:10]]]).score_samples()
        assert roc_auc_score(np.arange(len(scores)) < len(usual), scores) > 0.8
