"""pysom train"""

from argparse import Namespace
from collections import Counter
from collections.abc import Mapping
from typing import Any

from pysom.cli.data import read_data
from pysom.cli.messages import UsageError, say
from pysom.common.classes import is_number
from pysom.common.types import Array
from pysom.saving import save
from pysom.trees.classify.estimator import TreeClassifier
from pysom.trees.forest.container import Forest

# So many different numbers, when they are fractions or hardly repeat, are measurements.
MOST_NUMBERED_CLASSES = 20


def run(arguments: Namespace) -> None:
    save(train(arguments.data, arguments).set_params(n_jobs=None, verbose=0), arguments.output)
    say(arguments, f"Saved {arguments.output}")


def make_classifier(arguments: Namespace) -> TreeClassifier:
    model = TreeClassifier(
        arguments.kernel or "auto",
        C="auto" if arguments.C is None else arguments.C,
        decay="auto" if arguments.decay is None else arguments.decay,
        vectors=arguments.vectors,
        class_weight="balanced" if arguments.balanced else None,
        random_state=arguments.seed,
        n_jobs=arguments.jobs,
        verbose=arguments.verbose,
    )
    try:
        model.check_options()
    except ValueError as error:
        raise UsageError(str(error)) from None
    return model


def refuse_measurements(class_sizes: Mapping[Any, int]) -> None:
    names = [str(name) for name in class_sizes if name is not None]
    if len(names) <= MOST_NUMBERED_CLASSES or not all(map(is_number, names)):
        return
    n_items = sum(size for name, size in class_sizes.items() if name is not None)
    if 2 * len(names) > n_items or not all(float(name).is_integer() for name in names):
        raise ValueError(
            f"The classes are {len(names):,} different numbers, such as {names[0]} and {names[1]}: "
            "a quantity, and not classes. To predict a quantity, put TreeFeatures before a "
            'regressor; see "Regression and several labels" in the manual\'s page on classifying.'
        )


def read_training_data(paths: list[str], arguments: Namespace) -> tuple[Forest, Array]:
    forest, classes = read_data(paths, arguments, arguments.labels)
    assert classes is not None
    refuse_measurements(Counter(classes.tolist()))
    return forest, classes


def train(paths: list[str], arguments: Namespace) -> TreeClassifier:
    model = make_classifier(arguments)
    if arguments.scheduler:
        from pysom.cli import on_dask

        on_dask.train(model, paths, arguments, refuse_measurements)
    else:
        model.fit(*read_training_data(paths, arguments))
    settings = ", ".join(f"{name} = {_brief(value)}" for name, value in model.best_params_.items())
    error = model.validation_error_
    note = "" if error is None else f"; validation error {error:.2%}"
    say(arguments, f"Trained with {settings}{note}.")
    if len(model.shares_) > 1:
        shares = sorted(model.shares_.items(), key=lambda pair: -pair[1])
        say(arguments, "Features: " + ", ".join(f"{name} {share:.0%}" for name, share in shares))
    return model


def _brief(setting: Any) -> str:
    return f"{setting:g}" if isinstance(setting, float) else str(setting)
