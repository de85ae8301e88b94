"""The SVM on a cluster, by a working set (Vapnik's chunking).

Only trees within the margin shape an SVM. The client solves for a working set; the workers then
send the trees that this solution leaves within the margin, and the client solves again, until
they have none to send. The solution is then that of the whole corpus.
"""

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from pysom.common.classes import parse_classes
from pysom.common.memory import require_memory
from pysom.common.options import draw_seed
from pysom.common.progress import progress
from pysom.common.types import Array
from pysom.distributed import tasks
from pysom.distributed.partitions import Partition
from pysom.distributed.tasks import Lazy
from pysom.trees.classify import svm
from pysom.trees.classify.answers import in_pieces, score_and_judge
from pysom.trees.classify.classes import (
    NO_CLASS,
    check_classes,
    class_weights,
    is_class,
    require_classes,
)
from pysom.trees.classify.estimator import TreeClassifier
from pysom.trees.classify.familiarity import Tally, fit_familiarity
from pysom.trees.classify.linear_model import LinearModel, fit_linear_model
from pysom.trees.classify.training import (
    MaskOptions,
    Trained,
    choose_space,
    distinct_examples,
    text_rules_for,
)
from pysom.trees.features.counting import Contents
from pysom.trees.features.fitting import FeatureOptions
from pysom.trees.features.text import TextRule
from pysom.trees.forest.container import Forest

FIRST_SET, ADDED_PER_ROUND, MAX_ROUNDS = 20_000, 50_000, 100
# Trees this close outside the margin are held too, or they would leave and return round by round.
NEAR_MARGIN = 0.2
BYTES_PER_NODE = 300  # of features, and of the solver's state


@dataclass(frozen=True)
class _Held:
    """Trees on the client, with the partition and position that each came from."""

    forest: Forest
    codes: Array
    origins: Array

    @classmethod
    def join(cls, pieces: Sequence["_Held"]) -> "_Held":
        return cls(
            Forest.concatenate(piece.forest for piece in pieces),
            np.concatenate([piece.codes for piece in pieces]),
            np.concatenate([piece.origins for piece in pieces]),
        )

    def subset(self, chosen: Array) -> "_Held":
        return _Held(self.forest[chosen], self.codes[chosen], self.origins[chosen])

    def __sizeof__(self) -> int:
        return self.forest.__sizeof__()


def _count_classes(part: Partition) -> Counter[Any]:
    values = [] if part.classes is None else part.classes.tolist()
    return Counter(value for value in values if is_class(value))


def merge_classes(parts: Sequence[Lazy]) -> tuple[Array, dict[Any, int], Array]:
    """The classes, the position of each value that stands for one, and their sizes."""
    counts = tasks.add_up([tasks.lazy(_count_classes, part) for part in parts])
    if not counts:
        raise ValueError("The data have no classes. Put each class in a sub-folder, or pass y.")
    may_be_numbers = all(tasks.compute([part.may_be_numbers for part in parts]))
    values = parse_classes(list(counts)) if may_be_numbers else list(counts)
    classes, codes = check_classes(values, len(counts), least=1)
    positions = dict(zip(counts, codes.tolist(), strict=True))
    has_class = codes != NO_CLASS
    return (
        classes,
        positions,
        np.bincount(codes[has_class], np.array([*counts.values()])[has_class]),
    )


def _hold(part: Partition, number: int, shared: tuple[dict[Any, int], Array]) -> _Held:
    """The partition's trees that have a class, and some weight."""
    positions, factors = shared
    values = [None] * len(part.forest) if part.classes is None else part.classes.tolist()
    codes = np.array([positions.get(value, NO_CLASS) for value in values])
    kept = np.flatnonzero((codes != NO_CLASS) & (factors[codes] > 0))
    forest = part.forest if len(kept) == len(codes) else part.forest[kept]
    origins = np.column_stack(np.broadcast_arrays(number, np.arange(len(kept))))
    return _Held(forest, codes[kept], origins)


def _sample(held: _Held, share: float, seed: int) -> _Held:
    rng, size = np.random.default_rng([seed, held.origins[0, 0]]), len(held.codes)
    return held.subset(np.sort(rng.permutation(size)[: int(np.ceil(share * size))]))


def _tally(held: _Held, rules: tuple[TextRule, ...]) -> Tally:
    return Tally.of(Contents(held.forest.distinct()[0], rules))


def _depths(model: LinearModel, held: _Held, n_classes: int, threads: int) -> Array:
    """How far inside its worst margin each tree lies."""
    depths: list[Array] = []
    done = 0
    for piece in in_pieces(held.forest, n_classes):
        scores, _ = score_and_judge(model, None, piece, threads)
        codes = held.codes[done : done + len(piece)]
        depths.append(svm.margin_depths(scores, codes, n_classes).max(axis=1))
        done += len(piece)
    return np.concatenate(depths)


def _within_margin(held: _Held, shared: tuple[LinearModel, int, int], known: Array) -> _Held:
    """The worst trees that the working set, which has those ``known``, lacks; if any matters."""
    model, n_classes, most = shared
    depths = _depths(model, held, n_classes, 1)
    depths[known] = -np.inf
    worst = np.argsort(-depths, kind="stable")[: most if depths.max() > svm.FINAL_TOLERANCE else 0]
    return held.subset(np.sort(worst[depths[worst] > -NEAR_MARGIN]))


def _missing_trees(
    model: LinearModel, n_classes: int, held: _Held, remote: dict[int, Lazy]
) -> list[_Held]:
    shared = tasks.share((model, n_classes, -(-ADDED_PER_ROUND // len(remote))))
    numbers, positions = held.origins.T
    return tasks.compute(
        [
            tasks.lazy(_within_margin, part, shared, positions[numbers == number])
            for number, part in remote.items()
        ]
    )


def _examples(held: _Held, factors: Array) -> tuple[Forest, svm.Examples]:
    require_memory(
        BYTES_PER_NODE * held.forest.n_nodes,
        f"The SVM's working set of {len(held.codes):,} trees",
        "Give the client more memory, or train on fewer partitions.",
    )
    return distinct_examples(held.forest, held.codes, factors[held.codes], len(factors))


def _train(
    options: FeatureOptions | MaskOptions,
    search: svm.Search,
    factors: Array,
    remote: dict[int, Lazy],
    held: _Held,
) -> Trained:
    """Features, settings and calibration are chosen on the first set, which is a fair sample."""
    distinct, examples = _examples(held, factors)
    space, epsilons, contents = choose_space(options, distinct, examples, search)
    familiarity = None
    if not distinct.reading.label_size:
        rules = text_rules_for(distinct, space)
        shared_rules = tasks.share(rules)
        tally = tasks.add_up([tasks.lazy(_tally, part, shared_rules) for part in remote.values()])
        familiarity = fit_familiarity(tally, contents.by_rules(rules))
    model, choice, duals = fit_linear_model(space, epsilons, contents, examples, search)
    refit = replace(search, costs=[choice.cost], fraction=0, verbose=0)
    for _ in progress(iter(range(MAX_ROUNDS)), "Rounds of the SVM", search.verbose):
        is_near = _depths(model, held, len(factors), search.threads) > -NEAR_MARGIN
        kept = np.union1d(duals.indices, examples.rows[is_near])
        held, duals = held.subset(np.isin(examples.rows, kept)), duals[:, kept]
        added = _missing_trees(model, len(factors), held, remote)
        if not any(len(piece.codes) for piece in added):
            break
        held = _Held.join([held, *added])
        distinct, examples = _examples(held, factors)
        duals.resize(duals.shape[0], len(distinct))  # the trees that stayed come first
        contents = space.contents(distinct)
        model, _, duals = fit_linear_model(
            space, [choice.setting], contents, examples, refit, duals
        )
    else:
        message = f"The SVM's working set was still changing after {MAX_ROUNDS} rounds."
        warnings.warn(message, ConvergenceWarning, stacklevel=4)
    return Trained(model, choice, familiarity)


def fit_classifier(estimator: TreeClassifier, parts: Sequence[Lazy]) -> TreeClassifier:
    """``parts`` are persisted Partitions. Items without a class are left out."""
    search, options = estimator.make_search(), estimator.linear_options()
    if options is None:
        raise ValueError(
            "The tree kernels compare all trees in one place. On a cluster, use the kernel "
            '"auto" or "activation_mask".'
        )
    classes, positions, totals = merge_classes(parts)
    require_classes(classes)
    factors = class_weights(estimator.class_weight, classes, totals)
    shared = tasks.share((positions, factors))
    held = tasks.persist([tasks.lazy(_hold, part, at, shared) for at, part in enumerate(parts)])
    sizes = tasks.compute([tasks.lazy(len, part.codes) for part in held])
    remote = {number: part for number, part in enumerate(held) if sizes[number]}
    first = list(remote.values())
    if sum(sizes) > FIRST_SET:
        seed = draw_seed(search.rng)
        first = [tasks.lazy(_sample, part, FIRST_SET / sum(sizes), seed) for part in first]
    first_set = _Held.join(tasks.compute(first))
    trained = _train(options, search, factors, remote, first_set)
    return estimator.store(trained, classes, first_set.forest.reading)
