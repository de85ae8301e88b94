"""The corpora with classes, and the plain baselines that a user would try on them."""

from functools import cache

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import pysom
from bench import data
from pysom.trees.features.counting import STRUCTURE_BLOCKS, TEXT_BLOCKS
from pysom.trees.features.text import choose_text_rule

TEXTS = ["banking77", "clinc150", "ag-news", "stackoverflow"]
FILES = {
    "reuters-r8": ("{}.tar.xz", {}),
    "html-forms": ("{}.tar.xz", {}),
    "vega-lite": ("{}.jsonl", {"class_attribute": "mark"}),
    "ud-gum": ("{}.conllu.gz", {"class_attribute": "s_type"}),
    "inex2005": ("inex05.{}.elastic.tree", {}),
    "poj104": ("{}.tar.xz", {}),
    **dict.fromkeys(TEXTS, ("{}.csv.gz", {"class_attribute": "label"})),
}
# Whether the tags are kept, the pattern of a token, and the longest run of tokens.
BASELINES = {
    "words": (False, r"\w\w+", 1),
    "word pairs": (False, r"\w\w+", 2),
    "words and tags": (True, r"\w+|[^\w\s]", 1),
    "pairs of words and tags": (True, r"\w+|[^\w\s]", 2),
}


@cache
def load(name):
    """X, y, X_test, y_test"""
    if name == "trec-qc":
        return data.trec()
    pattern, options = FILES[name]
    folder = data.folder() / ("texts" if name in TEXTS else "") / name
    train, test = (folder / pattern.format(part) for part in ("train", "test"))
    return *pysom.read(train, **options), *pysom.read(test, **options)


def as_text(forest, rule, with_tags):
    """Each item's words, and perhaps its other labels too, in document order."""
    core, is_text = rule.apply(forest)
    arrays, labels = core.arrays(), [label.removeprefix("LEX##") for label in core.labels()]
    children, offsets = arrays["child_ids"].tolist(), arrays["child_offsets"].tolist()
    texts = []
    for node, label in enumerate(arrays["node_labels"].tolist()):
        inside = [texts[child] for child in children[offsets[node] : offsets[node + 1]]]
        own = [labels[label]] if with_tags or (is_text[label] and not inside) else []
        texts.append(" ".join(own + inside))
    roots = arrays["item_nodes"][arrays["item_offsets"][1:] - 1]
    return np.array([texts[root] for root in roots], object)


def baseline_accuracies(corpus, draws, names=tuple(BASELINES)):
    """Of TF-IDF and LinearSVC(), as means over the ``draws`` of training items."""
    X, y, X_test, y_test = corpus
    rule, accuracies = choose_text_rule(X), {}
    for name in names:
        with_tags, pattern, longest = BASELINES[name]
        texts, test_texts = (as_text(forest, rule, with_tags) for forest in (X, X_test))
        if not any(text.strip() for text in texts):
            continue
        options = {"token_pattern": pattern, "ngram_range": (1, longest), "sublinear_tf": True}
        model = make_pipeline(TfidfVectorizer(**options), LinearSVC(random_state=0))
        scores = [model.fit(texts[draw], y[draw]).score(test_texts, y_test) for draw in draws]
        accuracies[name] = np.mean(scores)
    return accuracies


def best_baseline(corpus, draws):
    """Chosen on the test items, which favours the baseline."""
    name, accuracy = max(baseline_accuracies(corpus, draws).items(), key=lambda pair: pair[1])
    return f"{accuracy:.2%} ({name})"


def without_mask(**options):
    blocks = [*STRUCTURE_BLOCKS, *TEXT_BLOCKS]
    return pysom.TreeClassifier(blocks=blocks, **options)


def few_labels(y, seed, size=10):
    rng = np.random.default_rng(seed)
    return np.concatenate([rng.permutation(np.flatnonzero(y == c))[:size] for c in np.unique(y)])


def calibration_error(answers, y, bins=10):
    """The expected calibration error: the mean gap between probability and accuracy, by bin."""
    places = np.minimum((answers.probabilities * bins).astype(int), bins - 1)
    gaps = np.bincount(places, (answers.classes == y) - answers.probabilities)
    return np.abs(gaps).sum() / len(y)
