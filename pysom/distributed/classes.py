"""The classes of items on the workers. Only their counts reach the client."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from pysom.common.classes import parse_classes
from pysom.common.types import Array
from pysom.distributed import tasks
from pysom.distributed.partitions import Partition
from pysom.distributed.tasks import Lazy
from pysom.trees.classify.classes import NO_CLASS, check_classes, is_class


def _own_classes(part: Partition) -> list[Any]:
    return [None] * len(part.forest) if part.classes is None else part.classes.tolist()


def _count_classes(part: Partition) -> Counter[Any]:
    return Counter(value for value in _own_classes(part) if is_class(value))


def _parse(typed: list[Any], parts: Sequence[Lazy]) -> Any:
    may_be_numbers = all(tasks.compute([part.may_be_numbers for part in parts]))
    return parse_classes(typed) if may_be_numbers else typed


def parsed_classes(parts: Sequence[Lazy]) -> dict[Any, Any]:
    """The class that each value of the partitions stands for; empty if they have none."""
    typed = list(tasks.add_up([tasks.lazy(_count_classes, part) for part in parts]))
    return dict(zip(typed, np.array(_parse(typed, parts), object).tolist(), strict=True))


def merge_classes(parts: Sequence[Lazy]) -> tuple[Array, dict[Any, int], Array]:
    """The classes, the position of each value that stands for one, and their sizes."""
    counts = tasks.add_up([tasks.lazy(_count_classes, part) for part in parts])
    if not counts:
        raise ValueError("The data have no classes. Put each class in a sub-folder, or pass y.")
    classes, codes = check_classes(_parse(list(counts), parts), len(counts), least=1)
    positions = dict(zip(counts, codes.tolist(), strict=True))
    has_class = codes != NO_CLASS
    sizes = np.bincount(codes[has_class], np.array([*counts.values()])[has_class])
    return classes, positions, sizes


def _codes(part: Partition, positions: dict[Any, int]) -> Array:
    return np.array([positions.get(value, NO_CLASS) for value in _own_classes(part)])


def _coded(part: Partition, shared: tuple[dict[Any, int], Array]) -> Partition:
    positions, factors = shared
    codes = _codes(part, positions)
    kept = np.flatnonzero((codes != NO_CLASS) & (factors[codes] > 0))
    forest = part.forest if len(kept) == len(codes) else part.forest[kept]
    return Partition(forest, codes[kept].astype(np.int32))


def with_codes(parts: Sequence[Lazy], positions: dict[Any, int], factors: Array) -> list[Lazy]:
    """Persisted Partitions of the items whose class has some weight, with its position as class."""
    shared = tasks.share((positions, factors))
    return _not_empty([tasks.lazy(_coded, part, shared) for part in parts])


def _unclassed(part: Partition, positions: dict[Any, int]) -> Partition:
    return Partition(part.forest[_codes(part, positions) == NO_CLASS], None)


def without_class(parts: Sequence[Lazy], positions: dict[Any, int]) -> list[Lazy]:
    """Persisted Partitions of the items that have no class."""
    shared = tasks.share(positions)
    return _not_empty([tasks.lazy(_unclassed, part, shared) for part in parts])


def _not_empty(parts: list[Lazy]) -> list[Lazy]:
    kept = tasks.persist(parts)
    sizes = tasks.compute([tasks.lazy(len, part.forest) for part in kept])
    return [part for part, size in zip(kept, sizes, strict=True) if size]
