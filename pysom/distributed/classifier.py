"""The classifier on a cluster.

The client chooses the features and C on a sample, as a local fit would, and so gets a first model.
The workers then make the features of all items and keep them, and the first model is trained
further on the sums that they send.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pysom.common.keys import are_among
from pysom.common.types import Array
from pysom.distributed import tasks
from pysom.distributed.classes import merge_classes, with_codes, without_class
from pysom.distributed.loss import Objective, RemoteLoss, Rows
from pysom.distributed.partitions import Partition
from pysom.distributed.sampling import Sample, draw_sample
from pysom.distributed.svm import Problem, refine, sample_rows
from pysom.distributed.tasks import Lazy
from pysom.distributed.vocabulary import Frequencies
from pysom.trees.classify import svm
from pysom.trees.classify.classes import class_weights, require_classes
from pysom.trees.classify.estimator import TreeClassifier
from pysom.trees.classify.familiarity import Observed, lowest_usual
from pysom.trees.classify.linear_model import LinearModel
from pysom.trees.classify.training import Trained, distinct_examples, train_linear
from pysom.trees.classify.validation import file_groups, hold_out, item_hashes, with_copies
from pysom.trees.features.space import FeatureSpace
from pysom.trees.forest.container import Forest

SAMPLE_ITEMS = 20_000  # a corpus with no more is simply trained on the client


def fit_classifier(estimator: TreeClassifier, parts: Sequence[Lazy]) -> TreeClassifier:
    """``parts`` are persisted Partitions. Items without a class count through a sample."""
    search, options = estimator._make_search(), estimator._linear_options()
    if options is None:
        raise ValueError(
            "The tree kernels compare all trees in one place. On a cluster, use the kernel "
            '"auto" or "activation_mask".'
        )
    classes, positions, totals = merge_classes(parts)
    require_classes(classes)
    factors = class_weights(estimator.class_weight, classes, totals)
    search = replace(search, factors=None if estimator.class_weight is None else factors)
    everything, parts = parts, with_codes(parts, positions, factors)
    sample = draw_sample(parts, SAMPLE_ITEMS, search.rng)
    assert sample.classes is not None
    size, codes = len(sample.items), sample.classes.astype(np.intp)
    items = svm.Examples(np.arange(size), codes, factors[codes], size, len(classes))
    if sample.is_everything:
        others = without_class(everything, positions)
        unlabelled = draw_sample(others, SAMPLE_ITEMS, search.rng).forest if others else None
        examples = distinct_examples(sample.forest, items)
        trained = train_linear(options, *examples, search, unlabelled)
    else:  # the labels then outnumber any sample of the others
        held = _hold_out(sample.forest, items, search)
        seen = np.delete(items.rows, held.kin_in(sample.forest))
        first = train_linear(options, *distinct_examples(sample.forest, items.subset(seen)), search)
        trained = _train_on_all(first, parts, sample, seen, held, factors, search)
    hashes = tasks.compute([tasks.lazy(item_hashes, part.forest) for part in parts])
    return estimator._store(trained, classes, sample.forest.reading, np.concatenate(hashes))


@dataclass(frozen=True)
class _Held:
    examples: svm.Examples  # with rows of the sample
    hashes: Array
    files: frozenset[str]  # where files are groups

    def kin_in(self, forest: Forest) -> Array:
        """The positions of the items that validation must not train on."""
        shares_file = np.array([file in self.files for file in forest.files], bool)
        return np.flatnonzero(shares_file | are_among(item_hashes(forest), self.hashes))


def _hold_out(sample: Forest, items: svm.Examples, search: svm.Search) -> _Held:
    hashes, files = item_hashes(sample), file_groups(sample.files, items.classes)
    groups = with_copies(files, np.unique(hashes, return_inverse=True)[1])
    held = np.flatnonzero(hold_out(groups, items.classes, search.fraction, search.rng))
    held = items.subset(held).at_most_scored(search.rng).rows
    names = frozenset(() if files is None else sample.files[held]) - {None}
    found = _Held(items.subset(held), hashes[held], names)
    if len(found.kin_in(sample)) == len(sample):  # nothing would be left to train on
        return _Held(items.subset(held[:0]), hashes[:0], frozenset())
    return found


def _train_on_all(
    first: Trained,
    parts: Sequence[Lazy],
    sample: Sample,
    seen: Array,
    held_out: _Held,
    factors: Array,
    search: svm.Search,
) -> Trained:
    """``seen`` are the positions in the sample that the first model was trained on."""
    held = held_out.examples
    assert isinstance(first.model, LinearModel)
    shared = tasks.share(first.model.space)
    remote_rows = tasks.persist([tasks.lazy(_count, shared, part) for part in parts])
    vocabulary = tasks.combine([tasks.lazy(_frequencies, rows) for rows in remote_rows])
    (keys,) = tasks.compute([tasks.lazy(Frequencies.vocabulary, vocabulary)])

    objective = Objective(keys, 2 * first.choice.cost * factors, search.bias**0.5)
    shared_held = tasks.share(held_out)
    kin = [tasks.lazy(_Held.kin_in, shared_held, part.forest) for part in parts]
    loss = RemoteLoss(remote_rows, objective, kin)
    rows = sample_rows(
        _count(first.model.space, Partition(sample.forest, sample.classes)), objective
    )
    targets, held_matrix = svm.targets_for(held.n_classes), rows.matrix[held.rows]
    rows = rows.standing_for(sample.n_in_corpus, search.rng.permutation(seen))
    problem = Problem(loss, targets, rows, held_matrix)
    model, scores = refine(first.model, problem, search.verbose)
    choice, familiarity = first.choice, first.familiarity
    if len(held):
        choice = choice.calibrated([svm.Trial(seen, held, scores)], search.factors)
    if len(held) and familiarity is not None:
        # What is known stays the features of the sample, which bounds their number.
        forest = sample.forest[held.rows]
        own = Observed.of(model.space.features(forest, search.threads))
        claims = familiarity.claims(forest, scores + choice.shifts, own, search.threads)
        familiarity = replace(familiarity, bar=lowest_usual(claims))
    return Trained(model, choice, familiarity)


def _count(space: FeatureSpace, part: Partition) -> Rows:
    assert part.classes is not None
    distinct, copies = part.forest.distinct()
    features = space.features(distinct, 1)
    return Rows(features.matrix()[copies], features.keys, part.classes)


def _frequencies(rows: Rows) -> Frequencies:
    return Frequencies.of(rows.keys, np.bincount(rows.matrix.indices, minlength=len(rows.keys)))
