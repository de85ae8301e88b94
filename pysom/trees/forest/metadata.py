"""What a Forest knows of each item besides its tree. No model file holds any of it."""

from collections.abc import Iterable, Sequence
from enum import Enum

import numpy as np

from pysom.common.types import Array


class About(Enum):
    """The keys that are not the names of the user's own fields."""

    FILE = "file"
    ORIGINAL = "original"  # the text as it was written, where the tree cannot give it back
    TYPES = "types"  # of JSON's values, as bytes; see cpp/trees/readers/json.hpp
    CLASS = "class"  # as the item states it
    FOLDER = "folder"  # which gives the class if no item states one


# An array of objects for each key, with None where an item has no value.
Metadata = dict[str | About, Array]


class ItemNames(list[str]):
    """Names that know their items' files, so that a label file's paths can be checked."""

    def __init__(self, names: Iterable[str] = (), metadata: Metadata | None = None) -> None:
        super().__init__(names)
        self._metadata = {} if metadata is None else metadata

    def __reduce__(self) -> tuple[object, ...]:
        """Without the items' other values, which may be whole texts."""
        return ItemNames, (list(self), {} if self.files is None else {About.FILE: self.files})

    @property
    def files(self) -> Array | None:
        files = self._metadata.get(About.FILE)
        return files if files is not None and len(files) == len(self) else None


def as_objects(values: Sequence[object]) -> Array:
    return np.fromiter(values, object, len(values))


def join_metadata(parts: Sequence[Metadata], sizes: Sequence[int]) -> Metadata:
    pairs = list(zip(parts, sizes, strict=True))
    return {
        key: np.concatenate([part[key] if key in part else np.full(n, None) for part, n in pairs])
        for key in dict.fromkeys(key for part in parts for key in part)
    }
