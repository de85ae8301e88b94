from pysom.common.types import Array, Sparse

def hinge_sums(
    features: Sparse,
    constant: float,
    costs: Array,
    classes: Array,
    targets: Array,
    weights: Array,
    with_curvatures: bool,
) -> tuple[Array, Array, Array]: ...
