"""pysom evaluate, without a test set."""

from argparse import Namespace
from functools import partial

import numpy as np
from sklearn.base import clone

from pysom.cli.outcomes import Outcome, joined
from pysom.cli.train import make_classifier, read_training_data
from pysom.common.errors import plural
from pysom.common.options import make_rng
from pysom.common.threads import count_threads
from pysom.common.types import Array
from pysom.trees.classify.answers import Answers
from pysom.trees.classify.classes import NO_CLASS, check_classes
from pysom.trees.classify.estimator import TreeClassifier
from pysom.trees.classify.validation import check_groups, deal_folds, file_groups, with_copies
from pysom.trees.forest.container import Forest
from pysom.trees.words.items import item_vectors
from pysom.trees.words.vectors import open_vectors

DEFAULT_FOLDS = 5
_NO_FOLD = -1  # of items without a class, which every fold trains on


def cross_validate(arguments: Namespace) -> tuple[str, Outcome]:
    """How the items were split, and each one's answer from the model that had not seen it."""
    model = make_classifier(arguments)
    corpus = read_training_data([arguments.train], arguments)[0]
    whole = corpus.whole()
    assert whole.classes is not None
    forest, y = whole.X, whole.classes
    named = None if arguments.groups is None else forest.about(arguments.groups)
    codes, rows = check_classes(y, len(forest))[1], forest.distinct()[1]
    classed = np.flatnonzero(codes != NO_CLASS)
    if named is None:
        groups = file_groups(forest.files[classed], codes[classed])
    else:
        groups = check_groups(named, len(forest))[classed]
    units = with_copies(groups, rows[classed])
    n_units = len(np.unique(units))
    if n_units < 2:
        what = "equal" if groups is None else f"of one {arguments.groups}"
        raise ValueError(f"All items are {what}, so none can be held out.")
    n_folds = min(arguments.folds or DEFAULT_FOLDS, n_units)
    folds = np.full(len(forest), _NO_FOLD)
    folds[classed] = deal_folds(units, codes[classed], n_folds, make_rng(arguments.seed))

    method = f"Cross-validated {plural(len(classed), 'item')} in {n_folds} folds"
    if groups is None:
        method += ", at random within each class."
    else:
        together = "the records of a file" if named is None else f"items of one {arguments.groups}"
        method += f", keeping {together} together ({plural(n_units, 'group')})."
    if n_copies := len(classed) - len(np.unique(rows[classed])):
        method += f" Equal items ({plural(n_copies, 'copy', 'copies')}) never lay on both sides."

    if model.kernel == "auto" and not arguments.scheduler:
        _embed_once(model, forest)
    work = partial(_answer_fold, clone(model).set_params(verbose=0), forest, y, named, rows, folds)
    return method, joined(corpus.repeat(work, n_folds, "Folds"))


def _embed_once(model: TreeClassifier, forest: Forest) -> None:
    """A sentence model then remembers all texts, for every fold."""
    vectors = open_vectors(model.vectors)
    if vectors is not None and vectors.reads_sentences:
        item_vectors(vectors, forest, count_threads(model.n_jobs), model.verbose)


def _answer_fold(
    model: TreeClassifier,
    forest: Forest,
    y: Array,
    groups: Array | None,
    rows: Array,
    folds: Array,
    fold: int,
) -> Outcome:
    """The first fold also answers the items that have no class."""
    trains = ~np.isin(rows, rows[folds == fold])
    asked = (folds == fold) | ((folds == _NO_FOLD) & (fold == 0))
    known = np.unique(y[trains & (folds != _NO_FOLD)])
    if not len(known):
        raise ValueError("Every group has a copy of every item, so none can be held out.")
    if len(known) == 1:  # the fold holds all of the other classes
        answers = Answers(known.repeat(asked.sum()), np.zeros(asked.sum()), None, None)
        return Outcome.of(forest[asked], y[asked].tolist(), answers)
    fitted = clone(model).fit(
        forest[trains], y[trains], groups=None if groups is None else groups[trains]
    )
    return Outcome.of(forest[asked], y[asked].tolist(), fitted.answer(forest[asked], y[asked]))
