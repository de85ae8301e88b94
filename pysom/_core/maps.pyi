from pysom.common.types import Array, Sparse

class Grid:
    def __init__(self, rows: int, columns: int, hexagonal: bool) -> None: ...
    def positions(self) -> Array: ...

class OnlineStage:
    def __init__(
        self, first_radius: float, last_radius: float, first_rate: float, last_rate: float
    ) -> None: ...

class Assignment:
    winners: Array
    runners_up: Array
    distances: Array

def smooth(grid: Grid, radius: float, values: Array, threads: int) -> Array: ...
def update_prototypes(
    grid: Grid,
    radius: float,
    sums: Array,
    weights: Array,
    inertia: float,
    prototypes: Array,
    threads: int,
) -> None: ...
def tally(grid: Grid, assignment: Assignment, weights: Array) -> Array: ...
def assign_vectors(items: Array, codebook: Array, threads: int) -> Assignment: ...
def accumulate_vectors(
    grid: Grid,
    items: Array,
    assignment: Assignment,
    weights: Array,
    tallies: Array,
    sums: Array,
    threads: int,
) -> None: ...
def first_out_of_range(values: Array, low: float, high: float, threads: int) -> int: ...
def survey_square(matrix: Array, threads: int) -> tuple[float, float, float]: ...
def sum_rows_by_winner(
    matrix: Array, weights: Array, before: Array, after: Array, sums: Array, threads: int
) -> None: ...
def assign_from_table(
    table: Array, factor: float, unit_terms: Array, item_terms: Array, threads: int
) -> Assignment: ...
def row_products(a: Array, b: Array, threads: int) -> Array: ...
def choose_medians(
    matrix: Array, costs: Array, weights: Array, order: Array, threads: int
) -> Array: ...
def train_mixtures_online(
    grid: Grid,
    kernel: Array,
    order: Array,
    stage: OnlineStage,
    mixtures: Array,
    products: Array,
    threads: int,
) -> None: ...
def multiply_transposed(a: Array, b: Array, threads: int) -> Array: ...
def multiply_sparse(a: Sparse, b: Array, threads: int) -> Array: ...
def ward_merges(squared_distances: Array, weights: Array) -> Array: ...
