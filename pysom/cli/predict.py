"""pysom predict"""

import os
from argparse import Namespace
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

from pysom.cli.data import check_same_format, list_entries, report_strays
from pysom.common.errors import DataError
from pysom.common.progress import progress
from pysom.common.threads import count_threads
from pysom.files.writing import write_table
from pysom.saving import load
from pysom.trees.classify.estimator import TreeClassifier
from pysom.trees.forest.container import Forest
from pysom.trees.readers.any_reader import in_pieces, reader_for
from pysom.trees.readers.batches import Leftovers, require_items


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
    if output and os.path.exists(output) and os.path.samefile(output, arguments.model):
        raise ValueError(f"{output} is the model; write to another file.")
    pieces = _predict(model, arguments)
    # The first piece comes before the header, so that bad input prints no table at all.
    first = next(pieces)
    rest = progress(pieces, "Predicting", arguments.verbose and bool(output), len)
    header = ["name", "class", "score", *(["reasons"] if arguments.explain else [])]
    write_table(output, header, chain(first, chain.from_iterable(rest)))


def _predict(model: TreeClassifier, arguments: Namespace) -> Iterator[list[Sequence[object]]]:
    reader, leftovers = (
        reader_for(model.reading_, arguments.encoding),
        Leftovers(arguments.skip_bad),
    )
    work, count = partial(table_rows, model, explains=arguments.explain), 0
    if arguments.scheduler:
        from pysom.cli import on_dask

        pieces = on_dask.for_each_partition(work, model.reading_, arguments, leftovers)
    else:
        entries = list_entries(arguments.data, arguments)
        check_same_format(model.reading_, entries, arguments.data)
        batches = reader.batches(entries, leftovers, count_threads(arguments.jobs))
        pieces = map(work, in_pieces(batches, model.reading_.collapsed))
    for rows in filter(None, pieces):
        count += len(rows)
        yield rows
    leftovers.warn()
    require_items(count, " ".join(arguments.data), reader.what, leftovers)
    report_strays(arguments, leftovers)
