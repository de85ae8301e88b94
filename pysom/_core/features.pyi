from pysom._core.forest import Forest
from pysom.common.types import Array, Sparse

class FeatureBlock:
    def __init__(self, counts: Sparse, spread: Sparse | None, length: float) -> None: ...

def label_triples(forest: Forest) -> tuple[Sparse, Array]: ...
def raw_features(block: FeatureBlock, threads: int) -> Sparse: ...
def scaled_features(blocks: list[FeatureBlock], threads: int) -> Sparse: ...
def solve_svm(
    data: Sparse | Array,
    class_weights: Sparse,
    start: Sparse,
    targets: Array,
    scored_rows: Array,
    cost: float,
    tolerance: float,
    threads: int,
) -> tuple[Sparse, Array, bool]: ...
