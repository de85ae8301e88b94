from collections.abc import Sequence

from pysom.common.types import Array

class Bert:
    def __init__(
        self,
        norm: tuple[Array, Array],
        layers: Sequence[Sequence[tuple[Array, Array]]],
        n_heads: int,
        epsilon: float,
        quantized: bool,
    ) -> None: ...
    def run(self, states: Array, offsets: Array) -> None: ...
