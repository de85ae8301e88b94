"""The option ``vectors``: opening what it names, and knowing it again later."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np

from pysom.common.errors import DataError
from pysom.common.options import NONE, Rule
from pysom.common.types import Array
from pysom.trees.words.encoder import WEIGHT_FILES, Encoder, fetch_model, find_weights
from pysom.trees.words.tables import Table, arrays_of_mapping, read_table, table_of_arrays

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_FILE_SUFFIXES = (".txt", ".vec", ".bin", ".w2v", ".gz", ".bz2", ".xz", ".zip")
_SOURCES_KEPT = 2  # open sources are large, and a program seldom uses more at a time


@dataclass(frozen=True, eq=False)
class WordVectors:
    """What a fitted model keeps of its word vectors: a mapping's contents, or else their source."""

    size: int
    checksum: str
    source: str | None = None  # as the user gave it
    path: str | None = None  # absolute; None for a model of the hub
    revision: str | None = None  # of a model of the hub
    weight_file: str | None = None  # of a model
    words: list[str] | None = None  # of a mapping, with `values`
    values: Array | None = None

    def embed(
        self, words: Sequence[str], threads: int = 1, preferred: Sequence[str] | None = None
    ) -> Array:
        """(words, size) in float32. Each row has length 1, or is zero for an unknown word.

        ``preferred`` has another key for each word, which a mapping or file is asked for first.
        """
        opened = self._open()
        if preferred is not None and isinstance(opened, Table):
            pairs = zip(preferred, words, strict=True)
            words = [key if key in opened.rows else word for key, word in pairs]
        vectors = opened.embed(words, threads).astype(np.float64)
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        units: Array = (vectors / np.where(lengths > 0, lengths, 1)).astype(np.float32)
        return units

    def found_at(self, option: "VectorsOption") -> "WordVectors":
        """These vectors, at the place that the option names now. Others are refused."""
        if not isinstance(option, str | os.PathLike) or os.fspath(option) == self.source:
            return self
        moved = _open_source(os.fspath(option), self.weight_file)
        self._require_same(moved.checksum, moved.source)
        return moved

    def _open(self) -> Table | Encoder:
        if self.source is None:
            return self._table
        if self.path is None:
            path = _fetch(self.source, self.revision, self.weight_file)
        else:
            # A project that was moved as a whole still has them under the name first given.
            places = [Path(self.path), Path(self.source)]
            if not any(place.exists() for place in places):
                raise FileNotFoundError(
                    f"This model was fitted with the word vectors {self.path}, which are not "
                    "there now. Say where they are with set_params(vectors=...) or --vectors."
                )
            path = next(place for place in places if place.exists()).absolute()
        opened = _open_path(path, self.weight_file)
        self._require_same(opened.checksum, self.source)
        return opened

    @cached_property
    def _table(self) -> Table:
        return table_of_arrays(self.words or [], np.asarray(self.values))

    def _require_same(self, checksum: str, source: str | None) -> None:
        if checksum != self.checksum:
            raise DataError(
                source,
                None,
                f"these are not the word vectors that the model was fitted with (checksum "
                f"{checksum[:12]}, not {self.checksum[:12]}); use those, or fit the model again",
            )

    def __deepcopy__(self, memo: object) -> Self:
        return self  # immutable, and scikit-learn's clone copies every option

    def __getstate__(self) -> dict[str, Any]:
        return vars(replace(self))  # without the cached table

    def __repr__(self) -> str:
        return f"<WordVectors of size {self.size} from {self.source or 'a mapping'}>"


VectorsOption: TypeAlias = Mapping[str, Any] | str | os.PathLike[str] | WordVectors | None
VECTORS = NONE | Rule(
    "a mapping from words to vectors, a word2vec or GloVe file, or a model's name or folder",
    lambda value: (
        isinstance(value, Mapping | str | os.PathLike | WordVectors)
        or hasattr(value, "index_to_key")  # gensim's KeyedVectors
    ),
)


def open_vectors(option: VectorsOption) -> WordVectors | None:
    """Only a name of the form ``owner/model`` that is no local path is looked for on the hub."""
    VECTORS.check("vectors", option)
    if option is None or isinstance(option, WordVectors):
        return option
    if isinstance(option, str | os.PathLike):
        return _open_source(os.fspath(option), None, may_fetch=isinstance(option, str))
    words, values = arrays_of_mapping(option)
    checksum = table_of_arrays(words, values).checksum
    return WordVectors(values.shape[1], checksum, words=words, values=values)


def storable_option(option: VectorsOption) -> str | WordVectors | None:
    """The option as a model file can hold it."""
    return os.fspath(option) if isinstance(option, str | os.PathLike) else open_vectors(option)


def _open_source(source: str, weight_file: str | None, may_fetch: bool = True) -> WordVectors:
    path = Path(source).expanduser().absolute()
    is_local = bool(source) and path.exists()
    if not is_local:
        if not may_fetch or not _is_hub_name(source):
            raise FileNotFoundError(
                f"vectors={source!r} is no file or folder. A model of the hub is named with its "
                'owner, as "sentence-transformers/all-MiniLM-L6-v2" is.'
            )
        path = _fetch(source, None, weight_file)
    if path.is_dir():
        weight_file = find_weights(path, [weight_file or "", *WEIGHT_FILES])
        if weight_file is None:
            raise DataError(source, None, f"a model's folder has one of {', '.join(WEIGHT_FILES)}")
    else:
        weight_file = None
    opened = _open_path(path, weight_file)
    place, revision = (str(path), None) if is_local else (None, path.name)
    return WordVectors(opened.size, opened.checksum, source, place, revision, weight_file)


def _is_hub_name(source: str) -> bool:
    """A mistyped path must not be sent to the hub."""
    looks_local = source.lower().endswith(_FILE_SUFFIXES) or Path(source).parent.is_dir()
    return bool(_HUB_NAME.fullmatch(source)) and not looks_local


@lru_cache
def _fetch(name: str, revision: str | None, weight_file: str | None) -> Path:
    return fetch_model(name, revision, [weight_file] if weight_file else WEIGHT_FILES)


def _open_path(path: Path, weight_file: str | None) -> Table | Encoder:
    status = (path / weight_file if weight_file else path).stat()
    return _load(path, weight_file, (status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(_SOURCES_KEPT)
def _load(path: Path, weight_file: str | None, version: object) -> Table | Encoder:
    """``version`` makes a file that has changed be read again."""
    return Encoder(path, weight_file) if weight_file else read_table(path)
