"""Vertices as unit vectors, by diffusion, and the choice of how long to diffuse.

Heat starts as the identity, or as random columns whose rows have nearly its dot products. Each
step applies exp(-step L / 2) under the normalised Laplacian, takes out the trivial eigenvector
and scales the rows to unit length. After one step their dot products are the cosine-normalised
diffusion kernel. Rescaling between steps keeps the few best-insulated corners of a graph from
drowning out all else, which makes the result depend little on beta.
"""

import math
from collections.abc import Iterator

import numpy as np
from scipy import sparse

from pysom import _core
from pysom.common.memory import aligned_empty, require_memory
from pysom.common.options import draw_seed
from pysom.common.progress import progress
from pysom.common.types import Array
from pysom.graphs.communities import UnitTree
from pysom.maps import clusters
from pysom.maps.grid import Grid
from pysom.maps.vector import SOM

EXACT_VERTICES = 512
LEAST_STEP, GROWTH = 4.0, 1.35
SERIES_ERROR = 3e-3
TARGET_RANK = 8
STALLED_GAIN = 0.002
SAMPLED_EDGES, SAMPLED_VERTICES = 30_000, 2048
# A chain would need a beta near n^2, so the sparse products are capped: by work, within bounds.
WORK, FEWEST_PRODUCTS, MOST_PRODUCTS = 1.5e10, 80, 3000


class Diffusion:
    def __init__(
        self, graph: _core.Graph, is_exact: bool, rng: np.random.Generator, threads: int
    ) -> None:
        self.graph, self.is_exact, self.threads = graph, is_exact, threads
        size = len(graph.degrees)
        width = size if is_exact else 128 if size <= 200_000 else 64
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
        self._laplacian = _core.ScaledLaplacian(graph, True)
        self.beta, self.n_products = 0.0, 0

    def advance(self, beta: float) -> None:
        series = _core.chebyshev_coefficients((beta - self.beta) / 2, SERIES_ERROR)
        self._laplacian.apply(series, self._heat, self._out, self.points, self.threads)
        _core.take_directions(self._out, self.graph.degrees, self.points, self._heat, self.threads)
        self.beta, self.n_products = beta, self.n_products + len(series) - 1

    def effective_rank(self, sample: Array) -> float:
        """trace^2 / Frobenius^2 of the kernel of all the points, estimated from a sample."""
        columns = np.ascontiguousarray(self.points[sample].T)
        gram = _core.multiply_transposed(columns, columns, self.threads)
        size, width = self.points.shape
        pairs = (np.square(gram).sum() - np.trace(gram)) / (len(sample) * (len(sample) - 1))
        # Random columns add 1 / width to every squared cosine, less so as it nears 1.
        pairs -= 0 if self.is_exact else (1 - pairs) / (width - 1)
        return float(1 / (max(pairs, 0) * (1 - 1 / size) + 1 / size))


def _ladder() -> Iterator[float]:
    beta = 0.0
    while True:
        yield (beta := float(max(beta + LEAST_STEP, round(beta * GROWTH))))


def diffuse_to(diffusion: Diffusion, beta: float) -> None:
    for rung in _ladder():
        diffusion.advance(min(rung, beta))
        if rung >= beta:
            return


def diffuse_enough(
    diffusion: Diffusion, grid: Grid, rng: np.random.Generator, verbose: int
) -> None:
    """Raise beta until few directions remain, or a trial map finds no better communities."""
    size, width = diffusion.points.shape
    sample = np.sort(rng.choice(size, min(size, SAMPLED_VERTICES), replace=False))
    trial = _TrialMap(diffusion.graph, grid, rng, diffusion.threads)
    budget = np.clip(WORK / (width * (trial.n_entries + 4 * size)), FEWEST_PRODUCTS, MOST_PRODUCTS)
    last_rank, last_beta, best, stalls = math.inf, 0.0, -math.inf, 0
    for beta in progress(_ladder(), "Diffusing", verbose):
        diffusion.advance(beta)
        rank = diffusion.effective_rank(sample)
        if rank <= TARGET_RANK or diffusion.n_products >= budget:
            return
        # At first the rank may sit flat at the number of vertices, which is no plateau.
        is_level = rank < size / 3 and rank > last_rank * (last_beta / beta) ** 0.25
        if is_level and rank <= grid.n_units / 4:
            return
        if is_level or rank <= grid.n_units / 2:
            value = trial.modularity(diffusion.points)
            stalls = stalls + 1 if value < best + STALLED_GAIN else 0
            # One stall may be the trial's own noise, unless it repeats the last result.
            is_settled = stalls >= 2 or abs(value - best) < STALLED_GAIN / 10
            if is_settled and (is_level or rank <= grid.n_units / 4):
                return
            best = max(best, value)
        last_rank, last_beta = rank, beta


class _TrialMap:
    """Estimates, from one sample of edges, the modularity that a map of the points would reach."""

    def __init__(
        self, graph: _core.Graph, grid: Grid, rng: np.random.Generator, threads: int
    ) -> None:
        edges = graph.edges()
        self.n_entries = edges.nnz
        entries = (
            np.arange(edges.nnz)
            if edges.nnz <= 2 * SAMPLED_EDGES
            else rng.integers(edges.nnz, size=SAMPLED_EDGES)
        )
        ends = [np.searchsorted(edges.indptr, entries, "right") - 1, edges.indices[entries]]
        self.vertices, places = np.unique(np.concatenate(ends), return_inverse=True)
        self.ends, self.weights = places.reshape(2, -1), edges.data[entries]
        self.trained = np.sort(rng.permutation(self.vertices)[: 12 * grid.n_units])
        self.som = SOM(shape=grid.shape, n_epochs=8, random_state=draw_seed(rng), n_jobs=threads)

    def modularity(self, points: Array) -> float:
        units = self.som.fit(points[self.trained]).predict(points[self.vertices])
        hits = np.bincount(units, minlength=len(self.som.hits_))
        used = np.flatnonzero(hits)
        tree = UnitTree.of(clusters.squared_distances(self.som.codebook_, used, used), used, hits)
        arcs = sparse.csr_matrix((self.weights, tuple(units[self.ends])), shape=(len(hits),) * 2)
        return tree.best_cut(arcs + arcs.T)[1]
