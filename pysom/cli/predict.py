"""pysom predict"""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

from pysom.cli.data import open_data, read_in_pieces
from pysom.common.errors import DataError
from pysom.common.progress import progress
from pysom.files.writing import write_table
from pysom.saving import load
from pysom.trees.classify.estimator import TreeClassifier
from pysom.trees.forest.container import Forest


def load_classifier(path: str, arguments: Namespace) -> TreeClassifier:
    model = load(path)
    if not isinstance(model, TreeClassifier):
        raise DataError(path, None, f"it holds a {type(model).__name__}, not a TreeClassifier")
    model.n_jobs = arguments.jobs
    return model


def table_rows(model: TreeClassifier, forest: Forest, explains: bool) -> list[Sequence[object]]:
    classes, scores = model.predict_with_scores(forest)
    columns = [forest.names, classes.tolist(), scores.round(4).tolist()]
    if explains:
        columns.append([answer.summary() for answer in model.explain(forest, top=3)])
    return list(zip(*columns, strict=True))


def run(arguments: Namespace) -> None:
    model = load_classifier(arguments.model, arguments)
    output = arguments.output
    pieces = _predict(model, arguments)
    # The first piece comes before the header, so that bad input prints no table at all.
    first = next(pieces)
    rest = progress(pieces, "Predicting", arguments.verbose and bool(output), len)
    header = ["name", "class", "score", *(["reasons"] if arguments.explain else [])]
    write_table(output, header, chain(first, chain.from_iterable(rest)))


def _predict(model: TreeClassifier, arguments: Namespace) -> Iterator[list[Sequence[object]]]:
    work = partial(table_rows, model, explains=arguments.explain)
    if arguments.scheduler:
        from pysom.cli import on_dask

        yield from on_dask.for_each_partition(work, model.reading_, arguments)
        return
    with open_data(arguments.data, arguments) as contents:
        yield from map(work, read_in_pieces(contents, model.reading_, arguments))
