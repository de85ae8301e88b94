"""The container of trees and DAGs."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property, reduce
from itertools import tee
from typing import Any

import numpy as np

from pysom import _core
from pysom.common.classes import is_missing
from pysom.common.errors import DataError, plural
from pysom.common.types import Array
from pysom.trees.forest import objects
from pysom.trees.forest.feature_vectors import FeatureVectors, stack_vectors
from pysom.trees.forest.fields import roots_of, select_fields
from pysom.trees.forest.joining import side_by_side
from pysom.trees.forest.metadata import About, ItemNames, Metadata, as_objects, join_metadata
from pysom.trees.forest.reading import DOCUMENT_FORMATS, ONE_TREE, Reading

MAX_WRITTEN_NODES = 100_000_000


class Forest:
    """A sequence of ordered trees or DAGs, in which equal subtrees are stored once.

    Make one with :func:`~pysom.read` or a ``from_`` method.
    It indexes like a 1-D array (an integer gives a Forest of one item), joins with ``+``, and
    pickles.

    Attributes
    ----------
    names : list of str
        Where each item came from: a file, ``file:line``, or its first position.
    reading : Reading
        How the items were read. A model refuses a Forest that was read another way.
    feature_vectors : dict
        The vectors that the lines of SVM-light-TK or KeLP hold, by name. Each has a sparse
        ``matrix`` with a row for each item, and the names of its ``columns``.
    passed_over : list of str
        Stray files that the reader left out.
    skipped : list of DataError
        Bad files or lines that the reader left out under ``on_error="skip"``.

    Examples
    --------
    >>> import pysom
    >>> X = pysom.Forest.from_strings(["(S (NP a) (VP b))", "(S (NP a))"])
    >>> len(X), X.n_nodes, X[[1]].to_strings()
    (2, 8, ['(S (NP a))'])
    """

    ndim = 1

    def __init__(
        self,
        core: _core.Forest,
        names: Iterable[object] | None = None,
        reading: Reading | None = None,
        feature_vectors: dict[str, FeatureVectors] | None = None,
        metadata: Metadata | None = None,
    ) -> None:
        if not isinstance(core, _core.Forest):
            raise TypeError("Use Forest.from_strings, from_objects or from_dags to make a Forest.")
        # Leaves that a reader took from text are marked as such here, and only here.
        self.marked_core = core
        self.metadata = metadata or {}
        own_names = map(str, range(len(core)) if names is None else names)
        self.names: list[str] = ItemNames(own_names, self.metadata)
        if len(self.names) != len(core):
            raise ValueError(f"There are {len(self.names)} names for {plural(len(core), 'item')}.")
        self.reading = reading or Reading()
        self.feature_vectors = feature_vectors or {}
        self.passed_over: list[str] = []
        self.skipped: list[DataError] = []
        self.cache: tuple[object, Any] | None = None  # something derived, and what it is

    @cached_property
    def core(self) -> _core.Forest:
        """The trees as they are written, in which a word equals a leaf of the same label."""
        return self.marked_core.without_text_marks() if self.has_text else self.marked_core

    @cached_property
    def has_text(self) -> bool:
        """Whether any leaf is known to come from text, and not from markup."""
        return not self.reading.label_size and bool(self.marked_core.text_labels().any())

    def about(self, key: str | About) -> Array:
        """(items,) objects: each item's value, or None."""
        return self.metadata[key] if key in self.metadata else np.full(len(self), None)

    @property
    def files(self) -> Array:
        """(items,): the file that each came from, or None."""
        return self.about(About.FILE)

    @property
    def fields(self) -> dict[str, Array]:
        """The columns, attributes or keys that were kept out of the trees, as by ``ignore``.

        Each is an array of (items,) texts, with None where an item has no value.
        """
        return {key: values for key, values in self.metadata.items() if isinstance(key, str)}

    @property
    def originals(self) -> Array:
        """(items,): a text or a piece of code as it was written, to show; for other items None."""
        return self.about(About.ORIGINAL)

    def texts(self, attributes: bool = False) -> list[str]:
        """Each item's words in order, with their case and punctuation, parted by spaces.

        They come from the tree alone, so equal items have equal texts. The values of XML's and
        HTML's attributes are left out unless asked for. Of bracketed trees, all leaves are words.
        """
        self.require_text_labels("texts")
        core, reading = self.marked_core, self.reading
        is_word = core.text_labels()
        if not is_word.any() and reading.format not in DOCUMENT_FORMATS:
            is_word = ~is_word
        is_silent = np.zeros_like(is_word)
        if reading.attributes and reading.format in ("xml", "html") and not attributes:
            is_silent = np.array([label.startswith("@") for label in core.labels()])
        return core.texts(_writable_roots(core), is_word, is_silent)

    def trees(self) -> list["Forest"]:
        """A Forest for each tree of a line, in the order of ``reading.tree_names``.

        An item with several trees is written as one, with the root ``#trees``. A tree that an
        item lacks is ``()``.
        """
        return [self] if self.reading.part_names == ONE_TREE else list(self._trees)

    @cached_property
    def _trees(self) -> list["Forest"]:
        count = len(self.reading.tree_names)
        cores = map(self.marked_core.pick_tree, range(count)) if count > 1 else [self.marked_core]
        plain = replace(self.reading, tree=None, tree_names=ONE_TREE, vector_names=())
        return [Forest(core, self.names, plain) for core in cores]

    def arranged_as(self, trained: Reading) -> "Forest":
        """With the columns, trees and vectors that a model's training data had, in their order."""
        if (forest := self._with_fields(trained)) is not self:
            return forest
        if self.reading.part_names == trained.part_names:
            return self
        if len(self) and self.reading.lacks(trained):
            raise ValueError(
                f"Each item of the training data had {trained.describe_parts()}, but those of X "
                f"have {self.reading.describe_parts()}. Read both from the same kind of file, with "
                "the same option tree."
            )
        return self._with_parts(trained.tree_names, trained.vector_names)

    def _with_fields(self, wanted: Reading) -> "Forest":
        core = select_fields(self.marked_core, self.reading, wanted) if len(self) else None
        if core is None:
            return self
        reading = replace(self.reading, column_names=wanted.column_names)
        return Forest(core, self.names, reading, metadata=self.metadata)

    def _with_parts(self, tree_names: tuple[str, ...], vector_names: tuple[str, ...]) -> "Forest":
        own, core = self.reading.tree_names, self.marked_core
        if own != tree_names and max(len(own), len(tree_names)) > 1:
            cores = {name: tree.marked_core for name, tree in zip(own, self.trees(), strict=True)}
            core = side_by_side([cores.get(name) for name in tree_names], len(self))
        vectors = {
            name: self.feature_vectors.get(name) or FeatureVectors.zeros(len(self))
            for name in vector_names
        }
        reading = replace(self.reading, tree_names=tree_names, vector_names=vector_names)
        return Forest(core, self.names, reading, vectors, self.metadata)

    def label_vectors(self) -> Array:
        """(labels, label_size), for a Forest whose labels are vectors."""
        raw = self.core.arrays()["label_bytes"]
        return raw.view("<f8").reshape(-1, self.reading.label_size)

    def to_plain(self) -> dict[str, Any]:
        """What a model file holds of a Forest: the arguments of ``from_plain``."""
        return {
            "arrays": self.marked_core.arrays(),
            "names": self.names,
            "reading": self.reading,
            "feature_vectors": self.feature_vectors,
        }

    @classmethod
    def from_plain(
        cls,
        arrays: dict[str, Array],
        names: list[str],
        reading: Reading,
        feature_vectors: dict[str, FeatureVectors] | None = None,
    ) -> "Forest":
        return cls(_core.Forest(arrays), names, reading, feature_vectors)

    def __sizeof__(self) -> int:
        arrays = [*self.marked_core.arrays().values(), self.marked_core.node_hashes]
        for vectors in self.feature_vectors.values():
            arrays += [vectors.matrix.data, vectors.matrix.indices]
        texts: list[Any] = [self.names, *self.fields.values(), self.originals]
        n_bytes = sum(array.nbytes for array in [*arrays, *self.metadata.values()])
        return n_bytes + sum(57 + len(text) for each in texts for text in each if text)

    def __getstate__(self) -> dict[str, Any]:
        state = {**vars(self), "cache": None}
        state.pop("core", None)
        state.pop("_trees", None)
        return state

    @classmethod
    def from_strings(
        cls, strings: Iterable[str], *, names: Iterable[str] | None = None
    ) -> "Forest":
        r"""One tree from each bracketed string. The leaf ``(x)`` equals a bare ``x``.

        A backslash makes the bracket, space or backslash after it part of a label.
        """
        if isinstance(strings, str):
            raise TypeError("Expected a list of trees, but got one string; put it in a list.")
        encoded = []
        for index, string in enumerate(strings):
            if not isinstance(string, str):
                raise TypeError(f"Tree {index} must be a string; got {type(string).__name__}.")
            encoded.append(string.encode())
        return cls(_core.Forest.from_strings(encoded), names)

    @classmethod
    def from_texts(cls, texts: Iterable[str], *, names: Iterable[str] | None = None) -> "Forest":
        """One document from each string of plain text. None and NaN stand for an empty one.

        >>> import pysom
        >>> pysom.Forest.from_texts(["My card is late."]).to_strings()
        ['(#text My card is late.)']
        """
        if isinstance(texts, str):
            raise TypeError("Expected a list of texts, but got one string; put it in a list.")
        if getattr(texts, "ndim", 1) != 1 or hasattr(texts, "columns"):
            raise TypeError("Expected one column of texts; pysom.read takes a whole DataFrame.")
        originals = ["" if is_missing(text) else text for text in texts]
        for index, text in enumerate(originals):
            if not isinstance(text, str):
                raise TypeError(f"Text {index} must be a string; got {type(text).__name__}.")
        core = _core.Forest.from_cells(
            [""], [[text.encode(errors="replace") for text in originals]]
        )
        metadata: Metadata = {About.ORIGINAL: as_objects(originals)}
        return cls(core, names, Reading(format="text", text=True), metadata=metadata)

    @classmethod
    def from_objects(
        cls,
        roots: Iterable[Any],
        *,
        label: Callable[[Any], Any] | str,
        children: Callable[[Any], Iterable[Any]] | str,
        names: Iterable[str] | None = None,
    ) -> "Forest":
        """One tree from each root object, be it from ``ast``, NLTK, lxml or anything else.

        ``label`` and ``children`` are functions of a node, or names of its attributes. A label is
        turned into text, unless it is a list or array of numbers.

        >>> import ast, pysom
        >>> pysom.Forest.from_objects(
        ...     [ast.parse("-1")], label=lambda n: type(n).__name__, children=ast.iter_child_nodes
        ... ).to_strings()
        ['(Module (Expr (UnaryOp USub Constant)))']
        """
        core, label_size = objects.trees_to_core(roots, label, children)
        return cls(core, names, Reading(label_size=label_size))

    @classmethod
    def from_dags(
        cls, digraphs: Iterable[Any], *, label: str = "label", names: Iterable[str] | None = None
    ) -> "Forest":
        """One DAG from each networkx digraph, with edges from parent to child.

        Children are in the order their edges were added. A vertex counts once, however many
        parents it has, and several roots get a virtual one above them. ``label`` names the
        attribute that holds text or a vector; if no vertex has it, vertices label themselves.
        """
        core, label_size = objects.dags_to_core(digraphs, label)
        return cls(core, names, Reading(label_size=label_size))

    @classmethod
    def concatenate(cls, forests: Iterable["Forest"]) -> "Forest":
        """Join Forests that were read the same way."""
        coming, kept = tee(forests)
        core = _core.Forest.concatenate(part.marked_core for part in coming)
        parts = list(kept)
        readings = dict.fromkeys(part.reading for part in parts if len(part))
        reading = reduce(Reading.joined, readings) if readings else Reading()
        if len(readings) > 1 or not all(map(len, parts)):
            parts = [part._with_fields(reading) for part in parts]  # noqa: SLF001
            parts = [part._with_parts(reading.tree_names, reading.vector_names) for part in parts]  # noqa: SLF001
            core = _core.Forest.concatenate(part.marked_core for part in parts)
        vectors = {
            name: stack_vectors(name, [part.feature_vectors[name] for part in parts])
            for name in reading.vector_names
        }
        names = [name for part in parts for name in part.names]
        metadata = join_metadata([part.metadata for part in parts], list(map(len, parts)))
        return cls(core, names, reading, vectors, metadata)

    def __add__(self, other: "Forest") -> "Forest":
        return self.concatenate([self, other]) if isinstance(other, Forest) else NotImplemented

    def __len__(self) -> int:
        return len(self.marked_core)

    @property
    def shape(self) -> tuple[int]:
        return (len(self),)

    def __getitem__(self, key: Any) -> "Forest":
        if isinstance(key, tuple) and len(key) == 2 and key[1] is Ellipsis:
            key = key[0]
        if isinstance(key, int | np.integer):
            if not -len(self) <= key < len(self):
                raise IndexError(f"Index {key} is out of range for {plural(len(self), 'item')}.")
            items = np.array([key % len(self)])
        else:
            items = np.arange(len(self))[key].ravel()
        names = [self.names[item] for item in items.tolist()]
        vectors = {name: each.take(items) for name, each in self.feature_vectors.items()}
        metadata = {key: values[items] for key, values in self.metadata.items()}
        return Forest(self.marked_core.take(items), names, self.reading, vectors, metadata)

    def __iter__(self) -> Iterator["Forest"]:
        return (self[index] for index in range(len(self)))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if dtype is not None and np.dtype(dtype) != object:
            raise TypeError(
                "A Forest is not an array of numbers. Use a model for trees, such as "
                "TreeClassifier or TreeSOM, or put ActivationMask or TreeKernel first."
            )
        return np.fromiter(self, dtype=object, count=len(self))

    def __repr__(self) -> str:
        return f"<Forest of {plural(len(self), 'item')}, {plural(self.n_nodes, 'node')}>"

    @property
    def n_nodes(self) -> int:
        """All nodes, repeats included."""
        return int(self.marked_core.arrays()["item_counts"].sum())

    @property
    def n_subtrees(self) -> int:
        """Distinct subtrees."""
        return len(self.core.node_hashes)

    @property
    def roots(self) -> Array:
        """Each item's root, as an index among the distinct subtrees."""
        return roots_of(self.core)

    def to_strings(self) -> list[str]:
        """Each item in brackets, as ``from_strings`` reads them. A DAG is written out as a tree."""
        self.require_text_labels("to_strings")
        return self.core.to_strings(_writable_roots(self.core))

    def collapse(self) -> "Forest":
        """Shorten the trees in the two steps of Aiolli et al.

        1. From the leaves up, a run of up to 64 sibling subtrees that directly repeats itself is
           kept once.
        2. Each subtree that is then a plain chain becomes a leaf, its labels joined by ``/``.

        >>> import pysom
        >>> pysom.Forest.from_strings(["(r a b a b (c d d) e)"]).collapse().to_strings()
        ['(r a b c/d e)']
        """
        self.require_text_labels("collapse")
        core = side_by_side([tree.core.collapse() for tree in self.trees()], len(self))
        reading = replace(self.reading, collapsed=True)
        result = Forest(core, self.names, reading, self.feature_vectors, self.metadata)
        result.passed_over, result.skipped = self.passed_over, self.skipped
        return result

    def require_text_labels(self, action: str) -> None:
        if self.reading.label_size:
            raise ValueError(f"{action} needs text labels, but this Forest has vector labels.")

    def distinct(self) -> tuple["Forest", Array]:
        """The distinct items in order of appearance, and each item's position among them."""
        equals = self.marked_core.first_equal_items()
        for vectors in self.feature_vectors.values():
            equals = vectors.first_equal_rows(equals)
        firsts, positions = np.unique(equals, return_inverse=True)
        return (self if len(firsts) == len(self) else self[firsts]), positions


def _writable_roots(core: _core.Forest) -> Array:
    """A small DAG can stand for a huge tree."""
    roots = roots_of(core)
    if (core.unfolded_sizes()[roots] > MAX_WRITTEN_NODES).any():
        raise ValueError(f"An item would be written as over {MAX_WRITTEN_NODES:,} nodes.")
    return roots
