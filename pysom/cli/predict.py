"""pysom predict"""

from argparse import Namespace
from contextlib import suppress
from functools import partial
from typing import Any

from pysom.cli.corpus import Piece, stream
from pysom.cli.messages import UsageError, note
from pysom.cli.tables import Columns, count_rows, write_parts
from pysom.common.errors import DataError, NotHeldError
from pysom.common.progress import progress
from pysom.maps.describing.cluster import Cluster
from pysom.maps.member_map import MemberMap
from pysom.saving import load
from pysom.trees.classify.estimator import TreeClassifier

# What each command takes as its saved model.
_MODELS = {
    "predict": ((TreeClassifier, MemberMap), "a classifier, or a map of documents or rows"),
    "evaluate": ((TreeClassifier,), "a classifier; make one with pysom train"),
    "check": ((MemberMap,), "a map of documents or rows; make one with pysom map -o MAP.pysom"),
}


def run(arguments: Namespace) -> None:
    model = load_model(arguments.model, arguments)
    if isinstance(model, MemberMap):
        model.set_params(n_clusters=arguments.clusters or model.n_clusters)
        work = partial(_place, model, _described(model), arguments.explain)
    elif arguments.clusters is None:
        work = partial(_classify, model, arguments.explain)
    else:
        raise UsageError(f"--clusters is for a map, but {arguments.model} is a classifier.")
    shows_progress = arguments.verbose and bool(arguments.output)
    parts = progress(stream(work, model, arguments), "Predicting", shows_progress, count_rows)
    write_parts(arguments.output, parts)


def load_model(path: str, arguments: Namespace) -> Any:
    model, (kinds, wanted) = load(path), _MODELS[arguments.command]
    if not isinstance(model, kinds):
        cause = f"it holds a {type(model).__name__}, but {arguments.command} needs {wanted}"
        raise DataError(path, None, cause)
    if isinstance(model, TreeClassifier) and model.sharpness_ is None:
        note(f"{path} is of format 1. Train it again to get probabilities and familiarity.")
    if arguments.vectors is not None:
        if model.get_params(deep=False).get("vectors") is None:
            raise UsageError(f"--vectors is of no use: {path} was trained without word vectors.")
        model.set_params(vectors=arguments.vectors)
    return model.set_params(n_jobs=arguments.jobs)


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


def _described(som: MemberMap) -> list[Cluster]:
    with suppress(NotHeldError):
        return som.describe()
    return []


def _place(som: MemberMap, clusters: list[Cluster], explains: bool, piece: Piece) -> Columns:
    columns = piece.placement(som.place(piece.X), clusters)
    if explains:
        columns["reasons"] = [*map(str, som.explain(piece.X))]
    return piece.table(columns)
