"""The clusters of a map of documents: one hierarchy of its units, which can be cut anywhere.

Units are first joined into *kinds* by how alike they are, whatever their sizes, so a rare kind
stays apart. Inside a kind, Ward's method orders the cuts, and the silhouette tells which of them
are clear enough to be made unasked. Above that level, small clusters join large ones first.

Where the documents have much the same tags and no cut is clear, variants.py divides them instead.
"""

from dataclasses import dataclass

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from pysom.common.threads import serial_blas
from pysom.common.types import Array, Sparse
from pysom.maps.clusters import by_size, cut, ward_merges
from pysom.maps.vector_training import nearest_units
from pysom.trees.mapping.geometry import LEAST_KINSHIP, summing
from pysom.trees.mapping.tags import MOST_WITHOUT_TAGS
from pysom.trees.mapping.variants import find_variants, link_units

# A kind's documents weigh its size to the power -2/3, so that further cuts do not all go to the
# largest kind.
SIZE_DISCOUNT = 2 / 3
MOST_AUTOMATIC_CUTS = 40
# Each further cut must add this much to the silhouette, times the square of the best one. Clear
# clusters are thus left whole, and a vague collection is still divided enough to be of use.
CUT_COST = 0.02
LEAST_GROUP = 5  # fewer documents are strays, which say nothing of how well a kind divides
# A splinter has less than this share of the largest group's size, and is nearer to it than this.
SPLINTER_SHARE, FOREIGN_DISTANCE = 0.05, 0.8
# A rival counts as at most this far, so that remote strays do not make a loose group look sound.
# A group with no rival is judged against a nearer one: it stays whole only if it is tight.
FARTHEST_RIVAL, LONE_RIVAL = 0.75, 0.5
LEAST_SCALE = 0.5  # of a silhouette, or the slightest gap between heaps of copies would be perfect
# Pages of one site or programs in one language have a variety under 0.6 (see shares.py), and a best
# silhouette near 0.2. Two or more kinds of file have more of one or the other.
MIXED_VARIETY, CLEAR_SILHOUETTE = 0.6, 0.3
BETWEEN_KINDS = 1e9  # a squared distance that no cut inside a kind can reach


@dataclass(frozen=True)
class Kinds:
    places: Array  # for each unit, the position among the used units of itself or the nearest
    weights: Array  # of the used units
    merges: Array  # of the used units, as ``cut`` takes them
    n_automatic: int

    def unit_clusters(self, n_clusters: int | None) -> Array:
        if n_clusters is not None and n_clusters > len(self.weights):
            raise ValueError(
                f"n_clusters={n_clusters}, but only {len(self.weights)} units hold items. "
                "Ask for fewer, or fit a larger map."
            )
        groups = cut(self.merges, n_clusters or self.n_automatic)
        clusters: Array = by_size(groups, self.weights)[self.places]
        return clusters


@serial_blas()
def find_kinds(
    points: Array,
    tags: Sparse,
    masses: Array,
    units: Array,
    codebook: Array,
    variety: float,
    rng: np.random.Generator,
) -> Kinds:
    """From the documents' vectors and tags, how many documents each stands for, and their units."""
    hits = np.bincount(units, masses, len(codebook))
    used = np.flatnonzero(hits)
    sizes = hits[used]
    places = nearest_units(codebook, codebook[used], 1).winners.astype(np.intp)
    places[used] = np.arange(len(used))
    if len(used) == 1:
        return Kinds(places, sizes, np.empty((0, 2), np.intp), 1)

    means = summing(places[units], (masses / sizes[places[units]]).astype(np.float32), len(used))
    centres = (means @ points).astype(np.float64)
    likeness = centres @ centres.T  # the mean similarity of two units' documents
    unit_tags = means @ tags
    by_tags = _cosine_distances((unit_tags @ unit_tags.T).toarray()) - MOST_WITHOUT_TAGS
    kinds = _join_kin(np.maximum(_cosine_distances(likeness), by_tags))
    merges, count, clarity = _cut_where_clear(kinds, likeness, sizes)

    if variety < MIXED_VARIETY and clarity < CLEAR_SILHOUETTE:
        links = link_units(points, masses, places[units], centres)
        variants = find_variants(links * _may_mingle(kinds, by_tags, sizes), rng)
        if variants.any():
            merges, count = _merges_within(variants, likeness, sizes), int(variants.max()) + 1
    return Kinds(places, sizes, _join_small_first(merges, count, likeness, sizes), count)


def _join_kin(distances: Array) -> Array:
    tree = hierarchy.linkage(squareform(distances.clip(min=0), checks=False), "average")
    groups: Array = hierarchy.fcluster(tree, 1 - LEAST_KINSHIP, "distance") - 1
    return groups


def _may_mingle(kinds: Array, by_tags: Array, sizes: Array) -> Array:
    """(units, units). Kinds stay apart, but a stray that has the usual tags may join any."""
    families, is_stray = _join_kin(by_tags), np.bincount(kinds, sizes)[kinds] < LEAST_GROUP
    has_stray = is_stray[:, None] | is_stray
    allowed: Array = (kinds[:, None] == kinds) | (has_stray & (families[:, None] == families))
    return allowed


def _discounted(sizes: Array, kinds: Array) -> Array:
    weights: Array = sizes / np.bincount(kinds, sizes)[kinds] ** SIZE_DISCOUNT
    return weights


def _merges_within(kinds: Array, likeness: Array, sizes: Array) -> Array:
    """Ward's merges, with all those inside a kind before any between two."""
    own = np.diag(likeness)
    squared = (own[:, None] + own - 2 * likeness).clip(min=0)
    squared += BETWEEN_KINDS * (kinds[:, None] != kinds)
    return ward_merges(squared, _discounted(sizes, kinds))


def _cut_where_clear(kinds: Array, likeness: Array, sizes: Array) -> tuple[Array, int, float]:
    """The merges, the best number of clusters, and its silhouette: 0 if they are one and strays."""
    merges, weights = _merges_within(kinds, likeness, sizes), _discounted(sizes, kinds)
    n_kinds = int(kinds.max()) + 1
    counts = range(n_kinds, min(len(sizes), n_kinds + MOST_AUTOMATIC_CUTS) + 1)
    widths = np.array([_silhouette(likeness, sizes, weights, cut(merges, n)) for n in counts])
    costs = CUT_COST * widths.max() ** 2 * np.array(counts)
    best = int(np.argmax(widths - costs))
    n_groups = np.count_nonzero(np.bincount(cut(merges, counts[best]), sizes) >= LEAST_GROUP)
    return merges, counts[best], float(widths[best]) if n_groups > 1 else 0.0


def _cosine_distances(products: Array) -> Array:
    lengths = np.sqrt(np.diag(products)).clip(min=1e-12)
    distances: Array = (1 - products / np.outer(lengths, lengths)).clip(min=0)
    np.fill_diagonal(distances, 0)
    return distances


def _silhouette(likeness: Array, sizes: Array, weights: Array, groups: Array) -> float:
    """The weighted mean over units, by cosine distance.

    Strays, and splinters of the largest group, count as 0 and are no rivals.
    """
    totals = np.bincount(groups, sizes)
    means = summing(groups, sizes / totals[groups], len(totals))
    to_units = means @ likeness
    is_foreign = _cosine_distances(means @ to_units.T)[totals.argmax()] > FOREIGN_DISTANCE
    is_rival = (totals >= LEAST_GROUP) & (is_foreign | (totals >= SPLINTER_SHARE * totals.max()))
    if not is_rival.any():
        return 0.0
    distances, counted = 1 - to_units, np.flatnonzero(is_rival[groups])
    own = groups[counted]
    # A document's distance to itself is left out.
    inside = distances[own, counted] * totals[own] / (totals[own] - 1)
    distances[own, counted] = np.inf
    limit = FARTHEST_RIVAL if is_rival.sum() > 1 else LONE_RIVAL
    outside = distances[is_rival][:, counted].min(axis=0).clip(max=limit)
    widths = (outside - inside) / np.maximum(inside, outside).clip(min=LEAST_SCALE)
    return float(weights[counted] @ widths / weights.sum())


def _join_small_first(merges: Array, count: int, likeness: Array, sizes: Array) -> Array:
    """The same merges down to ``count`` groups, and from there by size as well as likeness."""
    if count == 1:
        return merges
    groups, lower = cut(merges, count), merges[: len(sizes) - count]
    heads = np.setdiff1d(np.arange(len(sizes)), lower[:, 1])
    heads = heads[np.argsort(groups[heads])]
    sums = summing(groups, sizes, count)
    distances = _cosine_distances(sums @ (sums @ likeness).T)
    upper = ward_merges(distances, np.sqrt(np.bincount(groups, sizes)))
    return np.concatenate([lower, heads[upper]])
