"""Scores, the merging of communities and stability, by their definitions."""

import numpy as np
from scipy.spatial.distance import cdist


def scores(points):
    """Of the training items themselves, if they are distinct and at most 1,000."""
    others = np.sort(cdist(points, points), axis=1)[:, 1:]
    share = max(1, round(0.05 * len(points)))
    return -(others[:, :15].mean(axis=1) + others[:, :share].mean(axis=1)) / 2


def isolation(points):
    """How far a document's score moves towards the lowest, on the same terms."""
    distances = cdist(points, points)
    nearest = np.argsort(distances, axis=1, kind="stable")[:, 1:16]
    own = np.take_along_axis(distances, nearest, 1).mean(axis=1)
    theirs = own[nearest].mean(axis=1)
    return (own - theirs).clip(min=0) / (own + theirs + 0.1)


def strongest_merges(ties):
    """Pairs (kept, absorbed): always the two clusters whose tie is heaviest for their volumes."""
    members, merges = {node: [node] for node in range(len(ties))}, []
    while strengths := {
        (a, b): between / (ties[members[a]].sum() * ties[members[b]].sum())
        for a in members
        for b in members
        if a < b and (between := ties[np.ix_(members[a], members[b])].sum())
    }:
        kept, absorbed = max(strengths, key=strengths.get)
        members[kept] += members.pop(absorbed)
        merges.append([kept, absorbed])
    return merges


def nodes(groups, merges, rows):
    """The sets of rows in each smallest group, and in each group that a merge makes."""
    current = [set(rows[groups == group]) for group in range(len(merges) + 1)]
    found = list(current)
    for kept, absorbed in merges:
        current[kept] = current[kept] | current[absorbed]
        found.append(current[kept])
    return found


def stability(cluster, repeats):
    matches = []
    for repeat in repeats:
        if seen := cluster & set(repeat.rows):
            others = nodes(repeat.communities, repeat.merges, repeat.rows)
            matches.append(max(len(seen & other) / len(seen | other) for other in others))
    return np.mean(matches) if matches else 1
