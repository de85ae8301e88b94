from enum import Enum

from pysom._core.forest import Forest
from pysom.common.types import Array, Sparse

class Letter(Enum):
    gap = 0
    lower = 1
    upper = 2
    digit = 3
    unspaced = 4
    accent = 5
    sign = 6

class Pattern(Enum):
    labels = 0
    paths = 1
    siblings = 2
    shapes = 3
    words = 4
    placed_words = 5
    deep_words = 6
    word_pairs = 7
    phrases = 8
    fragments = 9
    top = 10
    ends = 11

class Damping(Enum):
    log = 0
    root = 1
    linear = 2

class Content:
    def __init__(
        self, forest: Forest, text_labels: Array, characters: dict[int, tuple[Letter, str]]
    ) -> None: ...
    def words(self) -> list[str]: ...
    def count(self, pattern: Pattern) -> tuple[Sparse, Array]: ...
    def trace(self, pattern: Pattern) -> tuple[Array, Array, Array, Array, bool]: ...
    def skeleton(self) -> tuple[Forest, Array]: ...

class ScaledBlock:
    def __init__(
        self, counts: Sparse, damping: Damping, repeats: float, factors: Array, length: float
    ) -> None: ...

def characters_beyond_ascii(forest: Forest) -> list[int]: ...
def unmarked_label_hashes(forest: Forest) -> Array: ...
def scale_blocks(blocks: list[ScaledBlock], threads: int) -> Sparse: ...
def packed_grams(scalings: list[ScaledBlock]) -> Array: ...
def spread_counts(counts: Sparse, spread: Sparse, threads: int) -> Sparse: ...
def spread_counts_float32(counts: Sparse, spread: Sparse, threads: int) -> Sparse: ...
def linear_scores(features: Sparse, weight_rows: Array, weights: Sparse, threads: int) -> Array: ...
def left_out_likelihoods(words: Sparse, shares: Array, odds: float, threads: int) -> Array: ...
def hinge_sums(
    features: Sparse,
    constant: float,
    costs: Array,
    classes: Array,
    targets: Array,
    weights: Array,
    with_curvatures: bool,
) -> tuple[Array, Array, Array]: ...
def solve_svm(
    data: Sparse | Array,
    class_weights: Sparse,
    start: Sparse,
    targets: Array,
    scored_rows: Array,
    cost: float,
    tolerance: float,
    offsets: Array,
    bias: float,
    threads: int,
) -> tuple[Sparse, Array, bool]: ...
