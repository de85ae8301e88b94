"""pysom predict"""

from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from pysom.cli.corpus import Piece, stream
from pysom.cli.messages import UsageError, note
from pysom.cli.placing import placement_columns
from pysom.cli.tables import Columns, count_rows, write_parts
from pysom.common.errors import DataError, NotHeldError
from pysom.common.progress import progress
from pysom.maps.describing.cluster import Cluster
from pysom.maps.member_map import MemberMap
from pysom.saving import load
from pysom.trees.classify.estimator import TreeClassifier


def run(arguments: Namespace) -> None:
    model = load_model(arguments.model, arguments)
    work = (_placing if isinstance(model, MemberMap) else _classifying)(model, arguments)
    shows_progress = arguments.verbose and bool(arguments.output)
    parts = progress(stream(work, model, arguments), "Predicting", shows_progress, count_rows)
    write_parts(arguments.output, parts)


def load_model(path: str, arguments: Namespace) -> Any:
    """A classifier, or a map of documents or rows."""
    model = load(path)
    if not isinstance(model, TreeClassifier | MemberMap):
        cause = f"it holds a {type(model).__name__}, not a classifier or a map of documents or rows"
        raise DataError(path, None, cause)
    if arguments.vectors is not None:
        if model.get_params(deep=False).get("vectors") is None:
            raise UsageError(f"--vectors is of no use: {path} was trained without word vectors.")
        model.set_params(vectors=arguments.vectors)
    return model.set_params(n_jobs=arguments.jobs)


def as_classifier(model: Any, path: str) -> TreeClassifier:
    if not isinstance(model, TreeClassifier):
        raise DataError(path, None, f"it holds a {type(model).__name__}, not a TreeClassifier")
    if model.sharpness_ is None:
        note(f"{path} is of format 1. Train it again to get probabilities and familiarity.")
    return model


def _classifying(model: Any, arguments: Namespace) -> Callable[[Piece], Columns]:
    if arguments.clusters is not None:
        raise UsageError(f"--clusters is for a map, but {arguments.model} is a classifier.")
    return partial(_classify, as_classifier(model, arguments.model), arguments.explain)


def _classify(model: TreeClassifier, explains: bool, piece: Piece) -> Columns:
    answers, blank = model.answer(piece.X), [None] * len(piece.X)
    columns: Columns = {
        "class": answers.classes.tolist(),
        "score": answers.scores.round(4).tolist(),
    }
    if explains:
        columns["reasons"] = [answer.summary() for answer in model.explain(piece.X, top=3)]
    chances, familiar = answers.probabilities, answers.familiar
    columns["probability"] = blank if chances is None else chances.round(4).tolist()
    columns["familiar"] = blank if familiar is None else familiar.tolist()
    return piece.table(columns)


def _placing(som: MemberMap, arguments: Namespace) -> Callable[[Piece], Columns]:
    som.set_params(n_clusters=arguments.clusters or som.n_clusters)
    clusters: list[Cluster] = []
    with suppress(NotHeldError):
        clusters = som.describe()
    return partial(_place, som, clusters, arguments.explain)


def _place(som: MemberMap, clusters: list[Cluster], explains: bool, piece: Piece) -> Columns:
    columns = placement_columns(piece, som.place(piece.X), clusters)
    if explains:
        columns["reasons"] = [*map(str, som.explain(piece.X))]
    return piece.table(columns)
