from pysom.common.types import Array, Sparse

def search_buckets(
    points: Array,
    buckets: Array,
    centres: Array,
    queries: Array,
    probes: Array,
    found: tuple[Array, Array],
    is_own: bool,
    threads: int,
) -> None: ...
def follow_dense_links(
    points: Array,
    neighbors: Array,
    buckets: Array,
    queries: Array,
    probes: Array,
    order: Array,
    found: tuple[Array, Array],
    is_own: bool,
    threads: int,
) -> Array: ...
def number_pieces(content: Array, offsets: Array) -> Array: ...
def measure_sparse_pairs(points: Sparse, others: Array, threads: int) -> Array: ...

class Postings:
    def __init__(self, points: Sparse, threads: int) -> None: ...
    def search(
        self, queries: Sparse, budget: int, found: tuple[Array, Array], is_own: bool, threads: int
    ) -> None: ...
    def follow_links(
        self,
        neighbors: Array,
        queries: Sparse,
        order: Array,
        found: tuple[Array, Array],
        is_own: bool,
        threads: int,
    ) -> Array: ...
