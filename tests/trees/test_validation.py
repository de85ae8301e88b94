"""Figures that do not flatter."""

import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import recall_score

import pysom
from pysom import Forest, TreeClassifier, TreeKernel
from pysom.cli import main
from pysom.trees.classify import linear_model, svm
from pysom.trees.classify.validation import deal_folds, file_groups, with_copies


def random_texts(count, rng, length=8):
    letters = list("abcdefghijklmnopqrstuvwxyz")
    return [" ".join(map("".join, rng.choice(letters, (length, 6)))) for _ in range(count)]


def by_author(rng, n_authors=60):
    """Each author has words of their own and a random class, so nothing can be learned."""
    habits, authors = random_texts(n_authors, rng), np.arange(n_authors).repeat(5)
    rests = random_texts(len(authors), rng, 2)
    texts = [f"{habits[author]} {rest}" for author, rest in zip(authors, rests, strict=True)]
    return texts, rng.integers(0, 2, n_authors)[authors], authors


@pytest.fixture
def table(write):
    def table(name, **columns):
        rows = [list(columns), *zip(*columns.values(), strict=True)]
        return write(name, "".join(",".join(map(str, row)) + "\n" for row in rows))

    return table


@pytest.fixture
def evaluate(capsys):
    """The report's first line, and its accuracy."""

    def evaluate(*arguments):
        assert main(["evaluate", *map(str, arguments), "--class-attribute", "label"]) == 0
        lines = capsys.readouterr().out.splitlines()
        return lines[0], float(lines[-1].split()[1].rstrip("%,"))

    return evaluate


@given(st.lists(st.tuples(*[st.integers(0, n) for n in (12, 2, 6)]), min_size=1), st.booleans())
def test_no_group_and_no_copy_lies_on_both_sides(items, has_groups):
    rows, classes, groups = np.transpose(items)
    examples = svm.Examples(
        rows, classes, np.ones(len(rows)), 13, 3, groups if has_groups else None
    )
    training, held = examples.split(0.3, np.random.default_rng(0))
    assert not {*training.rows} & {*held.rows}
    if has_groups:
        assert not {*training.groups} & {*held.groups}
    else:
        assert len(training.rows) + len(held.rows) == len(rows)
    units = with_copies(examples.groups, rows)
    folds = deal_folds(units, classes, 3, np.random.default_rng(0))
    assert len({*zip(units, folds, strict=True)}) == len({*units})
    assert len({*folds}) == min(3, len({*units}))


@pytest.mark.parametrize("kernel", ["auto", "st", "precomputed"])
def test_copies_flatter_neither_the_validation_error_nor_the_probabilities(kernel):
    rng = np.random.default_rng(0)
    X, y = Forest.from_texts(random_texts(200, rng) * 3), np.tile(rng.integers(0, 2, 200), 3)
    X = TreeKernel("st").fit_transform(X) if kernel == "precomputed" else X
    model = TreeClassifier(kernel, random_state=0).fit(X, y)
    assert model.validation_error_ > 0.35
    assert model.sharpness_ < 3.5


def test_groups_are_held_out_together():
    texts, y, authors = by_author(np.random.default_rng(0))
    X, model = Forest.from_texts(texts), TreeClassifier(random_state=0)
    assert model.fit(X, y).validation_error_ < 0.05
    assert model.fit(X, y, groups=[f"a{author}" for author in authors]).validation_error_ > 0.3
    assert model.fit(X, y, groups=[None] * len(y)).validation_error_ < 0.05
    assert model.fit(X, y, groups=["all"] * len(y)).score(X, y) == 1
    with pytest.raises(ValueError, match="one value for each of the 300 items"):
        model.fit(X, y, groups=authors[1:])


def test_files_are_groups_only_if_many_share_the_items_and_the_classes():
    files = np.arange(40).repeat(3)
    assert (file_groups(files, files % 4) == files).all()
    assert file_groups(files % 4, files % 2) is None
    assert file_groups(files, files) is None
    assert file_groups(files.clip(max=15), files % 4) is None


def test_evaluate_keeps_copies_in_one_fold(table, evaluate):
    rng = np.random.default_rng(0)
    path = table("a.csv", text=random_texts(200, rng) * 3, label=[*rng.integers(0, 2, 200)] * 3)
    method, accuracy = evaluate(path)
    assert "600 items in 5 folds" in method
    assert "400 copies" in method
    assert accuracy < 62


def test_evaluate_keeps_the_records_of_a_file_in_one_fold(write, evaluate):
    texts, y, _ = by_author(np.random.default_rng(0))
    for first in range(0, len(y), 5):
        lines = [f'{{"text": "{texts[at]}", "label": {y[at]}}}\n' for at in range(first, first + 5)]
        path = write(f"records/{first}.jsonl", "".join(lines))
    method, accuracy = evaluate(path.parent)
    assert "the records of a file together (60 groups)" in method
    assert accuracy < 70


def test_evaluate_keeps_a_named_group_in_one_fold(table, evaluate):
    texts, y, authors = by_author(np.random.default_rng(0))
    path = table("a.csv", text=texts, author=authors, label=y)
    assert evaluate(path)[1] > 95
    method, accuracy = evaluate(path, "--groups", "author")
    assert "one author together (60 groups)" in method
    assert accuracy < 70
    first = table("b.csv", text=texts[:152], author=authors[:152], label=y[:152])
    assert "on 145 of 300" in evaluate(first, path, "--groups", "author")[0]


def test_test_items_that_were_trained_on_are_counted_and_left_out(table, evaluate, tmp_path):
    rng = np.random.default_rng(0)
    texts, y = random_texts(300, rng), rng.integers(0, 2, 300)
    train, test = (
        table("a.csv", text=texts[:200], label=y[:200]),
        table("b.csv", text=texts, label=y),
    )
    main(["train", str(train), "--class-attribute", "label", "-o", str(tmp_path / "m")])
    for source in (train, tmp_path / "m"):
        method, accuracy = evaluate(source, test)
        assert "Tested on 100 of 300 items. Left out as in the training data: 200" in method
        assert accuracy < 65
        assert evaluate(source, train)[0].startswith("This is no test")


def test_wrong_labels_come_first_in_the_list_of_items(table, evaluate, tmp_path):
    texts = random_texts(90, np.random.default_rng(0), 2)
    y = ["cat", "dog", "owl"] * 30
    texts = [f"a {name} {text}" for name, text in zip(y, texts, strict=True)]
    y[4], y[30], y[8] = "owl", "dog", ""
    evaluate(table("a.csv", text=texts, label=y), "-o", tmp_path / "items.csv")
    rows = list(csv.DictReader((tmp_path / "items.csv").read_text().splitlines()))
    assert len({row["name"] for row in rows}) == 90
    assert {(row["class"], row["answer"]) for row in rows[:2]} == {("owl", "dog"), ("dog", "cat")}
    assert float(rows[0]["class_probability"]) < 0.2 < 0.6 < float(rows[0]["probability"])
    assert all(row["class"] == row["answer"] for row in rows[2:-1])
    assert (rows[-1]["class"], rows[-1]["answer"]) == ("", "owl")


@pytest.mark.parametrize("n_classes", [2, 3])
def test_balanced_weights_balance_the_answers(n_classes):
    rng, words = np.random.default_rng(0), np.array(random_texts(3000, np.random.default_rng(1), 1))

    def texts(y):
        """A class has a slight liking for 60 words."""
        is_liked = rng.random((len(y), 20)) < 0.25
        liked = 60 * y[:, None] + rng.integers(0, 60, is_liked.shape)
        chosen = np.where(is_liked, liked, rng.integers(0, 3000, is_liked.shape))
        return Forest.from_texts(map(" ".join, words[chosen]))

    y, y_new = (
        np.r_[np.zeros(10, int), 1 + np.arange(990) % (n_classes - 1)],
        np.arange(600) % n_classes,
    )
    X, X_new = texts(y), texts(y_new)
    plain, balanced = (
        recall_score(y_new, model.fit(X, y).predict(X_new), average=None)
        for model in (TreeClassifier(class_weight=w, random_state=0) for w in (None, "balanced"))
    )
    assert plain[0] < 0.3
    assert balanced.min() > 0.75


def test_a_model_of_many_classes_stays_in_proportion_to_its_data(monkeypatch, tmp_path):
    monkeypatch.setattr(linear_model, "FEW_WEIGHTS", 0)
    rng, sizes = np.random.default_rng(0), []
    topics, rests = random_texts(150, rng, 4), random_texts(450, rng)
    X = Forest.from_texts(f"{topics[at % 150]} {rest}" for at, rest in enumerate(rests))
    for n_classes in (2, 150):
        model = TreeClassifier(random_state=0).fit(X[:300], np.arange(300) % n_classes)
        pysom.save(model, tmp_path / "m")
        sizes.append((tmp_path / "m").stat().st_size)
    assert sizes[1] < 4 * sizes[0]
    assert model.score(X[300:], np.arange(150)) == 1


def test_an_id_is_refused_as_a_class(table, capsys):
    path = table("a.csv", text=["some words"] * 30, id=[f"T-{number}" for number in range(30)])
    assert main(["evaluate", str(path), "--class-attribute", "id"]) == 1
    assert "ids, and not classes" in capsys.readouterr().err


@pytest.mark.parametrize("kind", [TreeClassifier, pysom.SOMSDClassifier])
def test_score_leaves_out_items_without_a_class(kind):
    model = kind(random_state=0).fit(["(a b)", "(x y)"], ["p", "q"])
    assert model.score(["(a b)", "(a b)", "(x y)", "(x y)"], ["p", None, "p", np.nan]) == 0.5
