"""A map of a graph's vertices."""

from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree
from sklearn.utils.validation import check_is_fitted

from pysom import _core
from pysom.common.options import AUTO, Rule, check_weights, make_rng, number, one_of
from pysom.common.threads import count_threads
from pysom.common.types import Array, Seed, Sparse
from pysom.graphs import communities, embedding, layout
from pysom.graphs.communities import UnitTree
from pysom.graphs.diffusion import LAPLACIAN, dense_kernel
from pysom.graphs.graph import as_graph
from pysom.maps import clusters
from pysom.maps.base import BaseMap, Radius, Shape
from pysom.maps.grid import Grid, automatic_shape
from pysom.maps.kernel import KernelSOM
from pysom.maps.matrices import kernel_to_dissimilarity
from pysom.maps.median import MedianSOM
from pysom.maps.spaces import DistanceTable, Points, UnitSpace
from pysom.maps.vector_training import (
    VectorData,
    fit_codebook,
    fit_vectors_on_sample,
    nearest_units,
)

SMALL_COMPONENT = 0.1  # of the largest
LONGEST_SIDE = 30
SLIDES_BETA = 0.1


class GraphSOM(BaseMap):
    """Map and cluster the vertices of a graph, in time and memory linear in its edges.

    Diffusion turns vertices into unit vectors, on which the vector SOM is trained. Units are then
    merged into communities, and a vertex whose edges lead mostly to another community moves to
    its best unit there. The map's errors are those before that step.

    Components under a tenth of the largest take no part. They get a last row of their own or, if
    ``shape`` is given, the emptiest units. There is no ``predict``. Other options and results are
    those of :class:`~pysom.maps.base.BaseMap`.

    Parameters
    ----------
    beta : float or "auto"
        How long heat spreads; more gives coarser structure.
    method : "auto", "exact", "matrix_free" or "kernel"
        "exact" diffuses the identity and "matrix_free" 64 or 128 random columns; "auto" changes
        over at 512 vertices. "kernel" is the method of Villa and Rossi's slides: the whole n x n
        ``diffusion_kernel`` as it is, with beta 0.1 for "auto".
    algorithm : "batch", "online" or "median"
        The slides' three. The last two imply ``method="kernel"``.
    laplacian : "auto", "normalized" or "combinatorial"
        "auto" is combinatorial for "kernel" and otherwise normalised. "combinatorial" implies
        ``method="kernel"``.

    Attributes
    ----------
    beta_ : float
    positions_ : array (vertices, 2)
        Each vertex's (x, y), near its unit's.
    modularity_ : float
        Of ``clusters()``.
    names_ : list of str
    degrees_ : array (vertices,)
        Weighted, without loops.
    is_mapped_ : array (vertices,)
        False for the vertices of small components.
    unit_edges_ : CSR matrix (units, units)
        Summed weights, with each edge counted from both its ends.

    Examples
    --------
    >>> import networkx, pysom
    >>> som = pysom.GraphSOM(random_state=0).fit(networkx.ring_of_cliques(6, 8))
    >>> int(som.clusters().max()) + 1, round(som.modularity_, 2)
    (6, 0.8)
    """

    option_rules: ClassVar[dict[str, Rule]] = {
        **BaseMap.option_rules,
        "beta": AUTO | number(0, 1e9),
        "method": one_of("auto", "exact", "matrix_free", "kernel"),
        "algorithm": one_of("batch", "online", "median"),
        "laplacian": AUTO | LAPLACIAN,
    }

    def __init__(
        self,
        *,
        shape: Shape = "auto",
        beta: float | str = "auto",
        method: str = "auto",
        algorithm: str = "batch",
        laplacian: str = "auto",
        topology: str = "rectangular",
        init: Any = "pca",
        n_epochs: int = 20,
        radius: Radius = "auto",
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.shape = shape
        self.beta = beta
        self.method = method
        self.algorithm = algorithm
        self.laplacian = laplacian
        self.topology = topology
        self.init = init
        self.n_epochs = n_epochs
        self.radius = radius
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Map a :class:`~pysom.Graph`, or anything that Graph takes. ``y`` is ignored."""
        self.check_options()
        uses_kernel = self._uses_kernel()
        graph = as_graph(X)
        core, weights = graph.core(), check_weights(sample_weight, len(graph))
        rng, threads = make_rng(self.random_state), count_threads(self.n_jobs)
        components = core.components()
        sizes = np.bincount(components)[components]
        self.is_mapped_ = uses_kernel | (sizes >= SMALL_COMPONENT * sizes.max()) & (sizes > 1)
        self.prototype_distances_: Array | None = None
        if uses_kernel:
            self._fit_kernel(core, weights, rng, threads)
        elif self.is_mapped_.any():
            self._fit_diffusion(core, weights, rng, threads)
        else:
            self._fit_edgeless(len(graph))
        if not self.is_mapped_.all():
            self._place_small_components(components, weights)
        self._summarise(core, graph.adjacency.diagonal(), components, threads)
        self.names_ = graph.names
        return self

    def _uses_kernel(self) -> bool:
        needs_kernel = self.algorithm != "batch" or self.laplacian == "combinatorial"
        if needs_kernel and self.method not in ("auto", "kernel"):
            raise ValueError(
                f"method={self.method!r} works only with the batch algorithm and the normalised "
                'Laplacian; use method="kernel".'
            )
        return needs_kernel or self.method == "kernel"

    def make_grid(self, n_items: float) -> Grid:
        if isinstance(self.shape, str):
            return Grid(automatic_shape(n_items, LONGEST_SIDE), self.topology)
        return super().make_grid(n_items)

    def automatic_radii(self, grid: Grid) -> tuple[float, float]:
        # Communities are tight, and a wider last radius would leave small ones sharing units.
        first, last = super().automatic_radii(grid)
        return first, min(last, 0.35)

    def _fit_kernel(
        self, graph: _core.Graph, weights: Array, rng: np.random.Generator, threads: int
    ) -> None:
        self.beta_ = SLIDES_BETA if isinstance(self.beta, str) else float(self.beta)
        laplacian = "combinatorial" if self.laplacian == "auto" else self.laplacian
        matrix = dense_kernel(graph, self.beta_, laplacian, threads)
        som: KernelSOM | MedianSOM = KernelSOM(algorithm=self.algorithm)
        if self.algorithm == "median":
            som, matrix = MedianSOM(), kernel_to_dissimilarity(matrix)
        shared = som.get_params().keys() & self.get_params().keys()
        som.set_params(**{name: getattr(self, name) for name in shared}).fit(matrix, None, weights)
        for name, value in vars(som).items():
            if name.endswith("_"):
                setattr(self, name, value)
        tree = self._unit_tree()
        links = graph.contracted(self.labels_, tree.n_units, threads)
        self.unit_groups_ = tree.cut(tree.best_cut(links)[0])

    def _fit_diffusion(
        self, whole: _core.Graph, weights: Array, rng: np.random.Generator, threads: int
    ) -> None:
        graph, mapped = whole, np.flatnonzero(self.is_mapped_)
        if len(mapped) < len(weights):
            graph = whole.restricted_to(mapped, np.cumsum(self.is_mapped_) - 1)
        weights = check_weights(weights[mapped], len(mapped))
        grid = self.make_grid(len(mapped))
        is_small = len(mapped) <= embedding.EXACT_VERTICES
        is_exact = self.method == "exact" or (self.method == "auto" and is_small)
        diffusion = embedding.Diffusion(graph, is_exact, rng, threads)
        if isinstance(self.beta, str):
            trial_grid = Grid(automatic_shape(len(mapped), LONGEST_SIDE))
            embedding.diffuse_enough(diffusion, trial_grid, rng, self.verbose)
        else:
            embedding.diffuse_to(diffusion, self.beta)
        self.beta_, points = diffusion.beta, diffusion.points
        del diffusion
        self.codebook_, trained = fit_vectors_on_sample(points, weights, self.make_plan(grid), rng)
        self.store(trained)

        # Units that hold only vertices of no weight still need a group.
        self.hits_ = np.bincount(
            self.labels_, np.maximum(weights, 1e-9 * weights.max()), grid.n_units
        )
        self.unit_groups_, groups = communities.refined_cut(
            graph, self.labels_, self._unit_tree(), threads
        )
        moved = np.flatnonzero(groups != self.unit_groups_[self.labels_])
        for group in np.unique(groups[moved]):
            vertices, units = (
                moved[groups[moved] == group],
                np.flatnonzero(self.unit_groups_ == group),
            )
            winners = nearest_units(points[vertices], self.codebook_[units], threads).winners
            self.labels_[vertices] = units[winners]
        self.hits_ = np.bincount(self.labels_, weights, grid.n_units)

    def _fit_edgeless(self, n_vertices: int) -> None:
        grid = self.make_grid(n_vertices)
        blank = VectorData(np.zeros((1, 1)), np.ones(1), grid, 1)
        self.codebook_ = np.zeros((grid.n_units, 1))
        self.store(fit_codebook(blank, self.codebook_, self.make_plan(grid)))
        self.beta_, self.labels_, self.hits_ = 0.0, self.labels_[:0], 0 * self.hits_
        self.unit_groups_ = np.full(grid.n_units, -1)

    def _place_small_components(self, components: Array, weights: Array) -> None:
        rows, columns = self.shape_
        if isinstance(self.shape, str) and self.is_mapped_.any():
            self.shape_, spare = (rows + 1, columns), rows * columns + np.arange(columns)
            self.codebook_ = np.pad(self.codebook_, ((0, columns), (0, 0)))
            self.hits_ = np.pad(self.hits_, (0, columns))
            self.unit_groups_ = np.pad(self.unit_groups_, (0, columns), constant_values=-1)
        else:
            spare = np.flatnonzero(self.hits_ == self.hits_.min())
        units = np.empty(len(components), dtype=np.intp)
        units[self.is_mapped_] = self.labels_
        units[~self.is_mapped_] = layout.deal_components(components[~self.is_mapped_], spare)
        self.labels_, self.hits_ = units, np.bincount(units, weights, len(self.hits_))

    def _summarise(self, graph: _core.Graph, loops: Array, components: Array, threads: int) -> None:
        def links(groups: Array, count: int) -> Sparse:
            inside = sparse.diags(2.0 * np.bincount(groups, loops, count))
            return (graph.contracted(groups, count, threads) + inside).tocsr()

        # No community spans two components.
        groups = np.where(self.is_mapped_, self.unit_groups_[self.labels_] + 1, 0)
        groups = np.unique(groups * len(components) + components, return_inverse=True)[1]
        self.communities_ = clusters.by_size(groups, np.where(self.is_mapped_, 1, 1e-9))
        count = int(groups.max()) + 1
        self.modularity_ = communities.modularity(links(groups, count), np.arange(count))
        self.unit_edges_ = links(self.labels_, len(self.hits_))
        self.degrees_ = graph.degrees.copy()
        self.positions_ = layout.vertex_positions(
            graph.edges(), self.degrees_, self.labels_, self.grid_
        )

    def unit_space(self) -> UnitSpace:
        if self.prototype_distances_ is None:
            return Points(self.codebook_)
        return DistanceTable(self.prototype_distances_)

    def _unit_tree(self) -> UnitTree:
        used = np.flatnonzero(self.hits_)
        return UnitTree.of(self.unit_space().squared_distances(used, used), used, self.hits_)

    def cluster_weights(self) -> Array:
        units = self.labels_[self.is_mapped_] if self.is_mapped_.any() else self.labels_
        return np.bincount(units, minlength=len(self.hits_)).astype(np.float64)

    def clusters(self, n_clusters: int | None = None) -> Array:
        """Each vertex's community, numbered from the largest down.

        Without ``n_clusters`` they are chosen for modularity, and each small component is one of
        its own. With it there are exactly that many, and a small component joins the group that
        is nearest on the map.
        """
        check_is_fitted(self)
        return self.communities_.copy() if n_clusters is None else super().clusters(n_clusters)

    def unit_clusters(self, n_clusters: int | None = None) -> Array:
        """(units,): each unit's community. An empty unit takes that of the nearest on the grid."""
        check_is_fitted(self)
        if n_clusters is None:
            used, firsts = np.unique(self.labels_[np.argsort(self.communities_)], return_index=True)
            groups = np.sort(self.communities_)[firsts]
        else:
            used = np.flatnonzero(self.cluster_weights())
            groups = super().unit_clusters(n_clusters)[used]
        positions = self.grid_.positions
        result: Array = groups[KDTree(positions[used]).query(positions)[1]]
        return result

    def modularity(self, n_clusters: int | None = None) -> float:
        """Newman's modularity of ``clusters(n_clusters)``."""
        check_is_fitted(self)
        if n_clusters is None:
            return self.modularity_
        return communities.modularity(self.unit_edges_, self.unit_clusters(n_clusters))

    def unit_graph(self) -> Any:
        """The networkx graph of the units that hold vertices.

        A unit has ``vertices`` (their names), ``size``, ``pos`` and ``inside_weight``; an edge has
        the summed ``weight`` between its two units.
        """
        import networkx as nx

        check_is_fitted(self)
        graph, inside = nx.Graph(), self.unit_edges_.diagonal() / 2
        members: dict[int, list[str]] = {unit: [] for unit in np.unique(self.labels_).tolist()}
        for unit, name in zip(self.labels_.tolist(), self.names_, strict=True):
            members[unit].append(name)
        positions = self.grid_.positions.tolist()
        for unit, names in members.items():
            place, weight = tuple(positions[unit]), float(inside[unit])
            graph.add_node(unit, vertices=names, size=len(names), pos=place, inside_weight=weight)
        edges = sparse.triu(self.unit_edges_, 1).tocoo()
        graph.add_weighted_edges_from(
            zip(edges.row.tolist(), edges.col.tolist(), edges.data.tolist(), strict=True)
        )
        return graph
