"""pysom evaluate"""

from argparse import Namespace

import numpy as np
from sklearn.metrics import classification_report

from pysom.cli.data import read_data, say
from pysom.cli.predict import load_classifier
from pysom.cli.train import make_classifier, train
from pysom.common.errors import plural
from pysom.common.options import make_rng, whole
from pysom.common.progress import progress
from pysom.common.types import Array
from pysom.saving import is_model_file


def run(arguments: Namespace) -> None:
    is_saved = is_model_file(arguments.train)
    if arguments.test is not None:
        truth, predicted = _test(arguments, is_saved)
    elif is_saved:
        raise ValueError(f"{arguments.train} is a model; name the data to test it on as well.")
    else:
        truth, predicted = _cross_validate(arguments)
    if truth.dtype.kind != predicted.dtype.kind:
        truth, predicted = truth.astype(str), predicted.astype(str)
    print(classification_report(truth, predicted, digits=3, zero_division=0))
    wrong = int((truth != predicted).sum())
    share = wrong / len(truth)
    print(f"Accuracy {1 - share:.2%}, error {share:.2%} ({wrong:,} of {len(truth):,} wrong)")


def _test(arguments: Namespace, is_saved: bool) -> tuple[Array, Array]:
    path = arguments.train
    model = load_classifier(path, arguments) if is_saved else train([path], arguments)
    labels = arguments.test_labels or arguments.labels
    if not is_saved and labels and not arguments.test_labels:
        # By line, the training classes would be taken for the test classes without a word.
        raise ValueError("--labels is for TRAIN; give TEST its classes with --test-labels.")
    forest, truth = read_data([arguments.test], arguments, labels, model.reading_)
    assert truth is not None
    return truth, model.predict(forest)


def _cross_validate(arguments: Namespace) -> tuple[Array, Array]:
    whole(2).check("--folds", arguments.folds)
    model = make_classifier(arguments).set_params(verbose=0)
    forest, truth = read_data([arguments.train], arguments, arguments.labels)
    assert truth is not None
    n_folds = min(arguments.folds, len(forest))
    say(arguments, f"No TEST given: cross-validating in {plural(n_folds, 'fold')}.")
    # Dealing out each class in turn stratifies, and copes with classes smaller than the folds.
    order = make_rng(arguments.seed).permutation(len(forest))
    folds = np.empty(len(forest), dtype=int)
    folds[order[np.argsort(truth[order], kind="stable")]] = np.arange(len(forest)) % n_folds
    predicted = np.empty_like(truth)
    for fold in progress(range(n_folds), "Folds", arguments.verbose):
        held = folds == fold
        known = np.unique(truth[~held])
        if len(known) == 1 < len(np.unique(truth)):
            predicted[held] = known[0]
        else:
            predicted[held] = model.fit(forest[~held], truth[~held]).predict(forest[held])
    return truth, predicted
