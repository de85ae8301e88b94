"""TreeClassifier() beside TF-IDF: accuracy, probabilities, familiarity and speed.

TF-IDF is the best of LinearSVC() on words, word pairs, or either with the tags. The peer in speed
is lxml's parser, TfidfVectorizer(ngram_range=(1, 2)) and LinearSVC().
"""

import tarfile
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from lxml import etree
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import pysom
from bench import corpora, data
from bench.measure import duration, fastest, one_thread, ratio, row, table

NAMES = ["reuters-r8", "html-forms", "vega-lite", "ud-gum", "inex2005", "trec-qc"]
PYTHON_DOCS = Path("/usr/share/doc/python3/html")


def accuracy(names, seeds):
    """Returns a model for each corpus."""
    header = "`TreeClassifier()`", "Range", "Best TF-IDF", "Calibration error"
    table(f"Test accuracy, mean of {seeds} seeds", "Data", *header)
    models = {}
    for name in names:
        X, y, X_test, y_test = corpus = corpora.load(name)
        fitted = [pysom.TreeClassifier(random_state=seed).fit(X, y) for seed in range(seeds)]
        answers = [model.answer(X_test) for model in fitted]
        ours = [np.mean(each.classes == y_test) for each in answers]
        row(
            name,
            f"{np.mean(ours):.2%}",
            f"{min(ours):.2%} to {max(ours):.2%}",
            corpora.best_baseline(corpus, [slice(None)]),
            f"{np.mean([corpora.calibration_error(each, y_test) for each in answers]):.3f}",
        )
        models[name] = fitted[0]
    return models


def familiarity(models):
    table("Share of test items that are familiar", "Trained on", *models)
    # As strings, since a model refuses a Forest of another format outright.
    strings = {
        name: pysom.Forest.from_strings(corpora.load(name)[2].to_strings()) for name in models
    }
    for name, model in models.items():
        tests = {**strings, name: corpora.load(name)[2]}
        row(name, *(f"{model.is_familiar(X).mean():.1%}" for X in tests.values()))


def _with_pysom(train, test):
    X, X_test = (pysom.read(paths, classes=False, n_jobs=1)[0] for paths in (train, test))
    y = [Path(name).parent.name for name in X.names]
    predicted = pysom.TreeClassifier(random_state=0, n_jobs=1).fit(X, y).predict(X_test)
    return np.mean(predicted == [Path(name).parent.name for name in X_test.names])


def _with_tfidf(train, test):
    parser = etree.HTMLParser() if train[0].suffix == ".html" else etree.XMLParser()

    def texts(paths):
        return [" ".join(etree.parse(path, parser).getroot().itertext()) for path in paths]

    model = make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), LinearSVC(random_state=0))
    with one_thread():
        model.fit(texts(train), [path.parent.name for path in train])
        return model.score(texts(test), [path.parent.name for path in test])


def _python_docs():
    """Every third page is for testing, in the sub-folders that have ten pages or more."""
    pages = sorted(PYTHON_DOCS.glob("*/*.html"))
    sizes = Counter(page.parent for page in pages)
    pages = [page for page in pages if sizes[page.parent] >= 10]
    return [page for at, page in enumerate(pages) if at % 3], pages[::3]


def files_to_predictions(folder):
    header = "lxml and TF-IDF", "Accuracy", "pysom", "Accuracy", "Speed-up"
    table("From files to predictions, one thread", "Data", *header)
    for part in ("train", "test"):
        with tarfile.open(data.folder() / "reuters-r8" / f"{part}.tar.xz") as archive:
            archive.extractall(folder / part, filter="data")
    jobs = {"reuters-r8": [sorted((folder / part).rglob("*.xml")) for part in ("train", "test")]}
    if PYTHON_DOCS.is_dir():
        jobs["Python's manual in HTML"] = _python_docs()
    for name, files in jobs.items():
        (slow, theirs), (quick, ours) = (fastest(job, *files) for job in (_with_tfidf, _with_pysom))
        cells = duration(slow), f"{theirs:.2%}", duration(quick), f"{ours:.2%}"
        row(name, *cells, ratio(slow, quick))


def other_pages(model):
    """Another corpus of the same format is the harder case."""
    if PYTHON_DOCS.is_dir():
        share = model.is_familiar(pysom.read(_python_docs()[1], classes=False)[0]).mean()
        print(f"\nTo the model of html-forms, {share:.1%} of Python's manual is familiar.")


def run():
    models = accuracy(NAMES, seeds=5)
    familiarity(models)
    other_pages(models["html-forms"])
    with tempfile.TemporaryDirectory() as folder:
        files_to_predictions(Path(folder))
