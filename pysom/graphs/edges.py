"""Edges as they were listed, and how they add up to a symmetric matrix."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from pysom.common.types import Array, Sparse

LARGEST_WEIGHT = 1e100


@dataclass
class Report:
    """What became of the edges on the way in."""

    edges_read: int = 0
    is_directed: bool = False
    weight: str | None = None  # where the weights came from
    merged: int = 0  # repeated or opposite edges, added to another
    loops: int = 0
    zero_weights: int = 0  # edges dropped for that reason
    missing_weights: int = 0  # taken as 1
    notes: list[str] = field(default_factory=list)


@dataclass
class Edges:
    """Edges as they were listed. A weight is valid, or NaN if it was missing."""

    n_vertices: int
    sources: Array
    targets: Array
    weights: Array | None
    weight_name: str | None = None
    is_directed: bool = False

    def add_up(self) -> tuple[Sparse, Report]:
        report = Report(len(self.sources), self.is_directed)
        weights = np.ones(len(self.sources))
        if self.weights is not None and not (missing := np.isnan(self.weights)).all():
            weights = np.where(missing, 1.0, self.weights)
            report.weight, report.missing_weights = self.weight_name, int(missing.sum())
            report.zero_weights = int((weights == 0).sum())
        is_loop = self.sources == self.targets
        report.loops = int(np.count_nonzero(weights[is_loop]))
        if not self.is_directed:
            weights[is_loop] /= 2
        shape = self.n_vertices, self.n_vertices
        arcs = sparse.csr_matrix((weights, (self.sources, self.targets)), shape=shape)
        del weights  # the sum below is the peak of memory
        adjacency = arcs + arcs.T
        distinct = (adjacency.nnz + np.count_nonzero(adjacency.diagonal())) // 2
        report.merged = report.edges_read - report.zero_weights - int(distinct)
        return adjacency, report


def are_weights(values: Array) -> Array:
    """True where ``weight_fault`` would find none."""
    return (values >= 0) & (values <= LARGEST_WEIGHT)


def weight_fault(value: Any) -> str | None:
    if not isinstance(value, Real) or value != value:
        return "not a number"
    if value < 0:
        return "negative"
    return "beyond 1e100" if float(value) > LARGEST_WEIGHT else None


def attribute_array(values: Sequence[Any]) -> Array:
    """Numbers if all are; else objects."""
    if set(map(type, values)) <= {int, float}:
        return np.array(values)
    return np.fromiter(values, dtype=object, count=len(values))


@dataclass
class Listing:
    """A graph as its source lists it."""

    edges: Any  # Edges, or a square matrix
    names: Sequence[object] | None = None
    attributes: dict[str, Array] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    ignored: Sequence[str] = ()  # columns of the edges that were left out, as asked


def two_sides(
    edges: Edges, left: list[str], right: list[str], sides: Sequence[str] = ("left", "right")
) -> Listing:
    """The sources are positions in ``left``, and the targets in ``right``."""
    names = ids = [*left, *right]
    if not set(left).isdisjoint(right):
        names = [f"left {name}" for name in left] + [f"right {name}" for name in right]
    ends = np.column_stack([edges.sources, edges.targets + len(left)]).ravel()
    firsts = np.full(len(ids), len(ends))
    np.minimum.at(firsts, ends, np.arange(len(ends)))
    order = np.argsort(firsts, kind="stable")  # of appearance, as in any list of edges
    sources, targets = np.argsort(order)[ends].reshape(-1, 2).T
    side = np.array(sides, object)[(order >= len(left)).astype(int)]
    return Listing(
        replace(edges, n_vertices=len(ids), sources=sources, targets=targets),
        [names[at] for at in order.tolist()],
        {"id": attribute_array(ids)[order], "side": side},
    )
