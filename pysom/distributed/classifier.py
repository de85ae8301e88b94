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
from pysom.common.errors import DataError
from pysom.common.memory import require_memory
from pysom.common.options import draw_seed
from pysom.common.progress import progress
from pysom.common.types import Array, Sparse
from pysom.distributed import tasks
from pysom.distributed.maps import fit_somsd
from pysom.distributed.partitions import Part
from pysom.distributed.tasks import Lazy
from pysom.trees.classify import svm
from pysom.trees.classify.classes import check_classes, class_weights, require_classes
from pysom.trees.classify.estimator import TreeClassifier
from pysom.trees.classify.linear_model import LinearModel, fit_linear_model
from pysom.trees.features.blocks import MAP_SAMPLE_NODES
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


def _count_classes(part: Part) -> Counter[Any]:
    return Counter([None] * len(part.forest) if part.classes is None else part.classes.tolist())


def _first_unclassed(part: Part) -> str | None:
    classes = [None] if part.classes is None else part.classes.tolist()
    return part.forest.names[classes.index(None)] if None in classes else None


def merge_classes(parts: Sequence[Lazy]) -> tuple[Array, dict[Any, int], Array]:
    """The classes, the position of each value that stands for one, and their sizes."""
    counts = tasks.add_up([tasks.lazy(_count_classes, part) for part in parts])
    if set(counts) == {None}:
        raise ValueError("The data have no classes. Put each class in a sub-folder, or pass y.")
    if None in counts:
        name = next(
            filter(None, tasks.compute([tasks.lazy(_first_unclassed, part) for part in parts]))
        )
        raise DataError(name, None, "it has no class, but others have")
    may_be_numbers = all(tasks.compute([part.may_be_numbers for part in parts]))
    values = parse_classes(list(counts)) if may_be_numbers else list(counts)
    classes, codes = check_classes(values, len(counts), least=1)
    return (
        classes,
        dict(zip(counts, codes.tolist(), strict=True)),
        np.bincount(codes, [*counts.values()]),
    )


def _hold(part: Part, number: int, codes: dict[Any, int]) -> _Held:
    assert part.classes is not None
    origins = np.column_stack(np.broadcast_arrays(number, np.arange(len(part.forest))))
    return _Held(part.forest, np.array([codes[value] for value in part.classes.tolist()]), origins)


def _sample(held: _Held, share: float, seed: int) -> _Held:
    rng, size = np.random.default_rng([seed, held.origins[0, 0]]), len(held.codes)
    return held.subset(np.sort(rng.permutation(size)[: int(np.ceil(share * size))]))


def _depths(scores: Array, codes: Array, factors: Array) -> Array:
    """How far inside its worst margin each tree lies. A tree of no weight is never inside."""
    depths = svm.margin_depths(scores, codes, len(factors)).max(axis=1)
    return np.where(factors[codes] > 0, depths, -np.inf)


def _within_margin(held: _Held, shared: tuple[LinearModel, Array, int], known: Array) -> _Held:
    """The worst trees that the working set, which has those ``known``, lacks; if any matters."""
    model, factors, most = shared
    distinct, rows = held.forest.distinct()
    depths = _depths(model.scores(distinct, 1)[rows], held.codes, factors)
    depths[known] = -np.inf
    worst = np.argsort(-depths, kind="stable")[: most if depths.max() > svm.FINAL_TOLERANCE else 0]
    return held.subset(np.sort(worst[depths[worst] > -NEAR_MARGIN]))


def fit_classifier(estimator: TreeClassifier, parts: Sequence[Lazy]) -> TreeClassifier:
    """``parts`` are persisted, and none is empty."""
    search = estimator._search()
    if not estimator._is_linear:
        raise ValueError(
            "The tree kernels need a whole Gram matrix in one place. On a cluster, use the kernel "
            '"auto" or "activation_mask".'
        )
    classes, codes, sizes = merge_classes(parts)
    require_classes(classes)
    factors, shared_codes = (
        class_weights(estimator.class_weight, classes, sizes),
        tasks.share(codes),
    )
    remote = tasks.persist(
        [tasks.lazy(_hold, part, at, shared_codes) for at, part in enumerate(parts)]
    )

    def samples(share: float) -> list[Lazy]:
        seed = draw_seed(search.rng) if share < 1 else 0
        return [tasks.lazy(_sample, part, share, seed) if share < 1 else part for part in remote]

    som, recipe, epsilons = estimator._linear_plan()
    n_nodes = tasks.add_up([part.forest.n_nodes for part in remote])
    fit_somsd(som, tasks.persist([part.forest for part in samples(MAP_SAMPLE_NODES / n_nodes)]))

    held, choice = _Held.join(tasks.compute(samples(FIRST_SET / sizes.sum()))), None
    duals: Sparse | None = None
    for _ in progress(iter(range(MAX_ROUNDS)), "Rounds of the SVM", search.verbose):
        require_memory(
            BYTES_PER_NODE * held.forest.n_nodes,
            f"The SVM's working set of {len(held.codes):,} trees",
            "Give the client more memory, or train on fewer partitions.",
        )
        distinct, rows = held.forest.distinct()
        examples = svm.Examples(rows, held.codes, factors[held.codes], len(distinct), len(classes))
        if duals is not None:  # the trees that stayed come first
            duals.resize(duals.shape[0], len(distinct))
        model, latest, duals = fit_linear_model(
            som, recipe, epsilons, distinct, examples, search, duals
        )
        # Settings are chosen once, on the first set, which is a fair sample.
        choice = choice or latest
        epsilons, search = [choice.setting], replace(search, costs=[choice.cost], verbose=0)
        depths = _depths(model.scores(distinct, search.threads)[rows], held.codes, factors)
        kept = np.union1d(duals.indices, rows[depths > -NEAR_MARGIN])
        held, duals = held.subset(np.isin(rows, kept)), duals[:, kept]
        shared = tasks.share((model, factors, -(-ADDED_PER_ROUND // len(remote))))
        known = (held.origins[held.origins[:, 0] == at, 1] for at in range(len(remote)))
        added = tasks.compute(
            [
                tasks.lazy(_within_margin, part, shared, own)
                for part, own in zip(remote, known, strict=True)
            ]
        )
        if not any(len(piece.codes) for piece in added):
            break
        held = _Held.join([held, *added])
    else:
        message = f"The SVM's working set was still changing after {MAX_ROUNDS} rounds."
        warnings.warn(message, ConvergenceWarning, stacklevel=3)
    assert choice is not None
    return estimator._keep(model, choice, classes, som.reading_)
