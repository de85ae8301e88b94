"""What TreeClassifier says beside the class, and items without one."""

import json
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pysom
from pysom import SOMSDClassifier, TreeClassifier
from pysom.trees.classify import answers, calibration


@pytest.mark.parametrize("is_binary", [False, True])
@pytest.mark.parametrize("kernel", ["auto", "activation_mask", "sst"])
def test_one_pass_says_what_the_separate_calls_say(documents, monkeypatch, kernel, is_binary):
    X, y = documents
    model = TreeClassifier(kernel, random_state=0).fit(X[::2], (y == y[0] if is_binary else y)[::2])
    new = X[1::2] + pysom.Forest.from_strings(["(svg (g path path))", "(item (x y) (z w))"])
    chances, scores = model.predict_proba(new), model.decision_function(new)
    assert_allclose(chances.sum(axis=1), 1)
    monkeypatch.setattr(answers, "SCORES_AT_ONCE", 50)
    found = model.answer(new)
    assert_array_equal(found.classes, model.classes_[chances.argmax(axis=1)])
    assert_allclose(found.probabilities, chances.max(axis=1))
    assert_allclose(found.scores, np.abs(scores) if is_binary else scores.max(axis=1), atol=1e-9)
    assert_array_equal(found.familiar, model.is_familiar(new))
    assert found.familiar[:-2].mean() >= 0.95
    assert not found.familiar[-2:].any()
    assert model.answer(X[:0]).probabilities.shape == model.is_familiar(X[:0]).shape == (0,)


@pytest.mark.parametrize("sharpness", [0.7, 6])
def test_calibration_finds_the_factor_that_made_the_classes(sharpness):
    rng = np.random.default_rng(0)
    scores = rng.normal(0, 0.5, (200_000, 4))
    classes = (sharpness * scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
    found = calibration.fit_sharpness(scores, classes, np.ones(len(classes)))
    assert found == pytest.approx(sharpness, rel=0.04)


def test_a_few_right_answers_do_not_make_a_model_certain():
    model = TreeClassifier(random_state=0).fit(["(a b)"] * 3 + ["(x y)"] * 3, [0, 0, 0, 1, 1, 1])
    assert 0.8 < model.predict_proba(["(a b)"])[0, 0] < 0.995


def test_two_training_items_do_not_make_everything_familiar():
    model = TreeClassifier().fit(["(a b)", "(c d)"], [0, 1])
    assert model.is_familiar(["(a x)", "(x y)", "x"]).tolist() == [True, False, False]


def test_the_same_tags_with_foreign_words_are_not_familiar():
    rng, words = np.random.default_rng(0), [a + b + c for a in "bdg" for b in "aio" for c in "nrt"]
    X = [f"(p {' '.join(rng.choice(words, 12))} n{i})" for i in range(60)]
    model = TreeClassifier(random_state=0).fit(X, np.arange(60) % 2)
    assert model.is_familiar([X[0], "(p un deux trois quatre cinq six)"]).tolist() == [True, False]


def tickets(write, name, records):
    lines = "".join(json.dumps(record) + "\n" for record in records)
    return pysom.read(write(name, lines), text=True, classes=False)[0]


@pytest.mark.parametrize("topics", [["card", "loan"], ["card", "loan", "fee", "pin"]])
def test_familiar_means_of_one_of_the_classes(write, topics):
    rng = np.random.default_rng(0)
    common = ["how", "do", "i", "my", "the", "can", "a", "for", "get", "is", "what", "new"]

    def texts(subjects):
        return [" ".join([*rng.choice(common, 5), subject]) for subject in subjects]

    y = rng.choice(topics, 400)
    model = TreeClassifier(random_state=0).fit(
        tickets(write, "a.jsonl", [{"text": t} for t in texts(y)]), y
    )
    own = texts(y[:100])
    for records, least, most in [
        ([{"text": text} for text in own], 0.95, 1),
        ([{"text": text, "channel": "web"} for text in own], 0.95, 1),
        ([{"text": text} for text in texts(["boil rice", "whisk eggs"] * 50)], 0, 0.2),
        ([{}, {"text": ""}], 0, 0),
    ]:
        assert least <= model.is_familiar(tickets(write, "b.jsonl", records)).mean() <= most


def test_other_documents_with_the_same_words_are_not_familiar(data):
    forms, (own, _) = (pysom.read(data / f"html-forms/{part}.tar.xz") for part in ("train", "test"))
    model = TreeClassifier(random_state=0).fit(*forms)
    charts = pysom.read(data / "vega-lite/test.jsonl", classes=False)[0]
    assert model.is_familiar(own).mean() > 0.95
    assert model.is_familiar(charts.to_strings()).mean() < 0.05


def test_memory_does_not_grow_with_items_times_classes(monkeypatch):
    monkeypatch.setattr(answers, "SCORES_AT_ONCE", 100_000)
    model = TreeClassifier(C=1).fit([f"(r w{i})" for i in range(1000)], np.arange(1000))
    X = pysom.Forest.from_strings([f"(r w{i % 1000})" for i in range(5000)])
    tracemalloc.start()
    found, peak = model.answer(X), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_array_equal(found.classes, np.arange(5000) % 1000)
    assert peak < 8 * 5000 * 1000 / 4


@pytest.mark.parametrize("kind", [TreeClassifier, SOMSDClassifier])
@pytest.mark.parametrize(
    "y",
    [
        ["p", None, "q"],
        ["p", float("nan"), "q"],
        [1, None, 2],
        np.array([1, np.nan, 2]),
        pd.Series(["p", pd.NA, "q"], dtype="string"),
        pd.Series([1, pd.NA, 2], dtype="Int64"),
    ],
    ids=str,
)
def test_an_item_without_a_class_is_left_out(kind, y):
    X = ["(a b)", "(m n)", "(x y)"]
    model = kind(random_state=0).fit(X, y)
    assert model.classes_.tolist() == model.predict(X[::2]).tolist() == [y[0], y[2]]
    assert model.score(X[::2], [y[0], y[2]]) == 1


def test_a_model_of_format_1_does_not_guess():
    model = pysom.load(Path(__file__).parents[1] / "models/v1/TreeClassifier.pysom")
    found = model.answer(["(a b)"])
    assert (found.probabilities, found.familiar) == (None, None)
    for method in (model.predict_proba, model.is_familiar):
        with pytest.raises(ValueError, match="Train it again"):
            method(["(a b)"])
    assert found.classes.tolist() == model.predict(["(a b)"]).tolist()
    assert model.was_trained_on(["(a b b)"]).tolist() == [False]
    model.fit(["(a b)", "(x y)"], [0, 1])
    assert type(model) is TreeClassifier
    assert model.predict_proba(["(x y)"])[0, 1] > 0.5


def test_a_precomputed_kernel_cannot_tell_its_training_items():
    model = TreeClassifier("precomputed").fit(np.eye(2), [0, 1])
    with pytest.raises(ValueError, match="never saw the items"):
        model.was_trained_on(np.eye(2))


def test_news_is_classified_with_true_probabilities(data):
    train, (X, y) = (pysom.read(data / f"reuters-r8/{part}.tar.xz") for part in ("train", "test"))
    model = TreeClassifier(random_state=0).fit(*train)
    found = model.answer(X)
    is_right = found.classes == y
    gaps = np.bincount((found.probabilities * 10).astype(int), is_right - found.probabilities)
    assert is_right.mean() > 0.975
    assert np.abs(gaps).sum() / len(y) < 0.03
    assert found.familiar.mean() > 0.95
    others = pysom.read(data / "xml-kinds")[0]
    assert model.is_familiar(others).mean() < 0.1
