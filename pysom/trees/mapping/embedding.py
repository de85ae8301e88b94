"""From training documents to the vectors that their map is trained on."""

from typing import NamedTuple

import numpy as np

from pysom.common.types import Array, Sparse
from pysom.trees.features.counting import Contents
from pysom.trees.features.fitting import fit_on_sample
from pysom.trees.features.meaning import fit_meaning
from pysom.trees.features.space import Features
from pysom.trees.features.text import choose_text_rule
from pysom.trees.forest.container import Forest
from pysom.trees.mapping.geometry import draw, unit_rows
from pysom.trees.mapping.projection import Projection, fit_projection
from pysom.trees.mapping.shares import choose_space
from pysom.trees.mapping.tags import crowding, measure_variety, tags_of
from pysom.trees.somsd.estimator import SOMSD
from pysom.trees.words.vectors import WordVectors

NODE_MAP_ITEMS = 5000


class Embedded(NamedTuple):
    features: Features
    projection: Projection
    points: Array
    tags: Sparse
    crowds: Array
    variety: float


def embed(
    forest: Forest,
    weights: Array,
    node_map: SOMSD,
    vectors: WordVectors | None,
    size: int,
    rng: np.random.Generator,
    threads: int,
) -> Embedded:
    """Vectors of up to ``size`` numbers for these distinct documents. Fits ``node_map``."""
    rules = tuple(map(choose_text_rule, forest.trees()))
    contents = Contents(forest, rules)
    first, tags = contents.trees[0], tags_of(contents)
    crowds = crowding(tags, weights, rng)
    evened = weights / np.sqrt(crowds)

    sample = draw(evened, NODE_MAP_ITEMS, rng)
    node_map = fit_on_sample(node_map, first.skeleton[0][sample], weights[sample], rng)
    meaning = None if vectors is None else fit_meaning(vectors, first, rng, threads)
    variety = measure_variety(tags, weights, rng)
    space = choose_space(contents, rules, variety, node_map, meaning)

    features = Features(space, contents, threads)
    matrix = features.matrix()
    projection = fit_projection(matrix, features.keys, evened, size, rng, threads)
    points = unit_rows(projection.apply(matrix, features.keys, threads))
    return Embedded(features, projection, points, tags, crowds, variety)
