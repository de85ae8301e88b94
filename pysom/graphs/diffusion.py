"""The diffusion kernel."""

from typing import Any

import numpy as np

from pysom import _core
from pysom.common.memory import require_memory
from pysom.common.options import check_options, number, one_of
from pysom.common.threads import count_threads
from pysom.common.types import Array
from pysom.graphs.graph import as_graph

LAPLACIAN = one_of("combinatorial", "normalized")
BETA = number(0, 1e100)
PADE_MATRICES = 8  # that Eigen's exponential holds at once


def diffusion_kernel(
    G: Any,
    beta: float = 0.1,
    *,
    laplacian: str = "combinatorial",
    method: str = "auto",
    n_jobs: int | None = None,
) -> Array:
    """The dense matrix ``exp(-beta L)`` of a graph (Kondor and Lafferty 2002).

    Parameters
    ----------
    G : Graph, or anything that Graph takes
    beta : float
        How long heat spreads.
    laplacian : "combinatorial" or "normalized"
        ``D - A``, or ``I - D^-1/2 A D^-1/2``. An isolated vertex has a zero row in both.
    method : "auto" or "expm"
        "auto" mixes a sparse series with squarings, whichever is cheaper, and stays accurate with
        huge weights. "expm" is Eigen's general matrix exponential, far slower.

    Examples
    --------
    >>> import pysom
    >>> pysom.diffusion_kernel([[0, 1], [1, 0]], beta=1).round(4)
    array([[0.5677, 0.4323],
           [0.4323, 0.5677]])
    """
    check_options(
        {"beta": BETA, "laplacian": LAPLACIAN, "method": one_of("auto", "expm")}, locals()
    )
    graph = as_graph(G).core()
    if method == "expm" and beta * max(graph.degrees.max(), 1) > 1e12:
        raise ValueError('beta times the weights is too large for method="expm"; use "auto".')
    return dense_kernel(graph, beta, laplacian, count_threads(n_jobs), method == "expm")


def dense_kernel(
    graph: _core.Graph, beta: float, laplacian: str, threads: int, use_pade: bool = False
) -> Array:
    size = len(graph.degrees)
    # Squarings need two more matrices; a sparse series with a small beta, none.
    reach = beta * (1 if laplacian == "normalized" else graph.degrees.max())
    n_matrices = 3 if reach > 1000 else 1
    require_memory(
        8 * size**2 * (PADE_MATRICES if use_pade else n_matrices),
        f"The {size:,} x {size:,} diffusion kernel",
        "GraphSOM's default method needs no such matrix.",
    )
    kernel = np.empty((size, size))
    graph.diffusion_kernel(beta, laplacian == "normalized", use_pade, kernel, threads)
    return kernel
