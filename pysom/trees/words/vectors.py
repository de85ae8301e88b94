"""The option ``vectors``: opening what it names, and knowing it again later."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Protocol, Self, TypeAlias, cast

import numpy as np

from pysom.common.errors import DataError
from pysom.common.options import NONE, Rule
from pysom.common.types import Array
from pysom.trees.words.encoder import PIECE_TOKENS, WORD_TOKENS, Encoder
from pysom.trees.words.model_files import ModelFiles, fetch_model, find_model
from pysom.trees.words.tables import Table, arrays_of_mapping, read_table, table_of_arrays
from pysom.trees.words.wrapped import PIECE_CHARACTERS, Wrapped

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_FILE_SUFFIXES = (".txt", ".vec", ".bin", ".w2v", ".gz", ".bz2", ".xz", ".zip")
_SOURCES_KEPT = 2  # open sources are large, and a program seldom uses more at a time
_PROBE_DISTANCE = 0.1  # another device or precision moves a unit vector by less


class TextEncoder(Protocol):
    def encode(self, texts: list[str], /) -> Any: ...


@dataclass(frozen=True, eq=False)
class WordVectors:
    """What a fitted model keeps of its vectors: a mapping's contents, or else their source."""

    size: int
    checksum: str
    source: str | None = None  # as the user gave it
    path: str | None = None  # absolute; None for a model of the hub
    revision: str | None = None  # of a model of the hub
    weight_file: str | None = None  # of a model, with `setting_files`
    setting_files: tuple[str, ...] = ()
    words: list[str] | None = None  # of a mapping, with `values`
    values: Array | None = None
    probe: Array | None = None  # of an object with encode, which a model file cannot hold
    longest_piece: int = PIECE_TOKENS  # of a long text; for an object with encode, in characters
    longest_word: int = WORD_TOKENS  # likewise

    @property
    def reads_sentences(self) -> bool:
        """Whether it is a sentence-embedding model, and not a table of words."""
        return self.weight_file is not None or self.probe is not None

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
        return _unit_rows(opened.embed(words, self.longest_word, threads))

    def embed_texts(self, texts: Sequence[str], threads: int = 1, verbose: int = 0) -> Array:
        """(texts, size) in float32. Each row has length 1, or is zero if no word is known.

        A sentence model reads each text whole, and remembers the latest. A table of words gives
        the mean of a text's words.
        """
        return _unit_rows(self._open().embed_texts(texts, self.longest_piece, threads, verbose))

    def found_at(self, option: "VectorsOption") -> "WordVectors":
        """These vectors, where the option says that they are now. Others are refused.

        A new place is always one on this machine, and so is never sent to the hub.
        """
        if self.probe is not None:
            return self._with_model(option) if _has_encode(option) else self
        if not isinstance(option, str | os.PathLike) or os.fspath(option) == self.source:
            return self
        if self.path is not None and Path(option) == Path(str(self.source)):
            return self
        path = str(Path(option).expanduser().absolute())
        return replace(self, source=os.fspath(option), path=path)

    def _with_model(self, model: Any) -> "WordVectors":
        if (held := vars(self).get("_held")) is not None and held.model is model:
            return self
        own = _wrap(model)
        found, kept = np.asarray(own.probe), np.asarray(self.probe)
        if found.shape != kept.shape or np.linalg.norm(found - kept) > _PROBE_DISTANCE:
            raise ValueError(
                "vectors gives other vectors than the object that the model was fitted with; "
                "use that one, or fit the model again."
            )
        vars(self)["_held"] = vars(own)["_held"]  # so that the next call need not ask again
        return self

    def _open(self) -> Table | Encoder | Wrapped:
        if self.source is None:
            return self._in_memory()
        if self.path:  # a project that was moved as a whole has them under the name first given
            paths = [Path(place).expanduser().absolute() for place in (self.path, self.source)]
        else:
            files = self.weight_file, *self.setting_files
            paths = [fetch_model(self.source, self.revision, files)]
        if not any(path.exists() for path in paths):
            raise FileNotFoundError(
                f"This model was fitted with vectors that are not at {self.path} now. Say where "
                "they are on this machine with set_params(vectors=...) or --vectors."
            )
        for path in paths:
            opened = self._open_at(path)
            if opened is not None and opened.checksum == self.checksum:
                return opened
        raise DataError(
            self.source,
            None,
            "these are not the word vectors that the model was fitted with; use those, or fit "
            "the model again",
        )

    def _open_at(self, path: Path) -> Table | Encoder | None:
        if not (path / (self.weight_file or "")).is_file():
            return None
        weights = self.weight_file
        return _load(ModelFiles(path, weights, self.setting_files) if weights else path)

    def _in_memory(self) -> Table | Wrapped:
        if "_held" not in vars(self):
            if self.words is None:
                raise ValueError(
                    "This model was fitted with an object that has encode, which a model file "
                    "cannot hold. In Python, give it again with set_params(vectors=...)."
                )
            vars(self)["_held"] = table_of_arrays(self.words, np.asarray(self.values))
        return cast(Table | Wrapped, vars(self)["_held"])

    def __deepcopy__(self, memo: object) -> Self:
        return self  # immutable, and scikit-learn's clone copies every option

    def __getstate__(self) -> dict[str, Any]:
        return vars(self if self.words is None else replace(self))  # a table is made again

    def __repr__(self) -> str:
        origin = self.source or ("an object" if self.words is None else "a mapping")
        return f"<WordVectors of size {self.size} from {origin}>"


VectorsOption: TypeAlias = (
    Mapping[str, Any] | str | os.PathLike[str] | TextEncoder | WordVectors | None
)
VECTORS = NONE | Rule(
    "a model's name or folder, an object with encode, a word2vec or GloVe file, or a mapping "
    "from words to vectors",
    lambda value: (
        isinstance(value, Mapping | str | os.PathLike | WordVectors)
        or hasattr(value, "index_to_key")  # gensim's KeyedVectors
        or _has_encode(value)
    ),
)


def _unit_rows(vectors: Array) -> Array:
    """In float32. A row of zeros stays."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64))
    units = np.empty(vectors.shape, np.float32)
    np.divide(vectors, np.where(lengths > 0, lengths, 1)[:, None], out=units)
    return units


def open_vectors(option: VectorsOption) -> WordVectors | None:
    """Only a name of the form ``owner/model`` that is no local path is looked for on the hub."""
    VECTORS.check("vectors", option)
    if option is None or isinstance(option, WordVectors):
        return option
    if isinstance(option, str | os.PathLike):
        return _open_source(os.fspath(option), may_fetch=isinstance(option, str))
    if _has_encode(option):
        return _wrap(option)
    words, values = arrays_of_mapping(option)
    checksum = table_of_arrays(words, values).checksum
    return WordVectors(values.shape[1], checksum, words=words, values=values)


def storable_option(option: VectorsOption) -> str | WordVectors | None:
    """The option as a model file can hold it, in which no path looks like a name of the hub."""
    if not isinstance(option, str | os.PathLike):
        return open_vectors(option)
    source, is_local = os.fspath(option), not isinstance(option, str) or not _is_hub_name(option)
    return f"./{source}" if is_local and _HUB_NAME.fullmatch(source) else source


def _has_encode(option: object) -> bool:
    return not isinstance(option, str | type) and callable(getattr(option, "encode", None))


def _wrap(model: Any) -> WordVectors:
    held = Wrapped(model)
    vectors = WordVectors(held.size, held.checksum, probe=held.probe)
    vectors = replace(vectors, longest_piece=PIECE_CHARACTERS, longest_word=PIECE_CHARACTERS)
    vars(vectors)["_held"] = held  # no field, since fields are saved
    return vectors


def _open_source(source: str, may_fetch: bool) -> WordVectors:
    path = Path(source).expanduser().absolute()
    is_local = bool(source) and path.exists()
    if not is_local:
        if not may_fetch or not _is_hub_name(source):
            raise FileNotFoundError(
                f"vectors={source!r} is no file or folder. A model of the hub is named with its "
                'owner, as "sentence-transformers/all-MiniLM-L6-v2" is.'
            )
        path = fetch_model(source, None)
    place, revision = (str(path), None) if is_local else (None, path.name)
    if not path.is_dir():
        table = _load(path)
        return WordVectors(table.size, table.checksum, source, place)
    files = find_model(path)
    model = _load(files)
    return WordVectors(
        model.size, model.checksum, source, place, revision, files.weights, files.settings
    )


def _is_hub_name(source: str) -> bool:
    """A mistyped path must not be sent to the hub."""
    looks_local = source.lower().endswith(_FILE_SUFFIXES) or Path(source).parent.is_dir()
    return bool(_HUB_NAME.fullmatch(source)) and not looks_local


def _load(source: Path | ModelFiles) -> Table | Encoder:
    if isinstance(source, Path):
        paths = [source]
    else:
        paths = [source.folder / name for name in (source.weights, *source.settings)]
    states = (path.stat() for path in paths if path.exists())
    return _load_version(source, tuple((s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in states))


@lru_cache(_SOURCES_KEPT)
def _load_version(source: Path | ModelFiles, version: object) -> Table | Encoder:
    """``version`` makes a file that has changed be read again."""
    return read_table(source) if isinstance(source, Path) else Encoder(source)
