"""A sample of the trees on the workers, which is all that the client ever holds of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pysom.common.types import Array
from pysom.distributed import tasks
from pysom.distributed.partitions import Partition
from pysom.distributed.tasks import Lazy
from pysom.trees.forest.container import Forest

# Of large documents, fewer are taken: about this many nodes, but enough items to learn from.
SAMPLE_NODES, FEWEST_ITEMS = 4_000_000, 1000


@dataclass(frozen=True)
class Sample:
    forest: Forest
    classes: Array | None
    items: Array  # rising positions in the whole corpus
    ends: Array  # partition i has the items from ends[i] to the next

    @property
    def n_in_corpus(self) -> int:
        return int(self.ends[-1])

    @property
    def is_everything(self) -> bool:
        return len(self.items) == self.n_in_corpus


def draw_sample(parts: Sequence[Lazy], most_items: int, rng: np.random.Generator) -> Sample:
    """At random, from persisted Partitions. If all their trees are taken, ``rng`` is not used."""
    n_items, n_nodes = np.transpose(tasks.compute([tasks.lazy(_size, part) for part in parts]))
    ends = np.cumsum([0, *n_items])
    total = int(ends[-1])
    size = min(most_items, max(FEWEST_ITEMS, SAMPLE_NODES * total // int(n_nodes.sum())))
    items = np.sort(rng.choice(total, size, replace=False)) if size < total else np.arange(total)
    return fetch(parts, items, ends)


def fetch(parts: Sequence[Lazy], items: Array, ends: Array) -> Sample:
    wanted = zip(parts, np.split(items, np.searchsorted(items, ends[1:-1])), ends[:-1], strict=True)
    fetches = [tasks.lazy(_take, part, own - first) for part, own, first in wanted if len(own)]
    forests, classes = zip(*tasks.compute(fetches), strict=True)
    has_classes = all(own is not None for own in classes)
    joined = np.concatenate(classes) if has_classes else None
    return Sample(Forest.concatenate(forests), joined, items, ends)


def _size(part: Partition) -> tuple[int, int]:
    return len(part.forest), part.forest.n_nodes


def _take(part: Partition, items: Array) -> tuple[Forest, Array | None]:
    return part.forest[items], None if part.classes is None else part.classes[items]
