from typing import overload

from pysom._core.forest import Forest
from pysom.common.types import Array, Sparse

class KernelOptions:
    def __init__(
        self, kind: str, leaves: str, decay: float, mu: float, terminal_factor: float
    ) -> None: ...

class KernelInput:
    @overload
    def __init__(self, forest: Forest) -> None: ...
    @overload
    def __init__(
        self, forest: Forest, node_words: Array, classes: Array, vectors: Array
    ) -> None: ...

class KernelColumns:
    def __init__(
        self, items: KernelInput, options: KernelOptions, normalize: bool, threads: int
    ) -> None: ...
    def fill(self, rows: KernelInput | None, out: Array, threads: int) -> None: ...

def weigh_columns(values: Array, duals: Sparse, threads: int) -> Array: ...
def subtree_log_weights(forest: Forest, options: KernelOptions) -> Array: ...
