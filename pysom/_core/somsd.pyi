from pysom._core.forest import Forest
from pysom._core.maps import Assignment, Grid, OnlineStage
from pysom.common.types import Array, Sparse

class InputSpace:
    def __init__(
        self, grid: Grid, label_features: Sparse, label_weight: float, slot_weight: float
    ) -> None: ...

class NodeInputs:
    edge_inputs: Array
    root_inputs: Array
    def __init__(self, forest: Forest, siblings: bool) -> None: ...
    def weights(self, item_weights: Array) -> Array: ...
    def hits(self, winners: Array, n_units: int, threads: int) -> Sparse: ...
    def assign(self, space: InputSpace, codebook: Array, threads: int) -> Assignment: ...
    def accumulate(
        self,
        space: InputSpace,
        assignment: Assignment,
        weights: Array,
        tallies: Array,
        sums: Array,
        threads: int,
    ) -> None: ...
    def train_online(
        self, space: InputSpace, order: Array, stage: OnlineStage, by_feature: Array
    ) -> None: ...
