"""What ``pysom map`` and ``pysom graph`` say about their clusters."""

from collections.abc import Iterator

import numpy as np

from pysom.common.errors import plural
from pysom.common.types import Array
from pysom.maps.describing.cluster import Cluster
from pysom.maps.describing.contrast import contrast, percent
from pysom.maps.describing.groups import number_groups
from pysom.maps.describing.limits import TraitLimits

LISTED_CLUSTERS, LISTED_STRIKING, LISTED_CLASSES = 20, 10, 3
TRAITS_WIDTH = 94
STRIKING = 0.25  # the strength of a contrast, such as that of 60% against 20%


class ClassShares:
    """Of the items that have a class."""

    def __init__(self, name: str | None, classes: Array, clusters: Array) -> None:
        self.name, (self._classes, numbers) = name or "class", number_groups(classes)
        self._numbers, self._clusters = numbers[numbers >= 0], clusters[numbers >= 0]

    def is_striking(self, cluster: Cluster) -> bool:
        """Whether some class has a far larger share of it than of all."""
        totals = np.bincount(self._numbers)
        own = np.bincount(self._numbers[self._clusters == cluster.number], minlength=len(totals))
        if not own.any():
            return False
        strengths = contrast(own, own.sum(), totals, totals.sum(), TraitLimits())[2]
        return bool(strengths.max() > STRIKING)

    def of(self, cluster: int | None) -> str:
        """Such as "Exited: 1 (97%), 0 (3%)". None stands for all items."""
        counts = np.bincount(
            self._numbers if cluster is None else self._numbers[self._clusters == cluster]
        )
        commonest = np.argsort(-counts, kind="stable")[:LISTED_CLASSES]
        shares = [
            f"{self._classes[at]} ({percent(counts[at] / counts.sum())})"
            for at in commonest
            if counts[at]
        ]
        return f"{self.name}: {', '.join(shares) or 'none'}"


def list_clusters(clusters: list[Cluster], shares: ClassShares | None) -> Iterator[str]:
    listed, rest = clusters[:LISTED_CLUSTERS], clusters[LISTED_CLUSTERS:]
    if shares is not None:
        # A small cluster may be the one that matters.
        listed += [cluster for cluster in rest if shares.is_striking(cluster)][:LISTED_STRIKING]
    for cluster in listed:
        stability = "" if cluster.stability is None else f", stability {cluster.stability:.2f}"
        weak = ", weak" if cluster.is_weak else ""
        yield f"{cluster.number:4}. {cluster.name} ({cluster.size:,}{stability}{weak})"
        said = f"{shares.name} = " if shares else ()
        traits = [trait for trait in cluster.traits if not trait.startswith(said)][:3]
        while len(traits) > 1 and len("; ".join(traits)) > TRAITS_WIDTH:
            traits.pop()
        for line in filter(None, [shares and shares.of(cluster.number), "; ".join(traits)]):
            yield f"      {line}"
    if rest := [cluster for cluster in rest if cluster not in listed]:
        items = plural(sum(cluster.size for cluster in rest), "item")
        yield f"      and {len(rest):,} more, with {items} in all"


def judge_clusters(clusters: list[Cluster], shares: ClassShares | None) -> Iterator[str]:
    """What to compare the clusters with, and whether to trust them."""
    if shares is not None:
        yield f"Overall, {shares.of(None)}"
    if weak := [cluster.size for cluster in clusters if cluster.is_weak]:
        share = sum(weak) / sum(cluster.size for cluster in clusters)
        yield (
            f"Weak: {plural(len(weak), 'cluster')}, with {percent(share)} of the items. Less than "
            "half of each stays together when the search is repeated."
        )
        if share > 0.5:
            yield "The data fall into no clear groups: read the clusters as regions of the map."
