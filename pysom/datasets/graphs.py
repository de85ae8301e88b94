"""Generated graphs with known groups."""

import numpy as np
from scipy import sparse

from pysom.common.options import check_options, make_rng, number, whole
from pysom.common.types import Array, Seed
from pysom.graphs.graph import Graph


def make_clique_graph(
    n_cliques: int = 5, mean_size: float = 50, *, links: int = 100, random_state: Seed = None
) -> tuple[Graph, Array]:
    """A generated graph of cliques, as in Villa and Rossi's slides, and each vertex's clique.

    Sizes are Poisson. A clique of n vertices draws from 1 to ``links * n`` links to other
    vertices, with replacement; a repeated link counts once.

    Examples
    --------
    >>> import pysom
    >>> G, cliques = pysom.datasets.make_clique_graph(random_state=0)
    >>> len(G) == len(cliques), int(cliques.max())
    (True, 4)
    """
    check_options({"n_cliques": whole(2), "mean_size": number(1, 1e4), "links": whole(1)}, locals())
    rng = make_rng(random_state)
    cliques = np.repeat(np.arange(n_cliques), rng.poisson(mean_size, n_cliques).clip(min=1))
    linked = cliques[:, None] == cliques
    for clique in range(n_cliques):
        inside, outside = np.flatnonzero(cliques == clique), np.flatnonzero(cliques != clique)
        count = rng.integers(1, links * len(inside), endpoint=True)
        linked[rng.choice(inside, count), rng.choice(outside, count)] = True
    np.fill_diagonal(linked, False)
    return Graph(linked | linked.T, attributes={"clique": cliques}), cliques


def make_planted_partition(
    n_vertices: int, n_edges: int, n_groups: int, *, mixing: float = 0.2, random_state: Seed = None
) -> tuple[Graph, Array]:
    """A generated graph of equal groups, and each vertex's group.

    Each edge starts at a random vertex and, with probability ``mixing``, ends in another group.
    Loops and repeats are dropped, so there are slightly fewer than ``n_edges``.
    """
    rules = {"n_groups": whole(2), "n_edges": whole(0), "mixing": number(0, 1)}
    check_options(rules, locals())
    whole(n_groups).check("n_vertices", n_vertices)
    rng = make_rng(random_state)
    sources = rng.integers(n_vertices, size=n_edges)
    leaves = rng.random(n_edges) < mixing
    groups = (sources + leaves * rng.integers(1, n_groups, n_edges)) % n_groups
    targets = groups + n_groups * rng.integers((n_vertices - groups - 1) // n_groups + 1)
    places, kept = rng.permutation(n_vertices), sources != targets
    ends = places[sources[kept]], places[targets[kept]]
    arcs = sparse.csr_matrix((np.ones(kept.sum(), bool), ends), shape=(n_vertices, n_vertices))
    truth = np.argsort(places) % n_groups
    return Graph(arcs + arcs.T, attributes={"group": truth}), truth
