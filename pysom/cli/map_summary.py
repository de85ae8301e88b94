"""What ``pysom map`` says about its map."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from pysom.cli.messages import printable, say
from pysom.cli.outputs import describe_map
from pysom.common.errors import plural
from pysom.common.types import Array
from pysom.maps.base import BaseMap
from pysom.maps.describing.cluster import Cluster

LISTED_CLUSTERS, LISTED_TRAITS, LISTED_STRAYS, TRAITS_WIDTH = 30, 5, 5, 72


@dataclass(frozen=True)
class Scored:
    """Items among which the most unusual are."""

    names: list[str]
    scores: Array
    reasons: Callable[[Array], Sequence[object]]  # for some of the items
    usual_score: float


def lowest(scores: Array) -> Array:
    return np.argsort(scores, kind="stable")[:LISTED_STRAYS]


def summarise(som: BaseMap, clusters: list[Cluster], scored: Scored, arguments: Namespace) -> None:
    if not arguments.quiet:
        summary = [describe_map(som), *_list_clusters(clusters), *_list_strays(scored)]
        say(arguments, "\n".join(map(printable, summary)))


def _list_clusters(clusters: list[Cluster]) -> list[str]:
    listed = clusters[:LISTED_CLUSTERS]
    digits, width = len(f"{listed[0].size:,}"), max(len(cluster.name) for cluster in listed)
    lines = [f"Clusters: {len(clusters)}"]
    for cluster in listed:
        traits = [
            t for t in cluster.traits[:LISTED_TRAITS] if f", {t}, " not in f", {cluster.name}, "
        ]
        while len(traits) > 1 and len("; ".join(traits)) > TRAITS_WIDTH:
            traits.pop()
        size = f"({cluster.size:,})".rjust(digits + 2)
        line = f"{cluster.number:4}. {cluster.name:{width}} {size}  {'; '.join(traits)}"
        lines.append(line.rstrip())
    if rest := clusters[LISTED_CLUSTERS:]:
        items = plural(sum(cluster.size for cluster in rest), "item")
        lines.append(f"      and {len(rest):,} more, with {items} in all")
    return lines


def _list_strays(scored: Scored) -> list[str]:
    items = lowest(scored.scores)
    # Where all items fit alike, none is a stray.
    items = items[scored.scores[items] < scored.usual_score - 1e-6]
    if not len(items):
        return []
    pairs = zip(items.tolist(), scored.reasons(items), strict=True)
    lines = [f"  {scored.names[item]} ({scored.scores[item]:.2f}): {why}" for item, why in pairs]
    return ["Most unusual:", *lines]
