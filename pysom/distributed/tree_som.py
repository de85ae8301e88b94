"""TreeSOM on a cluster: the client lays the map out on a sample, and the workers place the rest."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pysom.common.options import make_rng
from pysom.common.types import Array
from pysom.distributed import tasks
from pysom.distributed.sampling import Sample, draw_sample, fetch
from pysom.distributed.tasks import Lazy
from pysom.maps.members import MOST_SAMPLED
from pysom.maps.search import spread_rows
from pysom.trees.forest.container import Forest
from pysom.trees.mapping.estimator import TreeSOM

SAMPLE_ITEMS = MOST_SAMPLED
MOST_ROUNDS = 3  # of adding to the sample; each is a pass over all documents, and a new fit


def fit_sample(som: TreeSOM, parts: Sequence[Lazy]) -> Sample:
    """A random sample, and the documents that depart from it, of persisted Partitions."""
    som._check_options()
    sample = draw_sample(parts, SAMPLE_ITEMS, make_rng(som.random_state))
    room = 2 * len(sample.items)
    som.fit(sample.forest)
    for _ in range(0 if sample.is_everything or som.schema_ is None else MOST_ROUNDS):
        shared = tasks.share_model(som)
        flags = tasks.compute([tasks.lazy(TreeSOM._are_changed, shared, p.forest) for p in parts])
        added = spread_rows(np.flatnonzero(np.concatenate(flags)), room - len(sample.items))
        if not len(added):
            break
        sample = fetch(parts, np.union1d(sample.items, added), sample.ends)
        som.fit(sample.forest)
    return sample


def adopt_corpus(som: TreeSOM, sample: Sample, units: Array) -> None:
    """Make the map of the sample one of the whole corpus, given each item's unit."""
    som.labels_ = units.astype(np.intp)
    som.hits_ = np.bincount(som.labels_, minlength=len(som.hits_)).astype(som.hits_.dtype)
    som.members_, som.names_ = replace(som.members_, positions=sample.items), None
    del som.positions_


def _units(som: TreeSOM, forest: Forest) -> Array:
    return som.predict(forest).astype(np.int32)


def fit_tree_som(som: TreeSOM, parts: Sequence[Lazy]) -> TreeSOM:
    sample = fit_sample(som, parts)
    if not sample.is_everything:
        shared = tasks.share_model(som)
        units = tasks.compute([tasks.lazy(_units, shared, part.forest) for part in parts])
        adopt_corpus(som, sample, np.concatenate(units))
    return som
