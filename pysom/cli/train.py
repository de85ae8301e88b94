"""pysom train"""

from argparse import Namespace
from collections.abc import Mapping
from functools import partial
from typing import Any

from pysom.cli.corpus import Documents, Piece, read_documents
from pysom.cli.messages import UsageError, say
from pysom.common.classes import is_number
from pysom.common.errors import plural
from pysom.saving import save
from pysom.trees.classify.estimator import TreeClassifier

# More different values than this are measurements if they are fractions, and ids or measurements
# if they hardly repeat.
FEW_CLASSES = 20


def run(arguments: Namespace) -> None:
    save(train(arguments.data, arguments)[0].set_params(n_jobs=None, verbose=0), arguments.output)
    say(arguments, f"Saved {arguments.output}")


def make_classifier(arguments: Namespace) -> TreeClassifier:
    model = TreeClassifier(
        arguments.kernel or "auto",
        C=arguments.C or "auto",
        decay=arguments.decay or "auto",
        vectors=arguments.vectors,
        class_weight="balanced" if arguments.balanced else None,
        random_state=arguments.seed,
        n_jobs=arguments.jobs,
        verbose=arguments.verbose,
    )
    try:
        model._check_options()
    except ValueError as error:
        raise UsageError(str(error)) from None
    return model


def refuse_non_classes(class_sizes: Mapping[Any, int]) -> None:
    names = [str(name) for name in class_sizes if name is not None]
    if len(names) <= FEW_CLASSES:
        return
    n_items = sum(class_sizes.values())
    if not all(map(is_number, names)):
        if len(names) > 0.9 * n_items:
            raise ValueError(
                f"The {n_items:,} items have {len(names):,} different classes, such as "
                f"{names[0]!r} and {names[1]!r}: ids, and not classes. Name another column."
            )
    elif 2 * len(names) > n_items or not all(float(name).is_integer() for name in names):
        raise ValueError(
            f"The classes are {len(names):,} different numbers, such as {names[0]} and {names[1]}: "
            "a quantity, and not classes. To predict a quantity, put TreeFeatures before a "
            'regressor; see "Regression and several labels" in the manual\'s page on classifying.'
        )


def read_training_data(paths: list[str], arguments: Namespace) -> tuple[Documents, set[str]]:
    """The items, and the groups of those that have a class, if --groups names any."""
    name = arguments.groups
    if name is not None:  # a group is no feature
        arguments.ignore = list(dict.fromkeys([*(arguments.ignore or []), name]))
    corpus = read_documents(paths, arguments, arguments.labels)
    refuse_non_classes(corpus.class_sizes)
    groups = set() if name is None else set().union(*corpus.each(partial(_groups, name)))
    if name is not None and not groups:
        raise ValueError(f"No item has the column, attribute or key {name!r} of --groups.")
    return corpus, groups


def _groups(name: str, piece: Piece) -> set[str]:
    assert piece.classes is not None
    pairs = zip(piece.X.about(name), piece.classes, strict=True)
    return {group for group, own in pairs if group and own is not None}


def train(paths: list[str], arguments: Namespace) -> tuple[TreeClassifier, set[str]]:
    """The model, and the groups that it was trained on."""
    model = make_classifier(arguments)
    corpus, trained_groups = read_training_data(paths, arguments)
    corpus.fit_classifier(model, arguments.groups)
    settings = ", ".join(f"{name} = {_brief(value)}" for name, value in model.best_params_.items())
    error = model.validation_error_
    note = "" if error is None else f"; validation error {error:.2%}"
    say(arguments, f"Trained with {settings}{note}.")
    if model.n_unlabelled_:
        say(arguments, f"Also learned from {plural(model.n_unlabelled_, 'item')} without a class.")
    if len(model.shares_) > 1:
        shares = sorted(model.shares_.items(), key=lambda pair: -pair[1])
        say(arguments, "Features: " + ", ".join(f"{name} {share:.0%}" for name, share in shares))
    return model, trained_groups


def _brief(setting: Any) -> str:
    return f"{setting:g}" if isinstance(setting, float) else str(setting)
