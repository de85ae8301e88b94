"""pysom evaluate"""

from argparse import Namespace
from dataclasses import replace
from functools import partial

import numpy as np

from pysom.cli.corpus import read_documents
from pysom.cli.cross_validation import cross_validate
from pysom.cli.messages import UsageError
from pysom.cli.outcomes import Outcome, joined, outcome_of, write_outcome
from pysom.cli.predict import load_model
from pysom.cli.report import report_lines
from pysom.cli.train import train
from pysom.common.errors import plural
from pysom.files.writing import standard_output
from pysom.saving import is_model_file
from pysom.trees.classify.estimator import TreeClassifier

# A saved model has settled these.
_TRAINING_OPTIONS = ("kernel", "C", "decay", "balanced", "collapse")


def run(arguments: Namespace) -> None:
    output, is_saved = standard_output(), is_model_file(arguments.train)
    if arguments.test is not None:
        outcome = _test(arguments, is_saved)
        method, scored = _without_seen(outcome.subset(outcome.has_class), arguments.groups)
    elif is_saved:
        raise UsageError(f"{arguments.train} is a model; name the data to test it on as well.")
    elif arguments.test_labels:
        raise UsageError("--test-labels needs TEST.")
    else:
        method, outcome = cross_validate(arguments)
        scored = outcome.subset(outcome.has_class)
    if arguments.output:
        write_outcome(arguments.output, outcome)
    print(f"{method}\n", *report_lines(scored), sep="\n", file=output)


def _without_seen(outcome: Outcome, groups: str | None) -> tuple[str, Outcome]:
    """What was tested, and the items to score."""
    total, n_seen = len(outcome.names), int(outcome.is_seen.sum())
    if not total:
        raise ValueError("The test data have no classes.")
    if not n_seen:
        return f"Tested on {plural(total, 'item')}.", outcome
    seen = "in the training data" + (f", or shares its {groups} with them" if groups else "")
    if n_seen == total:
        return f"This is no test, and says nothing of new items: each item is {seen}.", outcome
    accuracy = np.mean(outcome.truth == outcome.answers)
    method = (
        f"Tested on {total - n_seen:,} of {total:,} items. Left out as {seen}: {n_seen:,}; "
        f"with them, {accuracy:.2%} of the answers are right."
    )
    return method, outcome.subset(~outcome.is_seen)


def _test(arguments: Namespace, is_saved: bool) -> Outcome:
    labels = arguments.test_labels or arguments.labels
    if arguments.folds is not None:
        raise UsageError("--folds is for cross-validation, without TEST.")
    if is_saved and arguments.groups:
        raise UsageError("--groups is for training; a saved model does not know its items' groups.")
    if is_saved:
        model = load_model(arguments.train, arguments)
        _refuse_settled_options(model, arguments)
    elif labels and not arguments.test_labels:
        # By line, the training classes would be taken for the test classes without a word.
        raise UsageError("--labels is for TRAIN; give TEST its classes with --test-labels.")
    else:
        model, trained_groups = train([arguments.train], arguments)
    corpus = read_documents([arguments.test], arguments, labels, model.reading_)
    outcome = joined(list(corpus.each(partial(outcome_of, model))))
    if arguments.groups is None:
        return outcome
    shares_group = [group in trained_groups for group in outcome.about(arguments.groups)]
    return replace(outcome, is_seen=outcome.is_seen | shares_group)


def _refuse_settled_options(model: TreeClassifier, arguments: Namespace) -> None:
    """Repeating an option of the training does no harm. Changing one would do nothing."""
    settled = model.get_params(deep=False) | {
        "collapse": model.reading_.collapsed,
        "balanced": model.class_weight == "balanced",
    }
    for name in _TRAINING_OPTIONS:
        if (given := getattr(arguments, name)) and given != settled[name]:
            raise UsageError(f"The option {name} cannot be changed for a saved model.")
