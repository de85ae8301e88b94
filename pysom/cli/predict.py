"""pysom predict"""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

from pysom.cli.arguments.maps import TABLE_SUFFIXES, suffix_of
from pysom.cli.messages import UsageError, note
from pysom.cli.streaming import Rows, Table, as_rows, for_each_piece, with_fields
from pysom.common.errors import DataError
from pysom.common.progress import progress
from pysom.files.writing import write_table
from pysom.saving import load
from pysom.trees.classify.estimator import TreeClassifier
from pysom.trees.forest.container import Forest


def run(arguments: Namespace) -> None:
    # A name without an extension may be a device, such as /dev/stdout.
    if suffix_of(arguments.output or "") not in (*TABLE_SUFFIXES, ".txt", ""):
        raise UsageError(f"{arguments.output}: the name must end in {', '.join(TABLE_SUFFIXES)}.")
    model = load_model(arguments.model, arguments)
    if isinstance(model, TreeClassifier):
        header, pieces = _classify(as_classifier(model, arguments.model), arguments)
    else:
        header, pieces = _place(model, arguments)
    # The first piece comes before the header, so that bad input prints no table at all.
    first = next(pieces)
    rest = progress(pieces, "Predicting", arguments.verbose and bool(arguments.output), len)
    write_table(arguments.output, header, chain(first, chain.from_iterable(rest)))


def load_model(path: str, arguments: Namespace) -> Any:
    model = load(path).set_params(n_jobs=arguments.jobs)
    if arguments.vectors is not None:
        if model.get_params(deep=False).get("vectors") is None:
            raise UsageError(f"--vectors is of no use: {path} was trained without word vectors.")
        model.set_params(vectors=arguments.vectors)
    return model


def as_classifier(model: Any, path: str) -> TreeClassifier:
    if not isinstance(model, TreeClassifier):
        raise DataError(path, None, f"it holds a {type(model).__name__}, not a TreeClassifier")
    if model.sharpness_ is None:
        note(f"{path} is of format 1. Train it again to get probabilities and familiarity.")
    return model


def _place(model: Any, arguments: Namespace) -> tuple[list[str], Iterator[Rows]]:
    from pysom import SOM, TreeSOM
    from pysom.cli import placing

    if not isinstance(model, SOM | TreeSOM):
        cause = f"it holds a {type(model).__name__}, not a classifier or a map of documents or rows"
        raise DataError(arguments.model, None, cause)
    pieces = placing.pieces(model, arguments)
    first = next(pieces)
    return list(first), (list(zip(*each.values(), strict=True)) for each in chain([first], pieces))


def _classify(model: TreeClassifier, arguments: Namespace) -> tuple[list[str], Iterator[Rows]]:
    if arguments.clusters is not None:
        raise UsageError(f"--clusters is for a map, but {arguments.model} is a classifier.")
    work = partial(_answers, model, explains=arguments.explain)
    return as_rows(for_each_piece(work, model.reading_, arguments))


def _answers(model: TreeClassifier, forest: Forest, explains: bool) -> Table:
    answers, blank = model.answer(forest), [None] * len(forest)
    table: Table = {
        "name": forest.names,
        "class": answers.classes.tolist(),
        "score": answers.scores.round(4).tolist(),
    }
    if explains:
        table["reasons"] = [answer.summary() for answer in model.explain(forest, top=3)]
    chances, familiar = answers.probabilities, answers.familiar
    table["probability"] = blank if chances is None else chances.round(4).tolist()
    table["familiar"] = blank if familiar is None else familiar.tolist()
    return with_fields(table, forest)
