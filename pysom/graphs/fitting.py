"""The two ways to map a graph: by diffusion between cells, and with the slides' whole kernel."""

from dataclasses import dataclass, replace

import numpy as np

from pysom.common.options import check_weights
from pysom.common.types import Array
from pysom.graphs import embedding, layout
from pysom.graphs.cells import Cells
from pysom.graphs.communities import find_communities
from pysom.graphs.pieces import MOST_PIECES
from pysom.maps.clusters import by_size
from pysom.maps.communities.network import Level, Network
from pysom.maps.rows import group_means
from pysom.maps.training import Plan, Trained
from pysom.maps.vector_training import fit_plainly, nearest_units

COHESION = 0.5  # how far a cell is moved towards its community's mean, so that none mingle
SMALL_COMPONENT = 0.1  # of the largest
# Every community has a cell, so there may be far more cells than training needs.
TRAINED_CELLS_PER_UNIT = 4


@dataclass(frozen=True)
class Structure:
    """A graph's cells and communities, before any map. Its arrays have a value for each cell."""

    cells: Cells
    network: Network
    sizes: Array
    components: Array
    is_mapped: Array
    resolution: float
    beta: float


@dataclass(frozen=True)
class Settings:
    """GraphSOM's options, with None for those to be chosen."""

    resolution: float | None
    beta: float | None
    is_exact: bool | None
    verbose: int


def structure_of_graph(network: Network, settings: Settings, rng: np.random.Generator) -> Structure:
    """Find the communities, and cut them into cells."""
    return _embed(
        network, find_communities(network, settings.resolution, rng), SMALL_COMPONENT, settings, rng
    )


def structure_of_map(
    network: Network, units: Array, settings: Settings, rng: np.random.Generator
) -> Structure:
    """The cells are the connected pieces of a map's units, and communities are made of those."""
    of_vertices = network.connected_pieces(units)
    cells = network.contracted(of_vertices)
    found = find_communities(cells, settings.resolution, rng)
    level = Level(of_vertices, cells, found.groups[found.of_vertices], found.resolution)
    return _embed(network, level, 0, settings, rng)


def _embed(
    vertices: Network,
    level: Level,
    least_share: float,
    settings: Settings,
    rng: np.random.Generator,
) -> Structure:
    of_vertices, network, communities = level.of_vertices, level.network, level.groups
    sizes = np.bincount(of_vertices).astype(np.float64)
    components = network.components()
    component_sizes = np.bincount(components, sizes)[components]
    is_mapped = component_sizes >= (
        max(least_share * component_sizes.max(), 2) if least_share else 0
    )
    communities = by_size(communities, np.where(is_mapped, sizes, 1e-9 * sizes)).astype(np.int32)

    masses = np.bincount(of_vertices, vertices.core.degrees)
    mapped = np.flatnonzero(is_mapped & (masses > 0))
    points, beta = np.zeros((len(sizes), 1), np.float32), 0.0
    if len(mapped):
        edges = embedding.diffusion_edges(network, communities)[mapped][:, mapped]
        is_exact = (
            len(mapped) <= embedding.EXACT_CELLS if settings.is_exact is None else settings.is_exact
        )
        diffusion = embedding.Diffusion(edges, masses[mapped], is_exact, rng, network.threads)
        embedding.diffuse(diffusion, settings.beta, edges.nnz, settings.verbose)
        points, beta = np.zeros((len(sizes), diffusion.points.shape[1]), np.float32), diffusion.beta
        points[mapped] = diffusion.points
    cells = Cells(of_vertices, network.edges(), communities, points)
    return Structure(cells, network, sizes, components, is_mapped, level.resolution, beta)


def fit_map(
    structure: Structure, weights: Array, plan: Plan, may_grow: bool, rng: np.random.Generator
) -> tuple[Array, Trained]:
    """The codebook and the other results, given a weight for each vertex.

    Small components get a row of their own if the map ``may_grow``, and else its emptiest units.
    """
    cells, sizes, is_mapped = structure.cells, structure.sizes, structure.is_mapped
    weights = np.bincount(cells.of_vertices, weights)
    units = np.zeros(len(sizes), np.intp)
    if is_mapped.any():
        means = group_means(cells.points, cells.communities, sizes)
        pull = COHESION * (means[cells.communities] - cells.points)
        points = np.ascontiguousarray(cells.points + pull, np.float32)
        mapped_weights = check_weights(weights[is_mapped], int(is_mapped.sum()))
        codebook, trained = _train(points[is_mapped], mapped_weights, plan, rng)
        units[is_mapped] = trained.labels
        units = layout.arrange(
            structure.network,
            units,
            cells.communities,
            sizes * is_mapped,
            points,
            codebook,
            plan.grid,
        )
    else:
        codebook, trained = _train(cells.points[:1], np.ones(1), plan, rng)
    if not is_mapped.all():
        hits = np.bincount(units, sizes * is_mapped, plan.grid.n_units)
        spare = np.flatnonzero(hits == hits.min())
        if may_grow and is_mapped.any():
            codebook, trained = layout.add_row(codebook, trained)
            spare = np.arange(plan.grid.n_units, trained.grid.n_units)
        aside = ~is_mapped
        units[aside] = layout.deal_components(structure.components[aside], sizes[aside], spare)
    hits = np.bincount(units, weights, trained.grid.n_units)
    return codebook, replace(trained, labels=units[cells.of_vertices], hits=hits)


def _train(
    points: Array, weights: Array, plan: Plan, rng: np.random.Generator
) -> tuple[Array, Trained]:
    """By the plain batch rule: the vector SOM's repairs for outliers tear linked cells apart."""
    size = max(MOST_PIECES, TRAINED_CELLS_PER_UNIT * plan.grid.n_units)
    if len(points) <= size:
        return fit_plainly(points, weights, plan, rng)
    drawn = rng.choice(len(points), size, p=weights / weights.sum())
    sample, counts = np.unique(drawn, return_counts=True)
    codebook, trained = fit_plainly(points[sample], counts.astype(np.float64), plan, rng)
    return codebook, replace(trained, labels=nearest_units(points, codebook, plan.threads).winners)
