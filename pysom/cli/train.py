"""pysom train"""

from argparse import Namespace

from pysom.cli.data import read_data
from pysom.cli.messages import UsageError, say
from pysom.saving import save
from pysom.trees.classify.estimator import LINEAR_KERNELS, TreeClassifier


def run(arguments: Namespace) -> None:
    save(train(arguments.data, arguments), arguments.output)
    say(arguments, f"Saved {arguments.output}")


def make_classifier(arguments: Namespace) -> TreeClassifier:
    if arguments.decay is not None and arguments.kernel in LINEAR_KERNELS:
        raise UsageError("--decay needs --kernel st, sst or pt.")
    return TreeClassifier(
        arguments.kernel,
        C="auto" if arguments.C is None else arguments.C,
        decay="auto" if arguments.decay is None else arguments.decay,
        class_weight="balanced" if arguments.balanced else None,
        random_state=arguments.seed,
        n_jobs=arguments.jobs,
        verbose=arguments.verbose,
    )


def train(paths: list[str], arguments: Namespace) -> TreeClassifier:
    model = make_classifier(arguments)
    if arguments.scheduler:
        from pysom.cli import on_dask

        on_dask.train(model, paths, arguments)
    else:
        model.fit(*read_data(paths, arguments, arguments.labels))
    settings = ", ".join(f"{name} = {value:g}" for name, value in model.best_params_.items())
    error = model.validation_error_
    note = "" if error is None else f"; validation error {error:.2%}"
    say(arguments, f"Trained with {settings}{note}.")
    return model.set_params(n_jobs=None, verbose=0)  # type: ignore[no-any-return]
