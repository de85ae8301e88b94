"""pysom evaluate"""

from argparse import Namespace
from functools import partial

import numpy as np
from sklearn.base import clone

from pysom.cli.data import read_data
from pysom.cli.messages import UsageError, say
from pysom.cli.predict import as_classifier, load_model
from pysom.cli.report import report_lines
from pysom.cli.train import make_classifier, read_training_data, train
from pysom.common.errors import plural
from pysom.common.options import make_rng
from pysom.common.progress import progress
from pysom.common.types import Array
from pysom.files.writing import standard_output
from pysom.saving import is_model_file
from pysom.trees.classify.answers import Answers
from pysom.trees.classify.estimator import TreeClassifier
from pysom.trees.forest.container import Forest

DEFAULT_FOLDS = 5
# A saved model has settled these.
_TRAINING_OPTIONS = ("kernel", "C", "decay", "balanced", "collapse")

# The true classes, and the answers for the same items, in parts.
Results = tuple[list[object], list[Answers]]


def run(arguments: Namespace) -> None:
    output, is_saved = standard_output(), is_model_file(arguments.train)
    if arguments.test is not None:
        truth, answers = _test(arguments, is_saved)
    elif is_saved:
        raise UsageError(f"{arguments.train} is a model; name the data to test it on as well.")
    elif arguments.test_labels:
        raise UsageError("--test-labels needs TEST.")
    else:
        truth, answers = _cross_validate(arguments)
    print(*report_lines(truth, answers), sep="\n", file=output)


def _test(arguments: Namespace, is_saved: bool) -> Results:
    labels = arguments.test_labels or arguments.labels
    if arguments.folds is not None:
        raise UsageError("--folds is for cross-validation, without TEST.")
    if is_saved:
        model = as_classifier(load_model(arguments.train, arguments), arguments.train)
        _refuse_settled_options(model, arguments)
    elif labels and not arguments.test_labels:
        # By line, the training classes would be taken for the test classes without a word.
        raise UsageError("--labels is for TRAIN; give TEST its classes with --test-labels.")
    else:
        model = train([arguments.train], arguments)
    if arguments.scheduler:
        from pysom.cli import on_dask

        return on_dask.test(model.answer, model.reading_, arguments.test, labels, arguments)
    forest, truth = read_data([arguments.test], arguments, labels, model.reading_)
    assert truth is not None
    return truth.tolist(), [model.answer(forest)]


def _refuse_settled_options(model: TreeClassifier, arguments: Namespace) -> None:
    """Repeating an option of the training does no harm. Changing one would do nothing."""
    settled = model.get_params(deep=False) | {
        "collapse": model.reading_.collapsed,
        "balanced": model.class_weight == "balanced",
    }
    for name in _TRAINING_OPTIONS:
        if (given := getattr(arguments, name)) and given != settled[name]:
            raise UsageError(f"The option {name} cannot be changed for a saved model.")


def _cross_validate(arguments: Namespace) -> Results:
    model = make_classifier(arguments).set_params(verbose=0)
    forest, classes = read_training_data([arguments.train], arguments)
    if classes.dtype == object:
        has_class = np.array([name is not None for name in classes])
        forest, classes = forest[has_class], np.array(classes[has_class].tolist())
    n_folds = min(arguments.folds or DEFAULT_FOLDS, len(forest))
    say(arguments, f"No TEST given: cross-validating in {plural(n_folds, 'fold')}.")
    # Dealing out each class in turn stratifies, and copes with classes smaller than the folds.
    order = make_rng(arguments.seed).permutation(len(forest))
    folds = np.empty(len(forest), dtype=int)
    folds[order[np.argsort(classes[order], kind="stable")]] = np.arange(len(forest)) % n_folds
    work = partial(_answer_fold, model, forest, classes, folds)
    if arguments.scheduler:
        from pysom.cli import on_dask

        answers = on_dask.run_all(work, n_folds)
    else:
        answers = [*map(work, progress(range(n_folds), "Folds", arguments.verbose))]
    return classes[np.argsort(folds, kind="stable")].tolist(), answers


def _answer_fold(
    model: TreeClassifier, forest: Forest, y: Array, folds: Array, fold: int
) -> Answers:
    held = folds == fold
    known = np.unique(y[~held])
    if len(known) == 1 and len(np.unique(y)) > 1:  # the fold holds all of the only other class
        return Answers(known.repeat(held.sum()), np.zeros(held.sum()), None, None)
    answers: Answers = clone(model).fit(forest[~held], y[~held]).answer(forest[held])
    return answers
