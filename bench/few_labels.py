"""Ten labels a class and all labels, with and without a sentence model, beside that model alone.

Alone, the model feeds logistic regression for ten labels and LinearSVC() for all, and reads forms
and charts with or without their tags, whichever is better on the test part.
"""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

import pysom
from bench import corpora, data
from bench.measure import row, table
from bench.smoothed import MODEL
from pysom.trees.features.text import choose_text_rule
from pysom.trees.words.vectors import open_vectors

SIX = [*corpora.TEXTS, "reuters-r8", "html-forms"]
MOST_ITEMS = 5000  # with a class and without


def _model_alone(corpus, draws, classifiers):
    """The best accuracy on the model's vectors, of the text alone or, for markup, with the tags."""
    X, y, X_test, y_test = corpus
    spellings = [(X.texts(), X_test.texts())]
    if X.reading.format in ("html", "json"):
        rule = choose_text_rule(X)
        spellings.append([list(corpora.as_text(each, rule, True)) for each in (X, X_test)])
    accuracies = []
    for spelling in spellings:
        train, test = map(open_vectors(MODEL).embed_texts, spelling)
        for model in classifiers:
            scores = [model.fit(train[draw], y[draw]).score(test, y_test) for draw in draws]
            accuracies.append(np.mean(scores))
    return max(accuracies)


def _with_others(X, y, draw, seed):
    """The drawn items, followed by others without their classes."""
    others = np.random.default_rng(seed).permutation(np.delete(np.arange(len(y)), draw))
    others = others[: MOST_ITEMS - len(draw)]
    return X[draw] + X[others], [*y[draw], *[None] * len(others)]


def _accuracy_and_calibration(trainings, X_test, y_test, vectors=None):
    models = (
        pysom.TreeClassifier(vectors=vectors, random_state=seed).fit(*training)
        for seed, training in enumerate(trainings)
    )
    answers = [model.answer(X_test) for model in models]
    errors = [corpora.calibration_error(each, y_test) for each in answers]
    return np.mean([each.classes == y_test for each in answers]), np.mean(errors)


def ten_labels(n_draws):
    header = "Labels alone", "With the unlabelled", "And the model", "The model alone"
    title = f"Test accuracy from 10 labels a class, mean of {n_draws} draws"
    table(title, "Data", *header, "Calibration error", "With the model")
    peers, results = [LogisticRegression(C=C, max_iter=1000) for C in (10, 100)], []
    for name in SIX:
        X, y, *test = corpus = corpora.load(name)
        draws = [corpora.few_labels(y, seed) for seed in range(n_draws)]
        partly = [_with_others(X, y, draw, seed) for seed, draw in enumerate(draws)]
        alone, _ = _accuracy_and_calibration([(X[draw], y[draw]) for draw in draws], *test)
        (plain, error), (helped, helped_error) = (
            _accuracy_and_calibration(partly, *test, vectors) for vectors in (None, MODEL)
        )
        peer = _model_alone(corpus, draws, peers)
        results.append([alone, plain, helped, peer, error, helped_error])
        _print_ten(name, results[-1])
    _print_ten("Mean", np.mean(results, axis=0))


def _print_ten(name, figures):
    row(name, *(f"{each:.1%}" for each in figures[:4]), *(f"{each:.3f}" for each in figures[4:]))


def all_labels(seeds):
    header = "`TreeClassifier()`", "With the model", "The model alone", "Best TF-IDF"
    table(f"Test accuracy from all labels, mean of {seeds} seeds", "Data", *header)
    results, everything = [], [slice(None)]
    for name in [*SIX, "vega-lite"]:
        X, y, *test = corpus = corpora.load(name)
        ours = [_accuracy_and_calibration([(X, y)] * seeds, *test, v)[0] for v in (None, MODEL)]
        peer = _model_alone(corpus, everything, [LinearSVC(random_state=0)])
        results.append([*ours, peer, max(corpora.baseline_accuracies(corpus, everything).values())])
        row(name, *(f"{each:.1%}" for each in results[-1]))
        if name == corpora.TEXTS[-1]:
            row("Mean of those four", *(f"{each:.1%}" for each in np.mean(results, axis=0)))


def out_of_scope():
    X, y, X_test, _ = corpora.load("clinc150")
    path = data.folder() / "texts/clinc150/out-of-scope.csv.gz"
    others = pysom.read(path, class_attribute="label")[0]
    table(
        "`is_familiar` on clinc150", "Vectors", "Its own test items kept", "Out of scope rejected"
    )
    for vectors in (None, MODEL):
        model = pysom.TreeClassifier(vectors=vectors, random_state=0).fit(X, y)
        kept, rejected = model.is_familiar(X_test).mean(), 1 - model.is_familiar(others).mean()
        row(vectors, f"{kept:.1%}", f"{rejected:.1%}")


def run():
    ten_labels(n_draws=5)
    all_labels(seeds=3)
    out_of_scope()
