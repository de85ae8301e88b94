"""The communities of a graph, and a map of its vertices."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse

from pysom.common.options import AUTO, Rule, check_weights, make_rng, number, one_of
from pysom.common.threads import count_threads
from pysom.common.types import Array, Seed, Sparse
from pysom.graphs import fitting
from pysom.graphs.cells import Cells
from pysom.graphs.communities import draft_communities
from pysom.graphs.description import name_community, plain_attributes, vertex_facts
from pysom.graphs.diffusion import LAPLACIAN, dense_kernel
from pysom.graphs.graph import Graph, as_graph
from pysom.maps.base import BaseMap, Radius, Shape
from pysom.maps.clusters import commonest, members_of, renumbered
from pysom.maps.communities.network import Network, count_of, groups_of_parts
from pysom.maps.communities.stability import best_matches
from pysom.maps.describing.contrast import Facts, Trait
from pysom.maps.grid import Grid, automatic_shape
from pysom.maps.kernel import KernelSOM
from pysom.maps.matrices import kernel_to_dissimilarity
from pysom.maps.median import MedianSOM
from pysom.maps.spaces import DistanceTable, Points, UnitSpace

LONGEST_SIDE = 30
SLIDES_BETA, SLIDES_EPOCHS = 0.1, 20
EPOCHS = 6  # the cells settle along their edges afterwards, so more make no edge shorter
REPEATS = 3  # of the search for communities, for their stability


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
    n_epochs : int or "auto"
        "auto" is 20 for "kernel" and otherwise 6.

    Attributes
    ----------
    resolution_, beta_ : float
    modularity_ : float
        Of ``clusters()``, always at resolution 1.
    names_ : list of str
    attributes_ : dict of arrays (vertices,)
    adjacency_ : CSR matrix (vertices, vertices)
        The graph's edges.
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

    _option_rules: ClassVar[dict[str, Rule]] = {
        **BaseMap._option_rules,
        "resolution": AUTO | number(1e-9, 1e9),
        "beta": AUTO | number(0, 1e9),
        "method": one_of("auto", "exact", "matrix_free", "kernel"),
        "algorithm": one_of("batch", "online", "median"),
        "laplacian": AUTO | LAPLACIAN,
        "n_epochs": AUTO | BaseMap._option_rules["n_epochs"],
    }
    cells_: Cells
    adjacency_: Sparse
    names_: list[str]
    prototype_distances_: Array | None

    def __init__(
        self,
        *,
        shape: Shape = "auto",
        n_clusters: int | None = None,
        resolution: float | str = "auto",
        beta: float | str = "auto",
        method: str = "auto",
        algorithm: str = "batch",
        laplacian: str = "auto",
        topology: str = "rectangular",
        init: Any = "pca",
        n_epochs: int | str = "auto",
        radius: Radius = "auto",
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.shape = shape
        self.n_clusters = n_clusters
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
        self._check_options()
        fit_map = self._fit_kernel if self._uses_kernel() else self._fit_diffusion
        graph = as_graph(X)
        weights, rng = check_weights(sample_weight, len(graph)), make_rng(self.random_state)
        network = Network.of_vertices(graph.adjacency, count_threads(self.n_jobs))
        self._unfit()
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

    def _make_grid(self, n_items: float) -> Grid:
        if isinstance(self.shape, str):
            return Grid(automatic_shape(n_items, LONGEST_SIDE), self.topology)
        return super()._make_grid(n_items)

    def _count_epochs(self) -> int:
        automatic = SLIDES_EPOCHS if self._uses_kernel() else EPOCHS
        return automatic if self.n_epochs == "auto" else super()._count_epochs()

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
        plan = self._make_plan(self._make_grid(n_mapped or len(graph)))
        may_grow = isinstance(self.shape, str)
        self.codebook_, trained = fitting.fit_map(structure, weights, plan, may_grow, rng)
        self._store(trained)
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
        som.set_params(**{name: getattr(self, name) for name in shared})
        som.set_params(n_epochs=self._count_epochs()).fit(matrix, None, weights)
        for name, value in vars(som).items():
            if name.endswith("_") and name not in ("names_", "near_items_"):
                setattr(self, name, value)
        settings = replace(self._settings(), beta=None)
        return fitting.structure_of_map(network, self.labels_, settings, rng)

    def _unit_space(self) -> UnitSpace:
        if self.prototype_distances_ is None:
            return Points(self.codebook_)
        return DistanceTable(self.prototype_distances_)

    def clusters(self, n_clusters: int | None = None) -> Array:
        """Each vertex's community, numbered from the largest down; small components come last.

        With ``n_clusters`` there are exactly that many, made by merging linked communities or by
        splitting some. Components are kept apart before any is cut. Only where there are more
        components than clusters, those under 2% of the largest are passed over and share one.
        """
        return super().clusters(n_clusters)

    def _item_clusters(self, n_clusters: int | None) -> Array:
        if n_clusters is None:
            return self.communities_.copy()
        groups: Array = self.cells_.clusters(n_clusters)[self.cells_.of_vertices]
        return groups

    def _unit_clusters(self, n_clusters: int | None) -> Array:
        groups = commonest(self.labels_, self._item_clusters(n_clusters), None, len(self.hits_))
        return self._spread(groups)

    def _spread(self, groups: Array) -> Array:
        """A unit of -1 takes the group of the nearest on the grid."""
        used = np.flatnonzero(groups >= 0)
        spread: Array = groups[used[self.grid_.nearest(np.arange(len(groups)), used)]]
        return spread

    def _network(self) -> Network:
        return Network.of_vertices(self.adjacency_, count_threads(self.n_jobs))

    @cached_property
    def _repeats(self) -> list[Array]:
        """Half of a sparse graph's vertices are another graph, so only the seed changes."""
        network, rng = self._network(), np.random.default_rng(0)
        return [draft_communities(network, self.resolution_, rng) for _ in range(REPEATS)]

    def _stabilities(self, n_clusters: int | None) -> Array:
        clusters, repeats = self._item_clusters(n_clusters), self._repeats
        if count_of(clusters) < count_of(self.communities_):
            repeats = [commonest(each, clusters, None, count_of(each))[each] for each in repeats]
        ones = np.ones(len(clusters))
        return np.asarray(np.mean([best_matches(clusters, each, ones) for each in repeats], axis=0))

    def _facts(self) -> Sequence[Facts]:
        return vertex_facts(self.attributes_, self.trait_limits_)

    def _typicality(self, groups: Array) -> Array:
        """The weight of each vertex's edges within its group."""
        network = self._network()
        return network.core.degrees_within(renumbered(groups), network.threads)

    def _name_cluster(
        self, traits: list[Trait], examples: list[str], taken: set[str]
    ) -> str | None:
        return name_community(traits, examples, taken)

    def _cluster_network(self, n_clusters: int | None) -> Network:
        groups = groups_of_parts(self.clusters(n_clusters), self.cells_.of_vertices)
        return self.cells_.network().contracted(groups)

    def cluster_edges(self, n_clusters: int | None = None) -> Sparse:
        """CSR (clusters, clusters): summed weights, with each edge counted from both its ends."""
        return self._cluster_network(n_clusters).edges()

    def modularity(self, n_clusters: int | None = None) -> float:
        """Newman's modularity of ``clusters(n_clusters)``."""
        if self._asked(n_clusters) is None:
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

    def unit_graph(self) -> Any:
        """The networkx graph of the units that hold vertices, which networkx can write to a file.

        A unit has ``size``, ``x``, ``y``, ``cluster``, ``inside_weight`` and ``members``, the names
        as JSON text. An edge has the summed ``weight`` between its two units.
        """
        import networkx as nx

        graph, clusters, inside = nx.Graph(), self.unit_clusters(), self.unit_edges_.diagonal() / 2
        for unit, members in enumerate(members_of(self.labels_)):
            if len(members):
                x, y = self.grid_.positions[unit].tolist()
                graph.add_node(
                    unit,
                    size=len(members),
                    x=x,
                    y=y,
                    cluster=int(clusters[unit]),
                    inside_weight=float(inside[unit]),
                    members=json.dumps([self.names_[at] for at in members], ensure_ascii=False),
                )
        ties = sparse.triu(self.unit_edges_, 1).tocoo()
        graph.add_weighted_edges_from(
            zip(ties.row.tolist(), ties.col.tolist(), ties.data.tolist(), strict=True)
        )
        return graph
