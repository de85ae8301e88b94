"""The communities of a graph, and a map of its vertices."""

from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from scipy.spatial import KDTree
from sklearn.utils.validation import check_is_fitted

from pysom.common.options import AUTO, NONE, Rule, check_weights, make_rng, number, one_of, whole
from pysom.common.threads import count_threads
from pysom.common.types import Array, Seed, Sparse
from pysom.graphs import fitting, layout
from pysom.graphs.cells import Cells
from pysom.graphs.description import describe_clusters, plain_attributes
from pysom.graphs.diffusion import LAPLACIAN, dense_kernel
from pysom.graphs.graph import Graph, as_graph
from pysom.graphs.network import Network, groups_of_parts
from pysom.maps.base import BaseMap, Radius, Shape
from pysom.maps.description import Cluster
from pysom.maps.grid import Grid, automatic_shape
from pysom.maps.kernel import KernelSOM
from pysom.maps.matrices import kernel_to_dissimilarity
from pysom.maps.median import MedianSOM
from pysom.maps.spaces import DistanceTable, Points, UnitSpace

LONGEST_SIDE = 30
SLIDES_BETA = 0.1


class GraphSOM(BaseMap):
    """Find a graph's communities and map its vertices, in time and memory linear in its edges.

    The communities come from the Leiden method. Each is connected, and their number does not
    depend on the map. Diffusion then turns the vertices, or small cells of them in a large graph,
    into vectors on which the SOM is trained. Each community is gathered on one patch of units;
    the map's errors are those before that step.

    Components under a tenth of the largest take no part in the map. They get a last row of their
    own or, if ``shape`` is given, the emptiest units. There is no ``predict``. Other options and
    results are those of :class:`~pysom.maps.base.BaseMap`.

    Parameters
    ----------
    resolution : float or "auto"
        Higher gives more and smaller communities; 1 gives the highest modularity. "auto" takes
        the value that fits the graph best if its communities are clear-cut or lose almost no
        modularity, and otherwise 1.
    beta : float or "auto"
        How long heat spreads. More draws larger regions of the graph together on the map.
    method : "auto", "exact", "matrix_free" or "kernel"
        With "exact" each vertex is the source of its own kind of heat. "matrix_free" scatters 32
        kinds at random, which is cheaper, and "auto" takes it past 512 vertices. "kernel" is the
        method of Villa and Rossi (2007): the whole n x n ``diffusion_kernel`` as it is, with beta
        0.1 for "auto". Its communities are made of the map's units.
    algorithm : "batch", "online" or "median"
        Those that Villa and Rossi compare. The last two imply ``method="kernel"``.
    laplacian : "auto", "normalized" or "combinatorial"
        "auto" is combinatorial for "kernel" and otherwise normalised. "combinatorial" implies
        ``method="kernel"``.

    Attributes
    ----------
    resolution_, beta_ : float
    positions_ : array (vertices, 2)
        Each vertex's (x, y), near its unit's.
    modularity_ : float
        Of ``clusters()``, always at resolution 1.
    names_ : list of str
    attributes_ : dict of arrays (vertices,)
    adjacency_ : CSR matrix (vertices, vertices)
        The graph's edges. None in a model saved by pysom 0.1.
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
        "resolution": AUTO | number(1e-9, 1e9),
        "beta": AUTO | number(0, 1e9),
        "method": one_of("auto", "exact", "matrix_free", "kernel"),
        "algorithm": one_of("batch", "online", "median"),
        "laplacian": AUTO | LAPLACIAN,
    }
    # A model of format 1 has neither, and clusters its units as other maps do.
    cells_: Cells | None
    adjacency_: Sparse | None
    prototype_distances_: Array | None

    def __init__(
        self,
        *,
        shape: Shape = "auto",
        resolution: float | str = "auto",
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
        self.resolution = resolution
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
        """Map a :class:`~pysom.Graph`, or anything that Graph takes. ``y`` is ignored.

        ``sample_weight`` says how much room on the map each vertex deserves.
        """
        self.check_options()
        fit_map = self._fit_kernel if self._uses_kernel() else self._fit_diffusion
        graph = as_graph(X)
        weights, rng = check_weights(sample_weight, len(graph)), make_rng(self.random_state)
        network = Network.of_vertices(graph.adjacency, count_threads(self.n_jobs))
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)
        structure = fit_map(graph, network, weights, rng)

        cells = self.cells_ = structure.cells
        self.resolution_ = structure.resolution
        self.communities_ = cells.communities.astype(np.intp)[cells.of_vertices]
        self.modularity_ = structure.network.modularity(cells.communities)
        self.is_mapped_ = structure.is_mapped[cells.of_vertices]
        units = groups_of_parts(self.labels_, cells.of_vertices)
        self.unit_edges_ = structure.network.contracted(units, len(self.hits_)).edges()
        self.positions_ = network.vertex_positions(self.labels_, self.communities_, self.grid_)
        self.names_, self.attributes_ = graph.names, plain_attributes(graph.attributes)
        self.adjacency_, self.degrees_ = graph.adjacency, network.core.degrees.copy()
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

    def _settings(self) -> fitting.Settings:
        return fitting.Settings(
            None if isinstance(self.resolution, str) else float(self.resolution),
            None if isinstance(self.beta, str) else float(self.beta),
            {"exact": True, "matrix_free": False}.get(self.method),
            self.verbose,
        )

    def _fit_diffusion(
        self, graph: Graph, network: Network, weights: Array, rng: np.random.Generator
    ) -> fitting.Structure:
        structure = fitting.structure_of_graph(network, self._settings(), rng)
        n_mapped = float(structure.sizes[structure.is_mapped].sum())
        plan = self.make_plan(self.make_grid(n_mapped or len(graph)))
        may_grow = isinstance(self.shape, str)
        self.codebook_, trained = fitting.fit_map(structure, weights, plan, may_grow, rng)
        self.store(trained)
        self.beta_, self.prototype_distances_ = structure.beta, None
        return structure

    def _fit_kernel(
        self, graph: Graph, network: Network, weights: Array, rng: np.random.Generator
    ) -> fitting.Structure:
        self.beta_ = SLIDES_BETA if isinstance(self.beta, str) else float(self.beta)
        laplacian = "combinatorial" if self.laplacian == "auto" else self.laplacian
        matrix = dense_kernel(graph.core(), self.beta_, laplacian, network.threads)
        som: KernelSOM | MedianSOM = KernelSOM(algorithm=self.algorithm)
        if self.algorithm == "median":
            som, matrix = MedianSOM(), kernel_to_dissimilarity(matrix)
        shared = som.get_params().keys() & self.get_params().keys()
        som.set_params(**{name: getattr(self, name) for name in shared}).fit(matrix, None, weights)
        for name, value in vars(som).items():
            if name.endswith("_"):
                setattr(self, name, value)
        settings = replace(self._settings(), beta=None)
        return fitting.structure_of_map(network, self.labels_, settings, rng)

    def unit_space(self) -> UnitSpace:
        if self.prototype_distances_ is None:
            return Points(self.codebook_)
        return DistanceTable(self.prototype_distances_)

    def cluster_weights(self) -> Array:
        units = self.labels_[self.is_mapped_] if self.is_mapped_.any() else self.labels_
        return np.bincount(units, minlength=len(self.hits_)).astype(np.float64)

    def clusters(self, n_clusters: int | None = None) -> Array:
        """Each vertex's community, numbered from the largest down; small components come last.

        With ``n_clusters`` there are exactly that many, made by merging linked communities or by
        splitting some. Components are kept apart before any is cut. Only where there are more
        components than clusters, those under 2% of the largest are passed over and share one.
        """
        check_is_fitted(self)
        (NONE | whole(1)).check("n_clusters", n_clusters)
        if n_clusters is None:
            return self.communities_.copy()
        if self.cells_ is None:
            return super().clusters(n_clusters)
        groups: Array = self.cells_.clusters(n_clusters)[self.cells_.of_vertices]
        return groups

    def unit_clusters(self, n_clusters: int | None = None) -> Array:
        """(units,): each unit's commonest cluster; if empty, that of the nearest on the grid."""
        check_is_fitted(self)
        if self.cells_ is None and n_clusters is not None:
            groups = np.where(self.cluster_weights(), super().unit_clusters(n_clusters), -1)
        else:
            groups = layout.commonest(
                self.labels_, self.clusters(n_clusters), None, len(self.hits_)
            )
        used, positions = np.flatnonzero(groups >= 0), self.grid_.positions
        result: Array = groups[used[KDTree(positions[used]).query(positions)[1]]]
        return result

    def _cluster_network(self, n_clusters: int | None) -> Network:
        groups = self.clusters(n_clusters)
        if self.cells_ is None:
            units = Network.of_groups(self.unit_edges_, 1)
            return units.contracted(self.unit_clusters(n_clusters), int(groups.max()) + 1)
        return self.cells_.network().contracted(groups_of_parts(groups, self.cells_.of_vertices))

    def cluster_edges(self, n_clusters: int | None = None) -> Sparse:
        """CSR (clusters, clusters): summed weights, with each edge counted from both its ends."""
        return self._cluster_network(n_clusters).edges()

    def modularity(self, n_clusters: int | None = None) -> float:
        """Newman's modularity of ``clusters(n_clusters)``."""
        check_is_fitted(self)
        if n_clusters is None:
            return self.modularity_
        network = self._cluster_network(n_clusters)
        return network.modularity(network.singletons())

    def score(self, X: Any, y: Any = None) -> float:
        """The modularity of ``clusters()`` in X, a graph on the vertices that were fitted."""
        groups, graph = self.clusters(), as_graph(X)
        if len(graph) != len(groups):
            raise ValueError(
                f"X has {len(graph):,} vertices, but the map was fitted on {len(groups):,}. A "
                "search over options must fit and score the whole graph: give it "
                "cv=[(range(n), range(n))] for n vertices."
            )
        return Network.of_vertices(graph.adjacency, count_threads(self.n_jobs)).modularity(groups)

    def describe(self, n_clusters: int | None = None, *, top: int | None = None) -> list[Cluster]:
        """Each cluster's size, its most central members, and the attribute values that mark it.

        The ``examples`` are the members with the most weight of edges within the cluster. With
        ``top``, only that many clusters are described, from the largest down.
        """
        (NONE | whole(0)).check("top", top)
        groups, centrality = self.clusters(n_clusters), self.degrees_
        if self.adjacency_ is not None:
            network = Network.of_vertices(self.adjacency_, count_threads(self.n_jobs))
            centrality = network.core.degrees_within(groups, network.threads)
        return describe_clusters(groups, centrality, self.names_, self.attributes_, top)

    def unit_graph(self) -> Any:
        """The networkx graph of the units that hold vertices, which networkx can write to a file.

        A unit has ``size``, ``x``, ``y``, ``cluster``, ``inside_weight`` and ``members``, the names
        as JSON text. It also answers to ``vertices``, a list of those names, and ``pos``, the pair
        (x, y). An edge has the summed ``weight`` between its two units.
        """
        from pysom.graphs.unit_graph import make_unit_graph

        groups = self.unit_clusters()
        return make_unit_graph(
            self.labels_, self.names_, self.unit_edges_, self.grid_.positions, groups
        )
