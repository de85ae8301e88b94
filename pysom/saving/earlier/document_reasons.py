"""Why a document is unusual on a TreeSOM of format 2."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import sparse

from pysom.common.keys import find_keys
from pysom.common.types import Array
from pysom.maps.describing.cluster import Cluster
from pysom.maps.describing.oddity import Oddity
from pysom.saving.earlier.document_traits import (
    USUAL_SHARE,
    Traits,
    group_counts,
    readable_blocks,
    without_repeats,
)
from pysom.trees.features.space import Features

KIN_DISTANCE = 1.4**0.5  # a cosine of 0.3
LEAST_GROUP = 5  # fewer documents are strays
RARE_SHARE = 0.02  # of the documents that it is compared with
# Nearly every text has a word of its own, so words are the last reason to give.
MERITS = {
    **{"labels": 1.0, "top": 0.8, "paths": 0.8, "siblings": 0.6},
    **{"words": 0.1, "placed_words": 0.05},
}
SHOWN_REASONS, NAMED_REASONS = 3, 12


class _Worded(Oddity):
    def __str__(self) -> str:
        said = []
        if self.rare:
            few = "few other documents" if self.cluster is None else "few documents like it"
            who = "no other document has" if self.is_unique else f"{few} have"
            said.append(f"It has {_listed(self.rare)}, which {who}.")
        if self.missing:
            said.append(f"It lacks {_listed(self.missing)}, which most documents like it have.")
        said = said or ["It has nothing rare, and lacks nothing usual."]
        if self.nearest is None:
            return " ".join([*said, "Nothing else resembles it."])
        return " ".join([*said, f"It is most like {self.nearest}."])


def _listed(texts: list[str]) -> str:
    return f"{', '.join(texts[:-1])} and {texts[-1]}" if len(texts) > 1 else texts[0]


@dataclass(frozen=True)
class Company:
    """For each document to explain: its nearest training documents, and their clusters."""

    distances: Array
    names: list[list[str]]
    clusters: Array


def find_oddities(
    features: Features,
    company: Company,
    traits: Traits,
    unit_clusters: Array,
    clusters: list[Cluster],
) -> list[Oddity]:
    has, columns, merits = _readable(features)
    keys = features.keys[columns]
    seen_in = np.zeros(len(keys), np.intp)
    known, places = find_keys(keys, traits.all_keys)
    seen_in[known] = traits.all_counts[places]
    trait_of, by_key = np.full(len(keys), -1), np.argsort(traits.keys)
    known, places = find_keys(keys, traits.keys[by_key])
    trait_of[known] = by_key[places]
    counts, trait_merits = group_counts(traits.unit_counts, unit_clusters), traits.merits(MERITS)
    sizes = np.array([cluster.size for cluster in clusters])

    @cache
    def counts_in(group: int) -> tuple[Array, Array]:
        """How many of a cluster have each trait; and the traits that may be usual in it."""
        inside = counts[group].toarray()[0]
        return inside, np.flatnonzero(inside >= USUAL_SHARE * (sizes[group] - 1))

    @cache
    def missing_texts(group: int, size: int, lacked: tuple[int, ...]) -> list[str]:
        at = np.array(lacked, np.intp)
        return _missing(traits.names, at, counts_in(group)[0][at] / size * trait_merits[at])

    findings = []
    for item, (distances, groups) in enumerate(
        zip(company.distances, company.clusters, strict=True)
    ):
        own = has.indices[has.indptr[item] : has.indptr[item + 1]]
        itself = int(distances[0] == 0)  # 1 for a training document, which is not its own company
        kin = np.flatnonzero(distances < KIN_DISTANCE)[itself:]
        peers = next((group for group in groups[kin] if sizes[group] >= LEAST_GROUP), None)
        others = seen_in[own] - itself
        is_rare, missing = others <= max(1, RARE_SHARE * sizes.sum()), []
        if peers is not None:
            is_member, named = bool(itself and groups[0] == peers), trait_of[own] >= 0
            (inside, usual), size = counts_in(peers), sizes[peers] - is_member
            most_among_peers, own_traits = others.astype(np.float64), trait_of[own][named]
            most_among_peers[named] = inside[own_traits] - is_member
            is_rare = most_among_peers <= RARE_SHARE * sizes[peers]
            expected = usual[inside[usual] / size >= USUAL_SHARE]
            lacked = set(expected.tolist()) - set(own_traits.tolist())
            missing = list(missing_texts(peers, size, tuple(sorted(lacked))))
        rare = _rarest(own[is_rare], others[is_rare], merits, keys)
        nearest = company.names[item][kin[0]] if len(kin) else None
        name = None if peers is None else clusters[peers].name
        findings.append((nearest, name, rare, bool((seen_in[rare] <= itself).all()), missing))

    # Naming costs a pass over the Forest, so it is done once for all the documents.
    wanted = np.unique(np.concatenate([np.empty(0, np.intp), *(each[2] for each in findings)]))
    names = dict(zip(wanted.tolist(), features.names(columns[wanted]), strict=True))
    oddities: list[Oddity] = []
    for nearest, name, rare, is_unique, missing in findings:
        by_name = sorted(rare.tolist(), key=names.__getitem__)
        texts = [names[column] for column in by_name]
        texts = [texts[at] for at in without_repeats(texts, merits[by_name], SHOWN_REASONS)]
        oddities.append(_Worded(nearest, name, texts, is_unique and bool(texts), missing))
    return oddities


def _readable(features: Features) -> tuple[sparse.csr_matrix, Array, Array]:
    """Which documents have which readable features; and the columns and merits of those."""
    tables = [sparse.csr_matrix((len(features.contents.forest), 0), dtype=np.float32)]
    columns, merits = [np.empty(0, np.intp)], [np.empty(0)]
    for block, start, has in readable_blocks(features):
        tables.append(has)
        columns.append(start + np.arange(has.shape[1]))
        merits.append(np.full(has.shape[1], MERITS[block]))
    return sparse.hstack(tables, "csr"), np.concatenate(columns), np.concatenate(merits)


def _rarest(features: Array, others: Array, merits: Array, keys: Array) -> Array:
    """The plainest few. If the very best is unique to the document, only such are kept."""
    # Keys settle ties, since columns depend on which other documents are explained.
    order = np.lexsort((keys[features], others, -merits[features]))[:NAMED_REASONS]
    if len(order) and others[order[0]] <= 0:
        order = order[others[order] <= 0]
    rarest: Array = features[order]
    return rarest


def _missing(names: list[str], lacked: Array, merits: Array) -> list[str]:
    best = np.argsort(-merits, kind="stable")[:NAMED_REASONS]
    texts = [names[at] for at in lacked[best]]
    return [texts[at] for at in without_repeats(texts, merits[best], SHOWN_REASONS)]
