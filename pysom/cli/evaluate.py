"""pysom evaluate"""

from argparse import Namespace
from functools import partial

import numpy as np
from sklearn.base import clone
from sklearn.metrics import classification_report

from pysom.cli.data import read_data
from pysom.cli.messages import say
from pysom.cli.predict import load_classifier
from pysom.cli.train import make_classifier, train
from pysom.common.classes import parse_classes
from pysom.common.errors import plural
from pysom.common.options import make_rng, whole
from pysom.common.progress import progress
from pysom.common.types import Array
from pysom.saving import is_model_file
from pysom.trees.classify.estimator import TreeClassifier
from pysom.trees.forest.container import Forest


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
    labels = arguments.test_labels or arguments.labels
    if not is_saved and labels and not arguments.test_labels:
        # By line, the training classes would be taken for the test classes without a word.
        raise ValueError("--labels is for TRAIN; give TEST its classes with --test-labels.")
    model = load_classifier(path, arguments) if is_saved else train([path], arguments)
    if arguments.scheduler:
        from pysom.cli import on_dask

        typed, parts = on_dask.test(
            model.predict, model.reading_, arguments.test, labels, arguments
        )
        return parse_classes([*map(str, typed)]), np.concatenate(parts)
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
    work = partial(_predict_fold, model, forest, truth, folds)
    if arguments.scheduler:
        from pysom.cli import on_dask

        results = on_dask.run_all(work, n_folds)
    else:
        results = [*map(work, progress(range(n_folds), "Folds", arguments.verbose))]
    return truth[np.argsort(folds, kind="stable")], np.concatenate(results)


def _predict_fold(
    model: TreeClassifier, forest: Forest, y: Array, folds: Array, fold: int
) -> Array:
    held = folds == fold
    known = np.unique(y[~held])
    if len(known) == 1 < len(np.unique(y)):
        return known.repeat(held.sum())
    predicted: Array = clone(model).fit(forest[~held], y[~held]).predict(forest[held])
    return predicted
