"""Learning from the items that have no class."""

import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from textbook import diffusion as textbook

import pysom
from pysom import Forest, TreeClassifier, _core
from pysom.cli import main
from pysom.trees.classify import diffusion, svm, unlabelled

WORDS = np.array([*map("".join, np.random.default_rng(0).choice([*"abcdefghiklmnop"], (3000, 7)))])


def texts(topics, rng):
    """A topic has 150 words, which make up a third of a text. The rest are common to all."""
    shape = len(topics), 15
    own = 300 + 150 * np.asarray(topics)[:, None] + rng.integers(0, 150, shape)
    chosen = np.where(rng.random(shape) < 1 / 3, own, rng.integers(0, 300, shape))
    return [*map(" ".join, WORDS[chosen])]


def few_labels(other_topics, seed=0, n_classes=3):
    """Eight items of each class, followed by others without a class."""
    y = np.arange(8 * n_classes) % n_classes
    X = Forest.from_texts(texts([*y, *other_topics], np.random.default_rng(seed)))
    return X, np.array([*y, *[None] * len(other_topics)])


def both_models(X, y, **options):
    """From the labelled items alone, and from all."""
    has_class = np.array([name is not None for name in y])
    return [
        TreeClassifier(random_state=0, **options).fit(X[chosen], y[chosen])
        for chosen in (has_class, slice(None))
    ]


def accuracies(models, topics):
    new = Forest.from_texts(texts(topics, np.random.default_rng(9)))
    return [model.score(new, topics) for model in models]


def calibration_error(answers, y):
    gaps = (answers.classes == y) - answers.probabilities
    return np.abs(np.bincount((answers.probabilities * 10).astype(int), gaps)).sum() / len(y)


def test_an_items_own_words_do_not_vouch_for_its_class():
    words = sparse.csr_matrix(np.float32([[1, 0], [1, 0], [0, 1], [0, 0]]))
    shares = np.float32([[1, 0], [0, 1], [0, 1], [1, 0]])
    expected = np.log([[1, 1 + 3 / 4], [1 + 3 / 2, 1], [1, 1], [1, 1]])
    assert_allclose(_core.left_out_likelihoods(words, shares, 1.0, 1), expected, atol=1e-5)


@given(st.integers(0, 1000), st.integers(2, 9), st.integers(18, 150), st.integers(1, 3))
def test_the_diffusion_is_the_textbook_one(seed, n_classes, n_items, threads):
    rng = np.random.default_rng(seed)
    words = sparse.random(n_items, 12, 0.2, "csr", np.float32, rng)
    points = rng.random((n_items, 5))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    scores, classes = rng.normal(0, 0.1, (n_items, n_classes)), np.arange(n_classes)
    known = svm.Examples(2 * classes, classes, np.ones(n_classes), n_items, n_classes)
    weights = diffusion.FIRST_WEIGHTS
    found = diffusion.make_diffusion(words, points, threads).spread(scores, known, weights)[0]
    expected = textbook.spread(
        textbook.links(points, diffusion.N_NEIGHBORS),
        words.toarray().astype(float),
        scores,
        dict(zip(known.rows, classes, strict=True)),
        weights,
        diffusion.STEPS,
        diffusion.NEIGHBOURS_DOUBT,
        diffusion.OWN_WORDS_ODDS,
    )
    assert_allclose(found, expected, atol=1e-3)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_items_without_a_class_help(n_classes):
    topics = np.arange(1000) % n_classes
    alone, helped = accuracies(both_models(*few_labels(topics, n_classes=n_classes)), topics)
    assert alone < 0.85
    assert helped > 0.95


@pytest.mark.parametrize("seed", range(3))
def test_they_do_no_harm_where_the_classes_are_very_unequal(seed):
    topics = np.repeat([0, 1, 2], [900, 80, 20])
    alone, helped = accuracies(both_models(*few_labels(topics, seed)), topics)
    assert helped >= alone


@pytest.mark.parametrize("seed", range(3))
def test_items_of_another_kind_are_set_aside(seed):
    rng, topics = np.random.default_rng(seed), np.arange(600) % 3
    X, y = few_labels(topics, seed)
    # They have a few of the common words, so that the diffusion would reach them.
    chosen = np.column_stack(
        [rng.integers(0, 300, (1500, 3)), rng.integers(2700, 3000, (1500, 12))]
    )
    strangers = Forest.from_texts(map(" ".join, WORDS[chosen]))
    models = both_models(X[:24] + strangers, np.array([*y[:24], *[None] * 1500]))
    assert models[1].n_unlabelled_ == 0
    alone, beside_strangers = accuracies(models, topics)
    assert beside_strangers > alone - 0.02
    model = TreeClassifier(random_state=0).fit(X + strangers, [*y, *[None] * 1500])
    assert 450 < model.n_unlabelled_ < 620
    assert accuracies([model], topics)[0] > 0.9
    assert model.is_familiar(strangers).mean() < 0.1


def test_the_model_is_the_same_on_any_threads(monkeypatch):
    monkeypatch.setattr(unlabelled, "MOST_UNLABELLED", 700)
    X, y = few_labels(np.arange(1000) % 3)
    one, three = (TreeClassifier(random_state=0, n_jobs=n).fit(X, y) for n in (1, 3))
    assert 500 < one.n_unlabelled_ <= 700
    assert_array_equal(one.predict_proba(X), three.predict_proba(X))


def test_the_result_is_an_ordinary_model(tmp_path):
    X, y = few_labels(np.arange(600) % 3)
    pysom.save(model := TreeClassifier(random_state=0).fit(X, y), tmp_path / "m")
    again = pysom.load(tmp_path / "m")
    assert_array_equal(again.predict_proba(X[30:31]), model.predict_proba(X)[30:31])
    assert again.was_trained_on(X).sum() == 24
    (reasons,) = again.explain(X[30:31])
    total = reasons.intercept + sum(part.value for part in reasons.contributions)
    assert total == pytest.approx(reasons.decision, abs=1e-5)


def test_guesses_do_not_make_a_model_sure_of_random_classes():
    X, y = few_labels(np.arange(900) % 3, n_classes=3)
    y[:90] = np.random.default_rng(0).integers(0, 3, 90).tolist()
    model = TreeClassifier(random_state=0).fit(X, y)
    assert model.validation_error_ > 0.4
    assert model.answer(X[90:]).probabilities.mean() < 0.6


def test_items_of_no_weight_take_no_part():
    X, y = few_labels(np.arange(300) % 3)
    assert not TreeClassifier().fit(X, y, sample_weight=np.arange(324) < 24).n_unlabelled_


@pytest.mark.parametrize(
    "others", [[""] * 40, ["?"] * 40, WORDS[2000:2040], [f"{word} the" for word in WORDS[:9]]]
)
def test_items_that_share_nothing_leave_the_labels_their_say(others):
    X = Forest.from_texts(["red", "blue", *others])
    model = TreeClassifier(random_state=0).fit(X, ["r", "b", *[None] * len(others)])
    assert model.predict(X[:2]).tolist() == ["r", "b"]
    assert np.isfinite(model.predict_proba(X)).all()


def test_a_label_file_may_name_only_some_items(write, tmp_path, capsys):
    topics = np.arange(300) % 3
    for at, text in enumerate(texts(topics, np.random.default_rng(0))):
        write(f"notes/{at}.txt", text)
    labels = write("labels.csv", "".join(f"{at}.txt,t{at % 3}\n" for at in range(24)))
    arguments = [tmp_path / "notes", "--labels", labels, "-o", tmp_path / "m"]
    assert main(["train", *map(str, arguments)]) == 0
    count = pysom.load(tmp_path / "m").n_unlabelled_
    assert count > 200
    assert f"Also learned from {count} items without a class" in capsys.readouterr().err


def read_texts(data, name, part):
    return pysom.read(data / "texts" / name / f"{part}.csv.gz", class_attribute="label")


def ten_of_each(y):
    order = np.random.default_rng(0).permutation(len(y))
    kept = np.concatenate([order[y[order] == name][:10] for name in np.unique(y)])
    return np.where(np.isin(np.arange(len(y)), kept), y, None)


def test_ten_real_labels_a_class_give_true_probabilities(data):
    (X, y), test = (read_texts(data, "stackoverflow", part) for part in ("train", "test"))
    alone, helped = both_models(X, ten_of_each(y))
    assert helped.score(*test) > alone.score(*test) + 0.02
    assert calibration_error(helped.answer(test[0]), test[1]) < 0.08


def test_guesses_are_dropped_where_the_class_is_not_the_topic(data):
    X = read_texts(data, "ag-news", "train")[0]
    y = np.array([int(" said" in text) for text in X.texts()])
    models = both_models(X[:3000], np.where(np.arange(3000) < 80, y[:3000], None))
    alone, helped = (model.score(X[3000:], y[3000:]) for model in models)
    assert models[1].n_unlabelled_ == 0
    assert helped > alone - 0.01


def test_questions_out_of_scope_are_not_familiar(data):
    model = TreeClassifier(random_state=0).fit(*read_texts(data, "clinc150", "train"))
    own, others = (
        model.is_familiar(read_texts(data, "clinc150", part)[0]).mean()
        for part in ("test", "out-of-scope")
    )
    assert own > 0.94
    assert others < 0.25


def test_changed_classes_of_real_questions_are_found(data, tmp_path):
    X, y = read_texts(data, "banking77", "train")
    rng, (names, codes) = np.random.default_rng(0), np.unique(y, return_inverse=True)
    changed = rng.choice(len(y), len(y) // 20, replace=False)
    codes[changed] = (codes[changed] + rng.integers(1, len(names), len(changed))) % len(names)
    path, listed = tmp_path / "a.csv", tmp_path / "items.csv"
    with path.open("w", newline="", encoding="utf-8") as stream:
        rows = zip(range(len(y)), X.texts(), names[codes], strict=True)
        csv.writer(stream).writerows([("id", "text", "label"), *rows])
    options = ["--class-attribute=label", "--name-attribute=id", f"--output={listed}"]
    assert main(["evaluate", str(path), *options]) == 0
    top = [int(row["name"]) for row in csv.DictReader(listed.read_text().splitlines())]
    assert np.isin(changed, top[: len(changed)]).mean() > 0.8
