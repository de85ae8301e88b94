"""Why a document is unusual: the tags that it has or lacks, beside the documents of its cluster."""

from dataclasses import replace

import numpy as np

from pysom.common.types import Array
from pysom.maps.describing.oddity import Oddity
from pysom.trees.features.space import Features
from pysom.trees.mapping.facts import PLAINNESS, DocumentFacts

RARE_SHARE, USUAL_SHARE, SHOWN_REASONS = 0.02, 0.9, 3


def find_oddities(
    features: Features, facts: DocumentFacts, clusters: Array, alike: Array, plain: list[Oddity]
) -> list[Oddity]:
    """``clusters`` are those of the training documents, and ``alike`` each one's nearest."""
    blocks = [block.name for block in features.space.blocks]
    if "labels" not in blocks or not alike.shape[1]:
        return plain
    at = blocks.index("labels")
    has = features.counts[at].matrix
    names = features.names(features.starts[at] + np.arange(has.shape[1]))
    columns = np.flatnonzero(facts.blocks == [*PLAINNESS].index("labels"))
    known = {facts.facts[column]: place for place, column in enumerate(columns.tolist())}
    table = facts.has[:, columns][facts.rows]
    oddities = []
    for item, oddity in enumerate(plain):
        own = {names[column] for column in has[item].indices}
        peers = table[clusters == clusters[alike[item, 0]]]
        shares = np.asarray(peers.sum(axis=0)).ravel() / peers.shape[0]
        rare = sorted(tag for tag in own if tag not in known or shares[known[tag]] <= RARE_SHARE)
        missing = sorted(tag for tag in known.keys() - own if shares[known[tag]] >= USUAL_SHARE)
        if len(rare) == len(own):
            oddity, missing = replace(oddity, nearest=None, cluster=None), []
        rare, missing = rare[:SHOWN_REASONS], missing[:SHOWN_REASONS]
        is_unique = bool(rare) and not known.keys() & set(rare)
        oddities.append(replace(oddity, rare=rare, is_unique=is_unique, missing=missing))
    return oddities
