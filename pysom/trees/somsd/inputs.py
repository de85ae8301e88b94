"""How the nodes of a Forest become the input vectors of a SOM-SD."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pysom import _core
from pysom.common.types import Array, Sparse
from pysom.maps.codebook import LocalData
from pysom.maps.grid import Grid
from pysom.trees.forest.container import Forest
from pysom.trees.forest.reading import Reading

SAMPLED_VECTORS = 4096


@dataclass(frozen=True)
class Encoding:
    """An input is its label's features, then two coordinates for each slot."""

    vocabulary: list[str]  # one-hot, with one more feature for every other label
    label_size: int  # of vector labels, which are their own features; 0 for text
    siblings: bool
    n_slots: int
    label_weight: float
    slot_weight: float

    @property
    def n_label_features(self) -> int:
        return self.label_size or len(self.vocabulary) + 1

    @property
    def n_features(self) -> int:
        return self.n_label_features + 2 * self.n_slots

    @property
    def metric(self) -> Array:
        """Each feature's weight in a squared distance."""
        sizes = [self.n_label_features, 2 * self.n_slots]
        return np.repeat([self.label_weight, self.slot_weight], sizes)

    def space(self, forest: Forest, grid: Grid) -> _core.InputSpace:
        if self.label_size and len(forest):
            features = sparse.csr_matrix(forest.label_vectors())
        else:
            known = {label: column for column, label in enumerate(self.vocabulary)}
            columns = [known.get(label, len(known)) for label in forest.core.labels()]
            rows = (np.ones(len(columns)), np.array(columns, int), np.arange(len(columns) + 1))
            features = sparse.csr_matrix(rows, shape=(len(columns), self.n_label_features))
        return _core.InputSpace(grid.core, features, self.label_weight, self.slot_weight)


@dataclass(frozen=True)
class NodeStatistics:
    """What must be known of the training data before a map is laid out. Parts add up."""

    reading: Reading
    n_subtrees: int
    max_children: int
    labels: Counter[str]  # the weight of each text label
    vectors: Array  # a sample of the vector labels, by weight

    @classmethod
    def of(cls, forest: Forest, weights: Array) -> "NodeStatistics":
        arrays = forest.core.arrays()
        node_weights = forest.core.counts().T @ weights
        label_weights = np.bincount(arrays["node_labels"], node_weights)
        labels: Counter[str] = Counter()
        vectors = np.empty((0, forest.reading.label_size))
        if forest.reading.label_size:
            ends = np.cumsum(label_weights)
            steps = (np.arange(SAMPLED_VECTORS) + 0.5) / SAMPLED_VECTORS
            vectors = forest.label_vectors()[np.searchsorted(ends, steps * ends[-1])]
        else:
            labels.update(dict(zip(forest.core.labels(), label_weights.tolist(), strict=True)))
        degrees = np.diff(arrays["child_offsets"])[node_weights > 0]
        return cls(forest.reading, len(degrees), int(degrees.max(initial=0)), labels, vectors)

    def __add__(self, other: "NodeStatistics") -> "NodeStatistics":
        reading = self.reading.joined(other.reading)
        vectors = np.vstack([self.vectors, other.vectors])
        return NodeStatistics(
            reading,
            self.n_subtrees + other.n_subtrees,
            max(self.max_children, other.max_children),
            self.labels + other.labels,
            vectors[:: 1 + len(vectors) // (16 * SAMPLED_VECTORS)],
        )

    @property
    def label_variance(self) -> float:
        """What a label's squared distance is divided by, so that mu suits labels of any scale."""
        variance = float(self.vectors.var(axis=0).sum()) if len(self.vectors) else 1.0
        return variance if variance > 1e-200 else 1.0

    def commonest(self, count: int) -> list[str]:
        """Ties go by text, so that the order of the items does not matter."""
        weights = np.fromiter(self.labels.values(), float)
        least = np.partition(weights, -count)[-count] if len(weights) > count else 0
        ranked = [(-w, label) for label, w in self.labels.items() if w >= least and w > 0]
        return [label for _, label in sorted(ranked)[:count]]

    def random_inputs(self, encoding: Encoding, grid: Grid, rng: np.random.Generator) -> Array:
        """A first codebook: labels drawn by weight, and slots that are empty or anywhere."""
        units = grid.n_units
        dtype = np.float64 if encoding.label_size else np.float32
        codebook = np.zeros((units, encoding.n_features), dtype=dtype)
        if encoding.label_size:
            codebook[:, : encoding.label_size] = rng.choice(self.vectors, units)
        else:
            weights = np.array([self.labels[label] for label in encoding.vocabulary])
            drawn_labels = rng.choice(len(weights), units, p=weights / weights.sum())
            codebook[np.arange(units), drawn_labels] = 1
        for slot in range(min(encoding.n_slots, 32)):
            is_filled = rng.random((units, 1)) < (0.5 if encoding.siblings else 0.5 / (1 + slot))
            first = encoding.n_label_features + 2 * slot
            codebook[:, first : first + 2] = (rng.choice(grid.positions, units) + 1) * is_filled
        return codebook


@dataclass(frozen=True)
class Placement:
    """The units that the nodes of a Forest win."""

    inputs: _core.NodeInputs
    assignment: _core.Assignment
    n_units: int
    threads: int

    @property
    def root_units(self) -> Array:
        return self.assignment.winners[self.inputs.root_inputs].astype(np.intp)

    @property
    def child_units(self) -> Array:
        """The unit of each child in the Forest's list of all children."""
        units: Array = self.assignment.winners[self.inputs.edge_inputs]
        return units

    def hits(self) -> Sparse:
        """(items, units): how many of an item's nodes each unit wins."""
        return self.inputs.hits(self.assignment.winners, self.n_units, self.threads)


class InputData(LocalData):
    """A Forest as the data of the training loop."""

    def __init__(
        self, forest: Forest, weights: Array, encoding: Encoding, grid: Grid, threads: int
    ) -> None:
        super().__init__(grid, encoding.n_features, threads)
        self.inputs = _core.NodeInputs(forest.core, encoding.siblings)
        self.space = encoding.space(forest, grid)
        self.item_weights, self.input_weights = weights, self.inputs.weights(weights)

    def accumulate(self, codebook: Array) -> tuple[Array, Array]:
        self.assignment = self.inputs.assign(self.space, codebook, self.threads)
        self.inputs.accumulate(
            self.space, self.assignment, self.input_weights, *self.totals, self.threads
        )
        return self.totals

    def winners(self) -> tuple[Array, Array]:
        units = Placement(self.inputs, self.assignment, self.grid.n_units, self.threads).root_units
        return units, np.bincount(units, self.item_weights, self.grid.n_units)
