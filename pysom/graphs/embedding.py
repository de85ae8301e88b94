"""Cells of vertices as unit vectors, by diffusion, and the choice of how long to diffuse.

Heat has a row for each cell and a column for each kind of heat. At first each cell holds a kind of
its own or, in a large graph, random amounts of a few kinds, which gives nearly the same angles.
Each step applies exp(-step L / 2) under the normalised Laplacian, takes out the trivial eigenvector
and scales the rows to unit length. After one step their dot products are the cosine-normalised
diffusion kernel.

Rescaling between steps keeps the few best-insulated corners of a graph from drowning out all else,
which makes the result depend little on beta.
"""

from collections.abc import Iterator

import numpy as np

from pysom import _core
from pysom.common.memory import aligned_empty, require_memory
from pysom.common.progress import progress
from pysom.common.threads import serial_blas
from pysom.common.types import Array, Sparse
from pysom.maps.communities.network import Network

EXACT_CELLS, RANDOM_COLUMNS = 512, 32
LEAST_STEP, GROWTH = 4.0, 1.35
SERIES_ERROR = 3e-3
# With more directions than this left, the sheet of the map has to fold to reach them all.
TARGET_RANK = 5
# A chain would need a beta near n^2, so the sparse products are capped: by work, within bounds.
WORK, FEWEST_PRODUCTS, MOST_PRODUCTS = 1.5e8, 40, 300
# The faint ties of a dense network cost much and say little about where a cell belongs.
MOST_TIES, KEPT_TIES = 100_000, 12


class Diffusion:
    """``masses`` are the cells' summed degrees, so the edges within a cell hold its heat back."""

    def __init__(
        self, edges: Sparse, masses: Array, is_exact: bool, rng: np.random.Generator, threads: int
    ) -> None:
        size = len(masses)
        width = size if is_exact else RANDOM_COLUMNS
        remedy = 'Use method="matrix_free".' if is_exact else ""
        require_memory(12 * size * width, f"Embedding {size:,} vertices", remedy)
        self._heat, self._out, self.points = (
            aligned_empty((size, width), np.float32) for _ in range(3)
        )
        if is_exact:
            self._heat[:] = np.eye(size, dtype=np.float32)
        else:
            rng.random(dtype=np.float32, out=self._heat)
            self._heat -= 0.5
        self._laplacian = _core.ScaledLaplacian(_core.Graph(edges), masses)
        self.masses, self.is_exact, self.threads = masses, is_exact, threads
        self.beta, self.n_products = 0.0, 0

    def advance(self, beta: float) -> None:
        series = _core.chebyshev_coefficients((beta - self.beta) / 2, SERIES_ERROR)
        self._laplacian.apply(series, self._heat, self._out, self.points, self.threads)
        _core.take_directions(self._out, self.masses, self.points, self._heat, self.threads)
        self.beta, self.n_products = beta, self.n_products + len(series) - 1

    def effective_rank(self) -> float:
        """trace^2 / Frobenius^2 of the points' kernel: how many directions they fill."""
        with serial_blas():
            gram = self.points.T @ self.points
        size, width = self.points.shape
        mean_square = float(np.square(gram).sum()) / size**2
        # Random columns add 1 / width to every squared cosine, less so as it nears 1.
        mean_square -= 0 if self.is_exact else (1 - mean_square) / (width - 1)
        return float(1 / max(mean_square, 1 / size))


def diffusion_edges(cells: Network, communities: Array) -> Sparse:
    """The ties along which heat spreads."""
    if cells.core.n_ties <= MOST_TIES:
        return cells.edges()
    strongest = cells.core.strongest_ties(communities, KEPT_TIES, cells.threads)
    return strongest.maximum(strongest.T).tocsr()


def diffuse(diffusion: Diffusion, beta: float | None, n_ties: int, verbose: int) -> None:
    """Spread heat until ``beta`` or, without one, until few directions remain."""
    size, width = diffusion.points.shape
    budget = np.clip(WORK / (width * (n_ties + 4 * size)), FEWEST_PRODUCTS, MOST_PRODUCTS)
    for rung in progress(_ladder(), "Diffusing", verbose):
        if beta is not None and rung >= beta:
            diffusion.advance(beta)
            return
        diffusion.advance(rung)
        if beta is None and (
            diffusion.n_products >= budget or diffusion.effective_rank() <= TARGET_RANK
        ):
            return


def _ladder() -> Iterator[float]:
    beta = 0.0
    while True:
        yield (beta := float(max(beta + LEAST_STEP, round(beta * GROWTH))))
