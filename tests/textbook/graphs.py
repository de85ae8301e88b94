"""Modularity and Ward's method on a graph, by their definitions."""

import numpy as np


def modularity(adjacency, groups, resolution=1.0):
    ends = adjacency + np.diag(adjacency.diagonal())
    degrees, total = ends.sum(axis=1), ends.sum()
    surplus = ends - resolution * np.outer(degrees, degrees) / total
    return surplus[np.equal.outer(groups, groups)].sum() / total


def partitions(size):
    if size == 0:
        yield []
        return
    for rest in partitions(size - 1):
        for group in range(max(rest, default=-1) + 2):
            yield [*rest, group]


def ward_along_edges(adjacency, points, sizes):
    """Pairs (kept, absorbed): always the cheapest merge of two clusters that an edge joins."""
    members, merges = {node: [node] for node in range(len(points))}, []

    def spread(nodes):
        mean = np.average(points[nodes], axis=0, weights=sizes[nodes])
        return sizes[nodes] @ np.square(points[nodes] - mean).sum(axis=1)

    while costs := {
        (a, b): spread(members[a] + members[b]) - spread(members[a]) - spread(members[b])
        for a in members
        for b in members
        if a < b and adjacency[np.ix_(members[a], members[b])].any()
    }:
        kept, absorbed = min(costs, key=costs.get)
        members[kept] += members.pop(absorbed)
        merges.append([kept, absorbed])
    return merges
